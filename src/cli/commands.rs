//! Each command: its flags in, an operation, its report out.

use super::arguments::{Command, definition};
use super::console::Console;
use super::flags::{AttestFlags, DoneFlags, GateFlags, RunFlags};
use super::progress::running;
use super::{agents, person, review, watch};
use crate::model::{Report, Result};
use crate::ops::{self, Claim, DoneRequest, GateRequest, Request};
use crate::project::Workspace;
use crate::report::{gate, human, json, lint, listing};
use crate::run::Options;
use crate::store::Finding;
use crate::sys::Cancel;
use std::path::Path;

pub fn dispatch(command: Command, console: &Console) -> Result<u8> {
    // A hook answers even where the current folder is gone.
    if let Command::Hook(command) = command {
        return agents::hook(command, console);
    }
    let is_unmarked = match &command {
        Command::Run(RunFlags { selecting, .. }) | Command::List(selecting) | Command::Status(selecting) => {
            selecting.unmarked
        }
        Command::Prove(flags) => flags.selecting.unmarked,
        _ => false,
    };
    // It lasts to the end of the process, and to free a large one takes time.
    let workspace = &*std::mem::ManuallyDrop::new(Workspace::on_disk(Path::new("."))?.unmarked(is_unmarked));
    match command {
        Command::Run(flags) => run(workspace, &flags, console),
        Command::List(selecting) => console.show(&ops::list(workspace, &selecting.request())?, listing::render),
        Command::Lint(flags) => console.show(&ops::lint(workspace, &flags.paths)?, lint::render),
        Command::Gate(flags) => gate(workspace, flags, console),
        Command::Done(flags) => done(workspace, flags, console),
        Command::Attest(flags) => attest(workspace, flags, console),
        Command::Approve(flags) => review::approve(workspace, flags, console),
        Command::Diff(flags) => review::diff(workspace, flags, console),
        Command::Prove(flags) => review::prove(workspace, flags, console),
        Command::Suggest(flags) => review::suggest(workspace, flags, console),
        Command::Goal(command) => agents::goal(workspace, command, console),
        Command::Hook(command) => agents::hook(command, console),
        #[cfg(feature = "mcp")]
        Command::Mcp => crate::mcp::serve(),
        Command::Status(selecting) => console.show(&ops::status(workspace, &selecting.request())?, gate::status),
        Command::Log(flags) => console.show(&ops::log(workspace, &flags.paths)?, gate::log),
        Command::Merge { files } => console.show(&ops::merge(workspace, &files)?, human::render),
        Command::Init { paths, into } => {
            let done = if paths.is_empty() {
                ops::init::init(workspace)?
            } else {
                ops::prd::adopt(workspace, &paths, into.as_deref())?
            };
            console.show_records(&[], &done.join("\n"))
        }
        Command::Link { spec, paths, into, check } => {
            let request = ops::link::LinkRequest { spec, paths, into, only_checks: check };
            let linked = ops::link::link(workspace, &request)?;
            let code = console.show(&linked.report, crate::report::link::render)?;
            Ok(code.max(u8::from(check && linked.changes_spec)))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition(), "specrun", &mut script);
            console.print(&String::from_utf8_lossy(&script));
            Ok(0)
        }
        #[cfg(feature = "lsp")]
        Command::Lsp { .. } => Ok(crate::lsp::serve(workspace.current.clone())),
        Command::Schema => {
            console.print(&crate::report::schema::render());
            Ok(0)
        }
        Command::Import(flags) => super::exchange::import(workspace, &flags, console),
        Command::Export(flags) => super::exchange::export(workspace, &flags, console),
    }
}

