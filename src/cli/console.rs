//! stdout and stderr, and what a failure to write to them means.

use super::flags::OutputFlags;
use super::formats::{ForPeople, Format, ReportFile};
use crate::model::{Error, Report, Result, Test};
use crate::report::style::View;
use crate::run::Secrets;
use crate::store::Entry;
use crate::sys::{Cancel, Environment};
use anstream::{AutoStream, ColorChoice};
use std::io::{self, Write};
use std::sync::OnceLock;

pub struct Console {
    pub format: Format,
    pub view: View,
    /// Set when stdout is gone, since nobody is left to read the rest of a run.
    pub cancel: Cancel,
    reports: Vec<ReportFile>,
    secrets: Secrets,
    error_view: View,
    failure: OnceLock<io::Error>,
}

impl Console {
    pub fn new(flags: &OutputFlags) -> Self {
        let has_colour = |automatic: ColorChoice| match flags.color {
            clap::ColorChoice::Auto => automatic != ColorChoice::Never,
            choice => choice == clap::ColorChoice::Always,
        };
        let view = View {
            has_colour: has_colour(AutoStream::choice(&io::stdout())),
            current: std::env::current_dir().unwrap_or_default(),
            is_quiet: flags.quiet,
            is_verbose: flags.verbose,
            has_own_lead: false,
        };
        let error_view = View { has_colour: has_colour(AutoStream::choice(&io::stderr())), ..view.clone() };
        Self {
            reports: flags.report.clone(),
            secrets: Secrets::inherited(&Environment::inherited()),
            format: flags.format,
            view,
            error_view,
            cancel: Cancel::default(),
            failure: OnceLock::new(),
        }
    }

    /// The runner masks what criteria print. A secret may also stand in a spec, and so in any text about it.
    pub fn secrets_of(&self, tests: &[Test]) -> Secrets {
        let mut secrets = self.secrets.clone();
        secrets.add_stated(tests);
        secrets.spare_tests(tests);
        secrets
    }

    fn render(&self, format: Format, report: &Report, for_people: ForPeople, view: &View) -> String {
        let text = format.render(report, for_people, view);
        let mut secrets = self.secrets_of(&report.tests);
        report.tests.iter().zip(&report.outcomes).for_each(|(test, outcome)| secrets.add_filled(test, outcome));
        let changed = report.changes.iter().flatten().flat_map(|change| [&change.before, &change.after]);
        let quoted = report.diagnostics.iter().map(|diagnostic| &diagnostic.source_line);
        changed.chain(quoted).for_each(|text| secrets.add_headers_in(text));
        secrets.spare_report(report);
        match format {
            Format::Json | Format::Sarif => secrets.masked_json(text),
            Format::Junit | Format::Xunit => secrets.masked_xml(text),
            // The page masks each text that it takes in, and its style sheet must stay as its hash says.
            Format::Html => text,
            _ => secrets.masked_markup(text),
        }
    }

    /// The files that `--report` names.
    pub fn report_files(&self) -> impl Iterator<Item = &std::path::Path> {
        self.reports.iter().map(|each| each.file.as_path())
    }

    /// Prints a report in the chosen format, and gives its exit code.
    pub fn show(&self, report: &Report, for_people: ForPeople) -> Result<u8> {
        self.show_rest(report, for_people, for_people)
    }

    /// Says that records were written.
    pub fn show_records(&self, entries: &[Entry], words: &str) -> Result<u8> {
        if self.format == Format::Json {
            let log = Some(entries.iter().map(crate::ops::log_line).collect());
            let notes = words.lines().map(str::to_owned).collect();
            self.print(&crate::report::json::render(&Report { log, notes, ..Report::default() }));
        } else {
            words.lines().for_each(|line| self.print(&format!("{}\n", self.view.plain(line))));
        }
        Ok(0)
    }

    /// Prints a report, and writes those that `--report` asks for. `whole` is for people who did not see it come.
    pub fn show_rest(&self, report: &Report, rest: ForPeople, whole: ForPeople) -> Result<u8> {
        self.print(&self.render(self.format, report, rest, &self.view));
        let plain = View { has_colour: false, ..self.view.clone() };
        let written: Vec<Result<()>> =
            self.reports.iter().map(|each| each.write(&self.render(each.format, report, whole, &plain))).collect();
        let failures: Vec<_> = written.into_iter().filter_map(Result::err).flat_map(Error::into_diagnostics).collect();
        self.complain(&failures);
        Ok(if failures.is_empty() { report.exit_code() } else { 4 })
    }

    /// A report file must not keep an earlier green when this call came to no result.
    pub fn fail(&self, error: Error) {
        let report = Report { diagnostics: error.into_diagnostics(), ..Report::default() };
        self.complain(&report.diagnostics);
        let _ = self.show_rest(&report, |_, _| String::new(), crate::report::human::notices);
    }

    /// A line on stderr, beside the report.
    pub fn tell(&self, line: &str) {
        let _ = writeln!(io::stderr(), "{line}");
    }

    pub fn print(&self, text: &str) {
        let mut stdout = io::stdout().lock();
        if let Err(cause) = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
            self.cancel.request();
            let _ = self.failure.set(cause);
        }
    }

    pub fn complain(&self, diagnostics: &[crate::model::Diagnostic]) {
        let mut text = crate::report::diagnostics::render_all(diagnostics, &self.error_view);
        let mut secrets = self.secrets.clone();
        secrets.spare_diagnostics(diagnostics);
        secrets.mask(&mut text);
        let _ = io::stderr().write_all(text.as_bytes());
    }

    /// The exit code, which is 4 where the report did not get out.
    pub fn close(self, code: u8) -> u8 {
        let Some(cause) = self.failure.get() else { return code };
        self.complain(&crate::model::Error::Io(format!("cannot write to stdout: {cause}")).into_diagnostics());
        4
    }
}
