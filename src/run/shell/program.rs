//! Writes the text that bash runs: the user's statements as they are, each between two calls that report on it.

use crate::model::Script;
use crate::parse::shell::{self, Negation, Statement, SyntaxError};
use std::fmt::Write;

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
    /// The longest pipeline so far.
    most_stages: usize,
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

    /// Adds the setups. Their output goes to `log` and their exports to `exports`, and the options that they set
    /// do not outlast them. An error comes with its setup's place.
    pub fn push_setups(&mut self, setups: &[Script], log: &str, exports: &str) -> Result<(), (usize, SyntaxError)> {
        self.direct(&format!("__specrun_options=$(set +o; shopt -p) __specrun_exports={exports}; exec 96>&1 97>&2"));
        for (place, setup) in setups.iter().enumerate() {
            self.direct(&format!("exec >>{log} 2>&1"));
            self.options(true, true);
            self.push(setup, true).map_err(|error| (place, error))?;
            self.direct(r#"{ builtin eval "$__specrun_options" || :; } 2>&-"#);
        }
        self.direct("exec </dev/null >&96 2>&97 96>&- 97>&-; __specrun_exports=");
        Ok(())
    }

    /// Adds a unit and returns its place.
    pub fn push(&mut self, script: &Script, stops_at_failure: bool) -> Result<usize, SyntaxError> {
        let statements = shell::statements(&script.text)?;
        // Everything is put in on the statement's own line, so that here-documents and comments stay as they are.
        let mut insertions: Vec<(usize, String)> = Vec::new();
        for statement in &statements {
            let mut begin =
                String::from(if statement.cuts_writer { "{ __specrun_loosen; } 2>&-; " } else { "" }) + BEGIN;
            if script.text[statement.span.clone()].contains("PIPESTATUS") {
                begin += &self.restore_stages();
            }
            insertions.push((statement.span.start, begin));
            for Negation { span, is_redirected } in &statement.negations {
                // Redirections are made from left to right, so one more shows that those before it worked.
                let witness = if *is_redirected { r#" 95</dev/null"$(builtin echo redirected >&98)""# } else { "" };
                let report = format!(r#"__specrun_not {} "${{PIPESTATUS[@]}}""#, u8::from(*is_redirected));
                insertions.extend([(span.start, "{ ".to_owned()), (span.start + 1, " {".to_owned())]);
                insertions.push((span.end, format!("{witness}; }}; {{ {report}; }} 2>&-; }}")));
            }
            insertions.extend(statement.unwatched.iter().map(|at| (*at, "trap __specrun_left EXIT; ".to_owned())));
            for span in &statement.hidden {
                insertions.extend([
                    (span.start, "{ ".to_owned()),
                    (span.end, " || { __specrun_pass $?; } 2>&-; }".to_owned()),
                ]);
            }
            insertions.push((
                statement.span.end,
                if statement.is_background { format!("{END};") } else { format!(";{END}") },
            ));
            self.most_stages = self.most_stages.max(statement.most_stages);
        }
        insertions.sort_by_key(|(at, _)| *at);
        let mut done = 0;
        for (at, insertion) in insertions {
            self.text.extend([&script.text[done..at], &insertion]);
            done = at;
        }
        self.text.extend([&script.text[done..], "\n"]);
        self.units.push(Unit { script: script.clone(), statements, stops_at_failure });
        Ok(self.units.len() - 1)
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

    /// It is evaluated apart from the prelude, so that line numbers start at 1.
    pub fn text(&self) -> String {
        self.text.clone() + "{ builtin set +e; builtin trap - ERR; __specrun_begin; } 2>&-; builtin exit 0\n"
    }
}
