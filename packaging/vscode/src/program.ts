// Finds the specrun program.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";

const OWN_FOLDERS = [".venv/bin", "node_modules/.bin"];

export interface Program {
  file: string;
  /** The PATH that it runs with, and passes on to the criteria. */
  searchPath: string;
}

/** `project` is a workspace folder. A file outside all of them has none, since nobody has said to trust its folder. */
export function findProgram(setting: string, project: string | undefined): Program | undefined {
  const searchPath = process.env.PATH ?? "";
  const own = project === undefined ? [] : OWN_FOLDERS.map((folder) => path.join(project, folder));
  const onPath = (name: string) => searchPath.split(path.delimiter).map((folder) => path.join(folder, name));

  let candidates: string[];
  if (setting === "") {
    candidates = [...own.map((folder) => path.join(folder, "specrun")), ...onPath("specrun")];
  } else {
    candidates = setting.includes("/") ? [expand(setting, project)] : onPath(setting);
  }
  // A path that is still relative would start at the editor's working folder, which may be anywhere.
  const file = candidates.find((candidate) => path.isAbsolute(candidate) && isExecutable(candidate));
  if (file === undefined) {
    return undefined;
  }
  // As under `uv run` or `npx`. A criterion could otherwise pass on an installed copy of the program that it tests.
  const folder = path.dirname(file);
  return { file, searchPath: own.includes(folder) ? folder + path.delimiter + searchPath : searchPath };
}

function expand(setting: string, project: string | undefined): string {
  if (setting.startsWith("~/")) {
    return path.join(os.homedir(), setting.slice(2));
  }
  return project === undefined ? setting : path.resolve(project, setting.replace(/^\$\{workspaceFolder\}/, "."));
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
