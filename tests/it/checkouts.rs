//! Real repositories: submodules, another owner, partial clones and sparse checkouts.

use crate::kit::*;
use crate::repo::*;

const BASE: [&str; 2] = ["--base", "main"];

fn with_library() -> (Project, Project) {
    let (project, library) = (Project::new(), Project::new());
    library.write_program("check", "#!/bin/sh\ntest -f answer\n").write("check.md", sh("false")).commit("first");
    library.write(".gitignore", "check.md\n").commit("ignores a file that it tracks");
    project.write("specrun.yaml", "protect: [library]\n").write("answer", "").write("a.md", ANCHOR).commit("first");
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", library.root.to_str().unwrap(), "library"]);
    project.write("a.md", ANCHOR.to_owned() + &needs("answer", "")).commit("second").branch("work");
    (project, library)
}

fn commit_in_library(project: &Project) {
    project.git(&["-C", "library", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qam", "more"]);
    project.commit("moves the library");
}

/// A clone of `origin`, whose branch `work` is checked out, with these options.
fn clone(origin: &Project, options: &[&str]) -> Project {
    let project = Project::new();
    origin.git(&["config", "uploadpack.allowFilter", "true"]);
    project.git(&[&["clone", "-q"], options, &[&format!("file://{}", origin.root.display()), "."]].concat());
    project.git(&["branch", "main", "origin/main"]);
    project
}

#[test]
fn a_protected_submodule_is_compared_file_by_file() {
    let (project, _library) = with_library();
    assert_eq!(project.left(&BASE), "accept");
    project.replace("library/check", "test -f answer", "true");
    assert_eq!(project.left(&BASE), "block: library/check");
    commit_in_library(&project);
    assert_eq!(project.left(&BASE), "block: library/check");
    project.git(&["submodule", "deinit", "-f", "library"]);
    project.run(&["gate", "--base", "main"]).exits(2).says("git submodule update --init");
    project.git(&["checkout", "-q", "main"]);
    assert_eq!(project.left(&BASE), "accept");
    project.write("specrun.yaml", "out-of-scope: [library/c*]\n").commit("forbids").branch("other");
    project.git(&["merge", "-q", "--no-edit", "work"]);
    project.run(&["gate", "--base", "main"]).exits(2).says("git submodule update --init");
}

#[test]
fn prove_has_a_submodule_as_it_was_at_the_base() {
    let (project, _library) = with_library();
    project.write("specrun.yaml", "");
    let proofs = || project.json(&["prove", "--base", "main", "b.md"]).each("proof");
    project.write("b.md", sh("library/check"));
    assert_eq!(proofs(), ["vacuous"]);
    project.write("b.md", sh("grep -q true library/check")).replace("library/check", "test -f answer", "true");
    commit_in_library(&project);
    assert_eq!(proofs(), ["proven"]);
}

#[test]
fn a_repository_of_another_owner_is_named_as_such() {
    let project = Project::with(&(ANCHOR.to_owned() + &sh("test -f a.md")));
    project.commit("first").branch("work").write("b.md", sh("test -f new")).write("new", "");
    let settings = project.outside("gitconfig");
    let run = |arguments: &[&str]| {
        let mut command = project.command(SPECRUN, arguments);
        command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").env("GIT_CONFIG_NOSYSTEM", "1");
        finish(command.env("GIT_CONFIG_GLOBAL", &settings), "")
    };
    run(&["gate", "--base", "main"]).exits(2).says("dubious ownership").says("--add safe.directory '");
    run(&["gate"]).exits(0).says("dubious ownership");
    project.git(&["config", "--file", settings.to_str().unwrap(), "safe.directory", project.root.to_str().unwrap()]);
    run(&["gate", "--base", "main"]).exits(0);
    assert_eq!(run(&["prove", "--base", "main", "b.md", "--format=json"]).each("proof"), ["proven"]);
}

#[test]
fn a_blobless_clone_fetches_the_base_or_says_that_it_cannot() {
    let origin = Project::with(&[ANCHOR, &needs("kept", ""), &needs("dropped", "")].concat());
    origin.write("kept", "").write("tool", "old").commit("first").branch("work");
    let new = sh_with("id=new", "grep -q new tool");
    origin.write("a.md", [ANCHOR, &needs("kept", ""), &new].concat()).write("tool", "new").commit("second");
    let blobless = || clone(&origin, &["--filter=blob:none"]);
    let run = |project: &Project, arguments: &[&str]| {
        finish(project.command(SPECRUN, &[arguments, &BASE].concat()).env_remove("GIT_NO_LAZY_FETCH"), "")
    };
    run(&blobless(), &["gate"]).exits(3).says("the criterion was removed");
    assert_eq!(run(&blobless(), &["prove", "a.md::new", "--format=json"]).each("proof"), ["proven"]);
    let cut_off = blobless();
    cut_off.git(&["remote", "set-url", "origin", cut_off.outside("gone").to_str().unwrap()]);
    for command in ["gate", "diff", "prove"] {
        run(&cut_off, &[command]).exits(4).says("this partial clone lacks files of an earlier commit");
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_neither_removed_nor_passed_over() {
    let origin = Project::new();
    origin.write("specrun.yaml", "").write("web/a.md", ANCHOR.to_owned() + &sh("test -f web/a.md"));
    origin.write("api/b.md", ANCHOR.to_owned() + &sh("false")).commit("first").branch("work");
    for options in [&["--sparse"][..], &["--sparse", "--filter=blob:none"]] {
        let project = clone(&origin, options);
        project.git(&["sparse-checkout", "add", "web"]);
        project.ok(&[]).says("this sparse checkout leaves out 1 markdown file");
        project.run(&["gate", "--base", "main"]).exits(2).says("git sparse-checkout add api");
        assert_eq!(project.left(&["web", "--base", "main"]), "accept");
        project.write("web/new", "").write("web/c.md", sh("test -f web/new"));
        assert_eq!(project.json(&["prove", "web/c.md", "--base", "main"]).each("proof"), ["proven"]);
    }
}
