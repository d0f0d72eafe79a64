//! Claude Code runs a hook twice at once if both a plugin and the settings have it. Only the first call acts.
//!
//! The settings are not read to find that out, since a host may ignore them, and then no hook would hold the agent.

use crate::model::text::digest;
use crate::store::cache;
use crate::sys::{Cancel, Lock};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::time::{Duration, SystemTime};

/// The host starts both calls together, so an older one was about an earlier event with the same text.
const TOGETHER: Duration = Duration::from_secs(5);

/// One call of a hook.
#[derive(Deserialize, Serialize)]
pub struct Call {
    /// Only a digest, since an event quotes the conversation.
    event: String,
    /// The folder of the plugin that has the hook. It is empty for a hook in the settings.
    plugin: String,
    time: SystemTime,
}

impl Call {
    pub fn new(event: &str, plugin: String) -> Self {
        Self { event: digest(event), plugin, time: SystemTime::now() }
    }

    /// Whether the other hook has this event in hand. A call excuses at most one other, so one of the two always acts.
    pub(super) fn is_duplicate(&self, root: &Path, file: &str) -> bool {
        let name = format!("{}/{file}", root.display());
        let Ok(_lock) = Lock::take(&name, Duration::from_secs(1), &Cancel::on_request()) else {
            return false;
        };
        let is_duplicate = cache::read::<Self>(root, file).is_some_and(|first| {
            let apart = self.time.duration_since(first.time).unwrap_or_else(|earlier| earlier.duration());
            first.event == self.event && first.plugin != self.plugin && apart < TOGETHER
        });
        cache::write(root, file, &(!is_duplicate).then_some(self));
        is_duplicate
    }
}
