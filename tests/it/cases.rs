//! `cases`, `${NAME}`, `lock`, `retries` and `interpreters`.

use crate::kit::*;

#[test]
fn each_row_is_a_test_with_its_own_name() {
    let table = "| ID | message text | out |\n|-|-|-|\n| plain | `a \\| *b*` | `a \\| *b*` |\n| wrong | a | b |\n\n";
    let project = Project::with(
        &(table.to_owned()
            + &fence("console criterion id=t cases=table", "$ echo \"$message_text\"\n${out}")
            + &yaml("id: l\nrun: exit $n\nexit: ${n}\ncases: [{n: 0}, {n: 3}]")),
    );
    let ran = project.json(&[]);
    assert_eq!(ran.each("name"), ["a.md::t[plain]", "a.md::t[wrong]", "a.md::l[1]", "a.md::l[2]"]);
    assert_eq!(ran.each("status"), ["passed", "failed", "passed", "passed"]);
    assert_eq!(project.json(&["a.md::t[plain]"]).each("status"), ["passed"]);
}

#[test]
fn a_variable_is_literal_text_and_never_code() {
    let with = |value: &str, keys: &str| yaml(&format!("{keys}\ncases: [{{v: '{value}'}}]"));
    check(&[
        (with("$(false); \"x", "run: printf %s \"$v\"\nstdout: ${v}"), "passed"),
        (with("x", "run: echo '${v}'\nstdout: x"), "failed"),
        (with("[..]", "run: echo abc\nstdout: ${v}"), "failed"),
        (with("...", "run: echo abc\nstdout: ${v}"), "failed"),
        (with("a.c", "run: echo abc\nstdout-regex: ${v}"), "failed"),
        (with("a.c", "run: echo abc\nstdout: ${v} (re)"), "failed"),
        (with("a.md", "file: ${v}"), "passed"),
        (with("x", "run: cat\nstdin: ${w}\nstdout: x!\nenv: {w: '${v}!'}"), "passed"),
        (with("x", "run: 'true'\nexit: ${v}"), "error"),
    ]);
    for keys in ["run: ls\nstdout-contains: ${v}", "run: ls\nstdout-regex: ${v}", "file: ${v}", "grep: ${v}\nin: a.md"]
    {
        check(&[(with("", keys), "error")]);
    }
    for keys in [
        "run: ls\nstdout-excludes: ${typo}",
        "run: ls\nstdout-file: ${typo}.txt",
        "file: ${typo}/x\nabsent: true",
        "file: $HOME/x\nabsent: true",
        "grep: ${typo}\nin: a.md\nabsent: true",
    ] {
        check(&[(with("x", keys), "error")]);
    }
}

#[test]
fn a_setups_export_is_not_filled_in_and_the_report_says_so() {
    Project::with(&(fence("sh setup", "export A=1") + &console("$ echo $A\n${A}")))
        .run(&[])
        .exits(1)
        .says("plain text");
}

#[test]
fn a_lock_holds_across_processes() {
    let project = Project::new();
    let name = format!("test{}", std::process::id());
    let alone = |locks: String| sh_with(&format!("lock={locks}"), "mkdir alone; sleep 0.05; rmdir alone");
    project.write("a.md", (alone(format!("{name},{name}b")) + &alone(format!("{name}b,{name}"))).repeat(2));
    std::thread::scope(|scope| {
        scope.spawn(|| project.ok(&["-j4"]));
        project.ok(&["-j4"]);
    });
}

#[test]
fn each_retry_starts_afresh_and_a_late_pass_is_flaky() {
    let third = fence("sh setup", "mkdir \"$SPECRUN_TMP/fresh\"; echo >> tries");
    let spec = |retries: u8| third.clone() + &sh_with(&format!("retries={retries}"), "test $(wc -l < tries) -eq 3");
    for (retries, code, words, tries) in [(1, 1, "1 failed", 2), (5, 0, "flaky", 3)] {
        let project = Project::with(&spec(retries));
        project.run(&[]).exits(code).says(words);
        assert_eq!(project.read("tries").len(), tries);
    }
    assert!(!Project::with(&sh_with("retries=2", "true")).ok(&[]).text.contains("flaky"));
}

#[test]
fn an_interpreter_runs_a_program() {
    let settings = "---\nspecrun:\n  interpreters: {posix: sh -e, lost: no-such-program}\n---\n\n";
    let program = |info: &str, body: &str| settings.to_owned() + &fence(info, body);
    check(&[
        (program("posix criterion", "true"), "passed"),
        (program("posix criterion", "false\ntrue"), "failed"),
        (program("posix setup", "touch made") + &yaml("file: made"), "passed"),
        (program("posix teardown", "false") + &sh("true"), "error"),
        (program("lost criterion", "true"), "error"),
        (program("ruby criterion", "true"), "invalid: unknown-language"),
    ]);
}

#[test]
#[ignore = "needs python3"]
fn python_is_built_in() {
    let python = |body: &str| fence("python criterion", body);
    check(&[(python("assert 1") + &python("assert 0") + &python("def"), "passed failed error")]);
}
