//! Writes the text that bash runs: the user's statements as they are, each between two calls that report on it.

use super::step::LostFailure;
use crate::model::Script;
use crate::parse::shell::{self, Loss, Negation, Statement, SyntaxError, Usage, Watch};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fmt::Write;
use std::ops::Range;

pub const PRELUDE: &str = include_str!("prelude.bash");
/// `&&` keeps `-e` from acting on the status that `begin` hands back as `$?`; the last argument restores `$_`.
const BEGIN: &str = r#"{ __specrun_begin "$__specrun_last" && : "$__specrun_last"; } 2>&-; "#;
const END: &str = r#" { __specrun_end "$?" "$_" "${PIPESTATUS[@]}"; } 2>&-"#;

/// A script, or one command of a transcript.
#[derive(Debug)]
pub struct Unit {
    pub script: Script,
    pub statements: Vec<Statement>,
    /// A transcript's command goes on after a statement that fails.
    pub stops_at_failure: bool,
}

#[derive(Debug, Default)]
pub struct Program {
    text: String,
    pub units: Vec<Unit>,
    /// The watched places by their numbers, each with its unit.
    pub watches: Vec<(usize, Watch)>,
    /// The longest pipeline so far.
    most_stages: usize,
    /// The shell is a chain's, and has to outlive a failure that a link expects.
    pub is_chained: bool,
}

/// Text to put before and after parts of a script. Of two wraps of one part, the earlier is the outer.
#[derive(Default)]
struct Wraps(Vec<(Range<usize>, String, String)>);

impl Wraps {
    fn add(&mut self, span: &Range<usize>, before: impl Into<String>, after: impl Into<String>) {
        self.0.push((span.clone(), before.into(), after.into()));
    }

    fn write(mut self, text: &str, out: &mut String) {
        self.0.sort_by_key(|(span, ..)| (span.start, Reverse(span.end)));
        let closings = self.0.iter().rev().map(|(span, _, after)| (span.end, after));
        let mut insertions: Vec<_> =
            closings.chain(self.0.iter().map(|(span, before, _)| (span.start, before))).collect();
        insertions.sort_by_key(|(at, _)| *at);
        let mut done = 0;
        for (at, insertion) in insertions.into_iter().filter(|(_, insertion)| !insertion.is_empty()) {
            out.extend([&text[done..at], insertion]);
            done = at;
        }
        out.push_str(&text[done..]);
    }
}

impl Program {
    /// Adds a command of specrun's own, to run before the next unit.
    pub fn direct(&mut self, command: &str) {
        let _ = write!(self.text, "{command}; ");
    }

    pub fn options(&mut self, stops_at_failure: bool, pipefail: bool) {
        let sign = |is_on| if is_on { '-' } else { '+' };
        self.direct(&format!("__specrun_arm {}e {}o pipefail", sign(stops_at_failure), sign(pipefail)));
    }

