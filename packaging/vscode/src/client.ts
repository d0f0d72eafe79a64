// The connection to one `specrun lsp`, which answers for the files of one folder.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { DOCUMENTS, homeOf } from "./home";
import { showStopped } from "./messages";
import type { Program } from "./program";

export const RUN_COMMAND = "specrun.run";

// A server that is told to stop first runs the teardowns of a criterion that is under way.
const STOP_MILLISECONDS = 60_000;

export class Client extends lsp.LanguageClient {
  private hasEnded = false;

  constructor(
    private readonly home: string,
    private readonly program: Program,
    log: vscode.LogOutputChannel,
  ) {
    const options = { cwd: home, env: { ...process.env, PATH: program.searchPath } };
    super(
      "specrun",
      "specrun",
      { command: program.file, args: ["lsp"], options },
      {
        // Each server gets the text of every open file. A rename may reach another folder, and must fit what is unsaved there.
        documentSelector: DOCUMENTS,
        middleware: onlyFor(home),
        workspaceFolder: { uri: vscode.Uri.file(home), name: home, index: 0 },
        diagnosticCollectionName: "specrun",
        outputChannel: log,
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: lsp.ErrorAction.Continue }),
          closed: () => {
            this.reportEnd();
            return { action: lsp.CloseAction.DoNotRestart };
          },
        },
      },
    );
  }

  open(): void {
    this.info(`Starting ${this.program.file} for ${this.home}`, undefined, false);
    this.start().catch(() => this.reportEnd());
  }

  async close(): Promise<void> {
    this.hasEnded = true;
    // This rejects if the server is not running yet, but ends its process all the same.
    await this.dispose(STOP_MILLISECONDS).catch(() => undefined);
  }

  /** The server shows the result itself. */
  async run(uri: string, id: string, cancellation: vscode.CancellationToken): Promise<void> {
    await this.sendRequest(
      lsp.ExecuteCommandRequest.type,
      { command: RUN_COMMAND, arguments: [uri, id] },
      cancellation,
    );
  }

  async tellOfChanges(changes: lsp.FileEvent[]): Promise<void> {
    if (this.isRunning()) {
      await this.sendNotification(lsp.DidChangeWatchedFilesNotification.type, { changes });
      this.refreshLenses();
    }
  }

  /** VS Code asks again only after an edit, but a lens also depends on what is saved and recorded. */
  refreshLenses(): void {
    const lenses = this.getFeature(lsp.CodeLensRequest.method);
    const providers = new Set(vscode.workspace.textDocuments.map((document) => lenses.getProvider(document)));
    providers.forEach((provider) => provider?.onDidChangeCodeLensEmitter.fire());
  }

  /** A command can be registered only once, so the extension does that for all servers. */
  override registerFeature(feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>): void {
    if (!("registrationType" in feature && feature.registrationType.method === lsp.ExecuteCommandRequest.method)) {
      super.registerFeature(feature);
    }
  }

  /** Only logs, since the library would show three messages for one server that ends. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }

  private reportEnd(): void {
    if (!this.hasEnded) {
      this.hasEnded = true;
      showStopped(this.program.file);
    }
  }
}

/** Keeps two servers from answering for one file, also where one workspace folder is inside another. */
function onlyFor(home: string): lsp.Middleware {
  return {
    handleDiagnostics: (uri, diagnostics, next) => next(uri, homeOf(uri) === home ? diagnostics : []),
    sendRequest: async <P, R>(
      type: string | lsp.MessageSignature,
      params: P | undefined,
      token: vscode.CancellationToken | undefined,
      next: (type: string | lsp.MessageSignature, params?: P, token?: vscode.CancellationToken) => Promise<R>,
    ) => {
      const uri = (params as Partial<lsp.TextDocumentPositionParams> | undefined)?.textDocument?.uri;
      // Every request about a document may be answered with null.
      return uri === undefined || homeOf(vscode.Uri.parse(uri)) === home ? next(type, params, token) : (null as R);
    },
  };
}
