// What the language server does, as the editor shows it.

import { execFileSync } from "node:child_process";
import { expect, spec, test } from "./support/fixtures";
import { given } from "./support/given";

test.beforeEach(({ home }) => home.install("bin/specrun"));

test("a lens runs its criterion, and shows how that went", async ({ home, editor }) => {
  home.write("shop/stock.txt", "tea\n");
  home.write("shop/shop.md", spec({ tea: "grep -q tea stock.txt", cake: "grep -q cake stock.txt" }));
  await editor.open("shop", "shop/shop.md");
  await expect(editor.lenses).toHaveText(["Run tea", "Run cake"]);

  await editor.clickLens("Run tea");
  await expect(editor.lenses).toHaveText(["Run tea (last: passed)", "Run cake"]);
  await editor.clickLens("Run cake");
  await expect(editor.lenses).toHaveText(["Run tea (last: passed)", "Run cake (last: failed)"]);
  await editor.expectMessage("shop.md::tea passed");
  await editor.expectMessage("shop.md::cake failed");
  await editor.expectLogged("grep -q cake stock.txt");

  await test.step("an unsaved spec does not run, and its lenses recover when it is saved", async () => {
    await editor.line("# Shop").click();
    await editor.page.keyboard.press("End");
    await editor.page.keyboard.type("!");
    await expect(editor.lenses).toHaveText(["Run tea (save first)", "Run cake (save first)"]);
    await editor.clickLens("Run tea");
    await editor.expectMessage("shop.md has unsaved changes, so tea did not run");
    await editor.command("File: Save");
    await expect(editor.lenses).toHaveText(["Run tea (last: passed, stale)", "Run cake (last: failed, stale)"]);
  });
});

test("a run can be cancelled, and its teardown still runs", async ({ home, editor }) => {
  const teardown = '\n~~~sh teardown\necho done > "$SPECRUN_ROOT/cleaned"\n~~~\n';
  const slow = 'echo yes > "$SPECRUN_ROOT/begun"\nwhile test -d "$SPECRUN_ROOT"; do sleep 1; done';
  home.write("shop/shop.md", spec({ "slow timeout=10m": slow }) + teardown);
  await editor.open("shop", "shop/shop.md");
  await editor.clickLens("Run slow");
  await expect.poll(() => home.read("shop/begun")).toBe("yes\n");
  await editor.expectMessage("Running slow");
  await editor.page.getByRole("button", { name: "Cancel", exact: true }).click();
  await expect.poll(() => home.read("shop/cleaned")).toBe("done\n");
});

test("problems and lenses follow what other programs write", async ({ home, editor }) => {
  home.write("shop/shop.md", "# Shop\n\n~~~perl criterion id=tea\nexit 0;\n~~~\n");
  await editor.open("shop", "shop/shop.md");
  await editor.command("Problems: Focus on Problems View");
  const problem = editor.problems.filter({ hasText: "a criterion cannot be written in `perl`" });
  await expect(problem).toBeVisible();
  await expect(editor.page.locator(".squiggly-error")).toHaveCount(1);

  // Written again until it is noticed, since nothing shows when the editor has begun to watch.
  await expect(async () => {
    home.write("shop/specrun.yaml", "interpreters: { perl: sh }\n");
    await expect(problem).toBeHidden({ timeout: 3000 });
  }).toPass();
  await expect(editor.lenses).toHaveText(["Run tea"]);

  execFileSync(given("SPECRUN"), ["run", "--record"], { cwd: home.path("shop"), env: { PATH: "/usr/bin:/bin" } });
  await expect(editor.lenses).toHaveText([/^Run tea \(last: passed/]);
});

test("a rename fits the unsaved text of a file in another folder", async ({ home, editor }) => {
  home.write("shop/specrun.yaml", "strict: false\n");
  home.write("shop/docs/prd.md", "# Shop\n\n## REQ-1: Tea is sold\n");
  home.write(
    "shop/specs/shop.md",
    `---\nspecrun:\n  sources: [../docs/prd.md]\n---\n\n${spec({ "tea covers=REQ-1": "test -d ." })}`,
  );
  home.write("all.code-workspace", JSON.stringify({ folders: [{ path: "shop/docs" }, { path: "shop/specs" }] }));
  await editor.open("all.code-workspace", "shop/docs/prd.md");
  await editor.line("# Shop").click();
  await editor.page.keyboard.press("End");
  await editor.page.keyboard.insertText("\n\nThis line is not saved yet.");

  await editor.openFile("shop/specs/shop.md");
  await expect(editor.lenses).toHaveText(["Run tea"]);
  await editor.line("covers=REQ-1").getByText("REQ-1").click();
  await editor.page.keyboard.press("F2");
  await editor.page.locator(".rename-box input").fill("REQ-7");
  await editor.page.keyboard.press("Enter");
  await expect(editor.line("covers=REQ-7")).toBeVisible();
  await editor.command("File: Save All Files");
  await expect
    .poll(() => home.read("shop/docs/prd.md"))
    .toBe("# Shop\n\nThis line is not saved yet.\n\n## REQ-7: Tea is sold\n");
});

test("a code action adds a criterion, and completion gives it a key", async ({ home, editor }) => {
  const { keyboard } = editor.page;
  home.write("shop/shop.md", `${spec({ tea: "test -d ." })}\n## REQ-1: Cake is sold\n`);
  await editor.open("shop", "shop/shop.md");
  await expect(editor.lenses).toHaveText(["Run tea"]);
  await editor.line("REQ-1: Cake").click();
  // Tried again, since the editor drops a request that comes right after the cursor has moved.
  await expect(async () => {
    await keyboard.press("Control+.");
    await expect(editor.page.locator(".action-widget .focused")).toContainText("Add a pending", { timeout: 5000 });
  }).toPass();
  await keyboard.press("Enter");
  await expect(editor.lenses).toHaveText(["Run tea (save first)", /^Run REQ-1/]);

  await editor.line("id=tea").click();
  await keyboard.press("End");
  await keyboard.type(" sandb");
  await keyboard.press("Control+Space");
  await expect(editor.page.locator(".suggest-widget .focused")).toContainText("sandbox");
  await keyboard.press("Enter");
  await expect(editor.line("id=tea")).toHaveText("~~~sh criterion id=tea sandbox");
});
