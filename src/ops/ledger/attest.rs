//! `attest`: a judge's word on a criterion, with its evidence.

use crate::model::{Check, Error, Judge, Outcome, Result, Status, Test};
use crate::model::{content_digest, text::squeeze};
use crate::ops::actor::{Actor, masked, substantial};
use crate::ops::run::{Request, tests_if_any};
use crate::ops::targets::refuse_invalid;
use crate::plan::{self, Filter, History};
use crate::project::Workspace;
use crate::store::{self, Act, Artifact, Attestation, Entry, Finding, Origin, Reach};
use crate::tools::git::Git;
use std::path::{Path, PathBuf};

const LARGEST_ARTIFACT: u64 = 32 << 20;

#[derive(Clone, Debug)]
pub struct Claim {
    /// `PATH::ID`.
    pub test: String,
    pub finding: Finding,
    pub detail: String,
    pub artifacts: Vec<PathBuf>,
    pub attempt: Option<u64>,
}

/// A claim that has passed every rule, and only waits to be written.
pub struct Checked {
    pub test: Test,
    history: History,
    attestation: Attestation,
    evidence: Vec<Vec<u8>>,
}

fn as_the_gate_sees_them() -> Filter {
    Filter { wakes_pending: true, skips_gaps: true, with_named: true, ..Filter::default() }
}

/// The judged criteria that have no current attestation.
pub fn waiting(workspace: &Workspace, request: &Request) -> Result<Vec<(Test, Outcome)>> {
    let selection = workspace.select(&request.arguments)?;
    refuse_invalid(selection.chosen.iter().map(|chosen| &chosen.spec))?;
    let tests = tests_if_any(&selection, &as_the_gate_sees_them(), workspace)?;
    let mut waiting = Vec::new();
    for test in tests {
        if let Some(mut outcome) = test.settled.clone().filter(|outcome| outcome.status == Status::Manual) {
            let history = History::open(&workspace.project_of(&test.root)?, Reach::Acts);
            plan::offer_screenshots(&test, &mut outcome, &history.freshness);
            waiting.push((test, outcome));
        }
    }
    Ok(waiting)
}

pub fn find_test(workspace: &Workspace, name: &str) -> Result<Test> {
    let selection = workspace.select(&[name.to_owned()])?;
    refuse_invalid(selection.chosen.iter().map(|chosen| &chosen.spec))?;
    let mut tests = plan::select(&selection, &as_the_gate_sees_them(), &workspace.current)?;
    if tests.len() > 1 || !name.contains("::") {
        let names: Vec<&str> = tests.iter().take(5).map(|test| test.name.as_str()).collect();
        return Err(Error::Usage(format!("name one criterion as PATH::ID, such as {}", names.join(" or "))));
    }
    Ok(tests.remove(0))
}

pub fn check(workspace: &Workspace, claim: &Claim, actor: &Actor) -> Result<Checked> {
    let test = find_test(workspace, &claim.test)?;
    let (name, history) = (&test.name, History::open(&workspace.project_of(&test.root)?, Reach::Acts));
    let refuse = |why: String| Err(Error::Usage(why));
    match test.criterion.check.judge() {
        Some(Judge::Human) => actor.must_be_person(&format!("attesting {name}"))?,
        Some(_) => {}
        _ if claim.finding == Finding::Blocked => {}
        _ => {
            return refuse(format!(
                "{name} can be run, so only a run can pass or fail it; the one thing to attest is `blocked`"
            ));
        }
    }
    let detail = substantial("the detail", &claim.detail)?;
    if matches!(&test.criterion.check, Check::Judge(check) if check.is_independent) && claim.finding != Finding::Blocked
    {
        check_independence(&test, &history, actor)?;
    }
    if !test.criterion.options.inputs.is_empty()
        && history.freshness.files(&test)?.0.is_empty()
        && claim.finding == Finding::Pass
    {
        return refuse(format!(
            "the `inputs` of {name} match no file (specs and .specrun/ do not count), so nothing could have been judged"
        ));
    }
    if let Some(input) = crate::plan::missing_input(&test).filter(|_| claim.finding == Finding::Pass) {
        return refuse(format!("`{input}` is among the `inputs` of {name}, and there is no such file"));
    }
    let read = |file: &PathBuf| artifact(&workspace.locate(&file.to_string_lossy()), &history);
    let (mut artifacts, mut evidence): (Vec<Artifact>, Vec<Vec<u8>>) =
        claim.artifacts.iter().map(read).collect::<Result<_>>()?;
    if test.criterion.check.judge() == Some(Judge::Visual)
        && claim.finding != Finding::Blocked
        && !evidence.iter().any(|bytes| crate::model::text::image_type(bytes).is_some())
    {
        let offered = plan::offered_screenshots(&test, &history.freshness)
            .unwrap_or_else(|| Err("add `--artifact FILE`".to_owned()));
        let needs =
            |how| format!("{name} is judged by sight, so it needs an image (PNG, JPEG, GIF, WebP or SVG): {how}");
        for (screenshot, bytes) in offered.map_err(|how| Error::Usage(needs(how)))? {
            // The run's folder will be removed, so only the copy counts.
            let (name, digest) = (screenshot.name, content_digest(&bytes));
            artifacts.push(Artifact { name, origin: Origin::Outside, digest, copy: String::new() });
            evidence.push(bytes);
        }
    }
    let binding = history.freshness.binding(&test)?;
    let attestation = Attestation {
        test: test.name_in_root(),
        finding: claim.finding,
        detail,
        attempt: claim.attempt,
        artifacts,
        binding,
    };
    Ok(Checked { test, history, attestation, evidence })
}

