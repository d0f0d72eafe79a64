//! What a simple command is, as far as its words show.

use super::tree::{Command, Form};
use super::words::unquoted;

/// The words of a simple command, without their quotes. Any other command has none.
pub struct Invocation(pub Vec<String>);

impl Invocation {
    pub fn of(text: &str, command: &Command) -> Self {
        let words = command.words.iter().filter(|_| command.form == Form::Simple);
        let mut words: Vec<String> = words.map(|word| unquoted(&text[word.clone()])).collect();
        if matches!(&words[..], [first, second, ..] if first == "command" && !second.starts_with('-')) {
            words.remove(0);
        }
        Self(words)
    }

    /// The program's name, without its folder.
    pub fn name(&self) -> &str {
        self.0.first().and_then(|word| word.rsplit('/').next()).unwrap_or_default()
    }

    fn is_git(&self, verb: &str) -> bool {
        self.name() == "git" && self.0.get(1).is_some_and(|word| word == verb)
    }

    pub fn is_search(&self) -> bool {
        matches!(self.name(), "grep" | "egrep" | "fgrep" | "rg") || self.is_git("grep")
    }

    /// Whether a search has this flag, alone or among other letters, or one of its long forms.
    pub fn has_flag(&self, letter: char, long: &[&str]) -> bool {
        let mut arguments = self.0.iter().skip(1).take_while(|word| *word != "--");
        while let Some(word) = arguments.next() {
            let flags = word.strip_prefix('-').filter(|flags| !flags.starts_with('-')).unwrap_or_default();
            let plain = flags.split(|flag| "efmABCdD".contains(flag)).next().unwrap_or_default();
            if plain.contains(letter) || long.contains(&word.as_str()) {
                return true;
            }
            // The last letter takes the next word as its value.
            if plain.len() + 1 == flags.len() {
                arguments.next();
            }
        }
        false
    }

    pub fn is_quiet_search(&self) -> bool {
        self.is_search() && self.has_flag('q', &["--quiet", "--silent"])
    }

    /// Whether this is `head` or `grep -q`.
    pub fn stops_reading(&self) -> bool {
        self.name() == "head" || (self.name().ends_with("grep") && self.is_quiet_search())
    }

    pub fn counts(&self) -> bool {
        self.name() == "wc" || (self.is_search() && self.has_flag('c', &["--count"]))
    }

    /// Whether it exits 1 to say that it found nothing or a difference, which its output says too.
    pub fn answers(&self) -> bool {
        let is_named = matches!(
            self.name(),
            "diff" | "cmp" | "pgrep" | "pidof" | "which" | "command" | "type" | "expr" | "printenv" | "lsof"
        );
        is_named || self.is_git("diff") || self.is_git("config") || (self.is_search() && !self.is_quiet_search())
    }

    /// The test runner that this call runs tests with.
    pub fn test_runner(&self) -> Option<&'static str> {
        const RUNNERS: [&str; 10] = [
            "pytest",
            "unittest",
            "jest",
            "vitest",
            "mocha",
            "playwright test",
            "cargo test",
            "cargo nextest run",
            "go test",
            "node --test",
        ];
        const LEADS: [&str; 14] = [
            "npx",
            "pnpm",
            "yarn",
            "exec",
            "uv",
            "uvx",
            "poetry",
            "run",
            "python",
            "python3",
            "-m",
            "env",
            "timeout",
            "--no-install",
        ];
        let words = self.0.iter().map(|word| word.rsplit('/').next().unwrap_or_default());
        let is_lead = |word: &&str| LEADS.contains(word) || word.contains('=') || word.parse::<u32>().is_ok();
        let words: Vec<&str> = words.skip_while(is_lead).collect();
        let only_asks =
            |word: &&str| matches!(*word, "--version" | "--help" | "-h" | "--no-run" | "--list" | "list" | "-list");
        let runner = RUNNERS.into_iter().find(|runner| words.starts_with(&runner.split(' ').collect::<Vec<_>>()));
        runner.filter(|_| !words.iter().any(only_asks))
    }
}
