//! The way from a child's stdout and stderr to specrun.

use super::{Capture, Terminal};
use crate::expect::TestTally;
use crate::model::TerminalSize;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsRawFd;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Streams {
    Apart,
    /// stderr goes where stdout goes, in the order of writing.
    Together,
    /// Both go to a new terminal, which is the child's controlling one. Its screen counts as stdout.
    Terminal(TerminalSize),
    /// As `Apart`, for a child that also controls a terminal, to which `Process::use_terminal` turns later.
    ApartWithSpareTerminal,
}

/// Those of stdout, then those of stderr.
pub struct Pipes {
    pub(super) readers: [Option<PipeReader>; 2],
    pub(super) writers: [PipeWriter; 2],
    pub(super) terminal: Option<Terminal>,
}

impl Pipes {
    pub fn new(streams: Streams) -> io::Result<Self> {
        let (terminal, (stdout, stdout_writer)) = match streams {
            Streams::Apart | Streams::Together | Streams::ApartWithSpareTerminal => (None, io::pipe()?),
            Streams::Terminal(size) => {
                Terminal::open(size).map(|(terminal, ours, theirs)| (Some(terminal), (ours.into(), theirs.into())))?
            }
        };
        let (stderr, stderr_writer) = match streams {
            Streams::Apart | Streams::ApartWithSpareTerminal => {
                io::pipe().map(|(reader, writer)| (Some(reader), writer))?
            }
            Streams::Together | Streams::Terminal(_) => (None, stdout_writer.try_clone()?),
        };
        Ok(Self { readers: [Some(stdout), stderr], writers: [stdout_writer, stderr_writer], terminal })
    }

    /// The shell redirections with which a process that runs already gets to write to them. It takes Linux.
    pub fn redirections(&self) -> Option<String> {
        // In a PID namespace, /proc may know this process by another number than its own.
        static OWN: LazyLock<Option<u32>> =
            LazyLock::new(|| std::fs::read_link("/proc/self").ok()?.to_str()?.parse().ok());
        let own = OWN.filter(|own| cfg!(target_os = "linux") && *own == std::process::id())?;
        let [stdout, stderr] = self.writers.each_ref().map(|pipe| format!("/proc/{own}/fd/{}", pipe.as_raw_fd()));
        Some(format!(">{stdout} 2>{}", if self.readers[1].is_some() { &stderr } else { "&1" }))
    }
}

#[derive(Default)]
pub(super) struct Stream {
    pub pipe: Option<PipeReader>,
    /// With one, `capture` has only what has scrolled off its screen.
    pub terminal: Option<Terminal>,
    pub capture: Capture,
    pub tally: TestTally,
}

impl Stream {
    pub fn of_new_terminal() -> io::Result<Self> {
        let (terminal, output, _) = Terminal::open(TerminalSize::DEFAULT)?;
        Ok(Self { pipe: Some(output.into()), terminal: Some(terminal), ..Self::default() })
    }

    /// Reads what has been written so far, and says how much that was. Nothing from a readable stream is its end.
    pub fn drain(&mut self) -> usize {
        if let Some(terminal) = &mut self.terminal {
            return terminal.drain(&mut self.capture, &mut self.tally).into();
        }
        let Some(pipe) = &mut self.pipe else { return 0 };
        let mut bytes = vec![0; rustix::io::ioctl_fionread(&*pipe).unwrap_or(0) as usize];
        if !bytes.is_empty() && pipe.read_exact(&mut bytes).is_ok() {
            self.capture.push(&bytes);
            self.tally.feed(&bytes);
        }
        bytes.len()
    }
}
