//! Gives each item of one list a partner of its own in another.

use std::collections::{HashMap, HashSet};

/// The first item that is left without a partner, however the earlier ones choose. `places[i]` are those that `i` accepts.
pub fn unpaired(places: &[Vec<usize>]) -> Option<usize> {
    let mut holders = HashMap::new();
    (0..places.len()).find(|item| !place(*item, places, &mut holders, &mut HashSet::new()))
}

fn place(item: usize, places: &[Vec<usize>], holders: &mut HashMap<usize, usize>, seen: &mut HashSet<usize>) -> bool {
    let mut own = places[item].iter().copied();
    let free = own.clone().find(|at| !holders.contains_key(at));
    let found = free.or_else(|| own.find(|at| seen.insert(*at) && place(holders[at], places, holders, seen)));
    found.map(|at| holders.insert(at, item)).is_some()
}
