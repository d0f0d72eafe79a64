//! The HTML report.

use crate::kit::{Project, SPECRUN, console, fence, finish, sh, sh_with, yaml};

const PICTURE: &str =
    r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="9" height="9"/></svg>"#;

fn page(project: &Project, arguments: &[&str], code: i32) -> String {
    let page = project.run(&[arguments, &["--format", "html"]].concat()).exits(code).stdout;
    assert!(page.trim_end().ends_with("</html>"), "{page}");
    page
}

#[track_caller]
fn in_order(page: &str, pieces: &[&str]) {
    let mut rest = page.split_once("</style>").unwrap().1;
    for piece in pieces {
        rest = rest.split_once(piece).unwrap_or_else(|| panic!("no {piece:?} in:\n{rest}")).1;
    }
}

#[track_caller]
fn lacks(page: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(!page.contains(piece), "{piece:?} is in:\n{page}");
    }
}

/// A pass, a failure and an attested picture, among all the markup that must do nothing.
fn unruly() -> Project {
    let project = Project::with(&format!(
        "# Title <b>bold</b>\n\n<script>alert(1)</script>\n\n<img src=x onerror=alert(2)>\n\n\
         [one](javascript:alert(3)) [two](JaVa&#x53;cript:alert(4)) [three](data:text/html,x) <vbscript:x>\n\
         [web](https://example.invalid/\"a) ![far](http://127.0.0.1:9/far.png) bell\x07 \u{202e}\n\n\
         | a | b |\n|:-:|--:|\n| 1 | 2 |\n\n## REQ-1: Holds\n\n{}## REQ-2: Breaks <i>\n\n{}## REQ-3: Looks right\n\n{}",
        sh("test -f a.md"),
        console("$ printf '</pre><script>alert(5)</script>\\033[2J\\n'\nfine"),
        yaml("judge: visual\nexpect: [A square.]"),
    ));
    project.write("shot.svg", PICTURE);
    project.ok(&["attest", "a.md::REQ-3", "pass", "--as", "agent", "--detail", "<u>seen", "--artifact", "shot.svg"]);
    project
}

#[test]
fn markup_in_a_spec_and_in_output_stays_text() {
    let page = page(&unruly(), &["gate", "a.md"], 1);
    lacks(&page, &["<script", "<img src=x", "<b>bold", "<i>", "<u>", "far.png", " style=", "\x07", "\x1b", "\u{202e}"]);
    in_order(&page, &["&lt;script&gt;alert(1)", "one two three", "Image: far", r"bell\x07 \u{202e}", r"\x1b[2J"]);
    let links: Vec<&str> = page.split("<a href=\"").skip(1).filter(|link| !link.starts_with('#')).collect();
    assert!(matches!(links[..], [only] if only.starts_with("https:") && only.contains("&quot;a\"")), "{links:?}");
}

#[test]
fn each_result_stands_at_its_fence() {
    let spec = format!(
        "\u{feff}---\ntitle: left-out\n---\n## REQ-1: First\n\n{}Between.\n\n- REQ-2: Second\n\n  ```sh criterion\n  test -f a.md\n  ```\n\nLast.\n",
        yaml("run: echo $n\nstdout: 1\ncases: [{ id: one, n: 1 }, { id: two, n: 2 }]"),
    );
    let page = page(&Project::with(&spec.replace('\n', "\r\n")), &["a.md"], 1);
    let rows = ["First</h3>", "passed", "REQ-1[one]", "failed", "REQ-1[two]", "echo $n", "- 1", "+ 2", "Between."];
    in_order(&page, &[&["href=\"#t1\""], &rows[..], &["Second", "id=\"t2\"", "passed", "Last."]].concat());
    lacks(&page, &["left-out", "whole spec", r"\x0d"]);
}

#[test]
fn an_id_is_not_green_while_some_of_its_criteria_did_not_run() {
    let cases = yaml("id: c\nrun: test $n = 1\ncases: [{ id: one, n: 1 }, { id: two, n: 2 }]");
    let (a, b) = (sh_with("id=a", "test -f a.md"), sh_with("id=b", "test -d ."));
    let project = Project::with(&format!("## REQ-1: One\n\n{a}{b}## REQ-2: Two\n\n{cases}"));
    for test in ["a.md::a", "a.md::c[one]"] {
        in_order(&page(&project, &[test], 0), &["partly run", "has no result for it"]);
    }
    lacks(&page(&project, &["a.md::a", "a.md::b"], 0), &["partly run"]);
}

#[test]
fn the_headline_is_green_only_when_all_is_well() {
    let spec = |block: String| format!("## REQ-1: One\n\n{block}");
    let (holds, breaks) = (spec(sh("test -f a.md")), spec(sh("test -f b.md")));
    let with_gap = holds.clone() + "## REQ-2: Two\n";
    for (spec, arguments, code, pieces) in [
        (&holds, &["a.md"][..], 0, &["verdict good", "1 passed"][..]),
        (&breaks, &["a.md"], 1, &["verdict bad", "1 failed", "Failures only (1)"]),
        (&spec(sh_with("pending", "test -f b.md")), &["a.md"], 0, &["verdict open", "Nothing was checked"]),
        (&holds, &["gate", "a.md"], 0, &["verdict good", "Accept", "1.000", "L1"]),
        (&breaks, &["gate", "a.md"], 1, &["verdict bad", "Revise", "To fix", "href=\"#t0\""]),
        (&holds, &["done", "a.md"], 0, &["verdict good", "marked done"]),
        (&holds, &["status", "a.md"], 0, &["verdict open", "1 not run"]),
        (&holds, &["list", "a.md"], 0, &["verdict plain", "1 criterion"]),
        (&with_gap, &["lint", "a.md"], 1, &["verdict bad", "1 gap", "no criterion", "Gaps"]),
        (&spec(yaml("rnu: x")), &["a.md"], 2, &["verdict bad", "Diagnostics", "rnu", "whole spec", "invalid"]),
        (&holds, &["missing.md"], 2, &["verdict bad", "1 error", "missing.md"]),
    ] {
        in_order(&page(&Project::with(spec), arguments, code), pieces);
    }
}

