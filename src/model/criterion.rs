//! An acceptance criterion as its author wrote it.

use super::{
    BrowserCheck, Check, CoverShift, DoubtCode, HttpCheck, IdRef, Keys, Link, Role, SetupSteps, StatementRef, Support,
    TerminalSize,
};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

pub const LAYER_NAMES: [&str; 4] = ["L1", "L2", "L3", "L4"];
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, Default)]
pub struct Criterion {
    pub id: String,
    pub text: String,
    /// The words of the heading above it.
    pub heading: String,
    pub fence: Fence,
    /// The ids that enclose it, innermost first, then those that it cites.
    pub covers: Vec<IdRef>,
    /// Digests take `shift.recorded(&covers)`, so that old records hold.
    pub shift: CoverShift,
    /// The statement in whose item or section it stands.
    pub enclosing_statement: Option<StatementRef>,
    /// The statements that `covers` names. Only these enter its digests.
    pub named_statements: Vec<StatementRef>,
    /// What stands just above it. Empty unless it has `covers`.
    pub lead: Lead,
    /// Its keys over the defaults, for the parser and the canonical form. A script is the key `run`.
    pub written: Keys,
    pub options: CriterionOptions,
    /// The line of each key that the block itself states.
    pub key_lines: BTreeMap<&'static str, usize>,
    pub check: Check,
    /// The name of its check, where only a report tells of the criterion.
    pub reported_check: Option<String>,
    /// The setups, teardowns, services and fixtures that apply to it, in document order.
    pub supports: Vec<Arc<Support>>,
    pub cases: Vec<Case>,
    /// Set where it is part of a chain. Its `sandbox`, `cwd`, `inputs` and `lock` then take the other links' into account.
    pub link: Option<Link>,
}

/// What stands between a block and the heading or the criterion before it.
#[derive(Clone, Debug, Default)]
pub struct Lead {
    /// The nearest first.
    pub paragraphs: Vec<String>,
    /// The place of the statement that ends just above it, if that is written as a paragraph and so holds no block.
    pub statement: Option<usize>,
    /// It follows another criterion with no words between them.
    pub is_stacked: bool,
}

/// The keys that go with every kind of check.
#[derive(Clone, Debug, Default)]
pub struct CriterionOptions {
    pub text: Option<String>,
    /// As written; `Criterion::covers` has them resolved.
    pub covers: Vec<String>,
    pub level: Level,
    pub layer: Option<String>,
    pub journey: Option<String>,
    pub route: Option<String>,
    pub weight: Option<f64>,
    pub tags: Vec<String>,
    /// The reason that it is not built yet, which may be empty.
    pub pending: Option<String>,
    pub systems: Vec<String>,
    pub skip_unless: Option<String>,
    pub continues: bool,
    pub timeout: Option<Duration>,
    pub retries: u64,
    pub locks: Vec<String>,
    pub inputs: Vec<String>,
    pub artifacts: Vec<String>,
    pub copy: Option<String>,
    pub cwd: Option<String>,
    pub sandbox: Option<bool>,
    pub env: Vec<(String, String)>,
    /// The variables that `env` takes away.
    pub unset: Vec<String>,
    pub terminal: Option<TerminalSize>,
    pub is_exact: bool,
    /// The only stream that a transcript compares: 0 for stdout, 1 for stderr.
    pub stream: Option<usize>,
    pub keeps_options: bool,
    pub strips: Vec<Strip>,
    pub skip_exit: Option<u64>,
    pub skip_status: Option<u64>,
    pub no_pipefail: bool,
    pub allows_empty: bool,
    pub allows_skipped: bool,
    pub allowed_doubts: Vec<DoubtCode>,
    /// The named check that it stands for.
    pub uses: Option<String>,
}

