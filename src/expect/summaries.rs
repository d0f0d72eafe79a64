//! What each test runner prints about the tests that it passed. A line gets here only by a sign in `test_runners`.

#[derive(Debug, Default)]
pub struct Summaries {
    pub empty_runner: Option<&'static str>,
    pub passes: u64,
    /// What unittest has just said that it ran. It tells of the skipped ones on a later line.
    unittest_ran: u64,
    /// Whether a test of the current Go package passed. None unless `-v` names each test.
    go_passed: Option<bool>,
    /// The files that ran no test, each of which Node counts as a test that passed.
    idle_node_files: u64,
    is_playwright: bool,
    undecided: Option<Undecided>,
}

/// A line whose meaning the next one settles.
#[derive(Debug)]
enum Undecided {
    /// `1..0`, which Node passes on from a file just before it names that file.
    EmptyPlan,
    /// `test_a.py: 3`, from `pytest --collect-only -qq` if a blank line ends the list.
    CollectedFile,
}

impl Summaries {
    /// Whether the very next line matters, whatever it holds.
    pub fn awaits_line(&self) -> bool {
        self.undecided.is_some()
    }

    pub fn read(&mut self, whole: &str) {
        let line = whole.trim();
        match self.undecided.take() {
            Some(Undecided::EmptyPlan) if line.starts_with("# Subtest: ") => self.idle_node_files += 1,
            Some(Undecided::CollectedFile) if line.is_empty() => self.count("pytest", 0),
            _ => {}
        }
        if whole.trim_end() == "1..0" {
            self.undecided = Some(Undecided::EmptyPlan);
        } else if is_collected_file(line) {
            self.undecided = Some(Undecided::CollectedFile);
        } else if let Some(skipped) = line.strip_prefix("OK (skipped=").and_then(|rest| rest.strip_suffix(')')) {
            if skipped.parse() == Ok(self.unittest_ran) && self.unittest_ran > 0 {
                self.passes -= self.unittest_ran;
                self.count("unittest", 0);
            }
        } else if let Some(passes) = self.go(whole) {
            self.count("go test", passes);
        } else if let Some(passes) = self.playwright(line) {
            self.count("Playwright", passes);
        } else if let Some(passes) = self.node(line) {
            self.count("node --test", passes);
        } else if let Some((runner, passes)) = summary(line) {
            self.count(runner, passes);
        }
    }

    fn count(&mut self, runner: &'static str, passes: u64) {
        self.passes = self.passes.saturating_add(passes);
        self.unittest_ran = if runner == "unittest" { passes } else { 0 };
        self.empty_runner = (passes == 0).then_some(runner).or(self.empty_runner);
    }

    fn go(&mut self, whole: &str) -> Option<u64> {
        let line = whole.trim();
        let is_time = |word: &str| word == "(cached)" || is_seconds(word);
        if line.starts_with("--- PASS: ") || line.starts_with("--- SKIP: ") {
            self.go_passed = Some(self.go_passed == Some(true) || line.starts_with("--- PASS"));
            None
        } else if line.starts_with("ok ") && line.split_whitespace().nth(2).is_some_and(is_time) {
            Some(u64::from(self.go_passed.take() != Some(false) && !line.contains("[no tests to run]")))
        } else if line.starts_with("{\"Time\":\"") || line.starts_with("{\"Action\":\"") {
            go_event(line)
        } else {
            // With `-cover`, a package without tests has only its name and its coverage.
            let is_untested = whole.starts_with('\t') && line.ends_with("\t\tcoverage: 0.0% of statements")
                || line.starts_with('?') && line.ends_with("[no test files]");
            (is_untested || line == "testing: warning: no tests to run").then_some(0)
        }
    }

    fn playwright(&mut self, line: &str) -> Option<u64> {
        if let Some(rest) = line.strip_prefix("Running ").and_then(after_tests) {
            self.is_playwright |= rest.starts_with("using ") && rest.contains(" worker");
            return None;
        }
        if let Some(rest) = line.strip_prefix("Total: ").and_then(after_tests) {
            return matches!(counted(rest.strip_prefix("in ")?)?, (_, "file" | "files")).then_some(0);
        }
        match self.is_playwright.then(|| counted(line))?? {
            (_, "skipped") => Some(0),
            (number, what) => (what == "flaky" || what.starts_with("passed (")).then_some(number),
        }
    }

    fn node(&mut self, line: &str) -> Option<u64> {
        let number: u64 = line.strip_prefix("# pass ").or(line.strip_prefix("ℹ pass "))?.trim().parse().ok()?;
        Some(number.saturating_sub(std::mem::take(&mut self.idle_node_files)))
    }
}

/// The number that opens the text, and the rest.
fn counted(text: &str) -> Option<(u64, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest.strip_prefix(' ')?))
}

