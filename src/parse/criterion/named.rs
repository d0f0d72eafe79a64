//! Named checks: the `checks` setting, those that are built in, and the ones that a spec asks for.

use super::reader::Reader;
use crate::model::keys::CRITERION;
use crate::model::text::suggest;
use crate::model::{
    Builtin, BuiltinCheck, Case, Check, Code, Criterion, CriterionOptions, Diagnostic, Fence, Figure, FrontMatter,
    JudgeCheck, Keys, RunCheck, ScanCheck, Settings,
};
use crate::parse::yaml::Node;

const STANDARD_TYPES: [(&str, &[&str]); 6] = [
    ("feature", &["tests-pass", "coverage-80", "lint-clean", "no-critical-review"]),
    ("default", &["tests-pass", "coverage-80", "lint-clean", "no-critical-review"]),
    ("template", &["template-compliant", "frontmatter-valid"]),
    ("skill", &["smoke-test-pass", "no-critical-review"]),
    ("hook", &["hook-fires", "no-errors-in-log"]),
    ("infrastructure", &["tests-pass", "lint-clean", "docs-updated"]),
];

const REVIEWS: [(&str, &str); 5] = [
    ("correctness", "Does the change do what each requirement says, at the edges too?"),
    ("verification", "Would the criteria and tests fail if it did not?"),
    ("scope", "Does it do all that was asked, and nothing else?"),
    ("reliability", "Does it handle bad input and failure without losing anything?"),
    ("handoff", "Could someone else run, understand and change it from what is written?"),
];

pub fn standard_types() -> impl Iterator<Item = (String, Vec<String>)> {
    STANDARD_TYPES
        .into_iter()
        .map(|(kind, names)| (kind.to_owned(), names.iter().map(|name| (*name).to_owned()).collect()))
}

/// One entry of the `checks` setting.
pub fn define(name: &str, node: &Node, problems: &mut Vec<Diagnostic>) -> Criterion {
    let mut reader = Reader::new(CRITERION, Fence { line: node.line, ..Fence::default() }, problems);
    reader.read_mapping(node);
    let criterion = reader.finish(None, &Settings::default());
    for key in ["id", "level", "pending", "covers", "use"].into_iter().filter(|key| criterion.written.has(key)) {
        let problem = Diagnostic::error(
            Code::MisplacedKey,
            criterion.line_of(key),
            format!("the named check `{name}` cannot have `{key}`"),
        );
        problems.push(
            problem.focus(key).hint("it is always a `must` of its own; a criterion with `use` can have these keys"),
        );
    }
    criterion
}

fn built_in(name: &str) -> Option<Criterion> {
    let mut keys = Keys::default();
    if name == "review" {
        keys.0.extend([
            ("judge", "agent".into()),
            ("independent", true.into()),
            ("expect", vec!["${question}"].into()),
        ]);
        let case = |(aspect, question): (&str, &str)| Case {
            name: aspect.to_owned(),
            variables: vec![("question".to_owned(), question.to_owned())],
        };
        let text = "An independent review accepts the change".to_owned();
        return Some(Criterion {
            text,
            check: Check::Judge(JudgeCheck::read(&keys)),
            written: keys,
            cases: REVIEWS.map(case).into(),
            ..Criterion::default()
        });
    }
    let builtin = Builtin::named(name)?;
    keys.0.insert("timeout", (30 * 60_000).into());
    let min = (builtin == Builtin::Coverage).then_some(80.0);
    keys.0.extend(min.map(|min| ("min", min.into())));
    Some(Criterion {
        written: keys,
        text: builtin.doc().to_owned(),
        check: Check::Builtin(BuiltinCheck { builtin, min }),
        ..Criterion::default()
    })
}

