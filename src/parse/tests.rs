mod browser;
mod ids;
pub(crate) mod kit;
mod mistakes;
mod statements;

use super::shell::statements;
use crate::model::Spec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use std::process::Command;

fn parse(text: &str) -> Spec {
    super::spec("a.md", text.to_owned(), &Default::default())
}

fn soup(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 0..30).prop_map(|pieces| pieces.concat())
}

#[rustfmt::skip]
const MARKDOWN: &[&str] = &[
    "\n", "\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", "```", "```\n", "~~~", "````", "```sh criterion", "\n```criterion\n",
    "\n```console criterion\n$ ", " id=", "\"", "=", "> ", "- ", "1. ", "[x] ", "## ", "REQ-1", "RL-", "Requirement", ": ",
    "：", "—", "**", "`", "|", "\n|-|-|\n", "<!--", "-->", "<details>", "---\n", "specrun:", "é", "\u{feff}", "\0", "&amp;",
];
#[rustfmt::skip]
const YAML: &[&str] = &[
    "\n", "\n", " ", "  ", "\t", "run: ", "\nstdout: ", "\nenv: ", "\ncovers: ", "\ntimeout: ", "\nexit: ", "- ", "? ", ": ", "[",
    "]", "{", "}", ",", "|", ">-", "!", "&a", "*a", " #", "'", "\"", "\\", "é", "\u{2028}", "\u{85}", "1", "x", "---", " (re)",
];
#[rustfmt::skip]
const SHELL: &[&str] = &[
    "\n", " ", " ", ";", ";;", "&", "&&", "|", "!", "(", ")", "((", "))", "{ ", "}", "$(", "${", "$", "`", "'", "\"", "\\", "#",
    "<<", "<<-", "<", ">", "E", "\nE\n", "é", "x=", "if ", "then ", "fi", "case ", " in ", "esac", "for ", "do ", "done", "[[ ",
    " ]]", "function ", "time ", "grep -", "head",
];

/// Each is an info string and a body.
const BLOCKS: &[(&str, &str)] = &[
    ("sh criterion", "cat <<END\n  indented\n\n> quoted é\nEND\n"),
    ("console criterion", "$ echo a \\\n> b\na b\n"),
    ("yaml criterion", "run: |\n  echo a\nstdout-contains:\n  - a\n"),
    ("Criterion tags=a,b", "run: test 1 = 1\n"),
];
/// Each is the prefix of a container's first line, and that of its other lines.
const CONTAINERS: &[(&str, &str)] = &[("> ", "> "), ("- ", "  "), ("1. ", "   "), ("*   ", "    "), ("10) ", "    ")];

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_criterion_before_any_markdown_is_kept_or_reported(rest in soup(MARKDOWN)) {
        parse(&rest);
        let spec = parse(&format!("```sh criterion\nfalse\n```\n{rest}"));
        prop_assert!(spec.is_invalid() || spec.criteria[0].line() == 1);
    }

    #[test]
    fn a_criterion_after_any_markdown_is_kept_or_reported(before in soup(MARKDOWN)) {
        let spec = parse(&format!("{before}\n```sh criterion id=last\nfalse\n```\n"));
        prop_assert!(spec.criteria.iter().any(|each| each.id == "last") || !spec.diagnostics.is_empty());
    }

    #[test]
    fn any_yaml_is_a_criterion_or_an_error(body in soup(YAML)) {
        super::settings::parse_file(&body, &mut Vec::new());
        parse(&format!("---\nspecrun:\n  defaults: {body}\n---\n"));
        let spec = parse(&format!("```yaml criterion\n{body}\n```\n"));
        prop_assert!(spec.is_invalid() || spec.criteria.len() == 1);
    }

    #[test]
    fn statements_are_ordered_pieces_of_their_text(text in soup(SHELL)) {
        let mut done = 0;
        for statement in statements(&text).unwrap_or_default() {
            prop_assert!(done <= statement.span.start && text.get(statement.span.clone()).is_some());
            done = statement.span.end;
        }
    }

    #[test]
    fn wrapping_loses_no_criterion(
        blocks in prop::collection::vec((select(BLOCKS), select(&["```", "~~~", "`````"][..])), 1..4),
        containers in prop::collection::vec(select(CONTAINERS), 0..4),
        line_end in select(&["\n", "\r\n"][..]),
    ) {
        let plain: String = blocks.iter().map(|((info, body), fence)| format!("{fence}{info}\n{body}{fence}\n\n")).collect();
        let wrapped = containers.iter().fold(plain.clone(), |text, (first, rest)| {
            text.lines().enumerate().map(|(at, line)| format!("{}{line}\n", if at == 0 { first } else { rest })).collect()
        });
        let (plain, wrapped) = (parse(&plain), parse(&wrapped.replace('\n', line_end)));
        let read = |spec: &Spec| -> Vec<_> { spec.criteria.iter().map(|each| (each.line(), each.check.clone())).collect() };
        prop_assert_eq!(&wrapped.diagnostics, &[]);
        prop_assert_eq!(wrapped.criteria.len(), blocks.len());
        prop_assert_eq!(read(&wrapped), read(&plain));
    }
}

