//! A suite's `run`: where in it the runner is called, and how arguments reach the runner.

use crate::model::text::quote;
use crate::parse::shell::statements;
use std::ops::Range;

/// Programs that start a script of package.json.
const PACKAGE_MANAGERS: [&str; 6] = ["npm", "pnpm", "yarn", "bun", "turbo", "lerna"];
/// Those that keep for themselves the arguments before a `--`.
const NEED_DASHES: [&str; 3] = ["npm", "turbo", "lerna"];
/// After one of these words, a runner's name is no call of it.
const NO_CALL: [&str; 9] = ["install", "add", "i", "cd", "echo", "rm", "mkdir", "which", "command"];

/// Options that take no value, so that a single test keeps them whatever word follows.
const SWITCHES: [&str; 7] =
    ["--offline", "--release", "--all-features", "--no-default-features", "--workspace", "-race", "--doctest-modules"];

/// How a runner is called.
pub struct Program {
    pub names: &'static [&'static str],
    /// The word after which its arguments start, as `test` in `go test`.
    pub subcommand: Option<&'static str>,
    /// Options that take the next word, and that a single test needs too.
    pub settings: &'static [&'static str],
}

impl Program {
    fn is_switch(&self, word: &str) -> bool {
        // `-o` is Maven's `--offline`, and one of pytest's settings.
        let is_known = SWITCHES.contains(&word) || word == "-o" || word.starts_with("--experimental-");
        is_known && !self.settings.contains(&word)
    }
}

/// A simple command.
struct Call {
    words: Vec<Range<usize>>,
    /// The index of the runner's first argument.
    arguments: usize,
}

pub struct RunText<'a> {
    text: &'a str,
    program: &'a Program,
    /// Those of the runner. Where there are none, the one that is likeliest to pass arguments on to it.
    calls: Vec<Call>,
    /// Whether the text names the runner itself, and not a script that starts it.
    pub is_direct: bool,
}

impl<'a> RunText<'a> {
    pub fn new(text: &'a str, program: &'a Program) -> Self {
        let all = statements(text).unwrap_or_default().into_iter().flat_map(|statement| statement.calls);
        let mut all: Vec<_> = all.map(|call| call.words).filter(|words| !words.is_empty()).collect();
        all.sort_by_key(|words| words[0].start);
        let name = |word: &Range<usize>| bare_name(&text[word.clone()]);
        let of_runner = |words: &Vec<Range<usize>>| {
            let mut before = words.iter().map(name).take_while(|word| !NO_CALL.contains(word)).enumerate();
            let is_value = |at: usize| at > 0 && matches!(name(&words[at - 1]), "--with" | "--package" | "--filter");
            let (mut at, _) = before.find(|(at, word)| program.names.contains(word) && !is_value(*at))?;
            if let Some(subcommand) = program.subcommand {
                at += words[at..].iter().position(|word| &text[word.clone()] == subcommand)?;
            }
            Some(Call { words: words.clone(), arguments: at + 1 })
        };
        let mut calls: Vec<Call> = all.iter().filter_map(of_runner).collect();
        let is_direct = !calls.is_empty();
        if !is_direct {
            let script = all.iter().rfind(|words| PACKAGE_MANAGERS.contains(&name(&words[0]))).or(all.last());
            calls.extend(script.map(|words| Call { words: words.clone(), arguments: words.len() }));
        }
        Self { text, program, calls, is_direct }
    }

