//! Test functions, their subtests, and the methods of a testify suite.

use crate::parse::citations::outline::{Form, Item, Outline, Sort};
use crate::parse::citations::tokens::{HOLE, Kind};

pub fn read(outline: &mut Outline<'_>) {
    let code = outline.code;
    for start in code.level(0, usize::MAX).filter(|place| code.at(*place) == "func" && code.starts_line(*place)) {
        let is_method = code.at(start + 1) == "(";
        let name = if is_method { code.after(start + 1) } else { start + 1 };
        let brace = code.after(name + 1);
        if !is_test(code.at(name)) || code.at(brace) != "{" || (is_method && brace != name + 3) {
            continue;
        }
        // A suite's methods are subtests of whichever function runs the suite.
        let parts = is_method.then(|| format!("Test{HOLE}")).into_iter().chain([code.at(name).to_owned()]).collect();
        let (span, notes) = (start..code.after(brace), vec![outline.note(Form::Name, name)]);
        outline.add(Item { sort: Sort::Test, parts, parent: None, span, body: brace + 1, notes });
        for place in brace..code.after(brace) {
            subtest(outline, place);
        }
    }
}

fn is_test(name: &str) -> bool {
    let rest = name.strip_prefix("Test").or(name.strip_prefix("Fuzz"));
    name != "TestMain" && rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}

/// `t.Run(TITLE, func…)`.
fn subtest(outline: &mut Outline<'_>, start: usize) {
    let (code, title) = (outline.code, start + 4);
    if [1, 2, 3].map(|offset| code.at(start + offset)) != [".", "Run", "("] {
        return;
    }
    let end = code.after(start + 3);
    let mut rest = code.level(title, end).skip_while(|place| code.at(*place) != "func");
    let Some(brace) = rest.find(|place| code.at(*place) == "{") else { return };
    let is_literal = code.is(title, Kind::Text) && code.at(title + 1) == ",";
    let notes = Vec::from_iter(is_literal.then(|| outline.note(Form::Title, title)));
    let parts = match notes.first() {
        Some(note) => note.text.replace(char::is_whitespace, "_").split('/').map(str::to_owned).collect(),
        None => vec![HOLE.to_string()],
    };
    outline.add(Item { sort: Sort::Test, parts, parent: None, span: start..end, body: brace + 1, notes });
}