#[test]
fn the_gate_shows_other_specs_and_gaps() {
    let project = Project::with(&format!("## REQ-1: One\n\n## REQ-2: Two\n\n{}", sh_with("level=should", "test -d .")));
    project.write("b.md", format!("# Elsewhere\n\n{}", yaml("id: far\ncovers: [a.md::REQ-1]\nrun: test -f a.md")));
    let pieces = [
        "Requirements",
        "verified",
        "far</a>",
        "Two",
        "unchecked",
        ">gap<",
        "Gaps",
        "Elsewhere</h2>",
        "passed",
        "far</b>",
    ];
    in_order(&page(&project, &["gate", "a.md"], 1), &pieces);
}

#[test]
#[ignore = "needs git and ssh-keygen"]
fn changes_proofs_and_forced_completions_are_shown() {
    let spec = |token: &str| yaml(&format!("env: {{ API_TOKEN: {token} }}\nrun: test -f a.md\nexit: 0"));
    let project = Project::with(&format!("## REQ-1: One\n\n{}", spec("old-hush-value")));
    project.commit("Start");
    in_order(&page(&project, &["diff"], 0), &["verdict plain", "No change"]);
    project.replace("a.md", "old-hush", "new-hush").replace("a.md", "-f a.md", "-d .");
    let changes = page(&project, &["diff", "--base", "HEAD"], 1);
    in_order(&changes, &["verdict bad", "1 change", "<del>-f</del><ins>-d</ins>"]);
    lacks(&changes, &["hush"]);
    project.replace("a.md", "test -d .", "cat a.md || test -d .");
    in_order(&page(&project, &["prove", "--program", "cat"], 1), &["verdict bad", "0 of 1 proven", "vacuous"]);
    project.replace("a.md", "cat a.md || test -d .", "test -d none");
    let forced = project.as_person("lead", &["done", "--force", "--reason", "The demo is <today>", "--format", "html"]);
    in_order(&forced.exits(0).stdout, &["verdict bad", "forced to done", "Forced by lead", "&lt;today&gt;"]);
}

#[test]
fn secrets_are_masked_in_the_spec_too() {
    let spec = format!(
        "## REQ-1: Uses outer*hush*value\n\n[link](https://example.invalid/outer*hush*value)\n\n{}{}{}\
         | id | DB_PASSWORD |\n|---|---|\n| row | case\\|hush-value |\n\n{}",
        fence("sh setup", "export SETUP_KEY=setup-hush-value"),
        yaml(
            "id: a\nenv: { API_TOKEN: 'env''hush<value', PLAIN: plain-value }\nrun: echo $API_TOKEN $OUTER_SECRET\nstdout: x"
        ),
        "Prose has env'hush<value.\n\n",
        yaml("id: b\ncases: table\nrun: echo $DB_PASSWORD\nstdout: x"),
    );
    let invalid = spec.clone() + &yaml("env: { LOST_TOKEN: lost-hush-value, ]");
    for (spec, code) in [(spec, 1), (invalid, 2)] {
        let project = Project::with(&spec);
        let mut command = project.command(SPECRUN, &["a.md", "--format", "html"]);
        let page = finish(command.env("OUTER_SECRET", "outer*hush*value"), "").exits(code).stdout;
        in_order(&page, &["Uses ***", "SETUP_KEY=***", "plain-value", "Prose has ***."]);
        lacks(&page, &["hush"]);
    }
}

#[test]
fn evidence_is_embedded_until_its_copy_changes() {
    let project = unruly();
    in_order(&page(&project, &["status", "a.md"], 0), &["Recorded by", "<img src=\"data:image/svg+xml;base64,"]);
    let copy = std::fs::read_dir(project.root.join(".specrun/evidence")).unwrap().next().unwrap().unwrap();
    std::fs::write(copy.path(), PICTURE.replace('9', "8")).unwrap();
    let page = page(project.remove("shot.svg").write("shot.svg", "other"), &["status", "a.md"], 0);
    in_order(&page, &["Stale: ", "its copy has changed"]);
    lacks(&page, &["<img"]);
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_shows_it_offline_and_filters_it() {
    let project = unruly();
    project.write("report.html", page(&project, &["gate", "a.md"], 1));
    let driver = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/html_browser.py");
    // Chromium's socket does not fit below a long temporary path.
    let seen = finish(project.command("python3", &[driver, "report.html"]).env_remove("TMPDIR"), "").exits(0).json();
    let expected = serde_json::json!({
        "problems": [],
        "requests": [],
        "all": ["REQ-1", "REQ-2", "REQ-3"],
        "image_widths": [40],
        "fits_a_phone": true,
        "filtered": ["REQ-2"],
        "filtered_rows": ["REQ-2"],
    });
    assert_eq!(seen, expected);
}
