//! The front end for `cargo test` and `cargo nextest run`.

use crate::model::{Fault, Outcome, Result, Status, Test};
use crate::plan;
use crate::project::Workspace;
use crate::report::style::View;
use crate::report::{diagnostics, doubts, failure};
use crate::run::{self, Options, Prebuilt, Runner};
use crate::sys;
use libtest_mimic::{Arguments, Failed, Trial};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

/// Runs the specs below the package as tests. Call it from the `main` of a test target with `harness = false`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     specrun::harness()
/// }
/// ```
pub fn harness() -> ExitCode {
    Harness::new().run()
}

/// The builder behind [`harness`].
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     specrun::Harness::new().path("docs/api").env("SHOP_MODE", "test").run()
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Harness {
    paths: Vec<String>,
    variables: Vec<(String, String)>,
}

/// libtest's arguments. libtest-mimic takes one filter, and not all of the flags.
struct Call {
    arguments: Arguments,
    filters: Vec<String>,
}

impl Harness {
    /// A harness for all the specs below the package.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes only the specs in this file, folder or glob, relative to the package. Each call adds one.
    pub fn path(mut self, path: impl Into<String>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// Sets a variable for every criterion. `specrun` on the command line does not see it; `defaults` serves both.
    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    /// Lists or runs the tests that the command line asks for.
    pub fn run(self) -> ExitCode {
        let package = std::env::var_os("CARGO_MANIFEST_DIR").map_or_else(|| PathBuf::from("."), PathBuf::from);
        let view = View { current: package.canonicalize().unwrap_or_default(), ..View::default() };
        self.run_in(&package, &view).unwrap_or_else(|error| {
            eprint!("{}", diagnostics::render_all(&error.into_diagnostics(), &view));
            ExitCode::from(101)
        })
    }

    fn run_in(self, package: &Path, view: &View) -> Result<ExitCode> {
        let (call, workspace) = (Call::from_process(), Workspace::on_disk(package)?);
        let tests = match self.one_test(&call, &workspace) {
            Some(test) => vec![test],
            None => {
                let selection = workspace.select(&self.paths)?;
                let warnings: Vec<_> = selection.diagnostics().into_iter().filter(|each| !each.is_error()).collect();
                eprint!("{}", diagnostics::render_all(&warnings, view));
                plan::select(
                    &selection,
                    &plan::Filter { wakes_pending: call.wakes_pending(), ..plan::Filter::default() },
                    &workspace.current,
                )?
            }
        };
        let mut options = Options { prebuilt: Some(prebuilt(&workspace.current)), ..Options::default() };
        self.variables.iter().for_each(|(name, value)| options.environment.set(name, value));
        let is_nested = tests.iter().any(|test| run::is_inside_suite(&test.root, &options.environment));

        sys::catch_signals();
        // Under nextest, one process runs a suite for the tests of all the others.
        let is_nextest = std::env::var_os("NEXTEST_RUN_ID").is_some();
        options.narrows_suites = !call.filters.is_empty() && !is_nextest;
        let runner = Arc::new(Runner::new(options));
        let total = tests.len();
        let is_due = |test: &&Test| test.criterion.pending().is_none() && (is_nextest || call.wants(&test.name));
        let on_suites: Arc<[Test]> = tests.iter().filter(|it| run::uses_suites(it)).filter(is_due).cloned().collect();
        let mut tests: Vec<Test> = tests.into_iter().filter(|test| call.wants(&test.name)).collect();
        runner.expect(&tests);
        // nextest learns from the list alone which tests are ignored.
        for test in tests.iter_mut().filter(|test| call.arguments.list && !is_nested && test.settled.is_none()) {
            test.settled = runner.skipped(test);
        }
        let (doubted, doubts) = channel();
        let trial = |test: &Test| {
            let awaited = test.measures_coverage().then(|| Arc::clone(&on_suites));
            trial(test.clone(), awaited, is_nested, Arc::clone(&runner), view.clone(), doubted.clone())
        };
        let trials: Vec<Trial> = tests.iter().map(trial).collect();
        let will_run = |trial: &Trial| !call.arguments.is_filtered_out(trial) && !call.arguments.is_ignored(trial);
        let running =
            tests.iter().zip(&trials).filter(|(test, trial)| test.chain().is_some() && !is_nested && will_run(trial));
        runner.expect_links(&running.map(|(test, _)| test.clone()).collect::<Vec<_>>());
        // libtest-mimic counts what it filters out itself, so it gets a stand-in for each test that was.
        let hidden = (trials.len()..total).map(|_| Trial::test(HIDDEN, || Err("filtered out".into())));
        let conclusion = libtest_mimic::run(&call.arguments, trials.into_iter().chain(hidden).collect());
        // libtest has no place for a remark on a pass, and one in mid-run would break its lines.
        let mut doubts: Vec<String> = doubts.try_iter().collect();
        doubts.sort();
        eprint!("{}", doubts.concat());
        // A process of nextest's knows only its own criterion.
        if !is_nextest {
            let secrets = run::Secrets::inherited(&sys::Environment::inherited());
            for mut note in runner.notes() {
                secrets.mask(&mut note);
                eprintln!("note: {}", view.plain(&note));
            }
        }
        // A shared teardown runs after libtest has had its last word, so its failure can only show here.
        tests.iter_mut().for_each(|test| test.settled = None);
        let mut late = vec![Outcome::new(Status::Passed, ""); tests.len()];
        runner.close(&tests, &mut late);
        let failure = tests.iter().zip(late).find(|(_, outcome)| outcome.status.is_red());
        let code = failure.map_or(conclusion.exit_code(), |(test, outcome)| {
            eprintln!("error: {}\n{}", test.name, explain(test, outcome, view));
            ExitCode::from(101)
        });
        Ok(sys::signal().map_or(code, |signal| ExitCode::from(128 + signal as u8)))
    }

    /// nextest starts one process a test, so that must not cost a look at every spec.
    fn one_test(&self, call: &Call, workspace: &Workspace) -> Option<Test> {
        let [name] = call.filters.as_slice() else { return None };
        let (path, _) = name.rsplit_once("::").filter(|_| call.arguments.exact && !call.arguments.list)?;
        let file = workspace.project().ok()?.location_of(path);
        let (project, spec) = workspace.load(&file).ok().filter(|_| file.is_file())?;
        let mut test =
            [plan::tests_of(&project, &spec, call.wakes_pending()).into_iter().find(|test| test.name == *name)?];
        plan::settle(&mut test, [&project].into_iter());
        // A coverage check has to know of the suites that other specs use.
        test.into_iter().find(|test| !test.measures_coverage())
    }
}

const HIDDEN: &str = "\0filtered out";

/// The suites of the `awaited` tests write what this one reads.
fn trial(
    mut test: Test,
    awaited: Option<Arc<[Test]>>,
    is_nested: bool,
    runner: Arc<Runner>,
    view: View,
    doubted: Sender<String>,
) -> Trial {
    let status = test.settled.as_ref().map(|outcome| outcome.status);
    let is_ignored = is_nested || test.is_pending() || matches!(status, Some(Status::Skipped | Status::Manual));

    if is_nested {
        test.settled = Some(Outcome::new(Status::Skipped, "a criterion of this suite started it"));
    }
    let name = test.name.clone();
    let run = move || {
        awaited.filter(|_| test.settled.is_none()).iter().for_each(|tests| runner.run_suites_of(tests));
        let outcome = runner.run(&test);
        if outcome.is_doubted() {
            let _ = doubted.send(doubts::render([(&test, &outcome)].into_iter(), &view));
        }
        match outcome.status {
            Status::Passed => Ok(libtest_mimic::Completion::Completed),
            // nextest would take a test that is ignored only now for a pass.
            Status::Skipped if !outcome.not_run && std::env::var_os("NEXTEST").is_none() => {
                Ok(libtest_mimic::Completion::ignored_with(outcome.message))
            }
            _ => Err(Failed::from(explain(&test, outcome, &view))),
        }
    };
    Trial::ignorable_test(name, run).with_ignored_flag(is_ignored)
}

fn explain(test: &Test, mut outcome: Outcome, view: &View) -> String {
    if test.id == "invalid" {
        return diagnostics::render_all(&test.spec.diagnostics, view);
    }
    if outcome.faults.is_empty() {
        outcome.faults.push(Fault::failed(format!("{}: {}", outcome.status.name(), outcome.message)));
    }
    failure::indented(&failure::details(test, &outcome, view), "")
}

fn prebuilt(package: &Path) -> Prebuilt {
    let variables: Vec<(String, PathBuf)> =
        std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into_owned(), value.into())).collect();
    // nextest's names follow an archive to where it was unpacked.
    let named = |prefix: &'static str| {
        variables.iter().filter(move |(name, _)| name.starts_with(prefix)).map(|(_, file)| file.clone())
    };
    let binaries = named("NEXTEST_BIN_EXE_").chain(named("CARGO_BIN_EXE_")).filter(|file| file.is_file()).collect();
    let beside_binary = std::env::current_exe().ok().and_then(|binary| Some(binary.parent()?.to_owned()));
    Prebuilt {
        package: package.to_owned(),
        binaries,
        shared_run: std::env::var("NEXTEST_RUN_ID").ok().zip(beside_binary),
    }
}

