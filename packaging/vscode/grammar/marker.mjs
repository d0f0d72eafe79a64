// A comment such as `<!-- specrun: criterion id=x -->`, with the fence that it gives a role.

import { fence } from "./fence.mjs";
import { OWN } from "./languages.mjs";
import { HAS_ROLE, words } from "./opening.mjs";
import { START } from "./patterns.mjs";

const OPENING = String.raw` {0,3}<!--[ \t]*(?i:specrun)[ \t]*:[ \t]*`;

/** @type {(names: string) => string} */
const named = (names) => String.raw`((?i:${names}))(?=\s|$)`;

const marker = {
  name: "comment.block.html",
  begin: START + OPENING,
  end: "-->",
  patterns: [{ match: "(?:(?!-->).)+", captures: { 0: { patterns: words } } }],
};

const comment = { name: "comment.block.html", begin: `${START} {0,3}<!--`, end: "-->" };

const OWN_FENCE =
  String.raw` {0,3}(?:\x60{3,}(?!.*\x60)|~{3,})[ \t]*` + named(OWN.map((language) => language.names).join("|"));

// A fence in another language is left to markdown, which has the right colours for its body.
export const marked = {
  name: "meta.marked.specrun",
  begin: `${START}(?=${OPENING}${HAS_ROLE})`,
  // After the block, or at a line that cannot stand between a marker and its block.
  end: String.raw`(?<=\x60{3}|~{3})(?=[ \t]*$)|${START}(?![ \t]*$| {0,3}<!--|${OWN_FENCE})`,
  patterns: [marker, comment, ...OWN.map((language) => fence(language, named(language.names)))],
};
