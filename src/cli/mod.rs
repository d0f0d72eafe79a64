//! The `specrun` command. It owns stdout and the exit code, and holds no rule.

mod agents;
mod arguments;
mod commands;
mod console;
mod exchange;
mod flags;
mod formats;
mod help;
mod hosts;
mod installation;
mod person;
mod progress;
mod review;
mod watch;

use crate::model::Report;
use crate::report::json;
use arguments::Cli;
pub use arguments::definition;
use clap::FromArgMatches;
use console::Console;
use flags::OutputFlags;
use formats::Format;
use std::ffi::OsString;
use std::process::ExitCode;

pub fn main() -> ExitCode {
    installation::prepare();
    let words = arguments::with_command(std::env::args_os().collect());
    let cli = match definition().try_get_matches_from(&words).and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => return ExitCode::from(refuse(&error, &words)),
    };
    let console = Console::new(&cli.output);
    let code = commands::dispatch(cli.command, &console).unwrap_or_else(|error| {
        let code = error.exit_code();
        console.fail(error);
        code
    });
    ExitCode::from(console.close(code))
}

/// Prints help, the version or a wrong call. A script that asked for JSON gets it even then.
fn refuse(error: &clap::Error, words: &[OsString]) -> u8 {
    let _ = error.print();
    let wants_json =
        words.iter().any(|word| word == "--format=json") || words.windows(2).any(|pair| pair == ["--format", "json"]);
    if wants_json && error.use_stderr() {
        let flags = OutputFlags {
            format: Format::Json,
            report: Vec::new(),
            color: clap::ColorChoice::Never,
            quiet: false,
            verbose: false,
        };
        let message = error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned();
        let diagnostics = crate::model::Error::Usage(message).into_diagnostics();
        Console::new(&flags).print(&json::render(&Report { diagnostics, ..Report::default() }));
    }
    if error.use_stderr() { 2 } else { 0 }
}
