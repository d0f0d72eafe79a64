//! The projects under examples/ pass their specs, and fail them once their program is wrong.

use crate::kit::{Project, Ran, SPECRUN, finish};

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// A copy, so that the test writes nothing into the checkout.
fn copy_of(example: &str) -> Project {
    Project::copy_of(&format!("examples/{example}"))
}

fn edit(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert!(text.contains(old), "no {old:?} in {path}");
    project.write(path, text.replace(old, new));
}

fn run(project: &Project) -> Ran {
    let mut command = project.command(SPECRUN, &["--format", "json"]);
    finish(command.env("CARGO_TARGET_DIR", project.outside("target")), "")
}

#[test]
fn the_shop_passes_until_its_tax_is_wrong() {
    let shop = copy_of("shop");
    // The command needs no harness, and without that dependency cargo needs no registry.
    edit(&shop, "Cargo.toml", "specrun = ", "# specrun = ");
    assert_eq!(run(&shop).exits(0).each("status"), ["passed"; 6]);

    edit(&shop, "src/cart.rs", "TAX_PERCENT: u128 = 8", "TAX_PERCENT: u128 = 20");
    assert_eq!(run(&shop).exits(1).each("status"), ["failed", "failed", "passed", "failed", "passed", "failed"]);
}

#[test]
fn logtally_passes_until_it_drops_the_last_line() {
    let tally = copy_of("logtally");
    assert_eq!(run(&tally).exits(0).each("status"), ["passed"; 4]);

    edit(&tally, "bin/logtally", " || [[ -n $level ]]", "");
    assert_eq!(run(&tally).exits(1).each("status"), ["passed", "passed", "failed", "passed"]);
}

#[test]
fn slug_goes_from_a_prd_with_pending_criteria_to_done() {
    let slug = copy_of("slug");
    assert_eq!(run(&slug).exits(0).each("status"), ["passed", "pending", "pending", "manual"]);
    assert_eq!(slug.left(&[]), "revise: docs/prd.md::REQ-2 docs/prd.md::REQ-3 docs/prd.md::REQ-4");
    slug.run(&["done"]).exits(1);

    slug.write("bin/slug", slug.read("solution/slug"));
    assert_eq!(slug.left(&[]), "revise: docs/prd.md::REQ-4");
    let detail = "Ran slug with no title; the message names TITLE and shows a call.";
    slug.ok(&["attest", "docs/prd.md::REQ-4", "pass", "--as", "agent", "--detail", detail]);
    slug.ok(&["done"]);
    assert!(slug.read("docs/prd.md").contains("status: done\nresult: accepted, score 1.000\n"));
    assert_eq!(run(&slug).exits(0).each("status"), ["passed"; 4]);

    edit(&slug, "bin/slug", "exit 2", "exit 0");
    assert_eq!(run(&slug).exits(1).each("status"), ["passed", "passed", "failed", "passed"]);
}

#[test]
#[ignore = "needs python3"]
fn notes_passes_until_a_restart_loses_them() {
    let notes = copy_of("notes");
    let run = |notes: &Project| notes.json(&["docs/notes.spec.md"]);
    assert_eq!(run(&notes).exits(0).each("status"), ["passed"; 10]);

    let serve = "def serve(port: int) -> None:\n";
    edit(&notes, "notes.py", serve, &format!("{serve}    connect().executescript('DELETE FROM notes')\n"));
    let mut expected = ["passed"; 10];
    expected[5] = "failed";
    assert_eq!(run(&notes).exits(1).each("status"), expected);
}

#[test]
#[ignore = "needs Playwright and chromium"]
fn the_notes_page_passes_until_it_hides_refusals_and_forgets_its_login() {
    let notes = copy_of("notes");
    notes.ok(&["lint", "docs/prd.md"]);
    assert_eq!(notes.json(&["docs/prd.md"]).exits(0).each("status"), ["passed", "manual", "passed", "passed"]);

    edit(&notes, "page/notes.mjs", ": answer.error", ": \"\"");
    edit(
        &notes,
        "page/notes.mjs",
        "\nawait show();",
        "\nif (performance.navigation.type === 1) localStorage.clear();\nawait show();",
    );
    assert_eq!(notes.json(&["docs/prd.md"]).exits(1).each("status"), ["passed", "manual", "failed", "failed"]);
}

#[test]
#[ignore = "needs pytest"]
fn lending_is_linked_and_passes_until_its_fee_has_no_limit() {
    let lending = copy_of("lending");
    assert!(lending.json(&["link", "docs/prd.md", "--check"]).exits(0).diagnostics("warning").is_empty());
    lending.ok(&["gate"]).says("4 of 4 requirements").says("6 passed");

    edit(&lending, "lending.py", "HIGHEST_FEE = 500", "HIGHEST_FEE = 50000");
    assert_eq!(run(&lending).exits(1).each("status"), ["passed", "passed", "passed", "passed", "passed", "failed"]);
}

/// A copy of examples/notes whose specs are the four-backtick examples of a page in docs/reference/.
fn examples_of(page: &str) -> Project {
    let (project, text) =
        (copy_of("notes"), std::fs::read_to_string(format!("{CHECKOUT}/docs/reference/{page}.md")).unwrap());
    std::fs::remove_dir_all(project.root.join("docs")).unwrap();
    for (index, rest) in text.split("\n````markdown\n").skip(1).enumerate() {
        project.write(&format!("{page}-{index}.spec.md"), format!("{}\n", rest.split_once("\n````\n").unwrap().0));
    }
    project
}

#[test]
#[ignore = "needs python3 and curl"]
fn the_examples_in_the_reference_pass() {
    for page in ["format", "checks", "supports"] {
        let project = examples_of(page);
        let ran = run(&project).exits(0);
        let mut files = ran.each("file");
        files.dedup();
        assert!(!project.has(&format!("{page}-{}.spec.md", files.len())), "an example in {page} has no criterion");
        assert!(ran.each("status").iter().all(|status| status == "passed"), "{}", ran.text);
    }
}
