import { defineConfig } from "@playwright/test";
import { given } from "./support/given";

// The limits are for a busy machine. A test that passes waits for none of them.
const WAIT = Number(process.env.WAIT_SECONDS ?? 90) * 1000;

export default defineConfig({
  outputDir: "../../../target/vscode/results",
  reporter: "list",
  workers: 1,
  forbidOnly: true,
  timeout: 300_000,
  expect: { timeout: WAIT, toPass: { timeout: WAIT } },
  use: {
    viewport: { width: 1300, height: 1100 },
    actionTimeout: WAIT,
    launchOptions: {
      executablePath: given("CHROMIUM"),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    },
  },
});
