// The role and the keys, on a fence's opening line or in a marker.

import { scope, token, variable } from "./patterns.mjs";

const VALUE = String.raw`"(?:\\"|[^"])*+"?|'[^']*+'?|“[^”]*+”?|\S*+`;
const ROLE = String.raw`(?i:(?:criterion|setup|teardown|service)(?=\s|$|-->)|fixture(?==))`;

/** Only words for documentation sites may stand before the role. */
const DISPLAY = String.raw`(?:\{[\d,-]+\}|[\w-]+=(?>${VALUE})|(?i:wrap|collapse|expandable|(?:show|no-)?line-?n\w+))`;

/** Matches where the words after a fence's language give it a role. */
export const HAS_ROLE = String.raw`(?=(?:${DISPLAY}[ \t]+)*?${ROLE})`;

const value = { ...scope("string.unquoted.value"), patterns: [variable] };

export const words = [
  { match: String.raw`(?i:(fixture))=(${VALUE})`, captures: { 1: scope("keyword.control.role"), 2: value } },
  token("keyword.control.role", ROLE),
  { match: String.raw`([^\s=]+)(?:=(${VALUE}))?`, captures: { 1: scope("entity.other.attribute-name"), 2: value } },
];
