//! The commands for work with a coding agent: `goal` and `hook`.

use super::console::Console;
use super::flags::Acting;
use super::hosts::{Host, INSTRUCTIONS};
use crate::model::{Result, encoding::decode};
use crate::ops::duplicate::Call;
use crate::ops::goal::{self, GoalRequest, Prepared};
use crate::ops::hook::{self, Session, Stop, Unmet};
use crate::project::Workspace;
use crate::report::style::View;
use crate::report::{self, lint};
use clap::{Args, Subcommand};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::io::{IsTerminal, Read, Write};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Debug, Subcommand)]
pub enum GoalCommand {
    /// Make a spec as it is now, or some commands, the goal
    Set {
        /// The spec
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        /// What the work is for, in a sentence
        #[arg(long, value_name = "TEXT")]
        objective: Option<String>,
        /// Commands that must pass, each in quotes; they need no spec
        #[arg(long, value_name = "COMMAND", num_args = 1..)]
        check: Vec<String>,
        /// Pin only these ids or statements, with what is below them
        #[arg(long, value_name = "ID", value_delimiter = ',')]
        covers: Vec<String>,
        #[command(flatten)]
        acting: Acting,
    },
    /// Show the open goal and what is left to do
    Show,
    /// Give up the open goal; only a person can do this
    Abandon {
        /// Why the goal is given up
        #[arg(long, value_name = "TEXT")]
        reason: String,
        #[command(flatten)]
        acting: Acting,
    },
}

#[derive(Debug, Args)]
pub struct HostFlag {
    /// The program that runs the agent
    #[arg(long, value_enum, default_value_t = Host::Claude)]
    agent: Host,
}

#[derive(Debug, Subcommand)]
pub enum HookCommand {
    /// Send the agent back to work while the gate says revise; its host calls this
    Stop {
        #[command(flatten)]
        host: HostFlag,
        /// How long the gate may take; keep it below the host's limit [default: 560s, or 40s for gemini and cursor]
        #[arg(long, value_name = "TIME", value_parser = crate::parse::duration)]
        deadline: Option<Duration>,
    },
    /// Remind the agent of the goal after ten tool calls without progress; its host calls this
    Progress(HostFlag),
    /// Add both hooks to the agent's settings in this project
    Install {
        #[command(flatten)]
        host: HostFlag,
        /// Also add a short text to the agent's instructions file
        #[arg(long)]
        instructions: bool,
    },
}

pub fn goal(workspace: &Workspace, command: GoalCommand, console: &Console) -> Result<u8> {
    match command {
        GoalCommand::Show => console.show(&goal::show(&workspace.current), |report, view| {
            report
                .notes
                .iter()
                .fold(report::goal::show(report, view), |text, note| format!("{text}\n{}\n", view.plain(note)))
        }),
        GoalCommand::Abandon { reason, acting } => {
            let acting = acting.as_person();
            let actor = acting.claimed()?;
            acting.confirm("Abandon the open goal")?;
            console.show_records(&[goal::abandon(&workspace.current, &reason, &actor)?], "The goal is abandoned.")
        }
        GoalCommand::Set { paths, objective, check, covers, acting } => {
            let acting = if goal::find(&workspace.current, true).is_some() { acting.as_person() } else { acting };
            let actor = acting.claimed()?;
            match goal::prepare(workspace, &GoalRequest { arguments: paths, objective, checks: check, covers }, &actor)?
            {
                Prepared::HasGaps(report) => console
                    .show(&report, |report, view| lint::render(report, view) + "A spec with gaps cannot be pinned.\n"),
                Prepared::Ready(history, goal) => {
                    let words = format!("Pinned: {}", goal.objective);
                    acting.confirm(if history.goal().is_some() { "Replace the open goal" } else { "Pin this goal" })?;
                    console.show_records(&[goal::pin(&history, goal, &actor)?], &words)
                }
            }
        }
    }
}

/// The host's event. One that is unreadable, or never comes, is an empty one.
fn read_event() -> Value {
    let (sender, receiver) = std::sync::mpsc::channel();
    if !std::io::stdin().is_terminal() {
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = std::io::stdin().read_to_end(&mut bytes);
            let _ = sender.send(serde_json::from_str(&decode(&bytes).text).unwrap_or_default());
        });
    }
    receiver.recv_timeout(Duration::from_secs(1)).unwrap_or_default()
}

