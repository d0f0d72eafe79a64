//! JUnit 4 and 5.

use crate::parse::citations::outline::{Outline, Sort, describes};
use crate::parse::citations::tokens::Kind;

const TESTS: [&str; 6] = ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Property"];

pub fn read(outline: &mut Outline<'_>) {
    let code = outline.code;
    // The declaration that is being read: where it starts, and the name of each of its annotations.
    let (mut place, mut start, mut annotations) = (0, 0, Vec::new());
    while place < code.tokens.len() {
        let is_type = matches!(code.at(place), "class" | "interface") && code.is(place + 1, Kind::Word);
        let is_method = code.at(place + 1) == "(" && annotations.iter().any(|name| TESTS.contains(&code.at(*name)));
        if code.at(place) == "@" {
            let end = code.after_path(place + 1);
            annotations.push(end - 1);
            place = if code.at(end) == "(" { code.after(end) } else { end };
            continue;
        } else if is_type || is_method {
            let Some(brace) = code.level(place, usize::MAX).find(|at| matches!(code.at(*at), "{" | ";")) else { break };
            let is_shared = (start..=place).any(|place| matches!(code.at(place), "abstract" | "interface"));
            let sort = match (is_type, is_shared) {
                (_, true) => Sort::Shared,
                (true, false) => Sort::Group,
                (false, false) => Sort::Test,
            };
            annotations.retain(|name| describes(code.at(*name)));
            let notes = annotations.iter().flat_map(|name| outline.marker(*name)).collect();
            outline.add_named(sort, place + usize::from(is_type), start..code.after(brace), brace + 1, notes);
            place = if is_type { brace + 1 } else { code.after(brace) };
        } else {
            let ends_declaration = matches!(code.at(place), "{" | "}" | ";");
            place = code.after(place);
            if !ends_declaration {
                continue;
            }
        }
        annotations.clear();
        start = place;
    }
    if code.at(0) == "package" {
        let package: String = (1..code.after_path(1)).map(|place| code.at(place)).collect();
        let classes = outline.items.iter_mut().filter(|item| item.parent == Some(0)).flat_map(|item| &mut item.parts);
        classes.for_each(|class| *class = format!("{package}.{class}"));
    }
}
