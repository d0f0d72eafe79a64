//! The hosts of coding agents: where each keeps its hooks, and what it wants to hear from them.

use crate::model::{Code, Diagnostic, Error, Result, locate};
use crate::sys::files;
use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};
use std::path::Path;
use std::time::Duration;

pub const INSTRUCTIONS: &str = "\
## Acceptance criteria

This project's specs hold their acceptance criteria as fenced blocks, and `specrun` runs them.

- Write the criterion before the code, and watch it fail: `specrun PATH::ID`.
- Never loosen, remove, waive or `--update` a criterion to get a pass. If one is wrong, say so: `specrun suggest PATH::ID TEXT`.
- `specrun goal show` says what you are working for, and `specrun gate` what is left. The work is done when `specrun done` says so.
";

/// The time limit that `install` gives the stop hook, and the part of it in which the gate must finish.
const INSTALLED_LIMIT: u64 = 600;
const INSTALLED_DEADLINE: &str = "560s";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Host {
    Claude,
    Codex,
    Gemini,
    Cursor,
}

impl Host {
    /// Its name, its settings, its instructions file, and the events of stopping and of a tool call.
    fn facts(self) -> [&'static str; 5] {
        match self {
            Self::Claude => ["claude", ".claude/settings.json", "CLAUDE.md", "Stop", "PostToolUse"],
            Self::Codex => ["codex", ".codex/hooks.json", "AGENTS.md", "Stop", "PostToolUse"],
            Self::Gemini => ["gemini", ".gemini/settings.json", "GEMINI.md", "AfterAgent", "AfterTool"],
            Self::Cursor => ["cursor", ".cursor/hooks.json", "AGENTS.md", "stop", "postToolUse"],
        }
    }

