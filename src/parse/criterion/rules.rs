//! What the keys of one criterion must satisfy together.

use crate::model::text::substitute;
use crate::model::{Check, Code, Criterion, Diagnostic, Globs};
use crate::parse::values::{check_regex, is_json_pointer, stays_inside};
use std::collections::BTreeSet;

pub fn check(criterion: &mut Criterion, problems: &mut Vec<Diagnostic>) {
    fill_rows(criterion);
    super::terminal::check(criterion, problems);
    let keys = &criterion.written;
    let mut refuse = |key: &str, message: String, hint: &str| {
        problems.push(Diagnostic::error(Code::InvalidValue, criterion.line_of(key), message).hint(hint));
    };
    if let Some(folder) = keys.text("copy").filter(|folder| !stays_inside(folder)) {
        refuse("copy", format!("`{folder}` leads outside the root"), "name a folder of the project");
    }
    if keys.number("weight").is_some_and(|weight| weight < 0.0) {
        refuse("weight", "`weight` is below 0".to_owned(), "a failure cannot raise the score");
    }
    if keys.is_set("absent") && keys.has("min-bytes") {
        refuse("min-bytes", "a file that is absent has no size".to_owned(), "remove `absent` or `min-bytes`");
    }
    if let Err(cause) = Globs::new(&criterion.options.inputs) {
        refuse("inputs", cause, "`**` stands alone between slashes");
    }
    if let Err(cause) = Globs::new(&criterion.options.artifacts) {
        refuse("artifacts", cause, "`**` stands alone between slashes");
    }
    if let Some(score) = keys.text("score").filter(|score| !is_json_pointer(score)) {
        let groups =
            regex::Regex::new(&substitute(score, |_| Some("x".to_owned()))).map(|regex| regex.captures_len() - 1);
        let cause = check_regex(score)
            .err()
            .or(groups.ok().filter(|groups| *groups != 1).map(|groups| format!("it has {groups} groups")));
        if let Some(cause) = cause {
            refuse(
                "score",
                format!("`score` is wrong: {cause}"),
                r"put one group around the number, as in `total (\d+)`, or write a JSON pointer",
            );
        }
    }
    let bounds = ["min", "max"].map(|key| keys.get(key).and_then(serde_json::Value::as_f64));
    if matches!(bounds, [Some(min), Some(max)] if min > max) {
        refuse("max", "`max` is below `min`".to_owned(), "no number could pass");
    }
    // A named check may get its `min` from the number after its name.
    let is_unbounded = !["min", "max"].iter().any(|key| keys.has(key) || criterion.key_lines.contains_key(key));
    if matches!(criterion.check, Check::Scan(_)) && is_unbounded && criterion.is_fenced() {
        refuse("scan", "this scan has no bound, so any number would pass".to_owned(), "add `min` or `max`");
    }
}

pub fn blank_page(criterion: &Criterion) -> Option<Diagnostic> {
    let Check::Browser(journey) = &criterion.check else { return None };
    super::browser::passes_on_blank_page(journey).then(|| {
        Diagnostic::error(
            Code::Browser,
            criterion.line(),
            "this journey sees nothing that a blank page lacks".to_owned(),
        )
        .hint("add a step such as `see heading \"Notes\"`; steps that only prepare go in a `browser setup`")
    })
}

/// A row that leaves out a column has it empty, unless `env` gives it a value.
fn fill_rows(criterion: &mut Criterion) {
    let mut columns: BTreeSet<String> =
        criterion.cases.iter().flat_map(|case| &case.variables).map(|(name, _)| name.clone()).collect();
    columns.retain(|column| !criterion.options.env.iter().any(|(name, _)| name == column));
    for case in &mut criterion.cases {
        let missing: Vec<&String> =
            columns.iter().filter(|column| !case.variables.iter().any(|(name, _)| name == *column)).collect();
        case.variables.extend(missing.into_iter().map(|column| (column.clone(), String::new())));
    }
}
