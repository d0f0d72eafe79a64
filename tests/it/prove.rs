//! Whether criteria can fail, and that finding out changes nothing. Some of these need git.

use crate::kit::*;
use crate::repo::*;
use rustix::process::{Pid, Signal, kill_process};
use std::os::unix::fs::symlink;
use std::process::Stdio;
use std::time::{Duration, Instant};

fn shop(criteria: &str) -> Project {
    let project = Project::with(&(ANCHOR.to_owned() + criteria));
    project.write("specrun.yaml", "path: [bin]\n").write_program("bin/shop", "#!/bin/sh\necho 108\n");
    project
}

/// The proofs, as `"proven vacuous"`. The exit code must agree.
#[track_caller]
pub fn proofs(project: &Project, arguments: &[&str]) -> String {
    let ran = project.json(&[&["prove"], arguments].concat());
    let all = ran.each("proof").join(" ");
    ran.exits(i32::from(all.contains("vacuous") || all.contains("broken")));
    all
}

/// Each file of the project, git's too, with its time and content.
pub fn everything(project: &Project) -> Vec<String> {
    let describe = |entry: ignore::DirEntry| {
        let (time, content) = (entry.metadata().unwrap().modified().unwrap(), std::fs::read(entry.path()).ok());
        // Git renews the time of an object that it would have written, even a borrowed one.
        let time = Some(time).filter(|_| !entry.path().starts_with(project.root.join(".git/objects")));
        format!("{} {time:?} {content:?}", entry.path().display())
    };
    ignore::WalkBuilder::new(&project.root)
        .standard_filters(false)
        .sort_by_file_path(Ord::cmp)
        .build()
        .flatten()
        .map(describe)
        .collect()
}

#[track_caller]
pub fn assert_untouched(project: &Project, before: &[String]) {
    let after = everything(project);
    assert_eq!(after.iter().filter(|file| !before.contains(file)).collect::<Vec<_>>(), [] as [&String; 0]);
    assert_eq!(after.len(), before.len());
    assert_eq!(std::fs::read_dir(project.outside("tmp")).unwrap().count(), 0);
}

#[test]
fn stand_ins_tell_what_can_fail() {
    let cases = [
        (console("$ shop\n108"), "proven"),
        (console("$ ./bin/shop\n108"), "proven"),
        (sh_with("pending", "shop | grep -q 109"), "proven"),
        (sh("shop"), "vacuous"),
        (sh("bin/shop || true"), "vacuous"),
        (sh("head -c 1000000 /dev/zero | shop"), "vacuous"),
        (yaml("run: shop --wrong\nexit: 1"), "vacuous"),
        (yaml("run: shop\nstdout-excludes: panic"), "vacuous"),
        (yaml("run: shop\nstdout-excludes: panic\nlevel: pitfall"), "proven"),
        (sh_with("level=pitfall", "shop || true"), "vacuous"),
        (sh("shop; no-such-program"), "broken"),
        (sh("test -f a.md"), "untried"),
        (judged("agent", ""), "untried"),
    ];
    let project = shop(&cases.iter().map(|(block, _)| block.as_str()).collect::<String>());
    assert_eq!(proofs(&project, &["--program", "shop"]), cases.map(|(_, proof)| proof).join(" "));
    project
        .run(&["prove", "--program", "shop"])
        .says("passes when shop does nothing")
        .says("passes when shop always fails");
}

#[test]
fn each_of_specruns_own_criteria_can_fail() {
    let project = Project::new();
    let mut command = project.command(SPECRUN, &["prove", "specs", "--format", "json"]);
    let proofs = finish_within(LONG_LIMIT, command.current_dir(env!("CARGO_MANIFEST_DIR")), "").exits(0).each("proof");
    assert!(!proofs.is_empty() && proofs.iter().all(|proof| proof == "proven"), "{proofs:?}");
}

#[test]
fn a_new_criterion_must_fail_on_the_base() {
    let old = sh("test -f a.md");
    let project = shop(&old);
    project.commit("base").branch("work").write_program("bin/shop", "#!/bin/sh\necho 109\n").write("want.txt", "108\n");
    let new = [
        console("$ shop\n109"),
        sh("test -x bin/shop"),
        sh_with("level=pitfall", "test ! -f core"),
        yaml("run: echo 108\nstdout-file: want.txt"),
    ];
    project.write("a.md", format!("{ANCHOR}{}{old}", new.concat()));
    assert_eq!(proofs(&project, &["--base", "main"]), "proven vacuous untried vacuous untried");
    project.remove("a.md").write("b.md", format!("{ANCHOR}{old}## REQ-2: Two\n\n{old}"));
    assert_eq!(proofs(&project, &["--base", "main"]), "untried vacuous");
}

