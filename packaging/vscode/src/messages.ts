// What the extension says when a folder has no server.

import * as vscode from "vscode";

const BUTTONS = {
  "Open Settings": () => vscode.commands.executeCommand("workbench.action.openSettings", "specrun.path"),
  "Show Log": () => vscode.commands.executeCommand("specrun.showLog"),
  "Try Again": () => vscode.commands.executeCommand("specrun.restart"),
};

async function showError(message: string, ...buttons: (keyof typeof BUTTONS)[]): Promise<void> {
  const chosen = await vscode.window.showErrorMessage(message, ...buttons);
  if (chosen !== undefined) {
    await BUTTONS[chosen]();
  }
}

export function showNotFound(setting: string, home: string): void {
  const message =
    setting === ""
      ? `specrun was not found for ${home}. Install it in the project or on PATH, or set specrun.path.`
      : `The setting specrun.path is "${setting}", but that is not a program that can be run for ${home}.`;
  void showError(message, "Open Settings", "Try Again");
}

export function showStopped(program: string): void {
  void showError(`The language server "${program} lsp" has stopped.`, "Show Log", "Try Again");
}

export function showUntrusted(): void {
  void vscode.window.showWarningMessage("specrun does not start until you trust this workspace.");
}
