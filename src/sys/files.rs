//! Files and folders that specrun makes.

use super::watchdog::{Watchdog, Watched};
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};

pub use std::os::unix::fs::symlink;

/// A private folder that goes away with its owner.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    /// None once it is to be kept, or where there is no watchdog.
    watched: Option<Watched>,
    is_kept: bool,
}

impl Scratch {
    /// A new folder in `parent`, which has no link in its path.
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        let make = |path: &Path| fs::DirBuilder::new().mode(0o700).create(path);
        let made =
            tempfile::Builder::new().prefix("specrun-").rand_bytes(10).disable_cleanup(true).make_in(parent, make)?;
        Ok(Self { path: made.path().to_owned(), watched: Watchdog::watch_folder(made.path()), is_kept: false })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn keep(&mut self) {
        (self.is_kept, self.watched) = (true, None);
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if !self.is_kept && fs::remove_dir(&self.path).is_err() && fs::remove_dir_all(&self.path).is_err() {
            unlock(&self.path);
            let _ = fs::remove_dir_all(&self.path);
        }
    }
}

/// Gives back the right to empty each folder, which a criterion may have taken away.
fn unlock(top: &Path) {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        if folder.symlink_metadata().is_ok_and(|about| about.is_dir()) {
            let _ = fs::set_permissions(&folder, fs::Permissions::from_mode(0o700));
            folders.extend(fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path()));
        }
    }
}

/// The system's temporary folder, as `pwd -P` would show it.
pub fn temporary_folder() -> PathBuf {
    let folder = std::env::temp_dir();
    folder.canonicalize().unwrap_or(folder)
}

/// Whether this is a lock of Emacs, or a file in which macOS keeps another file's attributes.
pub fn is_leftover(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    name.starts_with(b".#") || name.starts_with(b"._")
}

pub fn is_python_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

/// Whether this user may not list a folder, or not reach what it holds.
pub fn is_closed(folder: &Path) -> bool {
    use rustix::fs::Access;
    rustix::fs::access(folder, Access::READ_OK | Access::EXEC_OK) == Err(rustix::io::Errno::ACCESS)
}

pub fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|about| about.is_file() && about.mode() & 0o111 != 0)
}

/// The one permission that git records.
pub fn owner_may_execute(about: &fs::Metadata) -> bool {
    about.mode() & 0o100 != 0
}

/// A number that stays with a file or folder when it is moved, and that a copy does not share.
pub fn identity(about: &fs::Metadata) -> u64 {
    about.ino()
}

/// Differs after any write to a file, even one that sets its time back.
pub fn change_stamp(about: &fs::Metadata) -> String {
    format!("{} {} {} {}", about.ino(), about.len(), about.ctime(), about.ctime_nsec())
}

/// A temporary file with the permissions of any new file, to be moved into place.
pub fn draft_in(folder: &Path, prefix: &str) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().prefix(prefix).permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)
}

/// `path` as seen from `base`. Both are absolute.
pub fn relative(path: &Path, base: &Path) -> String {
    let shared = path.components().zip(base.components()).take_while(|(a, b)| a == b).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect::<PathBuf>().to_string_lossy().into_owned()
}

/// Does `work` once for all the processes that ask with the same `key`, and gives each its answer.
pub fn once(record: &Path, key: &str, work: impl FnOnce() -> String) -> io::Result<String> {
    const REMEMBERED: usize = 16;
    let mut file = File::options().read(true).write(true).create(true).truncate(false).open(record)?;
    // The holder's work has a time limit of its own, and the lock goes when the holder does.
    file.lock()?;
    let mut text = String::new();
    file.read_to_string(&mut text)?;
    let mut answers: Vec<(String, String)> = serde_json::from_str(&text).unwrap_or_default();
    if let Some((_, answer)) = answers.iter().find(|(known, _)| known == key) {
        return Ok(answer.clone());
    }
    let answer = work();
    answers.insert(0, (key.to_owned(), answer.clone()));
    // The report of a suite can be large, and each process reads them all.
    answers.truncate(if answer.len() > 1 << 20 { 2 } else { REMEMBERED });
    // Failing to remember costs only time.
    let _ = file.set_len(0).and_then(|()| file.rewind()).and_then(|()| file.write_all(&serde_json::to_vec(&answers)?));
    Ok(answer)
}

/// Writes a new file below `folder`. It follows no link, since one may lead out of the folder.
pub fn write_below(folder: &Path, path: &Path, bytes: &[u8], is_executable: bool) -> io::Result<()> {
    let file = folder.join(path);
    if path.ancestors().skip(1).any(|above| folder.join(above).is_symlink()) {
        return Err(io::Error::other("a folder on its way is a link"));
    }
    fs::create_dir_all(file.parent().unwrap_or(folder))?;
    let _ = fs::remove_file(&file);
    File::options()
        .write(true)
        .create_new(true)
        .mode(if is_executable { 0o777 } else { 0o666 })
        .open(file)?
        .write_all(bytes)
}