/// Where the goal may be. The agent may have left the project's folder, and the host still knows it.
fn folders(event: &Value) -> Vec<PathBuf> {
    let from_host = ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR"]
        .into_iter()
        .filter_map(std::env::var_os)
        .map(PathBuf::from);
    let from_event = event["workspace_roots"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([&event["cwd"]])
        .filter_map(Value::as_str)
        .map(PathBuf::from);
    // Inside a criterion, the host's project is the one around it, and no business of this call.
    let is_nested = std::env::var_os("SPECRUN_TMP").is_some();
    let all = [PathBuf::from(".")].into_iter().chain(from_host.filter(|_| !is_nested)).chain(from_event);
    // They are mostly one folder, and each search that finds no goal walks the whole repository.
    let mut seen = BTreeSet::new();
    all.filter(|folder| seen.insert(folder.canonicalize().ok())).collect()
}

/// For an agent that the goal is not for, such as a reviewer.
fn is_hook_off() -> bool {
    std::env::var_os("SPECRUN_HOOK").is_some_and(|value| value == "off")
}

fn session(event: &Value) -> Session {
    Session::new(Host::session_of(event))
}

/// Only Claude Code calls a hook twice for one event. It tells a plugin's hook where the plugin is.
fn call(host: Host, event: &Value) -> Option<Call> {
    let plugin = std::env::var("CLAUDE_PLUGIN_ROOT").unwrap_or_default();
    (host == Host::Claude && Host::session_of(event).is_some()).then(|| Call::new(&event.to_string(), plugin))
}

fn stop(host: Host, deadline: Duration, view: &View) -> Option<Value> {
    crate::sys::catch_signals();
    let (event, log) = (read_event(), |text: &str| drop(writeln!(std::io::stderr(), "{text}")));
    let tell = |text: String| {
        log(&text);
        host.tell(&text)
    };
    // Cursor says so when it is the person who stopped the agent. It also runs the hooks that are Claude Code's.
    if matches!(host, Host::Cursor | Host::Claude) && event["status"] == "aborted" {
        return None;
    } else if is_hook_off() {
        return tell(report::goal::unchecked(&hook::open_objective(&folders(&event))?, view));
    }
    match hook::stop(&folders(&event), &session(&event), call(host, &event).as_ref(), deadline) {
        Stop::Held { objective, why: Unmet::Verdict(report) } => {
            Some(host.hold(&report::goal::revise(&objective, &report, view)))
        }
        Stop::Held { objective, why: Unmet::Trouble(problems) } => {
            Some(host.hold(&report::goal::trouble(&objective, &problems, view)))
        }
        Stop::Released { objective, why: Unmet::Verdict(report) } => {
            tell(report::goal::blocked(&objective, &report, view))
        }
        Stop::Released { objective, why: Unmet::Trouble(problems) } => {
            tell(report::goal::stuck(&objective, &problems, view))
        }
        Stop::Met { objective, report } => {
            let remarks = report::goal::remarks(&report, view);
            let (has_remarks, text) = (!remarks.is_empty(), report::goal::met(&objective, remarks, &report, view));
            log(&text);
            host.tell(&text).filter(|_| has_remarks)
        }
        Stop::NoGoal => None,
    }
}

fn progress(host: Host) -> Option<Value> {
    let event = read_event();
    if is_hook_off() {
        return None;
    }
    let goal = hook::progress(&folders(&event), &session(&event), call(host, &event).as_ref())?.goal??;
    Some(host.remind(&report::goal::reminder(&goal)))
}

pub fn hook(command: HookCommand, console: &Console) -> Result<u8> {
    let view = View { has_colour: false, ..console.view.clone() };
    let answer = match command {
        HookCommand::Install { host, instructions } => return install(host.agent, instructions, console),
        HookCommand::Progress(host) => progress(host.agent),
        HookCommand::Stop { host, deadline } => stop(host.agent, deadline.unwrap_or(host.agent.deadline()), &view),
    };
    // A hook always exits 0, even when nobody reads its answer.
    let _ = writeln!(std::io::stdout(), "{}", answer.unwrap_or(json!({})));
    Ok(0)
}

fn install(host: Host, instructs: bool, console: &Console) -> Result<u8> {
    let workspace = Workspace::on_disk(std::path::Path::new("."))?;
    // The host is started at the top of the repository, wherever the specs' root is.
    let root = workspace.project()?.root.to_path_buf();
    let folder = crate::tools::git::Git::at(&root).map_or(root, |git| git.top);
    let (settings, instructions) = (console.view.path(&folder.join(host.settings_file())), host.instructions_file());
    let mut words = if host.install(&folder)? {
        format!("Added the stop and progress hooks to {settings}.\n")
    } else {
        format!("{settings} has both hooks already.\n")
    };
    words.extend(super::installation::why_hooks_may_be_lost(&folder).map(|reason| reason + "\n"));
    words += match host {
        Host::Codex => "Codex skips a hook until you trust it: run `/hooks` there.\n",
        Host::Gemini => {
            "Gemini CLI runs no hook in a folder that is not trusted: run `/permissions` there to trust it.\n"
        }
        Host::Claude | Host::Cursor => "",
    };
    words += &match instructs {
        true if host.instruct(&folder)? => format!("Added the instructions to {instructions}."),
        true => format!("{instructions} has the instructions already."),
        false => format!("\n`--instructions` adds this to {instructions}:\n\n{INSTRUCTIONS}"),
    };
    console.show_records(&[], &words)
}
