//! One running driver script with its browser. Any number of threads can ask it things at once.

use super::installation::Installation;
use super::reply::Reply;
use crate::model::{Cause, Fault};
use crate::run::once::locked;
use crate::run::secrets::Secrets;
use crate::run::step::{Step, cannot};
use crate::sys::files::{Scratch, temporary_folder};
use crate::sys::{Cancel, Ending, Environment, Keep, Launch, Process, Socket, Stop};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const SCRIPT: [(&str, &str); 7] = [
    ("activity.mjs", include_str!("script/activity.mjs")),
    ("engine.mjs", include_str!("script/engine.mjs")),
    ("failure.mjs", include_str!("script/failure.mjs")),
    ("journey.mjs", include_str!("script/journey.mjs")),
    ("main.mjs", include_str!("script/main.mjs")),
    ("steps.mjs", include_str!("script/steps.mjs")),
    ("targets.mjs", include_str!("script/targets.mjs")),
];
const LAUNCH_TIME: Duration = Duration::from_secs(90);
/// A browser that answers nothing for this long hangs.
const PING_TIME: Duration = Duration::from_secs(8);
/// Chromium puts a socket in its temporary folder, and a socket's path has at most 104 bytes.
const LONGEST_FOLDER: usize = 30;

/// Who waits for the reply with each id. None once the driver has ended.
type Waiting = Arc<Mutex<Option<HashMap<u64, Sender<Reply>>>>>;

pub struct Driver {
    socket: Mutex<Socket>,
    waiting: Waiting,
    next_id: AtomicU64,
    stop: Cancel,
    /// It ends with the driver, and gives what that printed.
    listener: Mutex<Option<JoinHandle<String>>>,
    loss: OnceLock<Fault>,
    pub folder: Scratch,
}

impl Driver {
    pub fn start(found: &Installation, mut environment: Environment, is_headed: bool, cancel: &Cancel) -> Step<Self> {
        let parent = Some(temporary_folder()).filter(|path| path.as_os_str().len() <= LONGEST_FOLDER);
        let parent = parent.unwrap_or_else(|| PathBuf::from("/tmp"));
        let folder = Scratch::new_in(&parent).map_err(cannot("make a folder in", &parent))?;
        let home = folder.path();
        SCRIPT
            .iter()
            .try_for_each(|(name, text)| std::fs::write(home.join(name), text))
            .map_err(cannot("write in", home))?;
        environment.set("TMPDIR", home);
        let (socket, theirs) = Socket::pair().map_err(cannot("start", &found.node))?;
        let replies = socket.try_clone().map_err(cannot("start", &found.node))?;
        let launch = Launch::new(&found.node, &[home.join("main.mjs")], home, &environment);
        let mut process =
            Launch { stdin: Some(theirs.into()), ..launch }.start().map_err(cannot("start", &found.node))?;
        process.keep_output([Keep::Ends; 2]);
        process.recognise_by("TMPDIR", home);
        let (waiting, stop) = (Arc::new(Mutex::new(Some(HashMap::new()))), Cancel::on_request());
        let listener = std::thread::spawn({
            let (waiting, stop) = (Arc::clone(&waiting), stop.clone());
            move || listen(process, replies, &waiting, &stop)
        });
        let (socket, listener) = (Mutex::new(socket), Mutex::new(Some(listener)));
        let driver =
            Self { socket, waiting, next_id: AtomicU64::new(1), stop, listener, loss: OnceLock::new(), folder };
        driver.launch(found, is_headed, cancel).map_err(|fault| Fault { shared: true, ..*fault })?;
        Ok(driver)
    }

