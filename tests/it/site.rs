//! The manual builds with MkDocs, and its examples are still code there.

use crate::kit::{LONG_LIMIT, Project, finish_within};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use regex::Regex;
use std::path::{Path, PathBuf};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// The opening line's words and the body of each fence, as CommonMark reads them.
fn fences(markdown: &str) -> Vec<(String, String)> {
    let (mut events, mut found) = (Parser::new_ext(markdown, Options::ENABLE_TABLES), Vec::new());
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event {
            let text = |event| if let Event::Text(text) = event { Some(text.into_string()) } else { None };
            found.push((info.into_string(), events.by_ref().map_while(text).collect()));
        }
    }
    found
}

/// Each page below `docs`, as a path from there, with its text.
fn pages(docs: &Path) -> Vec<(PathBuf, String)> {
    let files = ignore::Walk::new(docs).map(|entry| entry.unwrap().into_path());
    let files = files.filter(|file| file.extension().is_some_and(|extension| extension == "md"));
    files.map(|file| (file.strip_prefix(docs).unwrap().to_owned(), std::fs::read_to_string(&file).unwrap())).collect()
}

/// Builds the site of `root`, and returns the fences that it does not show as code, as `PAGE: WORDS`.
fn lost_examples(root: &Path) -> Vec<String> {
    let scratch = Project::new();
    let mut mkdocs = scratch.command("mkdocs", &["build", "--strict", "--no-directory-urls", "--site-dir"]);
    finish_within(LONG_LIMIT, mkdocs.arg(&scratch.root).current_dir(root), "").exits(0);
    let block = Regex::new(r"(?s)<pre><code[^>]*>(.*?)</code></pre>").unwrap();
    // Python-Markdown turns tabs into spaces.
    let words = |code: &str| code.split_whitespace().collect::<Vec<_>>().join(" ");
    let unescaped = |html: &str| {
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&amp;", "&")]
            .iter()
            .fold(html.to_owned(), |text, (entity, sign)| text.replace(entity, sign))
    };
    let mut lost = Vec::new();
    for (page, markdown) in pages(&root.join("docs")) {
        let html = scratch.read(page.with_extension("html").to_str().unwrap());
        let shown: Vec<String> = block.captures_iter(&html).map(|found| words(&unescaped(&found[1]))).collect();
        let missing = fences(&markdown).into_iter().filter(|(_, body)| !shown.contains(&words(body)));
        lost.extend(missing.map(|(info, _)| format!("{}: {info}", page.display())));
    }
    lost
}

#[test]
#[ignore = "needs mkdocs"]
fn every_example_of_the_manual_is_shown_as_code() {
    let lost = lost_examples(Path::new(CHECKOUT));
    assert!(lost.is_empty(), "MkDocs does not show these as code:\n{}", lost.join("\n"));
}

#[test]
#[ignore = "needs mkdocs"]
fn mkdocs_shows_a_fence_with_a_marker_and_loses_one_with_a_role() {
    let project = Project::new();
    project.write("mkdocs.yml", "site_name: a\n");
    project.write("docs/index.md", "<!-- specrun: criterion id=a -->\n```console\n$ echo '<a>'\n<a>\n```\n");
    project.write("docs/role.md", "```console criterion\n$ echo b\nb\n```\n");
    assert_eq!(lost_examples(&project.root), ["role.md: console criterion"]);
}

/// This needs no MkDocs, so that whoever writes a page hears of it at once.
#[test]
fn no_fence_of_the_manual_has_words_after_its_language() {
    for (page, markdown) in pages(&Path::new(CHECKOUT).join("docs")) {
        for (info, _) in fences(&markdown) {
            assert!(!info.contains(' '), "{}: move the role of `{info}` into `<!-- specrun: … -->`", page.display());
        }
    }
}