    fn words(&self, words: &[Range<usize>]) -> Vec<&'a str> {
        words.iter().map(|word| &self.text[word.clone()]).collect()
    }

    /// Whether the runner is given nothing but these words and options, so that more filters can only narrow its run.
    pub fn has_no_filter(&self, harmless: &[&str]) -> bool {
        let is_plain = |call: &Call| {
            let words = self.words(&call.words[call.arguments..]);
            let is_setting = |at: usize| at > 0 && self.program.settings.contains(&words[at - 1]);
            let is_option = |word: &str| word.starts_with('-') && !word.starts_with("--testPath");
            (0..words.len()).all(|at| is_option(words[at]) || harmless.contains(&words[at]) || is_setting(at))
        };
        self.is_direct && self.calls.len() == 1 && self.calls.iter().all(is_plain) && !self.text.contains("cd ")
    }

    /// The name of the script of package.json that the text starts.
    pub fn script(&self) -> Option<&'a str> {
        let words = self.words(&self.calls.first().filter(|_| !self.is_direct)?.words);
        let mut rest = words[1..].iter().copied().filter(|word| !word.starts_with('-') && *word != "run");
        rest.next().filter(|_| PACKAGE_MANAGERS.contains(&bare_name(words[0])))
    }

    /// The text with `first` before the runner's own arguments and `last` after them, and without the words `dropped`.
    pub fn with(&self, first: &[String], last: &[String], dropped: &[&str]) -> String {
        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        for call in &self.calls {
            let words = self.words(&call.words);
            let own = call.arguments..words.len();
            let end = own.clone().find(|at| words[*at] == "--").unwrap_or(words.len());
            let needs_dashes = NEED_DASHES.contains(&bare_name(words[0])) && !words.contains(&"--");
            let after = |at: usize| call.words[at - 1].end..call.words[at - 1].end;
            edits.push((after(call.arguments), (if needs_dashes { " --" } else { "" }).to_owned() + &spaced(first)));
            let mut removals: Vec<_> = own.filter(|at| dropped.contains(&words[*at])).collect();
            let later = removals.split_off(removals.partition_point(|at| *at < end));
            edits.extend(removals.iter().map(|at| (call.words[*at].clone(), String::new())));
            edits.push((after(end), spaced(last)));
            edits.extend(later.iter().map(|at| (call.words[*at].clone(), String::new())));
        }
        edits.sort_by_key(|(range, _)| range.start);
        let mut text = self.text.to_owned();
        for (range, replacement) in edits.into_iter().rev() {
            text.replace_range(range, &replacement);
        }
        text
    }

    /// The text up to the runner's call, with its options, and with `arguments` in place of what chose its tests.
    pub fn only(&self, arguments: &[String]) -> String {
        let Some(call) = self.calls.first().filter(|_| self.is_direct) else { return self.with(&[], arguments, &[]) };
        let mut text = self.text[..call.words[call.arguments - 1].end].to_owned();
        let all = self.words(&call.words);
        if NEED_DASHES.contains(&bare_name(all[0])) && !all[..call.arguments].contains(&"--") {
            text += " --";
        }
        let mut words = all[call.arguments..].iter().copied().take_while(|word| *word != "--").peekable();
        while let Some(word) = words.next() {
            let may_take_value = word.starts_with('-') && !word.contains('=') && !self.program.is_switch(word);
            match words.next_if(|next| may_take_value && !next.starts_with('-')) {
                Some(value) if self.program.settings.contains(&word) => text.extend([" ", word, " ", value]),
                None if word.starts_with('-') && !word.starts_with("--watch") => text.extend([" ", word]),
                _ => {}
            }
        }
        text + &spaced(arguments)
    }
}

/// `vitest` for `"node_modules/.bin/vitest"` and for `vitest@4`.
fn bare_name(word: &str) -> &str {
    let name = word.trim_matches(['"', '\'']).rsplit('/').next().unwrap_or_default();
    name.split('@').next().unwrap_or_default()
}

fn spaced(words: &[String]) -> String {
    words.iter().map(|word| format!(" {}", quote(word))).collect()
}

pub fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

/// A regular expression for exactly this text, in JavaScript and in Go.
pub fn literal(text: &str) -> String {
    text.chars().flat_map(|c| r"\^$.|?*+()[]{}".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// A file's name that no program takes for an option.
pub fn operand(file: &str) -> String {
    if file.starts_with('-') { format!("./{file}") } else { file.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VITEST: Program = Program { names: &["vitest"], subcommand: None, settings: &["-c"] };
    const CARGO: Program = Program { names: &["cargo"], subcommand: Some("test"), settings: &[] };

    #[test]
    fn arguments_reach_the_runner() {
        let check = |program: &Program, text: &str, expected: &str| {
            assert_eq!(RunText::new(text, program).with(&owned(&["A"]), &owned(&["z z"]), &["-q"]), expected);
        };
        check(&VITEST, "pnpm vitest run # all", "pnpm vitest A run 'z z' # all");
        check(&VITEST, "npm test", "npm test -- A 'z z'");
        check(&VITEST, "npm run unit -- -u && echo done", "npm run unit -- -u A 'z z' && echo done");
        check(&VITEST, "npm i vitest && npm exec vitest", "npm i vitest && npm exec vitest -- A 'z z'");
        check(
            &VITEST,
            "X=1 node_modules/.bin/vitest 2>&1 | cat\n",
            "X=1 node_modules/.bin/vitest A 'z z' 2>&1 | cat\n",
        );
        check(&VITEST, "./test.sh", "./test.sh A 'z z'");
        check(&CARGO, "cargo build; cargo +beta test -q -- x -q", "cargo build; cargo +beta test A  'z z' -- x ");
    }

    #[test]
    fn one_test_keeps_the_options_and_loses_the_filters() {
        let check = |text: &str, expected: &str| assert_eq!(RunText::new(text, &VITEST).only(&owned(&["a"])), expected);
        check(
            "X=1 vitest run src -c my.ts --shard 1/2 --pool=forks --watch | cat",
            "X=1 vitest -c my.ts --pool=forks a",
        );
        check("npm test", "npm test -- a");
    }

    #[test]
    fn files_are_named_only_where_they_cannot_widen_the_run() {
        let check = |text: &str| RunText::new(text, &VITEST).has_no_filter(&["run"]);
        assert!(check("pnpm vitest run -c my.ts --coverage"));
        assert!(!check("vitest run src") && !check("npm test") && !check("cd web && vitest"));
    }
}
