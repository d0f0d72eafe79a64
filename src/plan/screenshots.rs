//! The screenshots that a journey offers to the visual judges that continue it.

use super::freshness::Freshness;
use crate::model::content_digest;
use crate::model::text::{digest, image_type, quote};
use crate::model::{Artifact, Check, Criterion, Error, Outcome, Report, Status, Test};
use crate::project::Project;
use crate::store::{self, Binding};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::Arc;

const LARGEST: u64 = 32 << 20;

/// Screenshots, each with its content.
type Offered = Vec<(Artifact, Vec<u8>)>;

/// The last run of a journey.
#[derive(Default, Serialize, Deserialize)]
struct LastRun {
    binding: Binding,
    /// Digests of its judges' files, which `inputs` may make differ from its own.
    judged_files: BTreeSet<String>,
    has_passed: bool,
    screenshots: Vec<Screenshot>,
}

#[derive(Serialize, Deserialize)]
struct Screenshot {
    name: String,
    path: String,
    digest: String,
}

fn cache_name(journey: &Test) -> String {
    format!("screenshots/{}.json", &digest(journey.name_in_root())[..32])
}

/// The place among its spec's criteria of the journey that a judge continues.
fn journey_of(criterion: &Criterion) -> Option<usize> {
    let Check::Judge(check) = &criterion.check else { return None };
    check.journey.as_ref().map(|journey| journey.place)
}

fn judges_of(journey: &Test) -> Vec<Test> {
    let all = &journey.spec.criteria;
    let is_own = |judge: &&Arc<Criterion>| journey_of(judge).is_some_and(|at| all[at].id == journey.criterion.id);
    all.iter().filter(is_own).flat_map(|judge| journey.sibling(judge).with_cases()).collect()
}

/// The journeys of a run that have a judge, each by its place among the tests.
pub struct JudgedJourneys(Vec<(usize, LastRun)>);

impl JudgedJourneys {
    /// Reads the files before the run, so that an edit during it outdates the screenshots.
    pub fn before_run(project: &Arc<Project>, tests: &[Test]) -> Result<Self, Error> {
        let (freshness, mut runs) = (Freshness::new(project), Vec::new());
        for (place, test) in tests.iter().enumerate().filter(|(_, test)| test.root == project.root) {
            let judges = if matches!(test.criterion.check, Check::Browser(_)) { judges_of(test) } else { Vec::new() };
            if !judges.is_empty() {
                let files = judges.iter().map(|judge| Ok(freshness.files(judge)?.1.clone()));
                let (binding, judged_files) = (freshness.binding(test)?, files.collect::<Result<_, Error>>()?);
                runs.push((place, LastRun { binding, judged_files, ..LastRun::default() }));
            }
        }
        Ok(Self(runs))
    }

    /// Keeps what the journeys left, and offers it to the judges of the project that still wait.
    pub fn after_run(self, project: &Arc<Project>, report: &mut Report) {
        for (place, run) in self.0 {
            let (test, outcome) = (&report.tests[place], &report.outcomes[place]);
            if !outcome.is_cached && !outcome.not_run {
                let has_passed = outcome.status == Status::Passed;
                let run = LastRun { has_passed, screenshots: screenshots(test, outcome), ..run };
                store::cache::write(&test.root, &cache_name(test), &run);
            }
        }
        let freshness = Freshness::new(project);
        let own = report.tests.iter().zip(&mut report.outcomes).filter(|(test, _)| test.root == project.root);
        own.for_each(|(test, outcome)| offer_screenshots(test, outcome, &freshness));
    }
}

/// The images of its steps, which leaves out those of a try that failed.
fn screenshots(test: &Test, outcome: &Outcome) -> Vec<Screenshot> {
    let is_of_step = |artifact: &&Artifact| outcome.steps.iter().any(|step| step.artifacts.contains(&artifact.name));
    let screenshot = |artifact: &Artifact| {
        let bytes = store::artifacts::read(&test.root, artifact, LARGEST).ok()?;
        let (name, path) = (artifact.name.clone(), artifact.path_from(&test.root));
        image_type(&bytes).map(|_| Screenshot { name, path, digest: content_digest(&bytes) })
    };
    outcome.artifacts.iter().filter(is_of_step).filter_map(screenshot).collect()
}

/// The screenshots for a judge, or why there are none. None unless it continues a journey.
pub fn offered_screenshots(judge: &Test, freshness: &Freshness) -> Option<Result<Offered, String>> {
    let journey = judge.sibling(judge.spec.criteria.get(journey_of(&judge.criterion)?)?);
    let of_row = |row: &Test| {
        current(judge, row, freshness).map_err(|why| format!("{why}, so first run `specrun {}`", quote(&row.name)))
    };
    Some(journey.with_cases().iter().map(of_row).collect::<Result<Vec<_>, _>>().map(|rows| rows.concat()))
}

fn current(judge: &Test, journey: &Test, freshness: &Freshness) -> Result<Offered, &'static str> {
    let run: LastRun = store::cache::read(&journey.root, &cache_name(journey)).ok_or("its journey has not run here")?;
    let has_same_files = freshness.files(judge).is_ok_and(|files| run.judged_files.contains(&files.1));
    if !run.has_passed {
        return Err("its journey did not pass when it last ran");
    } else if !has_same_files || freshness.change(journey, &run.binding, &BTreeSet::new()).is_some() {
        return Err("its journey or its files have changed since the screenshots were taken");
    }
    let read = |screenshot: &Screenshot| {
        let row = if journey.case.is_some() { format!("{}/", journey.id) } else { String::new() };
        let artifact = Artifact::reported(&(row + &screenshot.name), &screenshot.path, &journey.root)?;
        let bytes = store::artifacts::read(&journey.root, &artifact, LARGEST).ok()?;
        (content_digest(&bytes) == screenshot.digest).then_some((artifact, bytes))
    };
    let all: Option<Vec<_>> = run.screenshots.iter().map(read).collect();
    all.filter(|all| !all.is_empty()).ok_or("the screenshots of its journey are gone or were changed")
}

/// Gives a judge that waits the screenshots as its artifacts, or says why there are none.
pub fn offer_screenshots(judge: &Test, outcome: &mut Outcome, freshness: &Freshness) {
    if outcome.status != Status::Manual {
        return;
    }
    match offered_screenshots(judge, freshness) {
        Some(Ok(offered)) => outcome.artifacts = offered.into_iter().map(|(artifact, _)| artifact).collect(),
        Some(Err(why)) => outcome.message = format!("{}; {why}", outcome.message),
        None => {}
    }
}
