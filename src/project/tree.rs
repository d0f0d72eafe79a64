//! Where a project's files come from, and how their bytes become text.

use crate::model::encoding::{Decoded, decode, encode_like};
use crate::model::{Code, ContentHasher, Diagnostic, MAX_SPEC_BYTES, content_digest};
use crate::sys::files::{is_closed, is_leftover};
use encoding_rs::{Encoding, UTF_8};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub fn is_markdown(file: &Path) -> bool {
    let extension = file.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
    ["md", "markdown", "mdown", "mkd", "mdx"].iter().any(|known| known.eq_ignore_ascii_case(extension))
        && !is_leftover(file)
}

/// A folder tree. Paths are absolute.
pub trait Tree: Send + Sync {
    /// At most `limit` bytes of a file.
    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>>;
    /// The `content_digest` of a file.
    fn digest(&self, file: &Path) -> io::Result<String> {
        self.read(file, u64::MAX - 1).map(|bytes| content_digest(&bytes))
    }
    /// Fails if a read has failed through no fault of the file, so that whatever was concluded from it is void.
    fn confirm_all_read(&self) -> crate::model::Result<()> {
        Ok(())
    }
    fn is_file(&self, path: &Path) -> bool;
    fn is_folder(&self, path: &Path) -> bool;
    /// The files below a folder that git does not ignore, without those in folders that `enter` refuses
    /// or that this user may not open.
    fn files(&self, folder: &Path, enter: Enter) -> io::Result<Vec<PathBuf>>;
}

pub type Enter = std::sync::Arc<dyn Fn(&Path) -> bool + Send + Sync>;

pub struct Disk;

/// A regular file, with its size. To open a pipe would wait for ever.
fn open(file: &Path) -> io::Result<(std::fs::File, u64)> {
    match file.metadata()? {
        about if about.is_file() => Ok((std::fs::File::open(file)?, about.len())),
        _ => Err(io::Error::other("it is no regular file")),
    }
}

pub fn hash(file: &Path) -> io::Result<ContentHasher> {
    let mut hasher = ContentHasher::default();
    io::copy(&mut io::BufReader::with_capacity(64 << 10, open(file)?.0), &mut hasher)?;
    Ok(hasher)
}

impl Tree for Disk {
    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let ((opened, size), mut bytes) = (open(file)?, Vec::new());
        // A file that is too large for memory is an error, and no abort.
        bytes.try_reserve_exact(size.min(limit) as usize + 1).map_err(io::Error::other)?;
        opened.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn digest(&self, file: &Path) -> io::Result<String> {
        hash(file).map(ContentHasher::finish)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn files(&self, folder: &Path, enter: Enter) -> io::Result<Vec<PathBuf>> {
        // Only the project's own ignore files count: a person's global ones would hide specs on one machine alone.
        let in_repository = crate::tools::git::top_of(folder).is_some();
        let walk = ignore::WalkBuilder::new(folder)
            .standard_filters(false)
            .git_ignore(true)
            .git_exclude(true)
            .parents(true)
            .require_git(in_repository)
            .filter_entry(move |entry| {
                let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                entry.file_name() != ".git" && (!is_folder || entry.depth() == 0 || enter(entry.path()))
            })
            .build();
        let mut files = Vec::new();
        for entry in walk {
            match entry {
                Ok(entry)
                    if entry
                        .file_type()
                        .is_some_and(|kind| kind.is_file() || kind.is_symlink() && !entry.path().is_dir()) =>
                {
                    files.push(entry.into_path());
                }
                Err(error) => match error.io_error().map(io::Error::kind) {
                    None | Some(io::ErrorKind::NotFound) => {}
                    Some(io::ErrorKind::PermissionDenied) if !is_closed(folder) => {}
                    Some(_) => return Err(io::Error::other(error)),
                },
                _ => {}
            }
        }
        Ok(files)
    }
}

pub struct Unreadable {
    pub problem: Box<Diagnostic>,
    /// Whether criteria may be lost with it.
    pub may_be_spec: bool,
}

/// A text file, with no BOM and with its line ends as they are.
pub fn read_text(tree: &dyn Tree, file: &Path) -> Result<String, Unreadable> {
    let bytes = tree.read(file, MAX_SPEC_BYTES + 1).map_err(|cause| Unreadable {
        problem: Box::new(Diagnostic::error(Code::Unreadable, 1, format!("cannot read this file: {cause}"))),
        may_be_spec: cause.kind() == io::ErrorKind::PermissionDenied,
    })?;
    let refuse = |code, offset: usize, message: &str, hint: &str, bytes: &[u8]| {
        let line = memchr::memchr_iter(b'\n', &bytes[..offset]).count() + 1;
        let letters: Vec<u8> = bytes.iter().filter(|byte| **byte != 0).map(u8::to_ascii_lowercase).collect();
        let holds = |line: &[u8], word: &str| memchr::memmem::find(line, word.as_bytes()).is_some();
        let may_be_spec = letters.split(|byte| *byte == b'\n').any(|line| {
            (holds(line, "```") || holds(line, "~~~")) && (holds(line, "crit") || holds(line, "covers="))
                || line.starts_with(b"specrun:")
                || holds(line, "<!--") && holds(line, "specrun")
                || line.starts_with(b"done-criteria:")
        });
        Unreadable { problem: Box::new(Diagnostic::error(code, line, message).hint(hint)), may_be_spec }
    };
    if bytes.len() as u64 > MAX_SPEC_BYTES {
        let whole = tree.read(file, 16 * MAX_SPEC_BYTES).unwrap_or(bytes);
        return Err(refuse(
            Code::TooLarge,
            0,
            "this file is larger than 16 MiB, the limit for a spec",
            "split it",
            &whole,
        ));
    }
    let Decoded { text, encoding, is_malformed } = decode(&bytes);
    // Text in a wider encoding can be well-formed here too, and its criteria would go unseen.
    let has_nul_line = text.trim_end_matches('\0').split('\n').any(|line| line.starts_with('\0'));
    let (offset, message, hint) = match (encoding == UTF_8, has_nul_line, is_malformed) {
        (_, false, false) => return Ok(text.into_owned()),
        (true, true, _) => (0, "this file is not UTF-8; it looks like UTF-16 with no BOM", "save it as UTF-8"),
        (true, ..) => (Encoding::utf8_valid_up_to(&bytes), "this line is not UTF-8", "save the file as UTF-8"),
        (false, ..) => (0, "this file is neither UTF-8 nor valid UTF-16", "save it as UTF-8"),
    };
    Err(refuse(Code::Encoding, offset, message, hint, &bytes))
}

/// A file's text as UTF-8, for a search. A file that is no text keeps its bytes.
pub fn searchable(file: &Path) -> io::Result<Vec<u8>> {
    let bytes = Disk.read(file, u64::MAX - 1)?;
    Ok(match decode(&bytes) {
        Decoded { is_malformed: false, text, .. } => text.into_owned().into(),
        _ => bytes[Encoding::for_bom(&bytes).map_or(0, |(_, length)| length)..].to_vec(),
    })
}

/// Writes `new` with the file's own encoding and BOM, if the file still holds `old`.
pub fn replace_text(file: &Path, old: &str, new: &str) -> io::Result<()> {
    let before = Disk.read(file, u64::MAX - 1)?;
    let after = encode_like(&before, old, new).ok_or_else(|| io::Error::other("it changed meanwhile"))?;
    crate::sys::files::replace(file, Some(&before), &after)
}
