// The languages of the fences that the grammar takes over. A fence in any other keeps the colours that it had.

import { browser } from "./browser.mjs";
import { http } from "./http.mjs";
import { selectors } from "./selectors.mjs";
import { transcript } from "./transcript.mjs";

/**
 * @typedef {object} Language
 * @property {string} names A regular expression for the first word of the fence.
 * @property {string} id Ends the body's scope. Markdown's own ids make commands such as Toggle Comment follow the language.
 * @property {import("./patterns.mjs").Rule[]} patterns
 */

/** @type {Language[]} */
export const OWN = [
  { names: "console|shell-session|shellsession|sh-session", id: "specrun-console", patterns: transcript },
  { names: "http", id: "specrun-http", patterns: http },
  { names: "browser", id: "specrun-browser", patterns: browser },
  { names: "tests", id: "specrun-tests", patterns: selectors },
];

/** @type {(names: string, id: string, grammar: string) => Language} */
const embed = (names, id, grammar) => ({ names, id, patterns: [{ include: grammar }] });

export const YAML = embed("yaml|yml", "yaml", "source.yaml");

/** @type {Language[]} Those of criteria, and the common ones of interpreters and fixtures. */
export const BORROWED = [
  YAML,
  embed("sh|bash|shell", "shellscript", "source.shell"),
  embed("python|py", "python", "source.python"),
  embed("js|javascript|mjs|cjs", "javascript", "source.js"),
  embed("ts|typescript", "typescript", "source.ts"),
  embed("ruby|rb", "ruby", "source.ruby"),
  embed("perl", "perl", "source.perl"),
  embed("rust|rs", "rust", "source.rust"),
  embed("go", "go", "source.go"),
  embed("sql", "sql", "source.sql"),
  embed("json", "json", "source.json"),
  embed("ini", "ini", "source.ini"),
  embed("xml", "xml", "text.xml"),
  embed("html", "html", "text.html.basic"),
  embed("css", "css", "source.css"),
  { names: "text|txt|plain|csv|tsv", id: "specrun-text", patterns: [] },
];
