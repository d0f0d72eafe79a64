//! The choice of format, for stdout and for `--report`.

use crate::model::{Error, Report, Result};
use crate::report::style::View;
use crate::report::{github, html, json, junit, markdown, sarif};
use clap::ValueEnum;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
    Junit,
    Github,
    Markdown,
    Html,
    Sarif,
    Xunit,
}

pub type ForPeople = fn(&Report, &View) -> String;

impl Format {
    pub fn render(self, report: &Report, for_people: ForPeople, view: &View) -> String {
        let plain = &View { has_colour: false, is_quiet: false, ..view.clone() };
        match self {
            Self::Human => for_people(report, view),
            Self::Json => json::render(report),
            Self::Junit => junit::render(report, plain),
            Self::Xunit => junit::render_for_xunit(report, plain),
            Self::Github => github::render(report, plain),
            Self::Markdown => markdown::render(report, plain),
            Self::Html => html::render(report),
            Self::Sarif => sarif::render(report, plain),
        }
    }
}

/// `--report FORMAT=FILE`.
#[derive(Clone, Debug)]
pub struct ReportFile {
    pub format: Format,
    pub file: PathBuf,
}

impl ReportFile {
    pub fn parse(text: &str) -> std::result::Result<Self, String> {
        let (format, file) = text
            .split_once('=')
            .filter(|(_, file)| !file.is_empty())
            .ok_or("write FORMAT=FILE, as in junit=report.xml")?;
        let names: Vec<String> = Format::value_variants()
            .iter()
            .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
            .collect();
        let format = Format::from_str(format, true)
            .map_err(|_| crate::model::text::suggest(format, names.iter().map(String::as_str)))?;
        let file = PathBuf::from(file);
        // One slip, as in `--report markdown=docs/checkout.spec.md`, must not cost a spec or a PRD.
        let real = file.canonicalize().unwrap_or_else(|_| file.clone());
        let old = ([&file, &real].iter().any(|name| crate::project::is_markdown(name)) && file.is_file())
            .then(|| crate::project::tree::read_text(&crate::project::tree::Disk, &file).ok())
            .flatten()
            .filter(|old| !old.starts_with("## specrun: "));
        let spec = old.map(|old| crate::parse::spec(&file.to_string_lossy(), old, &Default::default()));
        if spec.is_some_and(|spec| spec.declares_itself || !spec.own.definitions.is_empty())
            || [&file, &real].iter().any(|name| name.ends_with(crate::model::SETTINGS_FILE))
        {
            return Err(format!("{} holds criteria, ids or settings, and would be overwritten", file.display()));
        }
        if real.ancestors().any(|above| above.ends_with(".specrun/ledger") || above.ends_with(".specrun/evidence")) {
            return Err(format!("{} is part of the ledger, which only takes records", file.display()));
        }
        Ok(Self { format, file })
    }

    pub fn write(&self, text: &str) -> Result<()> {
        crate::sys::files::publish(&self.file, text.as_bytes()).map_err(|cause| Error::io("write", &self.file, cause))
    }
}
