//! What other tools write for specrun, do to its specs, and ask of its reports.

use crate::kit::*;
use crate::repo::*;
use std::path::Path;

#[test]
fn coverage_is_read_as_go_and_a_monorepos_packages_write_it() {
    let status = |files: &[(&str, &str)]| {
        let project = Project::with(&yaml("use: coverage"));
        files.iter().for_each(|(path, text)| _ = project.write(path, text));
        project.write(".gitignore", "coverage\n").statuses()
    };
    let go = "mode: set\r\nshop/a.go:3.2,5.3 9 1\r\nshop/a.go:7.2,8.3 1 0\r\n";
    let half = "SF:a.js\nDA:1,0\nDA:2,1\nend_of_record\n";
    assert_eq!(status(&[("coverage.out", go)]), "passed");
    assert_eq!(status(&[("coverage.out", &go.replace(" 1 0", " 3 0"))]), "failed");
    assert_eq!(status(&[("coverage.out", &format!("{go}mode: set\nshop/a.go:3.2,5.3 9 0\n"))]), "passed");
    assert_eq!(status(&[("coverage.out", "mode: set\n")]), "error");
    assert_eq!(status(&[("coverage.out", &format!("{go}shop/a.go:9.2,"))]), "error");
    assert_eq!(status(&[("services/api/coverage.txt", go), ("coverage.txt", "TOTAL 12%\n")]), "passed");
    assert_eq!(status(&[("coverage.out", go), ("packages/web/coverage/lcov.info", half)]), "failed");
    assert_eq!(
        status(&[("coverage.out", go), ("tests/lcov.info", half), ("node_modules/a/lcov.info", half)]),
        "passed"
    );
}

#[test]
fn every_sarif_result_has_a_location() {
    let project = Project::with(&[ANCHOR, &sh("test -f a.md"), &sh_with("level=should", "false")].concat());
    project.write("specrun.yaml", "policy: { approval: required, min-score: 0.9 }\n");
    for arguments in [&["gate"][..], &["run", "missing.md"]] {
        let sarif = project.run(&[arguments, &["--format=sarif"]].concat()).json();
        let results = sarif["runs"][0]["results"].as_array().unwrap();
        let place = |result: &serde_json::Value| result["locations"][0]["physicalLocation"]["artifactLocation"].clone();
        assert!(!results.is_empty() && results.iter().all(|result| place(result)["uri"].is_string()), "{sarif}");
    }
}

#[test]
fn xunit_has_only_what_the_schema_of_jenkins_allows() {
    // An element, the elements that may hold it, and its attributes; a `!` marks those that it must have.
    const ALLOWED: [(&str, &str, &str); 10] = [
        ("testsuites", "", "name time tests failures errors"),
        ("testsuite", "testsuites", "name! tests! failures! errors! skipped time"),
        ("properties", "testsuite", ""),
        ("property", "properties", "name! value!"),
        ("testcase", "testsuite", "name! classname time"),
        ("failure", "testcase", "type message"),
        ("error", "testcase", "type message"),
        ("skipped", "testcase", "type message"),
        ("flakyFailure", "testcase", "type! message"),
        ("system-out", "testcase", ""),
    ];
    let flaky = sh_with("retries=1", "test -f tried || { touch tried; false; }");
    let project =
        Project::with(&[ANCHOR, &flaky, &sh("true"), &sh("false"), &sh("nosuch"), &judged("agent", "")].concat());
    let xml = project.run(&["--format", "xunit"]).exits(1).stdout;
    let (document, mut seen) = (roxmltree::Document::parse(&xml).unwrap(), std::collections::BTreeSet::new());
    for node in document.descendants().filter(|node| node.is_element()) {
        let (name, parent, attributes) = ALLOWED.iter().find(|(name, ..)| node.has_tag_name(*name)).unwrap();
        assert_eq!(node.parent().unwrap().tag_name().name(), *parent, "{xml}");
        let is_allowed = |own: &str| attributes.split(' ').any(|each| each.trim_end_matches('!') == own);
        assert!(node.attributes().all(|own| is_allowed(own.name())), "{name} in {xml}");
        assert!(attributes.split(' ').filter_map(|each| each.strip_suffix('!')).all(|each| node.has_attribute(each)));
        seen.insert(name);
    }
    assert_eq!(seen.len(), ALLOWED.len(), "{xml}");
}

