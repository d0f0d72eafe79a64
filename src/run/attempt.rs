//! One try at one criterion, from its fresh folder to its outcome.

use super::Runner;
use super::Step;
use super::checks::command;
use super::checks::inspect;
use super::context::{AttemptContext, cannot};
use super::nesting;
use super::prepare::Prepared;
use super::supports::running::RunningSupports;
use crate::model::text::tidy;
use crate::model::{Check, Fault, Outcome, Role, Support, Test};
use crate::sys::files;
use std::path::Path;
use std::sync::Arc;

pub fn run(test: &Test, prepared: &Prepared, runner: &Runner) -> Outcome {
    let mut context = match AttemptContext::new(test, &test.name_in_root(), prepared, runner) {
        Ok(context) => context,
        Err(fault) => return Outcome::of(vec![*fault]),
    };
    let mut faults = check(test, prepared, runner, &mut context).unwrap_or_else(|fault| vec![*fault]);
    if context.alarm().exists() {
        faults.insert(0, nesting::cycle());
    }
    let mut outcome = Outcome::of(faults);
    if outcome.status.is_red() {
        context.secrets.add_all(&runner.options.environment);
        context.secrets.mask_outcome(&mut outcome);
        if runner.options.keep && !runner.options.cancel.is_set() {
            context.scratch.keep();
            outcome.kept = Some(context.temporary_folder());
        }
    }
    outcome
}

fn check(test: &Test, prepared: &Prepared, runner: &Runner, context: &mut AttemptContext) -> Step<Vec<Fault>> {
    let criterion = &test.criterion;
    if criterion.check == Check::Missing {
        return Err(Fault::failed("it has no check yet").into());
    }
    let shared_services = runner.shared.join(test, prepared, runner, context)?;
    let supports: Vec<Arc<Support>> =
        criterion.supports.iter().filter(|support| !support.is_shared()).cloned().collect();
    set_variables(test, &supports, context)?;
    lay_out_files(test, &supports, context)?;
    context.restart_clock(criterion.timeout());

    let mut running = RunningSupports::new(&supports, shared_services);
    let body = command::Body::of(test, context, runner.options.wants_mends)?;
    let checked = running.open(context, body.as_ref()).and_then(|()| match &body {
        Some(body) => body.run(&mut running, context),
        None => inspect::run(test, context),
    });
    let mut faults = checked.unwrap_or_else(|fault| vec![*fault]);
    running.leave_shell(&mut faults);
    running.close(context, &mut faults);
    if body.is_some_and(|body| body.may_set_secret()) {
        super::supports::exports::learn_secrets(context);
    }
    Ok(faults)
}

fn set_variables(test: &Test, supports: &[Arc<Support>], context: &mut AttemptContext) -> Step<()> {
    let criterion = &test.criterion;
    for service in supports.iter().filter(|support| support.role == Role::Service) {
        let port = context.reserve_port()?;
        context.set(&service.port_variable(), port);
    }
    // A script that starts its own server gets a port too, unless the user has chosen one.
    let scripts = criterion.scripts().into_iter().chain(supports.iter().map(|support| &support.body));
    let mut texts = scripts
        .map(|script| script.text.as_str())
        .chain(criterion.keys.pairs("env").into_iter().map(|(_, value)| value));
    if context.shell.environment.get("PORT").is_none()
        && texts.any(|text| text.contains("$PORT") || text.contains("${PORT"))
    {
        let port = context.reserve_port()?;
        context.set("PORT", port);
    }
    let row = test.case().map(|case| case.variables.as_slice()).unwrap_or_default();
    row.iter().for_each(|(name, value)| context.set(name, value));
    for (name, value) in
        criterion.keys.pairs("env").into_iter().filter(|(name, _)| !row.iter().any(|(column, _)| column == name))
    {
        context.set(name, context.fill(value));
    }
    Ok(())
}

fn lay_out_files(test: &Test, supports: &[Arc<Support>], context: &mut AttemptContext) -> Step<()> {
    let (criterion, temporary) = (&test.criterion, context.temporary_folder());
    if let Some(written) = criterion.keys.text("copy") {
        let source = test.root.join(context.fill(written));
        if context.fill(written).is_empty() || !tidy(&source).starts_with(&test.root) {
            let message = format!("`{written}` names no folder of the project once its variables are filled in");
            return Err(Fault::error(message).at(criterion.line_of("copy")).into());
        }
        files::copy_folder(&source, &temporary, &|_| true)
            .map_err(cannot("copy", &source))
            .map_err(|fault| fault.at(criterion.line_of("copy")))?;
    }
    supports.iter().try_for_each(|support| context.write_fixture(support, &temporary))?;
    if criterion.is_sandboxed() {
        context.enter_folder(&temporary);
    }
    if let Some(cwd) = criterion.keys.text("cwd") {
        context.enter_folder(Path::new(&context.fill(cwd)));
        if !context.shell.folder.is_dir() {
            return Err(Fault::error(format!("the working folder `{cwd}` does not exist"))
                .at(criterion.line_of("cwd"))
                .into());
        }
    }
    Ok(())
}
