//! Tests that live inside source files. To put those back would put the code back too.

use crate::model::{Result, Suite, TestRunner, encoding};
use crate::ops::baseline::earlier::Earlier;
use crate::ops::baseline::suite_files::{SuiteFiles, is_work, listed};
use crate::project::Project;
use crate::tools::differences::Content;
use regex::Regex;
use std::sync::LazyLock;

/// The names of the tests in a source file.
fn tests_in(runner: TestRunner, text: &str) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"#\[(?:\w+::)?(?:rs)?test\b[^;{]*?\bfn\s+(\w+)",
            r"(?m)^\s*//[/!] *```",
            r"(?m)^\s*>>> ",
            r#"\b(?:it|test)\(\s*["'`]([^"'`\n]+)"#,
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let [rust, rust_doctest, python_doctest, script] = &*PATTERNS;
    let named = |pattern: &Regex| pattern.captures_iter(text).map(|found| found[1].to_owned()).collect::<Vec<_>>();
    let doctests = |pattern: &Regex| Vec::from_iter(pattern.is_match(text).then(|| "doctests".to_owned()));
    match runner {
        TestRunner::Cargo => [named(rust), doctests(rust_doctest)].concat(),
        TestRunner::Pytest => doctests(python_doctest),
        TestRunner::Vitest if text.contains("import.meta.vitest") => named(script),
        _ => Vec::new(),
    }
}

/// Names the changed source files that had tests of this suite.
pub fn note(project: &Project, earlier: &Earlier, suite: &Suite) -> Result<Option<String>> {
    let (runner, endings): (_, &[&str]) = match suite.runner {
        Some(runner @ TestRunner::Cargo) => (runner, &[".rs"]),
        Some(runner @ TestRunner::Pytest) => (runner, &[".py"]),
        Some(runner @ TestRunner::Vitest) => (runner, &["js", "jsx", "ts", "tsx"]),
        _ => return Ok(None),
    };
    let (files, folder) = (SuiteFiles::new(project, suite), project.location_of(suite.cwd.as_deref().unwrap_or(".")));
    let is_source = |path: &&String| {
        endings.iter().any(|ending| path.ends_with(ending))
            && project.location_of(path).starts_with(&folder)
            && is_work(project, path)
            && !files.holds(path)
    };
    let mut found = Vec::new();
    for path in earlier.changed.iter().filter(is_source) {
        if let Some(Content::File { bytes, .. }) = earlier.content(path)? {
            let tests = tests_in(runner, &encoding::decode(&bytes).text);
            found.extend((!tests.is_empty()).then(|| format!("{path} ({})", listed(tests))));
        }
    }
    Ok((!found.is_empty()).then(|| {
        format!("Tests inside source files cannot be put back, so review any edit to these: {}.", found.join("; "))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_are_found_in_each_language() {
        let rust = "/// ```\nfn code() {}\n#[cfg(test)]\nmod tests {\n#[test]\n#[ignore]\nfn a() {}\n#[tokio::test]\nasync fn b() {}}";
        assert_eq!(tests_in(TestRunner::Cargo, rust), ["a", "b", "doctests"]);
        assert_eq!(tests_in(TestRunner::Pytest, "def a():\n    '''\n    >>> a()\n"), ["doctests"]);
        assert_eq!(tests_in(TestRunner::Vitest, "if (import.meta.vitest) { it('adds up', f) }"), ["adds up"]);
        assert!(tests_in(TestRunner::Vitest, "pattern.test('text')").is_empty());
    }
}
