//! How a test ended.

named_enum! {
    #[derive(Default)]
    pub enum Status {
        Passed = "passed",
        Failed = "failed",
        /// It could not be checked. The default, so that an outcome left unfinished is red.
        #[default]
        Error = "error",
        Pending = "pending",
        Skipped = "skipped",
        Manual = "manual",
    }
}

impl Status {
    pub fn is_red(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}
