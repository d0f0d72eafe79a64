//! What a `tests` check must satisfy.

use crate::model::text::suggest;
use crate::model::{Code, Criterion, Diagnostic, Settings, TestsCheck, name_parts};

pub fn check(check: &TestsCheck, criterion: &Criterion, settings: &Settings) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    // A key that could not be read has been reported.
    if check.selectors.is_empty() && criterion.written.has("tests") {
        let problem = Diagnostic::error(Code::EmptyBody, criterion.line(), "this criterion selects no test");
        let hint = "write one selector on each line; until there is one, use a `yaml criterion` with `pending`";
        problems.push(problem.hint(hint));
    }
    for selector in check.selectors.iter().filter(|selector| name_parts(&selector.text).contains(&"")) {
        let message = format!("the selector `{}` has an empty part", selector.text);
        let problem = Diagnostic::error(Code::InvalidValue, selector.line, message);
        problems.push(problem.hint("write `*` for any text, or remove the separator"));
    }
    let names = || settings.suites.iter().map(|suite| suite.name.as_str());
    // Without the setting, the suites are known only from the project's files.
    let is_unknown = |name: &&str| names().next().is_some() && !name.contains("${") && !names().any(|it| it == *name);
    if let Some(name) = check.suite.as_deref().filter(is_unknown) {
        let message = format!("no suite is named `{name}`");
        let problem = Diagnostic::error(Code::UnknownValue, criterion.line_of("suite"), message);
        problems.push(problem.focus(name).hint(suggest(name, names())));
    }
    // Whoever sets one of these believes that the tests ran with it.
    let texts = || check.selectors.iter().map(|selector| &selector.text).chain(&check.suite);
    let fills_selector = |(name, _): &(String, String)| texts().any(|text| text.contains(&format!("${{{name}}}")));
    let is_idle = |key: &&str| *key != "env" || !criterion.options.env.iter().any(fills_selector);
    for key in ["cwd", "copy", "env"].into_iter().filter(|key| criterion.key_lines.contains_key(key)).filter(is_idle) {
        let message = format!("`{key}` does not reach the suite, which runs once for all criteria");
        let problem = Diagnostic::error(Code::MisplacedKey, criterion.line_of(key), message);
        problems.push(problem.hint("a suite has its own `cwd` and `env`, under the setting `suites`"));
    }
    problems
}
