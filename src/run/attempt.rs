//! One try at one criterion, from its fresh folder to its outcome.

use super::artifacts::Collector;
use super::checks;
use super::context::AttemptContext;
use super::resources::{Prepared, Resources};
use super::step::{Step, cannot};
use super::suites::SuiteAccess;
use super::supports::{exports, running::RunningSupports, service::log_variable, shared::Shared};
use crate::model::text::tidy;
use crate::model::{Cause, Check, Fault, Outcome, Role, Support, Test};
use crate::sys::files;
use std::path::Path;
use std::sync::Arc;

pub fn run(
    test: &Test,
    prepared: &Prepared,
    resources: &Resources,
    shared: &Shared,
    suites: &SuiteAccess<'_>,
) -> Outcome {
    let mut context = match AttemptContext::new(test, &test.name_in_root(), prepared, resources) {
        Ok(context) => context,
        Err(fault) => return Outcome::of(vec![*fault]),
    };
    let mut faults =
        check(test, prepared, resources, shared, suites, &mut context).unwrap_or_else(|fault| vec![*fault]);
    if context.alarm().exists() {
        faults.insert(0, Cause::Cycle.into());
    }
    let mut outcome = Outcome::of(faults);
    outcome.stand_on(std::mem::take(&mut super::once::locked(&suites.found)));
    let collected = std::mem::take(&mut context.artifacts);
    conclude(test, outcome, collected, &mut context, resources)
}

/// Gives an outcome its doubts and its artifacts, and takes the secrets out of it.
pub fn conclude(
    test: &Test,
    mut outcome: Outcome,
    collected: Collector,
    context: &mut AttemptContext,
    resources: &Resources,
) -> Outcome {
    let (is_red, doubts) = (outcome.status.is_red(), context.take_doubts());
    if !is_red {
        outcome.doubts = doubts;
        outcome.doubts.extend(crate::policy::doubt_of(&test.criterion));
        outcome.doubts.retain(|doubt| !test.criterion.options.allowed_doubts.contains(&doubt.code));
    }
    if is_red || !outcome.doubts.is_empty() {
        context.secrets.add_all(&resources.options.environment);
        context.secrets.mask_outcome(&mut outcome);
    }
    resources.artifacts.keep(collected, test, &context.secrets, &resources.options, &mut outcome);
    if is_red && resources.options.keep && !resources.options.cancel.is_set() {
        context.scratch.keep();
        outcome.kept = Some(context.temporary_folder());
    }
    outcome
}

fn check(
    test: &Test,
    prepared: &Prepared,
    resources: &Resources,
    shared: &Shared,
    suites: &SuiteAccess<'_>,
    context: &mut AttemptContext,
) -> Step<Vec<Fault>> {
    let criterion = &test.criterion;
    if criterion.check == Check::Missing {
        return Err(Fault::failed("it has no check yet").into());
    }
    let inbox = resources.artifacts.open(&mut context.artifacts, &resources.temporary);
    context.set("SPECRUN_ARTIFACTS", inbox.map_err(cannot("make a folder in", &resources.temporary))?);
    let shared_services = shared.join(test, prepared, resources, context)?;
    let supports: Vec<Arc<Support>> =
        criterion.supports.iter().filter(|support| !support.is_shared()).cloned().collect();
    reserve_ports(test, &supports, context)?;
    describe_terminal(test, context);
    set_stated(test, &criterion.options.env, &criterion.options.unset, context);
    lay_out_files(test, criterion.options.copy.as_deref(), &supports, context)?;
    enter_place(test, context)?;
    watch_artifacts(test, context);
    context.restart_clock(criterion.options.timeout());

    let mut running = RunningSupports::new(&supports, shared_services);
    let checks::Planned { job, check } = checks::plan(test, context, suites)?;
    let checked = running.open(context, job.as_ref()).and_then(|()| {
        // A setup may have entered another folder, which the globs then start from too.
        watch_artifacts(test, context);
        check(&mut running, context)
    });
    let mut faults = checked.unwrap_or_else(|fault| vec![*fault]);
    running.leave_shell(&mut faults);
    running.close(context, &mut faults);
    running.note_leftovers(test, resources);
    if job.is_some_and(|job| job.exports.is_some()) {
        exports::learn_secrets(context);
    }
    Ok(faults)
}

