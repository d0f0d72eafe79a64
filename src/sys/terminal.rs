//! A pseudo-terminal for a child: its screen, and its keyboard.

use super::Capture;
use crate::expect::{Echo, Screen, TestTally};
use crate::model::TerminalSize;
use anstream::adapter::StripBytes;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, FdFlags};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{
    self, InputModes, LocalModes, OptionalActions, QueueSelector, SpecialCodeIndex, Termios, Winsize,
};
use std::ffi::{CString, OsStr};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

/// More than the system holds back for a terminal, so that this much reading gets all that was written before it.
const BUFFER_BYTES: usize = 128 << 10;
/// The system drops the end of a longer line.
pub const LONGEST_TYPED_LINE: usize = if cfg!(target_os = "linux") { 4000 } else { 1000 };

/// What shows that a program wants input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listening {
    /// It waits in a read of the terminal. Only Linux tells.
    Reads,
    /// It has asked for single keys, as line editors and pagers do.
    TakesKeys,
    Unknown,
}

pub struct Terminal {
    master: OwnedFd,
    /// The child's side, opened once more, so that it need not block as the child's does.
    input: OwnedFd,
    name: CString,
    screen: Screen,
    escapes: StripBytes,
    last_byte: u8,
    last_activity: Instant,
    is_frozen: bool,
    /// Its modes from before it was set aside.
    saved_modes: Option<Termios>,
}

fn set_size(terminal: &OwnedFd, size: TerminalSize) -> io::Result<()> {
    Ok(termios::tcsetwinsize(
        terminal,
        Winsize { ws_row: size.rows, ws_col: size.columns, ws_xpixel: 0, ws_ypixel: 0 },
    )?)
}

