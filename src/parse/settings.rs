//! `specrun.yaml`, and the `specrun:` key of front matter.

use super::criterion::named;
use super::values::{self, Read, invalid, keep, known, mapping};
use super::yaml::{self, Data, Node};
use crate::model::keys::{CRITERION, KINDS, POLICY, SETTINGS, WAIVER};
use crate::model::{Builtin, Cargo, CheckKey, Diagnostic, Kind, SETTINGS_FILE, Settings, Waiver};

/// These decide which files are specs, so no spec can set them.
const ROOT_ONLY: &[&str] = &["specs", "unmarked", "exclude"];
/// What the root guards, no spec can set free.
const ADDING_UP: &[&str] = &["protect", "out-of-scope"];
const GLOBS: &[&str] = &["specs", "unmarked", "exclude", "scope", "out-of-scope", "protect"];

pub fn parse_file(text: &str, problems: &mut Vec<Diagnostic>) -> Settings {
    let mut settings = Settings::default();
    if let Some(node) = yaml::parse(text, 1, problems).filter(|node| !node.is_blank()) {
        apply(&mut settings, SETTINGS_FILE, &node, problems);
    }
    settings
}

/// Lays a spec's own settings over the root's.
pub fn apply_front_matter(settings: &mut Settings, file: &str, node: &Node, problems: &mut Vec<Diagnostic>) {
    for (name, value) in node.entries().filter(|(name, _)| ROOT_ONLY.contains(name)) {
        problems.push(*invalid(value, format!("`{name}` has no effect in a spec"), "move it to specrun.yaml"));
    }
    // A bare `specrun:` or `specrun: true` only marks the file as a spec.
    if !node.is_blank() && node.text() != Some("true") {
        apply(settings, file, node, problems);
    }
}

fn apply(settings: &mut Settings, file: &str, node: &Node, problems: &mut Vec<Diagnostic>) {
    for (name, value) in
        keep(mapping(if file == SETTINGS_FILE { file } else { "specrun" }, node), problems).into_iter().flatten()
    {
        let Some(key) = keep(known(SETTINGS, name, value.line), problems) else { continue };
        let Some(read) = keep(values::read(key, value), problems) else { continue };
        if file != SETTINGS_FILE {
            settings.own_lines.insert(key.name, value.line);
        }
        match name {
            "cargo" => settings.cargo = keep(cargo(value), problems),
            "defaults" => defaults(settings, value, problems),
            "policy" => values::read_all(name, POLICY, value, problems)
                .0
                .into_iter()
                .for_each(|(key, value)| settings.stated_policy.overlay(key, value)),
            "ids" => settings.ids.extend(keep(kinds(value), problems).unwrap_or_default()),
            "checks" => {
                let entries = keep(mapping(name, value), problems).into_iter().flatten();
                settings
                    .checks
                    .extend(entries.map(|(name, keys)| (name.to_owned(), named::define(name, keys, problems))));
            }
            "suites" => super::suites::apply(&mut settings.suites, value, problems),
            "types" => settings.types.extend(keep(types(value), problems).unwrap_or_default()),
            "check-inputs" => settings.check_inputs.extend(keep(check_inputs(value), problems).unwrap_or_default()),
            "waivers" => settings.waivers.extend(value.items().iter().filter_map(|item| waiver(file, item, problems))),
            _ if ADDING_UP.contains(&name) => add_up(settings, key.name, read),
            _ => settings.written.overlay(key.name, read),
        }
        if let Some(score) = value
            .get("min-score")
            .filter(|_| settings.stated_policy.number("min-score").is_some_and(|score| !(0.0..=1.0).contains(&score)))
        {
            problems.push(*invalid(score, "`min-score` is not between 0 and 1", "write 0.9 for 90%"));
        }
        if GLOBS.contains(&name) {
            value.items().iter().for_each(|item| problems.extend(check_glob(item)));
        }
    }
    settings.read_keys();
}

fn add_up(settings: &mut Settings, key: &'static str, stated: serde_json::Value) {
    let mut inherited = settings.written.strings(key);
    settings.written.overlay(key, stated.clone());
    let own = settings.written.strings(key);
    inherited.retain(|glob| !own.contains(glob));
    if !inherited.is_empty() {
        settings.written.overlay(key, [own, inherited].concat().into());
        settings.own_lists.insert(key, stated);
    }
}