impl Call {
    fn from_process() -> Self {
        const WITH_VALUE: [&str; 7] =
            ["--test-threads", "--skip", "--color", "--format", "--logfile", "-Z", "--shuffle-seed"];
        const WITHOUT_EFFECT: [&str; 5] =
            ["--report-time", "--ensure-time", "--shuffle", "--exclude-should-panic", "--force-run-in-process"];
        let mut words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
        let (mut passed, mut filters): (Vec<String>, Vec<String>) = (words.next().into_iter().collect(), Vec::new());
        while let Some(word) = words.next() {
            let flag = word.split('=').next().unwrap_or_default();
            let value = WITH_VALUE.contains(&word.as_str()).then(|| words.next()).flatten();
            match flag {
                "--" => filters.extend(words.by_ref()),
                "--no-capture" | "--nocapture" | "--shuffle-seed" => {}
                _ if WITHOUT_EFFECT.contains(&flag) => {}
                _ if word.starts_with('-') => passed.extend([word].into_iter().chain(value)),
                _ => filters.push(word),
            }
        }
        let mut arguments = Arguments::from_iter(passed);
        arguments.skip.push(HIDDEN.to_owned());
        let from_environment = || std::env::var("RUST_TEST_THREADS").ok()?.parse().ok().filter(|threads| *threads > 0);
        arguments.test_threads = arguments.test_threads.or_else(from_environment);
        Self { arguments, filters }
    }

    fn wakes_pending(&self) -> bool {
        self.arguments.ignored || self.arguments.include_ignored
    }

    fn wants(&self, name: &str) -> bool {
        let matches =
            |filter: &String| if self.arguments.exact { name == filter } else { name.contains(filter.as_str()) };
        self.filters.is_empty() || self.filters.iter().any(matches)
    }
}
