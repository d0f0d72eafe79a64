//! How a block in another language than the shell's is started.

use super::context::AttemptContext;
use super::step::Step;
use crate::model::text::quote;
use crate::model::{Interpreter, Script};
use crate::tools::git;
use std::path::Path;

/// These resolve an import from the file that holds it, and not from the working folder.
const JAVASCRIPT: [&str; 8] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

fn is_module(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("import ") || line.starts_with("export "))
}

fn extension(language: &str, text: &str) -> String {
    // The `type` in the project's package.json must not forbid what the block is written in.
    let requires = !is_module(text) && text.contains("require(");
    match language {
        "python" => "py".into(),
        "js" | "javascript" if is_module(text) && !text.contains("require(") => "mjs".into(),
        "js" | "javascript" => if requires { "cjs" } else { "js" }.into(),
        "ts" | "typescript" => if requires { "cts" } else { "ts" }.into(),
        _ => language.chars().filter(char::is_ascii_alphanumeric).collect(),
    }
}

impl AttemptContext {
    /// The shell text that runs a body: itself, or a call of its interpreter.
    pub fn script_for(&self, body: &Script, interpreter: Option<&Interpreter>) -> Step<Script> {
        let Some(Interpreter { language, command }) = interpreter else { return Ok(body.clone()) };
        let extension = extension(language, &body.text);
        // The built-in ones get blank lines on top, so that their tracebacks name the spec's lines.
        let padding = "\n".repeat(if command.is_none() { body.line - 1 } else { 0 });
        let file = self.write_own(&format!("block{}.{extension}", body.line), &(padding + &body.text))?;
        // Both find the project's modules from the working folder, and nothing may switch `assert` off.
        let text = match (command, language.as_str()) {
            (Some(command), _) if JAVASCRIPT.contains(&extension.as_str()) => {
                // The shell makes the mirror, since a setup may yet change the folder or add to it.
                let mirror = self.write_own("mirror.sh", include_str!("mirror.sh"))?;
                let root = Path::new(self.shell.environment.get("SPECRUN_ROOT").unwrap_or_default());
                let top = quote(&git::top_of(root).unwrap_or(root).to_string_lossy());
                format!(r#"{command} "$(PATH=$PATH:/usr/bin:/bin /bin/sh {mirror} {file} {top})""#)
            }
            (Some(command), _) => format!("{command} {file}"),
            (None, "python") => {
                format!(
                    r#"PYTHONPATH="$PWD${{PYTHONPATH:+:$PYTHONPATH}}" PYTHONOPTIMIZE= PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=1 python3 {file}"#
                )
            }
            (None, _) => {
                format!(
                    r#"node {}--eval "$(<{file})""#,
                    if is_module(&body.text) { "--input-type=module " } else { "" }
                )
            }
        };
        Ok(Script { text, line: body.line })
    }
}
