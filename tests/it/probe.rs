//! A program for `fast_path.rs` to compile. It notes down all that it can see of how it was started.

// Rust's own `main` would ignore SIGPIPE first.
#![no_main]

use std::os::unix::process::parent_id;

unsafe extern "C" {
    safe fn getpgid(pid: i32) -> i32;
    safe fn kill(pid: u32, signal: i32) -> i32;
    safe fn raise(signal: i32) -> i32;
    safe fn signal(signal: i32, handler: usize) -> usize;
    safe fn fcntl(descriptor: i32, command: i32, ...) -> i32;
    safe fn umask(mask: u32) -> u32;
    fn sigprocmask(how: i32, new: *const u8, old: *mut u8) -> i32;
}

/// From the parent up to specrun.
fn ancestors() -> Vec<u32> {
    let top = std::env::var("TOP").unwrap().parse().unwrap();
    let parent = |pid: &u32| {
        let about = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
        about.rsplit(')').next()?.split(' ').nth(2)?.parse().ok().filter(|_| *pid != top)
    };
    std::iter::successors(Some(parent_id()), parent).collect()
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let words: Vec<String> = std::env::args().collect();
    match words[1].as_str() {
        "exit" => return words[2].parse().unwrap(),
        "raise" => return raise(words[2].parse().unwrap()),
        "signal" => return kill(parent_id(), words[2].parse().unwrap()),
        "orphan" => return if let [_, warm, _] = ancestors()[..] { kill(warm, 9) } else { 1 },
        "depth" => println!("{}", ancestors().len()),
        "say" => {
            println!("{}", words[2]);
            eprintln!("aside");
        }
        "hang" => {
            println!("waiting");
            loop {
                std::thread::park()
            }
        }
        name => std::fs::write(format!("{}/{name}", std::env::var("SPECRUN_ROOT").unwrap()), seen(&words)).unwrap(),
    }
    0
}

fn seen(words: &[String]) -> String {
    let leader = match getpgid(0) as u32 {
        group if group == std::process::id() => "itself",
        group if group == parent_id() => "its parent",
        _ => "another",
    };
    let mut seen = format!("{words:?} in {:?}\n", std::env::current_dir());
    seen += &format!("stdin {:?}\nled by {leader}\n", std::io::read_to_string(std::io::stdin()));
    seen += &format!("child of specrun {}\n", std::env::var("TOP") == Ok(parent_id().to_string()));
    seen += &format!("open {:?}\n", (0..256).filter(|each| fcntl(*each, 1) >= 0).collect::<Vec<_>>());
    seen += &format!("ignores {:?}\n", (1..32).filter(|each| signal(*each, 0) == 1).collect::<Vec<_>>());
    let mut mask = [0; 128];
    unsafe { sigprocmask(1, std::ptr::null(), mask.as_mut_ptr()) };
    seen += &format!("blocks {:?}\numask {}\n", &mask[..4], umask(0));
    let mut variables: Vec<_> = std::env::vars().filter(|(name, _)| name != "TOP" && name != "BASH_ENV").collect();
    variables.sort();
    seen += &variables.iter().map(|each| format!("{each:?}\n")).collect::<String>();
    seen.replace(&std::env::var("SPECRUN_TMP").unwrap(), "OWN")
        .replace(&std::env::var("SPECRUN_ARTIFACTS").unwrap(), "ARTIFACTS")
}
