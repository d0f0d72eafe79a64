//! Starts a child in a session of its own, so that it cannot reach the terminal that specrun was started from.
//!
//! The standard library can do that only by way of `fork`, which is several times slower than `posix_spawn` once a
//! large suite is loaded.

use super::Environment;
use rustix::fs::{Mode, OFlags};
use rustix::process::{Pid, WaitOptions};
use std::cell::Cell;
use std::ffi::{CString, OsStr, c_char, c_int, c_short};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

#[cfg(not(target_vendor = "apple"))]
const NEW_SESSION: c_short = libc::POSIX_SPAWN_SETSID as c_short;
#[cfg(target_vendor = "apple")]
const NEW_SESSION: c_short = 0x400;

/// Whether this process has a controlling terminal, which its children would inherit.
pub fn is_at_terminal() -> bool {
    static IS: LazyLock<bool> = LazyLock::new(|| {
        let opened = rustix::fs::open("/dev/tty", OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty());
        !matches!(opened, Err(rustix::io::Errno::NXIO | rustix::io::Errno::NOENT))
    });
    *IS
}

pub struct SessionLeader {
    pub pid: Pid,
    status: Cell<Option<i32>>,
}

impl SessionLeader {
    /// `words` start with the program's name, and `streams` become its stdin, stdout and stderr.
    pub fn spawn(
        program: &Path,
        words: &[&OsStr],
        folder: &Path,
        environment: &Environment,
        streams: [BorrowedFd<'_>; 3],
    ) -> io::Result<Self> {
        let program = CString::new(std::path::absolute(program)?.as_os_str().as_bytes())?;
        let folder = CString::new(folder.as_os_str().as_bytes())?;
        let words = words.iter().map(|word| CString::new(word.as_bytes())).collect::<Result<Vec<_>, _>>()?;
        let variables =
            environment.iter().map(|(name, value)| CString::new([name.as_bytes(), b"=", value.as_bytes()].concat()));
        let variables = variables.collect::<Result<Vec<_>, _>>()?;
        let (argv, envp) = (pointers(&words), pointers(&variables));
        let (mut actions, mut attributes, mut signals) =
            (MaybeUninit::uninit(), MaybeUninit::uninit(), MaybeUninit::uninit());
        let (actions, attributes, signals) = (actions.as_mut_ptr(), attributes.as_mut_ptr(), signals.as_mut_ptr());
        let mut pid = 0;
        // SAFETY: each object is initialised before its use, stays in place, and is destroyed once. The strings and
        // the lists that point to them end in a null, and outlive the call.
        unsafe {
            checked(libc::posix_spawn_file_actions_init(actions))?;
            let spawned = checked(libc::posix_spawnattr_init(attributes)).and_then(|()| {
                let mut spawn = || {
                    for (number, stream) in (0..).zip(streams) {
                        checked(libc::posix_spawn_file_actions_adddup2(actions, stream.as_raw_fd(), number))?;
                    }
                    checked(libc::posix_spawn_file_actions_addchdir_np(actions, folder.as_ptr()))?;
                    // Rust programs ignore SIGPIPE, and their children must not.
                    libc::sigemptyset(signals);
                    libc::sigaddset(signals, libc::SIGPIPE);
                    checked(libc::posix_spawnattr_setsigdefault(attributes, signals))?;
                    checked(libc::posix_spawnattr_setflags(
                        attributes,
                        NEW_SESSION | libc::POSIX_SPAWN_SETSIGDEF as c_short,
                    ))?;
                    checked(libc::posix_spawn(
                        &mut pid,
                        program.as_ptr(),
                        actions,
                        attributes,
                        argv.as_ptr(),
                        envp.as_ptr(),
                    ))
                };
                let spawned = spawn();
                libc::posix_spawnattr_destroy(attributes);
                spawned
            });
            libc::posix_spawn_file_actions_destroy(actions);
            spawned?;
        }
        Ok(Self { pid: Pid::from_raw(pid).ok_or(io::ErrorKind::NotFound)?, status: Cell::new(None) })
    }

    /// The exit code, or 128 plus the signal, once it has ended.
    pub fn status(&self) -> Option<i32> {
        if self.status.get().is_none() {
            self.status.set(match rustix::process::waitpid(Some(self.pid), WaitOptions::NOHANG) {
                Ok(ended) => {
                    ended.and_then(|(_, how)| how.exit_status().or_else(|| Some(128 + how.terminating_signal()?)))
                }
                Err(_) => Some(255),
            });
        }
        self.status.get()
    }
}

fn pointers(texts: &[CString]) -> Vec<*mut c_char> {
    texts.iter().map(|text| text.as_ptr().cast_mut()).chain([std::ptr::null_mut()]).collect()
}

fn checked(code: c_int) -> io::Result<()> {
    if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
}
