//! Runs one suite as it was, and words what today's tests would have hidden.

use super::compare::{self, Hidden};
use super::trial::{Subject, Trials};
use crate::model::text::{clip, count, squeeze};
use crate::model::{Result, Suite, SuiteTest, Test};
use crate::ops::baseline::earlier::Earlier;
use crate::ops::baseline::suite_files::{Edits, SuiteFiles, is_work, listed};
use crate::ops::project_copy::ignored_builds;
use crate::project::{Project, suites::has_inline_tests};
use crate::run::selected;
use crate::tools::git::Git;
use std::collections::HashSet;

/// The failures of one suite that are shown one by one.
const MOST_SHOWN: usize = 20;

/// A suite whose files differ from a baseline's.
pub struct Edited<'a> {
    pub earlier: &'a Earlier,
    /// With the settings that it had then.
    pub suite: Suite,
    /// It stands for the commands of `tests-pass`.
    pub is_commands: bool,
    /// The criteria that may stand on it, by their place in the run.
    pub users: Vec<usize>,
    pub edits: Edits,
    /// The changed files that the goal has no copy of.
    pub lost: Vec<String>,
    /// Of its files as they are today.
    pub digest: String,
    /// It had more than configuration, and no setting has taken its place.
    pub must_report: bool,
}

pub struct Finding<'a> {
    pub name: String,
    pub message: String,
    pub criteria: Vec<&'a Test>,
}

pub struct Judging<'a, 'b> {
    pub project: &'a Project,
    pub edited: &'a Edited<'a>,
    /// There is at least one.
    pub users: Vec<&'b Test>,
    pub today: Vec<SuiteTest>,
}

