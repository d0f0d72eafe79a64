// One server for each folder, started when the first of its files is opened.

import * as vscode from "vscode";
import { Client } from "./client";
import { DOCUMENTS, homeOf, seemsToUseSpecrun } from "./home";
import { showNotFound } from "./messages";
import { findProgram } from "./program";

export class Servers {
  private readonly clients = new Map<string, Client>();
  /** The folders for which the user has been told that there is no program. */
  private readonly told = new Set<string>();

  constructor(private readonly log: vscode.LogOutputChannel) {}

  all(): Client[] {
    return [...this.clients.values()];
  }

  of(file: vscode.Uri): Client | undefined {
    return this.clients.get(homeOf(file));
  }

  serve(document: vscode.TextDocument): void {
    if (!vscode.workspace.isTrusted || !vscode.languages.match(DOCUMENTS, document) || this.of(document.uri)) {
      return;
    }
    const home = homeOf(document.uri);
    const project = vscode.workspace.getWorkspaceFolder(document.uri)?.uri.fsPath;
    // A server reads all the markdown under its folder, which for a stray note may be the user's whole home.
    if (project === undefined && !seemsToUseSpecrun(document)) {
      return;
    }
    const setting = vscode.workspace.getConfiguration("specrun", document.uri).get<unknown>("path");
    const wanted = String(setting ?? "").trim();
    const program = findProgram(wanted, project);
    if (program !== undefined) {
      const client = new Client(home, program, this.log);
      this.clients.set(home, client);
      client.open();
    } else if (!this.told.has(home)) {
      this.log.info(`No specrun for ${document.fileName}`);
      if (seemsToUseSpecrun(document)) {
        this.told.add(home);
        showNotFound(wanted, home);
      }
    }
  }

  serveOpenDocuments(): void {
    vscode.workspace.textDocuments.forEach((document) => this.serve(document));
  }

  async restart(isAffected?: (home: string) => boolean): Promise<void> {
    const stopped = this.stop(isAffected);
    this.serveOpenDocuments();
    await stopped;
  }

  async stop(isAffected: (home: string) => boolean = () => true): Promise<void> {
    const homes = [...new Set([...this.clients.keys(), ...this.told])].filter(isAffected);
    const closing = homes.map((home) => this.clients.get(home)?.close());
    for (const home of homes) {
      this.clients.delete(home);
      this.told.delete(home);
    }
    await Promise.all(closing);
  }
}