impl CriterionOptions {
    pub fn read(keys: &Keys) -> Self {
        Self {
            text: keys.string("text"),
            covers: keys.strings("covers"),
            level: keys.text("level").and_then(Level::named).unwrap_or_default(),
            layer: keys.string("layer"),
            journey: keys.string("journey"),
            route: keys.string("route"),
            weight: keys.number("weight"),
            tags: keys.strings("tags"),
            pending: keys.string("pending").or(keys.is_set("pending").then(String::new)),
            systems: keys.strings("os"),
            skip_unless: keys.string("skip-unless"),
            continues: keys.is_set("continues"),
            timeout: keys.duration("timeout"),
            retries: keys.count("retries").unwrap_or(0),
            locks: keys.strings("lock"),
            inputs: keys.strings("inputs"),
            artifacts: keys.strings("artifacts"),
            copy: keys.string("copy"),
            cwd: keys.string("cwd"),
            sandbox: keys.flag("sandbox"),
            env: super::text::in_filling_order(keys.pairs("env")),
            unset: keys.nulls("env"),
            terminal: keys.text("tty").and_then(TerminalSize::parse),
            is_exact: keys.is_set("exact"),
            stream: ["stdout", "stderr"].into_iter().position(|name| keys.text("stream") == Some(name)),
            keeps_options: keys.is_set("keep-options"),
            strips: keys.strings("strip").iter().filter_map(|word| Strip::named(word)).collect(),
            skip_exit: keys.count("skip-exit"),
            skip_status: keys.count("skip-status"),
            no_pipefail: keys.flag("pipefail") == Some(false) || keys.is_set("keep-options"),
            allows_empty: keys.is_set("allow-empty"),
            allows_skipped: keys.strings("allow").iter().any(|word| word == "skipped"),
            allowed_doubts: keys.strings("allow").iter().filter_map(|code| DoubtCode::named(code)).collect(),
            uses: keys.string("use"),
        }
    }

    pub fn timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }
}

/// One row of `cases`.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub name: String,
    pub variables: Vec<(String, String)>,
}

/// Where a fenced block stands.
#[derive(Clone, Debug, Default)]
pub struct Fence {
    /// The opening line. Line `n` of the body, counted from 1, is `line + n`.
    pub line: usize,
    /// The closing line.
    pub end_line: usize,
    pub body: String,
    /// The lines of the comment that gives it its role, if the opening line does not.
    pub marker: Option<Range<usize>>,
    /// It has no role, and runs because its file is read as it is.
    pub is_unmarked: bool,
}

impl Fence {
    /// The lines that hold its role and the keys after that.
    pub fn key_lines(&self) -> Range<usize> {
        self.marker.clone().unwrap_or(self.line..self.line + 1)
    }
}

named_enum! {
    #[derive(Default)]
    pub enum Level {
        #[default]
        Must = "must",
        Should = "should",
        Could = "could",
        Pitfall = "pitfall",
    }
}

named_enum! {
    /// What is taken out of an output before it is compared.
    pub enum Strip {
        Crlf = "crlf",
        Ansi = "ansi",
    }
}

impl Criterion {
    pub fn line(&self) -> usize {
        self.fence.line
    }

    /// Whether it stands in a spec as a block, unlike a named check.
    pub fn is_fenced(&self) -> bool {
        self.fence.end_line > 0
    }

    pub fn line_of(&self, key: &str) -> usize {
        self.key_lines.get(key).copied().unwrap_or(self.fence.line)
    }

    /// Whether it covers any id or statement.
    pub fn is_anchored(&self) -> bool {
        !self.covers.is_empty() || !self.named_statements.is_empty() || self.enclosing_statement.is_some()
    }

    pub fn level(&self) -> Level {
        self.options.level
    }

    pub fn layer(&self) -> Option<&str> {
        self.options.layer.as_deref().or(self.default_layer())
    }

    pub fn default_layer(&self) -> Option<&'static str> {
        self.options.journey.is_none().then_some(if matches!(self.check, Check::Browser(_)) { "L4" } else { "L1" })
    }

    /// The files that its requests and its journeys read, as written.
    pub fn sent_files(&self) -> impl Iterator<Item = &str> {
        let of_requests = self.http_blocks().flat_map(|block| block.files().chain(block.options.ca_file.as_deref()));
        of_requests.chain(self.browser_blocks().flat_map(BrowserCheck::files))
    }

    pub fn pending(&self) -> Option<&str> {
        self.options.pending.as_deref()
    }

    /// Its own `http` block, and those of its setups.
    pub fn http_blocks(&self) -> impl Iterator<Item = &HttpCheck> {
        let of_setups = self.supports.iter().filter_map(|support| match support.steps.as_ref()? {
            SetupSteps::Http(block) => Some(block),
            SetupSteps::Browser(_) => None,
        });
        of_setups.chain(if let Check::Http(block) = &self.check { Some(block) } else { None })
    }

    /// Its own `browser` block, and those of its setups.
    pub fn browser_blocks(&self) -> impl Iterator<Item = &BrowserCheck> {
        let of_setups = self.supports.iter().filter_map(|support| match support.steps.as_ref()? {
            SetupSteps::Browser(block) => Some(block),
            SetupSteps::Http(_) => None,
        });
        of_setups.chain(if let Check::Browser(block) = &self.check { Some(block) } else { None })
    }

    pub fn is_sandboxed(&self) -> bool {
        let has_fixture =
            || self.supports.iter().any(|support| matches!(support.role, Role::Fixture(_)) && !support.is_shared());
        self.options.sandbox.unwrap_or_else(|| self.options.copy.is_some() || has_fixture())
    }
}
