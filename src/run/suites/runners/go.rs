//! `go test -json`. Its events name no file, so the package's sources say where each test is, and which never ran.

use super::place::{Place, plain, text_of};
use super::reporter::reports;
use super::run_text::{Program, RunText, literal, owned};
use crate::model::{SuiteTest, SuiteTestStatus};
use regex::Regex;
use serde::Deserialize;
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::LazyLock;

const PROGRAM: Program = Program { names: &["go"], subcommand: Some("test"), settings: &["-tags", "-timeout", "-C"] };
/// `./...` is refused at the top of a workspace that is no module itself.
const USUAL: &str = r#"if [ -f go.work ]; then
  packages=(); while read -r module; do packages+=("$module/..."); done < <(go list -m)
  go test "${packages[@]}"
else go test ./...
fi"#;

static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^func ((?:Test|Fuzz|Example)\w*)\((\w+ \*testing\.[TF]|\))").expect("the pattern is valid")
});

/// `-count=1` keeps go from answering out of its cache, which knows nothing of a server or a database.
pub fn command(run: Option<&str>) -> String {
    let text = run.unwrap_or(USUAL);
    match RunText::new(text, &PROGRAM) {
        run if run.is_direct => run.with(&owned(&["-json", "-count=1"]), &[], &["-failfast"]),
        _ => format!("export GOFLAGS=\"$(go env GOFLAGS) -json -count=1\"\n{text}"),
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
    import_path: String,
    failed_build: String,
}

/// A package or a test.
#[derive(Default)]
struct Run {
    /// None while it has not ended.
    status: Option<SuiteTestStatus>,
    output: String,
}

#[derive(Default)]
struct Package {
    own: Run,
    tests: BTreeMap<String, Run>,
}

pub fn read(place: &Place, output: &str) -> Result<Vec<SuiteTest>, String> {
    let (mut packages, mut builds) = (BTreeMap::<String, Package>::new(), BTreeMap::<String, String>::new());
    // Before go 1.24, the compiler's words and a failed build are plain text.
    let mut text = String::new();
    for line in output.lines() {
        let Ok(event) = serde_json::from_str::<Event>(line) else {
            match line.strip_prefix("FAIL\t").filter(|_| line.ends_with(" failed]")) {
                Some(rest) => {
                    let name = rest.split(' ').next().unwrap_or_default().to_owned();
                    packages.entry(name).or_default().own =
                        Run { status: Some(SuiteTestStatus::Failed), output: plain(&text) };
                }
                None => text.extend([line, "\n"]),
            }
            continue;
        };
        if event.package.is_empty() {
            builds.entry(event.import_path).or_default().push_str(&event.output);
            continue;
        }
        let package = packages.entry(event.package).or_default();
        let run = if event.test.is_empty() { &mut package.own } else { package.tests.entry(event.test).or_default() };
        run.output += builds.get(&event.failed_build).filter(|_| !event.failed_build.is_empty()).map_or("", |it| it);
        match event.action.as_str() {
            "output" if ["=== ", "--- "].iter().any(|frame| event.output.trim_start().starts_with(frame)) => {}
            "output" => run.output += &event.output,
            // With `-count` or `-cpu`, a test runs several times.
            _ if run.status == Some(SuiteTestStatus::Failed) => {}
            "run" => run.status = None,
            "pass" | "bench" => run.status = Some(SuiteTestStatus::Passed),
            "skip" => run.status = Some(SuiteTestStatus::Skipped),
            "fail" => run.status = Some(SuiteTestStatus::Failed),
            _ => {}
        }
    }
    if packages.is_empty() {
        return Err("go ran no tests".to_owned());
    }
    let (modules, mut tests) = (modules(place), Vec::new());
    for (name, package) in &packages {
        let folder = modules.iter().rev().find_map(|(module, folder)| {
            let rest = name.strip_prefix(module).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some(folder.join(rest.trim_start_matches('/')))
        });
        tests.extend(tests_of(place, name, package, &folder.map(functions).unwrap_or_default())?);
    }
    Ok(tests)
}

/// A test function's file and line, and whether it always runs. An example runs only if it states its output.
type Functions = BTreeMap<String, (PathBuf, usize, bool)>;

fn tests_of(place: &Place, name: &str, package: &Package, functions: &Functions) -> Result<Vec<SuiteTest>, String> {
    let Package { own, tests: runs } = package;
    let entry = |path: &str, status, message: &str| {
        let function = functions.get(path.split('/').next().unwrap_or_default());
        let first = function.map_or_else(|| name.to_owned(), |(file, ..)| place.part(file));
        let test = place.test([first].into_iter().chain(path.split('/').map(str::to_owned)).collect(), status, message);
        SuiteTest { file: function.map(|it| place.file(&it.0)), line: function.map(|it| it.1), ..test }
    };
    let parents_of = |is_wanted: &dyn Fn(&Run) -> bool| -> HashSet<&str> {
        let paths = runs.iter().filter(|(_, run)| is_wanted(run)).map(|(path, _)| path);
        paths.flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at])).collect()
    };
    let (parents, busy) = (parents_of(&|_| true), parents_of(&|run| run.status != Some(SuiteTestStatus::Skipped)));
    let mut tests = Vec::new();
    for (path, run) in runs.iter().filter(|(path, _)| !path.starts_with("Benchmark")) {
        tests.push(match run.status {
            None => entry(path, SuiteTestStatus::Failed, &format!("it did not finish\n{}{}", run.output, own.output)),
            // go passes a test whose subtests were all skipped.
            Some(SuiteTestStatus::Passed) if parents.contains(&**path) && !busy.contains(&**path) => {
                entry(path, SuiteTestStatus::Skipped, "each of its subtests was skipped")
            }
            Some(SuiteTestStatus::Passed) => entry(path, SuiteTestStatus::Passed, ""),
            Some(SuiteTestStatus::Failed) if run.output.is_empty() && parents.contains(&**path) => {
                entry(path, SuiteTestStatus::Failed, "one of its subtests failed")
            }
            Some(status) => entry(path, status, &run.output),
        });
    }
    match own.status {
        None => return Err(format!("it is cut short: the tests of {name} did not end")),
        Some(SuiteTestStatus::Failed) => {}
        Some(_) => return Ok(tests),
    }
    // The test program prints a line of `FAIL` or `PASS` only if it reaches its end.
    if !own.output.lines().any(|line| matches!(line, "FAIL" | "PASS")) {
        let message = format!("it did not run, since its package did not build or stopped early\n{}", own.output);
        let missing =
            functions.iter().filter(|(function, (.., always_runs))| *always_runs && !runs.contains_key(*function));
        tests.extend(missing.map(|(function, _)| entry(function, SuiteTestStatus::Failed, &message)));
    }
    if tests.is_empty() {
        tests.push(place.test(vec![name.to_owned()], SuiteTestStatus::Failed, &own.output));
    } else if tests.iter().all(|test| test.status != SuiteTestStatus::Failed) {
        return Err(format!("{name} failed outside its tests:\n{}", plain(&own.output)));
    }
    Ok(tests)
}

