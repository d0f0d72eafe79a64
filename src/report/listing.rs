//! `list` and `status` for people: each file's ids as a tree, with their criteria.

use super::statements::{Covered, Statements};
use super::style::{BOLD, DIM, View, YELLOW};
use super::verified;
use crate::model::text::{clip, count};
use crate::model::{IdEntry, IdRef, Kind, Level, Report, Standing, Test};
use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::path::Path;

const WIDEST_TEXT: usize = 80;

struct Node {
    label: String,
    children: Vec<Node>,
}

struct Tree<'a> {
    report: &'a Report,
    view: &'a View,
    /// The places of the tests that cover each id, other than through a heading further up.
    tests: HashMap<(&'a Path, &'a IdRef), Vec<usize>>,
    entries: HashMap<(&'a Path, usize), &'a IdEntry>,
    statements: Statements<'a>,
    describe: &'a dyn Fn(usize, &Test) -> String,
}

pub fn render(report: &Report, view: &View) -> String {
    let mut summary = format!("{}, {}", count(report.ids.len(), "id"), count(report.tests.len(), "criterion"));
    summary
        .extend((!report.statements.is_empty()).then(|| format!(", {}", count(report.statements.len(), "statement"))));
    tree(report, view, &|_, test| describe(test, view)) + &super::human::notices(report, view) + "\n" + &summary + "\n"
}

/// A test's name, and what sets it apart from a plain `must`.
pub fn describe(test: &Test, view: &View) -> String {
    let criterion = &test.criterion;
    let level = Some(criterion.level()).filter(|level| *level != Level::Must).map(Level::name);
    let facts: Vec<&str> = [test.check_name()]
        .into_iter()
        .chain(level)
        .chain(criterion.options.layer.as_deref())
        .chain(criterion.options.journey.as_deref())
        .collect();
    let pending = criterion.pending().map(|_| view.paint(YELLOW, " pending")).unwrap_or_default();
    format!(
        "{}  {}{pending}",
        view.plain(&format!("{}::{}", view.path(&test.spec.location), test.id)),
        view.paint(DIM, &facts.join(" "))
    )
}

pub fn tree(report: &Report, view: &View, describe: &dyn Fn(usize, &Test) -> String) -> String {
    let entries = report.ids.iter().map(|entry| ((entry.catalog.location.as_path(), entry.index), entry)).collect();
    let mut tree = Tree { report, view, tests: HashMap::new(), entries, statements: Statements::new(report), describe };
    let under_statements: HashSet<usize> = tree.statements.all().flat_map(|each| each.tests.iter().copied()).collect();
    let listed: HashSet<&Path> = report.ids.iter().map(|entry| entry.catalog.location.as_path()).collect();
    let mut loose: HashMap<&Path, Vec<usize>> = HashMap::new();
    for (index, test) in report.tests.iter().enumerate() {
        let covers = &test.criterion.covers;
        let mut is_placed = under_statements.contains(&index);
        for (id, catalog) in
            covers.iter().filter_map(|id| Some((id, test.spec.catalogs().find(|catalog| catalog.path == id.file)?)))
        {
            let is_below = |child: &usize| covers.contains(&catalog.id_of(&catalog.definitions[*child]));
            if listed.contains(catalog.location.as_path())
                && !catalog.find(&id.id).is_some_and(|found| found.children.iter().any(is_below))
            {
                tree.tests.entry((&catalog.location, id)).or_default().push(index);
                is_placed = true;
            }
        }
        loose.entry(&test.spec.location).or_default().extend((!is_placed).then_some(index));
    }
    let mut seen = HashSet::new();
    let catalogs =
        report.specs.iter().flat_map(|spec| spec.catalogs()).filter(|catalog| seen.insert(&catalog.location));
    let mut text = String::new();
    for catalog in catalogs {
        let file = catalog.location.as_path();
        let inner: HashSet<usize> = catalog.definitions.iter().flat_map(|each| each.children.iter().copied()).collect();
        let mut nodes: Vec<Node> = (0..catalog.definitions.len())
            .filter(|index| !inner.contains(index))
            .filter_map(|index| tree.id(file, index))
            .collect();
        nodes.extend(tree.statements.under(file, None).iter().map(|each| tree.statement(each)));
        nodes.extend(loose.get(file).into_iter().flatten().map(|index| tree.test(*index)));
        if !nodes.is_empty() {
            let gap = if text.is_empty() { "" } else { "\n" };
            let _ = writeln!(text, "{gap}{}", view.paint(BOLD.underline(), &view.path(file)));
            draw(&nodes, "", view, &mut text);
        }
    }
    text
}