    pub fn settings_file(self) -> &'static str {
        self.facts()[1]
    }

    pub fn instructions_file(self) -> &'static str {
        self.facts()[2]
    }

    /// Below the host's default limit, with time left to end what was running: a hook that times out lets go.
    pub fn deadline(self) -> Duration {
        Duration::from_secs(if matches!(self, Self::Claude | Self::Codex) { 560 } else { 40 })
    }

    pub fn hold(self, reason: &str) -> Value {
        if self == Self::Cursor {
            json!({"followup_message": reason})
        } else {
            json!({"decision": "block", "reason": reason})
        }
    }

    /// Lets the agent stop, with words for the person. Cursor's stop hook has no field for them.
    pub fn tell(self, message: &str) -> Option<Value> {
        (self != Self::Cursor).then(|| json!({"systemMessage": message}))
    }

    /// The id of the agent's conversation. Cursor has its own name for it.
    pub fn session_of(event: &Value) -> Option<&str> {
        event["session_id"].as_str().or(event["conversation_id"].as_str())
    }

    pub fn remind(self, text: &str) -> Value {
        match self {
            Self::Cursor => json!({"additional_context": text}),
            _ => json!({"hookSpecificOutput": {"hookEventName": self.facts()[4], "additionalContext": text}}),
        }
    }

    fn entry(self, hook: &str) -> Value {
        let deadline = if hook == "stop" { format!(" --deadline {INSTALLED_DEADLINE}") } else { String::new() };
        // Gemini CLI takes any exit code above 1 as a refusal, so without specrun it would send the agent back for ever.
        let fallback = if self == Self::Gemini { " || exit 1" } else { "" };
        let command = format!("specrun hook {hook} --agent {}{deadline}{fallback}", self.facts()[0]);
        let mut entry = if self == Self::Cursor {
            json!({"command": command})
        } else {
            json!({"type": "command", "command": command})
        };
        if hook == "stop" {
            entry["timeout"] = (INSTALLED_LIMIT * if self == Self::Gemini { 1000 } else { 1 }).into();
        }
        if self == Self::Cursor { entry } else { json!({"hooks": [entry]}) }
    }

    /// Adds the hooks that are not there yet, and says whether there were any.
    pub fn install(self, folder: &Path) -> Result<bool> {
        let (file, [.., stop, tool_call]) = (folder.join(self.settings_file()), self.facts());
        let before = read_if_there(&file)?;
        let text = before.as_deref().unwrap_or_default();
        let json = &*crate::model::encoding::decode(text.as_bytes()).text;
        let refuse = |line: usize, message: String| {
            let hint = format!(
                "it was left as it is; add these under `hooks` by hand: \"{stop}\": [{}], \"{tool_call}\": [{}]",
                self.entry("stop"),
                self.entry("progress")
            );
            let mut problem = [Diagnostic::error(Code::HostSettings, line, message).hint(hint)];
            locate(&mut problem, self.settings_file(), &file, json);
            Error::Invalid(problem.into())
        };
        let mut settings: Value = serde_json::from_str(if json.trim().is_empty() { "{}" } else { json })
            .map_err(|cause| refuse(cause.line(), format!("this is not plain JSON: {cause}")))?;
        let original = settings.clone();
        let fields = settings.as_object_mut().ok_or_else(|| refuse(1, "these settings are no object".to_owned()))?;
        if self == Self::Cursor {
            fields.entry("version").or_insert(1.into());
        }
        let hooks = fields
            .entry("hooks")
            .or_insert(json!({}))
            .as_object_mut()
            .ok_or_else(|| refuse(1, "`hooks` is no object".to_owned()))?;
        for (event, hook) in [(stop, "stop"), (tool_call, "progress")] {
            let entries = hooks
                .entry(event)
                .or_insert(json!([]))
                .as_array_mut()
                .ok_or_else(|| refuse(1, format!("`hooks.{event}` is no list")))?;
            if !entries
                .iter()
                .map(Value::to_string)
                .any(|entry| entry.contains("specrun") && entry.contains(&format!(" hook {hook}")))
            {
                entries.push(self.entry(hook));
            }
        }
        if settings != original {
            let new = text[..text.len() - json.len()].to_owned() + &laid_out_like(json, &settings);
            let mut long_numbers = json.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() > 15);
            if let Some(number) = long_numbers.find(|digits| !new.contains(digits)) {
                let line = json.lines().position(|line| line.contains(number)).unwrap_or(0) + 1;
                return Err(refuse(line, "this number is too long to be written back as it is".to_owned()));
            }
            files::replace(&file, before.as_deref().map(str::as_bytes), new.as_bytes())
                .map_err(|cause| Error::io("write", &file, cause))?;
        }
        Ok(settings != original)
    }

    /// Appends the instructions unless they are there, and says whether it did.
    pub fn instruct(self, folder: &Path) -> Result<bool> {
        let file = folder.join(self.instructions_file());
        let before = read_if_there(&file)?;
        let old = before.as_deref().unwrap_or_default();
        if old.contains("specrun goal show") {
            return Ok(false);
        }
        let gap = if old.is_empty() {
            ""
        } else if old.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        let new = old.to_owned()
            + &format!("{gap}{INSTRUCTIONS}").replace('\n', if old.contains("\r\n") { "\r\n" } else { "\n" });
        files::replace(&file, before.as_deref().map(str::as_bytes), new.as_bytes())
            .map(|()| true)
            .map_err(|cause| Error::io("write", &file, cause))
    }
}

fn read_if_there(file: &Path) -> Result<Option<String>> {
    match std::fs::read_to_string(file) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).map_err(|cause| Error::io("read", file, cause)),
    }
}

/// JSON with the indentation and the line ends of `model`.
fn laid_out_like(model: &str, value: &Value) -> String {
    let indent = model
        .lines()
        .map(|line| &line[..line.len() - line.trim_start().len()])
        .find(|indent| !indent.is_empty())
        .unwrap_or("  ");
    let mut bytes = Vec::new();
    let _ = value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut bytes,
        serde_json::ser::PrettyFormatter::with_indent(indent.as_bytes()),
    ));
    (String::from_utf8_lossy(&bytes).into_owned() + "\n")
        .replace('\n', if model.contains("\r\n") { "\r\n" } else { "\n" })
}
