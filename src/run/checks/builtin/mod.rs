//! The built-in checks that run a command, and those that read files: coverage, SARIF, logs, front matter and templates.

mod age;
mod coverage;
mod coverage_files;
mod sarif;

use super::paths::files_for;
use super::planned::{Planned, faults_of, job, step_options, usage};
use crate::expect::decode;
use crate::model::text::count;
use crate::model::{Builtin, BuiltinCheck, Fault, Test};
use crate::parse::skeleton;
use crate::plan::lacks;
use crate::project::{is_markdown, tree};
use crate::run::context::AttemptContext;
use crate::run::step::{Step, cannot};
use crate::sys::files::{is_leftover, relative};

const LOG_ERROR: &str = r#"\b(?:ERROR|FATAL|CRITICAL|PANIC|SEVERE)\b|panicked at|^Traceback |^[\w.]+(?:Error|Exception)(?::|$)|^Exception in thread |(?i:^\W*(?:error|fatal)\b|\b(?:error|fatal):|\[(?:error|fatal)\]|level"?[=:] ?"?(?:error|fatal))"#;

/// A file's path from the root, and its text.
type Document = (String, String);

pub fn plan<'a>(check: BuiltinCheck, test: &'a Test, context: &AttemptContext) -> Planned<'a> {
    let criterion = &*test.criterion;
    let Some(command) = &test.command else {
        return Planned::without_shell(criterion.line_of("use"), move |context| read_reports(check, test, context));
    };
    Planned::in_shell(job(vec![(command.clone(), usage(criterion, false))], criterion, context), |running, _| {
        faults_of(command, &running.run_next(step_options(criterion, 0, [false; 2])), || Ok(Vec::new()))
    })
}

fn read_reports(BuiltinCheck { builtin, min }: BuiltinCheck, test: &Test, context: &AttemptContext) -> Step<()> {
    let mind_the_age = |name: &str, named| age::doubt(name, named, test).into_iter().for_each(|it| context.doubt(it));
    let find = |defaults: &[&str], what: &str| {
        let stated = test.spec.settings.check_inputs.get(builtin.name());
        let names = stated.map_or(defaults.to_vec(), |names| names.iter().map(String::as_str).collect());
        let mut found = read(&names, test, stated.is_some())?;
        if builtin == Builtin::Coverage && stated.is_none() {
            found.extend(read(&coverage_files::further(&test.root)?, test, false)?);
        }
        if found.is_empty() {
            Err(Box::new(lacks(builtin, what, "FILE").hint(format!("it looked for {}", names.join(", ")))))
        } else {
            Ok(found)
        }
    };
    match builtin {
        Builtin::Coverage => find(&coverage_files::USUAL, "coverage report")?.iter().try_for_each(|(name, text)| {
            mind_the_age(name, age::Named::All(coverage::sources(text)));
            coverage::check(name, text, min.unwrap_or(80.0))
        }),
        Builtin::NoCriticalReview => {
            find(&["**/*.sarif", "**/*.sarif.json"], "SARIF report")?.iter().try_for_each(|(name, text)| {
                mind_the_age(name, age::Named::Some(sarif::sources(text)));
                found(&format!("{name} has"), "critical finding", sarif::critical_findings(name, text)?)
            })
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
        Builtin::TestsPass
        | Builtin::LintClean
        | Builtin::DocsUpdated
        | Builtin::SmokeTestPass
        | Builtin::HookFires => Err(lacks(builtin, "command to run", "COMMAND").into()),
    }
}

/// With `are_stated`, each name must find a file.
fn read(names: &[impl AsRef<str>], test: &Test, are_stated: bool) -> Step<Vec<Document>> {
    let mut documents = Vec::new();
    for name in names.iter().map(AsRef::as_ref) {
        let mut files = files_for(name, &test.root)?;
        files.retain(|file| !is_leftover(file));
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
    let scope = test.spec.settings.options.scope();
    if scope.is_empty() {
        return Ok(vec![(test.spec.path.clone(), test.spec.text.clone())]);
    }
    let mut documents = read(scope, test, false)?;
    documents.retain(|(path, _)| is_markdown(path.as_ref()));
    // The spec must not pass in place of a document that was never written.
    if documents.is_empty() {
        let fault = Fault::error(format!("`scope` holds no markdown file to check: {}", scope.join(", ")));
        return Err(fault.hint("write the document, or add it to `scope`").into());
    }
    Ok(documents)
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
