//! The machine's processes, to find those that left a criterion's process group.

use std::collections::HashSet;

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub pid: i32,
    pub parent: i32,
    pub group: i32,
}

/// Every process that still runs. Zombies are left out: where nothing reaps orphans, they stay for good.
pub fn running() -> Vec<Entry> {
    let entry = |pid: &str, fields: &str| {
        let mut fields = fields.split_whitespace();
        fields.next().filter(|state| !state.starts_with(['Z', 'X']))?;
        Some(Entry {
            pid: pid.parse().ok()?,
            parent: fields.next()?.parse().ok()?,
            group: fields.next()?.parse().ok()?,
        })
    };
    if cfg!(target_os = "linux") {
        let folders = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let read = |folder: std::fs::DirEntry| {
            let pid =
                folder.file_name().into_string().ok().filter(|name| name.starts_with(|c: char| c.is_ascii_digit()))?;
            let stat = std::fs::read(folder.path().join("stat")).ok()?;
            entry(&pid, String::from_utf8_lossy(&stat).rsplit_once(')')?.1)
        };
        folders.filter_map(read).collect()
    } else {
        let listed = duct::cmd("/bin/ps", ["-axo", "pid=,stat=,ppid=,pgid="]).stdin_null().stderr_null().read();
        let read = |line: &str| line.trim().split_once(' ').and_then(|(pid, fields)| entry(pid, fields));
        listed.unwrap_or_default().lines().filter_map(read).collect()
    }
}

/// The name of a process's program.
pub fn name_of(pid: i32) -> Option<String> {
    let name = if cfg!(target_os = "linux") {
        std::fs::read_to_string(format!("/proc/{pid}/comm")).ok()?
    } else {
        duct::cmd("/bin/ps", ["-o", "ucomm=", "-p", &pid.to_string()]).stdin_null().stderr_null().read().ok()?
    };
    Some(name.trim().to_owned())
}

/// The members of the group, those that `known` names or whose environment holds `mark`, and all below them.
pub fn family(group: i32, known: &HashSet<i32>, mark: Option<&[u8]>) -> HashSet<i32> {
    let all = running();
    // A daemon's parent is long gone, but it still has the environment that it was started with.
    let is_marked = |pid: i32| {
        mark.is_some_and(|mark| {
            std::fs::read(format!("/proc/{pid}/environ"))
                .is_ok_and(|all| all.split(|byte| *byte == 0).any(|entry| entry == mark))
        })
    };
    let mut family: HashSet<i32> = all
        .iter()
        .filter(|each| each.group == group || known.contains(&each.pid) || is_marked(each.pid))
        .map(|each| each.pid)
        .collect();
    loop {
        let size = family.len();
        for each in &all {
            if family.contains(&each.parent) {
                family.insert(each.pid);
            }
        }
        if family.len() == size {
            return family;
        }
    }
}
