//! The ways in for `cargo fuzz`, one for each parser that is written here. No other build has this module.

use crate::expect::{Comparison, Output, TRANSCRIPT, Variables, Whole, compare_wholes};
use crate::model::{BrowserCheck, Spec, locate};
use crate::{parse, policy, report};

fn spec(text: String) -> Spec {
    let mut spec = parse::spec("a.md", text, &Default::default());
    locate(&mut spec.diagnostics, "a.md", "a.md".as_ref(), &spec.text);
    report::diagnostics::render_all(&spec.diagnostics, &Default::default());
    spec.criteria.iter().for_each(|criterion| _ = policy::can_fail(criterion));
    spec
}

pub fn info(text: &str) {
    spec(format!("~~~{text}\nrun: check\n~~~\n"));
    let with_role = spec(format!("~~~sh criterion {}\ncheck\n~~~\n", text.replace(['\n', '\r'], " ")));
    assert!(with_role.is_invalid() || with_role.criteria.len() == 1, "a criterion was lost");
}

/// A transcript, the shell text in it, and the same as the body of the other kinds of block.
pub fn transcript(text: &str) {
    let _ = parse::shell::statements(text);
    for language in ["console", "sh", "yaml"] {
        spec(format!("``````{language} criterion\n{text}\n``````\n"));
    }
}

/// The body of an `http` block, as a criterion and as a setup, and the same as an expected JSON body.
pub fn http(text: &str) {
    let block = |role: &str| format!("``````http {role} url=http://127.0.0.1:1\n{text}\n``````\n");
    let alone = spec(block("criterion"));
    assert!(alone.is_invalid() || !alone.criteria.is_empty(), "a criterion was lost");
    spec(block("setup") + "```sh criterion\ncheck\n```\n");
    let (expected, body) = text.split_once('\0').unwrap_or((text, text));
    if let Ok(expected) = parse::read_json_pattern(expected) {
        let _ = crate::expect::json::capture("the body", &expected, body, &Variables::from([("a".into(), "1".into())]));
    }
}

/// The body of a `browser` block, as a criterion and as a setup. Its canonical spelling must read back as itself.
pub fn browser(text: &str) {
    let block = |role: &str| format!("``````browser {role} route=/\n{text}\n``````\n");
    let alone = spec(block("criterion"));
    assert!(alone.is_invalid() || !alone.criteria.is_empty(), "a criterion was lost");
    spec(block("setup") + "```sh criterion\ncheck\n```\n");
    text.lines().for_each(|line| drop(parse::browser::password_on(line)));
    let spelled = |text: &str| {
        BrowserCheck { steps: parse::browser::parse(text, 1, &mut Vec::new()), ..Default::default() }.to_string()
    };
    assert_eq!(spelled(&spelled(text)), spelled(text));
}

pub fn patterns(text: &str) {
    let (expected, output) = text.split_once('\0').unwrap_or((text, text));
    let (output, variables) =
        (Output::new(output.as_bytes(), false), Variables::from([("a".into(), "1\n[..]".into())]));
    let whole = Whole { label: TRANSCRIPT, expected, output: &output };
    if let [Comparison::Differs(fault, _)] = &compare_wholes(&[whole], &variables, true)[..] {
        assert!(fault.status.is_red());
    }
}

pub fn ids(text: &str) {
    let spec = spec(text.to_owned());
    assert!(spec.own.definitions.iter().all(|definition| spec.own.find(&definition.id).is_some()));
}

pub fn ledger(text: &str) {
    assert!(
        crate::store::Entry::parse("made-up.json", text).is_err(),
        "a record counts under a name that is not its own"
    );
}
