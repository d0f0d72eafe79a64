//! What the other layers need from Unix, under names that do not say so.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// Two connected ends come from `Socket::pair`.
pub use std::os::unix::net::UnixStream as Socket;

/// The status that a shell reports for a process that was killed.
pub const KILLED_STATUS: i32 = 128 + libc::SIGKILL;

/// A name as a program printed it. `OsStr::as_encoded_bytes` is the way back.
pub fn os_str(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}

/// How many files this process may have open.
pub fn descriptor_limit() -> u64 {
    rustix::process::getrlimit(rustix::process::Resource::Nofile).current.unwrap_or(u64::MAX)
}
