//! The ids of a file, read so that the newer forms disturb no test name and no record.
//!
//! Names and digests are made of what the first release read. So a file is read by those rules first, and a second
//! time only if it has a newer form. What the first reading found keeps its words.

use super::definitions::{self, Definitions};
use super::position::{self, Layout};
use super::{newer, repeats};
use crate::model::{Definition, Diagnostic, id_key};
use crate::parse::markdown::outline::Outline;
use crate::parse::yaml::Node;
use std::borrow::Cow;
use std::collections::HashMap;

pub struct Ids {
    pub definitions: Definitions,
    pub layout: Layout,
    /// For each block, the ids around it in the first reading, if there was a second.
    first: Option<Vec<Vec<usize>>>,
}

impl Ids {
    pub fn id(&self, place: usize) -> &str {
        &self.definitions.all[place].id
    }

    /// The ids that a criterion covers by standing here, innermost first. A twin heading is a gap until it is reworded.
    pub fn covered_at(&self, block: usize) -> Vec<usize> {
        let mut covered = Vec::new();
        for place in &self.layout.positions[block].enclosing {
            if !covered.contains(place) && !self.id(*place).contains(repeats::TWIN) {
                covered.push(*place);
            }
        }
        covered
    }

    /// The ids around a block for the first release, innermost first.
    pub fn first_enclosing(&self, block: usize) -> &[usize] {
        self.first.as_ref().map_or(&self.layout.positions[block].enclosing, |first| &first[block])
    }
}

pub fn read(outline: &Outline, front: &Node, problems: &mut Vec<Diagnostic>) -> Ids {
    let mut first_problems = Vec::new();
    let first = read_once(outline, front, None, &mut first_problems);
    match newer::respelled(outline).or(first.definitions.has_repeats.then_some(Cow::Borrowed(outline))) {
        Some(plain) => merge(read_once(&plain, front, Some(&first.definitions), problems), first),
        None => {
            problems.append(&mut first_problems);
            first
        }
    }
}

fn read_once(outline: &Outline, front: &Node, first: Option<&Definitions>, problems: &mut Vec<Diagnostic>) -> Ids {
    let mut definitions = match first {
        None => definitions::collect(outline, front, problems),
        Some(_) => definitions::collect_after(outline, front, first, problems),
    };
    let layout = position::lay_out(outline, &definitions);
    position::flesh_out(&mut definitions, outline, &layout);
    Ids { definitions, layout, first: None }
}

fn merge(mut ids: Ids, first: Ids) -> Ids {
    let Definitions { all, blocks, .. } = &mut ids.definitions;
    let by_key: HashMap<String, usize> = all.iter().map(|each| id_key(&each.id)).zip(0..).collect();
    let mut is_newer = vec![true; all.len()];
    let mut places = Vec::new();
    for (old, block) in first.definitions.all.iter().zip(&first.definitions.blocks) {
        let place = by_key.get(&id_key(&old.id)).copied().unwrap_or_else(|| {
            all.push(Definition { children: Vec::new(), nested: Vec::new(), ..old.clone() });
            blocks.push(*block);
            is_newer.push(false);
            all.len() - 1
        });
        is_newer[place] = false;
        places.push(place);
    }
    let moved = |old: &[usize]| old.iter().map(|place| places[*place]).collect::<Vec<_>>();
    all.iter_mut().zip(&is_newer).for_each(|(each, is_newer)| each.is_newer_form = *is_newer);
    for (old, place) in first.definitions.all.into_iter().zip(&places) {
        let new = &mut all[*place];
        let mut children = moved(&old.children);
        children.extend(new.children.iter().filter(|child| is_newer[**child]));
        children.sort_unstable();
        let nested = std::mem::take(&mut new.nested);
        *new = Definition { children, nested, is_ticked: new.is_ticked, alias: new.alias.take(), ..old };
    }
    ids.first = Some(first.layout.positions.iter().map(|position| moved(&position.enclosing)).collect());
    ids
}
