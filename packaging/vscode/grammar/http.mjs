// The body of an `http` block.

import { START, expected, scope, token, variable, wildcard } from "./patterns.mjs";

const REQUEST = String.raw`(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE)(?= +(?:[/*$]|\{\{|https?://))`;
const STATUS = String.raw`HTTP(?:/[\d.]+)?(?= +\d)`;
const HEADER = String.raw`[\w-]+(?=:)`;

const comment = token("comment.line", String.raw`${START}[ \t]*(?:#|//).*`);
const holes = [wildcard, variable, token("variable.other.constant", String.raw`\{\{[\w-]+\}\}`)];
const target = { ...scope("string.other.target"), patterns: holes };

/** The rules for the lines directly under a request or a status. */
const head = {
  while: String.raw`${START}(?=${HEADER}|[ \t]*[#?&/])`,
  patterns: [
    comment,
    { match: String.raw`${START}[ \t]*([?&/].*)`, captures: { 1: target } },
    {
      match: String.raw`${START}(${HEADER}):[ \t]*(?:(\[absent\])|(.*))`,
      captures: {
        1: scope("entity.name.tag.header"),
        2: scope("keyword.control.wildcard"),
        3: { ...scope("string.unquoted"), patterns: holes },
      },
    },
  ],
};

const TEXT = String.raw`"(?:\\.|[^"\\])*+"`;

// JSON's own grammar would mark a bare `[..]` or `${NAME}` as an error.
const json = {
  begin: String.raw`${START}(?=\{|\[(?!\.\.))`,
  while: String.raw`${START}(?!${REQUEST}|${STATUS}|###|https?://|@)`,
  patterns: [
    comment,
    token("support.type.property-name.json", String.raw`${TEXT}(?=[ \t]*:)`),
    { match: TEXT, captures: { 0: { ...scope("string.quoted.double"), patterns: [wildcard, variable] } } },
    wildcard,
    variable,
    token("constant.language", String.raw`\b(?:true|false|null)\b`),
    token("constant.numeric", String.raw`-?\b\d+(?:\.\d+)?(?:[eE][+-]?\d+)?\b`),
  ],
};

export const http = [
  {
    begin: String.raw`${START}(?:(${REQUEST}) +|(?=https?://))(\S+)`,
    beginCaptures: { 1: scope("keyword.control.method"), 2: target },
    ...head,
  },
  {
    begin: String.raw`${START}(${STATUS}) +(\w+)`,
    beginCaptures: { 1: scope("keyword.control.status"), 2: scope("constant.numeric") },
    ...head,
  },
  {
    match: String.raw`${START}(@[\w-]+)[ \t]*=[ \t]*(.*)`,
    captures: { 1: scope("variable.other.constant"), 2: target },
  },
  comment,
  json,
  ...expected,
];
