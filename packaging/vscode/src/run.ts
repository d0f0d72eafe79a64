// The command behind a lens.

import * as vscode from "vscode";
import type { Servers } from "./servers";

export async function runCriterion(servers: Servers, uri: string, id: string): Promise<void> {
  const client = servers.of(vscode.Uri.parse(uri));
  if (!client?.isRunning()) {
    void vscode.window.showErrorMessage(`${id} did not run, because the language server is not running.`);
    return;
  }
  const progress = { location: vscode.ProgressLocation.Notification, title: `Running ${id}`, cancellable: true };
  await vscode.window.withProgress(progress, async (_, cancellation) => {
    try {
      await client.run(uri, id, cancellation);
    } catch (error) {
      if (!cancellation.isCancellationRequested) {
        void vscode.window.showErrorMessage(`${id} has no result: ${error instanceof Error ? error.message : error}`);
      }
    }
  });
}
