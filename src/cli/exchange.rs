//! `import` and `export`.

use super::console::Console;
use super::formats::Format;
use crate::model::{Report, Result};
use crate::ops::exchange::{self, Exchanged, ImportOptions, Tool};
use crate::project::Workspace;
use crate::report::json;
use clap::Args;
use std::path::PathBuf;

#[derive(Clone, Debug, Args)]
pub struct ImportFlags {
    /// A .t file, a scrut document, or a rubric with any e2e-cases.json, vision.md, prd.md and pages.json beside it
    #[arg(value_name = "FILE")]
    pub file: String,
    /// The tool that ran the test file, where its name and content do not tell
    #[arg(long, value_name = "TOOL", value_parser = Tool::ALL.map(Tool::name))]
    pub from: Option<String>,
    /// The shell that ran a .t file, as given to cram's --shell
    #[arg(long, value_name = "PATH")]
    pub shell: Option<String>,
    /// How many spaces indent the commands of a .t file, as given to cram's --indent
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    pub indent: Option<u8>,
}

#[derive(Clone, Debug, Args)]
pub struct ExportFlags {
    /// The spec
    #[arg(value_name = "PATH")]
    pub spec: String,
    /// The folder in which to write, or replace, the two files
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
}

pub fn import(workspace: &Workspace, flags: &ImportFlags, console: &Console) -> Result<u8> {
    let from = flags.from.as_deref().and_then(Tool::named);
    let options = ImportOptions { from, shell: flags.shell.clone(), indent: flags.indent.map(usize::from) };
    Ok(show(exchange::import(workspace, &flags.file, &options)?, "spec", console))
}

pub fn export(workspace: &Workspace, flags: &ExportFlags, console: &Console) -> Result<u8> {
    Ok(show(exchange::export(workspace, &flags.spec, &flags.out)?, "message", console))
}

/// In JSON, the text is the report's `field`.
fn show(Exchanged { text, diagnostics }: Exchanged, field: &str, console: &Console) -> u8 {
    console.complain(&diagnostics);
    if console.format == Format::Json {
        let report = json::render(&Report { diagnostics, ..Report::default() });
        let mut report: serde_json::Value = serde_json::from_str(&report).unwrap_or_default();
        report[field] = text.into();
        console.print(&format!("{report:#}\n"));
    } else {
        console.print(&text);
    }
    0
}
