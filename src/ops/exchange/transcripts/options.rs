//! How a test file was run: by the flags of `import`, or else by `.cramrc` or `.pryskrc`.

use super::document::Tool;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    pub from: Option<Tool>,
    pub shell: Option<String>,
    pub indent: Option<usize>,
}

pub struct Settled {
    pub tool: Tool,
    pub shell: String,
    pub shell_options: Option<String>,
    pub indent: Option<usize>,
    pub keeps_environment: bool,
}

impl ImportOptions {
    /// `folders` are those in which the tool may have been called.
    pub fn settle(&self, is_cram_file: bool, text: &str, folders: &[&Path]) -> Settled {
        let settings_of = |tool: Tool| {
            let read = |folder: &&Path| std::fs::read_to_string(folder.join(format!(".{}rc", tool.name()))).ok();
            folders.iter().find_map(read).map(|text| section(&text, tool.name()))
        };
        let tool = self.from.unwrap_or_else(|| match is_cram_file {
            false => Tool::Scrut,
            true if settings_of(Tool::Prysk).is_some() || is_for_prysk(text) => Tool::Prysk,
            true => Tool::Cram,
        });
        let settings = settings_of(tool).unwrap_or_default();
        let usual = if tool == Tool::Scrut { "/bin/bash" } else { "/bin/sh" };
        let is_on = |value: &String| matches!(&*value.to_lowercase(), "1" | "yes" | "true" | "on");
        Settled {
            tool,
            shell: self.shell.as_ref().or(settings.get("shell")).map_or(usual, String::as_str).to_owned(),
            shell_options: settings.get("shell-opts").filter(|options| !options.is_empty()).cloned(),
            indent: self
                .indent
                .or_else(|| settings.get("indent")?.parse().ok().filter(|indent| (1..=255).contains(indent))),
            keeps_environment: settings.get("preserve-env").is_some_and(is_on),
        }
    }
}

/// Only prysk sets `PRYSK_TEMP`, and writes `$TMPDIR` in the output of a command that does not quote it.
fn is_for_prysk(text: &str) -> bool {
    let inner = text.lines().filter(|line| line.starts_with(' ')).map(str::trim_start);
    let (commands, outputs): (Vec<&str>, Vec<&str>) = inner
        .filter(|line| line.contains("$TMPDIR"))
        .partition(|line| line.starts_with("$ ") || line.starts_with("> "));
    let may_print_it = |command: &&str| command.starts_with('>') || command.contains('\'') || command.contains("\\$");
    text.contains("PRYSK_TEMP") || !outputs.is_empty() && !commands.iter().any(may_print_it)
}

/// The keys of one section of an INI file.
fn section(text: &str, name: &str) -> BTreeMap<String, String> {
    let lines = text.lines().map(str::trim).skip_while(|line| *line != format!("[{name}]")).skip(1);
    let entries = lines.take_while(|line| !line.starts_with('[')).filter_map(|line| line.split_once(['=', ':']));
    entries.map(|(key, value)| (key.trim().to_lowercase().replace('_', "-"), value.trim().to_owned())).collect()
}
