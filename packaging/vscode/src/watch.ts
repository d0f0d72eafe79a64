// Tells the servers of files that other programs change, such as git or `specrun gate`.

import * as vscode from "vscode";
import { type FileEvent, FileChangeType } from "vscode-languageclient/node";
import { FILES } from "./home";
import type { Servers } from "./servers";

// A checkout changes many files at once, and each notice makes a server read its specs again.
const GATHER_MILLISECONDS = 200;

// The folders too, since the editor may miss a file that is made together with its folder.
const LEDGER = "{**/.specrun,**/.specrun/ledger,**/.specrun/ledger/*.json}";

export function watchFiles(servers: Servers): vscode.Disposable {
  const changes: FileEvent[] = [];
  let timer: NodeJS.Timeout | undefined;

  const send = () => {
    const gathered = changes.splice(0);
    timer = undefined;
    // The client logs a notice that it could not send.
    void Promise.allSettled(servers.all().map((client) => client.tellOfChanges(gathered)));
  };
  const note = (type: FileChangeType) => (file: vscode.Uri) => {
    changes.push({ uri: file.toString(), type });
    timer ??= setTimeout(send, GATHER_MILLISECONDS);
  };

  const watchers = [FILES, LEDGER].map((glob) => vscode.workspace.createFileSystemWatcher(glob));
  for (const watcher of watchers) {
    watcher.onDidCreate(note(FileChangeType.Created));
    watcher.onDidChange(note(FileChangeType.Changed));
    watcher.onDidDelete(note(FileChangeType.Deleted));
  }
  return vscode.Disposable.from(...watchers, { dispose: () => clearTimeout(timer) });
}
