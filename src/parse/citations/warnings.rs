//! What is said about a citation that links nothing.

use super::mentions::Mention;
use super::outline::Reason;
use crate::model::{Code, Diagnostic};
use std::collections::HashSet;

/// With the reason for which it is unclear, if it is not unknown.
pub type Warning = (Option<Reason>, Diagnostic);

/// In the file's order. Which feature a file is about is asked only once.
pub fn sorted(mut warnings: Vec<Warning>) -> Vec<Diagnostic> {
    warnings.sort_by_key(|(_, problem)| problem.line);
    let (mut seen, mut has_asked) = (HashSet::new(), false);
    warnings.retain(|(reason, problem)| match reason {
        Some(Reason::Documents | Reason::Feature) => !std::mem::replace(&mut has_asked, true),
        _ => seen.insert((problem.line, problem.message.clone())),
    });
    warnings.into_iter().map(|(_, problem)| problem).collect()
}

pub fn unknown(mention: &Mention) -> Warning {
    let Mention { written, key, line, .. } = mention;
    let is_list = written.contains([',', '&']) || written.contains(" and ");
    let message = match key.rsplit(' ').next().filter(|_| is_list) {
        Some(number) => format!("`{number}` in `{written}` is cited, but not defined"),
        None => format!("`{written}` is cited, but not defined"),
    };
    let hint = "correct the citation, or define the id; `specrun list` shows the ids and statements";
    (None, Diagnostic::warning(Code::UnknownCitation, *line, message).focus(written).hint(hint))
}

pub fn unsure(written: &str, line: usize, reason: Reason) -> Warning {
    let in_title = "if a test checks it, cite it in that test's name, its title or the comment above it";
    let (cause, hint) = match reason {
        Reason::Data => ("it looks like a test's data", in_title),
        Reason::CommentedOut => ("its test is commented out", "restore the test, or remove the comment"),
        Reason::Loose => ("it stands at no test", in_title),
        Reason::Hedged => ("the words around it say that this test may not check it", in_title),
        Reason::Unnamed => ("its test gets its name where the helper or class is used", "write the selector by hand"),
        Reason::Numbers => ("its numbers are not clearly one id or a range of known ids", "write each id in full"),
        Reason::Wording => ("it may be ordinary words of the name", "put the id at the start of the name"),
        Reason::Stories => ("it may be a criterion of several requirements", "name one, as in `Story 1.2 AC #2`"),
        Reason::Documents => (
            "several documents have such ids",
            "write `Feature: NAME` in the test's file, or name that very file as a PATH",
        ),
        Reason::Feature => ("its test names another feature", "after `Feature:`, write the name of the spec's folder"),
        Reason::Listed => ("each test below it cites another id of the list", in_title),
    };
    let problem = Diagnostic::warning(Code::UnclearCitation, line, format!("`{written}` was not linked: {cause}"));
    (Some(reason), problem.focus(written).hint(hint))
}
