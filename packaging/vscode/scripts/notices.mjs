// The licences of the packages whose code is in the bundle.

import * as fs from "node:fs";
import * as path from "node:path";

/**
 * @param {string[]} inputs The files that were bundled.
 * @returns {string}
 */
export function notices(inputs) {
  const folders = new Set(inputs.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  return ["extension.js contains code from these packages.", ...[...folders].toSorted().map(notice)].join("\n\n");
}

/** @param {string} folder */
function notice(folder) {
  const { name, version } = JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8"));
  const files = fs.readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice|third-?party)/i.test(file));
  if (files.length === 0) {
    throw new Error(`${name} is in the bundle, but has no licence file`);
  }
  const texts = files
    .toSorted()
    .map((file) => fs.readFileSync(path.join(folder, file), "utf8").replaceAll("\r", "").trim());
  return [`===== ${name} ${version} =====`, ...texts].join("\n\n") + "\n";
}
