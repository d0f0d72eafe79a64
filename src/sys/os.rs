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

/// A static glibc would load the machine's modules for looking up names, such as mDNS. Those belong to another glibc,
/// and can crash it.
pub fn use_built_in_lookups() {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    {
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const libc::c_char, services: *const libc::c_char) -> libc::c_int;
        }
        for (database, services) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
            // SAFETY: both texts end with a zero, and glibc only reads them.
            unsafe { __nss_configure_lookup(database.as_ptr(), services.as_ptr()) };
        }
    }
}
