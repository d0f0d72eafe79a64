//! The lines of an output by their numbers. A list of them would take many times the memory of short lines.

use std::cell::Cell;

/// Every line with a number that this divides has its offset noted.
const STRIDE: usize = 64;

pub struct Lines<'a> {
    text: &'a str,
    count: usize,
    offsets: Vec<usize>,
    /// The number and the offset of the line after the one that was asked for last.
    next: Cell<(usize, usize)>,
    /// One more line, which is not in the text.
    appended: Option<&'a str>,
}

impl<'a> Lines<'a> {
    /// Empty text has no line, and any other has one more than it has line breaks.
    pub fn new(text: &'a str) -> Self {
        let starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        let count = if text.is_empty() { 0 } else { memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1 };
        Self { text, count, offsets: starts.step_by(STRIDE).collect(), next: Cell::default(), appended: None }
    }

    pub fn and(self, line: &'a str) -> Self {
        Self { appended: Some(line), ..self }
    }

    pub fn len(&self) -> usize {
        self.count + usize::from(self.appended.is_some())
    }

    /// Empty past the end.
    pub fn at(&self, number: usize) -> &'a str {
        if number >= self.count {
            return self.appended.filter(|_| number == self.count).unwrap_or_default();
        }
        let noted = (number - number % STRIDE, self.offsets[number / STRIDE]);
        let (first, mut start) =
            Some(self.next.get()).filter(|(next, _)| (noted.0..=number).contains(next)).unwrap_or(noted);
        let line_at = |start: usize| {
            let rest = &self.text[start..];
            &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())]
        };
        (first..number).for_each(|_| start += line_at(start).len() + 1);
        let line = line_at(start);
        self.next.set((number + 1, start + line.len() + 1));
        line
    }

    pub fn from(&self, first: usize) -> impl Iterator<Item = &'a str> {
        (first..self.len()).map(|number| self.at(number))
    }
}

#[cfg(test)]
mod tests {
    use super::Lines;

    #[test]
    fn lines_are_found_in_any_order() {
        let all: Vec<String> = (0..200).map(|number| "é".repeat(number % 5)).collect();
        let text = all.join("\n");
        let lines = Lines::new(&text).and("last");
        assert_eq!((lines.len(), lines.at(200), Lines::new("").len(), Lines::new("\n").len()), (201, "last", 0, 2));
        for number in (0..200).chain((0..200).rev()).chain((0..200).map(|each| each * 77 % 200)) {
            assert_eq!(lines.at(number), all[number]);
        }
    }
}
