// A user's home folder, with projects and settings in it.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { given } from "./given";

const SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "security.workspace.trust.enabled": false,
  "telemetry.telemetryLevel": "off",
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export class Home {
  // Outside the repository, whose specrun.yaml would otherwise be the root of each project.
  readonly folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "specrun-vscode-")));

  constructor() {
    this.configure({});
  }

  path(file: string): string {
    return path.join(this.folder, file);
  }

  write(file: string, text: string, mode = 0o644): void {
    fs.mkdirSync(path.dirname(this.path(file)), { recursive: true });
    fs.writeFileSync(this.path(file), text, { mode });
  }

  /** Empty if there is no such file. */
  read(file: string): string {
    return fs.existsSync(this.path(file)) ? fs.readFileSync(this.path(file), "utf8") : "";
  }

  configure(settings: Record<string, unknown>): void {
    this.write("data/User/settings.json", JSON.stringify({ ...SETTINGS, ...settings }));
  }

  /** Puts the real specrun at a place, behind a script that notes each start. `bin` is on PATH. */
  install(file: string): void {
    const program = given("SPECRUN").replaceAll("'", String.raw`'\''`);
    this.write(file, `#!/bin/sh\necho "${file} $$" >> "$HOME/starts"\nexec '${program}' "$@"\n`, 0o755);
  }

  /** The copies of specrun that were started, in order. */
  started(): string[] {
    return this.starts().map(({ file }) => file);
  }

  running(): string[] {
    return this.starts().flatMap(({ file, id }) => (fs.existsSync(`/proc/${id}/cwd`) ? [file] : []));
  }

  remove(): void {
    fs.rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  private starts(): { file: string; id: string }[] {
    return [...this.read("starts").matchAll(/^(.+) (\d+)$/gm)].map(([, file = "", id = ""]) => ({ file, id }));
  }
}
