// Which specrun is started, and when none is.

import { expect, spec, test } from "./support/fixtures";

const SPEC = spec({ tea: "test -f shop.md" });

test("a missing specrun is reported for a spec, and for no other markdown", async ({ home, editor }) => {
  home.write("notes/notes.md", "# Notes\n\n~~~sh\nls\n~~~\n");
  home.write("shop/shop.md", SPEC);
  home.write("all.code-workspace", JSON.stringify({ folders: [{ path: "notes" }, { path: "shop" }] }));
  await editor.open("all.code-workspace", "notes/notes.md");
  await editor.expectLogged("No specrun for");
  await editor.openFile("shop/shop.md");
  const message = `specrun was not found for ${home.path("shop")}. Install it in the project or on PATH, or set specrun.path.`;
  await editor.expectMessage(message);
  await expect(editor.messages.filter({ hasText: "specrun" })).toHaveText([message]);

  home.install("bin/specrun");
  await editor.page.getByRole("button", { name: "Try Again" }).click();
  await expect(editor.lenses).toHaveText(["Run tea"]);
});

test("the setting comes before the project's own specrun, and takes effect at once", async ({ home, editor }) => {
  ["bin/specrun", "shop/.venv/bin/specrun", "shop/tools/specrun"].forEach((file) => home.install(file));
  home.write("shop/shop.md", SPEC);
  const setPath = (path: string) => home.write("shop/.vscode/settings.json", JSON.stringify({ "specrun.path": path }));
  setPath("");
  home.write("shop/broken", "#!/bin/sh\nexit 3\n", 0o755);
  await editor.open("shop", "shop/shop.md");
  await expect(editor.lenses).toHaveText(["Run tea"]);
  expect(home.started()).toEqual(["shop/.venv/bin/specrun"]);

  // Written again until it is noticed, since nothing shows when the editor has begun to watch.
  await expect(async () => {
    setPath("tools/specrun");
    await expect.poll(() => home.running(), { timeout: 3000 }).toEqual(["shop/tools/specrun"]);
  }).toPass();
  await expect(editor.lenses).toHaveText(["Run tea"]);

  await editor.command("specrun: Restart Server");
  await expect.poll(() => home.started().slice(1)).toEqual(["shop/tools/specrun", "shop/tools/specrun"]);
  await expect.poll(() => home.running()).toEqual(["shop/tools/specrun"]);
  await editor.clickLens("Run tea");
  await expect(editor.lenses).toHaveText(["Run tea (last: passed)"]);

  setPath("~/gone");
  await editor.expectMessage('The setting specrun.path is "~/gone", but that is not a program');
  await expect(editor.lenses).toHaveCount(0);

  setPath("${workspaceFolder}/broken");
  await editor.expectMessage(`The language server "${home.path("shop/broken")} lsp" has stopped.`);
});

test("each folder of a workspace has its own specrun, even one inside another", async ({ home, editor }) => {
  const [outer, inner] = ["shop/.venv/bin", "shop/web/node_modules/.bin"];
  for (const [folder, own] of [
    ["shop", outer],
    ["shop/web", inner],
  ]) {
    home.install(`${own}/specrun`);
    home.write(`${own}/whose`, `#!/bin/sh\necho ${folder}\n`, 0o755);
  }
  home.write("shop/shop.md", spec({ outer: 'test "$(whose)" = shop' }));
  home.write("shop/web/web.md", spec({ inner: 'test "$(whose)" = shop/web' }));
  home.write("shop/web/bad.md", spec({ "bad timout=5s": "test -d ." }));
  home.write("all.code-workspace", JSON.stringify({ folders: [{ path: "shop" }, { path: "shop/web" }] }));

  await editor.open("all.code-workspace", "shop/shop.md");
  await editor.clickLens("Run outer");
  await expect(editor.lenses).toHaveText(["Run outer (last: passed)"]);
  await editor.openFile("shop/web/web.md");
  await editor.clickLens("Run inner");
  await expect(editor.lenses).toHaveText(["Run inner (last: passed)"]);
  await editor.openFile("shop/web/bad.md");
  await editor.command("Problems: Focus on Problems View");
  await expect(editor.problems.filter({ hasText: "timout" })).toHaveCount(1);

  await test.step("a file outside the workspace does not get the specrun beside it", async () => {
    ["bin/specrun", "download/.venv/bin/specrun"].forEach((file) => home.install(file));
    home.write("download/loose.md", spec({ loose: "test -d ." }));
    await editor.openFile("download/loose.md");
    await expect(editor.lenses).toHaveText(["Run loose"]);
    expect(home.started()).toEqual([`${outer}/specrun`, `${inner}/specrun`, "bin/specrun"]);
  });
});

test("nothing is started until the workspace is trusted", async ({ home, editor }) => {
  home.configure({ "security.workspace.trust.enabled": true, "security.workspace.trust.startupPrompt": "never" });
  home.install("shop/.venv/bin/specrun");
  home.write("shop/shop.md", SPEC);
  await editor.open("shop", "shop/shop.md");
  await editor.command("specrun: Restart Server");
  await editor.expectMessage("specrun does not start until you trust this workspace.");
  await expect(async () =>
    expect(await editor.colourOf("criterion")).not.toBe(await editor.colourOf("sh criterion")),
  ).toPass();
  expect(home.started()).toEqual([]);

  await editor.page.locator(".statusbar").getByText("Restricted Mode").click();
  await editor.page
    .getByRole("button", { name: /^Trust(,|$)/ })
    .first()
    .click();
  await expect.poll(() => home.started()).toEqual(["shop/.venv/bin/specrun"]);
});
