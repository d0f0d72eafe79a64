//! Flags, exit codes, reports and bad input.

use crate::kit::*;
use serde_json::json;

#[test]
fn the_first_word_that_is_no_flag_is_the_command() {
    let project = Project::with(&sh_with("tags=list", "false"));
    project.write("list/b.md", sh("false"));
    let calls: [(&[&str], i32); 10] = [
        (&["run"], 1),
        (&["list"], 0),
        (&["--format", "json", "list", "a.md"], 0),
        (&["./list"], 1),
        (&["--tag", "list"], 1),
        (&["--help"], 0),
        (&["--version"], 0),
        (&["--no-such-flag"], 2),
        (&["-j", "0"], 2),
        (&["--format", "morse"], 2),
    ];
    for (arguments, code) in calls {
        assert_eq!(project.run(arguments).code, code, "{arguments:?}");
    }
}

#[test]
fn fail_fast_starts_nothing_more() {
    let project = Project::with(&(sh("false") + &sh("touch ran")));
    assert_ne!(project.json(&["-j1", "--fail-fast"]).exits(1).each("status")[1], "passed");
    assert!(!project.has("ran"));
    project.run(&["-j1"]).exits(1);
    assert!(project.has("ran"));
}

#[test]
fn pending_runs_only_when_asked_and_never_passes_without_a_check() {
    let project = Project::with(&(sh("ls") + &sh_with("pending", "false") + &yaml("pending: later")));
    project.ok(&[]);
    let statuses = project.json(&["--pending"]).exits(1).each("status");
    assert_eq!(statuses[1], "failed");
    assert_ne!(statuses[2], "passed");
}

#[test]
fn colour_is_off_in_a_pipe_and_quiet_hides_passes() {
    let project = Project::with(&format!("## REQ-1: Holds\n{}## REQ-2: Breaks\n{}", sh("ls"), sh("false")));
    assert!(!project.run(&[]).says("Holds").text.contains('\x1b'));
    project.run(&["--color", "always"]).says("\x1b[");
    assert!(!project.run(&["-q"]).exits(1).says("Breaks").text.contains("Holds"));
}

#[test]
fn json_has_the_promised_fields() {
    let project = Project::with(&format!("## REQ-1: Tax\n\n{}", sh("echo noise; false")));
    let report = project.json(&[]).exits(1).json();
    let criterion = json!({ "name": "a.md::REQ-1", "file": "a.md", "line": 3, "id": "REQ-1", "covers": ["REQ-1"],
        "level": "must", "check": "run", "status": "failed", "message": "exit code 1, expected 0" });
    let id = json!({ "id": "REQ-1", "kind": "requirement", "file": "a.md", "line": 1, "text": "Tax" });
    for (list, expected) in [("criteria", criterion), ("ids", id)] {
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&report[list][0][field], value, "{field}");
        }
    }
    assert_eq!((&report["version"], &report["diagnostics"]), (&json!(1), &json!([])));
    assert!(report["criteria"][0]["duration_ms"].is_u64());
    assert!(project.json(&["list"]).json()["criteria"][0].get("status").is_none());
}

#[test]
fn bad_input_names_its_cause_in_both_formats() {
    let project = Project::new();
    project.write("empty/note.txt", "").write("latin.md", [sh("ls").as_bytes(), b"caf\xe9"].concat());
    project.write("huge.md", sh("ls") + &" ".repeat(17 << 20));
    let causes = [("gone.md", "gone.md"), ("empty", "empty"), ("latin.md", "UTF-8"), ("huge.md", "16 MiB")];
    let calls = causes.map(|(argument, _)| (argument, project.run(&[argument]).exits(2)));
    insta::assert_snapshot!("bad_input", transcript(calls));
    for (argument, cause) in causes {
        assert_eq!(project.json(&[argument]).exits(2).says(cause).diagnostics("error").len(), 1);
    }
}

#[test]
fn a_machine_without_bash_or_a_temporary_folder_is_told_so() {
    let project = Project::with(&sh("ls"));
    finish(project.command(SPECRUN, &[]).env("PATH", project.outside("none")), "").exits(1).says("bash");
    let ran =
        finish(project.command(SPECRUN, &[]).env("TMPDIR", project.outside("none")), "").says("cannot make a folder");
    assert!(matches!(ran.code, 1 | 4), "{}", ran.text);
}

#[test]
fn a_closed_stdout_is_no_panic_and_no_green() {
    for format in ["human", "json"] {
        let project = Project::with(&sh("false"));
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = project.command(SPECRUN, &["--format", format]);
        let status = wait_for(&mut command.stdout(writer).stderr(std::process::Stdio::null()).spawn().unwrap());
        assert!(matches!(status.code(), Some(1 | 4 | 141)), "{status}");
        assert_eq!(std::fs::read_dir(project.outside("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn a_failure_shows_its_place_words_command_diff_and_rerun() {
    let failing = console("$ printf 'net: 100\\ntotal: 100\\n'\nnet: [..]\ntotal: 108");
    let spec = format!("## REQ-1: A cart opens\n\n{}## REQ-2: Tax is added\n\n{failing}## REQ-3: Refunds\n", sh("ls"));
    let report = Project::with(&spec).run(&[]).exits(1).stdout;
    let report = regex::Regex::new(r"\d[\d.]* ?m?s\b").unwrap().replace_all(&report, "TIME");
    insta::assert_snapshot!(report, @r"
    a.md
      ✓ REQ-1 A cart opens
      ✗ REQ-2 Tax is added  failed

    FAILED a.md::REQ-2
      a.md:10
      REQ-2: Tax is added

      $ printf 'net: 100\ntotal: 100\n'
      the output is not as expected  (- expected, + actual)
        net: 100
      - total: 108
      + total: 100

      rerun: specrun a.md::REQ-2

    No criterion yet:
      REQ-3 Refunds  a.md:15

    1 of 3 requirements verified
    1 passed, 1 failed in TIME
    ");
}

#[test]
fn each_id_given_to_covers_must_select_something() {
    let project = Project::with(&format!("# REQ-1: One\n\n{}", sh("test -f a.md")));
    project.ok(&["--covers", "REQ-1"]);
    project.run(&["--covers", "REQ-1,REQ-9"]).exits(2).says("covers REQ-9");
}
