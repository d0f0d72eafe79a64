//! The ids that a table defines.

use super::spelling::{self, Found, Place};
use crate::parse::markdown::outline::{Row, unmarked};

/// Parts of the names of columns, in several languages.
const TEXT: [&str; 13] = [
    "text",
    "requirement",
    "description",
    "statement",
    "criteri",
    "title",
    "summary",
    "requisito",
    "descri",
    "требован",
    "需求",
    "描述",
    "要件",
];
const PRIORITY: [&str; 6] = ["priori", "moscow", "приоритет", "优先级", "優先", "우선"];
const PROGRESS: [&str; 7] = ["status", "state", "done", "complete", "date", "状态", "статус"];

pub struct InRow {
    pub line: usize,
    pub found: Found,
    /// Where it has a priority.
    pub is_optional: Option<bool>,
    pub details: Vec<String>,
}

fn is(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.contains(word))
}

fn texts(row: &Row) -> Vec<String> {
    row.cells.iter().map(|cell| unmarked(&cell.marked)).collect()
}

fn column_names(rows: &[Row]) -> Vec<String> {
    rows.first().map(texts).unwrap_or_default().iter().map(|name| name.to_lowercase()).collect()
}

/// Whether it has only ids, their words and their priority. Then it maps nothing, even under "Insurance coverage".
pub fn only_describes(rows: &[Row]) -> bool {
    matches!(column_names(rows).as_slice(), [id, text, rest @ ..]
        if spelling::names_id(id) && is(text, &TEXT) && rest.iter().all(|name| is(name, &PRIORITY)))
}

/// `title` is that of the heading above the table.
pub fn definitions_in(rows: &[Row], title: &str) -> Vec<InRow> {
    if let Some(form) = in_form(rows, title) {
        return vec![form];
    }
    let names = column_names(rows);
    // Markdown makes a header of the first row, even where the table has none.
    let first = rows.first().and_then(|header| in_row(&vec![String::new(); names.len()], header));
    let first = first.map(|row| InRow { found: Found { is_weak: true, ..row.found }, ..row });
    first.into_iter().chain(rows.iter().skip(1).filter_map(|row| in_row(&names, row))).collect()
}

/// A table for one requirement, with a field in each row.
fn in_form(rows: &[Row], title: &str) -> Option<InRow> {
    let fields: Vec<[String; 2]> = rows.iter().map(|row| texts(row).try_into().ok()).collect::<Option<_>>()?;
    let value = |names: &[&str]| {
        fields
            .iter()
            .find(|[name, _]| !spelling::names_id(name) && is(&name.to_lowercase(), names))
            .map(|[_, value]| value.as_str())
    };
    let text = value(&TEXT).unwrap_or(title);
    let (row, found) = rows
        .iter()
        .zip(&fields)
        .find_map(|(row, [name, value])| Some((row, spelling::in_field(name, value, text)?)))?;
    let details = fields.iter().map(|field| field.join(": ")).collect();
    Some(InRow { line: row.line, found, is_optional: value(&PRIORITY).map(is_optional), details })
}

fn is_optional(priority: &str) -> bool {
    let priority = spelling::skip_lead(priority).1.to_lowercase();
    (priority.starts_with("should") || priority.starts_with("could")) && !priority.contains("must")
}

fn in_row(names: &[String], row: &Row) -> Option<InRow> {
    let cells: Vec<(&String, String)> = names.iter().zip(texts(row)).collect();
    let at = |place: usize| Some((place, spelling::definition_in(&row.cells.get(place)?.marked, Place::Row, true)?));
    // A row's number or checkbox may come before its id, and anything before a column that is named for ids.
    let first = cells.iter().position(|(_, cell)| spelling::skip_lead(cell).1.contains(char::is_alphabetic))?;
    let (place, mut found) = at(first).or_else(|| {
        let (place, found) = at(names.iter().position(|name| spelling::names_id(name))?)?;
        Some((place, Found { is_weak: true, ..found }))
    })?;
    let rest: Vec<&(&String, String)> = cells
        .iter()
        .skip(place + 1)
        .filter(|(name, cell)| !cell.is_empty() && !is(name, &PROGRESS) || is(name, &TEXT))
        .collect();
    if found.text.is_empty() {
        let worded = || rest.iter().filter(|(name, cell)| spelling::has_words(cell) && !is(name, &PRIORITY));
        let longest = || worded().rev().max_by_key(|(_, cell)| cell.chars().count().min(24));
        found.text = worded().find(|(name, _)| is(name, &TEXT)).or_else(longest)?.1.clone();
    }
    found.is_ticked |= cells.iter().any(|(_, cell)| spelling::skip_lead(cell).0.is_ticked);
    let is_optional =
        cells.iter().find(|(name, cell)| is(name, &PRIORITY) && !cell.is_empty()).map(|(_, cell)| is_optional(cell));
    let details = rest.iter().map(|(_, cell)| cell.clone()).filter(|cell| *cell != found.text).collect();
    Some(InRow { line: row.line, found, is_optional, details })
}