pub fn check_glob(node: &Node) -> Option<Diagnostic> {
    let pattern = node.text()?;
    let cause = crate::model::Globs::new(&[pattern]).err()?;
    Some(*invalid(node, cause, "a glob has `*`, `**`, `?`, `[abc]` and `{a,b}`; `**` stands alone between slashes"))
}

fn cargo(node: &Node) -> Read<Cargo> {
    Ok(match &node.data {
        Data::List(packages) if packages.is_empty() => Cargo::Off,
        Data::List(_) => Cargo::Packages(values::words("cargo", node)?.into_iter().map(str::to_owned).collect()),
        _ if values::flag("cargo", node)? => Cargo::Workspace,
        _ => Cargo::Off,
    })
}

fn defaults(settings: &mut Settings, node: &Node, problems: &mut Vec<Diagnostic>) {
    for (name, value) in values::read_all("defaults", CRITERION, node, problems).0 {
        if CheckKey::named(name).is_some() || matches!(name, "id" | "text" | "cases") {
            let place = node.get(name).unwrap_or(node);
            problems.push(*invalid(place, format!("`{name}` can have no default"), "state it in each criterion"));
        } else {
            settings.defaults.overlay(name, value);
        }
    }
}

fn kinds(node: &Node) -> Read<Vec<(String, Kind)>> {
    let entry = |(prefix, value): (&str, &Node)| {
        if prefix.is_empty() || !prefix.chars().all(|c| c.is_ascii_alphabetic()) {
            return Err(invalid(
                value,
                format!("`{prefix}` is no prefix"),
                "give the letters that the ids start with, as in `LEX`",
            ));
        }
        let name = values::choice("kind", value, values::scalar(prefix, value)?, KINDS)?;
        Ok((prefix.to_uppercase(), Kind::named(name).unwrap_or(Kind::Other)))
    };
    mapping("ids", node)?.map(entry).collect()
}

fn waiver(file: &str, node: &Node, problems: &mut Vec<Diagnostic>) -> Option<Waiver> {
    let before = problems.len();
    let keys = values::read_all("a waiver", WAIVER, node, problems);
    if let Some(missing) = ["of", "reason", "by"].into_iter().find(|key| !keys.has(key) && problems.len() == before) {
        problems.push(*invalid(
            node,
            format!("this waiver has no `{missing}`"),
            "write `{ of: ID, reason: WHY, by: NAME }`",
        ));
    }
    let until = keys.text("until").map(str::to_owned);
    if let Some(day) = until.as_ref().filter(|day| day.len() != 10 || day.parse::<jiff::civil::Date>().is_err()) {
        problems.push(*invalid(node.get("until")?, format!("`{day}` is no date"), "write it as YYYY-MM-DD"));
    }
    let text = |key| keys.text(key).map(str::to_owned);
    Some(Waiver {
        of: text("of")?,
        reason: text("reason")?,
        by: text("by")?,
        until,
        file: file.to_owned(),
        line: node.line,
    })
}

fn types(node: &Node) -> Read<Vec<(String, Vec<String>)>> {
    if node.text() == Some("standard") {
        return Ok(named::standard_types().collect());
    }
    let entry = |(kind, names): (&str, &Node)| {
        Ok((kind.to_owned(), values::words(kind, names)?.into_iter().map(str::to_owned).collect()))
    };
    mapping("types", node)?.map(entry).collect()
}

fn check_inputs(node: &Node) -> Read<Vec<(&'static str, Vec<String>)>> {
    let entry = |(name, value): (&str, &Node)| {
        let names = Builtin::ALL.map(Builtin::name);
        let unknown =
            || invalid(value, format!("no built-in check is named `{name}`"), crate::model::text::suggest(name, names));
        let texts = value
            .items()
            .iter()
            .map(|item| values::verbatim(name, item).map(str::to_owned))
            .collect::<Read<Vec<_>>>()?;
        if texts.is_empty() || texts.iter().any(|text| text.trim().is_empty()) {
            return Err(invalid(value, format!("`{name}` has no value"), "give it one, or remove the key"));
        }
        Ok((names.into_iter().find(|known| *known == name).ok_or_else(unknown)?, texts))
    };
    mapping("check-inputs", node)?.map(entry).collect()
}