impl Checked {
    /// What is attested, in a few words.
    pub fn summary(&self) -> String {
        let words = format!("{} {}", self.test.name, self.attestation.finding.name());
        let names: Vec<&str> = self.attestation.artifacts.iter().map(|artifact| artifact.name.as_str()).collect();
        match &self.test.criterion.check {
            Check::Judge(check) if check.journey.is_some() && !names.is_empty() => {
                format!("{words}, with {}", names.join(" and "))
            }
            _ => words,
        }
    }

    pub fn record(mut self, actor: &Actor) -> Result<Entry> {
        for (artifact, bytes) in self.attestation.artifacts.iter_mut().zip(&self.evidence) {
            artifact.copy = store::keep_evidence(&self.test.root, &artifact.name, bytes)?;
        }
        actor.record(
            &self.history,
            self.history.signers(&self.test.spec).as_slice(),
            Act::Attestation(self.attestation),
        )
    }
}

fn check_independence(test: &Test, history: &History, actor: &Actor) -> Result<()> {
    let name = actor.name(&test.root);
    // `agent` is what a blank name becomes.
    if actor.is_anonymous() || name.trim().eq_ignore_ascii_case("agent") {
        return Err(Error::Usage(format!(
            "{} needs an independent judge, so say who is judging: `--by NAME`",
            test.name
        )));
    }
    let own = aliases(&name);
    let is_same = |other: &String| aliases(other).iter().any(|alias| own.contains(alias));
    let (pinner, since) = history.pinned_by();
    let why = match Git::at(&test.root).is_some_and(|git| git.authors(since.as_deref()).iter().any(is_same)) {
        true => "authored the change",
        false if pinner.iter().any(is_same) => "pinned the goal",
        false => return Ok(()),
    };
    Err(Error::Usage(format!("{} needs an independent judge, and {name} {why}", test.name)))
}

/// The ways to write one name: `Name <user@host>` is `name`, `user@host` and `user`.
fn aliases(name: &str) -> Vec<String> {
    let parts = name.split(['<', '>']).flat_map(|part| [part, part.split('@').next().unwrap_or_default()]);
    parts.map(|part| squeeze(part).to_lowercase()).filter(|part| !part.is_empty()).collect()
}

/// An artifact, and the bytes of its copy.
fn artifact(file: &Path, history: &History) -> Result<(Artifact, Vec<u8>)> {
    let refuse =
        |why: &dyn std::fmt::Display| Error::Usage(format!("cannot take {} as an artifact: {why}", file.display()));
    let bytes = history.project.tree.read(file, LARGEST_ARTIFACT + 1).map_err(|cause| refuse(&cause))?;
    if bytes.is_empty() || bytes.len() as u64 > LARGEST_ARTIFACT {
        return Err(refuse(&if bytes.is_empty() {
            "it is empty"
        } else {
            "it is larger than 32 MiB, and the ledger is committed"
        }));
    }
    let (origin, name) = match file.starts_with(&history.project.root) {
        true if history.freshness.unignored()?.iter().any(|known| known == file) => {
            (Origin::Project, history.project.path_of(file))
        }
        true => (Origin::Ignored, history.project.path_of(file)),
        false => (Origin::Outside, file.file_name().unwrap_or_default().to_string_lossy().into_owned()),
    };
    let artifact = Artifact { name, origin, digest: content_digest(&bytes), copy: String::new() };
    Ok((
        artifact,
        String::from_utf8(bytes).map_or_else(|binary| binary.into_bytes(), |text| (masked(&text) + "\n").into_bytes()),
    ))
}