#[test]
fn blanks_at_the_end_of_a_line_are_a_change_only_where_they_mean_something() {
    let classes = |block: &str| {
        let project = Project::with(&format!("## REQ-1: It ends with a stop.\n\n{block}{}", sh("test -f a.md")));
        project.commit("first").replace("a.md", " \n", "\n").replace("a.md", "stop.", "stop");
        project.json(&["diff", "--base", "main"]).field("changes", "class").join(" ")
    };
    for idle in [sh("if test -f a; then \n  test -f b \nfi"), fence("sh setup", "touch a "), console("$ ls a \na")] {
        assert_eq!(classes(&idle), "", "{idle}");
    }
    let meant = [
        sh("grep 'a \nb' f"),
        sh("cmp f - <<E\na \nE"),
        sh("ls a\\ \nls"),
        sh("ls ${a:-b \n}"),
        fence("text fixture=a", "a "),
    ];
    for meant in meant.iter().chain([&fence("python criterion", "assert open('a').read() == \"\"\"a \n\"\"\"")]) {
        assert_eq!(classes(meant), "changed", "{meant}");
    }
}

/// The fenced blocks of a page of the manual, in one language.
fn blocks(page: &Path, language: &str) -> Vec<String> {
    let (text, opening) = (std::fs::read_to_string(page).unwrap(), format!("\n```{language}\n"));
    text.split(&opening).skip(1).map(|rest| rest.split("\n```").next().unwrap().to_owned() + "\n").collect()
}

#[test]
#[ignore = "needs prettier and markdownlint"]
fn formatters_change_no_example_and_with_the_manuals_settings_no_block() {
    let format = |project: &Project| {
        finish(&mut project.command("prettier", &["--write", "**/{*.md,specrun.yaml}"]), "").exits(0);
        finish(&mut project.command("markdownlint", &["--fix", "--quiet", "."]), "");
        project.json(&["diff", "--base", "main"])
    };
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    for example in std::fs::read_dir(checkout.join("examples")).unwrap() {
        let project = Project::copy_of(&format!("examples/{}", example.unwrap().file_name().display()));
        assert_eq!(format(project.commit("first")).exits(0).field("changes", "name"), [""; 0]);
    }
    let (script, tab) = (fence("js criterion", "if (1+1 != 2) throw 'no'"), console("$ printf 'a\\tb'\na\tb"));
    let project =
        Project::with(&[ANCHOR, &script, &tab, &fence("json fixture=a", "{\"a\":1}"), &console("$ ls")].concat());
    assert_ne!(format(project.commit("first")).code, 0);
    project.git(&["checkout", "."]);
    let settings = blocks(&checkout.join("docs/guides/editors.md"), "json");
    let containing = |word: &str| settings.iter().find(|block| block.contains(word)).unwrap();
    project.write(".prettierrc", containing("embedded")).write(".markdownlint.json", containing("MD014"));
    assert_eq!(format(&project).exits(0).field("changes", "name"), [""; 0]);
}

#[test]
#[ignore = "needs actionlint"]
fn every_workflow_in_the_manual_is_valid() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = ignore::Walk::new(checkout.join("docs")).map(|entry| entry.unwrap().into_path());
    let pages = files.filter(|file| file.extension().is_some_and(|it| it == "md")).chain([checkout.join("README.md")]);
    let whole = |block: String| match block.starts_with("- run:") || block.starts_with("- uses:") {
        true => Some(format!(
            "on: push\njobs:\n a:\n  runs-on: ubuntu-latest\n  steps:\n{}",
            block.lines().map(|line| format!("  {line}\n")).collect::<String>()
        )),
        false => block.contains("runs-on:").then_some(block),
    };
    let workflows: Vec<String> = pages.flat_map(|page| blocks(&page, "yaml")).filter_map(whole).collect();
    let lint = |workflow: &str| finish(std::process::Command::new("actionlint").arg("-"), workflow);
    assert!(workflows.len() >= 3);
    workflows.iter().for_each(|workflow| _ = lint(workflow).exits(0));
    lint("jobs: {}\n").exits(1);
}

#[test]
fn an_abort_in_cursor_also_holds_for_the_hook_of_claude_code() {
    let project = Project::with(&(ANCHOR.to_owned() + &needs("flag", "")));
    project.ok(&["goal", "set", "a.md"]);
    let stop = |event| finish(&mut project.command(SPECRUN, &["hook", "stop", "--agent", "claude"]), event).json();
    assert_eq!(stop(r#"{"status": "completed", "cursor_version": "2.4"}"#)["decision"], "block");
    assert_eq!(stop(r#"{"status": "aborted", "cursor_version": "2.4"}"#), serde_json::json!({}));
    project.ok(&["hook", "install", "--agent", "gemini"]).says("runs no hook in a folder that is not trusted");
}

#[test]
fn a_mark_that_ends_a_heading_counts_unless_it_only_closes_a_word() {
    for (old, new) in [("is ;", "is ,"), ("is 5!", "is 5"), ("is Loading...", "is Loading")] {
        let project = Project::with(&format!("## REQ-1: It {old}\n\n{}", sh("test -f a.md")));
        project.commit("first").replace("a.md", old, new).run(&["diff", "--base", "main"]).says("its words changed");
    }
}
