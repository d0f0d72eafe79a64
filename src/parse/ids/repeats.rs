//! Gives a name of its own to each further thing that an id stands for.

use super::candidate::Candidate;
use crate::model::{Code, Definition, Diagnostic, id_key, id_prefix};
use std::collections::HashMap;

/// Joins the id of two `Requirement:` headings that differ only in case to the number of the later one.
pub const TWIN: char = '#';

/// `first` is what the first release chose, which keeps its name.
pub fn tell_apart(candidates: &mut [Candidate], first: &[Definition], problems: &mut Vec<Diagnostic>) {
    let lines: HashMap<String, usize> = first.iter().map(|each| (id_key(&each.id), each.line)).collect();
    let mut rivals: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, each) in candidates.iter_mut().enumerate() {
        let key = id_key(&each.definition.id);
        each.was_chosen = lines.get(&key) == Some(&each.definition.line);
        rivals.entry(key).or_default().push(index);
    }
    let mut groups: Vec<Vec<usize>> = rivals.into_values().filter(|group| group.len() > 1).collect();
    groups.sort();
    for group in groups {
        let Some(winner) = group.iter().copied().min_by_key(|index| candidates[*index].rank()) else { continue };
        let mut twins = 1;
        for index in group {
            let (each, chosen) = (&candidates[index], &candidates[winner]);
            if each.is_twin_of(chosen) {
                twins += 1;
                let name = format!("{}{TWIN}{twins}", each.definition.id);
                problems.push(twin_warning(&each.definition, &chosen.definition, &name));
                candidates[index].definition.id = name;
            } else if let Some((name, alias)) = scoped(each).zip(scoped(chosen)).filter(|_| is_its_own(each, chosen)) {
                candidates[index].definition.id = name;
                candidates[winner].definition.alias = Some(alias);
            }
        }
    }
}

fn scoped(each: &Candidate) -> Option<String> {
    each.owner.as_ref().map(|owner| format!("{owner}/{}", each.definition.id))
}

/// A story that quotes a requirement word for word asks nothing new, but an acceptance criterion is always its own.
fn is_its_own(each: &Candidate, chosen: &Candidate) -> bool {
    let Definition { id, text, .. } = &each.definition;
    each.is_foreign_to(chosen)
        && (id_prefix(id) == "AC" || (!each.is_weak && each.place == chosen.place && *text != chosen.definition.text))
}

fn twin_warning(twin: &Definition, first: &Definition, name: &str) -> Diagnostic {
    let message = format!("{} is already defined on line {}, so this one is the gap {name}", twin.id, first.line);
    Diagnostic::warning(Code::DuplicateDefinition, twin.line, message)
        .focus(&twin.text)
        .hint("reword one of the two headings: letter case and punctuation do not tell them apart")
}
