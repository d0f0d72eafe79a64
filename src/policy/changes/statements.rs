//! What became of the statements that are covered or due.

use super::pairs::{Sign, pair};
use crate::model::{Class, id_key};
use crate::policy::order::{Reasons, unstopped};
use crate::policy::spec_form::{SpecForm, StatementForm};
use std::collections::{HashMap, HashSet};

/// A statement before and after, and how it changed.
pub struct Difference<'a> {
    pub sides: [Option<&'a StatementForm>; 2],
    pub reasons: Reasons,
}

/// One that a `covers` names is whatever has that name. Any other keeps its words when it is renumbered.
fn pairs(old: &SpecForm, new: &SpecForm) -> Vec<Option<usize>> {
    fn name(form: &StatementForm) -> Option<String> {
        Some(format!("{}::{}", form.file, id_key(&form.id)))
    }
    let whole: Sign<StatementForm> = |form| Some(format!("{} {}", name(form)?, form.text));
    let if_named: Sign<StatementForm> = |form| name(form).filter(|_| form.named);
    let words: Sign<StatementForm> =
        |form| Some(format!("{}::{} {}", form.file, id_key(form.id.rsplit_once('/')?.0), form.text));
    pair(&old.statements, &new.statements, &[[whole; 2], [if_named, name], [words; 2], [name, name]])
}

/// `criteria` has, for each new criterion, the old one that it is.
pub fn compare<'a>(old: &'a SpecForm, new: &'a SpecForm, criteria: &[Option<usize>]) -> Vec<Difference<'a>> {
    if old.statements.is_empty() && new.statements.is_empty() {
        return Vec::new();
    }
    let mut successors: HashMap<String, HashSet<String>> = HashMap::new();
    for (form, before) in new.criteria.iter().zip(criteria).filter_map(|(form, before)| Some((form, (*before)?))) {
        successors.entry(old.criteria[before].subject()).or_default().insert(form.subject());
    }
    let partners = pairs(old, new);
    let paired: HashSet<usize> = partners.iter().flatten().copied().collect();
    let kept =
        new.statements.iter().zip(&partners).map(|(form, before)| [before.map(|at| &old.statements[at]), Some(form)]);
    let lost =
        old.statements.iter().enumerate().filter(|(at, _)| !paired.contains(at)).map(|(_, form)| [Some(form), None]);
    // The change of the setting says once what it does to all of them.
    let [was_on, is_on] = [old, new].map(|form| form.settings.contains_key("policy.statements"));
    let is_switched = old.exists && new.exists && was_on != is_on;
    let difference = |sides: [Option<&'a StatementForm>; 2]| {
        let mut reasons = Reasons::new();
        let mut note = |class, reason: &str| reasons.push((class, reason.to_owned()));
        match sides.map(|side| side.is_some_and(|form| form.due)) {
            [true, false] if !(is_switched && was_on) => {
                note(Class::Loosened, "the statement was removed, or needs no criterion any more")
            }
            [false, true] if !is_switched => note(Class::Added, "a new statement is due"),
            _ => {}
        }
        let [before, after] = sides;
        let has_left = |held: &String| {
            let is_still_in =
                |now: &HashSet<String>| after.is_some_and(|form| form.holds.iter().any(|each| now.contains(each)));
            successors.get(held).is_some_and(|now| !is_still_in(now))
        };
        if before.zip(after).is_some_and(|(before, after)| unstopped(&before.text) != unstopped(&after.text)) {
            note(Class::Changed, "its words changed");
        } else if before.is_some_and(|form| form.holds.iter().any(has_left)) {
            note(Class::Changed, "a criterion that stood in it now stands elsewhere");
        }
        Difference { sides, reasons }
    };
    kept.chain(lost).map(difference).filter(|difference| !difference.reasons.is_empty()).collect()
}
