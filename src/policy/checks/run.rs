//! The rules for a `run`, a script and a program.

use super::idle::{matches_anything, shell_can_fail, takes_anything};
use crate::model::{Class, CriterionOptions, Expectations, RunCheck};
use crate::policy::order::{Edit, tighter_if};

/// Whether these expectations say what is in an output, and not only what is not.
pub fn reads(expected: &Expectations) -> bool {
    !expected.is_empty() && asserts(&Expectations { excludes: Vec::new(), ..expected.clone() })
}

fn asserts(expected: &Expectations) -> bool {
    expected.whole.as_deref().is_some_and(|whole| !takes_anything(whole))
        || !expected.regexes.iter().all(|regex| matches_anything(regex))
        || !Expectations { whole: None, regexes: Vec::new(), ..expected.clone() }.is_empty()
}

pub fn can_fail(check: &RunCheck, options: &CriterionOptions) -> bool {
    check.expects_failure() || shell_can_fail(&check.script.text, true, check.outputs.iter().any(asserts), options)
}

pub fn program_can_fail(check: &RunCheck) -> bool {
    let source = &check.script;
    let is_idle = |line: &str| {
        let printed = ["print(", "console.log("].iter().find_map(|call| line.strip_prefix(call));
        matches!(line, "" | "pass" | "assert True")
            || line.starts_with(['#', '/'])
            || printed.is_some_and(|rest| rest.starts_with(['"', '\'']) && !rest.contains(['(', '{', ',', '%', '+']))
    };
    // No test runner calls a `def test_…`, so a program that only defines functions checks nothing.
    let only_defines = source.text.lines().any(|line| line.starts_with("def "))
        && source.text.lines().all(|line| {
            is_idle(line) || ["def ", "import ", "from ", " ", "\t"].iter().any(|start| line.starts_with(start))
        });
    check.expects_failure() || !(only_defines || source.text.lines().map(str::trim).all(is_idle))
}

pub fn compare(edit: Edit<'_>) -> Option<Class> {
    match edit.key.strip_prefix("stdout").or(edit.key.strip_prefix("stderr")) {
        Some("-contains" | "-excludes" | "-regex") => edit.by_items(),
        Some(_) if edit.old.is_none() || edit.new.is_none() => Some(tighter_if(edit.old.is_none())),
        Some("-json") => super::json::compare(edit.old?, edit.new?),
        _ => Some(Class::Changed),
    }
}
