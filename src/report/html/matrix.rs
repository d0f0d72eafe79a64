//! Each id and statement with how it stands, and the criteria that cover it in each layer.

use super::page::Page;
use super::result;
use super::tone::{Badge, Tone};
use crate::model::text::tidy;
use crate::model::{IdEntry, Kind, Standing, Tally, Test};
use crate::report::statements::{Covered, Statements};
use crate::report::verified;
use serde_json::{Value as Json, json};
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

const MOST_IN_CELL: usize = 8;

fn column(test: &Test) -> &str {
    test.criterion.layer().unwrap_or("Journeys")
}

/// What an id and a statement have in common.
struct Item<'a> {
    file: &'a Path,
    id: &'a str,
    /// None for an id that is no requirement.
    standing: Option<Standing>,
    is_due: bool,
    is_covered: bool,
    criteria: &'a [String],
    tests: &'a [usize],
}

struct Matrix<'a> {
    page: &'a Page<'a>,
    columns: Vec<&'a str>,
    gaps: HashSet<(&'a Path, &'a str)>,
}

pub fn matrix(page: &Page) -> Json {
    let (report, statements) = (page.report, Statements::new(page.report));
    let mut covering: HashMap<(PathBuf, &str), Vec<usize>> = HashMap::new();
    for (index, test) in report.tests.iter().enumerate() {
        for id in &test.criterion.covers {
            covering.entry((tidy(&test.root.join(&id.file)), &id.id)).or_default().push(index);
        }
    }
    let shown = covering.values().chain(statements.all().map(|each| &each.tests)).flatten();
    let columns: BTreeSet<_> =
        shown.map(|index| &report.tests[*index]).map(|test| (test.criterion.layer().is_none(), column(test))).collect();
    let matrix = Matrix {
        page,
        columns: columns.into_iter().map(|(_, name)| name).collect(),
        gaps: report.gaps.iter().flatten().map(|gap| (gap.location.as_path(), gap.of.as_str())).collect(),
    };
    let mut seen = HashSet::new();
    let catalogs = report.ids.iter().map(|id| &id.catalog).chain(report.statements.iter().map(|each| &each.catalog));
    let catalogs: Vec<_> = catalogs.filter(|catalog| seen.insert(&catalog.location)).collect();
    let has_many_files = catalogs.len() > 1;
    let mut rows = Vec::new();
    for entry in &report.ids {
        let (file, id) = (&entry.catalog.location, entry.definition().id.as_str());
        let tests = covering.get(&(file.clone(), id)).map_or(&[][..], Vec::as_slice);
        let own = statements.under(file, Some(entry.index));
        if entry.kind != Kind::Other || !tests.is_empty() || !own.is_empty() {
            rows.push(matrix.id(entry, tests, own, has_many_files));
            rows.extend(own.iter().map(|each| matrix.statement(each, true, false)));
        }
    }
    let loose = catalogs.iter().flat_map(|catalog| statements.under(&catalog.location, None));
    rows.extend(loose.map(|each| matrix.statement(each, false, has_many_files)));
    json!({"columns": matrix.columns, "rows": rows})
}

pub fn badge_of(standing: Standing) -> Badge {
    let tone = match standing {
        Standing::Verified => Tone::Good,
        Standing::Failing => Tone::Bad,
        Standing::Unchecked => Tone::Open,
    };
    tone.badge(standing.name())
}

impl Matrix<'_> {
    fn id(&self, entry: &IdEntry, tests: &[usize], statements: &[Covered], names_file: bool) -> Json {
        let (definition, is_requirement) = (entry.definition(), entry.kind == Kind::Requirement);
        let item = Item {
            file: &entry.catalog.location,
            id: &definition.id,
            standing: is_requirement.then_some(entry.standing),
            is_due: entry.is_due,
            is_covered: entry.covered,
            criteria: &entry.criteria,
            tests,
        };
        // A criterion is linked once, in the row of its statement.
        let below: HashSet<&usize> = statements.iter().flat_map(|each| &each.tests).collect();
        let linked: Vec<usize> = tests.iter().copied().filter(|index| !below.contains(index)).collect();
        let mut row = self.row(&item, &definition.text, &linked);
        row["kind"] = json!((!is_requirement).then(|| entry.kind.name()));
        row["file"] = json!(names_file.then_some(&entry.catalog.path));
        if !statements.is_empty() && verified::has_results(self.page.report) {
            let done = statements.iter().filter(|each| each.entry.standing == Standing::Verified).count();
            row["parts"] = verified::phrase("statement", Tally { verified: done, total: statements.len() }).into();
        }
        row
    }

    fn statement(&self, Covered { entry, tests }: &Covered, is_nested: bool, names_file: bool) -> Json {
        let item = Item {
            file: &entry.catalog.location,
            id: &entry.statement().id,
            standing: Some(entry.standing),
            is_due: entry.is_due,
            is_covered: !entry.criteria.is_empty(),
            criteria: &entry.criteria,
            tests,
        };
        let mut row = self.row(&item, &entry.statement().text, tests);
        row["is_nested"] = is_nested.into();
        row["file"] = json!(names_file.then_some(&entry.catalog.path));
        row
    }

    fn row(&self, item: &Item, text: &str, linked: &[usize]) -> Json {
        let (page, has_gap) = (self.page, self.gaps.contains(&(item.file, item.id)));
        let (detail, standing) =
            (detail(page, item, has_gap), item.standing.filter(|_| verified::has_results(page.report)));
        // Where the standing says it all, a second word would only be in the way.
        let reason = match standing {
            Some(Standing::Unchecked) => detail.tone != Tone::Good,
            Some(Standing::Verified) => detail.tone == Tone::Open,
            Some(Standing::Failing) | None => false,
        };
        let lacks_criterion = item.is_due && !item.is_covered;
        json!({
            "id": item.id,
            "text": text,
            "badge": standing.map_or(detail, badge_of).json(),
            "reason": reason.then(|| detail.json()),
            "fails": has_gap || lacks_criterion || item.tests.iter().any(|index| result::fails(page, *index)),
            "cells": self.columns.iter().map(|name| cell(page, name, linked)).collect::<Json>(),
        })
    }
}

/// The worst that is known of its criteria. It is green only when all that covers it is.
fn detail(page: &Page, item: &Item, has_gap: bool) -> Badge {
    match result::worst(page, item.tests) {
        Some(badge) if has_gap && badge.tone < Tone::Open => Tone::Open.badge("gap"),
        Some(badge) if badge.tone == Tone::Good && !is_whole(page, item) => Tone::Plain.badge("partly run"),
        Some(badge) => badge,
        None if item.is_due && !item.is_covered => Tone::Open.badge("no criterion"),
        None if has_gap => Tone::Open.badge("gap"),
        None if !item.is_covered => Tone::Plain.badge("no criterion"),
        None if page.report.outcomes.is_empty() => Tone::Plain.badge("covered"),
        None => Tone::Plain.badge("not run"),
    }
}

/// Whether its tests are all its criteria, with all their cases.
fn is_whole(page: &Page, Item { criteria, tests, .. }: &Item) -> bool {
    let (mut names, mut expected) = (HashSet::new(), 0);
    for test in tests.iter().map(|index| &page.report.tests[*index]) {
        if names.insert(test.criterion_name()) {
            expected += test.criterion.cases.len().max(1);
        }
        names.insert(test.name_in_root());
    }
    tests.len() >= expected && criteria.iter().all(|name| names.contains(name))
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