/// The check of this name, as a criterion that stands at `line` of the spec.
pub fn find(name: &str, settings: &Settings, line: usize) -> Result<Criterion, Box<Diagnostic>> {
    let known = |name: &str| settings.checks.get(name).cloned().or_else(|| built_in(name));
    let is_scan = |criterion: &Criterion| {
        matches!(criterion.check, Check::Scan(_)) || criterion.check.builtin() == Some(Builtin::Coverage)
    };
    let bounded = || {
        let (stem, min) = name.rsplit_once('-')?;
        let (mut scan, min) = (known(stem).filter(is_scan)?, min.parse::<f64>().ok().filter(|min| min.is_finite())?);
        scan.written.0.insert("min", min.into());
        if let Check::Scan(check) = &mut scan.check {
            check.min = Some(Figure::Number(min));
        } else if let Check::Builtin(check) = &mut scan.check {
            check.min = Some(min);
        }
        Some(scan)
    };
    let refuse = |message: String, hint: String| {
        Box::new(Diagnostic::error(Code::UnknownCheck, line, message).focus(name).hint(hint))
    };
    let mut criterion = known(name).or_else(bounded).ok_or_else(|| {
        let names = settings.checks.keys().map(String::as_str).chain(Builtin::ALL.map(Builtin::name)).chain(["review"]);
        refuse(format!("no check is named `{name}`"), suggest(name, names))
    })?;
    if is_scan(&criterion) && !criterion.written.has("min") && !criterion.written.has("max") {
        return Err(refuse(
            format!("the scan `{name}` has no bound, so any number would pass"),
            format!("write `{name}-80`, or give it a `min`"),
        ));
    }
    if let Check::Run(RunCheck { script, .. }) | Check::Scan(ScanCheck { script, .. }) = &mut criterion.check {
        script.line = line;
    } else if let Check::Tests(check) = &mut criterion.check {
        check.selectors.iter_mut().for_each(|selector| selector.line = line);
    }
    let text = criterion.written.text("text").map_or(criterion.text.clone(), str::to_owned);
    Ok(Criterion {
        id: name.to_owned(),
        text,
        fence: Fence { line, ..Fence::default() },
        key_lines: Default::default(),
        ..criterion
    })
}

/// Gives a criterion with `use` the check that it names. Its own keys go over the check's.
pub fn adopt(criterion: &mut Criterion, settings: &Settings, problems: &mut Vec<Diagnostic>) {
    let Some(name) = criterion.written.text("use") else { return };
    let Ok(named) = find(name, settings, criterion.line_of("use")).map_err(|problem| problems.push(*problem)) else {
        return;
    };
    let own = std::mem::take(&mut criterion.written);
    let (stated, defaults): (Vec<_>, Vec<_>) =
        own.0.into_iter().partition(|(key, _)| criterion.key_lines.contains_key(key));
    defaults
        .into_iter()
        .chain(named.written.0)
        .chain(stated)
        .for_each(|(key, value)| criterion.written.overlay(key, value));
    (criterion.check, criterion.options) = (named.check, CriterionOptions::read(&criterion.written));
    if criterion.cases.is_empty() {
        criterion.cases = named.cases;
    }
}

/// The checks that only the gate runs for a spec: its `done-criteria`, else those of its type.
pub fn for_spec(
    front: &FrontMatter,
    criteria: &[Criterion],
    settings: &Settings,
    problems: &mut Vec<Diagnostic>,
) -> Vec<Criterion> {
    let of_type =
        |kind: &str| settings.types.iter().find(|(name, _)| name.eq_ignore_ascii_case(kind)).map(|(_, names)| names);
    let names =
        front.done_criteria.as_ref().or_else(|| front.kind.as_deref().and_then(of_type)).or_else(|| of_type("default"));
    let mut named: Vec<Criterion> = Vec::new();
    for name in names.into_iter().flatten() {
        match find(name, settings, front.checks_line.max(1)) {
            _ if named.iter().any(|other| other.id == *name) => {}
            Ok(_) if criteria.iter().any(|other| other.id == *name) => {
                let problem = Diagnostic::error(
                    Code::DuplicateId,
                    front.checks_line,
                    format!("a criterion has the id `{name}` too"),
                );
                problems.push(problem.hint("give that criterion another `id`"));
            }
            Ok(mut check) => {
                let own = std::mem::take(&mut check.written);
                let shared = settings.defaults.only(&["timeout", "env"]).0.into_iter();
                shared.chain(own.0).for_each(|(key, value)| check.written.overlay(key, value));
                named.push(Criterion { options: CriterionOptions::read(&check.written), ..check });
            }
            Err(problem) => problems.push(*problem),
        }
    }
    named
}
