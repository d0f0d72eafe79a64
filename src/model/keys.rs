//! The one table of keys. The parser, the hints and the reference all come from it.

use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::Duration;

/// What a key's value looks like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Text that is not empty.
    Text,
    /// Text that is run or compared, so that nothing of it may be lost.
    Verbatim,
    /// As `Verbatim`, and it may be empty.
    Output,
    /// One `Verbatim` text, or a list of them.
    Texts,
    /// One regular expression, or a list of them.
    Regexes,
    /// One regular expression.
    Regex,
    /// Lines, as one text or as a list.
    Lines,
    /// Any YAML, with its types.
    Json,
    /// Names, each with a command.
    Commands,
    Number,
    Flag,
    /// A flag, or the reason for it.
    Reason,
    /// A whole number up to the given one.
    Count(u64),
    Duration,
    /// A flag, or columns and rows.
    Terminal,
    /// Words, as a list or with commas between them.
    Words,
    /// One of these; each entry is a value followed by its other spellings.
    Choice(Choices),
    /// One or more of these.
    Choices(Choices),
    /// A whole number for some of these.
    Counts(Choices),
    /// Variables and their values.
    Variables,
    /// Read by code of its own.
    Special,
}

pub type Choices = &'static [&'static [&'static str]];

#[derive(Debug)]
pub struct Key {
    pub name: &'static str,
    pub shape: Shape,
    /// The checks that it goes with; all of them when empty.
    pub checks: &'static [&'static str],
    pub doc: &'static str,
}

const fn key(name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key { name, shape, checks: &[], doc }
}

const fn of(checks: &'static [&'static str], name: &'static str, shape: Shape, doc: &'static str) -> Key {
    Key { name, shape, checks, doc }
}

const LEVELS: Choices = &[&["must", "essential"], &["should", "important"], &["could", "optional"], &["pitfall"]];
const LAYERS: Choices = &[&["L1"], &["L2"], &["L3"], &["L4"]];
const JOURNEYS: Choices = &[
    &["core"],
    &["negative"],
    &["boundary"],
    &["cross-feature", "crossFeature"],
    &["persistence"],
    &["ui-journey", "uiJourney"],
];
pub const KINDS: Choices = &[&["requirement"], &["reference"], &["risk"], &["anti-pattern"], &["other"]];
const JUDGES: Choices = &[&["human", "founder_confirm"], &["agent", "agent_self_check"], &["visual", "visual_render"]];
const ALLOWANCES: Choices = &[
    &["printed-failure"],
    &["unchecked-error"],
    &["swallowed-failure"],
    &["cannot-fail"],
    &["self-match"],
    &["missing-folder"],
    &["old-report"],
    &["skipped"],
    &["page-errors"],
];
const RUN: &[&str] = &["run"];
const TRANSCRIPT: &[&str] = &["transcript"];
const COMMANDS: &[&str] = &["transcript", "run"];
const HTTP: &[&str] = &["http"];

#[rustfmt::skip]
const URL: Key = of(&["http", "browser"], "url", Shape::Text, "The URL at which relative targets start. The default is the port of the only service, on 127.0.0.1.");
#[rustfmt::skip]
const CA_FILE: Key = of(HTTP, "ca-file", Shape::Text, "A PEM file with the certificate authorities to trust for HTTPS, instead of the public ones.");
#[rustfmt::skip]
const FOLLOW: Key = of(HTTP, "follow", Shape::Flag, "Follows redirects, and checks the last response.");
#[rustfmt::skip]
const EVENTUALLY: Key = of(HTTP, "eventually", Shape::Duration, "Repeats the last request for up to this long, until its response matches.");
#[rustfmt::skip]
const WAIT: Key = of(&["browser"], "wait", Shape::Duration, "How long each step of a journey waits for the page. The default is 5s.");
#[rustfmt::skip]
const ROUTE: Key = key("route", Shape::Verbatim, "The route of the page on which the journey starts, such as `/cart`. A `browser` block opens it first.");

