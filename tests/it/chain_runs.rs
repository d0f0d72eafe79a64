//! Chains under each way to choose, repeat and compare tests.

use crate::chains::{link, session};
use crate::kit::*;

/// Three links, each of which notes that it ran.
fn logging(keys: [&str; 3]) -> String {
    let one = |(id, keys): (&str, &str)| {
        sh_with(&format!("id={id} continues {keys}"), &format!("printf {id} >> log\ntest ! -e {id}-fails"))
    };
    ["a", "b", "c"].into_iter().zip(keys).map(one).collect()
}

fn log(project: &Project) -> String {
    let text = project.read("log");
    project.write("log", "");
    text
}

fn under_harness(project: &Project, arguments: &[&str]) -> Ran {
    finish(project.command(harness(), arguments).env("CARGO_MANIFEST_DIR", &project.root).env_remove("NEXTEST"), "")
}

#[test]
fn the_links_before_a_chosen_one_are_replayed() {
    let project = Project::with(&logging([""; 3]));
    assert_eq!(project.json(&["a.md::b"]).exits(0).each("name"), ["a.md::b"]);
    assert_eq!(log(&project), "ab");
    project.ok(&["a.md::c", "a.md::a"]);
    assert_eq!(log(&project), "abc");
    project.write("a-fails", "");
    project.run(&["a.md::c"]).exits(1).says("not reached: `a` failed").says("test ! -e a-fails");
    assert_eq!(log(&project), "a");
}

#[test]
fn the_harness_runs_a_chain_once_and_one_link_alone() {
    let project = Project::with(&logging([""; 3]));
    under_harness(&project, &["--test-threads", "3"]).exits(0).says("3 passed");
    assert_eq!(log(&project), "abc");
    under_harness(&project, &["--exact", "a.md::b"]).exits(0).says("1 passed");
    assert_eq!(log(&project), "ab");
    under_harness(&project, &["--skip", "::c"]).exits(0).says("2 passed");
    assert_eq!(log(&project), "ab");
    project.write("b-fails", "");
    under_harness(&project, &[]).exits(101).says("1 passed; 2 failed").says("not reached");
    under_harness(&project, &["--exact", "a.md::c"]).exits(101).says("not reached");
}

#[test]
fn the_list_of_ignored_tests_has_the_links_that_cannot_start() {
    let ignored =
        |keys| under_harness(&Project::with(&logging(keys)), &["--list", "--format", "terse", "--ignored"]).stdout;
    for keys in ["pending", "skip-unless=false"] {
        assert_eq!(ignored([keys, "", ""]), "a.md::a: test\na.md::b: test\na.md::c: test\n");
        assert_eq!(ignored(["", keys, "skip-unless=true"]), "a.md::b: test\n");
    }
}

#[test]
fn a_partition_takes_whole_chains() {
    let project = Project::with(&logging([""; 3]));
    let sizes =
        ["hash:1/3", "hash:2/3", "hash:3/3"].map(|part| project.json(&["--partition", part]).each("name").len());
    assert!(sizes.contains(&3), "{sizes:?}");
    assert_eq!(log(&project), "abc");
}

#[test]
fn failed_runs_the_rest_of_the_chain_again() {
    let project = Project::with(&logging([""; 3]));
    project.write("b-fails", "").run(&[]).exits(1);
    std::fs::remove_file(project.root.join("b-fails")).unwrap();
    assert_eq!(project.json(&["--failed"]).exits(0).each("name"), ["a.md::b", "a.md::c"]);
    assert_eq!(log(&project), "ababc");
}

#[test]
fn a_retry_starts_the_chain_anew() {
    let flaky =
        sh_with("id=b continues retries=2", "n=$((n + 1)); test $n = 2; printf b >> log\ntest $(wc -c < log) -gt 2");
    let project = Project::with(&(sh("n=1; printf a >> log") + &flaky + &sh_with("id=c continues", "printf c >> log")));
    let messages = project.json(&[]).exits(0).each("message");
    assert_eq!(messages.iter().map(|each| each.starts_with("flaky")).collect::<Vec<_>>(), [false, true, false]);
    assert_eq!(log(&project), "ababc");
    assert!(project.json(&["a.md::c"]).exits(0).each("message")[0].starts_with("flaky: `b` passed on try 2"));

    let project = Project::with(&logging(["", "retries=1", "retries=5"]));
    assert_eq!(project.write("b-fails", "").json(&[]).each("status"), ["passed", "failed", "error"]);
    assert_eq!(log(&project), "abab");
}

