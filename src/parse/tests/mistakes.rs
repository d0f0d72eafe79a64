//! What makes a file invalid, and the words that say so.

use super::kit::*;

/// Compares a text's diagnostics, as `"error near-miss, warning switched-off"`.
#[track_caller]
fn check(text: &str, expected: &str) {
    let spec = read("", text);
    let found: Vec<_> =
        spec.diagnostics.iter().map(|each| format!("{} {}", each.severity.name(), code(each))).collect();
    assert_eq!(found.join(", "), expected, "{text}");
}

#[test]
fn each_mistake_has_a_code_a_line_and_a_hint() {
    let mistakes = [
        (fence("sh criteria", "false"), "near-miss", 1),
        (fence("sh critrion", "false"), "near-miss", 1),
        (fence("sh,criterion", "false"), "near-miss", 1),
        (fence("sh covers=REQ-1", "false"), "near-miss", 1),
        (fence("{.sh .criterion}", "false"), "near-miss", 1),
        (fence("cobol criterion", "false"), "unknown-language", 1),
        (sh_with("colour=red", "false"), "unknown-key", 1),
        (yaml("run: ls\nstdot: a"), "unknown-key", 3),
        (sh_with("level=high", "false"), "unknown-value", 1),
        (sh_with("layer=L5", "false"), "unknown-value", 1),
        (sh_with("os=amiga", "false"), "unknown-value", 1),
        (sh_with("timeout=soon", "false"), "invalid-value", 1),
        (sh_with("timeout=18446744073709551615s", "false"), "invalid-value", 1),
        (sh_with("exit=256", "false"), "invalid-value", 1),
        (sh_with("text=\"open", "false"), "invalid-value", 1),
        ("```sh criterion\nfalse\n".into(), "unclosed-fence", 1),
        (format!("<details>\n{}", sh("false")), "swallowed-fence", 2),
        ("    ```sh criterion\n    false\n    ```\n".into(), "swallowed-fence", 1),
        (format!("```text\n{}", sh("false")), "swallowed-fence", 2),
        (format!("<!--\n{}", sh("false")), "swallowed-fence", 2),
        (sh(""), "empty-body", 1),
        (sh("# later"), "empty-body", 1),
        (console("$ # later"), "empty-body", 1),
        (yaml("# later"), "empty-body", 1),
        (sh_with("run=true", "false"), "two-checks", 1),
        (yaml("text: later"), "no-check", 1),
        (yaml("run: ls\nstdout-contains: ''"), "invalid-value", 3),
        (yaml("run: ls\nstdout-excludes: []"), "invalid-value", 3),
        (yaml("run: ls\nstdout-regex: ("), "invalid-value", 3),
        (sh_with("id=first", "false"), "duplicate-id", 1),
        (sh_with("id=invalid", "false"), "reserved-id", 1),
        (sh_with("id=gaps", "false"), "reserved-id", 1),
        (yaml("run: ! grep x"), "yaml-tag", 2),
        (yaml("run: ls\nstdout:"), "missing-value", 3),
        (yaml("run: ls\nrun: false"), "duplicate-key", 3),
        (fence("yaml criterion exit=1", "run: ls\nexit: 0"), "duplicate-key", 3),
        (yaml("run: echo a #b"), "yaml-comment", 2),
        (yaml("run: ls\ncases: [{want: a}, {wnat: b}]"), "cases", 3),
        (yaml("run:\n  echo a\n  false"), "yaml-folded", 2),
        (yaml("run: ls\nstdout: issue #1"), "yaml-comment", 3),
        (yaml("run: ls\nstdout-contains: error: no file"), "invalid-yaml", 3),
        (console("output\n$ ls"), "transcript", 2),
        (console("$ ls\n[exit 256]"), "transcript", 3),
        (format!("{} deep\n", ">".repeat(70)), "too-deep", 1),
    ];
    let mut wording = String::new();
    for (mistake, expected, line) in mistakes {
        let text = sh_with("id=first", "ls") + &mistake;
        check(&text, &format!("error {expected}"));
        let error = &read("", &text).diagnostics[0];
        assert_eq!(error.line, line + 4, "{mistake}");
        let hint = error.hint.as_ref().expect(&mistake);
        wording += &format!("{:?}\n  {expected}: {}\n  hint: {hint}\n\n", mistake.trim_end(), error.message);
    }
    insta::assert_snapshot!("mistakes", wording);
}

#[test]
fn front_matter_is_checked_only_where_it_addresses_specrun() {
    let under = |front: &str| format!("---\n{front}\n---\n{}", sh("ls"));
    check(&under("title: Shop\nowner: [a, b]"), "");
    check(&under("specrunn: {}"), "error near-miss");
    check(&under("done_criteria: [a]"), "error near-miss");
    check(&under("specrun: ["), "error invalid-yaml");
    check(&under("specrun: { colour: red }"), "error unknown-key");
    check(&under("scope: [src]"), "warning misplaced-setting");
    check(&under("scope: backend"), "");
}

#[test]
fn specruns_keys_in_toml_front_matter_are_an_error() {
    let is_invalid = |keys: &str| read("", &format!("+++\n{keys}\n+++\n{}", sh("test a"))).is_invalid();
    assert!(is_invalid("done-criteria = ['tests-pass']"));
    assert!(is_invalid("[specrun]\nstrict = true"));
    assert!(!is_invalid("title = 'specrun'"));
}

#[test]
fn rows_that_would_be_lost_make_the_file_invalid() {
    let table = |text: &str| format!("{text}\n\n{}", sh_with("cases=table", "true"));
    check(&table("| a |\n|-|\n| 1 |"), "");
    check(&table("Prose."), "error cases");
    check(&table("| a |\n|-|"), "error cases");
    check(&table("| a |\n|-|\n| 1 | 2 |"), "error cases");
    check(&table("| a b | a-b |\n|-|-|\n| 1 | 2 |"), "error cases");
    check(&table("| id |\n|-|\n| x |\n| x |"), "error cases");
    check(&table("| a |\n|-|\n| 1 |\n\nProse."), "error cases");
    check(&yaml("run: 'true'\ncases: []"), "error cases");
}
