//! pytest and unittest.

use crate::parse::citations::outline::{Form, Note, Outline, Sort, describes};
use crate::parse::citations::tokens::{Code, Kind};

/// The marks whose arguments are data, or a reason not to run.
const OTHER_MARKS: [&str; 6] = ["parametrize", "skip", "skipif", "xfail", "usefixtures", "filterwarnings"];

pub fn read(outline: &mut Outline<'_>) {
    let code = outline.code;
    let is_statement = |place: &usize| code.starts_line(*place) && code.at(place.wrapping_sub(1)) != "\\";
    let starts: Vec<usize> = code.level(0, usize::MAX).filter(is_statement).collect();
    if is_docstring(code, 0) {
        let docstring = outline.note(Form::Comment, 0);
        outline.items[0].notes.push(docstring);
    }
    let (mut decorators, mut function_end) = (Vec::new(), 0);
    for (index, &start) in starts.iter().enumerate() {
        let next = starts.get(index + 1).copied().unwrap_or(code.tokens.len());
        let keyword = start + usize::from(code.at(start) == "async");
        match code.at(keyword) {
            _ if start < function_end => {}
            "@" => decorators.push(start),
            "pytestmark" => {
                let (owner, marks) = (outline.around(start), marks(outline, start, next));
                outline.items[owner].notes.extend(marks);
            }
            "def" | "class" if code.is(keyword + 1, Kind::Word) => {
                let is_outside = |place: &usize| code.tokens[*place].column <= code.tokens[start].column;
                let end = starts[index + 1..].iter().copied().find(is_outside).unwrap_or(code.tokens.len());
                let body = code.level(keyword, next).find(|place| code.at(*place) == ":").map_or(next, |at| at + 1);
                let decorators = std::mem::take(&mut decorators);
                function_end = if code.at(keyword) == "def" { end } else { function_end };
                let Some(sort) = sort(code, keyword, body, &decorators) else { continue };
                let mut notes = Vec::new();
                for name in decorators.iter().map(|at| code.after_path(at + 1) - 1) {
                    if is_mark(code, name) || describes(code.at(name)) {
                        notes.extend(outline.marker(name));
                    }
                }
                notes.extend(is_docstring(code, body).then(|| outline.note(Form::Comment, body)));
                outline.add_named(sort, keyword + 1, *decorators.first().unwrap_or(&start)..end, body, notes);
            }
            _ => decorators.clear(),
        }
    }
}

/// None for a function that is no test.
fn sort(code: &Code, keyword: usize, body: usize, decorators: &[usize]) -> Option<Sort> {
    let name = code.at(keyword + 1);
    if code.at(keyword) == "def" {
        let is_fixture = decorators.iter().any(|at| code.at(code.after_path(at + 1) - 1) == "fixture");
        return (name.starts_with("test") && !is_fixture).then_some(Sort::Test);
    }
    let is_case = |place: usize| ["Test", "Case"].iter().any(|word| code.at(place).contains(word));
    Some(if name.starts_with("Test") || (keyword + 2..body).any(is_case) { Sort::Group } else { Sort::Shared })
}

fn is_docstring(code: &Code, place: usize) -> bool {
    code.is(place, Kind::Text) && code.starts_line(place + 1)
}

fn is_mark(code: &Code, name: usize) -> bool {
    code.at(name.wrapping_sub(2)) == "mark" && code.is(name, Kind::Word) && !OTHER_MARKS.contains(&code.at(name))
}

/// Those of `pytestmark = mark` and `pytestmark = [mark, mark]`, and none within their arguments.
fn marks(outline: &mut Outline<'_>, start: usize, end: usize) -> Vec<Note> {
    let code = outline.code;
    let start = if matches!(code.at(start + 2), "[" | "(") { start + 3 } else { start };
    code.level(start, end).filter(|place| is_mark(code, *place)).flat_map(|name| outline.marker(name)).collect()
}
