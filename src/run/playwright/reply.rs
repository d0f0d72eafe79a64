//! What the driver answers. `script/protocol.d.ts` has the requests.

use crate::model::Fault;
use crate::model::text::{clip, squeeze};
use crate::run::secrets::Secrets;
use serde::Deserialize;
use serde_json::Value;

const MOST_NEAREST: usize = 5;
const LONGEST_NAME: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub id: u64,
    pub value: Value,
    pub failure: Option<Failure>,
    /// What was filled in password fields.
    pub passwords: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Failure {
    message: String,
    is_error: bool,
    hint: Option<String>,
    line: Option<usize>,
    excerpt: Option<(String, String)>,
    instead: Option<Instead>,
}

/// The names that the page has, where it lacks the wanted one.
#[derive(Deserialize)]
struct Instead {
    label: String,
    wanted: String,
    names: Vec<String>,
}

impl Failure {
    pub fn into_fault(self, secrets: &Secrets) -> Fault {
        let fault = if self.is_error { Fault::error(self.message) } else { Fault::failed(self.message) };
        let excerpts = self.excerpt.into_iter().chain(self.instead.map(|instead| instead.nearest(secrets)));
        let fault = Fault { hint: self.hint, line: self.line, ..fault };
        excerpts.fold(fault, |fault, (label, text)| fault.excerpt(&label, text))
    }
}

impl Instead {
    fn nearest(self, secrets: &Secrets) -> (String, String) {
        let shown = |mut name: String| {
            // A secret that is cut short would no longer be found.
            secrets.mask(&mut name);
            clip(&squeeze(&name), LONGEST_NAME)
        };
        let wanted = shown(self.wanted).to_lowercase();
        let mut names: Vec<String> = self.names.into_iter().map(shown).filter(|name| !name.is_empty()).collect();
        names.sort_by_cached_key(|name| {
            let lower = name.to_lowercase();
            let likeness = strsim::normalized_damerau_levenshtein(&lower, &wanted);
            (!lower.contains(&wanted), std::cmp::Reverse((likeness * 1000.0) as u32), name.clone())
        });
        names.dedup();
        names.truncate(MOST_NEAREST);
        (self.label, names.join("\n"))
    }
}
