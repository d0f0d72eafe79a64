//! The flags that several commands share, and those of `run`, `gate`, `done` and `attest`.

use super::formats::{Format, ReportFile};
use crate::ops::Request;
use crate::plan::Filter;
use clap::{Args, ValueEnum};
use std::path::PathBuf;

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
    /// Let stand the gaps and empty pending blocks that --base already had
    #[arg(long, requires = "base")]
    pub no_new_gaps: bool,
    /// Take only these ids or statements, with what is below them
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub covers: Vec<String>,
    /// Keep the results in the ledger, and count this as an attempt
    #[arg(long)]
    pub record: bool,
    /// Tick the box of each verified requirement and statement, and clear that of each failing one
    #[arg(long)]
    pub tick: bool,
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
    /// Override the verdict; only a person can, and reports show it as forced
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
    /// Who is doing this; a person confirms at a terminal, or signs with --key
    #[arg(long = "as", value_name = "WHO", value_enum)]
    pub who: Option<Who>,
    /// The name to record [default: git's user.name; for an agent, "agent"]
    #[arg(long, value_name = "NAME")]
    pub by: Option<String>,
    /// An SSH key with which a person signs the record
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
    /// Also take the `console` blocks that have no role, as one chain in a sandbox for each file
    #[arg(long)]
    pub unmarked: bool,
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
    /// With --update, rewrite exit codes too, except 126, 127 and those of signals
    #[arg(long, requires = "update")]
    pub exit_codes: bool,
    /// Rerun what a change touches, until Ctrl-C
    #[arg(long, conflicts_with_all = ["update", "record", "failed"])]
    pub watch: bool,
    /// Reuse the pass of a criterion with `inputs` until something that it depends on changes
    #[arg(long, conflicts_with = "record")]
    pub cache: bool,
    /// Run only one share of the criteria; `merge` joins the JSON reports
    #[arg(long, value_name = "hash:K/N", value_parser = crate::model::Partition::parse, conflicts_with_all = ["watch", "failed"])]
    pub partition: Option<crate::model::Partition>,
    /// Keep the temporary folders of failures, and a trace of each journey that fails
    #[arg(long)]
    pub keep: bool,
    /// Show the browser while journeys run
    #[arg(long)]
    pub headed: bool,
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
