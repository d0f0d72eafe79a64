//! Processes, signals, locks and files: the only place that spawns.

mod ask;
mod cancel;
mod capture;
mod environment;
pub mod files;
mod lock;
mod os;
mod pipes;
mod process;
mod session;
mod table;
mod terminal;
mod watchdog;

pub use ask::{ask, ask_at_terminal};
pub use cancel::{Cancel, catch_signals, signal};
pub use capture::{Capture, Keep};
pub use environment::Environment;
pub use lock::{Lock, Port, is_listening};
pub use os::{KILLED_STATUS, Socket, descriptor_limit, os_str, use_built_in_lookups};
pub use pipes::{Pipes, Streams};
pub use process::{Ending, Launch, Process, Stop};
pub use terminal::{LONGEST_TYPED_LINE, Listening, Terminal};
pub use watchdog::Watchdog;

/// The time in UTC, as `YYYY-MM-DDTHH:MM:SS.ffffffZ`, which sorts as text.
pub fn now() -> String {
    format!("{:.6}", jiff::Timestamp::now())
}
