//! A criterion's environment, and that nothing of it outlives it.

use crate::kit::*;
use rustix::process::{Pid, Signal, kill_process};
use std::process::Stdio;
use std::time::{Duration, Instant};

/// Writes its own id to `pid`, once it ignores TERM, and waits.
const STUBBORN: &str =
    "bash -c 'trap \"\" TERM; echo $$ > new; mv new pid; exec sleep 300' &\nuntil [ -f pid ]; do sleep 0.01; done";

#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !holds() {
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn temporary_folders(project: &Project) -> usize {
    std::fs::read_dir(project.outside("tmp")).unwrap().count()
}

#[track_caller]
fn assert_nothing_is_left(project: &Project) {
    // An orphan stays a zombie where nothing reaps it, as in some containers.
    eventually("the child ends", || {
        let state = finish(&mut project.command("ps", &["-o", "stat=", "-p", project.read("pid").trim()]), "").stdout;
        state.trim().is_empty() || state.contains('Z')
    });
    assert_eq!(temporary_folders(project), 0);
}

#[test]
fn a_criterion_has_its_own_variables_folder_and_empty_stdin() {
    let script =
        sh("test \"$NO_COLOR $COLUMNS $RUST_BACKTRACE $INHERITED\" = '1 80 0 yes'\ntest -f \"$SPECRUN_FILE\"\n\
         test \"$TMPDIR\" = \"$SPECRUN_TMP\"\ntest -z \"$(ls -A \"$TMPDIR\")$(cat)\"\ntouch \"$TMPDIR/used\"");
    let project = Project::with(&script.repeat(2));
    finish(project.command(SPECRUN, &["-j1"]).env("INHERITED", "yes").env("COLUMNS", "7"), "typed").exits(0);
}

#[test]
fn a_background_child_neither_holds_nor_outlives_its_criterion() {
    let project = Project::with(&sh(STUBBORN));
    project.ok(&[]);
    assert_nothing_is_left(&project);
}

#[test]
fn a_timeout_fails_and_ends_children_in_other_groups() {
    let project = Project::with(&sh_with("timeout=2s", &format!("set -m\ntrap 'exit 0' TERM\n{STUBBORN}\nwait")));
    assert_eq!(project.json(&[]).exits(1).says("timed out").each("status"), ["failed"]);
    assert_nothing_is_left(&project);
}

#[test]
#[cfg(feature = "tty")]
fn nothing_outlives_a_terminal() {
    let stubborn = STUBBORN.replace("TERM", "TERM HUP");
    let project = Project::with(&sh_with("tty", &stubborn));
    project.ok(&[]);
    assert_nothing_is_left(&project);

    let waits = format!("set -m\n{stubborn}\nread -r line");
    let project = Project::with(&sh_with("tty timeout=3s", &waits));
    project.run(&[]).exits(1).says("timed out");
    assert_nothing_is_left(&project);

    let project = Project::with(&sh_with("tty", &waits));
    let mut child = project.command(SPECRUN, &[]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the criterion starts", || project.has("pid"));
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(wait_for(&mut child).code(), Some(130));
    assert_nothing_is_left(&project);
}

#[test]
#[cfg(feature = "tty")]
fn a_timeout_ends_everything_when_specrun_has_a_terminal() {
    let project = Project::with(&yaml("tty: true\nrun: specrun b.md\nexit: 1\nstdout-contains: timed out"));
    project.write("b.md", sh_with("timeout=3s", &format!("set -m\n{STUBBORN}\nwait"))).ok(&["a.md"]);
    assert_nothing_is_left(&project);
}

#[test]
fn a_signal_ends_everything_in_the_command_and_the_harness() {
    for program in [SPECRUN, harness()] {
        for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
            let project = Project::with(&sh(&format!("set -m\n{STUBBORN}\nwait")));
            let mut command = project.command(program, &[]);
            command.env("CARGO_MANIFEST_DIR", &project.root).stdout(Stdio::null()).stderr(Stdio::null());
            let mut child = command.spawn().unwrap();
            eventually("the criterion starts", || project.has("pid"));
            kill_process(Pid::from_child(&child), signal).unwrap();
            assert_eq!(wait_for(&mut child).code(), Some(code), "{program}");
            assert_nothing_is_left(&project);
        }
    }
}

#[test]
fn only_keep_leaves_a_folder_and_only_of_a_failure() {
    let locked = "mkdir -p a/b; touch a/b/c; chmod 0 a/b a";
    let project = Project::with(&(sh_with("sandbox", locked) + &sh_with("sandbox", "touch evidence; false")));
    project.run(&[]).exits(1);
    assert_eq!(temporary_folders(&project), 0);
    let ran = project.run(&["--keep"]).exits(1);
    assert_eq!(temporary_folders(&project), 1);
    let found = finish(&mut project.command("find", &["../tmp", "-name", "evidence"]), "").stdout;
    ran.says(found.trim().strip_prefix("..").unwrap().strip_suffix("/evidence").unwrap());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limit on data")]
fn a_gigabyte_of_unasserted_output_fits_in_32_mib() {
    let project = Project::with(&sh("echo first$((1)); head -c 1073741824 /dev/zero; echo; echo last$((2)); false"));
    let mut capped = project.command("bash", &["-c", "ulimit -d 32768 && exec specrun -j1"]);
    finish(&mut capped, "").exits(1).says("last2");
}

#[test]
fn criteria_of_one_file_run_at_once_up_to_the_limit() {
    let meets = |own: &str, other: &str| {
        sh_with("timeout=20s", &format!("touch {own}\nuntil [ -f {other} ]; do sleep 0.01; done"))
    };
    Project::with(&(meets("a", "b") + &meets("b", "a"))).ok(&["-j", "2"]);
    Project::with(&sh("mkdir alone; sleep 0.05; rmdir alone").repeat(3)).ok(&["-j", "1"]);
}

#[test]
fn a_cycle_of_calls_is_an_error_even_when_its_exit_is_ignored() {
    check(&[(sh("specrun a.md"), "error"), (sh("specrun a.md || true"), "error")]);
    let project = Project::with(&sh("specrun b.md"));
    project.write("b.md", sh("ls")).ok(&[]);
    project.write("b.md", sh("specrun a.md")).run(&["a.md"]).exits(1).says("cycle");
}

#[test]
fn nothing_outlives_a_runner_that_is_killed() {
    let daemon = STUBBORN.replace("bash -c", "setsid bash -c");
    for script in [STUBBORN, &daemon] {
        let project = Project::with(&sh(&format!("mkdir -m 0 \"$TMPDIR/closed\"\n{script}\nwait")));
        let mut runner = project.command(SPECRUN, &[]).stdout(Stdio::null()).spawn().unwrap();
        eventually("the child starts", || project.has("pid"));
        runner.kill().unwrap();
        wait_for(&mut runner);
        eventually("the folders go", || temporary_folders(&project) == 0);
        assert_nothing_is_left(&project);
    }
}
