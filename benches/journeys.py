"""The work of the row `journeys`: the same journeys as `browser` blocks and as Playwright tests."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from measure import run

from tools import HOME, Command, call

PLAYWRIGHT = "@playwright/test@1.66.1"
JOBS = "2"
# The note appears a moment after the click, so a step that does not wait fails.
PAGE = b"""<!doctype html><title>Notes</title><link rel="icon" href="data:,">
<form><label>Title <input></label><button>Save</button></form><ul aria-label="Notes"></ul>
<script>
const show = () => { document.querySelector("ul").innerHTML = localStorage.note ? `<li>${localStorage.note}` : ""; };
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  setTimeout(() => { localStorage.note = document.querySelector("input").value; show(); }, 20);
};
show();
</script>"""
BLOCK = """```browser criterion id=j{n} url={url} route=/
fill "Title" with "Note {n}"
click button "Save"
see "Note {seen}" in list "Notes"
reload
see "Note {seen}" in list "Notes"
```
"""
TEST = """test("j{n}", async ({{ page }}) => {{
  await page.goto("{url}/");
  await page.getByLabel("Title").fill("Note {n}");
  await page.getByRole("button", {{ name: "Save" }}).click();
  const note = page.getByRole("list", {{ name: "Notes" }}).getByText("Note {seen}");
  await expect(note).toBeVisible();
  await page.reload();
  await expect(note).toBeVisible();
}});
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(PAGE)))
        self.end_headers()
        self.wfile.write(PAGE)

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def page_server() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{listener.server_address[1]}"
        finally:
            listener.shutdown()


def node_modules() -> Path:
    modules = HOME / "npm/node_modules"
    if not (modules / "@playwright/test").exists():
        call("npm", "install", "--prefix", modules.parent, "--no-audit", "--no-fund", "--save-exact", PLAYWRIGHT)
    return modules


def both(specrun: Path, url: str, seen: list[int], folder: Path) -> dict[str, Command]:
    """Journeys that save the notes from 0 on, and expect to see these."""
    chromium = shutil.which("chromium") or sys.exit("the row `journeys` needs chromium on PATH")
    folder.mkdir()
    (folder / "node_modules").symlink_to(node_modules())
    (folder / "specrun.yaml").write_text("{}\n")
    blocks, tests = ("\n".join(form.format(n=n, url=url, seen=s) for n, s in enumerate(seen)) for form in (BLOCK, TEST))
    (folder / "a.spec.md").write_text(f"# Notes\n\n{blocks}")
    (folder / "a.spec.mjs").write_text(f'import {{ expect, test }} from "@playwright/test";\n\n{tests}')
    config = {"fullyParallel": True, "reporter": "dot", "use": {"launchOptions": {"executablePath": chromium}}}
    (folder / "playwright.config.mjs").write_text(f"export default {json.dumps(config)};\n")
    # With no browser of Playwright's own to find, specrun takes the one on PATH too.
    env, passed = {"PLAYWRIGHT_BROWSERS_PATH": str(folder / "no-browsers")}, f"{len(seen)} passed"
    playwright = [str(folder / "node_modules/.bin/playwright"), "test", "--workers", JOBS]
    return {
        "specrun": Command([str(specrun), "run", "-j", JOBS], folder, env, prints=passed),
        "playwright": Command(playwright, folder, env, prints=passed),
    }


def on_a_page(specrun: Path, url: str, count: int, scratch: Path) -> dict[str, Command]:
    for control in both(specrun, url, [0, -1], scratch / "wrong").values():
        run(replace(control, code=1, prints="1 failed"))
    return both(specrun, url, list(range(count)), scratch / "right")


@contextmanager
def busy_cores() -> Iterator[None]:
    # Each loop ends with this process, even if that is killed.
    spin = [sys.executable, "-c", f"import os\nwhile os.getppid() == {os.getpid()}: pass"]
    loops = [subprocess.Popen(spin) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def flakes(specrun: Path, url: str, count: int, repeats: int, scratch: Path) -> Counter[str]:
    """How often each message came from a journey that did not pass."""
    command = both(specrun, url, list(range(count)), scratch / "busy")["specrun"]
    argv, env = [*command.argv, "--format", "json"], os.environ | command.env
    found: Counter[str] = Counter()
    with busy_cores():
        for _ in range(repeats):
            ran = subprocess.run(argv, cwd=command.folder, env=env, stdout=subprocess.PIPE, check=False)
            results = json.loads(ran.stdout)["criteria"]
            if len(results) != count:
                sys.exit(f"{len(results)} of {count} journeys ran")
            found.update(each["message"] for each in results if each["status"] != "passed")
    return found
