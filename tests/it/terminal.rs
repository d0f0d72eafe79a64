//! `tty`: the screen, typed lines, and the terminal that specrun itself was started from.

use crate::kit::*;

fn tty(body: &str) -> String {
    tty_with("", body)
}

fn tty_with(keys: &str, body: &str) -> String {
    fence(&format!("console criterion tty {keys}"), body)
}

const ASK: &str = "$ read -rp 'Name? ' name; echo \"Hello, $name\"";

#[test]
fn the_key_takes_a_flag_or_a_size() {
    let size = |key: &str, size: &str| fence(&format!("console criterion {key}"), &format!("$ stty size\n{size}"));
    check(&[
        (size("tty", "24 80"), "passed"),
        (size("tty=100X30", "30 100"), "passed"),
        (size("tty=100x30", "24 80"), "failed"),
        (sh_with("tty=false", "! test -t 1"), "passed"),
        (sh_with("tty=9x5", "test \"$COLUMNS $LINES $TERM\" = '9 5 xterm-256color'"), "passed"),
        (sh_with("tty env=TERM=dumb", "test $TERM = dumb"), "passed"),
        (
            format!("---\nspecrun: {{ defaults: {{ tty: true }} }}\n---\n{}{}", sh("test -t 1"), yaml("file: a.md")),
            "passed passed",
        ),
        (size("tty=0x0", ""), "invalid: invalid-value"),
        (size("tty=80", ""), "invalid: invalid-value"),
        (size("tty=70000x24", ""), "invalid: invalid-value"),
        (yaml("tty: true\nfile: a.md"), "invalid: misplaced-key"),
        (yaml("tty: true\nrun: ls x\nstderr-excludes: x"), "invalid: misplaced-key"),
    ]);
}

#[test]
fn a_run_has_the_screen_for_its_stdout() {
    let run = |keys: &str| yaml(&format!("tty: true\n{keys}"));
    check(&[
        (run("run: printf 'no\\rok\\n'; echo aside >&2\nstdout: \"ok\\naside\""), "passed"),
        (run("run: echo aside >&2\nstdout-excludes: aside"), "failed"),
        (run("run: seq 5000\nstdout-excludes: '17'"), "failed"),
        (run("run: seq 5000\nstdout: \"1\\n2\\n...\\n5000\""), "passed"),
        (run("run: cat; test -t 1\nstdin: piped\nstdout: piped"), "passed"),
        (run("run: printf '\\033[31mred\\033[0m.\\n'\nexact: true\nstdout: \"\\e[31mred\\e[m.\\n\""), "passed"),
        (run("run: printf '\\033[32mred\\033[0m.\\n'\nexact: true\nstdout: \"\\e[31mred\\e[m.\\n\""), "failed"),
        (run("run: ls -d /\nstdout: /") + &run("run: stty size\nstdout: 24 80"), "passed passed"),
        (fence("sh setup", "word=tea; echo noise") + &run("run: test -t 0; echo $word\nstdout: tea"), "passed"),
    ]);
}

#[test]
fn the_guards_hold_at_a_terminal() {
    let summary = r"printf 'running 0 tests\n\n\033[2Ktest result: \033[32mok\033[m. 0 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out\n'";
    check(&[
        (sh_with("tty", "false | cat\nls"), "failed"),
        (sh_with("tty", "! no-such-program"), "error"),
        (sh_with("tty", summary), "failed"),
        (sh_with("tty allow-empty", summary), "passed"),
    ]);
    Project::with(&sh_with("tty", "ls a.md\necho \"FAIL: $((1))\"")).run(&[]).says("printed-failure");
}