    fn launch(&self, found: &Installation, is_headed: bool, cancel: &Cancel) -> Step<()> {
        let fallback = found.fallback.as_ref().map(|path| path.to_string_lossy());
        let package = found.package.to_string_lossy();
        let request = json!({"do": "launch", "package": package, "fallback": fallback, "isHeaded": is_headed});
        let cause = match self.ask(request, Instant::now() + LAUNCH_TIME, cancel) {
            Ok(Some(Reply { value: Value::Bool(true), .. })) => return Ok(()),
            Ok(Some(Reply { failure: Some(failure), .. })) => failure.into_fault(&Secrets::default()),
            Ok(Some(_)) => {
                let fault = Fault::error(format!("no browser was found: run `{}`", found.installer));
                return Err(fault.hint("a Chromium or a Chrome on PATH will do too").into());
            }
            Ok(None) => Fault::error("Playwright ended").excerpt("output", self.end()),
            Err(Stop::Cancelled) => return Err(Cause::Interrupted.into()),
            Err(_) => Fault::error("it does not answer"),
        };
        let fault = Fault::error(format!("the browser did not start: {}", cause.message));
        let hint = is_headed.then(|| "`--headed` needs a display".to_owned());
        Err(Fault { hint, excerpts: cause.excerpts, ..fault }.into())
    }

    /// A number that no other request or journey of this driver has.
    pub fn new_id(&self) -> u64 {
        self.next_id.fetch_add(1, Ordering::Relaxed)
    }

    /// There is no reply from a driver that has ended.
    pub fn ask(&self, mut request: Value, deadline: Instant, cancel: &Cancel) -> Result<Option<Reply>, Stop> {
        let (id, (sender, receiver)) = (self.new_id(), mpsc::channel());
        request["id"] = id.into();
        let is_awaited = locked(&self.waiting).as_mut().map(|waiting| waiting.insert(id, sender)).is_some();
        if !is_awaited || locked(&self.socket).write_all(format!("{request}\n").as_bytes()).is_err() {
            return Ok(None);
        }
        loop {
            match receiver.recv_timeout(Cancel::PATIENCE) {
                Ok(reply) => return Ok(Some(reply)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(_) if cancel.is_set() => return Err(Stop::Cancelled),
                Err(_) if Instant::now() >= deadline => return Err(Stop::TimedOut),
                Err(_) => {}
            }
        }
    }

    pub fn is_running(&self) -> bool {
        !self.stop.is_set() && locked(&self.waiting).is_some()
    }

    /// Ends a browser that no longer answers, and says what became of it.
    pub fn check_health(&self, cancel: &Cancel) -> Step<()> {
        let what = match self.ask(json!({"do": "ping"}), Instant::now() + PING_TIME, cancel) {
            Ok(Some(Reply { failure: None, .. })) => return Ok(()),
            Err(Stop::Cancelled) => return Err(Cause::Interrupted.into()),
            Err(_) => "the browser hung, and was ended",
            Ok(_) => "the browser crashed",
        };
        Err(self.loss.get_or_init(|| Fault::error(what).excerpt("output", self.end())).clone().into())
    }

    /// Waits until it and its browser are gone, and gives what it printed.
    pub fn end(&self) -> String {
        self.stop.request();
        locked(&self.listener).take().and_then(|listener| listener.join().ok()).unwrap_or_default()
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.end();
    }
}

/// Hands each reply to whoever waits for it.
fn listen(mut process: Process, socket: Socket, waiting: &Waiting, stop: &Cancel) -> String {
    let (mut reader, mut line) = (BufReader::with_capacity(1 << 16, &socket), Vec::new());
    loop {
        if reader.buffer().is_empty() {
            match process.wait_for(Some(socket.as_fd()), Instant::now() + LAUNCH_TIME, stop) {
                Ok(true) => {}
                Err(Stop::TimedOut) => continue,
                _ => break,
            }
        }
        let bytes = match reader.fill_buf() {
            Ok(bytes) if !bytes.is_empty() => bytes,
            Err(cause) if cause.kind() == std::io::ErrorKind::Interrupted => continue,
            _ => break,
        };
        let length = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
        line.extend(&bytes[..length]);
        reader.consume(length);
        if line.ends_with(b"\n") {
            let Ok(reply) = serde_json::from_slice::<Reply>(&std::mem::take(&mut line)) else { break };
            let sender = locked(waiting).as_mut().and_then(|waiting| waiting.remove(&reply.id));
            if let Some(sender) = sender {
                let _ = sender.send(reply);
            }
        }
    }
    *locked(waiting) = None;
    // A browser has nothing to save, and is slow to close of its own accord.
    process.end_within(Ending::Family, Duration::ZERO);
    let [_, stderr] = process.take_output([Keep::Ends; 2]);
    stderr.excerpt()
}
