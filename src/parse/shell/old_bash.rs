//! What an old bash lets fail unseen, even under `set -e`.

use super::syntax;
use super::tree::{Command, Form, List, Substitution};
use super::words::unquoted;

/// The major and the minor number.
pub type BashVersion = (u8, u8);

/// From this one on, `inherit_errexit` lets a failure end a substitution.
pub const FULLY_GUARDED: BashVersion = (4, 4);
/// From this one on, `set -e` acts on every kind of command, and a missing program is reported.
const STRICT: BashVersion = (4, 1);
/// From this one on, `set -e` acts on a loop or a block whose redirection fails.
pub const SEES_REDIRECTIONS: BashVersion = (5, 1);
pub const REDIRECTED: &str = "a redirected loop or block inside another";

struct Search<'a> {
    text: &'a str,
    is_lax: bool,
    /// Some text of this shell defines a function, which a substitution may call.
    has_functions: bool,
}

/// What in this top-level statement of a script such a bash cannot guard, in words.
pub fn unguarded(text: &str, statement: usize, version: BashVersion, has_functions: bool) -> Option<&'static str> {
    let lists = (version < FULLY_GUARDED).then(|| syntax::parse(text).ok())??;
    let (list, is_lax) = (lists.get(statement)?, version < STRICT);
    if is_lax && text[list.span.clone()].contains("PIPESTATUS") {
        return Some("`PIPESTATUS`");
    }
    Search { text, is_lax, has_functions }.list(list, true)
}

pub fn defines_function(text: &str) -> bool {
    fn is_in(lists: &[List]) -> bool {
        commands(lists).any(|command| command.form == Form::Function || is_in(&command.body))
    }
    syntax::parse(text).is_ok_and(|lists| is_in(&lists))
}

fn commands(lists: &[List]) -> impl Iterator<Item = &Command> {
    lists.iter().flat_map(|list| &list.pipelines).flat_map(|pipeline| &pipeline.stages)
}

impl Search<'_> {
    /// With `is_checked`, something other than `set -e` acts on its status: specrun, or an `if`.
    fn list(&self, list: &List, is_checked: bool) -> Option<&'static str> {
        let last_or = list.pipelines.iter().rposition(|pipeline| pipeline.follows_or).unwrap_or(0);
        if self.is_lax && !is_checked && last_or + 1 < list.pipelines.len() {
            return Some("`&&` inside a loop, a function or a block");
        }
        list.pipelines.iter().enumerate().find_map(|(index, pipeline)| {
            let is_piped = pipeline.stages.len() > 1;
            pipeline.stages.iter().find_map(|command| self.command(command, is_checked || index < last_or, is_piped))
        })
    }

    fn command(&self, command: &Command, is_checked: bool, is_piped: bool) -> Option<&'static str> {
        let mut names = command.words.iter().map(|word| unquoted(&self.text[word.clone()]));
        let name = names.find(|name| name != "builtin" && name != "command").unwrap_or_default();
        let own = match command.form {
            Form::Simple if ["source", ".", "eval"].contains(&&*name) => Some("text that `source` or `eval` runs"),
            Form::Simple | Form::Function => None,
            _ if !self.is_lax => None,
            Form::Test => (!is_checked).then_some("`[[ ]]` or `(( ))` inside a loop, a function or a block"),
            _ if command.is_subshell => Some("a subshell"),
            _ if is_piped => Some("a loop or a block in a pipeline"),
            _ => (command.is_redirected && !is_checked).then_some(REDIRECTED),
        };
        own.or_else(|| command.substitutions.iter().find_map(|substitution| self.substitution(substitution)))
            .or_else(|| command.conditions.iter().find_map(|list| self.list(list, true)))
            .or_else(|| command.body.iter().find_map(|list| self.list(list, false)))
    }

    fn substitution(&self, Substitution { body, .. }: &Substitution) -> Option<&'static str> {
        if body.len() > 1 || commands(body).any(|command| !matches!(command.form, Form::Simple | Form::Test)) {
            Some("several commands in one `$( )`")
        } else if self.has_functions && !body.is_empty() {
            Some("a `$( )` that may call a function")
        } else {
            body.iter().find_map(|list| self.list(list, true))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{defines_function, unguarded};

    /// The newest of bash 3.2, 4.3 and 4.4 that cannot guard the script's last statement.
    fn refused_until(text: &str) -> Option<(u8, u8)> {
        let last = text.lines().count() - 1;
        [(4, 4), (4, 3), (3, 2)].into_iter().find(|old| unguarded(text, last, *old, defines_function(text)).is_some())
    }

    #[test]
    fn only_what_a_version_lets_pass_is_refused() {
        for text in [
            "for i in 1; do [[ a == b ]]; true; done",
            "f() { (( 0 )); true; }",
            "f() ( false )",
            "(false; true)",
            "echo a | while read x; do false; done",
            "if true; then nosuch && true; true; fi",
            "{ while read x; do :; done <missing; true; }",
            "echo ${PIPESTATUS[0]}",
        ] {
            assert_eq!(refused_until(text), Some((3, 2)), "{text}");
        }
        for text in ["x=$(false; echo)", "echo \"$({ false; true; })\"", "f() { :; }\nx=$(f)", ". ./lib", "eval \"$x\""]
        {
            assert_eq!(refused_until(text), Some((4, 3)), "{text}");
        }
        for text in [
            "[[ a == b ]] && true",
            "x=$(a | b && c)",
            "for i in 1; do [[ a == b ]] || exit 1; a | b; done",
            "if [[ a == b ]] && true; then false; fi",
            "while read x; do test $x; done <file",
            "! grep x file",
        ] {
            assert_eq!(refused_until(text), None, "{text}");
        }
    }
}
