// The pieces that several kinds of block share.

/** @typedef {Record<string, unknown>} Rule A rule of a TextMate grammar. */

/** The start of a line, after the margin of any list or block quote. */
export const START = String.raw`(?:^|\G)`;

/**
 * @param {string} name
 * @returns {Rule}
 */
export const scope = (name) => ({ name: `${name}.specrun` });

/**
 * @param {string} name
 * @param {string} match
 * @returns {Rule}
 */
export const token = (name, match) => ({ ...scope(name), match });

export const comment = token("comment.line", String.raw`${START}[ \t]*#.*`);
export const variable = token("variable.other.constant", String.raw`\$\{\w+\}`);
export const wildcard = token("keyword.control.wildcard", String.raw`\[\.\.[\w-]*\]`);

/** What expected output may hold besides literal text. */
export const expected = [
  token("keyword.control.wildcard", String.raw`${START}\.\.\.(?=[ \t]*$)`),
  {
    match: String.raw`${START}(.*) (\(re[?*+]?\))[ \t]*$`,
    captures: { 1: scope("string.regexp"), 2: scope("keyword.control.wildcard") },
  },
  wildcard,
  variable,
];
