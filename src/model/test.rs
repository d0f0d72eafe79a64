//! The unit that is listed, selected and run.

use super::{Case, Criterion, Outcome, Spec};
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Test {
    /// `PATH::ID`.
    pub name: String,
    pub id: String,
    pub root: Arc<Path>,
    pub spec: Arc<Spec>,
    pub criterion: Arc<Criterion>,
    /// Which of the criterion's cases it is.
    pub case: Option<usize>,
    /// The project's own command for a built-in check.
    pub command: Option<super::Script>,
    /// The outcome, where it is known without running anything.
    pub settled: Option<Outcome>,
    /// Whether the `pending` links before it in its chain are run.
    pub wakes_pending: bool,
}

impl Test {
    /// Its name in its own root, which is the same wherever specrun is called from. Records go by this.
    pub fn name_in_root(&self) -> String {
        format!("{}::{}", self.spec.path, self.id)
    }

    /// The same, less its case.
    pub fn criterion_name(&self) -> String {
        format!("{}::{}", self.spec.path, self.criterion.id)
    }

    pub fn case(&self) -> Option<&Case> {
        self.criterion.cases.get(self.case?)
    }

    /// The test itself, or one for each of its cases.
    pub fn with_cases(self) -> Vec<Self> {
        let row = |(index, case): (usize, &Case)| Self {
            name: format!("{}[{}]", self.name, case.name),
            id: format!("{}[{}]", self.id, case.name),
            case: Some(index),
            ..self.clone()
        };
        if self.criterion.cases.is_empty() {
            vec![self]
        } else {
            self.criterion.cases.iter().enumerate().map(row).collect()
        }
    }

    pub fn check_name(&self) -> &str {
        match (self.id.as_str(), &self.criterion.check) {
            ("invalid" | "gaps", _) => &self.id,
            (_, check) if self.criterion.options.uses.is_some() || check.builtin().is_some() => "use",
            (_, check) => self.criterion.reported_check.as_deref().unwrap_or(check.name()),
        }
    }

    pub fn measures_coverage(&self) -> bool {
        self.criterion.check.builtin() == Some(super::Builtin::Coverage)
    }

    /// Whether it stands for a problem of its whole file.
    pub fn is_synthetic(&self) -> bool {
        matches!(self.id.as_str(), "invalid" | "gaps")
    }
}
