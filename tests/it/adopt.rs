//! `init PRD`, `init --into` and `gate --tick` change only their own bytes.

use crate::kit::{Project, sh_with};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Parts of a PRD, each with the number of blocks that it needs. `§` stands for a number of its own.
const PARTS: [(&str, usize); 10] = [
    ("## REQ-§: Pay *now* <b>or</b> `later`  \n\nBy café card.\n\n---\n", 1),
    ("## Notes §\n\n- [ ] FR-§: Kept\n    - and more\n- [x] NFR-§: Quick\nlazily\n", 2),
    ("## Table §\n\n| Id | What |\n|---|---|\n| FR-§ | A \\| b |\n| RISK-§ | Loss |\n", 2),
    ("## Lines §\n\n**FR-§**: REQ-999: is named\n**NFR-§**: 1. Two\n", 2),
    ("## Quote §\n\n> 1.\tMEM-§: Quoted\n", 1),
    ("## Requirement §\n\n### Acceptance Criteria\n\n1. It SHALL add:\n   - tax\n2. It SHALL round\n", 2),
    ("## Story §.1: Pay\n\n**Acceptance Criteria:**\n\n**Given** a\n**Then** b\n\n**Given** c\n**Then** d\n", 2),
    ("## Requirement: Card §\n\nIt SHALL.\n\n### Scenario: Old\n\n- **WHEN** old\n- **THEN** no\n", 1),
    ("## US-§: Boxes\n\n<!-- start -->\n- [ ] One\n- [x] Two\n<!-- end -->\n", 2),
    ("## Sample §\n\n- SC-§: Shown\n\n  ```text\n  - [ ] REQ-0: no id\n  ```\n", 1),
];

#[derive(Clone, Copy, Debug)]
struct Form {
    is_crlf: bool,
    has_last_ending: bool,
    /// UTF-8, the same with a BOM, UTF-16LE or UTF-16BE.
    encoding: u8,
}

impl Form {
    fn bytes(self, text: &str) -> Vec<u8> {
        let text = if self.has_last_ending { text } else { text.trim_end() };
        let text = text.replace('\n', if self.is_crlf { "\r\n" } else { "\n" });
        let marked = format!("\u{feff}{text}");
        match self.encoding {
            0 => text.into_bytes(),
            1 => marked.into_bytes(),
            2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The text of a file that has kept its BOM, its encoding and its line ends.
    fn text(self, bytes: &[u8]) -> String {
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        assert_eq!(Self { has_last_ending: true, ..self }.bytes(&text), bytes);
        text
    }
}

fn forms() -> impl Strategy<Value = Form> {
    (any::<bool>(), any::<bool>(), 0..4u8).prop_map(|(is_crlf, has_last_ending, encoding)| Form {
        is_crlf,
        has_last_ending,
        encoding,
    })
}

fn bytes(project: &Project, path: &str) -> Vec<u8> {
    std::fs::read(project.root.join(path)).unwrap()
}

/// The lines that are neither blank nor part of a criterion.
fn own_lines(text: &str) -> Vec<&str> {
    let mut is_inside = false;
    let is_own = |line: &&str| {
        let was_inside = is_inside;
        is_inside = line.contains("```yaml criterion") || is_inside && !line.ends_with("```");
        !was_inside && !is_inside && !line.is_empty()
    };
    text.lines().filter(is_own).collect()
}

fn names(project: &Project, path: &str) -> [Vec<String>; 3] {
    let listed = project.json(&["list", path]).exits(0);
    [listed.field("ids", "id"), listed.field("statements", "id"), listed.field("statements", "text")]
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::default() })]

    #[test]
    fn init_adds_only_its_blocks(parts in prop::collection::vec(0..PARTS.len(), 1..7), form in forms()) {
        let part = |(at, part): (usize, &usize)| PARTS[*part].0.replace('§', &(at + 1).to_string());
        let old = parts.iter().enumerate().map(part).collect::<Vec<_>>().join("\n");
        let pending = vec!["pending"; parts.iter().map(|part| PARTS[*part].1).sum()];
        let project = Project::new();
        let before = names(project.write("a.md", form.bytes(&old)), "a.md");

        project.ok(&["init", "a.md", "--into", "b.md"]);
        prop_assert_eq!(bytes(&project, "a.md"), form.bytes(&old));
        prop_assert_eq!(&project.json(&["b.md"]).exits(0).each("status"), &pending);
        prop_assert_eq!(&names(&project, "b.md"), &before);
        let copy = project.read("b.md");
        project.ok(&["init", "a.md", "--into", "b.md"]);
        prop_assert_eq!(project.read("b.md"), copy);

        project.write("b.md", "").ok(&["init", "a.md"]);
        let new = form.text(&bytes(&project, "a.md"));
        prop_assert_eq!(own_lines(&new), own_lines(&old));
        prop_assert_eq!(&project.json(&["a.md"]).exits(0).each("status"), &pending);
        prop_assert_eq!(&names(&project, "a.md"), &before);
        project.ok(&["init", "a.md"]);
        prop_assert_eq!(form.text(&bytes(&project, "a.md")), new);
    }

    #[test]
    fn tick_changes_only_marks(
        items in prop::collection::vec((prop::sample::select(&[" ", "x"][..]), any::<Option<bool>>()), 1..6),
        form in forms(),
        is_edited in prop::bool::weighted(0.25),
    ) {
        let (mut old, mut new) = ("# Café [ ]\n\n".to_owned(), "# Café [ ]\n\n".to_owned());
        let mut spec = "---\nspecrun: { sources: [prd.md] }\n---\n".to_owned();
        spec += &sh_with("", if is_edited { "cp edited prd.md" } else { "test -f edited" });
        for (at, (mark, passes)) in items.iter().enumerate() {
            let item = |mark: &str| format!("- [{mark}] REQ-{at}: Keep [x]\t \n  it\n");
            old += &item(mark);
            new += &item(passes.map_or(mark, |passes| if passes { "x" } else { " " }));
            let check = |passes| sh_with(&format!("covers=REQ-{at}"), if passes { "test -d ." } else { "test -f ." });
            spec.extend(passes.map(check));
        }
        let (project, edited) = (Project::with(&spec), form.bytes(&old.replace("Café", "Tea")));
        let ran = project.write("prd.md", form.bytes(&old)).write("edited", &edited).run(&["gate", "--tick"]);
        prop_assert_eq!(bytes(&project, "prd.md"), if is_edited { edited } else { form.bytes(&new) });
        if is_edited && old != new {
            ran.exits(4).says("changed meanwhile");
        }
    }
}

