//! A JSON report that a host would cut: the counts and what is wrong come first, and the rest as far as it fits.

use super::size;
use serde_json::{Map, Value, json};

/// The one list that is not at the top of the report.
const GOAL_LEFT: &str = "goal.left";
/// What a failure may take, however many there are.
const LEAST_SHARE: usize = 2_000;
/// What a field that is no list may take.
const LONGEST_FIELD: usize = 4_000;
/// For `omitted`, which is known only when the rest is.
const RESERVE: usize = 1_500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Wrong,
    Notable,
    Routine,
}

fn urgency(list: &str, entry: &Value) -> Urgency {
    match list {
        "fixes" | "blocking" | "gaps" | GOAL_LEFT => Urgency::Wrong,
        "criteria" => match entry["status"].as_str() {
            _ if entry["not_run"] == true => Urgency::Routine,
            Some("failed" | "error") => Urgency::Wrong,
            Some("manual" | "skipped") => Urgency::Notable,
            _ if is_doubted(entry) || entry["flaky"] == true => Urgency::Notable,
            _ => Urgency::Routine,
        },
        "diagnostics" if entry["severity"] == "error" => Urgency::Wrong,
        "statements" if entry["standing"] == "failing" => Urgency::Notable,
        "ids" | "statements" if entry["due"] == true && entry["covered"] == false => Urgency::Notable,
        "diagnostics" | "notes" | "waivers" | "changes" => Urgency::Notable,
        _ => Urgency::Routine,
    }
}

fn is_doubted(criterion: &Value) -> bool {
    criterion["doubts"].as_array().is_some_and(|doubts| !doubts.is_empty())
}

struct List {
    name: String,
    /// The most urgent first.
    entries: Vec<(Urgency, Value)>,
    kept: Vec<Value>,
}

impl List {
    fn new(name: String, entries: Vec<Value>) -> Self {
        let mut entries: Vec<_> = entries.into_iter().map(|entry| (urgency(&name, &entry), entry)).collect();
        entries.sort_by_key(|(urgency, _)| *urgency);
        Self { name, entries, kept: Vec::new() }
    }

    /// A list that also holds routine entries follows those that hold only what is wrong.
    fn place(&self) -> (Urgency, Urgency) {
        let urgency = |index: usize| self.entries.get(index).map_or(Urgency::Routine, |(urgency, _)| *urgency);
        (urgency(0), urgency(self.kept.len().saturating_sub(1)))
    }
}

/// The report within `limit`. `advice` says how to ask for what is left out.
pub fn bounded(report: Value, limit: usize, advice: &str) -> Value {
    let fits_whole = size::of(&report) + RESERVE <= limit;
    let (mut fields, mut lists) = split(report);
    let mut result = Map::new();
    result.extend(fields.shift_remove_entry("version"));
    result.insert("counts".to_owned(), counts(&lists));
    let mut shortened = 0;
    for field in fields.values_mut().filter(|field| !fits_whole && size::of(field) > LONGEST_FIELD) {
        *field = size::shortened(field, LONGEST_FIELD);
        shortened += 1;
    }
    let taken = result.values().chain(fields.values()).map(size::of).sum::<usize>() + RESERVE;
    shortened += fill(&mut lists, if fits_whole { usize::MAX } else { limit.saturating_sub(taken) });

    let left_out = |list: &List| list.entries.len() - list.kept.len();
    let entries: Map<_, _> =
        lists.iter().filter(|list| left_out(list) > 0).map(|list| (list.name.clone(), left_out(list).into())).collect();
    if !entries.is_empty() || shortened > 0 {
        result.insert("omitted".to_owned(), json!({"entries": entries, "shortened": shortened, "advice": advice}));
    }
    result.extend(fields);
    lists.sort_by_key(List::place);
    for List { name, kept, .. } in lists {
        match name.as_str() {
            GOAL_LEFT => result["goal"]["left"] = kept.into(),
            _ => drop(result.insert(name, kept.into())),
        }
    }
    result.into()
}

fn split(mut report: Value) -> (Map<String, Value>, Vec<List>) {
    let left = report.pointer_mut("/goal/left").map(|left| (GOAL_LEFT.to_owned(), left.take()));
    let (mut fields, mut lists) = (Map::new(), Vec::new());
    for (name, field) in report.as_object_mut().map(std::mem::take).into_iter().flatten().chain(left) {
        match field {
            Value::Array(entries) => lists.push(List::new(name, entries)),
            field => drop(fields.insert(name, field)),
        }
    }
    (fields, lists)
}

/// How many criteria have each status, and how long each list is in full.
fn counts(lists: &[List]) -> Value {
    let mut counts = Map::new();
    for (_, criterion) in lists.iter().filter(|list| list.name == "criteria").flat_map(|list| &list.entries) {
        let status = if criterion["not_run"] == true { Some("not_run") } else { criterion["status"].as_str() };
        for name in status.into_iter().chain(is_doubted(criterion).then_some("doubted")) {
            let count = counts.entry(name).or_insert(0.into());
            *count = (count.as_u64().unwrap_or(0) + 1).into();
        }
    }
    let filled = lists.iter().filter(|list| !list.entries.is_empty());
    counts.extend(filled.map(|list| (list.name.clone(), list.entries.len().into())));
    counts.into()
}

/// Keeps the entries that fit, and says how many of them it shortened. The lists take turns, so that a long one
/// crowds out no other that is as urgent.
fn fill(lists: &mut [List], mut room: usize) -> usize {
    let wrong = lists.iter().flat_map(|list| &list.entries).filter(|(urgency, _)| *urgency == Urgency::Wrong).count();
    let (share, mut shortened) = ((room / 4 * 3 / wrong.max(1)).max(LEAST_SHARE), 0);
    for urgency in [Urgency::Wrong, Urgency::Notable, Urgency::Routine] {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for list in lists.iter_mut() {
                let Some((_, entry)) = list.entries.get(list.kept.len()).filter(|(own, _)| *own == urgency) else {
                    continue;
                };
                let short = size::shortened(entry, share);
                if let Some(rest) = room.checked_sub(size::of(&short) + 2) {
                    shortened += usize::from(short != *entry);
                    list.kept.push(short);
                    (room, has_grown) = (rest, true);
                }
            }
        }
    }
    shortened
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doubt_outranks_a_pass_and_a_long_list_crowds_out_no_other() {
        let mut criteria = vec![json!({"status": "passed"}); 900];
        criteria.push(json!({"status": "passed", "doubts": [{"code": "cannot-fail"}]}));
        let report = json!({"version": 1, "criteria": criteria, "gaps": [{"of": "REQ-1"}]});
        let result = bounded(report, 5_000, "Ask.");
        assert_eq!(result["counts"], json!({"passed": 901, "doubted": 1, "criteria": 901, "gaps": 1}));
        assert_eq!(result["criteria"][0]["doubts"][0]["code"], "cannot-fail");

        let report =
            json!({"version": 1, "gaps": vec!["gap"; 900], "fixes": ["fix"], "criteria": [{"status": "error"}]});
        let result = bounded(report, 5_000, "Ask.");
        let gaps = result["gaps"].as_array().unwrap().len();
        assert_eq!(result["omitted"], json!({"entries": {"gaps": 900 - gaps}, "shortened": 0, "advice": "Ask."}));
        assert!(size::of(&result) <= 5_000);
    }
}
