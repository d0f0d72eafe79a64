//! A line in the shape of a definition. Several may have one id.

use super::spelling::{self, Found, Place};
use crate::model::{Definition, Kind, id_key, id_prefix, text::slug};

#[derive(Debug)]
pub struct Candidate {
    pub block: usize,
    pub place: Place,
    pub is_weak: bool,
    /// The first release chose it.
    pub was_chosen: bool,
    /// The requirement whose heading it stands under.
    pub owner: Option<String>,
    /// What its priority column says, if it has one.
    pub is_optional: Option<bool>,
    pub definition: Definition,
}

pub fn candidate(block: usize, place: Place, line: usize, found: Found) -> Candidate {
    let is_named = spelling::id_at(&found.id).is_none();
    let kind = if is_named { Kind::Requirement } else { Kind::of_prefix(id_prefix(&found.id)) };
    let Found { id, text, is_ticked, is_weak } = found;
    let definition = Definition { id, kind, line, text, is_ticked, ..Definition::default() };
    Candidate { block, place, is_weak, was_chosen: false, owner: None, is_optional: None, definition }
}

impl Candidate {
    /// The least wins: a heading, else the first.
    pub fn rank(&self) -> impl Ord + use<> {
        (!self.was_chosen, self.is_weak, self.place != Place::Heading)
    }

    /// Each story may number its own criteria from `AC-1`. A check of one says nothing of another.
    pub fn is_foreign_to(&self, chosen: &Self) -> bool {
        self.owner.as_ref().zip(chosen.owner.as_ref()).is_some_and(|(own, other)| {
            own != other && id_key(own) != id_key(other) && id_key(own) != id_key(&self.definition.id)
        })
    }

    /// Whether two `Requirement:` headings have one id, though they are not written alike.
    pub fn is_twin_of(&self, chosen: &Self) -> bool {
        let is_named = |each: &Self| each.place == Place::Heading && each.definition.id == slug(&each.definition.text);
        self.definition.text != chosen.definition.text && is_named(self) && is_named(chosen)
    }
}
