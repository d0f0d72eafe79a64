//! `cargo test`. On stable Rust it has only its text, which is held against the counts that end each target.

use super::place::{Place, plain, text_of};
use super::run_text::{Program, RunText, owned};
use crate::expect::without_colour;
use crate::model::{SuiteTest, SuiteTestStatus};
use regex::Regex;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const PROGRAM: Program = Program {
    names: &["cargo", "cross"],
    subcommand: Some("test"),
    settings: &["-p", "--package", "-F", "--features", "--manifest-path", "--profile", "--target", "--exclude"],
};
const USUAL: &str = "cargo test --workspace";
const DOCTEST: &str = "doctest";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static TARGET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^ +(?:Running (?:unittests )?(.+?) \((.+)\)|Doc-tests (\S+))$"));
static COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^running \d+ tests?$"));
/// What a test's child process prints is not captured, and may stand before, within or after this.
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"test (.+?)(?: - (?:should panic|compile fail|compile))? +\.\.\. (?:(ignored)(?:, (.*))?$)?")
});
static SUMMARY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured"));
static DOCTEST_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.+?) - (?:(.*) )?\(line (\d+)\)$"));
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bfn (\w+)"));

pub fn command(run: Option<&str>) -> String {
    let run = RunText::new(run.unwrap_or(USUAL), &PROGRAM);
    // The messages say which package each target belongs to. A quiet run names no test.
    let options = owned(&["--no-fail-fast", "--message-format=json-render-diagnostics"]);
    let options = if run.is_direct { &options[..] } else { &[] };
    let call = run.with(options, &[], &["-q", "--quiet", "-v", "--verbose", "--no-fail-fast", "--nocapture"]);
    format!("export CARGO_TERM_QUIET=false CARGO_TERM_VERBOSE=false CARGO_TERM_COLOR=never\n{call}")
}

/// The lines of one test program, and the file that it was built from.
struct Target<'a> {
    source: PathBuf,
    lines: Vec<&'a str>,
}

pub fn read(place: &Place, output: &str) -> Result<Vec<SuiteTest>, String> {
    let output = without_colour(output);
    let (mut sources, mut targets) = (HashMap::new(), Vec::<Target>::new());
    // A failed test's output may itself be that of a `cargo test`.
    let mut is_open = false;
    for line in output.lines() {
        if line.starts_with(r#"{"reason":"compiler-artifact""#)
            && let Ok(message) = serde_json::from_str::<Value>(line)
            && let (Some(program), Some(source)) =
                (message["executable"].as_str(), message["target"]["src_path"].as_str())
        {
            sources.insert(Path::new(program).file_name().unwrap_or_default().to_owned(), PathBuf::from(source));
        } else if let Some(found) = line.starts_with(' ').then(|| TARGET.captures(line)).flatten()
            && let built = found.get(2).and_then(|program| sources.get(Path::new(program.as_str()).file_name()?))
            && (built.is_some() || !is_open)
        {
            let written = found.get(1).or(found.get(3)).map_or("", |name| name.as_str());
            targets.push(Target { source: built.cloned().unwrap_or(written.into()), lines: Vec::new() });
            is_open = false;
        } else if let Some(target) = targets.last_mut() {
            is_open = (is_open || starts_details(line)) && !SUMMARY.is_match(line);
            target.lines.push(line);
        }
    }
    if targets.is_empty() {
        let errors = output.lines().skip_while(|line| !line.starts_with("error")).filter(|line| !line.starts_with('{'));
        let errors = errors.take(40).collect::<Vec<_>>().join("\n");
        return Err(format!("cargo ran no tests\n{errors}").trim_end().to_owned());
    }
    let (mut tests, mut functions) = (Vec::new(), HashMap::new());
    for target in &targets {
        let source = place.part(&target.source);
        let results = results(&target.lines).map_err(|cause| format!("the tests of {source} {cause}"))?;
        for (name, (status, message)) in results {
            let test = place.test(Vec::new(), status, &message);
            tests.push(match DOCTEST_NAME.captures(name) {
                // Its line is no part of its name, since any edit above it would rename it.
                Some(found) => {
                    let item = found.get(2).into_iter().flat_map(|item| item.as_str().split("::"));
                    let parts = [&found[1]].into_iter().chain(item).chain([DOCTEST]).map(str::to_owned).collect();
                    SuiteTest { parts, file: Some(place.file(&found[1])), line: found[3].parse().ok(), ..test }
                }
                None => {
                    let path: Vec<&str> = name.split("::").collect();
                    let file = module_file(&place.cwd.join(&target.source), &path[..path.len() - 1]);
                    let lines = functions.entry(file.clone()).or_insert_with(|| function_lines(&file));
                    let line = path.last().and_then(|name| lines.get(*name)).copied();
                    let parts = [place.part(&file)].into_iter().chain(owned(&path)).collect();
                    SuiteTest { parts, file: Some(place.file(file)), line, ..test }
                }
            });
        }
    }
    Ok(tests)
}

fn starts_details(line: &str) -> bool {
    matches!(line, "failures:" | "successes:")
}

type Results<'a> = Vec<(&'a str, (SuiteTestStatus, String))>;