#[test]
fn lines_are_typed_turn_by_turn() {
    check(&[
        (tty(&format!("{ASK}\nName?\n< Ada\nHello, Ada")), "passed"),
        (tty(&format!("{ASK}\nName?\n< Ada\nHello, Ada")).replace('\n', "\r\n"), "passed"),
        (tty(&format!("{ASK}\nName?\n< Ada\nHello, Bob")), "failed"),
        (tty(&format!("{ASK}\nName?\n< Ada")), "failed"),
        (tty(&format!("{ASK}\nName?\n<\nHello,")), "passed"),
        (tty(&format!("{ASK}\n...\n< 茶 é\nHello, 茶 é")), "passed"),
        (tty(&format!("{ASK}\nName?\n< {0}\nHello, {0}", "long ".repeat(600))), "passed"),
        (tty(&format!("{ASK}\nName?\n< {}", "long ".repeat(900))), "error"),
        (tty_with("env=WHO=Ada", &format!("{ASK}\nName?\n< ${{WHO}}\nHello, Ada")), "passed"),
        (tty("$ read a; read b; echo $a; echo $b\n< a\n< b\na\nb"), "passed"),
        (tty("$ read -p '1? '; echo 1\n[..n]?\n< x\n[..n]"), "passed"),
        (tty("$ read -p '1? '; echo 2\n[..n]?\n< x\n[..n]"), "failed"),
        (tty("$ read -e -p '? ' line; echo \"[$line]\"\n?\n< a b\n[a b]"), "passed"),
        // The Enter that `read -n 1` leaves is not for the next command.
        (tty(&format!("$ read -sn 1 -p 'Go? '\nGo?\n< y\n{ASK}\nName?\n< Ada\nHello, Ada")), "passed"),
        (tty("$ printf '\\033[6n'; read -sd R at; echo\n...\n$ echo \"${at#??}\"\n1;1"), "passed"),
        (console("$ echo '< a'\n< a") + &console("$ read x; echo $x\n< a\na"), "passed failed"),
        (tty("$ echo '< a'\n\\x3c a (re)"), "passed"),
        (tty_with("exact", &format!("{ASK}\nName?\n< Ada")), "invalid: transcript"),
        (tty(&format!("{ASK}\nName?\n<\tAda")), "invalid: transcript"),
    ]);
}

#[test]
fn a_password_leaves_no_echo_but_a_leak_shows() {
    let ask = |then: &str, after: &str| tty(&format!("$ read -sp 'PIN: ' pin; {then}\nPIN:\n< 1234\n{after}"));
    check(&[
        (ask("echo; echo ${#pin}", "4"), "passed"),
        (ask("echo ${#pin}", "4"), "passed"),
        (ask("echo $pin; echo ok", "ok"), "failed"),
        (ask("echo $pin; echo ok", "1234\nok"), "passed"),
    ]);
}

#[test]
fn a_line_that_is_not_typed_or_not_read_fails() {
    for (block, words) in [
        (tty("$ ls a.md\na.md\n< x"), "before `< x` on line 4 could be typed"),
        (tty("$ echo Name?; (exit 3)\nName?\n< x"), "exit code 3 before `< x` on line 4"),
        (tty("$ echo Name?; sleep 4\nName?\n< x"), "without reading `< x` on line 4"),
        (tty_with("timeout=3s", "$ echo Work$((1)); sleep 60\nName?\n< x"), "│ Work1"),
        (tty_with("timeout=4s", "$ read -p Erase$((1)); touch erased\nName?\n< y"), "│ Erase1"),
        (tty_with("timeout=3s", ASK), "│ Name?"),
    ] {
        let project = Project::with(&block);
        project.run(&[]).exits(1).says(words).says("1 failed");
        assert!(!project.has("erased"));
    }
}

#[test]
fn an_update_keeps_the_typed_lines_and_writes_none() {
    let ask = "$ read -p 'A? ' a; read -p '> ' b; echo \"< $a$b\"; echo end";
    let project = Project::with(&tty(&format!("{ask}\n[..]?\n< 1\nold\n< 2\n\n$ ls a.md")));
    project.ok(&["--update"]);
    assert_eq!(
        project.read("a.md"),
        tty(&format!("{ask}\n[..]?\n< 1\n>\n< 2\n\\x{{3c}} 12 (re)\nend\n\n$ ls a.md\na.md"))
    );
    project.ok(&[]);
    let spec = tty("$ ls a.md\nold\n< 1");
    project.write("a.md", &spec).run(&["--update"]).exits(1).says("not updated");
    assert_eq!(project.read("a.md"), spec);
}

#[test]
fn a_change_of_the_terminal_or_of_a_typed_line_is_a_change() {
    let spec =
        |key: &str, typed: &str| fence(&format!("console criterion {key}"), &format!("{ASK}\n...\n< {typed}\n..."));
    let project = Project::with(&spec("tty", "Ada"));
    project.commit("Start").branch("work");
    for (key, typed, code) in [("tty=80x24", "Ada", 0), ("tty=90x24", "Ada", 1), ("", "Ada", 1), ("tty", "Bob", 1)] {
        project.write("a.md", spec(key, typed)).run(&["diff", "--base", "main"]).exits(code);
    }
}