fn run(workspace: &Workspace, flags: &RunFlags, console: &Console) -> Result<u8> {
    let once = |workspace: &Workspace, touched: Option<watch::Touched>, cancel: Cancel| {
        let mut request = Request {
            only_failed: flags.failed,
            records: flags.record,
            uses_cache: flags.cache,
            partition: flags.partition.clone(),
            touched,
            ..flags.selecting.request()
        };
        request.filter.wakes_pending = flags.pending;
        running(&flags.jobs, !flags.update, console, |options, observe| {
            let options = Options {
                fail_fast: flags.fail_fast,
                keep: flags.keep,
                is_headed: flags.headed,
                wants_mends: flags.update,
                mends_exits: flags.exit_codes,
                cancel,
                ..options
            };
            ops::run(workspace, &request, options, observe)
        })
    };
    let show = |report: &Report| {
        console.show_rest(report, if flags.update { human::render } else { human::ending }, human::render)
    };
    if !flags.watch {
        return show(&once(workspace, None, console.cancel.clone())?);
    }
    watch::watch(workspace, &flags.selecting.paths, console, &|touched, cancel| match Workspace::on_disk(
        &workspace.current,
    )
    .and_then(|fresh| once(&fresh.unmarked(flags.selecting.unmarked), touched, cancel.clone()))
    {
        Ok(_) if cancel.is_set() => console.tell("Stopped: this run is outdated."),
        Ok(report) if report.tests.is_empty() => console.tell("The change touches no criterion."),
        Ok(report) => drop(show(&report)),
        Err(error) => console.fail(error),
    })
}

fn gate(workspace: &Workspace, flags: GateFlags, console: &Console) -> Result<u8> {
    let request = GateRequest {
        arguments: flags.paths.paths,
        base: flags.base,
        only_changed: flags.changed,
        covers: flags.covers,
        lets_old_gaps_stand: flags.no_new_gaps,
        records: flags.record,
        ..GateRequest::default()
    };
    let run =
        || running(&flags.jobs, true, console, |options, observe| ops::gate(workspace, &request, options, observe));
    let (report, ticks) =
        if flags.tick { ops::tick::after(workspace, &request.arguments, run)? } else { (run()?, Default::default()) };
    let code = console.show_rest(&report, gate::ending, gate::render)?;
    ticks.notes.iter().for_each(|note| console.tell(&console.view.plain(note)));
    console.complain(&ticks.failures);
    Ok(if ticks.failures.is_empty() { code } else { 4 })
}

fn done(workspace: &Workspace, flags: DoneFlags, console: &Console) -> Result<u8> {
    let request = DoneRequest {
        arguments: flags.paths.paths,
        base: flags.base,
        force: flags.reason,
        actor: flags.acting.claimed()?,
        comes_from_agent: false,
    };
    let what = if request.arguments.is_empty() { "the specs here".to_owned() } else { request.arguments.join(", ") };
    flags.acting.confirm(&format!(
        "Call {what} done {}",
        if flags.force { "whatever the gate says" } else { "if the gate accepts" }
    ))?;
    let mut report =
        running(&flags.jobs, true, console, |options, observe| ops::done(workspace, &request, options, observe))?;
    let warnings = ops::notify(&report, &json::render(&report));
    report.diagnostics.extend(warnings);
    console.show_rest(&report, gate::ending, gate::render)
}

fn attest(workspace: &Workspace, flags: AttestFlags, console: &Console) -> Result<u8> {
    let finding = Finding::ALL.into_iter().find(|finding| flags.finding.as_deref() == Some(finding.name()));
    let (Some(test), Some(finding)) = (flags.test.clone(), finding) else {
        return person::walk_through(
            workspace,
            &Request { arguments: flags.test.into_iter().collect(), ..Request::default() },
            &flags.acting,
            console,
        );
    };
    let claim = Claim {
        test,
        finding,
        detail: flags.detail.unwrap_or_default(),
        artifacts: flags.artifact,
        attempt: flags.attempt,
    };
    let actor = flags.acting.claimed()?;
    let checked = ops::check_claim(workspace, &claim, &actor)?;
    let words = checked.summary();
    flags.acting.confirm(&format!("Attest {words}"))?;
    let entry = checked.record(&actor)?;
    console.show_records(std::slice::from_ref(&entry), &format!("Recorded: {words}, by {}", entry.record.by))
}