#[test]
fn update_mends_a_whole_chain_in_one_run() {
    let spec = |[a, b]: [&str; 2]| {
        session("", &format!("$ n=1; echo $n\n{a}"))
            + &link("n=2")
            + &session("id=c continues", &format!("$ echo $n\n{b}"))
    };
    let project = Project::with(&spec(["x", "y"]));
    project.run(&["--update", "a.md::c"]).exits(1).says("not reached");
    assert_eq!(project.read("a.md"), spec(["x", "y"]));
    project.ok(&["--update"]);
    assert_eq!(project.read("a.md"), spec(["1", "2"]));

    let broken = console("$ false") + &session("continues", "$ echo 1\n2");
    let project = Project::with(&broken);
    assert_eq!(project.json(&["--update"]).each("status"), ["failed", "error"]);
    assert_eq!(project.read("a.md"), broken);
}

#[test]
fn a_cached_pass_depends_on_the_earlier_links() {
    let spec = |first: &str| sh_with("inputs=one", first) + &sh_with("id=b continues inputs=two", "test $n = 1");
    let project = Project::with(&spec("n=$(./make)"));
    project.write("one", "1").write("two", "").write_program("make", "#!/bin/sh\ncat one");
    let second = || project.json(&["--cache", "a.md::b"]).each("message").remove(0);
    assert_eq!([second(), second()], ["", "cached"]);
    project.write("one", "1\n");
    assert_eq!([second(), second()], ["", "cached"]);
    assert!(project.write("one", "2").json(&["--cache", "a.md::b"]).exits(1).text.contains("exit code 1"));
    project.write("one", "1");
    project.write_program("make", "#!/bin/sh\ncat ./one");
    assert_eq!([second(), second()], ["", "cached"]);
    project.write("a.md", spec("n=2"));
    assert!(second().contains("exit code 1"));
}

#[test]
fn a_recorded_pass_goes_stale_with_an_earlier_link() {
    let spec = |first: &str| sh(first) + &link("test $n = 1");
    let project = Project::with(&spec("n=1"));
    project.ok(&["--record"]);
    let stale = || project.json(&["status"]).text.matches("the criterion changed").count();
    assert_eq!(stale(), 0);
    project.write("a.md", spec("n=2"));
    assert!(project.json(&["status", "a.md::criterion#2"]).text.contains("the criterion changed"));
}

#[test]
fn links_hold_their_locks_for_the_whole_chain() {
    let chain = sh("mkdir held; sleep 0.2") + &sh_with("continues lock=one", "rmdir held");
    Project::with(&chain.repeat(2)).ok(&["--jobs", "2"]);
}

#[test]
fn a_cached_pass_does_not_outlast_a_break_before_it() {
    let project = Project::with(&logging(["", "inputs=data", "inputs=data"]));
    project.write("data", "").ok(&["--cache"]);
    assert_eq!(project.json(&["--cache"]).each("message"), ["", "cached", "cached"]);
    assert_eq!(project.write("a-fails", "").json(&["--cache"]).each("status"), ["failed", "error", "error"]);
}

#[test]
fn an_interrupted_chain_runs_its_teardown_and_nothing_more() {
    let stop = link("kill -INT $PPID; sleep 30");
    let project = Project::with(&(fence("sh teardown", "touch ended") + &sh("ls") + &stop + &link("touch ran")));
    assert_eq!(project.json(&[]).exits(130).each("status"), ["passed", "skipped", "skipped"]);
    assert!(project.has("ended") && !project.has("ran"));
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_replays_a_chain_for_each_link_and_ignores_what_cannot_start() {
    let skipped = sh_with("skip-unless=false", "false") + &link("false");
    let project = Project::with(&(logging([""; 3]) + &skipped));
    project.write("Cargo.toml", "").write("specrun.yaml", "cargo: false").write("b-fails", "");
    crate::harness::nextest(&project, &["-j", "1"]).exits(100).says("1 passed, 2 failed, 2 skipped");
    assert_eq!(log(&project), "aabab");
}
