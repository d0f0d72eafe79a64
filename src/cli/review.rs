//! The commands that keep criteria honest: `approve`, `diff`, `prove` and `suggest`.

use super::console::Console;
use super::flags::{Acting, Jobs, Paths, Selecting};
use super::progress::running;
use crate::model::Result;
use crate::ops::{self, DiffRequest, ProveRequest, suggest};
use crate::project::Workspace;
use crate::report::changes;
use clap::Args;

#[derive(Clone, Debug, Args)]
pub struct DiffFlags {
    #[command(flatten)]
    paths: Paths,
    /// Compare with the commit at which this branch left REF [default: the last approval, else the goal]
    #[arg(long, value_name = "REF")]
    base: Option<String>,
}

#[derive(Clone, Debug, Args)]
pub struct ApproveFlags {
    #[command(flatten)]
    diff: DiffFlags,
    #[command(flatten)]
    acting: Acting,
}

#[derive(Clone, Debug, Args)]
pub struct ProveFlags {
    #[command(flatten)]
    pub selecting: Selecting,
    /// Also run each new criterion and test on the commit at which this branch left REF
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    /// Also undo each changed hunk of the product in turn, and list the tests that fail without it
    #[arg(long, requires = "base")]
    changes: bool,
    /// A program to replace with stand-ins [default: the `programs` setting, else the package's binaries]
    #[arg(long, value_name = "NAME")]
    program: Vec<String>,
    #[command(flatten)]
    jobs: Jobs,
}

#[derive(Clone, Debug, Args)]
pub struct SuggestFlags {
    /// The criterion or the id; with none, the open suggestions are listed
    #[arg(value_name = "PATH::ID", requires = "text", conflicts_with_all = ["accept", "reject"])]
    target: Option<String>,
    /// The change that you propose
    text: Option<String>,
    /// Accept the suggestion with this number
    #[arg(long, value_name = "N", conflicts_with = "reject")]
    accept: Option<usize>,
    /// Reject the suggestion with this number
    #[arg(long, value_name = "N", requires = "reason")]
    reject: Option<usize>,
    /// Why it is accepted or rejected
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    acting: Acting,
}

impl DiffFlags {
    fn request(self) -> DiffRequest {
        DiffRequest { arguments: self.paths.paths, base: self.base }
    }
}

pub fn diff(workspace: &Workspace, flags: DiffFlags, console: &Console) -> Result<u8> {
    console.show(&ops::diff(workspace, &flags.request())?, changes::diff)
}

pub fn approve(workspace: &Workspace, flags: ApproveFlags, console: &Console) -> Result<u8> {
    let (request, acting) = (flags.diff.request(), flags.acting.as_person());
    let actor = acting.claimed()?;
    actor.must_be_person("approving")?;
    // What is confirmed is what was read before the question, whatever happens to the files while it is asked.
    let proposal = ops::propose(workspace, &request)?;
    if acting.key.is_none() {
        proposal.changes.iter().for_each(|change| eprint!("{}", changes::change(change, &console.view)));
    }
    let names = proposal.names();
    acting.confirm(&format!("Approve {names}"))?;
    console.show_records(&proposal.approve(&actor)?, &format!("Approved {names}"))
}

pub fn prove(workspace: &Workspace, flags: ProveFlags, console: &Console) -> Result<u8> {
    let request = ProveRequest {
        selecting: flags.selecting.request(),
        base: flags.base,
        programs: flags.program,
        tries_changes: flags.changes,
    };
    console.show(
        &running(&flags.jobs, false, console, |options, observe| ops::prove(workspace, &request, options, observe))?,
        changes::proofs,
    )
}

pub fn suggest(workspace: &Workspace, flags: SuggestFlags, console: &Console) -> Result<u8> {
    let actor = flags.acting.claimed()?;
    if let Some(number) = flags.accept.or(flags.reject) {
        let (verb, done) = if flags.accept.is_some() { ("Accept", "Accepted") } else { ("Reject", "Rejected") };
        flags.acting.confirm(&format!("{verb} suggestion {number}"))?;
        let entry = suggest::decide(workspace, number, flags.accept.is_some(), flags.reason.as_deref(), &actor)?;
        return console.show_records(&[entry], &format!("{done} suggestion {number}"));
    }
    if let Some((target, text)) = flags.target.zip(flags.text) {
        flags.acting.confirm("File this suggestion")?;
        let (number, entry) = suggest::file(workspace, &target, &text, &actor)?;
        return console.show_records(
            &[entry],
            &format!("Filed suggestion {number}; the gate says revise until it is accepted or rejected"),
        );
    }
    let (numbers, entries): (Vec<usize>, Vec<_>) = suggest::waiting(workspace)?.into_iter().unzip();
    let lines: Vec<String> = numbers
        .iter()
        .zip(&entries)
        .map(|(number, entry)| format!("{number}. {}", ops::log_line(entry).summary.replace('\n', " ")))
        .collect();
    console
        .show_records(&entries, &if lines.is_empty() { "No suggestion is open".to_owned() } else { lines.join("\n") })
}