/// One target's tests. Doctests come in several runs, and a target with no harness has none.
fn results<'a>(mut lines: &[&'a str]) -> Result<Results<'a>, String> {
    let mut all = Vec::new();
    while let Some(start) = lines.iter().position(|line| COUNT.is_match(line)) {
        let announced = lines[start].split(' ').nth(1).and_then(|count| count.parse().ok());
        lines = &lines[start + 1..];
        let ends = (0..lines.len()).filter(|at| SUMMARY.is_match(lines[*at]));
        let mut ends = ends.take(100).peekable();
        if ends.peek().is_none() {
            let last = lines[lines.len().saturating_sub(20)..].join("\n");
            return Err(format!("stopped half way:\n{}", plain(&last)));
        }
        let whole = ends.find_map(|end| Some((end, one_run(&lines[..end], lines[end])?)));
        let whole = whole.filter(|(_, results)| Some(results.len()) == announced);
        let (end, results) = whole.ok_or("printed other results than they counted")?;
        all.extend(results);
        lines = &lines[end + 1..];
    }
    Ok(all)
}

/// None unless the tests that the lines name are those that the summary counts.
fn one_run<'a>(lines: &[&'a str], summary: &str) -> Option<Results<'a>> {
    let counts = SUMMARY.captures(summary)?;
    let count = |group: usize| counts[group].parse::<usize>().ok();
    let details = lines.iter().position(|line| starts_details(line)).unwrap_or(lines.len());
    // Then this summary stands in the output of a test that failed, and the true one is still to come.
    let has_failure =
        lines.get(details) == Some(&"failures:") || lines[..details].iter().any(|line| line.ends_with("... FAILED"));
    if has_failure && count(2) == Some(0) {
        return None;
    }
    let list = lines.iter().rposition(|line| *line == "failures:").filter(|_| count(2) != Some(0));
    let failed: HashSet<&str> = lines[list.map_or(lines.len(), |at| at + 1)..].iter().map(|line| line.trim()).collect();
    let (mut messages, mut name) = (HashMap::<&str, String>::new(), "");
    for line in &lines[details..list.unwrap_or(details)] {
        match line.strip_prefix("---- ").and_then(|line| line.strip_suffix(" ----")) {
            Some(title) => name = title.trim_end_matches(" stdout"),
            None => messages.entry(name).or_default().extend([line, "\n"]),
        }
    }
    let mut results = BTreeMap::new();
    for found in lines[..details].iter().filter_map(|line| TEST.captures(line)) {
        // libtest-mimic puts a test's kind before its name.
        let name = found.get(1)?.as_str();
        let name = name.strip_prefix('[').and_then(|name| name.split_once("] ")).map_or(name, |(_, name)| name.trim());
        let result = match found.get(2) {
            _ if failed.contains(name) => (SuiteTestStatus::Failed, messages.remove(name).unwrap_or_default()),
            Some(_) => (SuiteTestStatus::Skipped, found.get(3).map_or("", |reason| reason.as_str()).to_owned()),
            None => (SuiteTestStatus::Passed, String::new()),
        };
        results.insert(name, result);
    }
    let seen = |status| results.values().filter(|(own, _)| *own == status).count();
    let seen = [SuiteTestStatus::Passed, SuiteTestStatus::Failed, SuiteTestStatus::Skipped].map(seen);
    (seen == [count(1)?.checked_add(count(4)?)?, count(2)?, count(3)?]).then(|| results.into_iter().collect())
}

