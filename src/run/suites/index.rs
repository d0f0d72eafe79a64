//! Finds the tests that a selector selects without a look at each, and the nearest names where there are none.

use super::selector::{Selector, matches, row, spellings};
use crate::model::SuiteTest;
use crate::model::text::clip;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

/// So few tests are quicker to try than to narrow down further.
const FEW: usize = 64;

/// Each spelling of each part of a name, with the tests that have it.
#[derive(Debug)]
pub struct Index {
    /// The spellings in order and in one piece, so that one search covers many.
    text: String,
    /// Where each starts in `text`, then its end.
    starts: Vec<usize>,
    holders: Vec<Vec<u32>>,
    letter_pairs: OnceLock<Vec<u128>>,
}

impl Index {
    pub fn new(tests: &[SuiteTest], cwd: Option<&str>) -> Self {
        let mut holders: HashMap<&str, Vec<u32>> = HashMap::new();
        for (place, test) in (0..).zip(tests) {
            for spelling in row(test).into_iter().flat_map(|part| spellings(part, test, cwd)) {
                let list = holders.entry(spelling).or_default();
                list.extend((list.last() != Some(&place)).then_some(place));
            }
        }
        let mut entries = Vec::from_iter(holders);
        entries.sort_unstable_by_key(|(spelling, _)| *spelling);
        let (mut text, mut starts) = (String::new(), vec![0]);
        for (spelling, _) in &entries {
            text.push_str(spelling);
            starts.push(text.len());
        }
        let holders = entries.into_iter().map(|(_, list)| list).collect();
        Self { text, starts, holders, letter_pairs: OnceLock::new() }
    }

    fn spelling(&self, entry: usize) -> &str {
        &self.text[self.starts[entry]..self.starts[entry + 1]]
    }

    /// The first entry that is not `is_before`.
    fn first_after(&self, is_before: impl Fn(&str) -> bool) -> usize {
        let (mut low, mut high) = (0, self.holders.len());
        while low < high {
            let middle = low.midpoint(high);
            if is_before(self.spelling(middle)) { low = middle + 1 } else { high = middle }
        }
        low
    }

    fn starting_with(&self, start: &str) -> Range<usize> {
        self.first_after(|it| it < start)..self.first_after(|it| it < start || it.starts_with(start))
    }

    /// The entries that one part of a selector matches.
    fn entries(&self, pattern: &str) -> Vec<usize> {
        let mut pieces = pattern.split('*');
        let range = self.starting_with(pieces.next().unwrap_or_default());
        let is_match = |entry: &usize| matches(pattern, self.spelling(*entry));
        let finder = match pieces.max_by_key(|piece| piece.len()) {
            None => return range.take(1).filter(is_match).collect(),
            Some("") => return range.collect(),
            Some(longest) => memchr::memmem::Finder::new(longest),
        };
        let (mut found, mut from, end) = (Vec::new(), self.starts[range.start], self.starts[range.end]);
        while let Some(at) = finder.find(&self.text.as_bytes()[from..end]) {
            let entry = self.starts.partition_point(|start| *start <= from + at) - 1;
            found.extend(Some(entry).filter(is_match));
            from = self.starts[entry + 1];
        }
        found
    }

    /// The places of the tests that it selects, in order.
    pub fn select(&self, selector: &Selector<'_>, tests: &[SuiteTest], cwd: Option<&str>) -> Vec<usize> {
        let mut parts = selector.parts.clone();
        parts.retain(|part| !part.bytes().all(|byte| byte == b'*') || part.is_empty());
        parts.sort_by_key(|part| (part.contains('*'), part.starts_with('*')));
        let mut rarest: Option<(usize, Vec<usize>)> = None;
        for part in parts {
            if rarest.as_ref().is_some_and(|(count, _)| *count <= FEW) {
                break;
            }
            let entries = self.entries(part);
            let count = entries.iter().map(|entry| self.holders[*entry].len()).sum();
            rarest = rarest.filter(|(least, _)| *least <= count).or(Some((count, entries)));
        }
        let mut places: Vec<usize> = match rarest {
            Some((_, entries)) => {
                entries.iter().flat_map(|entry| &self.holders[*entry]).map(|at| *at as usize).collect()
            }
            None => (0..tests.len()).collect(),
        };
        places.sort_unstable();
        places.dedup();
        places.retain(|place| selector.selects(&tests[*place], cwd));
        places
    }

    /// The names that are most like a selector, each with how alike they are.
    pub fn nearest(&self, selector: &Selector<'_>, tests: &[SuiteTest]) -> Vec<(f64, String)> {
        const ENTRIES: usize = 12;
        let plain = |text: &str| clip(text, 120).replace('*', "").to_lowercase();
        let wanted: Vec<String> = selector.parts.iter().map(|part| plain(part)).collect();
        let Some(title) = wanted.iter().rfind(|part| !part.is_empty()) else { return Vec::new() };
        // An edit distance for each entry would take minutes in a large report, so a rough measure comes first.
        let all = || (0..self.holders.len()).map(|entry| letter_pairs(self.spelling(entry))).collect();
        let (own, mut best) = (letter_pairs(title), Vec::with_capacity(ENTRIES + 1));
        for (entry, pairs) in self.letter_pairs.get_or_init(all).iter().enumerate() {
            let ranked = ((own ^ pairs).count_ones(), entry);
            if best.len() < ENTRIES || best.last().is_some_and(|last| ranked < *last) {
                best.insert(best.partition_point(|other| *other < ranked), ranked);
                best.truncate(ENTRIES);
            }
        }
        let likeness = |test: &SuiteTest| {
            let parts: Vec<String> = row(test).into_iter().map(plain).collect();
            let best = |it: &String| parts.iter().map(|part| strsim::sorensen_dice(it, part)).fold(0.0, f64::max);
            wanted.iter().chain([title]).map(best).sum::<f64>()
        };
        let places = best.iter().flat_map(|(_, entry)| self.holders[*entry].iter().take(2));
        places.map(|place| &tests[*place as usize]).map(|test| (likeness(test), test.name())).collect()
    }
}

/// One bit for each pair of neighbouring letters, so that like texts differ in few bits.
fn letter_pairs(text: &str) -> u128 {
    let bit = |pair: &[u8]| (u32::from(pair[0] | 0x20) * 31 + u32::from(pair[1] | 0x20)) % 128;
    text.as_bytes().windows(2).fold(0, |bits, pair| bits | 1 << bit(pair))
}