#[rustfmt::skip]
pub const CRITERION: &[Key] = &[
    key("id", Shape::Text, "The name of the criterion, unique in its file. Its test is named `PATH::ID`."),
    key("text", Shape::Text, "A sentence that says what must be true. Reports show it beside the result."),
    key("covers", Shape::Words, "The ids of the requirements that the criterion verifies, in addition to those it is written under."),
    key("level", Shape::Choice(LEVELS), "How much the criterion matters to the gate. A `must` or a `pitfall` has to pass."),
    key("layer", Shape::Choice(LAYERS), "The aspect of quality that the criterion checks: L1 correctness, L2 robustness, L3 UI or L4 interaction."),
    key("journey", Shape::Choice(JOURNEYS), "Marks the criterion as an end-to-end journey of this kind. `policy.journeys` counts them."),
    ROUTE,
    key("weight", Shape::Number, "The criterion's weight in the score of its layer. It replaces the weight of its level."),
    key("tags", Shape::Words, "Labels by which `--tag` can select the criterion."),
    key("meta", Shape::Json, "Any data for other tools. `export` writes it as extra fields, and it never changes a result."),
    key("pending", Shape::Reason, "Marks the criterion as not built yet, so that a plain run leaves it out. The value may be a reason."),
    key("os", Shape::Choices(&[&["linux"], &["macos"]]), "The operating systems on which the criterion runs. It is skipped on any other."),
    key("skip-unless", Shape::Verbatim, "A command that says whether this machine can run the criterion. It is skipped if the command exits with 1."),
    key("continues", Shape::Flag, "Starts where the criterion before it ended, with the same shell, folder, variables and services."),
    key("timeout", Shape::Duration, "Fails a criterion that runs too long. Its time limit is 120s unless you set one, such as 500ms or 5m."),
    key("retries", Shape::Count(100), "How many more times to try after a failure. A pass on a later try is reported as flaky."),
    key("lock", Shape::Words, "The names of locks to hold. Criteria that share a lock never run at the same time."),
    key("cases", Shape::Special, "Runs the criterion once for each row. Give a list of mappings, or `table` for the table before the block."),
    key("inputs", Shape::Texts, "Globs of the files that the result depends on. `--cache`, `--watch` and attestations use them."),
    key("artifacts", Shape::Texts, "Globs of files to keep with the result, such as logs and screenshots, if the criterion wrote them."),
    key("copy", Shape::Text, "A folder of the project whose content is copied into the criterion's temporary folder before it runs."),
    key("cwd", Shape::Text, "The folder in which the criterion runs, relative to the project root or to its sandbox."),
    key("sandbox", Shape::Flag, "Runs the criterion in its own temporary folder instead of the project root."),
    key("env", Shape::Variables, "Environment variables to set, as a mapping from names to values. The value `null` unsets one."),
    key("exact", Shape::Flag, "Compares output exactly, including colour codes, line endings and trailing white space."),
    of(TRANSCRIPT, "stream", Shape::Choice(&[&["both"], &["stdout"], &["stderr"]]), "The output that a transcript compares. The default is both streams together."),
    of(TRANSCRIPT, "keep-options", Shape::Flag, "Leaves `set -e` and `pipefail` in a transcript as the link before it left them. In a new shell both are off."),
    of(COMMANDS, "strip", Shape::Choices(&[&["crlf"], &["ansi"]]), "What to remove from output before it is compared, even with `exact`: `crlf` for the carriage return before a line break, `ansi` for escape sequences."),
    of(COMMANDS, "skip-exit", Shape::Count(255), "Skips the criterion if its shell exits with this code, as by `exit 80`, where that code is not expected."),
    of(COMMANDS, "skip-status", Shape::Count(255), "Skips the criterion if a command ends with this code, where that code is not expected."),
    key("pipefail", Shape::Flag, "Set this to false to let only the last command of a pipeline decide whether the pipeline fails."),
    key("allow-empty", Shape::Flag, "Lets the criterion pass even if a test runner that it calls passed no tests."),
    key("allow", Shape::Choices(ALLOWANCES), "The codes of the doubts that are not raised for this criterion. With `skipped`, a `tests` check needs only one of its tests to pass, and none to fail. With `page-errors`, a journey passes despite an uncaught exception or a 5xx page."),
    key("run", Shape::Verbatim, "Runs a shell command. Passes if the exit code and the output are as expected."),
    of(&["run", "transcript"], "tty", Shape::Terminal, "Gives the commands a terminal, and compares their output as its screen shows it. The size is 80x24 unless you give one, such as 100x30."),
    of(RUN, "exit", Shape::Count(255), "The exit code that the command must return. The default is 0."),
    of(RUN, "stdin", Shape::Output, "The text to send to the command's standard input."),
    of(RUN, "stdout", Shape::Output, "Passes if the whole of stdout matches this text, which may contain patterns such as `[..]`."),
    of(RUN, "stdout-contains", Shape::Texts, "Passes if stdout contains this literal text, or every text in a list."),
    of(RUN, "stdout-excludes", Shape::Texts, "Passes if stdout does not contain this literal text, or any text in a list."),
    of(RUN, "stdout-regex", Shape::Regexes, "Passes if this regular expression, or every one in a list, matches somewhere in stdout."),
    of(RUN, "stdout-unordered", Shape::Lines, "Passes if stdout has exactly these literal lines, in any order."),
    of(RUN, "stdout-json", Shape::Json, "Passes if stdout is JSON that matches this value. Objects may have extra fields; arrays must match in full."),
    of(RUN, "stdout-file", Shape::Text, "Passes if the whole of stdout equals the content of this golden file."),
    of(RUN, "stderr", Shape::Output, "Passes if the whole of stderr matches this text, which may contain patterns such as `[..]`."),
    of(RUN, "stderr-contains", Shape::Texts, "Passes if stderr contains this literal text, or every text in a list."),
    of(RUN, "stderr-excludes", Shape::Texts, "Passes if stderr does not contain this literal text, or any text in a list."),
    of(RUN, "stderr-regex", Shape::Regexes, "Passes if this regular expression, or every one in a list, matches somewhere in stderr."),
    of(RUN, "stderr-unordered", Shape::Lines, "Passes if stderr has exactly these literal lines, in any order."),
    of(RUN, "stderr-json", Shape::Json, "Passes if stderr is JSON that matches this value. Objects may have extra fields; arrays must match in full."),
    of(RUN, "stderr-file", Shape::Text, "Passes if the whole of stderr equals the content of this golden file."),
    key("file", Shape::Verbatim, "Passes if this file or folder exists. The path may be a glob."),
    of(&["file"], "min-bytes", Shape::Count(u64::MAX), "The minimum size of the file, in bytes."),
    key("grep", Shape::Regex, "Passes if the regular expression matches in at least one file."),
    of(&["grep"], "in", Shape::Texts, "The files, folders or globs that `grep` searches. The default is the working folder."),
    of(&["file", "grep"], "absent", Shape::Flag, "Reverses the check: passes if the file does not exist, or if the regular expression matches in no file."),
    key("scan", Shape::Verbatim, "Runs a command that reports a number. Passes if it succeeds and the number is within `min` and `max`."),
    of(&["scan"], "score", Shape::Verbatim, "How to find the number in the output: a regular expression with one group, or a JSON pointer."),
    of(&["scan"], "from", Shape::Text, "A file to read the number from, instead of stdout."),
    of(&["scan"], "min", Shape::Number, "The lowest number that passes."),
    of(&["scan"], "max", Shape::Number, "The highest number that passes."),
    key("tests", Shape::Texts, "Selectors of tests in the project's own suites. Passes if each selects a test, and all the selected tests pass."),
    of(&["tests"], "suite", Shape::Text, "The name of the only suite in which the selectors look."),
    URL,
    CA_FILE,
    FOLLOW,
    EVENTUALLY,
    WAIT,
    key("judge", Shape::Choice(JUDGES), "Asks a person or an agent to decide. Passes once `specrun attest` has recorded a pass that is not stale."),
    of(&["judge"], "steps", Shape::Texts, "The steps that the judge should follow."),
    of(&["judge"], "expect", Shape::Texts, "What the judge must observe for the criterion to pass."),
    of(&["judge"], "independent", Shape::Flag, "Requires a judge who is not an author of the change."),
    key("use", Shape::Text, "Runs the named check of this name, and passes if that check passes."),
];

