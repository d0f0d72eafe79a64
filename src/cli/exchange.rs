//! `import` and `export`.

use super::console::Console;
use super::formats::Format;
use crate::model::{Report, Result};
use crate::ops::exchange::{self, Exchanged};
use crate::project::Workspace;
use crate::report::json;
use clap::Args;
use std::path::PathBuf;

#[derive(Clone, Debug, Args)]
pub struct ImportFlags {
    /// The rubric; e2e-cases.json, vision.md, prd.md and pages.json are read if they are beside it
    #[arg(value_name = "FILE")]
    pub rubric: String,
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
    Ok(show(exchange::import(workspace, &flags.rubric)?, "spec", console))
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
