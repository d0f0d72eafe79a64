//! Installed packages in a copy: `node_modules`, Python environments and `vendor`.
//!
//! A link to the whole folder would run the original's code, since Node follows links and an editable install names
//! its source in full. It would also let an installer empty the user's folder. So the copy has folders and small files
//! of its own, and shares the large files, which hold most of the bytes, as hard links. To delete or replace one of
//! those leaves the original alone.

use crate::model::text::tidy;
use crate::sys::Cancel;
use crate::sys::files::{self, is_python_environment};
use regex::bytes::{Captures, Regex};
use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// The size from which a file is shared.
const LARGE: u64 = 64 << 10;

/// What tools keep in `node_modules` about the project's code.
const CACHES: [&str; 3] = [".cache", ".vite", ".vite-temp"];

pub fn holds_packages(folder: &Path) -> bool {
    (folder.ends_with("node_modules") && folder.is_dir()) || is_python_environment(folder)
}

/// The outermost folders of packages beside any of these files, or beside a folder above one.
pub fn beside(files: &[PathBuf], top: &Path) -> Vec<PathBuf> {
    let folders: BTreeSet<&Path> =
        files.iter().flat_map(|file| file.ancestors().skip(1)).filter(|folder| folder.starts_with(top)).collect();
    let is_ignored_vendor = |path: &Path| path.ends_with("vendor") && path.is_dir() && !folders.contains(path);
    let entries = folders.iter().flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten());
    let found: BTreeSet<PathBuf> = entries
        .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()))
        .map(|entry| entry.path())
        .filter(|path| holds_packages(path) || is_ignored_vendor(path))
        .collect();
    found.iter().filter(|path| !path.ancestors().skip(1).any(|above| found.contains(above))).cloned().collect()
}

/// Replaces the paths of some folders in a text.
struct Moves {
    pattern: Regex,
    pairs: Vec<(String, String)>,
}

impl Moves {
    /// The first pair that fits wins.
    fn new(pairs: &[(&Path, &Path)]) -> io::Result<Self> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let pairs: Vec<(String, String)> = pairs.iter().map(|(from, to)| (text(from), text(to))).collect();
        let any = pairs.iter().map(|(from, _)| regex::escape(from)).collect::<Vec<_>>().join("|");
        let pattern = Regex::new(&format!(r#"(?m)(^|[\s"'=:!(]|file://)({any})($|[\s"':/)])"#));
        Ok(Self { pattern: pattern.map_err(io::Error::other)?, pairs })
    }

    fn apply(&self, text: &[u8]) -> Vec<u8> {
        let moved = |found: &Captures| {
            let pair = self.pairs.iter().find(|(from, _)| from.as_bytes() == &found[2]);
            [&found[1], pair.map_or(&found[2], |(_, to)| to.as_bytes()), &found[3]].concat()
        };
        // One separator may end a path and begin the next.
        self.pattern.replace_all(&self.pattern.replace_all(text, moved), moved).into_owned()
    }
}

/// Whether installers write full paths into such a file: a launcher, or the hook of an editable install.
fn may_name_project(file: &Path) -> bool {
    let is_in = |name: &str| file.parent().is_some_and(|folder| folder.ends_with(name));
    is_in("bin") || is_in(".bin") || is_in("site-packages") || file.ends_with("direct_url.json")
}

/// Brings one folder of packages into a copy.
pub struct Transfer<'a> {
    /// With no link in its path.
    pub source: &'a Path,
    pub target: &'a Path,
    /// The top of the repository, and its copy.
    pub tops: (&'a Path, &'a Path),
    /// Where the copy has what the repository has at a path.
    pub counterpart: &'a (dyn Fn(&Path) -> Option<PathBuf> + Sync),
}

