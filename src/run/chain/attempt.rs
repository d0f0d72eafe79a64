//! One try at a chain: one context and one set of running supports, through which the links go in turn.

use crate::model::{Cause, Check, CriterionOptions, Fault, Outcome, Support, Test};
use crate::parse::shell::Observed;
use crate::run::attempt::{
    conclude, describe_terminal, enter_place, lay_out_files, reserve_ports, set_stated, watch_artifacts,
};
use crate::run::checks::{self, Planned};
use crate::run::context::AttemptContext;
use crate::run::step::{Step, cannot};
use crate::run::suites::SuiteAccess;
use crate::run::supports::{exports, running::RunningSupports, shared::Shared};
use std::sync::Arc;

/// What a link is to this try.
pub struct Part {
    pub is_last: bool,
    /// This try's outcome is wanted, unlike that of a replay.
    pub is_reported: bool,
    /// `--update` may record what it prints.
    pub may_mend: bool,
}

pub struct ChainAttempt<'a> {
    shared: &'a Shared,
    suites: &'a SuiteAccess<'a>,
    /// It is dropped before the folder that it works in.
    running: RunningSupports,
    context: AttemptContext,
    /// The supports that the links so far have brought.
    known: Vec<Arc<Support>>,
    /// The `sandbox` and the `cwd` of the link before. None until a link has run.
    place: Option<(bool, Option<String>)>,
    /// The `env` that the spec's defaults give every link.
    default_env: Vec<(String, String)>,
}

impl<'a> ChainAttempt<'a> {
    pub fn new(first: &Test, shared: &'a Shared, suites: &'a SuiteAccess<'a>) -> Step<Self> {
        let resources = suites.resources;
        let mut context = AttemptContext::new(first, &first.name_in_root(), suites.prepared, resources)?;
        let inbox = resources.artifacts.open(&mut context.artifacts, &resources.temporary);
        context.set("SPECRUN_ARTIFACTS", inbox.map_err(cannot("make a folder in", &resources.temporary))?);
        // A link may print a function that an earlier one defined, or signal a job that it started.
        let observed = Observed::by(
            first
                .spec
                .chain_of(&first.criterion)
                .flat_map(|link| link.check.scripts().into_iter().chain(link.supports.iter().map(|each| &each.body))),
        );
        let has_terminal =
            cfg!(feature = "tty") && first.spec.chain_of(&first.criterion).any(|link| link.options.terminal.is_some());
        let (running, default_env) = (
            RunningSupports::for_chain(observed, has_terminal),
            CriterionOptions::read(&first.spec.settings.defaults).env,
        );
        Ok(Self { shared, suites, running, context, known: Vec::new(), place: None, default_env })
    }

    /// Runs the next link, and says whether the chain ended with it.
    pub fn run(&mut self, link: &Test, Part { is_last, is_reported, may_mend }: Part) -> (Outcome, bool) {
        let resources = self.suites.resources;
        self.context.wants_mends = resources.options.wants_mends && link.case.is_none() && may_mend;
        let mut faults = self.check(link).unwrap_or_else(|fault| vec![*fault]);
        if self.context.alarm().exists() {
            faults.insert(0, Cause::Cycle.into());
        }
        // What only printed something else has left all that the next link needs.
        let may_go_on = faults.iter().all(|fault| self.context.wants_mends && fault.mend.is_some());
        let ends = is_last || !may_go_on || !self.running.can_go_on();
        if ends {
            // The shell may have waited through links that did not use it.
            self.running.extend_shell(link.criterion.options.timeout());
            self.running.leave_shell(&mut faults);
            self.running.close(&self.context, &mut faults);
            self.running.note_leftovers(link, resources);
        }
        let mut collected = self.context.artifacts.hand_over();
        if !is_reported && faults.is_empty() {
            collected = Default::default();
        }
        (conclude(link, Outcome::of(faults), collected, &mut self.context, resources), ends)
    }

    fn check(&mut self, link: &Test) -> Step<Vec<Fault>> {
        let criterion = &*link.criterion;
        let is_new = |support: &&Arc<Support>| !self.known.iter().any(|known| Arc::ptr_eq(known, support));
        let brought: Vec<Arc<Support>> = criterion.supports.iter().filter(is_new).cloned().collect();
        self.known.extend(brought.iter().cloned());
        self.context.restart_clock(criterion.options.timeout());
        if !brought.is_empty() || looks_past_shell(link) {
            self.running.learn_state(&mut self.context)?;
        }
        self.enter(link, brought)?;

        let (running, context) = (&mut self.running, &mut self.context);
        watch_artifacts(link, context);
        context.restart_clock(criterion.options.timeout());
        let Planned { job, check } = checks::plan(link, context, self.suites)?;
        let checked = running.open(context, job.as_ref()).and_then(|()| {
            // A setup may have entered another folder, which the globs then start from too.
            watch_artifacts(link, context);
            check(running, context)
        });
        if job.is_some_and(|job| job.exports.is_some()) {
            exports::learn_secrets(context);
        }
        checked
    }

    /// Adds what a link brings to what the earlier ones left. What they all have by default is done for the first alone.
    fn enter(&mut self, link: &Test, brought: Vec<Arc<Support>>) -> Step<()> {
        let (criterion, context) = (&*link.criterion, &mut self.context);
        let is_due = |key: &str| self.place.is_none() || criterion.states(key, &link.spec.settings.defaults);
        context.set("SPECRUN_TEST", link.name_in_root());
        let (shared, own): (Vec<_>, Vec<_>) = brought.into_iter().partition(|support| support.is_shared());
        let borrowed = match shared.is_empty() {
            true => Vec::new(),
            false => self.shared.join(link, self.suites.prepared, self.suites.resources, context)?,
        };
        reserve_ports(link, &own, context)?;
        let is_news = |pair: &&(String, String)| {
            !self.default_env.contains(pair)
                || (is_due("env") && context.variables.get(&pair.0) != Some(&context.fill(&pair.1)))
        };
        let env: Vec<_> = criterion.options.env.iter().filter(is_news).cloned().collect();
        describe_terminal(link, context);
        set_stated(link, &env, if is_due("env") { &criterion.options.unset } else { &[] }, context);
        lay_out_files(link, criterion.options.copy.as_deref().filter(|_| is_due("copy")), &own, context)?;
        let place = Some((criterion.is_sandboxed(), criterion.options.cwd.clone()));
        if is_due("cwd") || self.place != place {
            enter_place(link, context)?;
        }
        self.place = place;
        self.running.add(own, borrowed);
        Ok(())
    }
}

/// Whether specrun itself needs the shell's folder and variables for this link. To ask for them takes time.
fn looks_past_shell(link: &Test) -> bool {
    let check = &link.criterion.check;
    // A search is repeated, to see whether it found only the spec.
    let searches = check.scripts().iter().any(|script| script.text.contains("grep") || script.text.contains("rg "));
    !matches!(check, Check::Run(_) | Check::Program(..) | Check::Transcript(_))
        || searches
        || !check.golden_files().is_empty()
        || !link.criterion.options.artifacts.is_empty()
}
