//! Annotations for GitHub Actions. A user's text appears only inside one, escaped, so it can give no command.

use super::remarks::{self, Remark};
use super::style::View;
use super::verified;
use crate::model::text::{clip, visible};
use crate::model::{Report, Severity};

/// GitHub cuts a longer message at its end, where the output's tail is.
const LONGEST_MESSAGE: usize = 3800;

fn data(text: &str) -> String {
    // The runner also knows an older form of commands, anywhere in a line.
    text.lines().map(|line| visible(line).replace('%', "%25").replace("##[", "## [")).collect::<Vec<_>>().join("%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

fn annotation(remark: &Remark, view: &View) -> String {
    let command = match remark.severity {
        Severity::Note => "notice",
        other => other.name(),
    };
    let place = remark
        .place
        .as_ref()
        .map(|(file, line)| format!("file={},line={line},", property(&remarks::path_in_repository(file, view))));
    let (message, half) = (&remark.message, LONGEST_MESSAGE / 2);
    let tail = message.char_indices().nth_back(half).filter(|_| message.chars().count() > LONGEST_MESSAGE);
    let message = tail.map_or(message.clone(), |(at, _)| format!("{}\n{}", clip(message, half), &message[at..]));
    format!("::{command} {}title={}::{}\n", place.unwrap_or_default(), property(&remark.title), data(&message))
}

pub fn render(report: &Report, view: &View) -> String {
    verified::words(report).map(|words| format!("::notice title=specrun::{words}\n")).unwrap_or_default()
        + &remarks::all(report, view).iter().map(|remark| annotation(remark, view)).collect::<String>()
        + &remarks::summary(report, view)
        + "\n"
}
