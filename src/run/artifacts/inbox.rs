//! The folder that `$SPECRUN_ARTIFACTS` names.
//!
//! Any program that a criterion starts may write there, so it must exist; yet to make and remove a folder is a good part
//! of what a quick check costs. So a folder that was left untouched serves the next criterion.

use crate::run::once::locked;
use crate::sys::files::{Scratch, change_stamp};
use std::io;
use std::path::Path;
use std::sync::Mutex;

pub struct Inbox {
    folder: Scratch,
    stamp_when_new: String,
}

impl Inbox {
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The stamp tells of a folder that was replaced or locked, but its clock may be too coarse to tell of a new file.
    fn is_untouched(&self) -> bool {
        self.path().symlink_metadata().is_ok_and(|about| about.is_dir() && change_stamp(&about) == self.stamp_when_new)
            && self.path().read_dir().is_ok_and(|mut entries| entries.next().is_none())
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
        Ok(Inbox { stamp_when_new: change_stamp(&folder.path().metadata()?), folder })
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
