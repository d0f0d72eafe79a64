//! Finds which of the old criteria or statements each new one is.

use std::collections::{HashMap, VecDeque};

/// Gives two things the same key if they may be one.
pub type Sign<T> = fn(&T) -> Option<String>;

/// For each new item, the old one that it is. Each pair of signs, for the old and for the new, is tried in order.
pub fn pair<T>(old: &[T], new: &[T], signs: &[[Sign<T>; 2]]) -> Vec<Option<usize>> {
    let (mut old_of_new, mut is_paired) = (vec![None; new.len()], vec![false; old.len()]);
    for [old_sign, new_sign] in signs {
        let mut waiting: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (index, item) in old.iter().enumerate().filter(|(index, _)| !is_paired[*index]) {
            if let Some(key) = old_sign(item) {
                waiting.entry(key).or_default().push_back(index);
            }
        }
        for (item, partner) in new.iter().zip(&mut old_of_new).filter(|(_, partner)| partner.is_none()) {
            *partner = new_sign(item).and_then(|key| waiting.get_mut(&key)?.pop_front());
            partner.iter().for_each(|index| is_paired[*index] = true);
        }
    }
    old_of_new
}
