//! `cases`: the rows that each make a test of one criterion.

use crate::model::text::is_variable;
use crate::model::{Case, Code, Diagnostic, MAX_CASES};
use crate::parse::markdown::outline::{Row, unmarked};
use crate::parse::values::{Read, invalid, mapping, verbatim};
use crate::parse::yaml::{Data, Node};
use std::collections::HashSet;

fn problem(line: usize, message: String, hint: &str) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Code::Cases, line, message).hint(hint))
}

/// Reads the value of `cases`. `table` is the one just before the fence.
pub fn read(node: &Node, table: Option<&[Row]>) -> Read<Vec<Case>> {
    let rows = match (&node.data, table) {
        (Data::List(items), _) => items.iter().map(from_mapping).collect::<Read<Vec<_>>>()?,
        (_, Some(table)) if node.text() == Some("table") => from_table(table)?,
        _ if node.text() == Some("table") => {
            return Err(problem(
                node.line,
                "no table stands just before this fence".to_owned(),
                "put it there, with only a blank line between",
            ));
        }
        _ => {
            return Err(invalid(
                node,
                "`cases` takes a list of mappings, or `table`",
                "write `cases: [{n: 1}, {n: 2}]`",
            ));
        }
    };
    if rows.is_empty() || rows.len() > MAX_CASES {
        return Err(problem(node.line, format!("`cases` has {} rows", rows.len()), "give it from 1 to 10,000"));
    }
    rows.iter().try_for_each(|row| refuse_misspelling(row, &rows[0]))?;
    let mut names = HashSet::new();
    let case = |(index, (line, cells)): (usize, (usize, Vec<(String, String)>))| {
        let mut variables: Vec<(String, String)> = Vec::new();
        for (column, value) in cells {
            let name = column
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join("_");
            if !is_variable(&name) || value.contains('\0') || variables.iter().any(|(other, _)| *other == name) {
                let hint = "give each column a name of its own, in ASCII letters, digits and spaces";
                return Err(problem(line, format!("the column `{column}` cannot be a variable"), hint));
            }
            variables.push((name, value));
        }
        let stated =
            variables.iter().find(|(name, _)| name.eq_ignore_ascii_case("id")).map(|(_, id)| id.trim().to_owned());
        let name = stated.unwrap_or_else(|| (index + 1).to_string());
        if name.is_empty() || name.contains("::") || name.contains(char::is_control) || !names.insert(name.clone()) {
            return Err(problem(
                line,
                format!("`{name}` cannot name this case"),
                "give each row an id of its own, without `::`",
            ));
        }
        Ok(Case { name, variables })
    };
    rows.into_iter().enumerate().map(case).collect()
}

type Cells = (usize, Vec<(String, String)>);

/// A row may leave a column out, but a misspelt one would leave its variable empty unseen.
fn refuse_misspelling((line, row): &Cells, (_, first): &Cells) -> Read<()> {
    let lacks = |cells: &[(String, String)], name: &str| cells.iter().all(|(other, _)| other != name);
    for (column, _) in row.iter().filter(|(column, _)| (4..40).contains(&column.len()) && lacks(first, column)) {
        let is_meant = |name: &&String| {
            name.len() < 40
                && !name.ends_with(|c: char| c.is_ascii_digit())
                && lacks(row, name)
                && strsim::damerau_levenshtein(name, column) == 1
        };
        if let Some(meant) = first.iter().map(|(name, _)| name).find(is_meant) {
            return Err(problem(
                *line,
                format!("this row has `{column}`, and the first has `{meant}`"),
                "spell it the same, or give the row both",
            ));
        }
    }
    Ok(())
}

fn from_mapping(item: &Node) -> Read<Cells> {
    let cell = |(name, value): (&str, &Node)| match value.is_blank() {
        true => Err(invalid(value, format!("`{name}` has no value"), "write '' for an empty one")),
        false => Ok((name.to_owned(), verbatim(name, value)?.to_owned())),
    };
    Ok((item.line, mapping("a case", item)?.map(cell).collect::<Read<_>>()?))
}

fn from_table(table: &[Row]) -> Read<Vec<Cells>> {
    let Some((header, rows)) = table.split_first() else { return Ok(Vec::new()) };
    let row = |row: &Row| {
        if row.written_cells != header.cells.len() {
            let message =
                format!("this row has {} cells, and the header has {}", row.written_cells, header.cells.len());
            return Err(problem(row.line, message, "write `\\|` for a bar inside a cell"));
        }
        let cells =
            header.cells.iter().zip(&row.values).map(|(column, value)| (unmarked(&column.marked), value.clone()));
        Ok((row.line, cells.collect()))
    };
    rows.iter().map(row).collect()
}
