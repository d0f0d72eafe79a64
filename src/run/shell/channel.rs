//! The socket over which a shell reports, and is told to go on.

use super::message::ShellMessage;
use crate::sys::{Cancel, KILLED_STATUS, Process, Socket, Stop};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::time::Instant;

#[derive(Default)]
pub struct ControlChannel {
    socket: Option<Socket>,
    inbox: Vec<u8>,
}

impl ControlChannel {
    /// With the shell's end.
    pub fn new() -> io::Result<(Self, OwnedFd)> {
        let (ours, theirs) = Socket::pair()?;
        Ok((Self { socket: Some(ours), inbox: Vec::new() }, theirs.into()))
    }

    /// Whether it is open, and all on it has been read.
    pub fn is_clear(&self) -> bool {
        self.socket.is_some() && self.inbox.is_empty()
    }

    pub fn send(&mut self, bytes: &[u8]) {
        // A shell that has died is noticed by the next wait.
        let _ = self.socket.as_mut().map(|socket| socket.write_all(bytes));
    }

    /// The next report, or `None` once the shell has ended and all are read.
    pub fn next(
        &mut self,
        shell: &mut Process,
        deadline: Instant,
        cancel: &Cancel,
    ) -> Result<Option<ShellMessage>, Stop> {
        loop {
            while let Some(end) = memchr::memchr(b'\n', &self.inbox) {
                let line: Vec<u8> = self.inbox.drain(..=end).collect();
                let line = String::from_utf8_lossy(&line);
                if let Some(status) = line.strip_prefix("gone ").and_then(|status| status.trim().parse().ok()) {
                    shell.note_end(status);
                    return Ok(None);
                }
                if let Some(report) = ShellMessage::parse(&line) {
                    return Ok(Some(report));
                }
            }
            if !shell.wait_for(self.socket.as_ref().map(AsFd::as_fd), deadline, cancel)? {
                return Ok(None);
            }
            let mut bytes = [0; 4096];
            match self.socket.as_mut().map(|socket| socket.read(&mut bytes)) {
                Some(Ok(length @ 1..)) if self.inbox.len() < 1 << 20 => self.inbox.extend(&bytes[..length]),
                Some(Err(error)) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => {
                    self.socket = None;
                    // A warm bash that was killed cannot say how its fork ended.
                    shell.note_end(KILLED_STATUS);
                }
            }
        }
    }
}