/// Whether `path`, or a folder on the way to it from `folder`, is a link.
pub fn has_link_below(folder: &Path, path: &Path) -> bool {
    path.ancestors().take_while(|above| !folder.starts_with(above)).any(Path::is_symlink)
}

/// Reads a regular file of at most `limit` bytes, to which no link leads from `folder`.
pub fn read_without_links(folder: &Path, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
    if has_link_below(folder, file) {
        return Err(io::Error::other("links are not followed"));
    }
    // Merely to open a device may act on it.
    let about = file.symlink_metadata()?;
    if !about.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    if about.len() <= limit {
        let opened = File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(file)?;
        opened.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if about.len().max(bytes.len() as u64) > limit { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

/// Copies what `wants` accepts of the content of `source` into `target`. Links stay links.
pub fn copy_folder(source: &Path, target: &Path, wants: &dyn Fn(&Path) -> bool) -> io::Result<()> {
    let mut folders = vec![(source.to_owned(), target.to_owned())];
    while let Some((from, to)) = folders.pop() {
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (kind, path, copy) = (entry.file_type()?, entry.path(), to.join(entry.file_name()));
            if !wants(&path) || (kind.is_dir() && target.starts_with(&path)) {
                continue;
            } else if kind.is_dir() {
                fs::create_dir(&copy)?;
                folders.push((path, copy));
            } else if kind.is_symlink() {
                symlink(fs::read_link(path)?, copy)?;
            } else if kind.is_file() {
                fs::copy(path, copy)?;
            }
        }
    }
    Ok(())
}

/// The start and the end of a log.
pub fn excerpt(log: &Path) -> String {
    let (mut capture, mut chunk) = (super::Capture::default(), vec![0; 64 << 10]);
    // A background child may still be writing.
    if let Ok(mut file) = File::open(log).and_then(|file| Ok(file.try_clone()?.take(file.metadata()?.len()))) {
        while let Ok(length @ 1..) = file.read(&mut chunk) {
            capture.push(&chunk[..length]);
        }
    }
    capture.excerpt()
}

/// Replaces a file in one step, unless it no longer holds `before` (none: it did not exist). A link to it stays one.
pub fn replace(file: &Path, before: Option<&[u8]>, bytes: &[u8]) -> io::Result<()> {
    let file = file.canonicalize().unwrap_or_else(|_| file.to_owned());
    let (folder, about) = (file.parent().unwrap_or(Path::new(".")), file.metadata().ok());
    if about.as_ref().is_some_and(|about| about.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    fs::create_dir_all(folder)?;
    let mut new = draft_in(folder, ".specrun-")?;
    if let Some(about) = about {
        // Only root may give a file away, and only root needs to.
        let _ = std::os::unix::fs::fchown(new.as_file(), Some(about.uid()), Some(about.gid()));
        new.as_file().set_permissions(about.permissions())?;
    }
    new.write_all(bytes)?;
    new.as_file().sync_all()?;
    if fs::read(&file).ok().as_deref() != before {
        return Err(io::Error::other("it changed meanwhile"));
    }
    new.persist(file).map(drop).map_err(|error| error.error)
}

/// Writes a file that another program will read. It is there whole or not at all, and never stays as it was.
pub fn publish(file: &Path, bytes: &[u8]) -> io::Result<()> {
    // To open a stream anew would empty the log that it goes to.
    match file.to_str().unwrap_or_default() {
        "/dev/stdout" | "/dev/fd/1" => return io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()),
        "/dev/stderr" | "/dev/fd/2" => return io::stderr().write_all(bytes),
        _ if file.starts_with("/dev/fd") => return File::options().append(true).open(file)?.write_all(bytes),
        _ => {}
    }
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let about = file.symlink_metadata().ok();
    // A link stays one, and a file with several names must keep them.
    let can_be_replaced = about.as_ref().is_none_or(|about| about.is_file() && about.nlink() == 1);
    let in_one_step = || {
        let mut new = draft_in(folder, ".specrun-")?;
        about.iter().try_for_each(|about| new.as_file().set_permissions(about.permissions()))?;
        new.write_all(bytes)?;
        new.persist(file).map(drop).map_err(|error| error.error)
    };
    let is_read_only = about.as_ref().is_some_and(|about| about.permissions().readonly());
    if can_be_replaced && !is_read_only && in_one_step().is_ok() {
        return Ok(());
    }
    // The folder may be closed to new files, and the file may be a mount of its own.
    let mut opened = File::create(file)?;
    opened.write_all(bytes).inspect_err(|_| {
        let _ = opened.set_len(0);
        let _ = can_be_replaced.then(|| fs::remove_file(file));
    })
}
