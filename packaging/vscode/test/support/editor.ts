// VS Code's window, as a user sees and drives it.

import { expect, type Locator, type Page } from "@playwright/test";
import type { Home } from "./home";

export class Editor {
  readonly lenses: Locator;
  readonly messages: Locator;
  readonly problems: Locator;

  constructor(
    readonly page: Page,
    private readonly home: Home,
    private readonly url: string,
  ) {
    this.lenses = page.locator(".codelens-decoration a:visible");
    this.messages = page.locator(".notifications-center .notification-list-item-message");
    this.problems = page.locator(".markers-panel .marker-message");
  }

  /** Opens a folder or a `.code-workspace`, and a file. */
  async open(workspace: string, file: string): Promise<void> {
    const query = new URLSearchParams({
      [workspace.endsWith(".code-workspace") ? "workspace" : "folder"]: this.home.path(workspace),
      payload: JSON.stringify([["openFile", `vscode-remote://${new URL(this.url).host}${this.home.path(file)}`]]),
    });
    await this.page.goto(`${this.url}?${query}`);
    await this.shows(file);
  }

  async openFile(file: string): Promise<void> {
    await this.pick(this.home.path(file), file.replace(/.*\//, ""));
    await this.shows(file);
  }

  async command(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  /** Toasts come and go, but the list keeps each message. */
  async showMessages(): Promise<void> {
    if (!(await this.page.locator(".notifications-center.visible").isVisible())) {
      await this.page.locator("[id='status.notifications']").click();
    }
    await expect(this.page.locator(".notifications-center.visible")).toBeVisible();
  }

  async expectMessage(text: string | RegExp): Promise<void> {
    await expect(async () => {
      await this.showMessages();
      await expect(this.messages.filter({ hasText: text })).toBeVisible({ timeout: 1000 });
    }).toPass();
  }

  /** Tried again, since a window that is still starting does not always show the panel. */
  async expectLogged(text: string): Promise<void> {
    await expect(async () => {
      await this.command("specrun: Show Log");
      await expect(this.page.locator(".output-view .view-lines")).toContainText(text, { timeout: 5000 });
    }).toPass();
  }

  line(text: string): Locator {
    return this.page.locator(".editor-instance .view-line", { hasText: text });
  }

  async clickLens(title: string): Promise<void> {
    await this.lenses.filter({ hasText: title }).click();
  }

  /** The colour in which the first character of `word` is drawn, on the only line that holds `line`. */
  async colourOf(word: string, line: string = word): Promise<string> {
    return this.line(line).evaluate((element, wanted) => {
      let offset = element.textContent.replaceAll("\u00a0", " ").indexOf(wanted);
      for (const part of offset < 0 ? [] : element.querySelectorAll("span > span")) {
        offset -= part.textContent.length;
        if (offset < 0) {
          return getComputedStyle(part).color;
        }
      }
      throw new Error(`the line does not hold ${wanted}`);
    }, word);
  }

  private async shows(file: string): Promise<void> {
    await expect(
      this.page.locator(`.editor-instance .monaco-editor[data-uri$="/${file}"] .view-line`).first(),
    ).toBeVisible();
  }

  // Tried again, since the list closes if anything takes the focus, and has an extension's commands only once that is loaded.
  private async pick(typed: string, label: string): Promise<void> {
    const soon = { timeout: 5000 };
    const row = this.page.locator(".quick-input-list .label-name").getByText(label, { exact: true }).first();
    await expect(async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(typed, soon);
      await expect(row).toBeVisible(soon);
    }).toPass();
    await row.click();
  }
}
