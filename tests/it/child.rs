//! Child processes under a time limit, so that one that hangs fails its test and not the whole suite.

use rustix::process::{Pid, Signal, kill_process};
use std::io::{Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Far more than any child needs on a busy machine.
const LIMIT: Duration = Duration::from_secs(180);

/// How long specrun has to end its own children after TERM.
const GRACE: Duration = Duration::from_secs(10);

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    /// stdout, then stderr.
    pub text: String,
}

/// Runs a command to its end, with this input.
#[track_caller]
pub fn finish(command: &mut Command, input: &str) -> Ran {
    finish_within(LIMIT, command, input)
}

#[track_caller]
pub fn finish_within(limit: Duration, command: &mut Command, input: &str) -> Ran {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.to_owned());
    // The program need not read its input.
    std::thread::spawn(move || drop(stdin.write_all(input.as_bytes())));
    let (out, err) = (Output::read(child.stdout.take().unwrap()), Output::read(child.stderr.take().unwrap()));
    let has_ended = holds_within(limit, || out.is_closed() && err.is_closed() && child.try_wait().unwrap().is_some());
    let (status, stdout) = (end(&mut child), out.text());
    let text = stdout.clone() + &err.text();
    assert!(has_ended, "{command:?} or its output did not end within {limit:?}. It printed:\n{text}");
    Ran { code: status.code().unwrap_or(-1), stdout, text }
}

/// Waits for a child that the test started itself.
#[track_caller]
pub fn wait_for(child: &mut Child) -> ExitStatus {
    let has_ended = holds_within(LIMIT, || child.try_wait().unwrap().is_some());
    let status = end(child);
    assert!(has_ended, "process {} did not end within {LIMIT:?}", child.id());
    status
}

pub fn holds_within(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > limit {
            return false;
        }
        std::thread::sleep((start.elapsed() / 20).clamp(Duration::from_micros(500), Duration::from_millis(20)));
    }
    true
}

/// Ends a child if it still runs. Until it is waited for, its id cannot pass to another process.
fn end(child: &mut Child) -> ExitStatus {
    if child.try_wait().unwrap().is_none() {
        kill_process(Pid::from_child(child), Signal::TERM).unwrap();
        if !holds_within(GRACE, || child.try_wait().unwrap().is_some()) {
            child.kill().unwrap();
        }
    }
    child.wait().unwrap()
}

/// What has come through a pipe so far, which a grandchild may hold open for ever.
struct Output {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Output {
    fn read(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&bytes);
        let reader = std::thread::spawn(move || {
            let mut chunk = [0; 65536];
            while let count @ 1.. = pipe.read(&mut chunk).unwrap() {
                shared.lock().unwrap().extend_from_slice(&chunk[..count]);
            }
        });
        Self { bytes, reader }
    }

    fn is_closed(&self) -> bool {
        self.reader.is_finished()
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }
}

#[test]
fn a_hung_child_is_ended_and_fails_its_test_with_its_output() {
    let hang = || finish_within(Duration::from_secs(2), Command::new("sh").args(["-c", "echo $$; exec sleep 600"]), "");
    let message = *std::panic::catch_unwind(hang).err().unwrap().downcast::<String>().unwrap();
    let id = message.split_once("did not end within 2s. It printed:\n").unwrap().1.trim().parse().unwrap();
    assert!(rustix::process::test_kill_process(Pid::from_raw(id).unwrap()).is_err(), "{message}");
}
