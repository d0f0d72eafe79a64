// Runs code-server with all its files in a folder of the test's.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as path from "node:path";
import { given } from "./given";

export const PROGRAM_FOLDER = path.join(given("CODE_SERVER"), "share/code-server");

// The package's own launcher splits arguments at spaces, and takes whichever node is on PATH.
const NODE = path.join(given("CODE_SERVER"), "bin/node");

function command(home: string, extensions: string): string[] {
  const folders = ["--user-data-dir", path.join(home, "data"), "--extensions-dir", extensions];
  return [path.join(PROGRAM_FOLDER, "out/node/entry.js"), ...folders];
}

function environment(home: string): NodeJS.ProcessEnv {
  return {
    HOME: home,
    TMPDIR: home,
    PATH: `${home}/bin:/usr/bin:/bin`,
    // No marketplace.
    EXTENSIONS_GALLERY: "{}",
    // Or else PATH comes from a login shell.
    VSCODE_CLI: "1",
  };
}

export function installExtension(home: string, extensions: string): void {
  execFileSync(NODE, [...command(home, extensions), "--install-extension", given("VSIX")], { env: environment(home) });
}

export interface CodeServer {
  url: Promise<string>;
  output(): string;
  stop(): Promise<void>;
}

export function startCodeServer(home: string, extensions: string): CodeServer {
  const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  // If the tests are killed, it ends by itself.
  const flags = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--idle-timeout-seconds", "600", ...offline];
  // Detached, so that it and its children are a process group of their own.
  const child = spawn(NODE, [...command(home, extensions), ...flags], { env: environment(home), detached: true });
  const ended = once(child, "exit");
  let output = "";

  const url = new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer) => {
      output += chunk;
      const address = /listening on (http:\S+\/)/.exec(output)?.[1];
      if (address !== undefined) {
        resolve(address);
      }
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    ended.then(() => reject(new Error(`code-server ended:\n${output}`)), reject);
  });

  const stop = async () => {
    if (child.pid !== undefined && child.exitCode === null && child.signalCode === null) {
      process.kill(-child.pid, "SIGKILL");
    }
    await ended;
  };
  return { url, output: () => output, stop };
}
