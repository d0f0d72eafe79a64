//! The command line.

use super::flags::{AttestFlags, DoneFlags, GateFlags, OutputFlags, Paths, RunFlags, Selecting};
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;

const FOOTER: &str = "\
Examples:
  specrun                             # Run every spec below this folder
  specrun prd.md::REQ-1               # Run one criterion
  specrun --watch                     # Rerun criteria as files change
  specrun gate --changed --base main  # Decide whether this branch is finished

Run `specrun help COMMAND` for a command's flags and examples.
Exit codes: 0 success, 1 a failure or a gap, 2 wrong usage or an invalid spec,
3 the gate says block, 4 specrun could not read or write a file.";

/// Runs the acceptance criteria in markdown specs.
#[derive(Debug, Parser)]
#[command(name = "specrun", version, after_help = FOOTER, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub output: OutputFlags,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Run the criteria in your specs (the default command)
    Run(RunFlags),
    /// List requirements and their criteria without running them
    List(Selecting),
    /// Find gaps, such as a requirement that has no criterion
    Lint(Paths),
    /// Decide whether the work is finished: accept, revise or block
    Gate(GateFlags),
    /// Run the gate, and mark the spec as done if it accepts
    Done(DoneFlags),
    /// Record the result of a check made by a person or an agent
    Attest(AttestFlags),
    /// Record that a person agrees to a spec as it is now
    Approve(super::review::ApproveFlags),
    /// Show which criteria were added, tightened, changed or loosened
    Diff(super::review::DiffFlags),
    /// Check that each criterion is able to fail
    Prove(super::review::ProveFlags),
    /// Propose a change to a criterion, or accept or reject one
    Suggest(super::review::SuggestFlags),
    /// Set, show or abandon the goal that a coding agent must meet
    #[command(subcommand)]
    Goal(super::agents::GoalCommand),
    /// Keep a coding agent working until its goal is met
    #[command(subcommand)]
    Hook(super::agents::HookCommand),
    /// Start an MCP server that gives an agent these commands
    #[cfg(feature = "mcp")]
    Mcp,
    /// Show each requirement's last recorded results
    Status(Selecting),
    /// Show the history of recorded runs, approvals and decisions
    Log(Paths),
    /// Create a first spec, or add pending criteria to a PRD
    Init {
        /// A PRD to add blocks to
        #[arg(value_name = "PRD")]
        paths: Vec<String>,
        /// Write the blocks to this spec, and leave the PRD as it is
        #[arg(long, value_name = "FILE", requires = "paths")]
        into: Option<String>,
    },
    /// Tie your tests to the requirements that they cite
    Link {
        /// The spec or PRD whose ids the tests cite
        spec: String,
        /// A file or folder of tests; by default, the files of your suites
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        /// Write the blocks to this spec, and leave the PRD as it is
        #[arg(long, value_name = "FILE")]
        into: Option<String>,
        /// Write nothing, and exit with 1 if there is something to link
        #[arg(long)]
        check: bool,
    },
    /// Join the JSON reports of a partitioned run into one report
    Merge {
        /// The JSON report of each partition
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
    },
    /// Print a tab completion script for your shell
    Completions {
        /// Your shell
        shell: clap_complete::Shell,
    },
    /// Start a language server for your editor
    #[cfg(feature = "lsp")]
    Lsp {
        /// Talk on stdin and stdout, as it does anyway; some editors pass this
        #[arg(long)]
        stdio: bool,
    },
    /// Print the JSON Schema of specrun.yaml
    Schema,
    /// Convert a cram, prysk or scrut file, or a rubric.json, to a spec, and print it
    Import(super::exchange::ImportFlags),
    /// Convert a spec to rubric.json and e2e-cases.json
    Export(super::exchange::ExportFlags),
}

pub fn definition() -> clap::Command {
    super::help::complete(Cli::command())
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
