//! Forks a criterion's shell from a bash that runs already, which saves most of what a short script costs.
//!
//! A warm bash runs nothing of a spec itself, so no criterion can leave anything in it. It serves one fork at a time,
//! and the fork has the use of its socket until the warm bash reports the fork's end.

use super::channel::ControlChannel;
use super::context::ShellContext;
use super::message::ShellMessage;
use super::plain;
use super::program::{PRELUDE, Program, ascii_word};
use crate::run::once::locked;
use crate::sys::{Cancel, Keep, Launch, Pipes, Process, Streams};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The warm bash. It is one channel, so that bash's messages count lines as they do in a new shell.
///
/// - A line that is no length is a reply that the last fork did not live to read.
/// - `set -m` gives the fork a process group. It is off for `wait`, which would take a stopped fork for an ended one;
///   `wait -f` can spin for ever.
/// - A subshell dies of QUIT, until `trap -` has it ignore that as a new bash does.
const SERVER: &str = concat!(
    r#"((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) || exit; exec &>/dev/null; eval "$__a"; "#,
    r#"while read -r -u 98 __a; do [[ $__a == [1-9]* ]] || continue; set -m; ( set +m; BASH_SUBSHELL=0; trap - QUIT; "#,
    r#"read -r -u 98 -N $__a __b && eval "$__b" && __specrun_ask forked $BASHPID || builtin exit; "#,
    r#"eval "unset __a __b; $__b" ) & set +m; wait $!; echo gone $? >&98; done"#,
);
/// The oldest that `SERVER` accepts.
pub const WARM_VERSION: crate::parse::shell::BashVersion = (5, 1);
/// A longer request gains nothing, and a variable this long may be more than a program can be started with.
const LONGEST_REQUEST: usize = 32 << 10;
const PATIENCE: Duration = Duration::from_secs(10);

/// The warm shells of one run.
#[derive(Default)]
pub struct WarmShells {
    idle: Mutex<Vec<(Parent, ControlChannel)>>,
    /// A run of one criterion is quicker without them.
    was_asked: AtomicBool,
    has_failed: AtomicBool,
}

/// A warm bash. It ends when its channel is closed.
struct Parent {
    bash: PathBuf,
    process: Process,
}

/// A warm bash that is busy with a fork.
pub struct Loan {
    parent: Parent,
    home: Arc<WarmShells>,
}

impl WarmShells {
    /// None where a new bash is needed. Nothing of the program has run then.
    pub fn fork(
        self: &Arc<Self>,
        program: &Program,
        context: &ShellContext,
        streams: Streams,
    ) -> Option<(Process, ControlChannel, Loan)> {
        let is_wanted = self.was_asked.swap(true, Ordering::Relaxed) && !self.has_failed.load(Ordering::Relaxed);
        if !is_wanted
            || matches!(streams, Streams::Terminal(_))
            || plain::needs_own_shell(program)
            || !plain::starts_plainly(context)
            || plain::may_call_bare_script(program, context)
        {
            return None;
        }
        let pipes = Pipes::new(streams).ok()?;
        let request = request(program, context, &pipes)?;
        let forked = self.take(context).and_then(|(mut parent, mut channel)| {
            channel.send(format!("{}\n{request}", request.len()).as_bytes());
            // A fork that was asked for must not be lost sight of, so this wait is not cancelled.
            let (deadline, cancel) = (Instant::now() + PATIENCE, Cancel::on_request());
            // The last fork's background jobs may have had a last word.
            let mut reports = std::iter::from_fn(|| channel.next(&mut parent.process, deadline, &cancel).ok()?);
            let pid =
                reports.find_map(|report| if let ShellMessage::Forked(pid) = report { Some(pid) } else { None })?;
            let fork = Process::adopt(pid, pipes)?;
            // A warning at bash's start, as of a missing locale, is part of each criterion's output.
            let [warnings, _] = parent.process.take_output([Keep::Ends; 2]);
            warnings.bytes().is_empty().then(|| (fork, channel, Loan { parent, home: Arc::clone(self) }))
        });
        self.has_failed.fetch_or(forked.is_none(), Ordering::Relaxed);
        forked
    }

    fn take(&self, context: &ShellContext) -> Option<(Parent, ControlChannel)> {
        let mut idle = locked(&self.idle);
        if let Some(place) = idle.iter().rposition(|(parent, _)| parent.bash == context.bash) {
            return Some(idle.swap_remove(place));
        }
        drop(idle);
        let (mut environment, (channel, theirs)) = (context.environment.without_changes(), ControlChannel::new().ok()?);
        environment.set("__a", PRELUDE);
        let launch = Launch::new(&context.bash, &["--norc", "-c", SERVER, "bash"], Path::new("/"), &environment);
        let process = Launch { stdin: Some(theirs), streams: Streams::Together, ..launch }.start().ok()?;
        Some((Parent { bash: context.bash.clone(), process }, channel))
    }

    pub fn close(&self) {
        // With all channels closed first, they end side by side.
        let parents: Vec<Parent> = locked(&self.idle).drain(..).map(|(parent, _)| parent).collect();
        for mut parent in parents {
            let _ = parent.process.wait(Instant::now() + PATIENCE, &Cancel::default());
        }
    }
}

impl Loan {
    /// For when the fork and all in its group have ended, so that nothing of it can use the channel.
    pub fn give_back(self, channel: ControlChannel) {
        locked(&self.home.idle).push((self.parent, channel));
    }
}

/// The commands that make a fork what a new bash would be, and put the program in `__b`.
fn request(program: &Program, context: &ShellContext, pipes: &Pipes) -> Option<String> {
    // A new bash checks both, and corrects them.
    let (folder, old_folder) = (context.folder.as_os_str(), context.environment.get("OLDPWD").map(Path::new));
    if context.environment.get("PWD") != Some(folder) || old_folder.is_some_and(Path::is_relative) {
        return None;
    }
    let mut text = format!("cd {} && unset OLDPWD && export OLDPWD", ascii_word(folder));
    if let Some(old_folder) = old_folder.filter(|folder| folder.is_dir()) {
        let _ = write!(text, "={}", ascii_word(old_folder.as_os_str()));
    }
    for (name, value) in context.environment.changes() {
        let _ = write!(text, " {}={}", name.to_str().filter(|name| plain::can_be_set_late(name))?, ascii_word(value?));
    }
    let _ = write!(text, " && exec {} && __b={}", pipes.redirections()?, ascii_word(program.text().as_ref()));
    (text.len() <= LONGEST_REQUEST && !text.contains("\\x00")).then_some(text)
}
