//! `--watch`, driven by what it prints.

use crate::kit::{Project, SPECRUN, sh, wait_for};
use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

const IDLE: &str = "Watching for changes";

struct Watch {
    child: Child,
    lines: Receiver<String>,
}

impl Watch {
    /// Criteria can print to it through the file `$SAY`.
    fn start(project: &Project, arguments: &[&str]) -> Self {
        let ((reader, writer), (sender, lines)) = (std::io::pipe().unwrap(), channel());
        let fifo = project.outside("say");
        assert!(project.command("mkfifo", &[fifo.to_str().unwrap()]).status().unwrap().success());
        let said = std::fs::File::options().read(true).write(true).open(&fifo).unwrap();
        for source in [std::os::fd::OwnedFd::from(reader).into(), said] {
            let sender = sender.clone();
            std::thread::spawn(move || {
                BufReader::new(source).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
            });
        }
        let mut command = project.command(SPECRUN, &[&["--watch"], arguments].concat());
        command.env("SAY", fifo).stdin(Stdio::null()).stdout(writer.try_clone().unwrap()).stderr(writer);
        Self { child: command.spawn().unwrap(), lines }
    }

    /// All that it prints, up to a line with these words.
    #[track_caller]
    fn until(&self, words: &str) -> String {
        let mut text = String::new();
        while !text.contains(words) {
            let line = self.lines.recv_timeout(Duration::from_secs(30));
            text += &(line.unwrap_or_else(|_| panic!("no {words:?} in:\n{text}")) + "\n");
            assert!(text.len() < 20_000, "it loops:\n{text}");
        }
        text
    }

    fn stop(&mut self) -> Option<i32> {
        if self.child.try_wait().unwrap().is_none() {
            kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        }
        wait_for(&mut self.child).code()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.stop();
    }
}

fn slow(mark: &str) -> String {
    sh(&format!("echo {mark} $$ >\"$SAY\"; sleep 100"))
}

#[test]
fn an_edit_reruns_only_its_spec_and_an_invalid_one_is_survived() {
    let project = Project::with(&sh("true"));
    project.write("b.md", sh("true"));
    let watch = Watch::start(&project, &["--report", "junit=out/r.xml"]);
    assert!(watch.until(IDLE).contains("2 passed"));
    for (spec, expected) in
        [(sh("false"), "1 failed"), ("```sh criterion x=1\n```\n".into(), "1 error"), (sh("true"), "1 passed")]
    {
        project.write("a.md", spec);
        let text = watch.until(expected) + &watch.until(IDLE);
        assert!(!text.contains("b.md") && !text.contains("own output"), "{text}");
    }
}

#[test]
fn each_edit_of_a_spec_cancels_the_run_and_no_process_is_left() {
    let project = Project::with(&slow("run0"));
    let (mut watch, mut shells) = (Watch::start(&project, &[]), Vec::new());
    for round in 0..5 {
        let text = watch.until(&format!("run{round} "));
        shells.push(Pid::from_raw(text.split_whitespace().last().unwrap().parse().unwrap()).unwrap());
        project.write("a.md", slow(&format!("run{}", round + 1)));
    }
    assert_eq!(watch.stop(), Some(143));
    assert!(shells.into_iter().all(|shell| test_kill_process(shell).is_err()));
}

#[test]
fn a_spec_that_appears_during_a_run_is_run() {
    let project = Project::with(&slow("first"));
    let watch = Watch::start(&project, &["-j2"]);
    watch.until("first");
    project.write("b.md", slow("second"));
    watch.until("second");
}

#[test]
fn files_that_criteria_write_make_no_loop() {
    let project = Project::with(&sh("echo x >>log; mktemp -p ."));
    project.write("log", "");
    let watch = Watch::start(&project, &[]);
    assert!(watch.until(IDLE).contains("own output: log"));
    let runs = project.read("log");
    project.write("a.md", sh("false"));
    watch.until("1 failed");
    assert_eq!(project.read("log"), runs);
}

#[test]
fn a_folder_that_is_replaced_is_still_watched() {
    let project = Project::new();
    project.write("docs/a.md", sh("true"));
    let watch = Watch::start(&project, &[]);
    watch.until(IDLE);
    std::fs::remove_dir_all(project.root.join("docs")).unwrap();
    project.write("docs/a.md", sh("false"));
    watch.until("1 failed");
    watch.until(IDLE);
    project.write("docs/a.md", sh("true"));
    watch.until("1 passed");
}

#[test]
fn a_changed_program_reruns_a_criterion_whose_inputs_leave_it_out() {
    let project = Project::with(&crate::kit::sh_with("inputs=data", "./program"));
    project.write("data", "").write_program("program", "#!/bin/sh\n");
    let watch = Watch::start(&project, &[]);
    assert!(watch.until(IDLE).contains("1 passed"));
    project.write("program", "#!/bin/sh\nexit 1\n");
    watch.until("1 failed");
}

#[test]
fn an_input_of_an_earlier_link_reruns_the_later_ones() {
    let link = |keys: &str, body: &str| crate::kit::sh_with(keys, body);
    let project = Project::with(&(link("inputs=one", "n=$(cat one)") + &link("continues inputs=two", "test $n = 1")));
    project.write("one", "1").write("two", "");
    let watch = Watch::start(&project, &[]);
    assert!(watch.until(IDLE).contains("2 passed"));
    project.write("one", "2");
    watch.until("1 passed, 1 failed");
}