/// What follows an opening such as `3 tests `.
fn after_tests(text: &str) -> Option<&str> {
    let (_, rest) = counted(text)?;
    rest.strip_prefix("tests ").or(rest.strip_prefix("test "))
}

/// A line of `go test -json`. Each package ends in `pass` or `skip`, whatever its tests did.
fn go_event(line: &str) -> Option<u64> {
    let has = |text: &str| line.contains(text);
    if has(r#""Action":"pass","Package":"#) {
        Some(u64::from(has(r#","Test":""#)))
    } else if has(r#""Action":"output","Package":"#) {
        // A benchmark ends in its figures alone.
        has(" ns/op").then_some(1)
    } else {
        has(r#""Action":"skip","Package":"#).then_some(0)
    }
}

fn is_collected_file(line: &str) -> bool {
    let path = line.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(".py: ");
    path.and_then(|path| path.rsplit('/').next()).is_some_and(|name| name.starts_with("test") || name.ends_with("test"))
}

/// A row of marks such as `..s [100%]`, which is all that `pytest -qq` prints.
fn pytest_progress(line: &str) -> Option<u64> {
    let (marks, percent) = line.strip_suffix("%]")?.split_once(" [")?;
    let marks = marks.trim_end();
    let is_progress = percent.len() == 3 && !marks.is_empty() && marks.chars().all(|mark| ".sxXFERuy,-".contains(mark));
    is_progress.then(|| marks.chars().filter(|mark| !"sxX".contains(*mark)).count() as u64)
}

fn pytest_summary(line: &str) -> Option<u64> {
    const OUTCOMES: [&str; 9] =
        ["passed", "skipped", "deselected", "xfailed", "xpassed", "warning", "warnings", "rerun", "subtests passed"];
    let line = line.trim_matches(['=', ' ']);
    if !line.starts_with(|c: char| c.is_ascii_digit()) && !line.starts_with("no tests ") {
        return None;
    }
    let (counts, time) = line.rsplit_once(" in ")?;
    let is_count = |count: &str| counted(count).is_some_and(|(_, what)| OUTCOMES.contains(&what));
    // As in `3 tests collected`, or `1/3 tests collected (2 deselected)`.
    let only_collected =
        counts.rsplit('/').next().and_then(after_tests).is_some_and(|rest| rest.starts_with("collected"));
    let is_pytest = counts == "no tests ran" || only_collected || counts.split(", ").all(is_count);
    (is_pytest && is_seconds(time.split(' ').next()?)).then(|| passed_in(counts))
}

/// As in `3 passing (7ms)`.
fn mocha_summary(line: &str) -> Option<u64> {
    let (number, rest) = counted(line)?;
    let time = rest.strip_prefix("passing (")?.strip_suffix(')')?;
    matches!(time.trim_start_matches(|c: char| c.is_ascii_digit()), "ms" | "s" | "m" | "h").then_some(number)
}

/// The number before the word `passed`, or 0.
fn passed_in(line: &str) -> u64 {
    let before = line.split_once(" passed").map_or("", |(before, _)| before);
    before.rsplit(' ').next().and_then(|number| number.parse().ok()).unwrap_or(0)
}

/// The runner whose summary this line is, whatever came before it, and how many tests it passed.
fn summary(line: &str) -> Option<(&'static str, u64)> {
    let words = || line.split_whitespace();
    let is_number = |word: &str| word.parse::<u64>().is_ok();
    let first = words().next()?;
    if line.starts_with("test result: ") && line.contains(" passed;") {
        Some(("cargo test", passed_in(line)))
    } else if line.starts_with("Summary [") && line.contains(" run: ") {
        Some(("nextest", passed_in(line)))
    } else if (first == "Tests:" && line.ends_with(" total")) || line.starts_with("No tests found, exiting with code 0")
    {
        Some(("jest", passed_in(line)))
    } else if first == "Tests"
        && (line.ends_with(')') && words().nth(1).is_some_and(is_number) || line.ends_with("no tests"))
        || line.starts_with("No test files found, exiting with code 0")
    {
        Some(("vitest", passed_in(line)))
    } else if first == "Ran"
        && words().nth(2).is_some_and(|word| word.starts_with("test"))
        && words().last().is_some_and(is_seconds)
    {
        Some(("unittest", words().nth(1)?.parse().ok()?))
    } else if let Some(passes) = mocha_summary(line) {
        Some(("mocha", passes))
    } else {
        Some(("pytest", pytest_progress(line).or_else(|| pytest_summary(line))?))
    }
}

fn is_seconds(word: &str) -> bool {
    word.strip_suffix('s').is_some_and(|number| number.contains('.') && number.parse::<f64>().is_ok())
}
