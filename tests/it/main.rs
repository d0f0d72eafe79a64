//! specrun from outside: the binary and the harness, in throwaway projects.

mod agents;
mod approve;
mod attest;
mod cases;
mod checks;
mod child;
mod cli;
mod diff;
mod discovery;
mod done;
mod edits;
mod examples;
mod exchange;
mod expectations;
mod fast_path;
mod format;
mod gaps;
mod gate;
mod harness;
mod html;
mod ids;
mod init;
mod kit;
mod layers;
mod ledger;
mod limits;
#[cfg(feature = "lsp")]
mod lsp;
mod manual;
#[cfg(feature = "mcp")]
mod mcp;
mod named;
mod pinned;
mod processes;
mod prove;
mod races;
mod repo;
mod reports;
mod scale;
mod schema;
mod services;
mod shell;
mod suggest;
mod supports;
mod update;
mod watch;
