//! What became of each step of a journey.

use std::time::Duration;

named_enum! {
    #[derive(Default)]
    pub enum StepStatus {
        Passed = "passed",
        Failed = "failed",
        #[default]
        NotReached = "not-reached",
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepOutcome {
    pub line: usize,
    pub text: String,
    pub status: StepStatus,
    pub duration: Duration,
    /// The names of those artifacts of the outcome that this step left.
    pub artifacts: Vec<String>,
}
