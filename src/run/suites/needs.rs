//! Which suites a criterion needs, and which of their files.

use super::selector::{Selector, filled};
use crate::model::text::tidy;
use crate::model::{Builtin, Check, Globs, Suite, Test, TestRunner};
use crate::project::suites::file_globs;
use crate::sys::files::relative;
use std::collections::BTreeSet;
use std::path::Path;

#[derive(Clone, Debug)]
pub struct Need {
    pub suite: Suite,
    /// As seen from the suite's folder. None for all of it.
    pub files: Option<BTreeSet<String>>,
}

pub fn uses_suites(test: &Test) -> bool {
    let check = &test.criterion.check;
    matches!(check, Check::Tests(_)) || (check.builtin() == Some(Builtin::TestsPass) && test.command.is_none())
}

/// `suites` are those of its spec, and it `uses_suites`.
pub fn of(test: &Test, suites: &[Suite]) -> Vec<Need> {
    let whole = |suite: &Suite| Need { suite: suite.clone(), files: None };
    let Check::Tests(check) = &test.criterion.check else { return suites.iter().map(whole).collect() };
    let name = check.suite.as_ref().map(|name| filled(name, test));
    let suites = suites.iter().filter(|suite| name.as_ref().is_none_or(|name| *name == suite.name));
    let mut needs: Vec<Need> =
        suites.map(|suite| Need { suite: suite.clone(), files: Some(BTreeSet::new()) }).collect();
    for selector in &check.selectors {
        let text = filled(&selector.text, test);
        let first = Selector::new(&text).parts[0];
        let files: Vec<Option<String>> = needs.iter().map(|need| own_file(first, &need.suite, &test.root)).collect();
        let owners = files.iter().flatten().count();
        for (need, file) in needs.iter_mut().zip(files) {
            // Nothing says which files are those of a bare command.
            let may_own_any = need.suite.runner.is_none() && need.suite.files.is_empty();
            match (file, &mut need.files) {
                // A runner fails on a file that its configuration leaves to another.
                (Some(file), Some(files)) if owners == 1 && need.suite.runner.is_some() => drop(files.insert(file)),
                (None, _) if owners > 0 && !may_own_any => {}
                _ => need.files = None,
            }
        }
    }
    needs.retain(|need| need.files.as_ref().is_none_or(|files| !files.is_empty()));
    needs
}

/// The file of this suite that the first part of a selector names, from the suite's folder or from the root.
fn own_file(part: &str, suite: &Suite, root: &Path) -> Option<String> {
    const SCRIPTS: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];
    let ending = Path::new(part).extension()?.to_str()?;
    let is_in_language = match suite.runner {
        None => true,
        Some(TestRunner::Pytest) => ending == "py",
        Some(TestRunner::Vitest | TestRunner::Jest | TestRunner::Node | TestRunner::Playwright) => {
            SCRIPTS.contains(&ending)
        }
        Some(TestRunner::Cargo) => ending == "rs",
        Some(TestRunner::Go) => ending == "go",
        Some(TestRunner::Maven) => ["java", "kt", "groovy", "scala"].contains(&ending),
    };
    let folder = root.join(suite.cwd.as_deref().unwrap_or_default());
    let mut places = [&folder, root].into_iter().map(|base| tidy(&base.join(part)));
    let file = places.find(|file| is_in_language && file.starts_with(&folder) && file.is_file())?;
    Globs::checked(&file_globs(suite)).matches(&relative(&file, root)).then(|| relative(&file, &folder))
}
