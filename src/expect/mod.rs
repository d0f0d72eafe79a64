//! Compares output with what was expected. Nothing here reads a file.

mod alarms;
mod align;
mod echo;
mod ending;
mod expectations;
mod habits;
pub mod json;
mod lines;
mod lookalikes;
mod matcher;
mod mend;
mod output;
#[cfg(feature = "http")]
pub mod page_text;
mod parts;
mod pattern;
#[cfg(feature = "http")]
pub mod response;
#[cfg(feature = "http")]
pub mod response_mend;
#[cfg_attr(not(feature = "tty"), path = "no_screen.rs")]
mod screen;
mod stream;
mod summaries;
mod test_runners;

#[cfg(test)]
mod tests;

pub use alarms::{Alarm, alarms};
pub use echo::{Echo, Typed};
pub use expectations::{Observed, check_outputs};
pub use habits::habit_hint;
pub use mend::{NEXT_SCREEN, SCREEN, TRANSCRIPT, is_plain, is_transcript_syntax, regex_for};
pub use output::{Output, decode, ends_joined, normalize, stripped, without_colour};
pub use parts::{refuse_unfilled, regex_source};
pub use screen::Screen;
pub use stream::{Comparison, Whole, compare_literally, compare_wholes};
pub use test_runners::TestTally;

/// The variables that specrun set, for `${NAME}`.
pub type Variables = std::collections::BTreeMap<String, String>;