const SHARED: Key = key(
    "shared",
    Shape::Flag,
    "Prepares or runs the block once, in `$SPECRUN_SHARED`, for all of its criteria in one process.",
);

pub const FIXTURE: &[Key] = &[
    SHARED,
    key(
        "executable",
        Shape::Flag,
        "Makes the file executable. A file that starts with `#!` is executable without this key.",
    ),
];

/// Teardowns take these too.
pub const SETUP: &[Key] = &[SHARED, SETUP_TIMEOUT];
pub const HTTP_SETUP: &[Key] = &[SHARED, SETUP_TIMEOUT, URL, CA_FILE, FOLLOW, EVENTUALLY];
pub const BROWSER_SETUP: &[Key] = &[SHARED, SETUP_TIMEOUT, URL, ROUTE, WAIT, ALLOW_PAGE_ERRORS];
const ALLOW_PAGE_ERRORS: Key = key(
    "allow",
    Shape::Choices(&[&["page-errors"]]),
    "With `page-errors`, the setup goes on despite an uncaught exception or a 5xx page.",
);
const SETUP_TIMEOUT: Key = key("timeout", Shape::Duration, "The time limit of a teardown or of a shared setup.");

#[rustfmt::skip]
pub const SERVICE: &[Key] = &[
    SHARED,
    key("name", Shape::Text, "The name of the service. With `name=web`, its port is `$WEB_PORT` and `specrun_restart web` restarts it."),
    key("ready-port", Shape::Reason, "Waits until the service's port accepts a connection. Give a number to wait for that port instead."),
    key("ready-log", Shape::Regexes, "Waits until the service's output matches this regular expression."),
    key("ready-run", Shape::Verbatim, "Waits until this command succeeds."),
    key("timeout", Shape::Duration, "How long to wait for the service to become ready."),
    key("grace", Shape::Duration, "How long the service may take to exit after SIGTERM before it is killed. The default is 3s."),
];