impl<'a> Tree<'a> {
    fn test(&self, index: usize) -> Node {
        Node { label: (self.describe)(index, &self.report.tests[index]), children: Vec::new() }
    }

    /// The names of criteria that stand in specs that were not asked for.
    fn elsewhere(&self, names: &[String]) -> Vec<Node> {
        names.iter().map(|name| Node { label: self.view.paint(DIM, name), children: Vec::new() }).collect()
    }

    fn standing(&self, standing: Standing) -> String {
        match verified::has_results(self.report) {
            true => format!("  {}", self.view.paint(verified::colour_of(standing), standing.name())),
            false => String::new(),
        }
    }

    fn statement(&self, Covered { entry, tests }: &Covered) -> Node {
        let (statement, view) = (entry.statement(), self.view);
        let remark = match (entry.criteria.is_empty(), entry.is_due) {
            (true, true) => format!("  {}", view.paint(YELLOW, "no criterion")),
            (true, false) => format!("  {}", view.paint(DIM, "no criterion of its own")),
            (false, _) => self.standing(entry.standing),
        };
        let (name, words) = (view.paint(BOLD, &statement.id), view.plain(&clip(&statement.text, WIDEST_TEXT)));
        let children = match tests.is_empty() {
            true => self.elsewhere(&entry.criteria),
            false => tests.iter().map(|test| self.test(*test)).collect(),
        };
        Node { label: format!("{name} {words}{remark}"), children }
    }

    fn id(&self, file: &'a Path, index: usize) -> Option<Node> {
        let (entry, view) = (self.entries.get(&(file, index))?, self.view);
        let (definition, id) = (entry.definition(), entry.catalog.id_of(entry.definition()));
        let mut label =
            format!("{} {}", view.paint(BOLD, &definition.id), view.plain(&clip(&definition.text, WIDEST_TEXT)));
        if entry.kind != Kind::Requirement {
            let _ = write!(label, "  {}", view.paint(DIM, entry.kind.name()));
        }
        if entry.lacks_criterion() {
            let _ = write!(label, "  {}", view.paint(YELLOW, "no criterion"));
        } else if entry.kind == Kind::Requirement {
            label += &self.standing(entry.standing);
        }
        let statements = self.statements.under(file, Some(index));
        let below: HashSet<&usize> = statements.iter().flat_map(|each| &each.tests).collect();
        let own = self.tests.get(&(file, &id)).into_iter().flatten().filter(|test| !below.contains(test));
        let mut children: Vec<Node> = own.map(|test| self.test(*test)).collect();
        if children.is_empty()
            && definition.children.is_empty()
            && statements.iter().all(|it| it.entry.criteria.is_empty())
        {
            children = self.elsewhere(&entry.criteria);
        }
        children.extend(statements.iter().map(|each| self.statement(each)));
        children.extend(definition.children.iter().filter_map(|child| self.id(file, *child)));
        Some(Node { label, children })
    }
}

fn draw(nodes: &[Node], indent: &str, view: &View, text: &mut String) {
    for (index, node) in nodes.iter().enumerate() {
        let (branch, below) = if index + 1 == nodes.len() { ("└─", "   ") } else { ("├─", "│  ") };
        let _ = writeln!(text, "{} {}", view.paint(DIM, &format!("{indent}{branch}")), node.label);
        draw(&node.children, &format!("{indent}{below}"), view, text);
    }
}
