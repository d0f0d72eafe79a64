//! How the browser is found, replaced and ended.

use super::{journey, run, shop};
use crate::kit::*;
use rustix::process::{Pid, Signal, kill_process};
use std::process::Stdio;
use std::time::Duration;

/// Waits until no process is left of any browser's group or of any driver.
#[track_caller]
fn assert_all_gone(project: &Project) {
    let started = project.read("browsers");
    let is_gone = || {
        let table = finish(&mut project.command("ps", &["-A", "-o", "pgid=,stat="]), "").stdout;
        let mut rows = table.lines().filter_map(|row| row.trim().split_once(' '));
        rows.all(|(group, state)| state.trim().starts_with('Z') || started.split_whitespace().all(|own| own != group))
    };
    assert!(holds_within(Duration::from_secs(30), is_gone), "still running: {started}");
}

#[test]
#[ignore = "needs Playwright and Chromium"]
fn a_browser_that_crashes_or_hangs_is_replaced() {
    let (sound, after) = (journey("route=/", "see heading"), |route: &str| journey(route, "see \"Never\""));
    let spin = journey("route=/ timeout=3s", "click \"Spin\"\nsee \"Never\"");
    let project =
        shop(&[after("route=/signal/SIGKILL"), after("route=/signal/SIGSTOP timeout=3s"), spin, sound].concat());
    let ran = run(&project, &["a.md", "--jobs", "1", "--format", "json"])
        .says("the browser crashed")
        .says("the browser hung");
    assert_eq!(ran.each("status"), ["error", "error", "failed", "passed"], "{}", ran.text);
    assert_eq!(project.read("browsers").lines().count(), 3);
    assert_all_gone(&project);
}

#[test]
#[ignore = "needs Playwright and Chromium"]
fn no_browser_outlives_a_signal() {
    for signal in [Signal::INT, Signal::KILL] {
        let project = shop(&journey("route=/never", "see heading"));
        // A killed specrun cannot end its service.
        project.write("a.md", project.read("a.md").replace("exec python3", "echo $$ >server\nexec python3"));
        let mut child =
            project.command(SPECRUN, &["a.md"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        assert!(holds_within(Duration::from_secs(120), || project.has("waiting")));
        kill_process(Pid::from_child(&child), signal).unwrap();
        wait_for(&mut child);
        if signal == Signal::KILL {
            let _ = kill_process(Pid::from_raw(project.read("server").trim().parse().unwrap()).unwrap(), signal);
        }
        assert_all_gone(&project);
    }
}

#[test]
#[ignore = "needs Playwright from npm, and Chromium"]
fn the_npm_package_serves_as_pnpm_lays_it_out() {
    let project = shop(&journey("route=/", "see heading"));
    let installed = which::which("vitest").unwrap().parent().unwrap().with_file_name("@playwright/test");
    std::fs::create_dir_all(project.root.join("node_modules/@playwright")).unwrap();
    std::os::unix::fs::symlink(installed, project.root.join("node_modules/@playwright/test")).unwrap();
    run(&project, &["a.md"]).exits(0);

    project.write_program("bin/chromium", "#!/bin/sh\necho 'no libnss3' >&2\nexit 127\n");
    run(&project, &["a.md"]).exits(1).says("the browser did not start").says("no libnss3");

    std::fs::remove_file(project.root.join("bin/chromium")).unwrap();
    for name in ["node", "bash"] {
        std::os::unix::fs::symlink(which::which(name).unwrap(), project.root.join("bin").join(name)).unwrap();
    }
    project.write("a.md", journey("route=/", "see heading"));
    let mut command = project.command(SPECRUN, &["a.md"]);
    finish(command.env("PATH", project.root.join("bin")), "").exits(1).says("run `npx playwright install chromium`");
}

#[test]
fn without_playwright_a_journey_says_how_to_get_it() {
    let project = Project::with(&journey("route=/", "see heading"));
    project.write("specrun.yaml", "path: [bin]");
    project.write_program("bin/python3", "#!/bin/sh\nexit 1\n").write_program("bin/python", "#!/bin/sh\nexit 1\n");
    assert_eq!(project.json(&["a.md"]).says("npm install -D playwright").each("status"), ["error"]);
}