/// The folder of each module at, above or in the workspace of the suite's folder.
fn modules(place: &Place) -> BTreeMap<String, PathBuf> {
    let work = text_of(&place.cwd.join("go.work")).unwrap_or_default();
    let used = work.split_whitespace().filter(|word| word.starts_with('.')).map(|folder| place.cwd.join(folder));
    let module = |folder: PathBuf| {
        let text = text_of(&folder.join("go.mod")).ok()?;
        let name = text.lines().find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
        Some((name.trim_matches('"').to_owned(), folder))
    };
    let nearest = place.cwd.ancestors().map(PathBuf::from).find_map(module);
    used.filter_map(module).chain(nearest).collect()
}

fn functions(folder: PathBuf) -> Functions {
    let mut found = Functions::new();
    for file in reports(&folder, "go").into_iter().filter(|file| file.to_string_lossy().ends_with("_test.go")) {
        for (line, number) in text_of(&file).unwrap_or_default().lines().zip(1..) {
            let place =
                |function: regex::Captures| (function[1].to_owned(), (file.clone(), number, &function[2] != ")"));
            found.extend(FUNCTION.captures(line).map(place));
        }
    }
    found
}

/// `first` is the test's file, or its package where the file was not found.
pub fn rerun(run: Option<&str>, first: &str, path: &[String]) -> String {
    let folder = || format!("./{}", first.rsplit_once('/').map_or("", |(folder, _)| folder));
    let package = if first.ends_with("_test.go") { folder() } else { first.to_owned() };
    let pattern = path.iter().map(|part| format!("^{}$", literal(part))).collect::<Vec<_>>().join("/");
    let run = run.map(|run| RunText::new(run, &PROGRAM)).filter(|run| run.is_direct);
    let arguments = ["-count=1", &package, "-run", &pattern];
    run.unwrap_or_else(|| RunText::new("go test", &PROGRAM))
        .only(&owned(&arguments[..if path.is_empty() { 2 } else { 4 }]))
}

#[cfg(test)]
mod tests {
    use super::super::place::listed;
    use super::*;

    /// Each event is `action test output`, with `-` for no test.
    fn events(events: &[&str]) -> String {
        let line = |event: &&str| {
            let mut words = event.splitn(3, ' ');
            let [action, test, output] = [(); 3].map(|()| words.next().unwrap_or_default());
            let test = test.trim_matches('-');
            serde_json::json!({"Action": action, "Package": "shop", "Test": test, "Output": output}).to_string() + "\n"
        };
        events.iter().map(line).collect()
    }

    #[track_caller]
    fn check(lines: &[&str], expected: &[&str]) {
        assert_eq!(listed(read(&Place::example(), &events(lines))), expected);
    }

    #[test]
    fn subtests_are_parts() {
        check(&["fail TestA/x", "fail TestA", "fail -"], &["shop::TestA failed", "shop::TestA::x failed"]);
        check(&["skip TestA/x", "pass TestA", "pass -"], &["shop::TestA skipped", "shop::TestA::x skipped"]);
    }

    #[test]
    fn a_failure_stands_when_a_later_run_passes() {
        check(&["run TestA", "fail TestA", "run TestA", "pass TestA", "fail -"], &["shop::TestA failed"]);
    }

    #[test]
    fn a_run_that_stops_early_is_not_green() {
        check(&["pass TestA", "run TestB", "fail -"], &["shop::TestA passed", "shop::TestB failed"]);
        check(&["pass TestA"], &["it is cut short: the tests of shop did not end"]);
        check(&["pass TestA", "output - leak", "fail -"], &["shop failed outside its tests:\nleak"]);
    }

    #[test]
    fn an_old_go_gives_a_failed_build_as_text() {
        let tests = read(&Place::example(), "# shop\n./a.go:3:1: undefined: x\nFAIL\tshop [build failed]\n");
        assert!(tests.as_ref().unwrap()[0].message.contains("undefined: x"));
        assert_eq!(listed(tests), ["shop failed"]);
    }
}
