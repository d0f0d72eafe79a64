"""Makes a MkDocs site of the manual, which is written to be read in a checkout too."""

import posixpath
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.pages import Page

LINK = re.compile(r"\[([^\[\]]+)\]\(([^()#\s]+)(?:#[^()\s]*)?\)")


def on_config(config: MkDocsConfig) -> None:
    """The menu is the manual's index: each of its sections, with the pages that it links to."""
    menu: list[dict[str, object]] = [{"Home": "index.md"}]
    for section in Path(config.docs_dir, "index.md").read_text(encoding="utf-8").split("\n## ")[1:]:
        title, _, body = section.partition("\n")
        pages = [{name: page} for name, page in LINK.findall(body) if not page.startswith("../")]
        if pages:
            menu.append({title: pages} if len(pages) > 1 else {title: next(iter(pages[0].values()))})
    config.nav = menu


def on_page_markdown(markdown: str, page: Page, config: MkDocsConfig, **_: object) -> str:
    """The site holds only docs/, so a link to another file of the checkout becomes that file's path."""

    def as_path(link: re.Match[str]) -> str:
        words, target = link.groups()
        path = posixpath.normpath(posixpath.join(posixpath.dirname(page.file.src_uri), target))
        if not path.startswith("../") or not Path(config.docs_dir, path).exists():
            return link[0]
        path = path.removeprefix("../")
        return f"`{path}`" if path.startswith(words.strip("`")) else f"{words} (`{path}`)"

    return LINK.sub(as_path, markdown)