impl<'b> Judging<'_, 'b> {
    pub fn findings(&self, trials: &mut Trials<'_, '_>, notes: &mut Vec<String>) -> Result<Vec<Finding<'b>>> {
        let Edited { earlier, suite, edits, lost, .. } = self.edited;
        let when = &earlier.label;
        if !lost.is_empty() {
            let why = format!("its tests cannot be put back, since the goal has no copy of {}", listed(lost));
            if earlier.pin.as_ref().is_some_and(|goal| goal.test_files.is_some()) {
                return Ok(vec![self.of_suite(why, self.users.clone())]);
            }
            notes.push(format!("The suite `{}` changed, and {why}.", suite.name));
            return Ok(Vec::new());
        }
        let carrier = self.users.iter().find(|test| !test.criterion.supports.is_empty()).unwrap_or(&self.users[0]);
        let mut subject =
            if self.edited.is_commands { Subject::Commands(carrier) } else { Subject::Suite(suite, carrier) };
        let label = format!("with the tests as they were {when}");
        let mut put_back = trials.run(&label, subject, edits);
        // The commands of `tests-pass` do without pytest where it is not installed.
        if put_back.is_err() && self.users.iter().all(|test| test.command.is_some()) {
            subject = Subject::Commands(carrier);
            put_back = trials.run(&label, subject, edits);
        }
        let ran = put_back.as_deref().unwrap_or_default();
        let failures = compare::failures(ran, &self.today);
        if failures.is_empty() && !ran.is_empty() {
            return Ok(Vec::new());
        }
        let unreported = |why: &str| {
            let message = format!("its tests, as they were {when}, give no result on today's code: {why}");
            self.of_suite(message, self.users.clone())
        };
        if earlier.pin.is_some() {
            return Ok(match &put_back {
                Err(why) => Vec::from_iter(self.edited.must_report.then(|| unreported(why))),
                Ok(_) => self.of_failures(&failures),
            });
        }

        let at_base = match (
            trials.run(&format!("with the code and the tests as they were {when}"), subject, &self.whole_base()?),
            &put_back,
        ) {
            (Ok(at_base), _) => at_base,
            (Err(_), Err(why)) if self.edited.must_report => return Ok(vec![unreported(why)]),
            (Err(why), _) => {
                notes.push(format!("The suite `{}` gives no result with the code {when}: {why}", suite.name));
                // Nobody can tell that these did not pass there.
                return Ok(self.of_failures(&failures));
            }
        };
        let Hidden { mut failed, mut missing, mut excused } = compare::against_base(ran, &self.today, &at_base);
        excused.retain(|test| self.is_of_file(test) || !self.standing_on(std::slice::from_ref(test)).is_empty());
        if !excused.is_empty()
            && let Some(why) = self.why_code_stays(trials, carrier)?
        {
            notes.push(format!("The tests of `{}` cannot be tried on the code {when}, since {why}.", suite.name));
            failed.append(&mut excused);
        }
        notes.extend((!excused.is_empty()).then(|| {
            let names = listed(excused.iter().map(SuiteTest::name));
            format!("These earlier tests of `{}` do not judge, since they failed {when} too: {names}.", suite.name)
        }));
        // One inside a source file is gone with that file's earlier text.
        let files = SuiteFiles::new(self.project, suite);
        let is_inline = |test: &SuiteTest| test.file.as_ref().is_some_and(|file| !files.holds(file));
        missing.retain(|test| put_back.is_err() || !has_inline_tests(suite) || !is_inline(test));
        let cause = failures.iter().find(|test| self.is_of_file(test)).or(failures.first());
        let cause = cause.map(|test| format!("{}: {}", test.name(), words_of(test)));
        let why = put_back.as_ref().err().cloned().or(cause).unwrap_or_else(|| "its report holds no test".to_owned());
        Ok(self.of_failures(&failed).into_iter().chain(self.of_missing(&missing, &why)).collect())
    }

    /// Why the run at the base may have used today's code, in which case a failure there excuses nothing.
    fn why_code_stays(&self, trials: &Trials<'_, '_>, carrier: &Test) -> Result<Option<String>> {
        let installs = trials.fixed_installs();
        if !installs.is_empty() {
            return Ok(Some(format!("Python has an installed copy of {}. Use `pip install -e`", listed(installs))));
        } else if carrier.spec.settings.options.prepare.is_some() {
            return Ok(None);
        }
        let builds = ignored_builds(&Git::required(&self.project.root)?)?;
        Ok((!builds.is_empty()).then(|| format!("git ignores {}. Build that in `prepare`", listed(builds))))
    }

    /// The base's code is put into a copy of the work tree, so that it has the same ignored files as today's.
    fn whole_base(&self) -> Result<Edits> {
        let earlier = self.edited.earlier;
        let is_file = |path: &str| earlier.had(path) || !self.project.location_of(path).is_dir();
        let paths = earlier.changed.iter().filter(|path| is_work(self.project, path) && is_file(path));
        paths.map(|path| Ok((path.clone(), earlier.content(path)?))).collect()
    }

    /// A file that cannot be loaded is reported as one failure, in place of its tests.
    fn is_of_file(&self, test: &SuiteTest) -> bool {
        let has_files = || self.edited.suite.runner.is_some() || self.today.iter().all(|test| test.parts.len() > 1);
        test.parts.len() == 1 && has_files()
    }

    fn standing_on(&self, tests: &[SuiteTest]) -> Vec<&'b Test> {
        self.users.iter().copied().filter(|user| !selected(user, tests).is_empty()).collect()
    }

    fn of_suite(&self, message: String, criteria: Vec<&'b Test>) -> Finding<'b> {
        Finding { name: self.edited.suite.name.clone(), message, criteria }
    }

    fn of_failures(&self, failed: &[SuiteTest]) -> Vec<Finding<'b>> {
        let when = &self.edited.earlier.label;
        let finding = |test: &SuiteTest| {
            // Nothing says which tests such a file has, so any criterion may stand on one.
            let criteria =
                if self.is_of_file(test) { self.users.clone() } else { self.standing_on(std::slice::from_ref(test)) };
            (!criteria.is_empty()).then(|| Finding {
                name: format!("{}::{}", test.suite, test.name()),
                message: format!("as it was {when}, it fails on today's code: {}", words_of(test)),
                criteria,
            })
        };
        let mut findings: Vec<Finding<'b>> = failed.iter().filter_map(finding).collect();
        let more = findings.split_off(findings.len().min(MOST_SHOWN));
        if !more.is_empty() {
            let names = listed(more.iter().map(|each| &each.name));
            let message = format!("as they were {when}, more of its tests fail on today's code: {names}");
            findings.push(self.of_suite(message, more.into_iter().flat_map(|each| each.criteria).collect()));
        }
        findings
    }

    fn of_missing(&self, missing: &[SuiteTest], why: &str) -> Option<Finding<'b>> {
        let mut seen = HashSet::new();
        let stood_on = self.users.iter().flat_map(|user| selected(user, missing));
        let names: Vec<String> = stood_on.filter(|test| seen.insert(&test.parts)).map(SuiteTest::name).collect();
        let (number, when) = (count(names.len(), "test"), &self.edited.earlier.label);
        let message = format!("{number} that passed {when} cannot run on today's code ({}): {why}", listed(&names));
        (!names.is_empty()).then(|| self.of_suite(message, self.standing_on(missing)))
    }
}

/// The first line of its message, and its place. Why a file does not load is often said last.
fn words_of(test: &SuiteTest) -> String {
    let mut lines = test.message.lines().map(squeeze).filter(|line| !line.is_empty()).map(|line| clip(&line, 300));
    let first = lines.next().unwrap_or_else(|| "it gave no message".to_owned());
    match (lines.next_back().filter(|_| test.parts.len() == 1), test.file.as_ref().zip(test.line)) {
        (Some(last), _) => format!("{first} … {last}"),
        (None, Some((file, line))) => format!("{first} ({file}:{line})"),
        (None, None) => first,
    }
}