#[rustfmt::skip]
pub const SETTINGS: &[Key] = &[
    key("specs", Shape::Texts, "Globs of extra files to treat as specs, even if they have no criterion yet."),
    key("unmarked", Shape::Texts, "Globs of files, such as a README, whose `console` blocks run without a role, as one chain in a sandbox."),
    key("exclude", Shape::Texts, "Globs of files and folders to leave out when looking for specs."),
    key("prepare", Shape::Verbatim, "A command, such as a build, that runs once in the project root before the first criterion."),
    key("path", Shape::Texts, "Folders to add to the front of PATH."),
    key("cargo", Shape::Special, "Which Cargo binaries to build and put on PATH: true for all, false for none, or a list of packages."),
    key("shell", Shape::Text, "The bash program that runs all shell commands."),
    key("interpreters", Shape::Commands, "Adds languages for criteria. Map each language to the command that runs a file written in it."),
    key("suites", Shape::Special, "The project's own test suites, by name. The default is those of the toolchains at the root."),
    key("defaults", Shape::Special, "Default values for criterion keys. Any key is allowed except `id`, `text` and the check itself."),
    key("sources", Shape::Texts, "Other files, such as a PRD, whose requirements the spec must cover in addition to its own."),
    key("delivers", Shape::Words, "Limits the requirements that the spec must cover to these ids and statements."),
    key("ids", Shape::Special, "Gives a kind to the ids with a prefix of your own, as in `{ LEX: requirement }`."),
    key("strict", Shape::Flag, "Fails a run if a spec has gaps, by adding a failing test named `PATH::gaps`."),
    key("policy", Shape::Special, "Extra rules that `lint` and the gate apply, such as a minimum score."),
    key("waivers", Shape::Special, "The gaps that you accept, each with a reason and the name of whoever accepted it."),
    key("checks", Shape::Special, "Defines named checks that specs can share. Each is written with the keys of a criterion."),
    key("types", Shape::Special, "Lists the named checks for each front matter `type`. Write `standard` to use the built-in lists."),
    key("check-inputs", Shape::Special, "Replaces the files that a built-in check reads, or the commands that it runs."),
    key("scope", Shape::Texts, "Globs of the files that the work may change. The gate reports a change to any other file."),
    key("out-of-scope", Shape::Texts, "Globs of the files that the work must not change."),
    key("protect", Shape::Texts, "Globs of files, such as tests, that may change only with a person's approval."),
    key("programs", Shape::Texts, "The programs under test, which `prove` replaces with stubs."),
    key("signers", Shape::Text, "An OpenSSH allowed-signers file. A record then counts as a person's only if one of its keys signed it."),
    key("on-done", Shape::Verbatim, "A command to run after `done` has marked the specs as done. It gets the JSON report on stdin."),
    key("on-block", Shape::Verbatim, "A command to run when `done` ends with the verdict `block`. It gets the JSON report on stdin."),
];

