//! `init`, `completions` and `--help`.

use crate::kit::{Project, finish};
use std::os::unix::fs::PermissionsExt;

const PACKAGE: &str = "[package]\nname   = 'tea'  # ours\nedition = \"2024\"\n";

fn with_manifest(text: &str) -> Project {
    let project = Project::new();
    project.write("Cargo.toml", text);
    project
}

#[track_caller]
fn assert_keeps_lines(old: &str, new: &str) {
    let mut lines = new.split_inclusive('\n');
    assert!(old.split_inclusive('\n').all(|line| lines.any(|each| each == line)), "{old:?} became {new:?}");
}

#[test]
fn the_first_spec_passes_and_is_never_overwritten() {
    let project = Project::new();
    project.ok(&["init"]);
    project.ok(&["gate"]).says("2 passed");
    project.write("docs/first.spec.md", "mine").ok(&["init"]).says("is there already");
    assert_eq!(project.read("docs/first.spec.md"), "mine");
}

#[test]
fn a_manifest_keeps_its_formatting() {
    let plain =
        format!("# top\n{PACKAGE}\n[dev-dependencies]\n  z={{version='1'}} # z\n\n[[test]]\nname='a'\n\n# end\n");
    for old in [
        PACKAGE.to_owned(),
        plain.replace('\n', "\r\n"),
        plain.replacen('\n', "\r\n", 2),
        format!("\u{feff}{plain}"),
        plain,
    ] {
        let project = with_manifest(&old);
        project.ok(&["init"]);
        let new = project.read("Cargo.toml");
        assert_keeps_lines(&old, &new);
        assert!(new.contains("specrun = {") && new.contains("harness = false") && !new.contains("autotests"), "{new}");
        assert!(project.read("tests/specs.rs").contains("specrun::harness()"));
        project.ok(&["init"]);
        assert_eq!(project.read("Cargo.toml"), new);
    }
}

#[test]
fn cargo_still_finds_the_tests_of_a_2015_package() {
    let project = with_manifest("[package]\nname = 'tea'\n");
    project.write("src/lib.rs", "").write("tests/older.rs", "").ok(&["init"]);
    let mut command = project.command(env!("CARGO"), &["metadata", "--no-deps", "--offline", "--format-version=1"]);
    finish(&mut command, "").exits(0).says("tests/older.rs").says("tests/specs.rs");
}

#[test]
fn a_manifest_that_cannot_take_the_harness_is_left_alone() {
    for (old, code, words) in [
        (format!("{PACKAGE}[[test]]\nname = 'specs'\n"), 0, "is taken"),
        (format!("{PACKAGE}[[test]]\nname = 'specs'\npath = 'x.rs'\nharness = false\n"), 0, "is taken"),
        ("[workspace]\n".to_owned(), 0, "has no package"),
        ("[package\n".to_owned(), 2, "was left as it is"),
        (PACKAGE.to_owned(), 4, "read-only"),
    ] {
        let project = with_manifest(&old);
        let mode = if code == 4 { 0o444 } else { 0o644 };
        std::fs::set_permissions(project.root.join("Cargo.toml"), PermissionsExt::from_mode(mode)).unwrap();
        project.run(&["init"]).exits(code).says(words);
        assert!(project.read("Cargo.toml") == old && !project.has("tests/specs.rs"), "{old}");
    }
    let project = with_manifest(PACKAGE);
    project.write("tests/specs.rs", "#[test]\nfn calls_specrun() {}\n").ok(&["init"]).says("is taken");
}

#[test]
fn a_prd_gets_one_pending_block_a_requirement_and_keeps_its_lines() {
    for old in [
        "## REQ-1: Pay\n\nBy card.\n\n## REQ-2: Refund\n",
        "## REQ-1: Pay\r\n## REQ-2: Refund\r\n",
        "# Shop\n\n- REQ-1: Pay\n- REQ-2: Refund\n\n# Notes\n",
        "| Id | What |\n|---|---|\n| REQ-1 | Pay |\n| REQ-2 | Refund |\n",
    ] {
        let project = Project::with(old);
        project.ok(&["init", "a.md"]).says("2 pending blocks");
        let (new, ran) = (project.read("a.md"), project.json(&["a.md"]).exits(0));
        assert_keeps_lines(old, &new);
        assert_eq!(ran.each("covers"), [r#"["REQ-1"]"#, r#"["REQ-2"]"#], "{new}");
        assert_eq!(ran.each("status"), ["pending", "pending"]);
        project.ok(&["init", "a.md"]);
        assert_eq!(project.read("a.md"), new);
    }
    for old in ["# No ids\n", "## REQ-1: Pay\n\n```text\nopen\n"] {
        let project = Project::with(old);
        project.run(&["init", "a.md"]).exits(2);
        assert_eq!(project.read("a.md"), old);
    }
}

#[test]
fn bash_completes_a_command_and_help_has_examples() {
    let project = Project::new();
    let script = "eval \"$(specrun completions bash)\"; COMP_WORDS=(specrun ga); COMP_CWORD=1
        _specrun specrun ga specrun; echo \"<${COMPREPLY[*]}>\"";
    finish(&mut project.command("bash", &["-c", script]), "").exits(0).says("<gate>");
    project.run(&["completions", "tea"]).exits(2).says("zsh");
    project.ok(&["--help"]).says("Examples:");
}