pub fn watch_artifacts(test: &Test, context: &mut AttemptContext) {
    for written in &test.criterion.options.artifacts {
        let glob = context.fill(written.trim_end_matches('\n'));
        // An empty glob would stand for every file.
        if !glob.is_empty() {
            context.artifacts.watch(&glob, [&context.shell.folder, context.scratch.path(), &test.root]);
        }
    }
}

pub fn reserve_ports(test: &Test, supports: &[Arc<Support>], context: &mut AttemptContext) -> Step<()> {
    let criterion = &test.criterion;
    for service in supports.iter().filter(|support| support.role == Role::Service) {
        let port = context.reserve_port()?;
        context.set(&service.port_variable(), port);
        log_variable(service, context).into_iter().for_each(|(name, file)| context.set(&name, file));
    }
    // A script that starts its own server gets a port too, unless the user has chosen one.
    let scripts = criterion
        .check
        .scripts()
        .into_iter()
        .chain(supports.iter().filter(|support| support.steps.is_none()).map(|support| &support.body));
    let mut texts =
        scripts.map(|script| script.text.as_str()).chain(criterion.options.env.iter().map(|(_, value)| value.as_str()));
    if context.shell.environment.get("PORT").is_none()
        && texts.any(|text| text.contains("$PORT") || text.contains("${PORT"))
    {
        let port = context.reserve_port()?;
        context.set("PORT", port);
    }
    Ok(())
}

/// Sets the variables that tell programs of the terminal, but for those that an earlier link's `env` has set.
pub fn describe_terminal(test: &Test, context: &mut AttemptContext) {
    let Some(size) = test.criterion.options.terminal else { return };
    let (columns, rows) = (size.columns.to_string(), size.rows.to_string());
    for (name, value) in [("TERM", "xterm-256color"), ("COLUMNS", &columns), ("LINES", &rows)] {
        if !context.variables.contains_key(name) && context.shell.environment.text(name) != Some(value) {
            context.export(name, value);
        }
    }
}

/// Takes away the variables of `unset`, and sets those of the test's case and then those of `env`.
pub fn set_stated(test: &Test, env: &[(String, String)], unset: &[String], context: &mut AttemptContext) {
    unset.iter().for_each(|name| context.unset(name));
    let row = test.case().map(|case| case.variables.as_slice()).unwrap_or_default();
    row.iter().for_each(|(name, value)| context.set(name, value));
    for (name, value) in env.iter().filter(|(name, _)| !row.iter().any(|(column, _)| column == name)) {
        context.set(name, context.fill(value));
    }
}

pub fn lay_out_files(
    test: &Test,
    copy: Option<&str>,
    supports: &[Arc<Support>],
    context: &mut AttemptContext,
) -> Step<()> {
    let (criterion, temporary) = (&test.criterion, context.temporary_folder());
    if let Some(written) = copy {
        let source = test.root.join(context.fill(written));
        if context.fill(written).is_empty() || !tidy(&source).starts_with(&test.root) {
            let message = format!("`{written}` names no folder of the project once its variables are filled in");
            return Err(Fault::error(message).at(criterion.line_of("copy")).into());
        }
        files::copy_folder(&source, &temporary, &|_| true)
            .map_err(cannot("copy", &source))
            .map_err(|fault| fault.at(criterion.line_of("copy")))?;
    }
    supports.iter().try_for_each(|support| context.write_fixture(support, &temporary))
}

/// Goes where the keys `sandbox` and `cwd` say.
pub fn enter_place(test: &Test, context: &mut AttemptContext) -> Step<()> {
    let (criterion, temporary) = (&test.criterion, context.temporary_folder());
    context.enter_folder(if criterion.is_sandboxed() { &temporary } else { &test.root });
    if let Some(cwd) = criterion.options.cwd.as_deref() {
        context.enter_folder(Path::new(&context.fill(cwd)));
        if !context.shell.folder.is_dir() {
            return Err(Fault::error(format!("the working folder `{cwd}` does not exist"))
                .at(criterion.line_of("cwd"))
                .into());
        }
    }
    Ok(())
}