const RUNNERS: Choices =
    &[&["pytest"], &["vitest"], &["jest"], &["node"], &["playwright"], &["cargo"], &["go"], &["maven"]];

#[rustfmt::skip]
pub const SUITE: &[Key] = &[
    key("runner", Shape::Choice(RUNNERS), "The test runner: `pytest`, `vitest`, `jest`, `node`, `playwright`, `cargo`, `go` or `maven`. specrun adds what makes it report."),
    key("run", Shape::Verbatim, "The command that starts the runner, such as `uv run pytest`. Without `runner`, any command that writes JUnit XML."),
    key("report", Shape::Verbatim, "A glob of the JUnit files that `run` writes, relative to `cwd`. The default is the file `$SPECRUN_JUNIT`."),
    key("cwd", Shape::Text, "The folder in which the suite runs, relative to the project root."),
    key("env", Shape::Variables, "Environment variables to set for the suite, or with `null` to unset."),
    key("timeout", Shape::Duration, "The time limit of the whole suite. The default is 30m."),
    key("lock", Shape::Words, "The names of locks to hold. No criterion or suite that shares one runs at the same time."),
    key("files", Shape::Texts, "Globs of the tests' sources and configuration. Each runner has a default."),
];

#[rustfmt::skip]
pub const POLICY: &[Key] = &[
    key("profile", Shape::Choice(&[&["rubric"], &["none"]]), "A preset. `rubric` sets `layers`, `judged`, `journeys` and `min-score` together."),
    key("layers", Shape::Counts(LEVELS), "The minimum number of criteria of each level in every layer."),
    key("judged", Shape::Flag, "Every requirement and reference needs a judge, and each judge must cover a reference, risk or anti-pattern."),
    key("journeys", Shape::Counts(JOURNEYS), "The minimum number of journeys of each kind in a spec."),
    key("pages", Shape::Text, "A JSON file that lists the product's pages. The `route` of every `ui-journey` must be in it."),
    key("documents", Shape::Texts, "Files that must exist beside each spec."),
    key("min-score", Shape::Number, "The lowest score, from 0 to 1, that the gate accepts."),
    key("approval", Shape::Choice(&[&["required"], &["optional"]]), "With `required`, the gate blocks until a person has approved the spec."),
    key("proven", Shape::Flag, "Makes the gate run `prove` too, and reject criteria that cannot fail."),
    key("doubts", Shape::Choice(&[&["note"], &["revise"]]), "With `revise`, a `must` or `pitfall` that passes with a doubt is left to mend. The default is `note`."),
    key("statements", Shape::Flag, "Every acceptance statement needs a criterion of its own, as a requirement does."),
    key("agent-force", Shape::Flag, "Allows an agent to force `done` through the MCP server."),
    key("max-iterations", Shape::Count(1000), "How many attempts in a row may make no progress before the gate says `block`. The default is 5."),
];

