//! The languages in which a block can be written.

use crate::model::text::{nearest, suggest};
use crate::model::{Code, Diagnostic, Role, Settings};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKind {
    Script,
    Transcript,
    Yaml,
    Program,
    Tests,
    Http,
    Browser,
}

const LANGUAGES: [(&str, BodyKind); 9] = [
    ("sh", BodyKind::Script),
    ("bash", BodyKind::Script),
    ("shell", BodyKind::Script),
    ("console", BodyKind::Transcript),
    ("yaml", BodyKind::Yaml),
    ("yml", BodyKind::Yaml),
    ("tests", BodyKind::Tests),
    ("http", BodyKind::Http),
    ("browser", BodyKind::Browser),
];

pub fn body_kind(language: &str) -> Option<BodyKind> {
    LANGUAGES.iter().find(|(name, _)| name.eq_ignore_ascii_case(language)).map(|(_, kind)| *kind)
}

/// Whether highlighters know this language as a terminal session.
pub fn is_session(language: &str) -> bool {
    matches!(language, "console" | "shell-session" | "shellsession" | "sh-session")
}

pub fn kind_of(language: &str, settings: &Settings) -> Option<BodyKind> {
    if language.is_empty() {
        Some(BodyKind::Yaml)
    } else {
        let (own, program) = (body_kind(language), settings.interpreter(language).map(|_| BodyKind::Program));
        // A project may have named an interpreter `tests`, `http` or `browser` before specrun had that language.
        if matches!(own, Some(BodyKind::Tests | BodyKind::Http | BodyKind::Browser)) {
            program.or(own)
        } else {
            own.or(program)
        }
    }
}

pub fn unknown_language(language: &str, role: &Role, settings: &Settings, line: usize) -> Diagnostic {
    let named = &settings.options.interpreters;
    let known = LANGUAGES
        .iter()
        .map(|(name, _)| *name)
        .chain(["python", "js"])
        .chain(named.iter().map(|(name, _)| name.as_str()));
    let hint = format!("{} (the `interpreters` setting adds more)", suggest(language, known));
    Diagnostic::error(Code::UnknownLanguage, line, format!("a {} cannot be written in `{}`", role.name(), language))
        .focus(language)
        .hint(hint)
}

/// Whether a language that specrun cannot run was likely meant as one that it can.
pub fn is_like_language(language: &str) -> bool {
    const COUSINS: [&str; 9] =
        ["zsh", "shell-session", "shellsession", "sh-session", "terminal", "python", "py", "js", "javascript"];
    COUSINS.contains(&language) || (language.len() > 2 && nearest(language, LANGUAGES.map(|(name, _)| name)).is_some())
}
