//! Glob patterns over paths that are relative to a root.

use glob::{MatchOptions, Pattern};

const OPTIONS: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: false };
const MOST_ALTERNATIVES: usize = 1024;

#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<Pattern>);

impl Globs {
    pub fn new(patterns: &[impl AsRef<str>]) -> Result<Self, String> {
        let mut compiled = Vec::new();
        for written in patterns.iter().map(AsRef::as_ref) {
            let wrong = |cause: &str| format!("`{written}` is no glob: {cause}");
            for pattern in expand_braces(written).ok_or_else(|| wrong("its braces do not pair, or are too many"))? {
                let pattern = pattern.trim_start_matches("./").trim_matches('/');
                let pattern = if matches!(pattern, "" | ".") { "**" } else { pattern };
                compiled.push(Pattern::new(pattern).map_err(|error| wrong(error.msg))?);
            }
        }
        Ok(Self(compiled))
    }

    /// For patterns that the parser has checked.
    pub fn checked(patterns: &[impl AsRef<str>]) -> Self {
        Self::new(patterns).unwrap_or_default()
    }

    pub fn is_glob(text: &str) -> bool {
        text.contains(['*', '?', '[', '{'])
    }

    /// The folder before the first wildcard, and the pattern below it.
    pub fn split(glob: &str) -> (&str, &str) {
        let plain = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
        glob.split_at(plain.rfind('/').map_or(0, |slash| slash + 1))
    }

    /// Whether a pattern matches the path or a folder above it.
    pub fn matches(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
        !self.0.is_empty() && folders.chain([path]).any(|part| self.matches_itself(part))
    }

    /// Whether a pattern takes in this folder, or starts from inside it.
    pub fn may_match_below(&self, folder: &str) -> bool {
        self.matches(&format!("{folder}/*")) || self.0.iter().any(|it| it.as_str().starts_with(&format!("{folder}/")))
    }

    pub fn matches_itself(&self, path: &str) -> bool {
        self.0.iter().any(|pattern| pattern.as_str() == path || pattern.matches_with(path, OPTIONS))
    }
}

/// `a.{rs,toml}` as `a.rs` and `a.toml`: the glob crate would match nothing for it, and say nothing.
fn expand_braces(pattern: &str) -> Option<Vec<String>> {
    let (mut open, mut done) = (vec![pattern.to_owned()], Vec::new());
    while let Some(pattern) = open.pop() {
        match pattern.rsplit_once('{') {
            None => done.push(pattern),
            Some((before, rest)) => {
                let (choices, after) = rest.split_once('}')?;
                open.extend(choices.split(',').map(|choice| format!("{before}{choice}{after}")));
            }
        }
        if open.len() + done.len() > MOST_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}
