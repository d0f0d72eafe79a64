//! Work that is done once in a run, by the first test that needs it.

use super::options::Options;
use crate::model::text::digest;
use serde::{Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One result for each key. Whoever asks for a key that is being worked on waits for it.
pub struct Once<K, V>(Mutex<BTreeMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Once<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Ord, V: Clone> Once<K, V> {
    /// For a result that lives in this process, such as a running service.
    pub fn in_process(&self, key: K, work: impl FnOnce() -> V) -> V {
        let slot = Arc::clone(locked(&self.0).entry(key).or_default());
        slot.get_or_init(work).clone()
    }

    /// Under nextest each test is a process, and the first does the work for all.
    pub fn in_run(&self, key: K, options: &Options, work: impl Fn() -> V) -> V
    where
        K: std::fmt::Debug,
        V: Serialize + DeserializeOwned,
    {
        let meeting = options.prebuilt.as_ref().and_then(|prebuilt| prebuilt.shared_run.as_ref());
        let record = meeting
            .map(|(run, folder)| (run, folder.join(format!("specrun-once-{}", &digest(format!("{key:?}"))[..16]))));
        let from_any_process = || {
            let (run, record) = record?;
            let answer = crate::sys::files::once(&record, run, || serde_json::to_string(&work()).unwrap_or_default());
            serde_json::from_str(&answer.ok()?).ok()
        };
        self.in_process(key, || from_any_process().unwrap_or_else(&work))
    }

    /// Hands all the results over, to be ended.
    pub fn take_all(&self) -> Vec<V> {
        std::mem::take(&mut *locked(&self.0)).into_values().filter_map(|slot| slot.get().cloned()).collect()
    }
}
