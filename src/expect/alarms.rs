//! Lines of output that tell of a failure, whatever the exit code says.

use super::output::without_colour;
use crate::model::DoubtCode;

const TOOLS: [&str; 32] = [
    "bash",
    "sh",
    "environment",
    "main",
    "test",
    "[",
    "cd",
    "grep",
    "egrep",
    "rg",
    "ls",
    "cat",
    "diff",
    "cmp",
    "sed",
    "awk",
    "find",
    "head",
    "tail",
    "wc",
    "sort",
    "cut",
    "tr",
    "stat",
    "cp",
    "mv",
    "xargs",
    "jq",
    "env",
    "timeout",
    "python",
    "python3",
];
const COMPLAINTS: [&str; 19] = [
    "No such file or directory",
    "Permission denied",
    "Is a directory",
    "Not a directory",
    "not found",
    "expression expected",
    "integer expected",
    "operator expected",
    "too many arguments",
    "syntax error",
    "unbound variable",
    "bad substitution",
    "ambiguous redirect",
    "invalid option",
    "unrecognized option",
    "Unmatched",
    "Invalid regular",
    "error",
    "Illegal number",
];
const CRASHES: [&str; 7] = [
    "AssertionError",
    "Traceback (most recent call last)",
    "Exception in thread ",
    "Unhandled exception",
    "Segmentation fault",
    "SyntaxError: ",
    "Node.js v",
];

#[derive(Debug, PartialEq)]
pub struct Alarm {
    pub code: DoubtCode,
    pub line: String,
    pub offset: usize,
    /// A tool complained, and nothing crashed.
    pub is_complaint: bool,
}

fn is_verdict(line: &str) -> bool {
    let words = line.trim_start_matches(|c: char| !c.is_alphanumeric());
    let after_fail = words.strip_prefix("FAIL").map(|rest| rest.trim_start_matches(['E', 'D', 'U', 'R', 'S']));
    // `FAILED: 0` is a count, and `FAIL_FAST=1` a setting.
    let is_fail = |rest: &str| {
        let count = rest.trim_start_matches([' ', ':', '=']).split([' ', ',']).next();
        !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_') && count != Some("0")
    };
    matches!(line, "false" | "False")
        || after_fail.is_some_and(is_fail)
        || line.starts_with("Assertion failed")
        || (line.starts_with("not ok") && !line.contains("# TODO"))
}

fn is_crash(line: &str) -> bool {
    CRASHES.iter().any(|start| line.starts_with(start))
        || (line.starts_with("thread '") && line.contains(" panicked at "))
        || is_node_frame(line)
        || (line.starts_with("goroutine ") && line.ends_with("[running]:"))
        || (line.starts_with("bash: ")
            && ["Segmentation fault", " Aborted "].iter().any(|signal| line.contains(signal)))
}

/// As in `at total (/shop/cart.js:3:9)`.
fn is_node_frame(line: &str) -> bool {
    let mut parts = line.strip_prefix("at ").unwrap_or_default().trim_end_matches(')').rsplit(':');
    parts.by_ref().take(2).all(|part| part.parse::<u32>().is_ok())
        && parts.next().is_some_and(|file| file.contains(['/', '[']))
}

fn is_complaint(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(tool, rest)| {
        let is_tool = TOOLS.contains(&tool.rsplit('/').next().unwrap_or(tool)) || rest.starts_with("line ");
        is_tool && COMPLAINTS.iter().any(|complaint| rest.contains(complaint))
    })
}

/// Each verdict, crash and complaint in some output.
pub fn alarms(output: &[u8]) -> Vec<Alarm> {
    let mut offset = 0;
    let alarm = |bytes: &[u8]| {
        offset += bytes.len() + 1;
        let text = without_colour(str::from_utf8(bytes).ok()?);
        let (line, is_complaint) = (text.trim(), is_complaint(text.trim()));
        let is_error = is_complaint || is_crash(line);
        let code = if is_error {
            DoubtCode::UncheckedError
        } else if line.contains("SyntaxWarning: assertion is always true") {
            DoubtCode::CannotFail
        } else {
            is_verdict(line).then_some(DoubtCode::PrintedFailure)?
        };
        Some(Alarm { code, line: line.to_owned(), offset: offset - bytes.len() - 1, is_complaint })
    };
    output.split(|byte| *byte == b'\n').filter_map(alarm).collect()
}
