//! Cleans up after a specrun that is killed, and so cannot do that itself.
//!
//! A small shell waits for the end of a pipe that only this process holds. It then runs a list of what is left to end
//! and to remove. The list is a file that is kept up to date, so the shell does no work until then.

use crate::model::text::quote;
use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Its stdout is the list. A daemon that has left its group is known by the folder in its environment.
const SCRIPT: &str = r#"trap '' HUP INT TERM; exec 3<&1 >/dev/null; read -r _; list=$(cat <&3)
group() { kill -s "$signal" -- "-$1"; }
folder() {
  for found in $(grep -lzxF "SPECRUN_TMP=$1" /proc/[0-9]*/environ); do found=${found%/*}; kill -s "$signal" "${found##*/}"; done
}
each() { eval "$list"; }
signal=TERM; each; sleep 1; signal=KILL; each
group() { :; }
folder() { chmod -R u+rwx "$1"; rm -rf "$1" "$1.cycle"; }
each"#;

static CURRENT: Mutex<Weak<Watchdog>> = Mutex::new(Weak::new());

#[derive(Debug)]
pub struct Watchdog {
    shell: Child,
    list: File,
    lines: Mutex<Lines>,
}

#[derive(Debug, Default)]
struct Lines {
    by_number: BTreeMap<u64, String>,
    /// The length of the file.
    length: usize,
}

/// A line of the list, for as long as this lives. It is in braces, so that a line that was cut off does not run.
#[derive(Debug)]
pub struct Watched(Arc<Watchdog>, u64);

impl Watchdog {
    /// The one that runs, or a new one. It ends with its last holder. Work goes on without one if it cannot start.
    pub fn shared() -> Option<Arc<Self>> {
        let mut current = CURRENT.lock().unwrap_or_else(PoisonError::into_inner);
        current.upgrade().or_else(|| Self::start().ok().map(Arc::new).inspect(|new| *current = Arc::downgrade(new)))
    }

    fn start() -> io::Result<Self> {
        let (list, mut command) = (tempfile::tempfile()?, Command::new("/bin/sh"));
        command
            .args(["-c", SCRIPT, "specrun-watchdog"])
            .env_clear()
            .envs(std::env::var_os("PATH").map(|it| ("PATH", it)));
        command.current_dir("/").process_group(0).stdin(Stdio::piped()).stdout(list.try_clone()?).stderr(Stdio::null());
        Ok(Self { shell: command.spawn()?, list, lines: Mutex::default() })
    }

    pub fn watch_folder(folder: &Path) -> Option<Watched> {
        let line = format!("{{ folder {}; }}\n", quote(folder.to_str()?));
        Self::shared().map(|watchdog| watchdog.add(line))
    }

    /// A short call outside a run, as of git, is not worth a watchdog of its own.
    pub fn watch_group(group: i32) -> Option<Watched> {
        let current = CURRENT.lock().unwrap_or_else(PoisonError::into_inner).upgrade();
        current.map(|watchdog| watchdog.add(format!("{{ group {group}; }}\n")))
    }

    fn add(self: Arc<Self>, line: String) -> Watched {
        let number = self.change(|lines| {
            let number = lines.last_key_value().map_or(0, |(last, _)| last + 1);
            lines.insert(number, line);
            number
        });
        Watched(self, number)
    }

    fn change<T>(&self, edit: impl FnOnce(&mut BTreeMap<u64, String>) -> T) -> T {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        let answer = edit(&mut lines.by_number);
        // One write covers all of the last list, so that the file is whole whenever this process is killed.
        let mut text: Vec<u8> = lines.by_number.values().flat_map(|line| line.bytes()).collect();
        lines.length = lines.length.max(text.len());
        text.resize(lines.length, b' ');
        let _ = self.list.write_all_at(&text, 0).or_else(|_| self.list.set_len(0));
        answer
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.0.change(|lines| lines.remove(&self.1));
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.shell.kill().and_then(|()| self.shell.wait());
    }
}
