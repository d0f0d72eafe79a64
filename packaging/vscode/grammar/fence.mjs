// A fenced block, from its opening line to its closing one.

import { words } from "./opening.mjs";
import { START } from "./patterns.mjs";

/** Captures the indentation, the fence and the fence's character. No backtick may follow a fence of backticks. */
const FENCE = String.raw`( {0,3})((\x60(?=\x60++[^\x60]*$)|~)\3{2,}+)[ \t]*`;

/** At least as long as the opening fence, and of the same character. */
const CLOSING = String.raw` {0,3}(\2\3*)(?=[ \t]*$)`;

const punctuation = { name: "punctuation.definition.markdown" };

/**
 * @param {import("./languages.mjs").Language} language
 * @param {string} info Matches the start of the info string, and captures the language in its only group.
 * @returns {import("./patterns.mjs").Rule}
 */
export function fence(language, info) {
  return {
    name: "markup.fenced_code.block.markdown",
    begin: `${START}(?=${FENCE}${info})`,
    end: START + CLOSING,
    endCaptures: { 1: punctuation },
    patterns: [
      {
        // Unlike `end`, `while` is tried on each line before the body's grammar, so nothing that is open there outlasts
        // the block. It can refer only to its own `begin`, which is why the outer rule leaves the opening line to this one.
        begin: String.raw`\G${FENCE}${info}(.*)\n?`,
        beginCaptures: { 2: punctuation, 4: { name: "fenced_code.block.language.markdown" }, 5: { patterns: words } },
        while: String.raw`${START}(?!${CLOSING})(?:\1| *)`,
        contentName: `meta.embedded.block.${language.id}`,
        patterns: language.patterns,
      },
    ],
  };
}
