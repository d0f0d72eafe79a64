//! Which test suites a project has, and which files make up each.

use crate::model::{Settings, Suite, TestRunner, encoding};
use serde_json::Value;
use std::path::Path;

const PYTHON: [&str; 8] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pytest.ini",
    "pytest.toml",
    "tox.ini",
    "requirements.txt",
    "conftest.py",
];
const SCRIPTS: &str = "{js,jsx,cjs,mjs,ts,tsx,cts,mts}";

/// The stated suites, or else those of the toolchains at the root, each named after its runner.
pub fn suites_of(settings: &Settings, root: &Path) -> Vec<Suite> {
    if !settings.suites.is_empty() {
        return settings.suites.clone();
    }
    let has = |name: &str| root.join(name).is_file();
    let holds = |folder: &str, is_wanted: &dyn Fn(&str) -> bool| {
        let mut entries = std::fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        entries.any(|entry| is_wanted(&entry.file_name().to_string_lossy()))
    };
    let text = |name: &str| encoding::decode(&std::fs::read(root.join(name)).unwrap_or_default()).text.into_owned();
    let mut found: Vec<(TestRunner, Option<String>)> = Vec::new();
    found.extend(has("Cargo.toml").then_some((TestRunner::Cargo, None)));
    found.extend((has("go.mod") || has("go.work")).then_some((TestRunner::Go, None)));
    found.extend(has("pom.xml").then_some((TestRunner::Maven, None)));
    let is_configured = |runner: &str| holds("", &|name| name.starts_with(&format!("{runner}.config.")));
    found.extend(of_package(&serde_json::from_str(&text("package.json")).unwrap_or_default(), &is_configured));

    // Beside another toolchain, a pyproject.toml may only package the program or set up a linter.
    let is_test = |name: &str| name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"));
    let has_tests = ["", "tests", "test"].iter().any(|folder| holds(folder, &is_test));
    let is_named =
        |name: &&str| has(name) && (found.is_empty() || name.contains("test") || text(name).contains("pytest"));
    if has_tests || PYTHON.iter().any(is_named) {
        found.push((TestRunner::Pytest, None));
    }
    let suite = |(runner, run): (TestRunner, _)| Suite {
        name: runner.name().to_owned(),
        runner: Some(runner),
        run,
        ..Suite::default()
    };
    found.into_iter().map(suite).collect()
}

/// The runners that a package.json uses. Its `test` script is the `run` of the one that it ends with.
fn of_package(manifest: &Value, is_configured: &dyn Fn(&str) -> bool) -> Vec<(TestRunner, Option<String>)> {
    let script = manifest["scripts"]["test"].as_str().unwrap_or_default().trim();
    let last: Vec<&str> = script.rsplit(['&', ';', '|']).next().unwrap_or_default().split_whitespace().collect();
    let calls =
        |program: &str| last.iter().any(|word| word.trim_end_matches(".js").rsplit('/').next() == Some(program));
    let needs = |name: &str| ["dependencies", "devDependencies"].iter().any(|kind| manifest[kind][name].is_string());
    let has_hooks = manifest["scripts"]["pretest"].is_string();
    let is_plain = !has_hooks && ["vitest", "vitest run", "jest", "playwright test", "node --test"].contains(&script);
    let is_jest = calls("jest") || (calls("test") && (calls("react-scripts") || calls("craco")));
    let runners = [
        (TestRunner::Vitest, calls("vitest"), needs("vitest") || is_configured("vitest")),
        (TestRunner::Jest, is_jest, needs("jest") || is_configured("jest") || manifest["jest"].is_object()),
        (
            TestRunner::Node,
            calls("--test") && !calls("--watch"),
            script.split_whitespace().any(|word| word == "--test"),
        ),
        (TestRunner::Playwright, calls("playwright") && calls("test"), is_configured("playwright")),
    ];
    // Vitest and Jest would each take the other's files.
    let is_scripted = runners[..3].iter().any(|(_, is_called, _)| *is_called);
    let is_used = |(runner, is_called, is_present): &&(TestRunner, bool, bool)| {
        *is_called || (*is_present && (!is_scripted || *runner == TestRunner::Playwright))
    };
    let run = |is_called: bool| (is_called && !is_plain).then(|| "npm test".to_owned());
    let mut found: Vec<_> =
        runners.iter().filter(is_used).map(|(runner, is_called, _)| (*runner, run(*is_called))).collect();
    if found.is_empty() && manifest.is_object() && script.is_empty() && manifest["workspaces"].is_null() {
        found.extend(needs("@playwright/test").then_some((TestRunner::Playwright, None)));
    }
    found
}

