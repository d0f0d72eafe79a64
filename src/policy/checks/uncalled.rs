//! Tests that a block defines and nothing calls. No test runner looks into a spec.

use crate::model::Script;
use crate::model::text::names_in;

/// These find tests by themselves.
const FINDERS: [&str; 7] = ["main(", "globals()", "locals()", "Runner", "declare -F", "compgen", "shunit"];

/// The name of the first, and its line.
pub fn uncalled_test(script: &Script) -> Option<(&str, usize)> {
    if !script.text.contains("est")
        || FINDERS.iter().any(|finder| script.text.contains(finder) && !script.text.contains(&format!("def {finder}")))
    {
        return None;
    }
    script.text.lines().zip(script.line..).find_map(|(line, number)| {
        let line = line.trim_start().trim_start_matches("async ");
        let defined = line.strip_prefix("def ").or(line.strip_prefix("function "));
        let name = names_in(defined.unwrap_or(line)).next()?;
        let is_shell_function = line.strip_prefix(name).is_some_and(|rest| rest.replace(' ', "").starts_with("(){"));
        let is_test =
            name.strip_prefix("test").is_some_and(|rest| rest.starts_with(|c: char| c == '_' || c.is_uppercase()));
        let is_alone = || names_in(&script.text).filter(|other| *other == name).count() == 1;
        ((defined.is_some() || is_shell_function) && is_test && is_alone()).then_some((name, number))
    })
}