#[test]
fn a_second_run_puts_what_is_new_under_its_heading() {
    let prd = |more: &str| format!("# Shop\n\n## Pay\n\n- FR-1: Cards\n{more}\n## Ship\n\n- FR-2: Post\n");
    let project = Project::with(&prd(""));
    project.ok(&["init", "a.md", "--into", "specs/b.md"]);
    project.write("specs/b.md", project.read("specs/b.md").replace("Cards", "Cards, in my words"));
    project.write("a.md", prd("- FR-3: Cash\n\n### Later\n\n- FR-4: Coins\n"));
    project.ok(&["init", "a.md", "--into", "specs/b.md"]).says("Added 2 pending blocks");
    let written = project.read("specs/b.md");
    let expected = ["# Shop", "## Pay", "Cards, in my words", "Cash", "### Later", "Coins", "## Ship", "Post"];
    assert_eq!(own_lines(&written)[5..], expected);
}

#[test]
fn two_prds_with_the_same_ids_share_a_spec() {
    let project = Project::with("# REQ-1: Pay\n");
    project.write("my b.md", "# REQ-1: Ship\n").ok(&["init", "a.md", "my b.md", "--into", "c.md"]);
    assert_eq!(project.json(&["list", "c.md"]).exits(0).field("ids", "covered"), ["true", "true"]);
}

#[test]
fn a_file_that_cannot_take_the_blocks_is_left_alone() {
    let project = Project::with("# REQ-1: Pay\n");
    let other = "---\nspecrun: { strict: true }\n---\n";
    project.write("b.md", other).run(&["init", "a.md", "--into", "b.md"]).exits(2).says("add a.md to its `sources`");
    project.run(&["init", "a.md", "--into", "a.md"]).exits(2).says("the PRD itself");
    project.run(&["init", "a.md", "--into", "b.txt"]).exits(2).says("markdown file");
    project.write("c.md", "No id.\n").run(&["init", "a.md", "c.md"]).exits(2).says("c.md defines no id");
    assert_eq!([project.read("a.md"), project.read("b.md")], ["# REQ-1: Pay\n", other]);
}