/// Globs, from the root, of the suite's tests and of all that can skip or deselect one.
pub fn file_globs(suite: &Suite) -> Vec<String> {
    let Some(runner) = suite.runner.filter(|_| suite.files.is_empty()) else { return suite.files.clone() };
    let scripts = |own: &[&str]| -> Vec<String> {
        let shared = [
            "**/*.{test,spec}.*",
            "**/{test,tests,__tests__,__mocks__,__snapshots__,__fixtures__}/**",
            "**/package.json",
            "**/{setupTests,setup-tests,test-setup,test.setup}.JS",
        ];
        shared.iter().chain(own).map(|glob| glob.replace("JS", SCRIPTS)).collect()
    };
    let plain = |globs: &[&str]| globs.iter().map(|glob| (*glob).to_owned()).collect();
    let globs: Vec<String> = match runner {
        TestRunner::Pytest => plain(&[
            "**/{test_*,*_test,tests,conftest}.py",
            "**/{test,tests,__snapshots__}/**",
            "**/{pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,pyproject.toml,tox.ini,setup.cfg}",
        ]),
        TestRunner::Vitest => scripts(&["**/vitest.*", "**/vite.config.*"]),
        TestRunner::Jest => scripts(&["**/jest.*", "**/{test,spec}.JS"]),
        TestRunner::Node => scripts(&["**/{test,test-*,*-test,*_test}.JS", "**/node.config.json"]),
        TestRunner::Playwright => {
            scripts(&["**/playwright*.config.*", "**/e2e/**", "**/*-snapshots/**", "**/*{.,-}{setup,teardown}.JS"])
        }
        TestRunner::Cargo => {
            plain(&["**/tests/**", "**/{tests,*_tests}.rs", "**/*.snap", "**/Cargo.toml", "**/.cargo/config{,.toml}"])
        }
        TestRunner::Go => plain(&["**/*_test.go", "**/testdata/**", "go.work"]),
        TestRunner::Maven => plain(&["**/src/test/**", "**/pom.xml", ".mvn/**"]),
    };
    let cwd = crate::model::text::tidy(Path::new(suite.cwd.as_deref().unwrap_or_default()));
    let above = cwd.ancestors().skip(1).filter(|_| runner == TestRunner::Pytest);
    // pytest also reads the configuration of the folders above its own.
    let above = above.map(|folder| (folder, "{conftest.py,pytest.ini,pytest.toml,pyproject.toml,tox.ini,setup.cfg}"));
    let below = |(folder, glob): (&Path, &str)| match glob::Pattern::escape(&folder.to_string_lossy()) {
        folder if folder.is_empty() => glob.to_owned(),
        folder => format!("{folder}/{glob}"),
    };
    globs.iter().map(|glob| (cwd.as_path(), glob.as_str())).chain(above).map(below).collect()
}

/// Whether tests may live inside the product's own files, where the gate cannot put them back: Rust's unit tests and
/// doctests, Python's doctests and Vitest's in-source tests.
pub fn has_inline_tests(suite: &Suite) -> bool {
    matches!(suite.runner, Some(TestRunner::Cargo | TestRunner::Pytest | TestRunner::Vitest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Globs;

    #[track_caller]
    fn check(files: &[(&str, &str)], expected: &[&str]) {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            std::fs::write(root.path().join(name), text).unwrap();
        }
        let shown = |suite: Suite| suite.name + &suite.run.map(|run| format!(": {run}")).unwrap_or_default();
        assert_eq!(suites_of(&Settings::default(), root.path()).into_iter().map(shown).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn toolchains_are_found_at_the_root() {
        check(&[], &[]);
        check(&[("pyproject.toml", "")], &["pytest"]);
        check(&[("Cargo.toml", ""), ("pyproject.toml", "[tool.maturin]")], &["cargo"]);
        check(&[("go.mod", ""), ("pom.xml", ""), ("pyproject.toml", "[tool.pytest]")], &["go", "maven", "pytest"]);
        check(&[("package.json", "{}"), ("jest.config.js", ""), ("playwright.config.ts", "")], &["jest", "playwright"]);
    }

    #[test]
    fn the_test_script_is_used_where_it_says_more() {
        let script = |text: &str, expected: &[&str]| {
            let manifest = serde_json::json!({"scripts": {"test": text}, "devDependencies": {"vitest": "4"}});
            check(&[("package.json", &manifest.to_string())], expected);
        };
        script("vitest", &["vitest"]);
        script("tsc && vitest -c unit.ts", &["vitest: npm test"]);
        script("vitest run && eslint .", &["vitest"]);
        script("NODE_OPTIONS=--experimental-vm-modules jest", &["jest: npm test"]);
        script("tsx --test test/*.ts", &["node: npm test"]);
    }

    #[test]
    fn default_files_hold_the_tests_and_their_configuration_and_not_the_product() {
        let check = |runner, held: &[&str], product: &str| {
            let suite = Suite { runner: Some(runner), cwd: Some("./api/".to_owned()), ..Suite::default() };
            let globs = Globs::new(&file_globs(&suite)).unwrap();
            held.iter().for_each(|file| assert!(globs.matches(file), "{file}"));
            assert!(!globs.matches(product) && !globs.matches("web/tests/a.test.js"), "{runner:?}");
        };
        check(TestRunner::Pytest, &["api/a/test_a.py", "api/conftest.py", "pyproject.toml"], "api/shop.py");
        check(TestRunner::Vitest, &["api/src/a.test.ts", "api/vite.config.ts", "api/package.json"], "api/src/a.ts");
        check(TestRunner::Jest, &["api/__tests__/a.js", "api/jest.config.js"], "api/a.js");
        check(TestRunner::Node, &["api/a_test.mjs", "api/test/a.js"], "api/latest.js");
        check(TestRunner::Playwright, &["api/e2e/a.ts", "api/playwright.config.ts"], "api/a.ts");
        check(TestRunner::Cargo, &["api/tests/a.rs", "api/Cargo.toml", "api/.cargo/config.toml"], "api/src/lib.rs");
        check(TestRunner::Go, &["api/a/a_test.go", "api/a/testdata/x"], "api/a/a.go");
        check(TestRunner::Maven, &["api/m/src/test/java/A.java", "api/pom.xml"], "api/src/main/java/A.java");
    }
}
