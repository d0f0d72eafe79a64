// Markdown's scopes as VS Code works them out, with its own grammars.

import * as fs from "node:fs";
import * as path from "node:path";
import * as oniguruma from "vscode-oniguruma";
import * as textmate from "vscode-textmate";
import { PROGRAM_FOLDER } from "./code-server";

export interface Token {
  text: string;
  scopes: string[];
}

/** Gives the tokens of each line. */
export type Tokenizer = (text: string) => Token[][];

interface Contribution {
  scopeName: string;
  path: string;
  injectTo?: string[];
}

const engine = oniguruma
  .loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")))
  .then(() => oniguruma);

function grammarsOf(extension: string): Contribution[] {
  const manifest = path.join(extension, "package.json");
  const listed: Contribution[] | undefined = fs.existsSync(manifest)
    ? JSON.parse(fs.readFileSync(manifest, "utf8")).contributes?.grammars
    : undefined;
  return (listed ?? []).map((grammar) => ({ ...grammar, path: path.join(extension, grammar.path) }));
}

/** With the built-in extensions and the given ones. */
export async function tokenizer(...extensions: string[]): Promise<Tokenizer> {
  const builtIn = path.join(PROGRAM_FOLDER, "lib/vscode/extensions");
  const all = [...fs.readdirSync(builtIn).map((name) => path.join(builtIn, name)), ...extensions].flatMap(grammarsOf);
  const registry = new textmate.Registry({
    onigLib: engine,
    getInjections: (scope) => all.filter((each) => each.injectTo?.includes(scope)).map((each) => each.scopeName),
    loadGrammar: async (scope) => {
      const file = all.find((each) => each.scopeName === scope)?.path;
      return file === undefined ? null : textmate.parseRawGrammar(fs.readFileSync(file, "utf8"), file);
    },
  });
  const markdown = await registry.loadGrammar("text.html.markdown");
  if (markdown === null) {
    throw new Error("code-server has no grammar for markdown");
  }
  return (text) => {
    let state = textmate.INITIAL;
    return text.split("\n").map((line) => {
      const { tokens, ruleStack } = markdown.tokenizeLine(line, state);
      state = ruleStack;
      const parts = tokens.map(({ startIndex, endIndex, scopes }) => ({
        text: line.slice(startIndex, endIndex),
        scopes,
      }));
      return parts.filter((part) => part.text !== "");
    });
  };
}