    /// Adds the setups. Their output goes to `log` and their exports to `exports`, and what they change with `set`
    /// does not outlast them. An error comes with its setup's place.
    pub fn push_setups(
        &mut self,
        setups: &[Script],
        usage: Usage,
        log: &str,
        exports: &str,
    ) -> Result<(), (usize, SyntaxError)> {
        self.direct(&format!("__specrun_options=$(set +o) __specrun_exports={exports}; exec 96>&1 97>&2"));
        for (place, setup) in setups.iter().enumerate() {
            self.direct(&format!("exec >>{log} 2>&1"));
            self.options(true, true);
            self.push(setup, usage).map_err(|error| (place, error))?;
            self.direct(r#"{ builtin eval "$__specrun_options" || :; builtin shopt -s inherit_errexit || :; } 2>&-"#);
        }
        self.direct("exec </dev/null >&96 2>&97 96>&- 97>&-; __specrun_exports=");
        Ok(())
    }

    /// Adds a unit and returns its place.
    pub fn push(&mut self, script: &Script, usage: Usage) -> Result<usize, SyntaxError> {
        let statements = shell::statements(&script.text)?;
        let watches = shell::watches(&script.text, usage);
        // Everything is put in on the statement's own line, so that here-documents and comments stay as they are.
        let mut wraps = Wraps::default();
        for (place, statement) in statements.iter().enumerate() {
            let mut begin = String::from(if statement.cuts_writer { "{ __specrun_loosen; } 2>&-; " } else { "" });
            if self.is_chained && usage.stops_at_failure && usage.expects_failure && place + 1 == statements.len() {
                begin += "{ builtin set +e; } 2>&-; ";
            }
            begin += BEGIN;
            if script.text[statement.span.clone()].contains("PIPESTATUS") {
                begin += &self.restore_stages();
            }
            wraps.add(
                &statement.span,
                begin,
                if statement.is_background { format!("{END};") } else { format!(";{END}") },
            );
            self.most_stages = self.most_stages.max(statement.most_stages);
        }
        let mut unwatched: BTreeSet<usize> = statements.iter().flat_map(|each| &each.unwatched).copied().collect();
        for watch in watches.places {
            let (number, span) = (self.watches.len(), &watch.span);
            let at_exit = |function: &str| exit_trap(function, &format!("__specrun_place={number}; "));
            match watch.loss {
                Loss::Statement => {}
                // `case` leaves `$_` and PIPESTATUS alone, and `&&` keeps `-e` from acting on the status.
                Loss::Inner | Loss::LoopEnd | Loss::Redirection => {
                    wraps.add(
                        span,
                        "",
                        format!("; case $? in (0) ;; (*) {{ __specrun_lost {number} $? && :; }} 2>&-;; esac"),
                    );
                }
                Loss::Cut => wraps.add(span, format!("{{ {}", at_exit("__specrun_watch")), "; }"),
                Loss::Background => wraps.add(span, format!("{{ trap - ERR; {}", at_exit("__specrun_watch")), "; }"),
                Loss::Substitution => {
                    let function = if unwatched.remove(&span.start) { "__specrun_both" } else { "__specrun_watch" };
                    wraps.add(&(span.start..usize::MAX), at_exit(function), "");
                }
            }
            self.watches.push((self.units.len(), watch));
        }
        unwatched.into_iter().for_each(|at| wraps.add(&(at..usize::MAX), exit_trap("__specrun_left", ""), ""));
        for Negation { span, is_redirected } in statements.iter().flat_map(|each| &each.negations) {
            // Redirections are made from left to right, so one more shows that those before it worked.
            let witness = if *is_redirected { r#" 95</dev/null"$(builtin echo redirected >&98)""# } else { "" };
            let report = format!(r#"__specrun_not {} "${{PIPESTATUS[@]}}""#, u8::from(*is_redirected));
            // Without the `&&`, bash 3.2 would run the ERR trap, which overwrites PIPESTATUS there.
            wraps.add(span, "{ ", format!(" && {{ case x in esac; }} 2>&-; {{ {report}; }} 2>&-; }}"));
            wraps.add(&(span.start + 1..span.end), " {", format!("{witness}; }}"));
        }
        for span in &watches.counted {
            wraps.add(span, "{ ", " || { __specrun_return $(($? == 1 ? 0 : $?)); } 2>&-; }");
        }
        for span in statements.iter().flat_map(|each| &each.hidden) {
            wraps.add(span, "{ ", " || { __specrun_pass $?; } 2>&-; }");
        }
        wraps.write(&script.text, &mut self.text);
        self.text.push('\n');
        self.units.push(Unit { script: script.clone(), statements, stops_at_failure: usage.stops_at_failure });
        Ok(self.units.len() - 1)
    }

    /// The number of the place that is a whole top-level statement.
    pub fn watch_of(&self, unit: usize, statement: usize) -> Option<usize> {
        let start = self.units[unit].statements[statement].span.start;
        self.watches
            .iter()
            .position(|(own, watch)| *own == unit && watch.loss == Loss::Statement && watch.span.start == start)
    }

    pub fn is_failure(&self, number: usize, status: i32) -> bool {
        // SIGPIPE only says that a reader had enough, and a background job is ended by INT, KILL or TERM.
        self.watches.get(number).is_some_and(|(_, watch)| match status {
            1 => !watch.may_answer,
            130 | 137 | 143 => watch.loss != Loss::Background,
            _ => status != 141,
        })
    }

    pub fn is_redirection(&self, number: usize) -> bool {
        self.watches.get(number).is_some_and(|(_, watch)| watch.loss == Loss::Redirection)
    }

    pub fn lost_failure(&self, number: usize, status: i32) -> Option<LostFailure> {
        let (unit, watch) =
            self.watches.get(number).filter(|_| self.is_failure(number, status) && !self.is_redirection(number))?;
        let script = &self.units[*unit].script;
        let (command, line) =
            (script.text[watch.span.clone()].trim().to_owned(), shell::line_at(script, watch.span.start));
        Some(LostFailure { loss: watch.loss, command, line, status })
    }

    /// Only a pipeline can set `PIPESTATUS`, so one is run that ends as the last did. An empty `case` leaves it alone.
    fn restore_stages(&self) -> String {
        let mut text = String::from("{ case ${#__specrun_stages[@]} in ");
        for count in 1..=self.most_stages {
            let stages: Vec<String> =
                (0..count).map(|stage| format!("__specrun_return ${{__specrun_stages[{stage}]}}")).collect();
            let _ = write!(text, "{count}) {} && case x in esac;; ", stages.join(" | "));
        }
        text + "esac; } 2>&-; "
    }

    /// The text that was added since the last call, for a shell that runs already.
    pub fn take_text(&mut self) -> String {
        std::mem::take(&mut self.text)
    }

    /// It is evaluated apart from the prelude, so that line numbers start at 1.
    pub fn text(&self) -> String {
        self.text.clone() + "{ builtin set +e; builtin trap - ERR; __specrun_begin; } 2>&-; builtin exit 0\n"
    }
}

/// `read -N` counts characters, and only in ASCII is that the same in every locale.
pub fn ascii_word(text: &OsStr) -> String {
    let mut word = String::from("$'");
    for byte in text.as_encoded_bytes() {
        match byte {
            b' '..=b'~' if !b"'\\".contains(byte) => word.push(char::from(*byte)),
            _ => _ = write!(word, "\\x{byte:02x}"),
        }
    }
    word + "'"
}

/// Sets a subshell's trap, and runs `more`, without a word of either under `set -x`.
fn exit_trap(function: &str, more: &str) -> String {
    format!("{{ trap '{{ {function}; }} 2>&-' EXIT; {more}}} 2>&-; ")
}
