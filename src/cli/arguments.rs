//! The command line.

pub use super::formats::Format;
use super::formats::ReportFile;
use crate::ops::Request;
use crate::plan::Filter;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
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

#[derive(Clone, Debug, Args)]
pub struct GateFlags {
    #[command(flatten)]
    pub paths: Paths,
    /// Compare with the commit at which this branch left REF
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Take only the specs that changed since --base
    #[arg(long, requires = "base")]
    pub changed: bool,
    /// Keep the results in the ledger, and count this as an attempt
    #[arg(long)]
    pub record: bool,
    #[command(flatten)]
    pub jobs: Jobs,
}

#[derive(Clone, Debug, Args)]
pub struct DoneFlags {
    #[command(flatten)]
    pub paths: Paths,
    /// Compare with the commit at which this branch left REF
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Override the verdict; a person's act, which is shown as forced
    #[arg(long, requires = "reason")]
    pub force: bool,
    /// Why it is forced
    #[arg(long, value_name = "TEXT", requires = "force")]
    pub reason: Option<String>,
    #[command(flatten)]
    pub jobs: Jobs,
    #[command(flatten)]
    pub acting: Acting,
}

#[derive(Clone, Debug, Args)]
pub struct AttestFlags {
    /// The criterion, or a spec to go through
    #[arg(value_name = "PATH::ID")]
    pub test: Option<String>,
    /// What was found
    #[arg(value_parser = ["pass", "partial", "fail", "blocked"], requires_all = ["detail", "who"])]
    pub finding: Option<String>,
    /// What was done and what was seen
    #[arg(long, value_name = "TEXT", requires = "finding", allow_hyphen_values = true)]
    pub detail: Option<String>,
    /// A file as evidence, such as a screenshot
    #[arg(long, value_name = "FILE", requires = "finding")]
    pub artifact: Vec<PathBuf>,
    /// Which attempt this is, for the record
    #[arg(long, value_name = "N", requires = "finding")]
    pub attempt: Option<u64>,
    #[command(flatten)]
    pub acting: Acting,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Who")]
pub struct Acting {
    /// Whose act this is; a person confirms at a terminal, or signs with --key
    #[arg(long = "as", value_name = "WHO", value_enum)]
    pub who: Option<Who>,
    /// The name to record [default: git's user.name; for an agent, "agent"]
    #[arg(long, value_name = "NAME")]
    pub by: Option<String>,
    /// An SSH key to sign a person's act with
    #[arg(long, value_name = "FILE")]
    pub key: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Who {
    Agent,
    Human,
}

#[derive(Clone, Debug, Args)]
pub struct Paths {
    /// Files, folders or globs [default: this folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<String>,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// What to print on stdout
    #[arg(long, global = true, value_enum, default_value_t = Format::Human)]
    pub format: Format,
    /// Also write a report to a file
    #[arg(long, global = true, value_name = "FORMAT=FILE", value_parser = ReportFile::parse)]
    pub report: Vec<ReportFile>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", value_enum, default_value_t = clap::ColorChoice::Auto)]
    pub color: clap::ColorChoice,
    /// Show only what is wrong, and the counts
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Show times, long lines and more output
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Clone, Debug, Args)]
pub struct Selecting {
    /// Files, folders, globs or PATH::ID, where ID may end in `*` [default: this folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<String>,
    /// Take only the criteria with one of these tags
    #[arg(long, value_delimiter = ',')]
    pub tag: Vec<String>,
    /// Take only the criteria that cover one of these ids
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub covers: Vec<String>,
}

#[derive(Clone, Debug, Args)]
pub struct Jobs {
    /// How many criteria run at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<std::num::NonZeroUsize>,
}

#[derive(Clone, Debug, Args)]
pub struct RunFlags {
    #[command(flatten)]
    pub selecting: Selecting,
    #[command(flatten)]
    pub jobs: Jobs,
    /// Start no further criterion after a failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Run the criteria that are marked pending, too
    #[arg(long)]
    pub pending: bool,
    /// Run only the criteria that failed when they last ran
    #[arg(long)]
    pub failed: bool,
    /// Keep the results in the ledger
    #[arg(long, conflicts_with = "update")]
    pub record: bool,
    /// Rewrite the expected output of failing criteria
    #[arg(long)]
    pub update: bool,
    /// Rerun what a change touches, until Ctrl-C
    #[arg(long, conflicts_with_all = ["update", "record", "failed"])]
    pub watch: bool,
    /// Reuse the pass of a criterion with `inputs` until something that it depends on changes
    #[arg(long, conflicts_with = "record")]
    pub cache: bool,
    /// Run only one share of the criteria; `merge` joins the JSON reports
    #[arg(long, value_name = "hash:K/N", value_parser = crate::model::Partition::parse, conflicts_with_all = ["watch", "failed"])]
    pub partition: Option<crate::model::Partition>,
    /// Keep the temporary folders of failures
    #[arg(long)]
    pub keep: bool,
}

impl Selecting {
    pub fn request(&self) -> Request {
        let filter = Filter { tags: self.tag.clone(), covers: self.covers.clone(), ..Filter::default() };
        Request { arguments: self.paths.clone(), filter, ..Request::default() }
    }
}

impl Jobs {
    pub fn options(&self) -> crate::run::Options {
        let options = crate::run::Options::default();
        crate::run::Options { jobs: self.jobs.map_or(options.jobs, usize::from), ..options }
    }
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
