//! Acceptance statements: the items under a requirement that have no id of their own.

mod clause;
mod draft;
mod joining;
mod naming;
mod titles;
mod walk;

pub use naming::Statements;

use super::ids::reading::Ids;
use super::ids::spelling;
use super::markdown::outline::Outline;
use super::yaml::Node;
use crate::model::Settings;

pub fn read(outline: &Outline, ids: &Ids, front: &Node, settings: &Settings) -> Statements {
    // Backlog.md writes `id: task-22`, which defines no id but does name the file.
    let is_id = |text: &&str| spelling::id_at(&text.to_uppercase()).is_some_and(|id| id.len() == text.len());
    let own_id = front.get("id").and_then(Node::text).filter(is_id);
    naming::name(walk::drafts(outline, ids, settings), ids, own_id)
}
