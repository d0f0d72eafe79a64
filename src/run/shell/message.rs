//! The lines that the prelude sends.

use crate::parse::shell::BashVersion;

/// Reads `$BASH_VERSION`.
pub fn bash_version(text: &str) -> Option<BashVersion> {
    let mut numbers = text.split('.').map(|number| number.parse().ok());
    numbers.next()?.zip(numbers.next()?)
}

/// How a pipeline ended.
#[derive(Clone, Debug, Default)]
pub struct Ended {
    /// Whether `-e` was on.
    pub is_strict: bool,
    pub status: i32,
    pub stages: Vec<i32>,
}

#[derive(Debug)]
pub enum ShellMessage {
    /// A fork of a warm bash is set up, with this process id.
    Forked(i32),
    /// A new bash is set up.
    Ready {
        is_posix: bool,
        version: Option<BashVersion>,
    },
    Begin,
    /// bash dropped the statement that was running.
    Abandoned,
    End(Ended),
    /// The redirections of a top-level `! CMD` were made.
    Redirected,
    /// The stages of a top-level `! CMD`; the status is 1 where it has redirections.
    Not(Ended),
    /// A failure that is about to end the shell.
    Fatal(Ended),
    /// A call of `exit`; its one stage is the status before it.
    Exit(Ended),
    /// A 126 or 127 that ends nothing.
    Aside(Ended),
    /// A watched place, by its number, and the status with which a command failed there.
    Lost(usize, i32),
    /// A program that was not found, then the functions that called it.
    Missing(Vec<String>),
    /// `specrun_restart`, with its argument.
    Restart(String),
}

impl ShellMessage {
    pub fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let kind = words.next()?;
        let ended = |mut words: std::str::SplitWhitespace<'_>| {
            let is_strict = words.next()?.contains('e');
            // `exit` takes any word, and ends with 2 for one that is no number.
            let status = words.next()?.parse::<i64>().map_or(2, |status| status.rem_euclid(256) as i32);
            Some(Ended { is_strict, status, stages: words.filter_map(|word| word.parse().ok()).collect() })
        };
        Some(match kind {
            "forked" => Self::Forked(words.next()?.parse().ok()?),
            "ready" => Self::Ready { is_posix: line.contains("posix"), version: words.next().and_then(bash_version) },
            "begin" => Self::Begin,
            "abandoned" => Self::Abandoned,
            "end" => Self::End(ended(words)?),
            "redirected" => Self::Redirected,
            "not" => Self::Not(ended(words)?),
            "fatal" => Self::Fatal(ended(words)?),
            "exit" => Self::Exit(ended(words)?),
            "aside" => Self::Aside(ended(words)?),
            "lost" => Self::Lost(words.next()?.parse().ok()?, words.next()?.parse().ok()?),
            "restart" => Self::Restart(words.next().unwrap_or_default().to_owned()),
            "missing" => Self::Missing(words.map(str::to_owned).collect()),
            _ => return None,
        })
    }
}
