// The TextMate grammar that is injected into markdown's. The build writes it out as JSON.

import { fence } from "./fence.mjs";
import { BORROWED, OWN, YAML } from "./languages.mjs";
import { marked } from "./marker.mjs";
import { HAS_ROLE } from "./opening.mjs";

// A fence inside any of these is only text.
const OUTSIDE = [
  "markup.fenced_code",
  "markup.raw",
  "comment",
  "meta.embedded",
  "meta.paragraph",
  "meta.marked.specrun",
];

export const grammar = {
  scopeName: "markdown.specrun",
  injectionSelector: `L:text.html.markdown - (${OUTSIDE.join(", ")})`,
  patterns: [
    ...[...OWN, ...BORROWED].map((language) => fence(language, String.raw`((?i:${language.names}))[ \t]+${HAS_ROLE}`)),
    // A criterion with no language is YAML.
    fence(YAML, String.raw`()(?=(?i:criterion)(?:\s|$))`),
    marked,
  ],
};
