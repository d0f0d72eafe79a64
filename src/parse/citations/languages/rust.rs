//! `#[test]` functions, and the modules around them.

use crate::parse::citations::outline::{Item, Outline, Sort, describes};
use crate::parse::citations::tokens::Kind;

pub fn read(outline: &mut Outline<'_>) {
    let code = outline.code;
    // The item that is being read: where it starts, and the name of each of its attributes.
    let (mut place, mut start, mut attributes) = (0, 0, Vec::new());
    while place < code.tokens.len() {
        let brace = || {
            let end = code.level(place, usize::MAX).find(|place| matches!(code.at(*place), "{" | ";"));
            end.filter(|end| code.at(*end) == "{")
        };
        let mut next = place + 1;
        match code.at(place) {
            "#" if code.at(next) == "[" => {
                let is_path = |place: &usize| code.is(*place, Kind::Word) || code.at(*place) == ":";
                attributes.extend((place + 2..).take_while(is_path).last());
                place = code.after(next);
                continue;
            }
            "pub" | "async" | "unsafe" => {
                place = if code.at(next) == "(" { code.after(next) } else { next };
                continue;
            }
            "macro_rules" => {
                if let Some(brace) = brace() {
                    outline.add(Item { sort: Sort::Shared, span: start..code.after(brace), ..Item::default() });
                }
            }
            keyword @ ("mod" | "fn") if code.is(next, Kind::Word) => {
                if let Some(brace) = brace() {
                    if keyword == "mod" || attributes.iter().any(|name| is_test(code.at(*name))) {
                        attributes.retain(|name| describes(code.at(*name)));
                        let notes = attributes.iter().flat_map(|name| outline.marker(*name)).collect();
                        let sort = if keyword == "mod" { Sort::Group } else { Sort::Test };
                        outline.add_named(sort, next, start..code.after(brace), brace + 1, notes);
                    }
                    next = if keyword == "mod" { brace + 1 } else { code.after(brace) };
                }
            }
            _ => {}
        }
        attributes.clear();
        (place, start) = (next, next);
    }
}

fn is_test(attribute: &str) -> bool {
    matches!(attribute, "test" | "rstest" | "test_case" | "proptest" | "quickcheck")
}
