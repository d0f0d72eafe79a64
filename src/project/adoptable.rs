//! What to tell someone who has no spec yet: the files that could become one, and how.

use crate::model::text::{count, quote};
use crate::model::{Kind, Spec};
use crate::parse::console_blocks;
use crate::sys::files::relative;
use std::cmp::Reverse;
use std::path::Path;

const MOST_FILES: usize = 10;
/// Fewer ids than this of an unknown prefix are more likely tickets or part numbers than requirements.
const LEAST_UNKNOWN: usize = 3;

/// Further lines for the message that there is no spec, each after a line break.
pub fn hint(documents: &[&Spec], current: &Path) -> String {
    let shown = |spec: &Spec| match relative(&spec.location, current) {
        path if path.starts_with('-') => format!("./{path}"),
        path => quote(&path),
    };
    let prd = |spec: &&Spec| {
        let of_kind = |kind| spec.own.definitions.iter().filter(|each| spec.kind_of(each) == kind).count();
        let (known, unknown, statements) =
            (of_kind(Kind::Requirement), of_kind(Kind::Other), spec.own.statements.len());
        let unknown = if known == 0 && unknown >= LEAST_UNKNOWN { unknown } else { 0 };
        let parts = [(known, "requirement"), (unknown, "id"), (statements, "statement")];
        let parts: Vec<String> = parts.iter().filter(|part| part.0 > 0).map(|part| count(part.0, part.1)).collect();
        let line = format!("specrun init {}  # {}", shown(spec), parts.join(", "));
        (!parts.is_empty()).then_some((known + unknown + statements, line))
    };
    let transcript = |spec: &&Spec| {
        let lines = console_blocks(&spec.text);
        Some((lines.len(), format!("{}:{}  # {}", shown(spec), lines.first()?, count(lines.len(), "block"))))
    };
    let prds = section(
        "To adopt a file that has requirements, run its command; add `--into NAME.spec.md` to leave the file as it is",
        documents.iter().filter_map(prd).collect(),
    );
    let transcripts = section(
        "To run a `console` block as a test, change its opening line to ```console criterion; to run all of a file's, use `specrun --unmarked FILE`",
        documents.iter().filter_map(transcript).collect(),
    );
    prds.into_iter().chain(transcripts).collect()
}

/// The files that have most come first.
fn section(title: &str, mut files: Vec<(usize, String)>) -> Option<String> {
    files.sort_by_key(|(size, _)| Reverse(*size));
    let more = (files.len() > MOST_FILES).then(|| format!("and {}", count(files.len() - MOST_FILES, "more file")));
    let lines: Vec<String> = files.into_iter().take(MOST_FILES).map(|(_, line)| line).chain(more).collect();
    (!lines.is_empty()).then(|| format!("\n{title}:\n  {}", lines.join("\n  ")))
}
