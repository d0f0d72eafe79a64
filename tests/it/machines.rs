//! Real machines: stray and closed files, little memory and a full disk.

use crate::kit::*;
use crate::repo::*;
use std::os::unix::fs::{PermissionsExt, symlink};

const APPLE_DOUBLE: &[u8] = b"\0\x05\x16\x07\0\x02\0\0Mac OS X\xff";

/// Runs specrun after a command that limits what its shell may use.
fn limited(project: &Project, limit: &str, arguments: &[&str]) -> Ran {
    let script = format!("{limit}; exec specrun \"$@\"");
    finish(&mut project.command("bash", &[&["-c", &script, "bash"], arguments].concat()), "")
}

/// Runs specrun bound by permissions, which root is not.
fn unprivileged(project: &Project, arguments: &[&str]) -> Ran {
    let dropping = ["--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all", SPECRUN];
    match rustix::process::geteuid().is_root() {
        true => finish(&mut project.command("setpriv", &[&dropping, arguments].concat()), ""),
        false => project.run(arguments),
    }
}

fn set_mode(project: &Project, path: &str, mode: u32) {
    std::fs::set_permissions(project.root.join(path), std::fs::Permissions::from_mode(mode)).unwrap();
}

#[test]
fn what_emacs_and_macos_leave_behind_changes_nothing() {
    for in_git in [false, true] {
        let project = Project::with(&format!("{ANCHOR}{}{}", sh("test -f a.md"), judged("agent", "id: j")));
        project.write("specrun.yaml", "protect: [tests]\nscope: [src]\n").write("tests/a", "").write("src/a", "");
        let base: &[&str] = if in_git { &["--base", "main"] } else { &[] };
        if in_git {
            project.commit("first").branch("work");
        }
        project.attest("j", "pass", &[]).exits(0);
        for folder in ["", "src/", "tests/"] {
            project.write(&format!("{folder}._b.spec.md"), APPLE_DOUBLE);
            symlink("ada@laptop.4242:1700000000", project.root.join(format!("{folder}.#b.spec.md"))).unwrap();
        }
        assert_eq!(project.left(base), "accept");
        project.write("src/._hidden/code", "");
        assert_eq!(project.left(base), "revise: a.md::j");
        project.write("_b.spec.md", APPLE_DOUBLE).run(&["gate"]).exits(2);
    }
}

#[test]
fn a_closed_folder_is_a_warning_unless_git_knows_of_markdown_in_it() {
    let project = Project::with(&(ANCHOR.to_owned() + &sh("test -f a.md")));
    project.write("more/b.md", sh("false")).commit("first").write("volume/data", "");
    set_mode(&project, "more", 0);
    unprivileged(&project, &[]).exits(4).says("more/b.md");
    set_mode(&project, "more", 0o755);
    project.remove("more").commit("second");
    set_mode(&project, "volume", 0);
    for command in ["run", "gate"] {
        assert_eq!(
            unprivileged(&project, &[command, "--format", "json"]).exits(0).diagnostics("warning"),
            ["unreadable"]
        );
    }
    unprivileged(&project, &["volume"]).exits(4);
    set_mode(&project, "volume", 0o755);
}

#[test]
fn a_failed_read_never_counts_as_content() {
    let project = Project::with(&format!("{ANCHOR}{}{}", needs("data", ""), judged("agent", "id: j\ninputs: [data]")));
    project.write("specrun.yaml", "protect: [data]\n").write("data", "one").commit("first").branch("work");
    set_mode(&project, "data", 0);
    unprivileged(&project, &["attest", "a.md::j", "pass", "--as", "agent", "--detail", DETAIL]).exits(4).says("data");
    unprivileged(&project, &["diff", "--base", "main"]).exits(4).says("cannot read");
    assert_eq!(project.records(), [""; 0]);
}

#[test]
fn a_file_larger_than_memory_has_a_fingerprint() {
    let project = Project::with(&format!("{ANCHOR}{}{}", needs("data", ""), judged("agent", "id: j\ninputs: [data]")));
    let data = std::fs::File::create(project.root.join("data")).unwrap();
    data.set_len(70 << 20).unwrap();
    let in_little = |arguments: &[&str]| limited(&project, "ulimit -d 60000", arguments);
    in_little(&["attest", "a.md::j", "pass", "--as", "agent", "--detail", DETAIL]).exits(0);
    std::os::unix::fs::FileExt::write_all_at(&data, b"x", 69 << 20).unwrap();
    in_little(&["gate"]).exits(1).says("stale");
}

