// Writes the files of the extension into a folder: `node scripts/stage.mjs VERSION FOLDER`.

import * as fs from "node:fs";
import * as path from "node:path";
import { build } from "esbuild";
import { grammar } from "../grammar/index.mjs";
import { notices } from "./notices.mjs";

const [version, folder] = process.argv.slice(2);
if (version === undefined || folder === undefined) {
  throw new Error("usage: node scripts/stage.mjs VERSION FOLDER");
}

const { metafile } = await build({
  entryPoints: ["src/extension.ts"],
  outfile: path.join(folder, "extension.js"),
  bundle: true,
  external: ["vscode"],
  platform: "node",
  target: "node20",
  minify: true,
  keepNames: true,
  metafile: true,
});

for (const file of ["README.md", "../../LICENSE", "../../docs/specrun.schema.json"]) {
  fs.copyFileSync(file, path.join(folder, path.basename(file)));
}
fs.writeFileSync(path.join(folder, "specrun.tmLanguage.json"), JSON.stringify(grammar));
fs.writeFileSync(path.join(folder, "THIRD-PARTY-NOTICES.txt"), notices(Object.keys(metafile.inputs)));

const manifest = JSON.parse(fs.readFileSync("package.json", "utf8"));
const shipped = {
  ...manifest,
  version,
  files: fs.readdirSync(folder),
  dependencies: undefined,
  devDependencies: undefined,
};
fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify(shipped, undefined, 2));
