// Ties the editor's events and commands to the servers.

import * as vscode from "vscode";
import { RUN_COMMAND } from "./client";
import { showUntrusted } from "./messages";
import { runCriterion } from "./run";
import { Servers } from "./servers";
import { watchFiles } from "./watch";

let active: Servers | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { commands, window, workspace } = vscode;
  const log = window.createOutputChannel("specrun", { log: true });
  const servers = new Servers(log);
  active = servers;

  context.subscriptions.push(
    log,
    watchFiles(servers),
    commands.registerCommand(RUN_COMMAND, (uri: string, id: string) => runCriterion(servers, uri, id)),
    commands.registerCommand("specrun.restart", () => (workspace.isTrusted ? servers.restart() : showUntrusted())),
    commands.registerCommand("specrun.showLog", () => log.show(true)),
    workspace.onDidOpenTextDocument((document) => servers.serve(document)),
    workspace.onDidSaveTextDocument((document) => {
      // The file may have just become a spec.
      servers.serve(document);
      servers.all().forEach((client) => client.refreshLenses());
    }),
    workspace.onDidGrantWorkspaceTrust(() => servers.serveOpenDocuments()),
    workspace.onDidChangeWorkspaceFolders(() => servers.restart()),
    workspace.onDidChangeConfiguration((change) =>
      change.affectsConfiguration("specrun.path")
        ? servers.restart((home) => change.affectsConfiguration("specrun.path", vscode.Uri.file(home)))
        : undefined,
    ),
  );
  servers.serveOpenDocuments();
}

export async function deactivate(): Promise<void> {
  await active?.stop();
}
