//! Checks that pass whatever the product does.

use crate::model::{Check, Criterion};
use crate::parse::shell::{Strength, strength};

/// Whether a pattern for a whole output takes any output.
fn takes_anything(expected: &str) -> bool {
    expected.contains("...") && expected.lines().all(|line| matches!(line.trim_end(), "..." | ""))
}

fn matches_anything(regex: &str) -> bool {
    regex::Regex::new(regex).is_ok_and(|regex| ["", "x", "\u{1} 9"].iter().all(|text| regex.is_match(text)))
}

pub fn can_fail(criterion: &Criterion) -> bool {
    let keys = &criterion.keys;
    let pipefail = keys.flag("pipefail").unwrap_or(true);
    let judge = |text: &str, stops: bool, asserts_output: bool| match strength(text, stops, pipefail) {
        Strength::CanFail => true,
        Strength::OutputVaries => asserts_output,
        Strength::Constant => false,
    };
    match &criterion.check {
        Check::Run(script) => {
            let asserts = |(key, value): (&&str, &serde_json::Value)| match key
                .strip_prefix("stdout")
                .or(key.strip_prefix("stderr"))
            {
                Some("") => !takes_anything(value.as_str().unwrap_or_default()),
                Some("-regex") => !keys.list(key).into_iter().all(matches_anything),
                suffix => suffix.is_some(),
            };
            keys.get("exit").is_some_and(|exit| exit != 0) || judge(&script.text, true, keys.0.iter().any(asserts))
        }
        Check::Transcript(steps) => steps.iter().any(|each| {
            // That a command prints nothing says little once `|| true` has swallowed its status.
            let is_muted = each.expected().trim().is_empty() && each.command.text.contains("||");
            each.exit != "0" || judge(&each.command.text, false, !is_muted && !takes_anything(&each.expected()))
        }),
        Check::Program(_, source) => {
            let is_idle = |line: &str| {
                let printed = ["print(", "console.log("].iter().find_map(|call| line.strip_prefix(call));
                matches!(line, "" | "pass" | "assert True")
                    || line.starts_with(['#', '/'])
                    || printed
                        .is_some_and(|rest| rest.starts_with(['"', '\'']) && !rest.contains(['(', '{', ',', '%', '+']))
            };
            // No test runner calls a `def test_…`, so a program that only defines functions checks nothing.
            let only_defines = source.text.lines().any(|line| line.starts_with("def "))
                && source.text.lines().all(|line| {
                    is_idle(line) || ["def ", "import ", "from ", " ", "\t"].iter().any(|start| line.starts_with(start))
                });
            keys.get("exit").is_some_and(|exit| exit != 0)
                || !(only_defines || source.text.lines().map(str::trim).all(is_idle))
        }
        Check::Scan(script) => keys.has("from") || judge(&script.text, true, true),
        Check::Grep => keys.is_set("absent") || !keys.text("grep").is_some_and(matches_anything),
        Check::File => keys.is_set("absent") || !matches!(keys.text("file"), Some("." | "./" | "/")),
        _ => true,
    }
}