impl Terminal {
    /// With a descriptor that is readable when there is output, and the child's side.
    pub(super) fn open(size: TerminalSize) -> io::Result<(Self, OwnedFd, OwnedFd)> {
        let screen = Screen::new(size).ok_or(io::ErrorKind::Unsupported)?;
        // A child that another thread starts must not inherit it.
        #[cfg(target_os = "linux")]
        let flags = OpenptFlags::CLOEXEC;
        #[cfg(not(target_os = "linux"))]
        let flags = OpenptFlags::empty();
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | flags)
            .map_err(|cause| io::Error::other(format!("the system gives no terminal: {cause}")))?;
        rustix::io::fcntl_setfd(&master, FdFlags::CLOEXEC)?;
        pty::grantpt(&master)?;
        pty::unlockpt(&master)?;
        let name = pty::ptsname(&master, Vec::new())?;
        let open =
            |more| rustix::fs::open(&name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC | more, Mode::empty());
        let (theirs, input) = (open(OFlags::empty())?, open(OFlags::NONBLOCK)?);
        rustix::io::ioctl_fionbio(&master, true)?;
        set_size(&input, size)?;
        let mut modes = termios::tcgetattr(&input)?;
        modes.input_modes |= InputModes::IUTF8;
        termios::tcsetattr(&input, OptionalActions::Now, &modes)?;
        let (ours, escapes, last_activity) = (master.try_clone()?, StripBytes::new(), Instant::now());
        Ok((
            Self {
                master,
                input,
                name,
                screen,
                escapes,
                last_byte: 0,
                last_activity,
                is_frozen: false,
                saved_modes: None,
            },
            ours,
            theirs,
        ))
    }

    /// Nothing will be typed until `reset`, so a read is to find the end of its input at once.
    pub(super) fn set_aside(&mut self) -> io::Result<()> {
        let mut modes = termios::tcgetattr(&self.input)?;
        self.saved_modes.get_or_insert_with(|| modes.clone());
        modes.local_modes -= LocalModes::ICANON;
        (modes.special_codes[SpecialCodeIndex::VMIN], modes.special_codes[SpecialCodeIndex::VTIME]) = (0, 0);
        Ok(termios::tcsetattr(&self.input, OptionalActions::Now, &modes)?)
    }

    /// Makes it ready for use, with this size and an empty screen.
    pub(super) fn reset(&mut self, size: TerminalSize) -> io::Result<()> {
        if let Some(modes) = self.saved_modes.take() {
            termios::tcsetattr(&self.input, OptionalActions::Now, &modes)?;
        }
        self.screen = Screen::new(size).ok_or(io::ErrorKind::Unsupported)?;
        set_size(&self.input, size)
    }

    pub fn path(&self) -> &OsStr {
        super::os_str(self.name.as_bytes())
    }

    /// For `control`.
    pub(super) fn descriptor(&self) -> RawFd {
        self.input.as_raw_fd()
    }

    /// Makes a terminal the command's controlling one. No flag of `posix_spawn` does that on every system.
    pub(super) fn control(descriptor: RawFd, command: &mut std::process::Command) {
        // SAFETY: these are two system calls, which allocate nothing and take no lock. The terminal outlives the start.
        unsafe {
            command.pre_exec(move || {
                rustix::process::setsid()?;
                Ok(rustix::process::ioctl_tiocsctty(BorrowedFd::borrow_raw(descriptor))?)
            });
        }
    }

    /// Shows what has been written so far. What scrolls off goes to `capture`. False once no more can come.
    pub(super) fn drain(&mut self, capture: &mut Capture, tally: &mut TestTally) -> bool {
        let (mut buffer, mut total) = ([0; 4096], 0);
        while total < BUFFER_BYTES {
            let length = match rustix::io::read(&self.master, &mut buffer) {
                Ok(length @ 1..) => length,
                Err(Errno::INTR) => continue,
                Err(Errno::AGAIN) => break,
                _ => return false,
            };
            total += length;
            if !self.is_frozen {
                let (scrolled, replies) = self.screen.feed(&buffer[..length]);
                capture.push(scrolled.as_bytes());
                let _ = rustix::io::write(&self.master, replies.as_bytes());
                tally.feed(&self.as_lines(&buffer[..length]));
                self.last_activity = Instant::now();
            }
        }
        true
    }

    /// Output with no escapes, in which each redrawing of a line is a line.
    fn as_lines(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut lines = Vec::with_capacity(bytes.len());
        for byte in self.escapes.strip_next(bytes).flatten().copied() {
            match (std::mem::replace(&mut self.last_byte, byte), byte) {
                (b'\r', b'\r' | b'\n') => {}
                (_, b'\r') => lines.push(b'\n'),
                _ => lines.push(byte),
            }
        }
        lines
    }

    pub fn screen(&self) -> &Screen {
        &self.screen
    }

    /// Hands over what the screen shows. The next command gets an empty screen, and no input that was meant for this one.
    pub(super) fn take_screen(&mut self) -> String {
        let _ = termios::tcflush(&self.input, QueueSelector::IFlush);
        self.screen.take()
    }

    /// Keeps the screen as it is. A program that is told to end may clear what shows why it was stuck.
    pub fn freeze(&mut self) {
        self.is_frozen = true;
    }

    /// For how long nothing was printed or typed.
    pub fn quiet_time(&self) -> Duration {
        self.last_activity.elapsed()
    }

    /// How many typed bytes no program has read.
    pub fn unread(&self) -> usize {
        // Input reaches the child's side a moment after it is written, and a poll waits for that.
        let _ = rustix::event::poll(&mut [PollFd::new(&self.input, PollFlags::IN)], Some(&Timespec::default()));
        rustix::io::ioctl_fionread(&self.input).unwrap_or(0) as usize
    }

    fn modes(&self) -> LocalModes {
        termios::tcgetattr(&self.input).map_or(LocalModes::ICANON | LocalModes::ECHO, |modes| modes.local_modes)
    }

    pub fn listening(&self) -> Listening {
        // Linux lets one reader in at a time, so a read of no bytes is turned away just when another one waits.
        if cfg!(target_os = "linux") && rustix::io::read(&self.input, &mut [0u8; 0]) == Err(Errno::AGAIN) {
            Listening::Reads
        } else if self.modes().contains(LocalModes::ICANON) {
            Listening::Unknown
        } else {
            Listening::TakesKeys
        }
    }

    /// Types the text and Enter.
    pub fn type_line(&mut self, text: &str) -> Echo {
        let modes = self.modes();
        // The queue is empty and has room for the line. Were it lost all the same, the command would time out.
        let _ = rustix::io::write(&self.master, format!("{text}\r").as_bytes());
        self.last_activity = Instant::now();
        match (modes.contains(LocalModes::ECHO), modes.contains(LocalModes::ICANON)) {
            (true, _) => Echo::ByTerminal,
            (false, true) => Echo::Off,
            (false, false) => Echo::ByProgram,
        }
    }
}