/// The file of the innermost of these modules that has one.
fn module_file(source: &Path, modules: &[&str]) -> PathBuf {
    let (mut file, mut folder) = (source.to_owned(), source.parent().unwrap_or(source).to_owned());
    for module in modules {
        folder.push(module);
        let own = [folder.with_extension("rs"), folder.join("mod.rs")].into_iter().find(|file| file.is_file());
        file = own.unwrap_or(file);
    }
    file
}

/// The last function of each name, since tests come after what they test.
fn function_lines(file: &Path) -> HashMap<String, usize> {
    let text = text_of(file).unwrap_or_default();
    text.lines().zip(1..).filter_map(|(line, number)| Some((FUNCTION.captures(line)?[1].to_owned(), number))).collect()
}

pub fn rerun(run: Option<&str>, file: &str, path: &[String]) -> String {
    let run = run.map(|run| RunText::new(run, &PROGRAM)).filter(|run| run.is_direct);
    run.unwrap_or_else(|| RunText::new(USUAL, &PROGRAM)).only(&match path {
        [last] if last == DOCTEST => owned(&["--doc", "--", file]),
        [item @ .., last] if last == DOCTEST => owned(&["--doc", "--", &item.join("::")]),
        _ => owned(&["--", "--exact", &path.join("::")]),
    })
}

#[cfg(test)]
mod tests {
    use super::super::place::listed;
    use super::*;

    const START: &str = "     Running unittests src/lib.rs (target/debug/deps/shop-1)\n\n";

    fn summary(passed: usize, failed: usize, ignored: usize) -> String {
        format!("\ntest result: ok. {passed} passed; {failed} failed; {ignored} ignored; 0 measured; 0 filtered out\n")
    }

    #[track_caller]
    fn check(lines: &str, expected: &[&str]) {
        assert_eq!(listed(read(&Place::example(), &format!("{START}{lines}"))), expected);
    }

    #[test]
    fn each_kind_of_result_is_read() {
        let lines = "running 3 tests\ntest a::b - should panic ... ok\ntest c ... ignored, later\ntest d ... FAILED\n\nfailures:\n\n\
                     ---- d stdout ----\nno apples\n\nfailures:\n    d\n";
        let lines = lines.to_owned() + &summary(1, 1, 1);
        check(&lines, &["src/lib.rs::a::b passed", "src/lib.rs::c skipped", "src/lib.rs::d failed"]);
        let tests = read(&Place::example(), &format!("{START}{lines}")).unwrap();
        assert_eq!([&tests[1].message, &tests[2].message], ["later", "no apples"]);
    }

    #[test]
    fn a_tests_own_output_changes_no_result() {
        check(&format!("running 1 test\ntest a ... hello\nok\n{}", summary(1, 0, 0)), &["src/lib.rs::a passed"]);
        let inner = format!("{START}running 1 test\ntest x ... ok\n{}", summary(1, 0, 0));
        let lines =
            format!("running 1 test\ntest a ... FAILED\nfailures:\n---- a stdout ----\n{inner}\nfailures:\n    a\n");
        check(&(lines + &summary(0, 1, 0)), &["src/lib.rs::a failed"]);
    }

    #[test]
    fn doctests_are_named_without_their_lines() {
        let run = |name: &str| format!("running 1 test\ntest {name} ... ok\n{}", summary(1, 0, 0));
        let (item, top) = (run("src/a.rs - a::Cart (line 4) - compile fail"), run("src/lib.rs - (line 1)"));
        let lines = format!("running 0 tests\n{}   Doc-tests shop\n{item}{top}", summary(0, 0, 0));
        check(&lines, &["src/a.rs::a::Cart::doctest passed", "src/lib.rs::doctest passed"]);
    }

    #[test]
    fn a_run_that_is_not_whole_is_refused() {
        let doctest = format!("   Doc-tests shop\nrunning 1 test\ntest a.rs - (line 1) ... ok\n{}", summary(1, 0, 0));
        check(&format!("running 1 test\nSIGABRT\n{doctest}"), &["the tests of src/lib.rs stopped half way:\nSIGABRT"]);
        check(
            &format!("running 2 tests\n..{}", summary(2, 0, 0)),
            &["the tests of src/lib.rs printed other results than they counted"],
        );
        let error = read(&Place::example(), "   Compiling shop\nerror[E0425]: no `x`\n").unwrap_err();
        assert_eq!(error, "cargo ran no tests\nerror[E0425]: no `x`");
    }
}
