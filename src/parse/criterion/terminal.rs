//! What cannot go with `tty`.

use crate::model::{Check, Code, Criterion, Diagnostic, typed_on};

pub fn check(criterion: &Criterion, problems: &mut Vec<Diagnostic>) {
    if criterion.options.terminal.is_none() {
        return;
    }
    for key in criterion.written.0.keys().filter(|key| key.starts_with("stderr")) {
        let message = format!("with `tty`, stderr goes to the screen, so `{key}` would see nothing");
        let hint = format!("check the screen with `{}`", key.replace("stderr", "stdout"));
        problems.push(Diagnostic::error(Code::MisplacedKey, criterion.line_of(key), message).hint(hint));
    }
    if criterion.options.stream.is_some() {
        let message = "with `tty`, both streams go to the screen, so `stream` cannot choose one";
        let hint = "remove `stream`, and send the other stream away, as with `2>/dev/null`";
        problems.push(Diagnostic::error(Code::MisplacedKey, criterion.line_of("stream"), message).hint(hint));
    }
    let Check::Transcript(steps) = &criterion.check else { return };
    for (number, line) in steps.iter().flat_map(|step| (step.output_line..).zip(&step.output)) {
        let (message, hint) = match typed_on(line) {
            Some(_) if criterion.options.is_exact => (
                "an `exact` transcript cannot type a line",
                "remove `exact`: a prompt ends in the middle of a line, which it cannot show",
            ),
            None if line.starts_with("<\u{a0}") || line.starts_with("<\t") => {
                ("a non-breaking space or a tab follows this `<`", "type a plain space after it")
            }
            _ => continue,
        };
        problems.push(Diagnostic::error(Code::Transcript, number, message).hint(hint));
    }
}
