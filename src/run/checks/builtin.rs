//! The built-in checks that read files: coverage, SARIF, logs, front matter and templates.

use super::inspect::files_for;
use crate::expect::decode;
use crate::model::text::count;
use crate::model::{Builtin, Fault, Test};
use crate::parse::skeleton;
use crate::plan::lacks;
use crate::project::{is_markdown, tree};
use crate::run::Step;
use crate::run::context::cannot;
use crate::sys::files::relative;
use serde_json::Value;
use std::collections::BTreeMap;

const COVERAGE: [&str; 11] = [
    "lcov.info",
    "coverage.lcov",
    "coverage.info",
    "coverage/lcov.info",
    "target/lcov.info",
    "target/llvm-cov/lcov.info",
    "coverage.xml",
    "cobertura.xml",
    "coverage/cobertura-coverage.xml",
    "coverage/cobertura.xml",
    "coverage/coverage.xml",
];
const LOG_ERROR: &str = r#"\b(?:ERROR|FATAL|CRITICAL|PANIC|SEVERE)\b|panicked at|^Traceback |^[\w.]+(?:Error|Exception)(?::|$)|^Exception in thread |(?i:^\W*(?:error|fatal)\b|\b(?:error|fatal):|\[(?:error|fatal)\]|level"?[=:] ?"?(?:error|fatal))"#;

/// A file's path from the root, and its text.
type Document = (String, String);

pub fn check(builtin: Builtin, test: &Test) -> Step<()> {
    let find = |defaults: &[&str], what: &str| {
        let stated = test.spec.settings.check_inputs.get(builtin.name());
        let names = stated.map_or(defaults.to_vec(), |names| names.iter().map(String::as_str).collect());
        let found = read(&names, test, stated.is_some())?;
        if found.is_empty() {
            Err(Box::new(lacks(builtin, what, "FILE").hint(format!("it looked for {}", names.join(", ")))))
        } else {
            Ok(found)
        }
    };
    match builtin {
        Builtin::Coverage => {
            find(&COVERAGE, "lcov or Cobertura report")?.iter().try_for_each(|report| coverage(report, test))
        }
        Builtin::NoCriticalReview => {
            find(&["**/*.sarif", "**/*.sarif.json"], "SARIF report")?.iter().try_for_each(review)
        }
        Builtin::NoErrorsInLog => logs(&find(&["*.log", "{log,logs}/**/*.log"], "log")?),
        Builtin::FrontMatterValid if test.spec.settings.check_inputs.contains_key(builtin.name()) => {
            find(&[], "file")?.iter().try_for_each(front_matter)
        }
        Builtin::FrontMatterValid => deliverables(test)?.iter().try_for_each(front_matter),
        Builtin::TemplateCompliant => {
            let own = format!("templates/{}.md", test.spec.front.kind.as_deref().unwrap_or("default"));
            let templates = find(&[&own, "TEMPLATE.md", "template.md"], "template")?;
            deliverables(test)?.iter().try_for_each(|document| comply(document, &templates[0]))
        }
        _ => Err(lacks(builtin, "command to run", "COMMAND").into()),
    }
}

/// With `are_stated`, each name must find a file.
fn read(names: &[&str], test: &Test, are_stated: bool) -> Step<Vec<Document>> {
    let mut documents = Vec::new();
    for name in names {
        let files = files_for(name, &test.root)?;
        if files.is_empty() && are_stated {
            return Err(Fault::error(format!("`check-inputs` names `{name}`, and there is no such file")).into());
        }
        for file in files {
            documents
                .push((relative(&file, &test.root), decode(&tree::searchable(&file).map_err(cannot("read", &file))?)));
        }
    }
    Ok(documents)
}

/// The markdown files in the spec's `scope`; with no scope, the spec itself.
fn deliverables(test: &Test) -> Step<Vec<Document>> {
    let scope = test.spec.settings.keys.list("scope");
    if scope.is_empty() {
        return Ok(vec![(test.spec.path.clone(), test.spec.text.clone())]);
    }
    let mut documents = read(&scope, test, false)?;
    documents.retain(|(path, _)| is_markdown(path.as_ref()));
    // The spec must not pass in place of a document that was never written.
    if documents.is_empty() {
        let fault = Fault::error(format!("`scope` holds no markdown file to check: {}", scope.join(", ")));
        return Err(fault.hint("write the document, or add it to `scope`").into());
    }
    Ok(documents)
}

/// The lines that were hit, and all that could be.
fn lcov(text: &str) -> (f64, f64) {
    let (mut file, mut lines, mut summary) = ("", BTreeMap::new(), (0.0, 0.0));
    for (tag, value) in text.lines().filter_map(|line| line.trim().split_once(':')) {
        let mut fields = value.split(',');
        let (first, hits) =
            (fields.next().unwrap_or_default(), fields.next().and_then(|hits| hits.parse::<f64>().ok()));
        match tag {
            "SF" => file = value,
            // Several runs may each report on one file.
            "DA" => *lines.entry((file, first)).or_insert(false) |= hits.is_some_and(|hits| hits > 0.0),
            "LH" => summary.0 += first.parse().unwrap_or(0.0),
            "LF" => summary.1 += first.parse().unwrap_or(0.0),
            _ => {}
        }
    }
    if lines.is_empty() {
        summary
    } else {
        (lines.values().filter(|is_hit| **is_hit).count() as f64, lines.len() as f64)
    }
}

