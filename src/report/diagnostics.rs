//! Diagnostics for people, drawn by miette.

use super::style::{CYAN, RED, View, YELLOW};
use crate::model::text::visible;
use crate::model::{Diagnostic, Severity};
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan,
    SpanContents,
};
use std::fmt::{self, Display};

/// A diagnostic with its one line of source.
#[derive(Debug)]
struct Drawn {
    diagnostic: Diagnostic,
    path: String,
}

pub fn render(diagnostic: &Diagnostic, view: &View) -> String {
    let colour = match diagnostic.severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Note => CYAN,
    };
    let label = view.paint(colour.bold(), diagnostic.severity.name());
    let message: Vec<String> = diagnostic.message.lines().map(|line| view.plain(line)).collect();
    let mut text = format!("{label}: {}\n", message.join("\n  "));
    if diagnostic.file.is_empty() {
        return text
            + &diagnostic.hint.as_ref().map(|hint| format!("  hint: {}\n", view.plain(hint))).unwrap_or_default();
    }
    let drawn = Drawn {
        diagnostic: Diagnostic { source_line: visible(&diagnostic.source_line), ..diagnostic.clone() },
        path: visible(&view.path(&diagnostic.location)),
    };
    let theme = if view.has_colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    let mut snippet = String::new();
    let _ = GraphicalReportHandler::new_themed(theme)
        .with_context_lines(0)
        .with_width(usize::from(u16::MAX))
        .render_report(&mut snippet, &drawn);
    // miette's own first line has only a sign where ours has the severity in words.
    text.extend(snippet.split_inclusive('\n').skip_while(|line| !line.contains('╭')));
    text + &diagnostic
        .hint
        .as_ref()
        .map(|hint| format!("  {} {}\n", view.paint(CYAN, "hint:"), view.plain(hint)))
        .unwrap_or_default()
}

pub fn render_all(diagnostics: &[Diagnostic], view: &View) -> String {
    diagnostics.iter().map(|diagnostic| render(diagnostic, view)).collect::<Vec<_>>().join("\n")
}

impl Display for Drawn {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.diagnostic.code.name())
    }
}

impl std::error::Error for Drawn {}

impl miette::Diagnostic for Drawn {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::underline(self.diagnostic.span()))))
    }
}

impl SourceCode for Drawn {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let text = &self.diagnostic.source_line;
        let column = text.get(..span.offset()).map_or(0, |before| before.chars().count());
        let line = self.diagnostic.line.saturating_sub(1);
        Ok(Box::new(MietteSpanContents::new_named(
            self.path.clone(),
            text.as_bytes(),
            (0, text.len()).into(),
            line,
            column,
            1,
        )))
    }
}
