// The body of a `browser` block.

import { START, comment, scope, token, variable, wildcard } from "./patterns.mjs";

const STEPS =
  "open reload back click hover check uncheck press fill select upload drag see screenshot viewport accept dismiss";

const holes = [wildcard, variable];

export const browser = [
  comment,
  {
    // What follows these steps is a name, whatever word it is.
    match: String.raw`(?i)${START}[ \t]*(press|screenshot)[ \t]+(\S+)`,
    captures: { 1: scope("keyword.control.step"), 2: scope("string.unquoted") },
  },
  token("keyword.control.step", String.raw`(?i)${START}[ \t]*(?:${STEPS.replaceAll(" ", "|")})\b`),
  // A first word that is no step stays plain, so that a slip shows.
  { match: String.raw`${START}[ \t]*[^\s#]+` },
  token("comment.line", String.raw`(?<=\s)#(?: .*|$)`),
  {
    match: String.raw`["“”](?:\\.|[^"“”\\])*+["“”]?`,
    captures: {
      0: {
        ...scope("string.quoted.double"),
        patterns: [token("constant.character.escape", String.raw`\\["\\nt]`), ...holes],
      },
    },
  },
  { match: String.raw`(?:/|https?://)\S*`, captures: { 0: { ...scope("string.other.target"), patterns: holes } } },
  ...holes,
  token("keyword.other", String.raw`(?i)\b(?:in|is|no|to|with)\b`),
  token("constant.language", String.raw`(?i)\b(?:checked|unchecked|disabled|enabled|focused)\b`),
  token("constant.numeric", String.raw`\b\d+(?:x\d+)?\b`),
  token("support.type.role", String.raw`\b[A-Za-z]+\b`),
];