impl Transfer<'_> {
    pub fn run(&self) -> io::Result<()> {
        let (moves, failure) = (Moves::new(&[(self.source, self.target), self.tops])?, Mutex::new(None));
        let is_cache = |path: &Path| {
            CACHES.iter().any(|name| path.ends_with(name) && path.with_file_name("").ends_with("node_modules"))
        };
        let mut walk = ignore::WalkBuilder::new(self.source);
        walk.standard_filters(false).filter_entry(move |entry| !is_cache(entry.path())).build_parallel().run(|| {
            Box::new(|entry| match entry.map_err(io::Error::other).and_then(|entry| self.bring(entry.path(), &moves)) {
                Ok(()) if !Cancel::default().is_set() => ignore::WalkState::Continue,
                outcome => {
                    failure.lock().iter_mut().for_each(|failure| {
                        **failure = failure.take().or(outcome.as_ref().err().map(io::Error::to_string))
                    });
                    ignore::WalkState::Quit
                }
            })
        });
        failure.into_inner().unwrap_or_default().map_or(Ok(()), |cause| Err(io::Error::other(cause)))
    }

    fn place_of(&self, path: &Path) -> Option<PathBuf> {
        Some(tidy(&self.target.join(path.strip_prefix(self.source).ok()?)))
    }

    fn bring(&self, path: &Path, moves: &Moves) -> io::Result<()> {
        let (about, Some(copy)) = (path.symlink_metadata()?, self.place_of(path)) else { return Ok(()) };
        if about.is_dir() {
            fs::create_dir_all(copy)
        } else if about.is_symlink() {
            files::symlink(self.destination_of(path)?, copy)
        } else if about.is_file() {
            bring_file(path, &copy, &about, moves)
        } else {
            Ok(())
        }
    }

    /// A workspace's link must lead to the copy's package.
    fn destination_of(&self, link: &Path) -> io::Result<PathBuf> {
        let written = fs::read_link(link)?;
        let destination = tidy(&link.with_file_name(&written));
        // The interpreter may be installed in an ignored folder of the project.
        let is_python = link.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python"))
            && link.ancestors().nth(2).is_some_and(is_python_environment);
        Ok(match self.place_of(&destination) {
            Some(_) if written.is_relative() => written,
            Some(inside) => inside,
            None => (self.counterpart)(&destination).filter(|_| !is_python).unwrap_or(destination),
        })
    }
}

fn bring_file(file: &Path, copy: &Path, about: &Metadata, moves: &Moves) -> io::Result<()> {
    if may_name_project(file) && about.len() < 16 * LARGE {
        let text = fs::read(file)?;
        if let Some(moved) = (!text.contains(&0)).then(|| moves.apply(&text)).filter(|moved| *moved != text) {
            return fs::write(copy, moved).and_then(|()| fs::set_permissions(copy, about.permissions()));
        }
    }
    // `prisma generate` writes over its files in place. A link fails across file systems.
    let is_generated = || file.iter().any(|name| name == ".prisma");
    if about.len() >= LARGE && !is_generated() && fs::hard_link(file, copy).is_ok() {
        return Ok(());
    }
    fs::copy(file, copy)?;
    // Python would compile the file again if its time changed.
    if file.extension().is_some_and(|extension| extension == "py") {
        File::open(copy)?.set_modified(about.modified()?)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_moved() {
        let moves =
            Moves::new(&[("/envs/a".as_ref(), "/t/.venv".as_ref()), ("/w/shop".as_ref(), "/t".as_ref())]).unwrap();
        let check =
            |text: &str, expected: &str| assert_eq!(moves.apply(text.as_bytes()), expected.as_bytes(), "{text}");
        check("#!/envs/a/bin/python\n", "#!/t/.venv/bin/python\n");
        check("/w/shop\r\n/w/shop/src", "/t\r\n/t/src");
        check("{'shop': '/w/shop/src/shop'}", "{'shop': '/t/src/shop'}");
        check("\"file:///w/shop\"", "\"file:///t\"");
        check("NODE_PATH=/w/shop:/w/shop/a", "NODE_PATH=/t:/t/a");
        check("/w/shop-lib /x/w/shop /w/shop.old", "/w/shop-lib /x/w/shop /w/shop.old");
    }
}
