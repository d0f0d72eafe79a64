//! The command line.

use super::flags::{AttestFlags, DoneFlags, GateFlags, OutputFlags, Paths, RunFlags, Selecting};
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  specrun                                  run every spec below this folder
  specrun docs/checkout.spec.md            run one spec
  specrun docs/checkout.spec.md::REQ-1     run one criterion
  specrun --watch                          rerun what a change touches
  specrun init prd.md                      add a pending block for each requirement
  specrun lint                             list what has no criterion
  specrun gate --changed --base main       say whether this branch is done
  specrun gate --report html=report.html   and write a page to share
  specrun goal set prd.md                  hold a coding agent to a spec

With no command, the command is `run`.
Exit codes: 0 green, 1 red or gaps, 2 a wrong call or an invalid spec, 3 block, 4 specrun's own IO failed.";

/// Runs the acceptance criteria in markdown specs.
#[derive(Debug, Parser)]
#[command(name = "specrun", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run criteria
    #[command(
        after_help = "Examples:\n  specrun run docs --tag smoke -j 4\n  specrun run 'docs/checkout.spec.md::REQ-1*' --update\n  specrun run --format github --report junit=report.xml"
    )]
    Run(RunFlags),
    /// Show the ids and their criteria, and run nothing
    List(Selecting),
    /// List every gap, and run nothing
    Lint(Paths),
    /// Run specs afresh, and say whether they are done: accept, revise or block
    #[command(
        after_help = "Examples:\n  specrun gate docs/checkout.spec.md\n  specrun gate --changed --base origin/main --format github"
    )]
    Gate(GateFlags),
    /// Run the gate, and on accept record that and mark the spec as done
    Done(DoneFlags),
    /// Record a judge's finding; with no criterion named, go through what waits
    #[command(
        after_help = "Examples:\n  specrun attest\n  specrun attest prd.md::looks pass --as agent --detail 'Titles wrap at 375px.' --artifact list.png"
    )]
    Attest(AttestFlags),
    /// Record specs as agreed; a person's act
    Approve(super::review::ApproveFlags),
    /// Class each change since the baseline as added, tightened, changed or loosened
    Diff(super::review::DiffFlags),
    /// Show that each criterion can fail
    Prove(super::review::ProveFlags),
    /// File a refinement of a criterion, or decide on one
    Suggest(super::review::SuggestFlags),
    /// Pin, show or abandon the goal that a coding agent is held to
    #[command(subcommand)]
    Goal(super::agents::GoalCommand),
    /// The hooks that hold a coding agent to its goal
    #[command(subcommand)]
    Hook(super::agents::HookCommand),
    /// Serve the commands to a coding agent as MCP tools, on stdin and stdout
    #[cfg(feature = "mcp")]
    Mcp,
    /// Show each id with its criteria and their last recorded results
    Status(Selecting),
    /// Show the ledger
    Log(Paths),
    /// Write a first spec and the harness; with a PRD, add a pending block for each of its open requirements
    Init {
        /// A PRD to add blocks to
        #[arg(value_name = "PRD")]
        paths: Vec<String>,
    },
    /// Join the JSON reports of all partitions into one report
    Merge {
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
    },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Serve an editor as a language server
    #[cfg(feature = "lsp")]
    Lsp {
        /// Talk on stdin and stdout, as it does anyway; some editors pass this
        #[arg(long)]
        stdio: bool,
    },
    /// Print the JSON Schema of specrun.yaml
    Schema,
    /// Print a spec made from a rubric.json
    Import(super::exchange::ImportFlags),
    /// Write a spec as rubric.json and e2e-cases.json
    Export(super::exchange::ExportFlags),
}

/// Puts the command first. It is the first word that is no flag and no flag's value, or else `run`.
pub fn with_command(mut words: Vec<OsString>) -> Vec<OsString> {
    if words.get(1).and_then(|word| word.to_str()).is_some_and(Command::has_subcommand) {
        return words;
    }
    let takes_value = |word: &str| {
        let cli = Cli::command();
        let flags = cli.get_arguments().chain(cli.get_subcommands().flat_map(clap::Command::get_arguments));
        flags.filter(|flag| flag.get_action().takes_values()).any(|flag| match word.strip_prefix("--") {
            Some(long) => flag.get_long() == Some(long),
            None => flag.get_short().is_some_and(|short| word.ends_with(short)),
        })
    };
    let mut at = 1;
    while let Some(word) = words.get(at).map(|word| word.to_string_lossy()) {
        match word.as_ref() {
            "-h" | "--help" | "-V" | "--version" if at == 1 => return words,
            "help" if at == 1 => return words,
            "--" => break,
            flag if flag.starts_with('-') => at += if takes_value(flag) { 2 } else { 1 },
            command if Command::has_subcommand(command) => {
                words[1..=at].rotate_right(1);
                return words;
            }
            _ => break,
        }
    }
    words.insert(words.len().min(1), "run".into());
    words
}