#[test]
fn the_base_does_not_get_todays_program_through_path() {
    let project = shop("");
    project.remove("specrun.yaml").commit("base").write_program("bin/shop", "#!/bin/sh\necho 109\n");
    let mut command = project.write("a.md", console("$ shop\n109")).command(SPECRUN, &["prove", "--base", "main"]);
    command.env("PATH", format!("{}:{}", project.root.join("bin").display(), std::env::var("PATH").unwrap()));
    finish(&mut command, "").exits(0).says("1 proven");
}

#[test]
fn policy_proven_makes_the_gate_prove() {
    let project = shop(&sh("shop"));
    assert_eq!(project.left(&[]), "accept");
    project.write("specrun.yaml", "path: [bin]\nprograms: [shop]\npolicy: {proven: true}\n");
    assert_eq!(project.left(&[]), "revise: a.md::REQ-1");
    assert_eq!(project.write("a.md", ANCHOR.to_owned() + &console("$ shop\n108")).left(&[]), "accept");
    project.write("a.md", ANCHOR.to_owned() + &sh("test -d .")).run(&["gate"]).says("no trial applies to a.md::REQ-1");
}

#[test]
fn a_cargo_packages_own_binary_is_replaced_and_never_built_in_place() {
    let project = Project::with(&sh("test -d ."));
    project.write("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n").write(".gitignore", "target\n");
    project.write("src/main.rs", "fn main() { println!(\"100\") }").commit("base").replace("src/main.rs", "100", "108");
    project.write("a.md", console("$ shop\n108") + &sh("target/debug/shop") + &console("$ shop\n10[..]"));
    std::fs::create_dir(project.outside("builds")).unwrap();
    symlink(project.outside("builds"), project.root.join("target")).unwrap();
    let before = everything(&project);
    assert_eq!(proofs(&project, &[]), "proven vacuous proven");
    assert_eq!(proofs(&project, &["--program", "cmp"]), "untried untried untried");
    assert_untouched(&project, &before);
    assert_eq!(std::fs::read_dir(project.outside("builds")).unwrap().count(), 0);
}

#[test]
fn the_work_tree_and_the_index_are_left_alone() {
    let project = shop("");
    project.write("data/kept", "").commit("base").write("staged", "").git(&["add", "staged"]);
    symlink(project.root.join("data"), project.root.join("full")).unwrap();
    symlink(&project.root, project.outside("alias")).unwrap();
    symlink(project.outside("alias/data"), project.root.join("roundabout")).unwrap();
    let writes =
        "touch new \"$SPECRUN_ROOT/new\" \"$OUT/a\" full/b roundabout/c\ngit add -A\ngit tag tried\nshop\nrm -r bin";
    let before = everything(project.write("a.md", sh(writes)));
    let mut command = project.command(SPECRUN, &["prove", "--program", "shop", "--base", "main"]);
    command.env("OUT", project.root.join("data")).env("GIT_INDEX_FILE", project.root.join(".git/index"));
    finish(&mut command, "").exits(1).says("passes when shop does nothing");
    assert_untouched(&project, &before);
}

#[test]
fn a_signal_leaves_nothing_behind() {
    let wait = "touch \"$STARTED\"; sleep 300";
    for (signal, code, is_copying) in [(Signal::INT, 130, false), (Signal::TERM, 143, false), (Signal::INT, 130, true)]
    {
        let project = shop(&sh(&format!("shop; {wait}")));
        let mut command = project.commit("base").command(SPECRUN, &["prove", "--program", "shop"]);
        if is_copying {
            let path = std::env::var("PATH").unwrap();
            project.write_program(
                "../slow/git",
                &format!("#!/bin/sh\ncase \"$*\" in *clone*) {wait};; esac\nPATH='{path}' exec git \"$@\"\n"),
            );
            command.env("PATH", format!("{}:{path}", project.outside("slow").display()));
        }
        let (before, started) = (everything(&project), project.outside("started"));
        let mut child = command.env("STARTED", &started).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let deadline = Instant::now() + Duration::from_secs(30);
        while !started.exists() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!((wait_for(&mut child).code(), started.exists()), (Some(code), true));
        assert_untouched(&project, &before);
    }
}

#[test]
fn a_link_is_tried_after_the_links_before_it() {
    let after_shop = |check: &str| shop(&(sh("total=$(shop) || true") + &sh_with("continues", check)));
    assert_eq!(proofs(&after_shop("test \"$total\" = 108"), &["--program", "shop", "a.md::REQ-1#2"]), "proven");
    assert_eq!(proofs(&after_shop("test -f a.md"), &["--program", "shop", "a.md::REQ-1#2"]), "vacuous");
}
