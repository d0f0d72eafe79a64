//! A throwaway project, and the binary run in it.

pub use crate::child::*;
pub use crate::wording::*;
use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

pub const SPECRUN: &str = env!("CARGO_BIN_EXE_specrun");

/// For a child that builds specrun, waits for such a build, or runs all its specs.
pub const LONG_LIMIT: Duration = Duration::from_secs(1800);

/// What cargo prints for specrun's own package.
pub fn cargo(arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO"));
    // Inherited, these would make cargo build again.
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        command.env_remove(name);
    }
    finish_within(LONG_LIMIT, command.args(arguments).current_dir(env!("CARGO_MANIFEST_DIR")), "").exits(0).stdout
}

/// The binary of `tests/specs.rs`. It runs the specs of whichever folder `CARGO_MANIFEST_DIR` names.
pub fn harness() -> &'static str {
    static BINARY: LazyLock<String> = LazyLock::new(|| {
        let messages = cargo(&["test", "--no-run", "--test", "specs", "--message-format", "json"]);
        let mut messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let built = messages.find(|each| each["target"]["name"] == "specs" && each["executable"].is_string());
        built.unwrap()["executable"].as_str().unwrap().to_owned()
    });
    &BINARY
}

pub fn fence(info: &str, body: &str) -> String {
    format!("```{info}\n{body}\n```\n\n")
}

pub fn sh(body: &str) -> String {
    fence("sh criterion", body)
}

pub fn sh_with(keys: &str, body: &str) -> String {
    fence(&format!("sh criterion {keys}"), body)
}

pub fn console(body: &str) -> String {
    fence("console criterion", body)
}

pub fn yaml(body: &str) -> String {
    fence("yaml criterion", body)
}

/// Runs each spec, and compares its statuses (`"passed failed"`), or its errors (`"invalid: unknown-key"`).
#[track_caller]
pub fn check(cases: &[(String, &str)]) {
    let mut wrong = Vec::new();
    for (spec, expected) in cases {
        let ran = Project::with(spec).json(&["a.md"]);
        let errors = ran.diagnostics("error");
        let (got, code) = match errors.is_empty() {
            true => {
                (ran.each("status").join(" "), i32::from(expected.contains("failed") || expected.contains("error")))
            }
            false => (format!("invalid: {}", errors.join(" ")), 2),
        };
        if got != *expected || ran.code != code {
            wrong.push(format!("{spec}expected {expected}; got {got}, exit {}: {:?}", ran.code, ran.each("message")));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}

pub struct Project {
    outer: tempfile::TempDir,
    pub root: PathBuf,
}

impl Project {
    pub fn new() -> Self {
        let outer = tempfile::tempdir().unwrap();
        let root = outer.path().canonicalize().unwrap().join("it's a project");
        std::fs::create_dir(&root).unwrap();
        std::fs::create_dir(outer.path().join("tmp")).unwrap();
        Self { outer, root }
    }

    /// A project with this spec as `a.md`.
    pub fn with(spec: &str) -> Self {
        let project = Self::new();
        project.write("a.md", spec);
        project
    }

    /// A path beside the project.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.outer.path().join(name)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let file = self.root.join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, content).unwrap();
        self
    }

    pub fn write_program(&self, path: &str, text: &str) -> &Self {
        self.write(path, text);
        std::fs::set_permissions(self.root.join(path), std::fs::Permissions::from_mode(0o755)).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    /// A command in the project, with specrun on PATH and a temporary folder of its own.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let path = format!("{}:{}", Path::new(SPECRUN).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.root).env("TMPDIR", self.outside("tmp")).env("PATH", path);
        command.env_remove("CLICOLOR_FORCE").env_remove("GITHUB_ACTIONS");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        finish(&mut self.command(SPECRUN, arguments), "")
    }

    pub fn json(&self, arguments: &[&str]) -> Ran {
        self.run(&[arguments, &["--format", "json"]].concat())
    }

    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> Ran {
        self.run(arguments).exits(0)
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.text.contains(words), "no {words:?} in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON:\n{}", self.text))
    }

    /// One field of each entry in a list of the JSON report.
    pub fn field(&self, list: &str, field: &str) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.json()[list].as_array().unwrap().iter().map(|entry| text(&entry[field])).collect()
    }

    /// One field of each criterion.
    pub fn each(&self, field: &str) -> Vec<String> {
        self.field("criteria", field)
    }

    /// The codes of the diagnostics of one severity.
    pub fn diagnostics(&self, severity: &str) -> Vec<String> {
        let all = self.field("diagnostics", "code").into_iter().zip(self.field("diagnostics", "severity"));
        all.filter(|(_, own)| own == severity).map(|(code, _)| code).collect()
    }
}