#[rustfmt::skip]
pub const WAIVER: &[Key] = &[
    key("of", Shape::Text, "The gap to excuse, as `lint` names it: an id, a statement, a layer, a journey, `judged ID`, a criterion or a file."),
    key("reason", Shape::Text, "Why the gap is acceptable."),
    key("by", Shape::Text, "The name of whoever accepts the gap."),
    key("until", Shape::Text, "The last day on which the waiver applies, as YYYY-MM-DD."),
];

pub fn find(table: &'static [Key], name: &str) -> Option<&'static Key> {
    table.iter().find(|key| key.name == name)
}

/// A number, or a `${NAME}` that will hold one.
#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    Number(f64),
    Variable(String),
}

/// Checked values by key, each in one spelling: a duration is its milliseconds, `essential` is `must`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Keys(pub BTreeMap<&'static str, Value>);

impl Keys {
    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        self.get(key)?.as_bool()
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }

    pub fn count(&self, key: &str) -> Option<u64> {
        self.get(key)?.as_u64()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?.as_f64()
    }

    pub fn duration(&self, key: &str) -> Option<Duration> {
        self.count(key).map(Duration::from_millis)
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.text(key).map(str::to_owned)
    }

    pub fn figure(&self, key: &str) -> Option<Figure> {
        self.number(key).map(Figure::Number).or_else(|| self.string(key).map(Figure::Variable))
    }

    pub fn strings(&self, key: &str) -> Vec<String> {
        let items = self.get(key).and_then(Value::as_array).into_iter().flatten();
        items.filter_map(|item| Some(item.as_str()?.to_owned())).collect()
    }

    pub fn pairs(&self, key: &str) -> Vec<(String, String)> {
        let entries = self.get(key).and_then(Value::as_object).into_iter().flatten();
        entries.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned()))).collect()
    }

    /// The names that a mapping gives the value `null`.
    pub fn nulls(&self, key: &str) -> Vec<String> {
        let entries = self.get(key).and_then(Value::as_object).into_iter().flatten();
        entries.filter(|(_, value)| value.is_null()).map(|(name, _)| name.clone()).collect()
    }

    pub fn counts(&self, key: &str) -> Option<Vec<(String, usize)>> {
        let entries = self.get(key)?.as_object()?.iter();
        Some(entries.filter_map(|(name, value)| Some((name.clone(), value.as_u64()? as usize))).collect())
    }

    /// Those of these names.
    pub fn only(&self, names: &[&str]) -> Self {
        Self(self.0.iter().filter(|(key, _)| names.contains(key)).map(|(key, value)| (*key, value.clone())).collect())
    }

    /// Sets a key over what is there. Mappings merge, so that a block's `env` adds to the default one.
    pub fn overlay(&mut self, key: &'static str, value: Value) {
        match (self.0.get_mut(key), value) {
            (Some(Value::Object(below)), Value::Object(above)) if !key.ends_with("-json") => below.extend(above),
            (_, value) => drop(self.0.insert(key, value)),
        }
    }
}

impl Shape {
    /// Whether the key's name alone, in an info string, says enough.
    pub fn may_stand_bare(self) -> bool {
        matches!(self, Self::Flag | Self::Reason | Self::Terminal)
    }
}
