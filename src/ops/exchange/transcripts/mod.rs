//! `import` of the test files of cram, prysk and scrut.

mod cram;
mod cram_lines;
mod document;
mod options;
mod pieces;
mod regexes;
mod scrut;
mod scrut_config;
mod scrut_lines;
mod scrut_test;
mod setup;
mod write;

pub use document::Tool;
pub use options::ImportOptions;

use super::Exchanged;
use super::input::Input;
use crate::model::text::quote;
use crate::model::{Code, Diagnostic, Error, MAX_SPEC_BYTES, Result, SETTINGS_FILE, locate};
use crate::project::Workspace;
use crate::project::tree::{Disk, Tree};
use crate::sys::files::relative;
use setup::Surroundings;
use std::path::Path;

/// `None` if the file is in none of their formats, and so may be a rubric.
pub fn import(workspace: &Workspace, location: &Path, options: &ImportOptions) -> Result<Option<Exchanged>> {
    let extension = location.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    // Tests of encodings hold bytes that are no UTF-8, so this is not read as a spec is.
    let bytes = Disk.read(location, MAX_SPEC_BYTES + 1).unwrap_or_default();
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let (text, name) = (String::from_utf8_lossy(bytes), relative(location, &workspace.current));
    let is_cram_name = matches!(&*extension, "t" | "cram");
    let is_cram_file = match options.from {
        Some(Tool::Cram | Tool::Prysk) => true,
        _ => is_cram_name || !scrut::has_tests(&text),
    };
    let is_named = is_cram_name || matches!(&*extension, "md" | "markdown" | "scrut") || options.from.is_some();
    if !is_named && (extension == "json" || is_cram_file && cram::indent_of(&text).is_none()) {
        return Ok(None);
    }
    if !is_cram_file || bytes.is_empty() || bytes.len() as u64 >= MAX_SPEC_BYTES - 3 || bytes.starts_with(b"\xff\xfe") {
        // This says why a file cannot be read.
        Input::read(location, &workspace.current)?;
    }
    let refuse = |message: String, hint: &str| {
        let mut problems = vec![Diagnostic::error(Code::NotImported, 1, message).hint(hint)];
        locate(&mut problems, &name, location, &text);
        Error::Invalid(problems)
    };

    let root = workspace.project_of(location.parent().unwrap_or(location))?.root.clone();
    let settled = options.settle(is_cram_file, &text, &[&workspace.current, &root]);
    let mut document = if is_cram_file {
        cram::read(bytes, settled.indent.or_else(|| cram::indent_of(&text)).unwrap_or(2), settled.tool)
    } else {
        scrut::read(&text, location, &|file| {
            let text = std::fs::read_to_string(file).map_err(|cause| cause.to_string())?;
            Ok((relative(file, &workspace.current), text.trim_start_matches('\u{feff}').to_owned()))
        })
    };
    if document.blocks().next().is_none() || is_cram_file && cram::indent_of(&text).is_none() {
        let hint = "cram's commands start with two spaces and `$ `, and scrut's are in fences marked `scrut`";
        return Err(refuse("this file has no command to import".to_owned(), hint));
    }
    if !["sh", "dash", "bash"].iter().any(|known| Path::new(&settled.shell).ends_with(known)) {
        let message = format!("specrun runs the commands in bash, and not in `{}`", settled.shell);
        document.warn(1, message, "rewrite those that need that shell");
    }
    let surroundings = Surroundings {
        tool: settled.tool,
        is_cram_file,
        file_name: location.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        finds_folder: finds_folder(location, &root),
        shell: settled.shell,
        shell_options: settled.shell_options,
        keeps_environment: settled.keeps_environment,
    };
    let (spec, mut diagnostics) = write::spec(document, &surroundings)
        .map_err(|cause| refuse(format!("this gives no valid spec: {cause}"), "split the file to find the cause"))?;
    locate(&mut diagnostics, &name, location, &text);
    Ok(Some(Exchanged { text: spec, diagnostics }))
}

/// In a project, the spec may be saved anywhere. Where nothing marks a root, the root is wherever specrun is called,
/// so the spec's own folder has to stand in.
fn finds_folder(location: &Path, root: &Path) -> String {
    const BESIDE: &str = "TESTDIR=${SPECRUN_FILE%/*}";
    let below = location.parent().and_then(|folder| folder.strip_prefix(root).ok()).unwrap_or(Path::new(""));
    let is_marked = [SETTINGS_FILE, "Cargo.toml", ".git"].iter().any(|mark| root.join(mark).exists());
    let from_root = || format!("TESTDIR=$SPECRUN_ROOT/{}", quote(&below.to_string_lossy()));
    match (is_marked, below.as_os_str().is_empty()) {
        (true, true) => "TESTDIR=$SPECRUN_ROOT".to_owned(),
        (true, false) => from_root(),
        (false, true) => BESIDE.to_owned(),
        (false, false) => format!("{}\n[ -d \"$TESTDIR\" ] || {BESIDE}", from_root()),
    }
}
