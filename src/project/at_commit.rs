//! The files of a git commit, where the work tree's would be.

use super::tree::{Enter, Tree, is_markdown};
use crate::model::text::tidy;
use crate::model::{Result, SETTINGS_FILE};
use crate::tools::git::Git;
use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};

const MOST_LINKS: usize = 8;

pub struct AtCommit {
    git: Git,
    /// Each file's blob, and whether it is a link.
    blobs: BTreeMap<PathBuf, (String, bool)>,
    /// The blobs that discovery will want, fetched in one call.
    fetched: HashMap<String, Vec<u8>>,
}

impl AtCommit {
    /// With `for_discovery`, all the markdown is fetched at once.
    pub fn open(git: &Git, commit: &str, for_discovery: bool) -> Result<Self> {
        let listing = git.ask(&["ls-tree", "-r", "-z", "--full-tree", commit], b"")?;
        let entry = |row: &str| {
            let (about, name) = row.split_once('\t')?;
            let [mode, "blob", blob] = about.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some((git.top.join(name), (blob.to_owned(), mode == "120000")))
        };
        let blobs: BTreeMap<PathBuf, (String, bool)> =
            String::from_utf8_lossy(&listing).split('\0').filter_map(entry).collect();
        let is_wanted = |file: &Path| for_discovery && (is_markdown(file) || file.ends_with(SETTINGS_FILE));
        let wanted: String =
            blobs.iter().filter(|(file, _)| is_wanted(file)).map(|(_, (blob, _))| format!("{blob}\n")).collect();
        // If that is too much for one answer, each is fetched when it is read.
        let answer = if wanted.is_empty() {
            Vec::new()
        } else {
            git.ask(&["cat-file", "--batch"], wanted.as_bytes()).unwrap_or_default()
        };
        let mut rest = answer.as_slice();
        let next = || {
            let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)?);
            let [blob, _, size] = std::str::from_utf8(header).ok()?.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let (content, after) = after[1..].split_at_checked(size.parse().ok()?)?;
            rest = after.get(1..)?;
            Some((blob.to_owned(), content.to_vec()))
        };
        Ok(Self { git: git.clone(), blobs, fetched: std::iter::from_fn(next).collect() })
    }

    /// The path without the links on its way. None if they go round.
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let mut links =
                path.ancestors().filter_map(|link| Some((link, self.blobs.get(link).filter(|(_, is_link)| *is_link)?)));
            let Some((link, (blob, _))) = links.next() else { return Some(path) };
            let target = self.git.ask(&["cat-file", "blob", blob], b"").ok()?;
            path = tidy(&link.with_file_name(&*String::from_utf8_lossy(&target)).join(path.strip_prefix(link).ok()?));
        }
        None
    }

    fn content(&self, file: &Path) -> io::Result<Vec<u8>> {
        let file = self.resolve(file).ok_or_else(|| io::Error::other("too many links"))?;
        let (blob, _) = self.blobs.get(&file).ok_or(io::ErrorKind::NotFound)?;
        // With its filters, a file that git stores elsewhere reads as it does in a checkout.
        let path = format!("--path={}", crate::sys::files::relative(&file, &self.git.top));
        let fetch = || self.git.ask(&["cat-file", "--filters", &path, blob], b"");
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
