//! The folder that `$SPECRUN_ARTIFACTS` names.
//!
//! Any program that a criterion starts may write there, so it must exist; yet to make and remove a folder is a good part
//! of what a quick check costs. So a folder that was left untouched serves the next criterion.

use crate::run::once::locked;
use crate::sys::files::Scratch;
use std::fs::{File, Permissions};
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

/// The time of a new inbox is set back to this, which no other folder is likely to have. A new file then changes it,
/// however coarse the clock, so one call tells whether the folder is still empty.
const LONG_AGO: Duration = Duration::from_secs(987_654_322);

pub struct Inbox {
    folder: Scratch,
    permissions: Permissions,
}

impl Inbox {
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn is_untouched(&self) -> bool {
        self.path().symlink_metadata().is_ok_and(|about| {
            about.modified().is_ok_and(|time| time == SystemTime::UNIX_EPOCH + LONG_AGO)
                && about.permissions() == self.permissions
        })
    }
}

#[derive(Default)]
pub struct Inboxes(Mutex<Vec<Inbox>>);

impl Inboxes {
    pub fn take(&self, temporary: &Path) -> io::Result<Inbox> {
        if let Some(spare) = locked(&self.0).pop() {
            return Ok(spare);
        }
        let folder = Scratch::new_in(temporary)?;
        let opened = File::open(folder.path())?;
        // Where this fails, the folder merely serves no second criterion.
        let _ = opened.set_modified(SystemTime::UNIX_EPOCH + LONG_AGO);
        Ok(Inbox { permissions: opened.metadata()?.permissions(), folder })
    }

    /// Takes it back, or returns it if it was used.
    pub fn give_back(&self, inbox: Inbox) -> Option<Inbox> {
        if !inbox.is_untouched() {
            return Some(inbox);
        }
        locked(&self.0).push(inbox);
        None
    }

    pub fn close(&self) {
        locked(&self.0).clear();
    }
}
