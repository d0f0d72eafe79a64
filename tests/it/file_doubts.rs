//! The doubts of the checks that read files, and the sound checks that must raise none.

use crate::kit::*;
use std::time::{Duration, SystemTime};

/// The status of the criterion in `spec`, or its doubts if it has any.
fn result(project: &Project, spec: &str) -> String {
    let criterion = project.write("a.md", spec).json(&["a.md"]).json()["criteria"][0].take();
    let codes: Vec<&str> =
        criterion["doubts"].as_array().into_iter().flatten().flat_map(|it| it["code"].as_str()).collect();
    if codes.is_empty() { criterion["status"].as_str().unwrap().to_owned() } else { codes.join(" ") }
}

#[track_caller]
fn expect(project: &Project, cases: &[(&str, &str)]) {
    for (check, expected) in cases {
        assert_eq!(result(project, &yaml(check)), *expected, "{check}");
    }
}

fn age(project: &Project, path: &str, hours: u64) {
    let file = std::fs::File::open(project.root.join(path)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(3600 * hours)).unwrap();
}

#[test]
fn a_match_in_specs_and_reports_alone_is_doubted() {
    let project = Project::new();
    project.write("docs/b.md", format!("## REQ-1: A rate limit\n\n{}", sh("test -f none")));
    expect(&project, &[("grep: rate limit", "self-match"), ("grep: rate limit\nin: docs/b.md", "passed")]);
    for format in ["human", "json", "junit", "github", "markdown", "sarif", "html"] {
        project.write("out/report", project.run(&["docs/b.md", "--format", format]).stdout);
        assert_eq!(result(&project, &yaml("grep: rate limit\nin: out")), "self-match", "{format}");
    }
    project.write("docs/guide.md", "There is a rate limit.\n");
    expect(&project, &[("grep: rate limit", "passed")]);
}

#[test]
fn absence_from_a_missing_folder_is_doubted() {
    let project = Project::new();
    project.write("src/shop.c", "");
    let names = [
        ("scr/old.c", "missing-folder"),
        ("src/deep/old.c", "missing-folder"),
        ("src/shop.c/old.c", "missing-folder"),
        ("scr/**/*.orig", "missing-folder"),
        ("{scr,lbi}/*.orig", "missing-folder"),
        ("{src,lib}/*.orig", "passed"),
        ("src/*.{orig,rej}", "passed"),
        ("**/tmp/*.orig", "passed"),
        ("src/old.c", "passed"),
        ("build/", "passed"),
        ("./.env", "passed"),
    ];
    for (name, expected) in names {
        expect(&project, &[(&format!("file: '{name}'\nabsent: true"), expected)]);
    }
}

#[test]
fn a_number_from_an_earlier_run_is_doubted() {
    let project = Project::new();
    let scan = |command: &str| yaml(&format!("scan: {command}\nfrom: count\nmax: 0"));
    project.write("kept/count", "0\n");
    age(&project, "kept/count", 2);
    for (spec, expected) in [
        (scan("ls"), "old-report"),
        (scan("ls\ncopy: kept"), "old-report"),
        (scan("echo 0 > count"), "passed"),
        (scan("rm count; cp -p kept/count count"), "passed"),
        (fence("sh setup", "echo 0 > count") + &scan("ls"), "passed"),
        (format!("---\nspecrun: {{ prepare: 'sleep 0.05; touch count' }}\n---\n{}", scan("ls")), "passed"),
    ] {
        age(project.write("count", "0\n"), "count", 1);
        assert_eq!(result(&project, &spec), expected, "{spec}");
    }
}

#[test]
fn a_report_that_is_older_than_its_sources_is_doubted() {
    let cobertura = r#"<coverage line-rate="1"><source>src</source><class filename="shop.py"/></coverage>"#;
    let sarif = r#"{"runs": [{"results": [], "artifacts": [{"location": {"uri": "src/shop.py"}}]}]}"#;
    for (check, name, report, after_other_code) in [
        ("use: coverage", "coverage/lcov.info", "SF:src/shop.py\nDA:1,1\n", "passed"),
        ("use: coverage", "coverage.xml", cobertura, "passed"),
        ("use: no-critical-review", "a.sarif", sarif, "passed"),
        ("use: no-critical-review", "a.sarif", r#"{"runs": [{"results": []}]}"#, "old-report"),
    ] {
        let project = Project::new();
        project.write("src/shop.py", "").write(name, report).write("README.md", "");
        age(&project, "src/shop.py", 2);
        age(&project, name, 1);
        expect(&project, &[(check, "passed")]);
        expect(project.write("web/app.js", ""), &[(check, after_other_code)]);
        expect(project.write("src/shop.py", "x"), &[(check, "old-report")]);
    }
}

#[test]
fn nothing_is_absent_from_text_that_cannot_be_decoded() {
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<u8>>();
    let little = |text: &str| utf16(text, u16::to_le_bytes);
    let utf32 = "\u{feff}TODO\n".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    let files: [(Vec<u8>, &str, &str); 12] = [
        (little("TODO"), "TODO", "error"),
        (utf16("未完成です\n", u16::to_be_bytes), "未完成", "error"),
        (utf32, "TODO", "error"),
        ([little("\u{feff}fine\n"), vec![0]].concat(), "TODO", "error"),
        ([b"a long first line\n".to_vec(), little("TODO\n")].concat(), "TODO", "error"),
        (b"caf\xe9\n".to_vec(), "café", "error"),
        (little("\u{feff}TODO\n"), "TODO", "failed"),
        (little("\u{feff}fine\n"), "TODO", "passed"),
        (b"caf\xe9\n".to_vec(), "TODO", "passed"),
        (include_bytes!("../../docs/report.png").to_vec(), "TODO: café", "passed"),
        (b"one.txt\0two.txt\0".to_vec(), "TODO", "passed"),
        (b"\x1f\x8b\x08\0\x01".to_vec(), "TODO", "passed"),
    ];
    let project = Project::new();
    for (bytes, pattern, expected) in files {
        let check = yaml(&format!("grep: '{pattern}'\nin: src\nabsent: true"));
        assert_eq!(result(project.write("src/file", &bytes), &check), expected, "{:?}", &bytes[..5]);
    }
    expect(&project, &[("grep: TODO\nin: src/file\nabsent: true", "error")]);
}
