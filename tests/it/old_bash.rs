//! An old bash gives no false pass.

use crate::kit::*;

/// Scripts that must fail, each of which some old bash lets pass.
const FAILING: [&str; 8] = [
    "for i in 1; do [[ a == b ]]; true; done",
    "f() { (( 0 )); true; }\nf",
    "(false; true)",
    "for i in 1; do while read x; do :; done <missing; true; done",
    "f() { { echo a; } >missing/a; echo b; }\nf",
    "x=$(false; echo)",
    "f() { false; true; }\nx=$(f)",
    "eval 'x=$(false; echo)'",
];

fn spec() -> String {
    let sound =
        [sh("[[ a == a ]]\nx=$(echo a | cat)\nfor i in 1; do test $x = a; done"), console("$ ! grep x /dev/null")];
    FAILING.map(sh).concat() + &sound.concat()
}

/// The system's bash, which says that it is this version.
fn disguise(project: &Project, version: &str) {
    let real = finish(&mut project.command("bash", &["-c", "echo $BASH"]), "").stdout;
    let script = format!(
        "#!/bin/sh\n[ \"$1\" != --version ] || exec echo 'GNU bash, version {version}(1)-release'\n\
         BASH_ENV=\"$0.start\" exec {} \"$@\"\n",
        real.trim()
    );
    project.write_program("old/bash", &script).write("old/bash.start", format!("BASH_VERSION={version}"));
}

#[test]
fn what_an_old_bash_cannot_guard_is_an_error() {
    for (version, expected) in [
        ("3.2.57", "error error error error error error error error passed passed"),
        ("4.2.46", "failed failed failed failed failed error error error passed passed"),
        ("4.4.18", "failed failed failed failed failed failed failed failed passed passed"),
    ] {
        let project = Project::with(&spec());
        disguise(&project, version);
        let ran = project.write("specrun.yaml", "shell: old/bash\n").json(&[]);
        assert_eq!(ran.each("status").join(" "), expected, "{version}");
        assert_eq!(ran.stdout.contains("brew install bash"), expected.contains("error"));
    }
}

#[test]
fn a_newer_bash_is_preferred_unless_the_settings_name_one() {
    let project = Project::with(&sh("[[ $BASH_VERSION != 3.* ]]"));
    disguise(&project, "3.2.57");
    project.write("specrun.yaml", "path: [old]\n").ok(&[]);
    project.write("specrun.yaml", "path: [old]\nshell: bash\n").run(&[]).exits(1);
}

#[test]
#[ignore = "needs an older bash on PATH, as `old-bash`"]
fn a_real_older_bash_passes_only_what_is_sound() {
    let nested = sh("true\nspecrun inner/b.md");
    let project = Project::with(&(spec() + &nested + &sh("x=1") + &sh_with("continues", "test $x = 1")));
    project.write("specrun.yaml", "shell: old-bash\n").write("inner/b.md", sh("test -f a.md; true"));
    let statuses = project.json(&["a.md"]).each("status");
    let (failing, sound) = statuses.split_at(FAILING.len());
    assert!(failing.iter().all(|status| status == "failed" || status == "error"), "{statuses:?}");
    assert_eq!(sound, ["passed"; 5]);
}
