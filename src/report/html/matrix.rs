//! Each id against each layer, with the criteria that cover it there.

use super::page::Page;
use super::result::{self, Badge, Tone};
use crate::model::text::tidy;
use crate::model::{IdEntry, Kind, Test};
use serde_json::{Value as Json, json};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

const MOST_IN_CELL: usize = 8;

fn column(test: &Test) -> &str {
    test.criterion.layer().unwrap_or("Journeys")
}

pub fn matrix(page: &Page) -> Json {
    let (report, mut columns) = (page.report, BTreeSet::new());
    let mut covering: HashMap<(PathBuf, &str), Vec<usize>> = HashMap::new();
    for (index, test) in report.tests.iter().enumerate() {
        for id in &test.criterion.covers {
            covering.entry((tidy(&test.root.join(&id.file)), &id.id)).or_default().push(index);
            columns.insert((test.criterion.layer().is_none(), column(test)));
        }
    }
    let columns: Vec<&str> = columns.into_iter().map(|(_, name)| name).collect();
    let has_many_files = report.ids.windows(2).any(|pair| pair[0].catalog.location != pair[1].catalog.location);
    let gaps: HashSet<_> = report.gaps.iter().flatten().map(|gap| (&gap.location, &gap.of)).collect();
    let row = |entry: &IdEntry| {
        let definition = entry.definition();
        let tests = covering.get(&(entry.catalog.location.clone(), &definition.id)).map_or(&[][..], Vec::as_slice);
        let has_gap = gaps.contains(&(&entry.catalog.location, &definition.id));
        (entry.kind != Kind::Other || !tests.is_empty()).then(|| {
            json!({
                "id": definition.id,
                "text": definition.text,
                "kind": (entry.kind != Kind::Requirement).then(|| entry.kind.name()),
                "file": has_many_files.then_some(&entry.catalog.path),
                "badge": standing(page, entry, tests, has_gap).json(),
                "fails": has_gap || entry.lacks_criterion() || tests.iter().any(|index| result::fails(page, *index)),
                "cells": columns.iter().map(|name| cell(page, name, tests)).collect::<Json>(),
            })
        })
    };
    json!({"columns": columns, "rows": report.ids.iter().filter_map(row).collect::<Json>()})
}

/// An id is green only when all that covers it is.
fn standing(page: &Page, entry: &IdEntry, tests: &[usize], has_gap: bool) -> Badge {
    match result::worst(page, tests) {
        Some(badge) if has_gap && badge.tone < Tone::Open => Tone::Open.badge("gap"),
        Some(badge) if badge.tone == Tone::Good && !is_whole(page, entry, tests) => Tone::Plain.badge("partly run"),
        Some(badge) => badge,
        None if entry.lacks_criterion() => Tone::Open.badge("no criterion"),
        None if has_gap => Tone::Open.badge("gap"),
        None if !entry.covered => Tone::Plain.badge("no criterion"),
        None if page.report.outcomes.is_empty() => Tone::Plain.badge("covered"),
        None => Tone::Plain.badge("not run"),
    }
}

/// Whether these tests are all the criteria of an id, with all their cases.
fn is_whole(page: &Page, entry: &IdEntry, tests: &[usize]) -> bool {
    let (mut names, mut expected) = (HashSet::new(), 0);
    for test in tests.iter().map(|index| &page.report.tests[*index]) {
        if names.insert(test.criterion_name()) {
            expected += test.criterion.cases.len().max(1);
        }
        names.insert(test.name_in_root());
    }
    tests.len() >= expected && entry.criteria.iter().all(|name| names.contains(name))
}

fn cell(page: &Page, name: &str, tests: &[usize]) -> Json {
    let mut own: Vec<usize> =
        tests.iter().copied().filter(|index| column(&page.report.tests[*index]) == name).collect();
    own.sort_by_key(|index| Reverse(result::badge(page, *index).map(|badge| badge.tone)));
    let link = |index: &usize| {
        let badge = result::badge(page, *index).map(Badge::json);
        json!({"index": index, "id": page.report.tests[*index].id, "badge": badge})
    };
    let links: Json = own.iter().take(MOST_IN_CELL).map(link).collect();
    json!({"column": name, "links": links, "more": own.len().saturating_sub(MOST_IN_CELL)})
}
