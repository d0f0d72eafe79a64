//! Matches whole outputs against their patterns.
//!
//! The lines between two `...` are a segment, and each segment takes the earliest place that it fits. Names that
//! recur make that place depend on what they matched, so the search keeps the earliest place for each set of
//! bindings that is still needed.

use super::lines::Lines;
use super::pattern::{Bindings, Budget, Line, TooAmbiguous};
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub struct Matcher<'a> {
    /// How often each name is yet to come.
    remaining: HashMap<&'a str, usize>,
    /// The bindings under which all that came so far matches.
    candidates: Vec<Bindings<'a>>,
    budget: Budget,
}

impl<'a> Matcher<'a> {
    /// A matcher for all the patterns of one criterion, which must then be given to `take` in this order.
    pub fn new(patterns: impl IntoIterator<Item = &'a [Line]>) -> Self {
        let mut remaining = HashMap::new();
        for name in patterns.into_iter().flatten().flat_map(Line::names) {
            *remaining.entry(name).or_default() += 1;
        }
        Self { remaining, candidates: vec![Bindings::new()], budget: Budget::default() }
    }

    /// Has it find out what every name matches, and not only those that recur.
    pub fn capturing(mut self) -> Self {
        self.remaining.values_mut().for_each(|count| *count += 1);
        self
    }

    /// Of all the ways to read the names, the one that takes the earliest and shortest texts from the output.
    pub fn earliest_bindings(&self) -> Bindings<'a> {
        let places =
            |bound: &&Bindings<'a>| -> BTreeSet<_> { bound.values().map(|text| (text.as_ptr(), text.len())).collect() };
        self.candidates.iter().min_by_key(places).cloned().unwrap_or_default()
    }

    /// One way to read the names so far.
    pub fn bindings(&self) -> Bindings<'a> {
        self.candidates.first().cloned().unwrap_or_default()
    }

    /// Whether the output matches, given all before it. After a mismatch the bindings are as they were.
    pub fn take(&mut self, pattern: &'a [Line], output: &Lines<'a>) -> Result<bool, TooAmbiguous> {
        if pattern.iter().any(|line| line.is_optional() && !line.is_any_lines()) {
            return self.take_counted(pattern, output);
        }
        let mut states: BTreeMap<Bindings<'a>, usize> =
            self.candidates.iter().map(|bound| (bound.clone(), 0)).collect();
        let segments: Vec<&[Line]> = pattern.split(Line::is_any_lines).collect();
        for (index, segment) in segments.iter().enumerate() {
            let recurring: Vec<&str> =
                segment.iter().flat_map(Line::names).filter(|name| self.remaining[name] > 1).collect();
            segment.iter().flat_map(Line::names).for_each(|name| *self.remaining.entry(name).or_default() -= 1);
            let mut next = BTreeMap::new();
            for (bound, from) in states {
                let Some(latest) = output.len().checked_sub(segment.len()) else { continue };
                let earliest = if index + 1 == segments.len() { latest.max(from) } else { from };
                let learns = recurring.iter().any(|name| self.remaining[name] > 0 && !bound.contains_key(name));
                for start in earliest..=if index == 0 { 0 } else { latest } {
                    if !bound.is_empty() {
                        self.budget.spend(1)?;
                    }
                    let found = self.fit(segment, (output, start), &bound, &recurring)?;
                    let is_enough = !found.is_empty() && !learns;
                    for mut bound in found {
                        bound.retain(|name, _| self.remaining[name] > 0);
                        let end = next.entry(bound).or_insert(usize::MAX);
                        *end = (start + segment.len()).min(*end);
                    }
                    if is_enough {
                        break;
                    }
                }
            }
            states = next;
        }
        let matches = !states.is_empty();
        if matches {
            self.candidates = states.into_keys().collect();
        }
        Ok(matches)
    }

    /// With `(re*)` and the like the earliest place is not always the best. So the output is read once, with every place
    /// in the pattern that its lines so far can lead to.
    fn take_counted(&mut self, pattern: &'a [Line], output: &Lines<'a>) -> Result<bool, TooAmbiguous> {
        let mut recurring: Vec<Vec<&str>> = Vec::new();
        for line in pattern {
            line.names().for_each(|name| *self.remaining.entry(name).or_default() -= 1);
            let recurs = |name: &&str| self.remaining[name] > 0 || line.names().filter(|own| own == name).count() > 1;
            recurring.push(line.names().filter(recurs).collect());
        }
        let mut states: BTreeSet<(usize, Bindings<'a>)> =
            self.candidates.iter().map(|bound| (0, bound.clone())).collect();
        let (mut texts, mut ends) = (output.from(0), Vec::new());
        while !states.is_empty() {
            let (text, mut next) = (texts.next(), BTreeSet::new());
            while let Some((place, bound)) = states.pop_first() {
                let Some(line) = pattern.get(place) else {
                    ends.extend(text.is_none().then_some(bound));
                    continue;
                };
                self.budget.spend(bound.len())?;
                if let Some(text) = text {
                    let ways = line.bind(text, &bound, &|name| recurring[place].contains(&name), &mut self.budget)?;
                    next.extend(ways.into_iter().map(|way| (place + usize::from(!line.is_repeated()), way)));
                }
                states.extend(line.is_optional().then_some((place + 1, bound)));
            }
            states = next;
        }
        let matches = !ends.is_empty();
        if matches {
            self.candidates = ends;
        }
        Ok(matches)
    }

    fn fit(
        &mut self,
        segment: &'a [Line],
        (output, start): (&Lines<'a>, usize),
        bound: &Bindings<'a>,
        recurring: &[&str],
    ) -> Result<Vec<Bindings<'a>>, TooAmbiguous> {
        if !segment.iter().zip(output.from(start)).all(|(line, text)| line.fits(text, bound)) {
            return Ok(Vec::new());
        }
        let mut ways = vec![bound.clone()];
        for (line, text) in segment.iter().zip(output.from(start)).filter(|(line, _)| line.names().next().is_some()) {
            let mut next = Vec::new();
            for way in &ways {
                self.budget.spend(1)?;
                next.extend(line.bind(text, way, &|name| recurring.contains(&name), &mut self.budget)?);
            }
            ways = next;
        }
        Ok(ways)
    }
}
