//! The `suites` setting.

use super::values::{self, invalid, keep, mapping, stays_inside};
use super::yaml::Node;
use crate::model::keys::SUITE;
use crate::model::text::{in_filling_order, tidy};
use crate::model::{Diagnostic, Globs, Suite, TestRunner};
use std::path::Path;

/// A suite takes the place of an earlier one of its name.
pub fn apply(suites: &mut Vec<Suite>, node: &Node, problems: &mut Vec<Diagnostic>) {
    for (name, value) in keep(mapping("suites", node), problems).into_iter().flatten() {
        suites.retain(|suite| suite.name != name);
        suites.push(read(name, value, problems));
    }
}

fn read(name: &str, node: &Node, problems: &mut Vec<Diagnostic>) -> Suite {
    let before = problems.len();
    let keys = values::read_all(name, SUITE, node, problems);
    let is_read = problems.len() == before;
    let mut refuse = |key: &str, message: String, hint: &str| {
        problems.push(*invalid(node.get(key).unwrap_or(node), message, hint));
    };
    if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "-_./@".contains(c)) {
        refuse("", format!("`{name}` cannot name a suite"), "use letters, digits, `-` and `_`");
    }
    if is_read && !keys.has("runner") && !keys.has("run") {
        let hint = "give it a `runner`, or a `run` that writes JUnit XML to $SPECRUN_JUNIT";
        refuse("", format!("the suite `{name}` has nothing to run"), hint);
    }
    if keys.has("runner") && keys.has("report") {
        let hint = "specrun finds a runner's report itself; remove `report`, or remove `runner` and state `run`";
        refuse("report", "a suite with a `runner` takes no `report`".to_owned(), hint);
    }
    if let Some(folder) = keys.text("cwd").filter(|folder| !stays_inside(folder)) {
        refuse("cwd", format!("`{folder}` leads outside the root"), "name a folder of the project");
    }
    for (key, globs) in [("files", keys.strings("files")), ("report", Vec::from_iter(keys.string("report")))] {
        if let Err(cause) = Globs::new(&globs) {
            refuse(key, cause, "`**` stands alone between slashes");
        }
    }
    let cwd = keys.text("cwd").map(|folder| tidy(Path::new(folder)).to_string_lossy().into_owned());
    Suite {
        name: name.to_owned(),
        runner: keys.text("runner").and_then(TestRunner::named),
        run: keys.string("run"),
        cwd: cwd.filter(|folder| !folder.is_empty()),
        report: keys.string("report"),
        env: in_filling_order(keys.pairs("env")),
        unset: keys.nulls("env"),
        timeout: keys.duration("timeout"),
        locks: keys.strings("lock"),
        files: keys.strings("files"),
    }
}