#[test]
fn a_protected_file_that_git_cannot_hand_over_is_still_compared() {
    let project = Project::with(&(ANCHOR.to_owned() + &needs("data", "")));
    let data = std::fs::File::create(project.root.join("data")).unwrap();
    data.set_len(65 << 20).unwrap();
    project.write("specrun.yaml", "protect: [data]\n").commit("first");
    assert_eq!(project.left(&["--base", "main"]), "accept");
    std::os::unix::fs::FileExt::write_all_at(&data, b"x", 64 << 20).unwrap();
    project.git(&["update-index", "--assume-unchanged", "data"]);
    assert_eq!(project.left(&["--base", "main"]), "block: data");
}

#[test]
fn many_short_lines_that_differ_take_little_memory() {
    let command = "yes | head -c 4000000";
    let keys = ["stdout: n", "stdout-unordered: [n]", "stdout-contains: n", "stdout: \"y (re*)\\nn\""];
    let specs = keys.map(|key| yaml(&format!("run: {command}\n{key}")));
    for spec in [console(&format!("$ {command}\nn"))].iter().chain(&specs) {
        let ran = limited(&Project::with(spec), "ulimit -d 60000", &["--format", "json"]).exits(1);
        assert_eq!(ran.each("status"), ["failed"], "{spec}");
    }
    let spec = console(&format!("$ {command}\nn"));
    let project = Project::with(&spec);
    project.run(&["--update"]).exits(1).says("⋮ 1999960 more lines").says("not updated");
    assert_eq!(project.read("a.md"), spec);
}

#[test]
fn a_full_disk_leaves_neither_half_a_report_nor_the_old_one() {
    let project = Project::with(&sh("test -f a.md").repeat(40));
    project.ok(&["--report", "json=out/r.json"]);
    limited(&project, "trap '' XFSZ; ulimit -f 2", &["--report", "json=out/r.json"]).exits(4).says("out/r.json");
    assert_eq!(std::fs::read_dir(project.root.join("out")).unwrap().count(), 0);
}

#[test]
fn a_report_empties_no_log_and_reaches_no_spec_through_a_link() {
    let project = Project::with(&sh("test -f a.md"));
    project.write("specrun.yaml", "").write("log", "earlier\n").ok(&["--record"]);
    limited(&project, "exec >>log 3>>log", &["-q", "--report=junit=/dev/stdout", "--report=json=/dev/fd/3"]).exits(0);
    let log = project.read("log");
    assert!(log.starts_with("earlier\n1 passed") && log.contains("</testsuites>\n{"), "{log}");
    for (place, target) in ["a.md", "specrun.yaml", &project.records()[0]].into_iter().enumerate() {
        let before = project.read(target);
        symlink(target, project.root.join(format!("{place}.xml"))).unwrap();
        project.run(&[&format!("--report=junit={place}.xml")]).exits(2);
        assert_eq!(project.read(target), before);
    }
}

#[test]
fn null_unsets_a_variable() {
    let unset = "run: test -z \"${PAGER+set}\"";
    let spec = [
        yaml(&format!("env: {{ PAGER: null }}\n{unset}")),
        yaml("env: { PAGER: ~ }\nrun: printenv PAGER\nexit: 1"),
        yaml("env: { PAGER: 'null' }\nrun: test $PAGER = null"),
        yaml(unset),
        sh("export PAGER=more"),
        yaml(&format!("continues: true\nenv: {{ PAGER: null }}\n{unset}")),
    ];
    let project = Project::with(&spec.concat());
    let statuses = || finish(project.command(SPECRUN, &["--format", "json"]).env("PAGER", "less"), "").each("status");
    assert_eq!(statuses().join(" "), "passed passed passed failed passed passed");
    project.write("specrun.yaml", "defaults: { env: { PAGER: null } }\n");
    assert_eq!(statuses().join(" "), "passed passed passed passed passed passed");
}