#[test]
fn a_chain_mixes_links_with_and_without_a_terminal() {
    let ask = |keys: &str| tty_with(keys, &format!("{ASK}\nName?\n< Ada\nHello, Ada"));
    let piped =
        yaml("continues: true\nrun: test ! -t 0 -a ! -t 1 && echo $name && echo aside >&2\nstdout: Ada\nstderr: aside");
    let sized = fence("console criterion continues tty=50x10", "$ stty size; echo $COLUMNS $name >&2\n10 50\n50 Ada");
    let first = sh("! test -t 1\necho unseen > /dev/tty\n! read -r line < /dev/tty");
    check(&[
        (
            [first, ask("continues"), piped.clone(), sized.clone(), ask("continues")].concat(),
            "passed passed passed passed passed",
        ),
        (fence("sh setup", "echo noise") + &ask("") + &sized + &piped, "passed passed passed"),
        (ask("") + &sized.replace("50 Ada", "50 Bob") + &piped, "passed failed error"),
    ]);
    let project =
        Project::with(&(tty(&format!("{ASK}\n< Ada")) + &tty_with("continues", "$ read; echo $name $REPLY\n< B")));
    project.run(&["--update"]).exits(0).says("2 updated");
    assert!(project.read("a.md").contains("< B\nAda B\n"));
}

#[test]
fn a_typed_line_is_part_of_what_later_links_start_from() {
    let spec =
        tty_with("id=ask", &format!("{ASK}\n...\n< Ada\n...")) + &sh_with("id=later continues", "test $name = Ada");
    let project = Project::with(&spec);
    project.commit("Start").branch("work").replace("a.md", "< Ada", "< Bob");
    project.run(&["diff", "--base", "main"]).exits(1).says("a.md::later");
}

#[test]
#[ignore = "needs python3 and less"]
fn real_programs_are_driven() {
    let python = "$ python3 -c 'import getpass, readline; print(input(\"Name: \"), len(getpass.getpass()))'";
    check(&[
        (tty(&format!("{python}\nName:\n< Ada\nPassword:\n< sesame\nAda 6")), "passed"),
        (tty("$ python3 -q\n>>>\n< 6 * 7\n42\n>>>\n< exit(3)\n[exit 3]"), "passed"),
        (
            tty_with("env=LESS=-R", "$ echo before; seq 99 | less; echo after\n1\n...\n23\n:\n< q\nbefore\nafter"),
            "passed",
        ),
        (tty("$ seq 99 | LESS=FRX less; echo after\n1\n...\n23\n:\n< q\nafter"), "passed"),
        (tty("$ touch b; ls --color=always\na.md  b"), "passed"),
    ]);
}

/// Runs the project's `a.md` with a specrun that has a controlling terminal.
#[track_caller]
fn passes_at_a_terminal(project: &Project) {
    let outer = Project::with(&sh_with("tty", ": < /dev/tty\ncd \"$INNER\"\nspecrun -j1 a.md"));
    finish(outer.command(SPECRUN, &[]).env("INNER", &project.root), "").exits(0);
}

#[test]
fn nothing_reaches_the_terminal_that_specrun_was_started_from() {
    let unreachable = "if (: < /dev/tty) 2> /dev/null; then exit 7; fi";
    let supports = fence("sh setup", unreachable)
        + &fence("sh teardown", unreachable)
        + &fence("sh service ready-log=up", &format!("{unreachable}; echo up; sleep 60"));
    let direct = yaml("timeout: 20s\nrun: cat /dev/tty\nexit: 1");
    let spec =
        format!("# A\n\n{}{direct}{}# B\n\n{supports}{}", sh(unreachable).repeat(3), yaml("tests: own"), sh("ls"));
    let suite = format!("{unreachable}; echo '<testsuite><testcase name=\"own\"/></testsuite>' > \"$SPECRUN_JUNIT\"");
    let project = Project::with(&spec);
    project.write("specrun.yaml", format!("prepare: |\n  {unreachable}\nsuites:\n  own:\n    run: |\n      {suite}\n"));
    passes_at_a_terminal(&project);
}

#[test]
fn a_child_starts_the_same_when_specrun_has_a_terminal() {
    passes_at_a_terminal(&Project::with(
        &[
            yaml("run: cat\nstdin: typed\nstdout: typed"),
            yaml("run: cat\nstdout: ''"),
            yaml("run: ls /no/such\nstdout: ''\nstderr-regex: '^ls: '\nexit: 2"),
            yaml("run: kill -KILL $$\nexit: 137"),
            yaml("run: yes | true\nexit: 141"),
            sh_with("sandbox env=WORD=tea", "eval 'test \"$(pwd -P) $WORD\" = \"$(cd \"$SPECRUN_TMP\"; pwd -P) tea\"'"),
        ]
        .concat(),
    ));
}
