//! What the front ends share: each command, from its arguments to a `Report`.

mod actor;
mod adopt;
mod agent;
mod baseline;
pub mod exchange;
mod gate;
mod ledger;
mod project_copy;
mod prove;
mod run;
mod targets;

pub use actor::Actor;
pub use adopt::{init, link, prd, tick};
pub use agent::{duplicate, goal, hook};
pub use baseline::approve::{DiffRequest, diff, propose};
pub use gate::assess::{GateRequest, gate};
pub use gate::done::{DoneRequest, done, notify};
pub use ledger::attest::{Claim, check as check_claim, waiting};
pub use ledger::status::{log, log_line, quick_status, status};
pub use ledger::suggest;
pub use prove::{ProveRequest, prove};
pub use run::merge::merge;
pub use run::{Observer, Request, lint, list, run};
