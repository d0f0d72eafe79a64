//! Reads a `.t` file: each run of indented lines is a block, and any other line is prose.

use super::document::{Block, Document, Part, Step, Tool};
use super::pieces::{Expected, spell};
use super::{cram_lines, scrut_lines, setup};
use std::fmt::Write;

/// cram fails a test whose trap prints something as the shell ends.
const RUN_EXIT_TRAP: &str = concat!(
    r#"trap -p EXIT > "$SPECRUN_TMP/trap"; trap - EXIT; eval "set -- $(< "$SPECRUN_TMP/trap")""#,
    "\n",
    r#"(set +e; eval "${3-}"; exit 0) # the trap on EXIT must print nothing"#,
);

/// A command with what stands under it.
struct Entry<'a> {
    line: usize,
    command: Vec<u8>,
    output: Vec<(usize, &'a [u8])>,
}

struct Reader<'a> {
    tool: Tool,
    document: Document,
    /// The text of every command.
    commands: String,
    entries: Vec<Entry<'a>>,
    /// The steps that fail for lines that belong to no command.
    strays: Vec<Step>,
    last_exit: u8,
}

/// How far the file's commands are indented: by two spaces if any is, or else as the first.
pub fn indent_of(text: &str) -> Option<usize> {
    let indent = |line: &str| line.find("$ ").filter(|at| *at > 0 && line[..*at].bytes().all(|byte| byte == b' '));
    let mut indents = text.lines().filter_map(indent);
    indents.clone().find(|indent| *indent == 2).or(indents.next())
}

pub fn read(bytes: &[u8], indent: usize, tool: Tool) -> Document {
    let mut lines: Vec<&[u8]> = bytes.strip_suffix(b"\n").unwrap_or(bytes).split(|byte| *byte == b'\n').collect();
    // A carriage return at the end of some lines only is part of what they expect.
    if lines.len() > 1 && lines[..lines.len() - 1].iter().all(|line| line.ends_with(b"\r")) || lines.len() == 1 {
        lines.iter_mut().for_each(|line| *line = line.strip_suffix(b"\r").unwrap_or(line));
    }
    let margin = " ".repeat(indent);
    let inner = lines.iter().filter_map(|line| line.strip_prefix(margin.as_bytes()));
    let commands: Vec<&[u8]> = inner.filter(|line| line.starts_with(b"$ ") || line.starts_with(b"> ")).collect();
    let commands = String::from_utf8_lossy(&commands.join(&b'\n')).into_owned();
    let (document, entries, strays) = Default::default();
    let mut reader = Reader { tool, document, commands, entries, strays, last_exit: 0 };
    for (number, line) in (1..).zip(lines) {
        match line.strip_prefix(margin.as_bytes()) {
            Some(inner) => reader.add(number, inner),
            None => {
                reader.end_block();
                reader.document.parts.push(Part::Text(String::from_utf8_lossy(line).into_owned()));
            }
        }
    }
    reader.end_block();
    if tool != Tool::Scrut && reader.commands.lines().any(sets_exit_trap) {
        let steps = vec![Step::silent(RUN_EXIT_TRAP)];
        reader.document.parts.push(Part::Block(Block { keys: Vec::new(), steps }));
    }
    reader.document
}

impl<'a> Reader<'a> {
    fn add(&mut self, number: usize, line: &'a [u8]) {
        if let Some(command) = line.strip_prefix(b"$ ") {
            return self.entries.push(Entry { line: number, command: command.to_vec(), output: Vec::new() });
        }
        let tool = self.tool.name();
        let why = match (self.entries.last_mut(), line.strip_prefix(b"> ")) {
            (Some(entry), Some(more)) if entry.output.is_empty() => {
                return entry.command.extend([b"\n", more].concat());
            }
            (Some(_), Some(_)) if self.tool != Tool::Scrut => {
                format!("{tool} runs a `> ` line even after output, and the test then fails")
            }
            (Some(entry), _) => return entry.output.push((number, line)),
            // What editors leave behind checks nothing.
            (None, _) if line.trim_ascii().is_empty() => return,
            (None, _) => format!("this indented line stands under no command, so {tool} fails the test"),
        };
        let step = self.document.refuse(number, &why);
        self.strays.push(step);
        self.document.parts.push(Part::Text(String::from_utf8_lossy(line).into_owned()));
    }

