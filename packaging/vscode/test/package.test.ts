// What the installed extension holds.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { expect, test } from "./support/fixtures";
import { given } from "./support/given";

const specrun = (argument: string) => execFileSync(given("SPECRUN"), [argument], { encoding: "utf8" });

test("the package has specrun's version and schema, and the licences of what it bundles", ({ extension }) => {
  const read = (file: string) => fs.readFileSync(path.join(extension, file), "utf8");
  const manifest = JSON.parse(read("package.json"));
  expect(`specrun ${manifest.version}\n`).toBe(specrun("--version"));
  expect(JSON.parse(read(manifest.contributes.yamlValidation[0].url))).toEqual(JSON.parse(specrun("schema")));
  expect(read("THIRD-PARTY-NOTICES.txt")).toMatch(/^===== vscode-languageclient \S+ =====\n\nCopyright/m);
});