fn cobertura(text: &str) -> Option<(f64, f64)> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let report = roxmltree::Document::parse_with_options(text.trim_start(), options).ok()?;
    let coverage = report.descendants().find(|node| node.has_tag_name("coverage"))?;
    let attribute = |name: &str| coverage.attribute(name)?.parse::<f64>().ok();
    match (attribute("lines-covered"), attribute("lines-valid")) {
        (Some(hit), Some(all)) => Some((hit, all)),
        _ => Some((attribute("line-rate")?, 1.0)),
    }
}

fn coverage((name, text): &Document, test: &Test) -> Step<()> {
    let (hit, all) = cobertura(text).unwrap_or_else(|| lcov(text));
    let (share, least) = (hit * 100.0 / all, test.criterion.keys.number("min").unwrap_or(80.0));
    match share {
        _ if !(0.0..=100.0).contains(&share) => {
            Err(Fault::error(format!("{name} measures no line, or is neither lcov nor Cobertura")).into())
        }
        // A rate such as 0.29 has no exact binary form.
        _ if share + 1e-9 < least => Err(Fault::failed(format!(
            "{name} shows {:.2}% of lines covered, below {least}%",
            (share * 100.0).floor() / 100.0
        ))
        .into()),
        _ => Ok(()),
    }
}

fn review((name, text): &Document) -> Step<()> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let runs = list(
        &serde_json::from_str::<Value>(text).map_err(|cause| Fault::error(format!("{name} is not JSON: {cause}")))?["runs"],
    );
    let is_whole = |run: &Value| {
        run["results"].is_array() && !list(&run["invocations"]).iter().any(|call| call["executionSuccessful"] == false)
    };
    if runs.is_empty() || !runs.iter().all(is_whole) {
        return Err(Fault::error(format!("{name} holds no finished SARIF run")).into());
    }
    let mut critical = Vec::new();
    for run in &runs {
        let rules: Vec<Value> = [run["tool"]["driver"].clone()]
            .into_iter()
            .chain(list(&run["tool"]["extensions"]))
            .flat_map(|part| list(&part["rules"]))
            .collect();
        for result in list(&run["results"]) {
            let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
            let rule = rules
                .iter()
                .find(|rule| rule["id"].as_str() == id)
                .or_else(|| rules.get(result["ruleIndex"].as_u64()? as usize))
                .unwrap_or(&Value::Null);
            let level = result["level"].as_str().or(rule["defaultConfiguration"]["level"].as_str());
            let severity = [&result, rule]
                .into_iter()
                .map(|part| &part["properties"]["security-severity"])
                .find_map(|value| value.as_f64().or_else(|| value.as_str()?.parse().ok()));
            let is_settled = result["kind"].as_str().is_some_and(|kind| matches!(kind, "pass" | "notApplicable"))
                || result["baselineState"] == "absent"
                || list(&result["suppressions"])
                    .iter()
                    .any(|each| each["status"].as_str().is_none_or(|status| status == "accepted"));
            if !is_settled && (level == Some("error") || severity.is_some_and(|severity| severity >= 9.0)) {
                let place = &result["locations"][0]["physicalLocation"];
                let (file, line) = (
                    place["artifactLocation"]["uri"].as_str().unwrap_or(name),
                    place["region"]["startLine"].as_u64().unwrap_or(1),
                );
                critical.push(format!(
                    "{file}:{line}: {} {}",
                    id.unwrap_or_default(),
                    result["message"]["text"].as_str().unwrap_or_default()
                ));
            }
        }
    }
    found(&format!("{name} has"), "critical finding", critical)
}

fn found(subject: &str, noun: &str, hits: Vec<String>) -> Step<()> {
    let fault = Fault::failed(format!("{subject} {}", count(hits.len(), noun)))
        .excerpt("found", hits[..hits.len().min(30)].join("\n"));
    if hits.is_empty() { Ok(()) } else { Err(fault.into()) }
}

fn logs(documents: &[Document]) -> Step<()> {
    let regex = regex::Regex::new(LOG_ERROR).map_err(|cause| Fault::error(cause.to_string()))?;
    let lines = documents.iter().flat_map(|(name, text)| {
        (1..).zip(text.lines()).map(move |(number, line)| (name, number, crate::expect::without_colour(line)))
    });
    found(
        "the logs hold",
        "error",
        lines
            .filter(|(_, _, line)| regex.is_match(line))
            .map(|(name, number, line)| format!("{name}:{number}: {line}"))
            .collect(),
    )
}

fn front_matter((name, text): &Document) -> Step<()> {
    skeleton(text).keys.map(drop).map_err(|cause| Fault::failed(format!("{name}: {cause}")).into())
}

fn comply((name, text): &Document, (template_name, template): &Document) -> Step<()> {
    let (has, wanted) = (skeleton(text), skeleton(template));
    let (own_keys, wanted_keys) = (has.keys.unwrap_or_default(), wanted.keys.unwrap_or_default());
    // A title, or a heading with a placeholder, is for each document to fill in.
    let headings: Vec<&String> = wanted
        .headings
        .iter()
        .filter(|(level, title)| *level > 1 && !title.contains(['{', '[', '<']))
        .map(|(_, title)| title)
        .collect();
    if headings.is_empty() && wanted_keys.is_empty() {
        return Err(Fault::error(format!(
            "{template_name} has no heading below its title and no front matter, so it asks for nothing"
        ))
        .into());
    }
    let keys =
        wanted_keys.iter().filter(|key| !own_keys.contains(key)).map(|key| format!("the front matter key `{key}`"));
    let lacking = headings
        .into_iter()
        .filter(|title| !has.headings.iter().any(|(_, own)| own.to_lowercase() == title.to_lowercase()));
    found(
        &format!("of {template_name}, {name} lacks"),
        "part",
        keys.chain(lacking.map(|title| format!("the heading `{title}`"))).collect(),
    )
}