    fn end_block(&mut self) {
        let mut steps = std::mem::take(&mut self.strays);
        for entry in std::mem::take(&mut self.entries) {
            self.convert(entry, &mut steps);
        }
        if !steps.is_empty() {
            self.document.parts.push(Part::Block(Block { keys: Vec::new(), steps }));
        }
    }

    fn convert(&mut self, mut entry: Entry<'_>, steps: &mut Vec<Step>) {
        let command = command_text(&entry.command);
        steps.extend(self.document.lead_in(entry.line, &command, self.last_exit));
        if ["exec >", "exec 1>", "exec &>"].iter().any(|start| command.starts_with(start)) {
            steps.push(self.document.refuse(entry.line, "a redirection of the shell's stdout hides all later output"));
        } else if command.starts_with("exec 2>") {
            let message = "a redirection of the shell's output ends with its criterion";
            self.document.warn(entry.line, message, "repeat it in each later criterion that needs it");
        }
        let exit = entry.output.last().and_then(|(_, line)| exit_on(line));
        entry.output.truncate(entry.output.len() - usize::from(exit.is_some()));
        let mut lines: Vec<Expected> = Vec::new();
        for (number, line) in &entry.output {
            let read = match self.tool {
                Tool::Scrut => scrut_lines::read(&String::from_utf8_lossy(line), true),
                Tool::Cram | Tool::Prysk => cram_lines::read(line, &|words| self.commands.contains(words)),
            };
            lines.push(read.unwrap_or_else(|why| {
                steps.push(self.document.refuse(*number, &why));
                scrut_lines::as_written(line)
            }));
        }
        if let (Some((number, _)), Some(last), None) = (entry.output.last(), lines.last(), exit)
            && last.regex().starts_with(r"\[")
            && regex::Regex::new(&format!("^{}$", last.regex())).is_ok_and(|regex| regex.is_match("[1]"))
        {
            let hint = "if it stands for an exit code, write `[exit N]` in the spec";
            self.document.warn(*number, "this pattern is taken for output, though it could match an exit code", hint);
        }
        if self.tool == Tool::Prysk {
            let folder = format!("${{SPECRUN_TMP}}/{}/tmp", setup::folder_name(self.tool));
            lines.iter_mut().for_each(|line| cram_lines::with_temporary_folder(line, &folder));
        }
        self.last_exit = exit.unwrap_or(0);
        steps.push(Step { command, output: spell(&cram_lines::joined(lines)), exit: self.last_exit });
    }
}

fn sets_exit_trap(line: &str) -> bool {
    let mut words = line.split([' ', ';']);
    words.any(|word| word == "trap") && words.any(|word| word == "EXIT" || word == "0")
}

/// They never write `[0]`, so that is output.
fn exit_on(line: &[u8]) -> Option<u8> {
    let code = std::str::from_utf8(line).ok()?.strip_prefix('[')?.strip_suffix(']')?;
    code.parse().ok().filter(|_| !code.starts_with(['0', '+']))
}

/// A command with bytes that markdown cannot hold is spelled out for `eval`.
fn command_text(command: &[u8]) -> String {
    if let Some(text) = std::str::from_utf8(command).ok().filter(|text| !text.contains(['\r', '\0'])) {
        return text.to_owned();
    }
    let mut text = String::from("eval $'");
    for byte in command {
        match byte {
            b'\\' | b'\'' => text.extend(['\\', char::from(*byte)]),
            b' '..=b'~' | b'\n' => text.push(char::from(*byte)),
            _ => _ = write!(text, "\\x{byte:02x}"),
        }
    }
    text + "'"
}
