//! The files of the Claude Code plugin and the Gemini CLI extension. `hosts/` installs them in the hosts.

use crate::kit::*;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::Value;

const SKILL: &str = "skills/write-criteria/SKILL.md";

const RIGHT_SHOP: &str = r#"#!/bin/sh
if [ "$2" -lt 0 ]; then echo "the price is negative" >&2; exit 2; fi
total=$(($2 * 108 / 100))
if [ "$1" = total ]; then echo $total; else echo "total: $total" > receipt.txt; fi
"#;

/// It has each fault that the skill says its examples catch.
const LAZY_SHOP: &str = r#"#!/bin/sh
if [ "$2" -lt 0 ]; then echo "crashed" >&2; exit 2; fi
if [ "$1" = total ]; then echo 108; else touch receipt.txt; fi
"#;

fn packaged(path: &str) -> String {
    std::fs::read_to_string(format!("{}/packaging/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn blocks_of_skill(language: &str) -> Vec<String> {
    let skill = packaged(&format!("claude/{SKILL}"));
    let events: Vec<_> = Parser::new(&skill).collect();
    let body = |pair: &[Event]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), Event::Text(body)] if **info == *language => {
            Some(body.to_string())
        }
        _ => None,
    };
    events.windows(2).filter_map(body).collect()
}

#[test]
fn the_hooks_are_those_that_install_writes() {
    for host in ["claude", "gemini"] {
        let project = Project::new();
        project.ok(&["hook", "install", "--agent", host]);
        assert_eq!(packaged(&format!("{host}/hooks/hooks.json")), project.read(&format!(".{host}/settings.json")));
    }
}

/// Gemini CLI installs a symbolic link as it is, so one to the other folder would lead nowhere.
#[test]
fn the_two_copies_of_the_skill_are_equal() {
    assert_eq!(packaged(&format!("claude/{SKILL}")), packaged(&format!("gemini/{SKILL}")));
}

/// Claude Code takes the commit in its place. Gemini CLI refuses a manifest without one.
#[test]
fn no_manifest_restates_the_version() {
    let manifest = |path: &str| serde_json::from_str::<Value>(&packaged(path)).unwrap();
    assert!(!packaged("../.claude-plugin/marketplace.json").contains("\"version\""));
    assert_eq!(manifest("claude/.claude-plugin/plugin.json").get("version"), None);
    assert_eq!(manifest("gemini/gemini-extension.json")["version"], "0.0.0");
}

#[test]
fn the_skills_examples_fail_until_the_work_is_right() {
    let project = Project::new();
    project.write("shop.spec.md", blocks_of_skill("markdown").concat()).write("specrun.yaml", "path: [bin]\n");
    let [before, after] = <[String; 2]>::try_from(blocks_of_skill("sh")).unwrap();
    let codes = |commands: &str| -> Vec<i32> {
        commands.lines().map(|line| finish(&mut project.command("bash", &["-c", line]), "").code).collect()
    };
    project.write("receipt.txt", "total: 108\n");
    for shop in ["#!/bin/sh\n", LAZY_SHOP] {
        assert_eq!(project.write_program("bin/shop", shop).statuses(), "failed failed failed");
        assert_eq!((codes(&before), codes(&after)[1]), (vec![0, 1], 1));
    }
    assert_eq!(project.write_program("bin/shop", RIGHT_SHOP).statuses(), "passed passed passed");
    assert_eq!(codes(&after), [0, 0]);

    project.replace("shop.spec.md", "grep -qx 'total: 108' receipt.txt\n", "");
    finish(&mut project.command("bash", &["-ec", &after]), "").exits(1).says("vacuous");
}
