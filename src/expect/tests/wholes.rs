//! A whole output against its pattern.

use crate::expect::{Comparison, Output, Variables, Whole, compare_wholes};
use crate::model::MendedLine;

/// The status and the diff, then what `--update` would write. Empty for a match.
fn compared(printed: &[u8], expected: &str, is_exact: bool) -> String {
    let variables = Variables::from([("V".to_owned(), "a[..]".to_owned())]);
    let whole = Whole { label: "stdout", expected, output: &Output::new(printed, is_exact) };
    let Comparison::Differs(fault, mend) = compare_wholes(&[whole], &variables, true).remove(0) else {
        return String::new();
    };
    let diff: String = fault.diff.iter().map(|line| format!("\n{}{}", line.side.sign(), line.text)).collect();
    let mend = mend.map(|lines| format!("\nupdate: {}", MendedLine::texts(&lines, expected).join(" / ")));
    format!("{}{diff}{}", fault.status.name(), mend.unwrap_or_default())
}

#[track_caller]
fn check(printed: impl AsRef<[u8]>, pattern: &str, expected: &str) {
    assert_eq!(compared(printed.as_ref(), pattern, false), expected);
}

#[test]
fn a_wildcard_stays_in_its_line() {
    check("took 12 ms", "took [..] ms", "");
    check("ab", "a[..]b", "");
    check("took 12\n3 ms", "took [..] ms", "failed\n-took [..] ms\n+took 12\n+3 ms\nupdate: took 12 / 3 ms");
}

#[test]
fn a_named_wildcard_takes_the_same_text_each_time_and_never_none() {
    check("id 7\ngot 7", "id [..x]\ngot [..x]", "");
    check("id 7\ngot 8", "id [..x]\ngot [..x]", "failed\n id 7\n-got [..x]\n+got 8\nupdate: id [..x] / got 8");
    check("ab", "a[..x]b", "failed\n-a[..x]b\n+ab\nupdate: ab");
}

#[test]
fn three_dots_alone_take_any_lines() {
    check("a\nb\nc\nd", "a\n...\nd\n...", "");
    check("a\nb\nc", "a\n...\nb", "failed\n a\n b\n-b\n+c\nupdate: a / ... / c");
    check("a b", "a ...", "failed\n-a ...\n+a b\nupdate: a b");
}

#[test]
fn a_regular_expression_is_marked_and_takes_its_whole_line() {
    check("12", r"\d+ (re)", "");
    check("a12", r"\d+ (re)", "failed\n-\\d+ (re)\n+a12\nupdate: a12");
    check("ab", "a|b (re)", "failed\n-a|b (re)\n+ab\nupdate: ab");
    check("abc", "a.c", "failed\n-a.c\n+abc\nupdate: abc");
    check("a", "( (re)", "error");
}

#[test]
fn a_variable_is_literal_text() {
    check("a[..]", "${V}", "");
    check("abc", "${V}", "failed\n-a[..]\n+abc\nupdate: abc");
}

#[test]
fn only_colour_line_ends_and_trailing_space_are_ignored() {
    check("\x1b[31ma\x1b[0m  \r\nb\n\n\n", "a\nb", "");
    check(b"a\xff", r"a\xff", "");
    check(" a", "a", "failed\n-a\n+ a\nupdate:  a");
    check("\na", "a", "failed\n+\n a\nupdate:  / a");
    check("a\n\nb", "a\nb", "failed\n a\n+\n b\nupdate: a /  / b");
}

#[test]
fn an_exact_comparison_ignores_nothing() {
    assert_eq!(compared(b"a\n", "a\n", true), "");
    for printed in ["\x1b[31ma\n", "a \n", "a\r\n", "a\n\n", "a"] {
        assert!(compared(printed.as_bytes(), "a\n", true).starts_with("failed\n"), "{printed:?}");
    }
}
