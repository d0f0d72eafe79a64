// Each test gets a fresh home and a code-server of its own, with the built extension installed.

import * as fs from "node:fs";
import * as path from "node:path";
import { test as base } from "@playwright/test";
import { installExtension, startCodeServer } from "./code-server";
import { Editor } from "./editor";
import { Home } from "./home";

export { expect } from "@playwright/test";

// Playwright reads a fixture's needs from the pattern in its first parameter, even if there are none.
/* oxlint-disable no-empty-pattern */
export const test = base.extend<{ home: Home; editor: Editor }, { extension: string }>({
  extension: [
    async ({}, use) => {
      const home = new Home();
      const extensions = home.path("extensions");
      try {
        installExtension(home.folder, extensions);
        const [installed = "no extension was installed"] = fs
          .readdirSync(extensions)
          .filter((name) => name.startsWith("specrun."));
        await use(path.join(extensions, installed));
      } finally {
        home.remove();
      }
    },
    { scope: "worker" },
  ],
  home: async ({}, use) => {
    const home = new Home();
    await use(home);
    home.remove();
  },
  editor: async ({ page, home, extension }, use, info) => {
    const server = startCodeServer(home.folder, path.dirname(extension));
    try {
      await use(new Editor(page, home, await server.url));
    } finally {
      fs.writeFileSync(info.outputPath("code-server.log"), server.output());
      await page.screenshot({ path: info.outputPath("end.png") }).finally(server.stop);
    }
  },
});

/** A spec with one shell criterion for each entry. */
export function spec(scripts: Record<string, string>): string {
  const blocks = Object.entries(scripts).map(([id, script]) => `~~~sh criterion id=${id}\n${script}\n~~~\n`);
  return ["# Shop\n", ...blocks].join("\n");
}
