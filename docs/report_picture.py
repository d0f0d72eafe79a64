"""Makes docs/report.png from the report on examples/notes. Needs specrun and chromium on PATH, and Playwright."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent
FINDING = ["pass", "--as", "agent", "--by", "reviewer", "--detail", "The note is below the form, in a box of its own."]
# The picture ends with the first journey, and leaves out the setups before it.
CROP = """() => {
  const journey = document.querySelector(".criterion");
  for (const part of document.querySelectorAll(".part")) if (!part.contains(journey)) part.remove();
  return journey.getBoundingClientRect().bottom + 10;
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        project = shutil.copytree(DOCS.parent / "examples/notes", Path(scratch, "notes"))
        report = Path(scratch, "report.html")
        for arguments in (
            ["docs/prd.md"],
            ["attest", "docs/prd.md::looks", *FINDING],
            ["gate", "docs/prd.md", "--report", f"html={report}"],
        ):
            subprocess.run(["specrun", *arguments], cwd=project, check=True)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 900, "height": 600})
        page.goto(report.as_uri())
        height = page.evaluate(CROP)
        page.screenshot(path=DOCS / "report.png", full_page=True, clip={"x": 0, "y": 0, "width": 900, "height": height})


if __name__ == "__main__":
    main()
