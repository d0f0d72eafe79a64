//! A real host in a throwaway project. It runs only in namespaces of its own, where it can reach nothing but a mock model.

use crate::kit::*;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub const OBJECTIVE: &str = "Totals include tax";

/// Each run has a network to itself, so the port is always free.
const PORT: &str = "8080";

/// The namespace for processes ends whatever a host leaves running. `.ci/run` tries the same flags first.
const NAMESPACES: [&str; 5] = ["--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"];

/// Hosts keep sockets in /tmp whatever TMPDIR says, and must not meet those of the user's own sessions. So this prepares
/// a new /tmp at `$1`, with only the entries on the lines of `$2`, and runs the other arguments with it.
const HIDE_TMP: &str = r#"mkdir -p "$1"
mount -n -t tmpfs tmpfs "$1"
while read -r name; do
  if [ -n "$name" ]; then mkdir "$1/$name"; mount -n --bind "/tmp/$name" "$1/$name"; fi
done <<< "$2"
mount -n --move "$1" /tmp
cd "$PWD"
exec "${@:3}""#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    Claude,
    Codex,
    Gemini,
}

impl Host {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    /// A session without a terminal, in which the hooks are trusted and the model may use the shell and our tools.
    pub fn session(self) -> &'static str {
        match self {
            Self::Claude => "claude -p Work --allowedTools Bash,Skill,mcp__specrun,mcp__plugin_specrun_specrun",
            Self::Codex => "codex exec --trust --dangerously-bypass-hook-trust --sandbox workspace-write Work",
            Self::Gemini => "GEMINI_CLI_TRUST_WORKSPACE=true gemini --model gemini-2.5-pro --yolo -p Work",
        }
    }

    /// The model's reply that runs a command.
    pub fn shell(self, command: &str) -> Value {
        match self {
            Self::Claude => call("Bash", json!({"command": command})),
            Self::Codex => call("exec_command", json!({"cmd": command})),
            Self::Gemini => call("run_shell_command", json!({"command": command})),
        }
    }
}

pub fn call(tool: &str, arguments: Value) -> Value {
    json!({"tool": tool, "arguments": arguments})
}

pub struct Session {
    pub ran: Ran,
    /// What the host sent to the model, turn by turn.
    pub requests: Vec<Value>,
}

impl Session {
    /// The first turn at which the model was sent these words.
    pub fn first_told(&self, words: &str) -> Option<usize> {
        self.requests.iter().position(|request| request.to_string().contains(words))
    }

    #[track_caller]
    pub fn takes_turns(self, count: usize) -> Self {
        assert_eq!(self.requests.len(), count, "{}", self.ran.text);
        self
    }
}

pub struct Trial {
    pub host: Host,
    pub project: Project,
    pub has_specrun: bool,
}

impl Trial {
    /// A project whose one criterion fails until `total.txt` says 108, and a fresh home folder beside it.
    pub fn new(host: Host) -> Self {
        let project =
            Project::with(&format!("## REQ-1: The total includes tax\n\n{}", console("$ cat total.txt\n108")));
        project.write("total.txt", "100\n").commit("Start");
        let codex = format!(
            "model = 'mock'\nmodel_provider = 'mock'\nanalytics.enabled = false\nfeatures.plugins = false\n\
             [model_providers.mock]\nname = 'mock'\nbase_url = 'http://127.0.0.1:{PORT}'\nenv_key = 'OPENAI_API_KEY'\n"
        );
        let gemini = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": false},
        });
        project.write("../home/.codex/config.toml", codex).write("../home/.gemini/settings.json", gemini.to_string());
        Self { host, project, has_specrun: true }
    }

    pub fn install_hooks(&self) -> &Self {
        self.project.ok(&["hook", "install", "--agent", self.host.name()]);
        self
    }

    pub fn pin(&self) -> &Self {
        self.project.ok(&["goal", "set", "a.md", "--objective", OBJECTIVE]);
        self
    }

    /// The open goal, or null.
    pub fn goal(&self) -> Value {
        self.project.json(&["goal", "show"]).json()["goal"].take()
    }

    #[track_caller]
    pub fn work(&self, replies: &[Value]) -> Session {
        self.run(self.host.session(), replies)
    }

    /// Runs lines of shell that must succeed, while the model gives these replies. `$CHECKOUT` is specrun's own.
    #[track_caller]
    pub fn run(&self, lines: &str, replies: &[Value]) -> Session {
        let (checkout, log) = (env!("CARGO_MANIFEST_DIR"), self.project.outside("requests.jsonl"));
        let variables = [
            format!("PATH={}", self.path()),
            format!("HOME={}", self.project.outside("home").display()),
            format!("TMPDIR={}", self.project.outside("tmp").display()),
            format!("CHECKOUT={checkout}"),
            format!("ANTHROPIC_BASE_URL=http://127.0.0.1:{PORT}"),
            format!("GOOGLE_GEMINI_BASE_URL=http://127.0.0.1:{PORT}"),
        ];
        let mut command = self.project.command("unshare", &NAMESPACES);
        command.args(["bash", "-ec", HIDE_TMP, "bash"]).arg(self.project.outside("own-tmp")).arg(self.needed_in_tmp());
        command.args(["env", "-i"]).args(variables);
        command.args(["ANTHROPIC_API_KEY=dummy", "GEMINI_API_KEY=dummy", "OPENAI_API_KEY=dummy"]);
        // Without the second, Claude Code keeps the schemas of a server's tools from the model until it asks for them.
        command.args(["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ENABLE_TOOL_SEARCH=false"]);
        command.args(["python3", &format!("{checkout}/tests/it/hosts/mock_model.py"), PORT]);
        command.arg(json!(replies).to_string()).arg(&log).args(["bash", "-ec", lines]);
        let ran = finish(&mut command, "").exits(0);
        let requests = std::fs::read_to_string(log).unwrap();
        Session { ran, requests: requests.lines().map(|line| serde_json::from_str(line).unwrap()).collect() }
    }

    /// The entries of /tmp that hold the project, the checkout or a folder on PATH, one on each line.
    fn needed_in_tmp(&self) -> String {
        let path = self.path();
        let folders =
            std::env::split_paths(&path).chain([self.project.root.clone(), env!("CARGO_MANIFEST_DIR").into()]);
        let entry = |folder: PathBuf| {
            Some(folder.canonicalize().ok()?.strip_prefix("/tmp").ok()?.iter().next()?.to_str()?.to_owned() + "\n")
        };
        folders.filter_map(entry).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The PATH of the tests, with the specrun under test in front, or with none at all.
    fn path(&self) -> String {
        let mut folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
        if self.has_specrun {
            folders.insert(0, Path::new(SPECRUN).parent().unwrap().to_owned());
        } else {
            folders.retain(|folder| !folder.join("specrun").exists());
        }
        std::env::join_paths(folders).unwrap().into_string().unwrap()
    }
}
