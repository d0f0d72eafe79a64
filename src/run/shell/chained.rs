//! The text for a chain's shell, which is sent one link at a time. A link's text can then depend on all before it.

use super::context::ShellContext;
use super::program::{Program, ascii_word};
use crate::model::text::is_variable;
use crate::sys::Streams;
use std::fmt::Write;

/// It is one line, so that bash's messages count each link's lines from 1.
///
/// - A piece is its length in five digits, and then its text.
/// - `read -N` takes a piece in one call. bash 3.2 has only `-n`, which goes byte by byte.
/// - A statement that is still open was dropped, or said `continue`. The end of the program reports that.
/// - `set -x` is off between two links.
const DRIVER: &str = concat!(
    r#"exec 93>&1 94>&2; __specrun_traces= __specrun_flag=-n; ((BASH_VERSINFO[0] < 5)) || __specrun_flag=-N; "#,
    r#"while { [[ -z $__specrun_open ]] && builtin read -ru98 "$__specrun_flag" 5 __specrun_text && "#,
    r#"builtin read -ru98 -d '' "$__specrun_flag" "$__specrun_text" __specrun_text && "#,
    r#"case $- in *x*) __specrun_traces=1; builtin set +x;; esac; } 2>&-; do \eval "$__specrun_text"; done"#,
);
pub const LAST_PIECE: &[u8] = b"00013builtin break";
/// For a link that takes over `-e` and `pipefail`.
pub const SAME_OPTIONS: &str = "__specrun_arm";
/// Comes just before a link's own text.
pub const TRACE_AGAIN: &str = "{ [[ -z $__specrun_traces ]] || { __specrun_traces=; builtin set -x; }; } 2>&-";
/// A longer piece may not fit in the socket, and to write to a shell that has died would then never end.
const LONGEST_PIECE: usize = 32 << 10;

/// What the shell of a chain has yet to be told.
#[derive(Default)]
pub struct News {
    /// The variables that specrun has set or unset.
    pub names: Vec<String>,
    pub has_moved: bool,
}

pub fn driver() -> Program {
    let mut program = Program::default();
    program.is_chained = true;
    program.direct(DRIVER);
    program
}

/// The commands that bring the shell up to date, and undo the redirections of the link before.
pub fn opening(news: &News, context: &ShellContext, streams: Streams, had_stdin: bool) -> String {
    let stderr = if streams == Streams::Apart { 94 } else { 93 };
    let stdin = if had_stdin { " </dev/null" } else { "" };
    let mut text = format!("__specrun_text= __specrun_exports=; exec >&93 2>&{stderr}{stdin}");
    for name in news.names.iter().filter(|name| is_variable(name)) {
        let _ = match context.environment.get(name) {
            Some(value) => write!(text, " && builtin export {name}={}", ascii_word(value)),
            None => write!(text, " && builtin unset -v {name}"),
        };
    }
    if news.has_moved {
        let _ = write!(text, " && builtin cd {}", ascii_word(context.folder.as_os_str()));
    }
    text + " || builtin exit 2"
}

/// The bytes that make the shell run `text`. `file` says where a long text may be written.
pub fn piece(text: &str, file: &dyn Fn() -> std::path::PathBuf) -> std::io::Result<String> {
    // `read` counts characters, and only in ASCII is that the same in every locale.
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'));
    let mut command = if is_plain { text.to_owned() } else { format!(r"\eval {}", ascii_word(text.as_ref())) };
    if command.len() > LONGEST_PIECE {
        let file = file();
        std::fs::write(&file, text)?;
        command = format!(r#"\eval "$(<{})""#, ascii_word(file.as_os_str()));
    }
    Ok(format!("{:05}{command}", command.len()))
}
