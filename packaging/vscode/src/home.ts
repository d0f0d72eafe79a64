// Which files specrun reads, and which server each of them belongs to.

import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";

const SETTINGS = "specrun.yaml";

// By name as well as by language, since other extensions give some markdown files a language of their own.
export const FILES = `**/{*.md,*.markdown,*.mdown,*.mkd,*.mdx,${SETTINGS}}`;
export const DOCUMENTS = [
  { scheme: "file", language: "markdown" },
  { scheme: "file", pattern: FILES },
];

const CRITERION = /^[ \t>*+\d.)-]*(?:```|~~~|<!--\s*specrun:)[`~]*[ \t]*(?:[\w-]+[ \t]+)?criterion\b/im;

/** The folder whose server answers for a file: its workspace folder, or else the one that it is in. */
export function homeOf(file: vscode.Uri): string {
  return vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath ?? path.dirname(file.fsPath);
}

/** A guess, for when there is no server to ask. */
export function seemsToUseSpecrun(document: vscode.TextDocument): boolean {
  return (
    path.basename(document.fileName) === SETTINGS ||
    /\.spec\.\w+$/i.test(document.fileName) ||
    fs.existsSync(path.join(homeOf(document.uri), SETTINGS)) ||
    CRITERION.test(document.getText())
  );
}
