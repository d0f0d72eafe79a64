//! The files of a git commit, where the work tree's would be.

use super::tree::{Disk, Enter, Tree, is_markdown};
use crate::model::text::tidy;
use crate::model::{Error, MAX_ASSERTED_BYTES, Result, SETTINGS_FILE, content_digest};
use crate::tools::differences::Content;
use crate::tools::git::{Git, TreeEntry};
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const MOST_LINKS: usize = 8;

pub struct AtCommit {
    /// Each file, with the repository or submodule that has it.
    blobs: BTreeMap<PathBuf, (TreeEntry, Arc<Git>)>,
    /// The blobs that discovery will want, fetched in one call.
    fetched: HashMap<String, Vec<u8>>,
    /// Why git could not give a blob that the commit has.
    failure: OnceLock<String>,
}

/// The content of these blobs. If that is too much for one answer, each is fetched when it is read.
fn fetch_all<'a>(git: &Git, blobs: impl Iterator<Item = &'a TreeEntry>) -> HashMap<String, Vec<u8>> {
    let wanted: String = blobs.map(|blob| format!("{}\n", blob.object)).collect();
    let ask = || git.ask(&["cat-file", "--batch"], wanted.as_bytes()).unwrap_or_default();
    let answer = if wanted.is_empty() { Vec::new() } else { ask() };
    let mut rest = answer.as_slice();
    let next = || {
        let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)?);
        let [blob, _, size] = std::str::from_utf8(header).ok()?.split(' ').collect::<Vec<_>>()[..] else { return None };
        let (content, after) = after[1..].split_at_checked(size.parse().ok()?)?;
        rest = after.get(1..)?;
        Some((blob.to_owned(), content.to_vec()))
    };
    std::iter::from_fn(next).collect()
}

impl AtCommit {
    /// With `for_discovery`, all the markdown is fetched at once.
    pub fn open(git: &Git, commit: &str, for_discovery: bool) -> Result<Self> {
        let mut blobs = BTreeMap::new();
        for (part, commit) in git.with_submodules(commit)? {
            let (entries, part) = (part.entries(Some(&commit))?, Arc::new(part));
            let files = entries.into_iter().filter(|entry| !entry.is_submodule());
            blobs.extend(files.map(|entry| (entry.location.clone(), (entry, Arc::clone(&part)))));
        }
        let is_wanted = |file: &Path| for_discovery && (is_markdown(file) || file.ends_with(SETTINGS_FILE));
        let wanted = blobs.values().filter(|(entry, part)| part.top == git.top && is_wanted(&entry.location));
        let fetched = fetch_all(git, wanted.map(|(entry, _)| entry));
        Ok(Self { blobs, fetched, failure: OnceLock::new() })
    }

    /// Whether a file or a link is at this very path.
    pub fn has(&self, file: &Path) -> bool {
        self.blobs.contains_key(file)
    }

    /// The file or link at this very path.
    pub fn entry(&self, file: &Path) -> Result<Option<Content>> {
        let Some((entry, git)) = self.blobs.get(file) else { return Ok(None) };
        Ok(Some(match entry.is_link() {
            true => Content::Link(crate::sys::os_str(&self.ask(git, &["cat-file", "blob", &entry.object])?).into()),
            false => Content::File {
                bytes: self.content(file).map_err(|cause| Error::io("read from git", file, cause))?,
                is_executable: entry.mode == "100755",
            },
        }))
    }

    fn ask(&self, git: &Git, arguments: &[&str]) -> Result<Vec<u8>> {
        git.ask(arguments, b"").inspect_err(|cause| drop(self.failure.set(cause.to_string())))
    }

    /// The path without the links on its way. None if they go round.
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let mut links =
                path.ancestors().filter_map(|link| Some((link, self.blobs.get(link).filter(|(it, _)| it.is_link())?)));
            let Some((link, (entry, git))) = links.next() else { return Some(path) };
            let target = self.ask(git, &["cat-file", "blob", &entry.object]).ok()?;
            path = tidy(&link.with_file_name(&*String::from_utf8_lossy(&target)).join(path.strip_prefix(link).ok()?));
        }
        None
    }

    fn content(&self, file: &Path) -> io::Result<Vec<u8>> {
        let file = self.resolve(file).ok_or_else(|| io::Error::other("too many links"))?;
        let (TreeEntry { object: blob, .. }, git) = self.blobs.get(&file).ok_or(io::ErrorKind::NotFound)?;
        // With its filters, a file that git stores elsewhere reads as it does in a checkout.
        let path = format!("--path={}", crate::sys::files::relative(&file, &git.top));
        let fetch = || self.ask(git, &["cat-file", "--filters", &path, blob]);
        self.fetched.get(blob).cloned().map_or_else(fetch, Ok).map_err(|cause| io::Error::other(cause.to_string()))
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        self.blobs.range(folder.to_owned()..).map(|(file, _)| file).take_while(move |file| file.starts_with(folder))
    }
}

impl Tree for AtCommit {
    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let mut bytes = self.content(file)?;
        bytes.truncate(usize::try_from(limit).unwrap_or(usize::MAX));
        Ok(bytes)
    }

    fn digest(&self, file: &Path) -> io::Result<String> {
        let is_large = file.symlink_metadata().is_ok_and(|about| about.len() > MAX_ASSERTED_BYTES as u64);
        let Some((entry, git)) = self.blobs.get(file).filter(|_| is_large) else {
            return self.content(file).map(|bytes| content_digest(&bytes));
        };
        // That is more than git can hand over. Its own name for the content tells whether the file is still the same.
        let today = self.ask(git, &["hash-object", "--", &file.to_string_lossy()]);
        let is_same =
            today.map_err(|cause| io::Error::other(cause.to_string()))?.trim_ascii() == entry.object.as_bytes();
        if is_same { Disk.digest(file) } else { Ok(entry.object.clone()) }
    }

    fn confirm_all_read(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::Io(cause.clone())))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.resolve(path).is_some_and(|path| self.blobs.contains_key(&path))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.below(path).any(|file| file != path)
    }

    fn files(&self, folder: &Path, enter: Enter) -> io::Result<Vec<PathBuf>> {
        let mut entered: HashMap<&Path, bool> = HashMap::new();
        let is_reached =
            |file: &'_ Path| file.ancestors().skip(1).take_while(|above| *above != folder).all(|above| enter(above));
        Ok(self
            .below(folder)
            .filter(|file| *entered.entry(file.parent().unwrap_or(folder)).or_insert_with(|| is_reached(file)))
            .cloned()
            .collect())
    }
}
