//! The manual's links lead somewhere, and its tutorial and guides run as specs.

use crate::kit::{Project, SPECRUN, finish};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");
const API_GUIDE: &str = "docs/guides/test-an-api.md";
const PAGE_GUIDE: &str = "docs/guides/test-a-page.md";
const TESTS_GUIDE: &str = "docs/guides/use-your-tests.md";

/// The markdown files below a folder of `root`, as paths from `root`.
fn pages_in(root: &Path, folder: &str) -> Vec<PathBuf> {
    let files = ignore::Walk::new(root.join(folder)).map(|entry| entry.unwrap().into_path());
    let pages = files.filter(|file| file.extension().is_some_and(|extension| extension == "md"));
    let mut pages: Vec<_> = pages.map(|page| page.strip_prefix(root).unwrap().to_owned()).collect();
    pages.sort();
    pages
}

fn events(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES)
}

/// The targets of a page's links and images, including those written in HTML.
fn targets(markdown: &str) -> Vec<String> {
    let attribute = Regex::new(r#"\b(?:href|src)="([^"]*)""#).unwrap();
    let targets_of = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => vec![dest_url.to_string()],
        Event::Html(html) | Event::InlineHtml(html) => {
            attribute.captures_iter(&html).map(|found| found[1].to_owned()).collect()
        }
        _ => Vec::new(),
    };
    events(markdown).flat_map(targets_of).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(markdown: &str) -> Vec<String> {
    let (mut anchors, mut text, mut uses) = (Vec::new(), String::new(), HashMap::new());
    for event in events(markdown) {
        match event {
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Text(part) | Event::Code(part) => text.push_str(&part),
            Event::End(TagEnd::Heading(_)) => {
                let mut slug = text.to_lowercase().replace(' ', "-");
                slug.retain(|character| character.is_alphanumeric() || matches!(character, '-' | '_'));
                let earlier = uses.entry(slug.clone()).or_insert(0);
                anchors.push(if *earlier == 0 { slug } else { format!("{slug}-{earlier}") });
                *earlier += 1;
            }
            _ => {}
        }
    }
    anchors
}

fn resolves(page: &Path, target: &str) -> bool {
    let (path, anchor) = target.split_once('#').unwrap_or((target, ""));
    let file = if path.is_empty() { page.to_owned() } else { page.with_file_name(path) };
    match anchor {
        "" => file.exists(),
        _ => std::fs::read_to_string(file).is_ok_and(|text| anchors(&text).iter().any(|each| each == anchor)),
    }
}

/// Each relative link in README.md and docs/ that leads nowhere, as `PAGE: TARGET`.
fn broken_links(root: &Path) -> Vec<String> {
    let mut broken = Vec::new();
    for page in [PathBuf::from("README.md")].into_iter().chain(pages_in(root, "docs")) {
        let file = root.join(&page);
        for target in targets(&std::fs::read_to_string(&file).unwrap()) {
            let external = target.contains("://") || target.starts_with("mailto:");
            if !external && !resolves(&file, &target) {
                broken.push(format!("{}: {target}", page.display()));
            }
        }
    }
    broken
}

#[test]
fn every_relative_link_resolves() {
    let broken = broken_links(Path::new(CHECKOUT));
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn a_missing_file_or_anchor_is_a_broken_link() {
    let project = Project::new();
    project.write(
        "README.md",
        "[a](docs/a.md#the-run-key) [b](docs/b.md) [c](https://example.com)\n\n<img src=\"d.png\">\n",
    );
    project.write(
        "docs/a.md",
        "# The `run` key\n\n# The run key?\n\n[a](#the-run-key-1) [b](#the-run-key-2) [c](../README.md)\n",
    );
    assert_eq!(broken_links(&project.root), ["README.md: docs/b.md", "README.md: d.png", "docs/a.md: #the-run-key-2"]);
}

/// tests/specs.rs runs what discovery finds, so a page that it misses would go unchecked.
#[test]
fn the_tutorial_and_the_guides_are_specs_of_this_project() {
    let mut command = std::process::Command::new(SPECRUN);
    let listed = finish(command.args(["list", "docs", "--format", "json"]).current_dir(CHECKOUT), "").exits(0);
    let mut found: Vec<_> = listed.each("file").into_iter().map(PathBuf::from).collect();
    found.sort();
    found.dedup();

    let mut expected = pages_in(Path::new(CHECKOUT), "docs/guides");
    expected.retain(|page| [API_GUIDE, PAGE_GUIDE, TESTS_GUIDE].iter().all(|guide| page != Path::new(guide)));
    expected.extend(["docs/reference/artifacts.md".into(), "docs/tutorial.md".into()]);
    assert_eq!(found, expected);
}

#[test]
fn the_readme_and_the_tutorial_are_chains() {
    let page = |path: &str| std::fs::read(Path::new(CHECKOUT).join(path)).unwrap();
    let project = Project::new();
    project.write("specrun.yaml", page("specrun.yaml"));
    for (path, start) in [("README.md", "$ specrun init"), ("docs/tutorial.md", "$ cd greeter")] {
        let passes = project.write(path, page(path)).json(&[path]).exits(0).each("status").len();
        let broken = project.replace(path, start, "$ false").json(&[path]).exits(1);
        let unreached = broken.each("message").iter().filter(|message| message.starts_with("not reached")).count();
        assert!(passes > 1 && unreached == passes - 1, "{}", broken.text);
    }
}

#[test]
#[ignore = "needs python3"]
fn the_api_guide_passes_until_the_service_breaks_it() {
    let project = Project::new();
    for file in
        [API_GUIDE, "examples/notes/notes.py", "examples/notes/specrun.yaml", "examples/notes/docs/notes.spec.md"]
    {
        project.write(file, std::fs::read(Path::new(CHECKOUT).join(file)).unwrap());
    }
    assert_eq!(project.json(&[API_GUIDE]).exits(0).each("status"), ["passed"; 6]);

    project.replace("examples/notes/notes.py", "HTTPStatus.CREATED", "HTTPStatus.GONE");
    assert_eq!(project.json(&[API_GUIDE]).exits(1).each("status")[2..], ["passed", "failed", "error", "failed"]);
}

#[test]
#[ignore = "needs Playwright and chromium"]
fn the_guide_to_pages_passes_until_the_page_breaks_it() {
    let project = Project::new();
    let example = ["notes.py", "specrun.yaml", "docs/prd.md", "page/index.html", "page/notes.mjs"];
    for file in example.map(|file| format!("examples/notes/{file}")).iter().map(String::as_str).chain([PAGE_GUIDE]) {
        project.write(file, std::fs::read(Path::new(CHECKOUT).join(file)).unwrap());
    }
    assert_eq!(project.json(&[PAGE_GUIDE]).exits(0).each("status"), ["passed"; 4]);

    project.replace("examples/notes/page/notes.mjs", "note.text", "\"\"");
    assert_eq!(project.json(&[&format!("{PAGE_GUIDE}::journey")]).exits(1).each("status"), ["failed"]);
}

#[test]
#[ignore = "needs pytest"]
fn the_readme_shows_what_linking_the_project_of_the_guide_prints() {
    let page = |path: &str| std::fs::read_to_string(Path::new(CHECKOUT).join(path)).unwrap();
    let (guide, readme) = (page(TESTS_GUIDE), page("README.md"));
    let (fixtures, _) = guide.split_once("\n## Link the tests").unwrap();
    let session = readme.split_once("<!-- specrun: skip -->\n").unwrap().1.split_once("\n```\n").unwrap().0;
    let project = Project::with(&format!("{fixtures}\n<!-- specrun: criterion -->\n{session}\n```\n"));
    assert_eq!(project.statuses(), "passed");
    assert_eq!(project.replace("a.md", "== 108", "== 120").statuses(), "failed");
}

#[test]
#[ignore = "needs pytest"]
fn the_guide_to_tests_passes_until_its_tax_is_wrong() {
    let project = Project::new();
    project.write(TESTS_GUIDE, std::fs::read(Path::new(CHECKOUT).join(TESTS_GUIDE)).unwrap());
    project.write("specrun.yaml", "policy: { doubts: revise }\n").ok(&["gate", TESTS_GUIDE]).says("4 passed");

    project.replace(TESTS_GUIDE, "== 108", "== 120");
    assert_eq!(project.json(&[TESTS_GUIDE]).exits(1).each("status"), ["failed", "failed", "passed", "failed"]);
}
