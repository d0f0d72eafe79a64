//! What an id or a statement says and how its criteria last did; what a key or a role means.

use super::buffers::Snapshot;
use super::completion::ROLES;
use super::results::{Last, Results};
use super::slot::{self, Slot};
use super::statements::{self, Found};
use super::symbols::{self, Symbol};
use super::wire::Answer;
use crate::model::Test;
use crate::model::keys::{self, Key, Shape};
use crate::model::text::{clip, squeeze, tidy};
use serde_json::{Value, json};
use std::path::Path;

const MOST_RESULTS: usize = 20;

pub fn answer(snapshot: &Snapshot, results: &Results, params: &Value) -> Answer {
    let Some((document, offset)) = snapshot.cursor(params)? else { return Ok(Value::Null) };
    let mut word = document.word_at(offset, slot::is_key_part);
    let name = &document.text[word.clone()];
    let id = symbols::at(snapshot, &document, offset);
    // A statement's name starts with an id, while its words may mention another.
    let statement = statements::named(snapshot, &document, offset)
        .or_else(|| statements::written(snapshot, &document, offset).filter(|_| id.is_none()));
    let text = match (statement, id, slot::at(&document, word.start)) {
        (Some(found), ..) => {
            word = found.word.clone();
            Some(about_statement(snapshot, results, &document.file, &found))
        }
        (_, Some((id, symbol)), _) => {
            word = id;
            Some(about_id(snapshot, results, &document.file, &symbol))
        }
        (.., Slot::InfoKey(table) | Slot::YamlKey(table)) => keys::find(table, name).map(about_key),
        (.., Slot::Role) => ROLES.iter().find(|(role, _)| *role == name).map(|(role, doc)| {
            let all = results.of(snapshot, &[&document.file]);
            let is_here = |last: &&Last| {
                last.test.spec.location == document.file
                    && last.test.criterion.fence.key_lines().contains(&document.line_at(offset))
            };
            format!("**{role}**: {doc}\n\n{}", list(all.iter().filter(is_here)))
        }),
        _ => None,
    };
    let hover = |text| json!({"contents": {"kind": "markdown", "value": text}, "range": document.range(&word)});
    Ok(text.map(hover).into())
}

fn about_key(key: &Key) -> String {
    let mut text = format!("**{}**: {}", key.name, key.doc);
    if let Shape::Choice(choices) | Shape::Choices(choices) | Shape::Counts(choices) = key.shape {
        text += &format!("\n\nTakes `{}`.", choices.iter().map(|each| each[0]).collect::<Vec<_>>().join("`, `"));
    }
    if !key.checks.is_empty() {
        text += &format!("\n\nGoes with `{}`.", key.checks.join("` or `"));
    }
    text
}

/// The last results of the criteria that cover something of a file.
fn covering(snapshot: &Snapshot, results: &Results, files: [&Path; 2], covers: impl Fn(&Test) -> bool) -> String {
    let files: Vec<&Path> = files.into_iter().filter(|file| snapshot.spec(file).is_some()).collect();
    match list(results.of(snapshot, &files).iter().filter(|last| covers(&last.test))) {
        none if none.is_empty() => "No criterion of a valid spec covers it.".to_owned(),
        list => list,
    }
}

fn about_statement(snapshot: &Snapshot, results: &Results, from: &Path, found: &Found) -> String {
    let (catalog, statement) = (&found.catalog, found.statement());
    let criteria = covering(snapshot, results, [&catalog.location, from], |test| {
        test.spec
            .statements_of(&test.criterion)
            .any(|(file, place)| file.location == catalog.location && place == found.place)
    });
    let (name, words, path) = (as_text(&statement.id), as_text(&statement.text), as_text(&catalog.path));
    format!("**{name}** {words}\n\n{path}:{}\n\n{criteria}", statement.line)
}

fn about_id(snapshot: &Snapshot, results: &Results, from: &Path, symbol: &Symbol) -> String {
    let Symbol { catalog, definition } = symbol;
    let criteria = covering(snapshot, results, [&catalog.location, from], |test| {
        test.criterion.covers.iter().any(|id| symbol.is(&tidy(&test.root.join(&id.file)), &id.id))
    });
    let title = format!("**{}** {}", as_text(&definition.id), as_text(&definition.text));
    let details = definition.details.iter().map(|detail| as_text(detail));
    let place = format!("{}:{}", as_text(&catalog.path), definition.line);
    [title].into_iter().chain(details).chain([place, criteria]).collect::<Vec<_>>().join("\n\n")
}

fn list<'a>(results: impl Iterator<Item = &'a Last>) -> String {
    // What has not passed comes first, so that a long list cannot hide it.
    let mut results: Vec<&Last> = results.collect();
    results.sort_by_key(|last| last.status.as_deref() == Some("passed"));
    let line = |last: &&Last| match &last.status {
        Some(status) => format!("- {}: **{status}** {}\n", as_text(&last.test.name), as_text(&last.detail)),
        None => format!("- {}: no result yet\n", as_text(&last.test.name)),
    };
    let more = (results.len() > MOST_RESULTS).then(|| format!("- and {} more\n", results.len() - MOST_RESULTS));
    results.iter().take(MOST_RESULTS).map(line).chain(more).collect()
}

/// A user's words, which must not become a link, an image or HTML.
fn as_text(words: &str) -> String {
    let escaped = |c: char| "\\`*_[]<>&~".contains(c).then_some('\\').into_iter().chain([c]);
    clip(&squeeze(words), 1000).chars().flat_map(escaped).collect()
}