/// bash only warns of a here-document that never ends, so a warning counts as a refusal.
fn bash_accepts(text: &str) -> bool {
    let output = Command::new("bash").args(["-n", "-c", text]).output().unwrap();
    output.status.success() && output.stderr.is_empty()
}

#[test]
fn scripts_split_where_bash_finds_a_whole_command() {
    let scripts = [
        ("a; b & c\nd", 4),
        ("a &&\n\n # why\n b ||\n c |\n d", 1),
        ("a \\\n b\nc", 2),
        ("echo 'a;\nb' \"c;\n\\\"d\" $'e\\';f'; g", 2),
        ("echo a#b; echo $#; echo ${#x} # c; d", 3),
        ("echo \\; \\' \\#; b", 2),
        ("echo $(a; b\nc) `d; e`; f", 2),
        ("echo \"$(echo \")\"; echo ')')\"; b", 2),
        ("echo ${x:-a;b} \"${x:-\"}\"}\" ${x//\\}/;}; b", 2),
        ("echo $((1 << 2)); ((x <<= 1)); b", 3),
        ("echo $((a; b) | c); d", 2),
        ("((a; b) | c); d", 2),
        ("x=(a\n# )\nb); declare -a y=(1 2); z[1 + 1]=c", 3),
        ("if a; then b; elif c; then d; else e; fi; f", 2),
        ("echo if then fi done esac }; b", 2),
        ("for do in do done; do a; done; for x do b; done", 2),
        ("for ((i = 0; i < 2; i++)); do a; done >f; b", 2),
        ("while a; b; do c; done <f | d; until e; do f; done", 2),
        ("case a in (a|b) c;; esac2) ;; *) d\nesac; e", 2),
        ("case in in esac; b", 2),
        ("x=$(case a in (a) b;; esac); c", 2),
        ("f() { a; b; }; function g { c; }; function h() (d); i ()\n{ e; }", 4),
        ("{ a; } 2>&1; (b; c) &>f; { { d; } }", 3),
        ("[[ a < b && ( c =~ ^(d|e;f)$ ) ]]; g", 2),
        ("[[ a &&\n b ]]\nc", 2),
        ("diff <(a; b) >(c) >|f 3<>g; d", 2),
        ("cat <<< 'a'; b", 2),
        ("time -p a | b; ! c", 2),
        ("cat <<E\na; '\nE\nb", 2),
        ("cat <<-'E F'\n\t$(\n\tE F\nb", 2),
        ("cat <<A <<\\B | c\nB\nA\nA\nB\nd", 2),
        ("cat <<E\n E\nE \nE\nb", 2),
        ("x=$(cat <<E\na\nE\n)\nb", 2),
    ];
    for (text, count) in scripts {
        assert!(bash_accepts(text), "bash refuses {text:?}");
        let found = statements(text).unwrap_or_else(|_| panic!("specrun refuses {text:?}"));
        assert_eq!(found.len(), count, "{text:?}");
        for statement in found.iter().filter(|_| !text.contains("<<")) {
            assert!(bash_accepts(&text[statement.span.clone()]), "{:?} of {text:?}", statement.span);
        }
    }
}

#[test]
fn what_bash_refuses_has_no_statements() {
    #[rustfmt::skip]
    let scripts = [
        "echo 'a", "echo \"a", "echo `a", "echo $(a", "echo ${a", "echo $((1", "a &&", "a |", "| a", "; a", "a;;", "a & ;", "a )",
        "(a", "{ a }", "{ }", "if a; fi", "if a; then fi", "if a; then b", "done", "for x in a; b; done", "case a in b) c",
        "a >", "x=(a", "[[ a", "cat <<E\na", "cat <<E\na\n E", "(a) b",
    ];
    for text in scripts {
        assert!(!bash_accepts(text), "bash accepts {text:?}");
        assert!(statements(text).is_err(), "specrun accepts {text:?}");
    }
}
