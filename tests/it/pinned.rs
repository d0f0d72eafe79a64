//! Whole reports and ledger digests, compared with snapshots. The projects are in `tests/pinned`.
//!
//! A report's snapshot changes when its wording does. A digest's must not: users' ledgers hold the old one.

use crate::kit::*;
use crate::repo::DETAIL;
use serde_json::Value;

/// Runs specrun as the same user on every machine.
fn as_author(project: &Project, line: &str, more: &[&str]) -> Ran {
    let arguments: Vec<&str> = line.split(' ').chain(more.iter().copied()).collect();
    finish(project.command(SPECRUN, &arguments).env("USER", "author").env_remove("COLUMNS"), "")
}

/// JSON with one line for each value at `depth`, so that a criterion or a finding is one line of a snapshot.
fn folded(value: &Value, depth: usize) -> String {
    let inner = |value| folded(value, depth - 1).replace('\n', "\n  ");
    let (open, lines, close): (_, Vec<String>, _) = match value {
        Value::Object(fields) if depth > 0 && !fields.is_empty() => {
            ('{', fields.iter().map(|(name, value)| format!("{name:?}: {}", inner(value))).collect(), '}')
        }
        Value::Array(items) if depth > 0 && !items.is_empty() => ('[', items.iter().map(inner).collect(), ']'),
        _ => return value.to_string(),
    };
    format!("{open}\n  {}\n{close}", lines.join(",\n  "))
}

/// What each command prints in one format, over a project with each kind of check and each status.
fn reports(format: &str, shown: impl Fn(&Ran) -> String) -> String {
    let project = Project::copy_of("tests/pinned/reports");
    let report = |line: &str| {
        let ran = as_author(&project, line, &["--format", format]);
        format!("$ specrun {line}\n{}\n? {}\n\n", shown(&ran).trim_end(), ran.code)
    };
    as_author(&project, "attest greeting.spec.md::judge-passes pass --as agent --detail", &[DETAIL]).exits(0);
    let mut text = ["run -j1 --record", "lint", "list", "status"].map(report).concat();
    // A spec with a gap cannot be pinned.
    project.replace("greeting.spec.md", "## REQ-6: Nothing", "## Nothing");
    as_author(&project, "goal set greeting.spec.md", &[]).exits(0);
    for (old, new) in [
        ("## Nothing", "## REQ-6: Nothing"),
        ("max: 1", "max: 5"),
        ("file: greeting.txt,", "file: greeting.txt, min-bytes: 2,"),
        ("file: farewell.txt", "file: goodbye.txt"),
        ("## REQ-4", &(yaml("{ id: added, grep: H, in: greeting.txt }") + "## REQ-4")),
    ] {
        project.replace("greeting.spec.md", old, new);
    }
    text += &["diff", "gate -j1"].map(report).concat();
    redacted(&text)
}

#[test]
fn reports_as_text() {
    for format in ["human", "junit", "github", "markdown"] {
        insta::assert_snapshot!(format, reports(format, |ran| ran.text.clone()));
    }
}

#[test]
fn reports_as_json() {
    insta::assert_snapshot!("json", reports("json", |ran| folded(&ran.json(), 2)));
    insta::assert_snapshot!("sarif", reports("sarif", |ran| folded(&ran.json(), 4)));
}

#[test]
fn reports_as_html() {
    insta::assert_snapshot!("html", reports("html", |ran| ran.stdout[ran.stdout.find("<body>").unwrap()..].to_owned()));
}

/// The ledger's newest record.
fn last_record(project: &Project) -> Value {
    serde_json::from_str(&project.read(project.records().last().unwrap())).unwrap()
}

#[test]
fn digests_of_results_and_attestations() {
    let project = Project::copy_of("tests/pinned/every-key");
    let line = |entry: &Value| format!("{} {}\n", entry["binding"], entry["test"]);
    as_author(&project, "run --record", &[]).exits(1);
    let results: String = last_record(&project)["results"].as_array().unwrap().iter().map(line).collect();
    as_author(
        &project,
        "attest every.spec.md::judge pass --as agent --by judge --artifact golden.txt --detail",
        &[DETAIL],
    )
    .exits(0);
    let attestation = last_record(&project);
    let text = format!("results:\n{results}\nattestation:\n{}{}", line(&attestation), attestation["artifacts"]);
    insta::assert_snapshot!("digests", text);
}

#[test]
#[ignore = "needs ssh-keygen"]
fn form_of_an_approval() {
    let project = Project::copy_of("tests/pinned/every-key");
    project.write("allowed_signers", project.signer("author")).as_person("author", &["approve"]).exits(0);
    let mut form = last_record(&project)["form"].take();
    // The key is new in each run.
    assert_eq!(form["signers"].take().as_str().unwrap().trim_end(), project.signer("author").trim_end());
    assert!(form["files"]["allowed_signers"].take().is_string());
    insta::assert_snapshot!("approval", folded(&form, 2));
}
