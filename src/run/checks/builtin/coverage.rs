//! Reads lcov, Cobertura and Go's coverage reports.

use crate::model::Fault;
use crate::run::step::Step;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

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

/// The blocks of a Go profile: each one's file and range, its number of statements, and whether it ran.
fn go_blocks(text: &str) -> Option<BTreeMap<&str, (f64, bool)>> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).peekable();
    lines.peek().filter(|first| first.starts_with("mode:"))?;
    let mut blocks = BTreeMap::new();
    // Profiles are joined end to end, and with `-coverpkg` the tests of each package report on every block.
    for line in lines.filter(|line| !line.starts_with("mode:")) {
        let [hits, statements, block] = line.rsplitn(3, ' ').collect::<Vec<_>>()[..] else { return None };
        blocks.entry(block).or_insert((statements.parse::<u32>().ok()?.into(), false)).1 |=
            hits.parse::<u64>().ok()? > 0;
    }
    Some(blocks)
}

fn xml(text: &str) -> Option<roxmltree::Document<'_>> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    roxmltree::Document::parse_with_options(text.trim_start(), options).ok()
}

/// The names under which the measured files may be found.
pub fn sources(text: &str) -> Vec<String> {
    if let Some(blocks) = go_blocks(text) {
        // Go names a file by its import path, whose start is the module's name.
        let files: BTreeSet<&str> = blocks.keys().filter_map(|block| Some(block.rsplit_once(':')?.0)).collect();
        let endings = files.into_iter().flat_map(|file| file.match_indices('/').map(move |(at, _)| &file[at + 1..]));
        return endings.map(str::to_owned).collect();
    }
    let Some(report) = xml(text) else {
        return text.lines().filter_map(|line| line.trim().strip_prefix("SF:")).map(str::to_owned).collect();
    };
    let folders = report.descendants().filter(|node| node.has_tag_name("source")).filter_map(|node| node.text());
    let folders: Vec<&str> = folders.map(str::trim).chain([""]).collect();
    let files = report.descendants().filter_map(|node| node.attribute("filename"));
    files
        .flat_map(|file| folders.iter().map(move |folder| Path::new(folder).join(file).display().to_string()))
        .collect()
}

fn cobertura(text: &str) -> Option<(f64, f64)> {
    let report = xml(text)?;
    let coverage = report.descendants().find(|node| node.has_tag_name("coverage"))?;
    let attribute = |name: &str| coverage.attribute(name)?.parse::<f64>().ok();
    match (attribute("lines-covered"), attribute("lines-valid")) {
        (Some(hit), Some(all)) => Some((hit, all)),
        _ => Some((attribute("line-rate")?, 1.0)),
    }
}

pub fn check(name: &str, text: &str, least: f64) -> Step<()> {
    let add = |(hit, all): (f64, f64), (size, ran): (f64, bool)| (hit + if ran { size } else { 0.0 }, all + size);
    let statements = go_blocks(text).map(|blocks| blocks.into_values().fold((0.0, 0.0), add));
    let unit = if statements.is_some() { "statements" } else { "lines" };
    let (hit, all) = statements.or_else(|| cobertura(text)).unwrap_or_else(|| lcov(text));
    let share = hit * 100.0 / all;
    match share {
        _ if !(0.0..=100.0).contains(&share) => {
            Err(Fault::error(format!("{name} measures no line, or is not in the format of lcov, Cobertura or Go"))
                .into())
        }
        // A rate such as 0.29 has no exact binary form.
        _ if share + 1e-9 < least => Err(Fault::failed(format!(
            "{name} shows {:.2}% of {unit} covered, below {least}%",
            (share * 100.0).floor() / 100.0
        ))
        .into()),
        _ => Ok(()),
    }
}
