//! When a criterion may do without a new bash of its own. In doubt it may not.

use super::context::ShellContext;
use super::program::Program;
use crate::model::text::{is_variable, names_in};
use crate::parse::shell::Statement;
use std::collections::HashSet;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

type Words = LazyLock<HashSet<&'static str>>;

fn words(text: &'static str) -> HashSet<&'static str> {
    text.split_whitespace().collect()
}

/// The builtins that do the same in a subshell, and show nothing of the shell itself.
static HARMLESS: Words =
    Words::new(|| words(": [ break cd continue echo exit export false local printf pwd read return test true unset"));
/// The other builtins, and the reserved words.
static BASHS_OWN: Words = Words::new(|| {
    words(
        ". alias bg bind builtin caller case command compgen complete compopt coproc declare dirs disown do done elif else
        enable esac eval exec fc fg fi for function getopts hash help history if in jobs kill let logout mapfile popd
        pushd readarray readonly select set shift shopt source suspend then time times trap type typeset ulimit umask
        unalias until wait while",
    )
});
/// These run a spec's own code or look at processes. As a group's leader, `setsid` would even leave its command behind
/// and pass.
static PRYING: Words = Words::new(|| {
    words(
        "sh bash dash zsh ksh busybox python perl ruby node php env printenv setsid nohup nice timeout ps pgrep pkill
        pidof killall pstree stdbuf",
    )
});
/// bash acts on these at its start, or passes them on changed.
static READ_AT_START: Words = Words::new(|| {
    words(
        "ENV IFS OPTERR OPTIND POSIXLY_CORRECT POSIX_PEDANTIC PS1 PS2 PS4 SHELLOPTS EXECIGNORE PPID UID EUID RANDOM
        SRANDOM SECONDS LINENO HISTCMD GROUPS DIRSTACK FUNCNAME COMP_WORDBREAKS EPOCHSECONDS EPOCHREALTIME TMOUT
        FUNCNEST LD_AUDIT LD_PRELOAD",
    )
});
/// To assign one of these is not the same as to inherit it.
static ACTS_WHEN_SET: Words = Words::new(|| {
    words(
        "_ GLOBIGNORE GLOBSORT HISTFILE HISTFILESIZE HISTSIZE IGNOREEOF ignoreeof LANG LANGUAGE LOCPATH OLDPWD
        PIPESTATUS SHLVL TERM TEXTDOMAIN TEXTDOMAINDIR TZ TZDIR GCONV_PATH GLIBC_TUNABLES",
    )
});

pub fn is_builtin(name: &str) -> bool {
    HARMLESS.contains(name) || BASHS_OWN.contains(name)
}

pub fn pries(word: &str) -> bool {
    let stem = word.rsplit('/').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    PRYING.contains(stem) || word.contains("/proc") || word.contains("/dev/fd")
}

fn first_bytes(program: &Path) -> [u8; 4] {
    let mut magic = [0; 4];
    let _ = std::fs::File::open(program).and_then(|mut file| file.read(&mut magic));
    magic
}

pub fn is_native(program: &Path) -> bool {
    is_compiled(&first_bytes(program))
}

fn is_compiled(magic: &[u8; 4]) -> bool {
    matches!(magic, b"\x7fELF" | [0xcf, 0xfa, 0xed, 0xfe] | [0xca, 0xfe, 0xba, 0xbe])
}

/// bash runs a script that has no `#!` in a copy of itself, so that script can see what the shell's own text may not.
pub fn may_call_bare_script(program: &Program, context: &ShellContext) -> bool {
    let calls = program.units.iter().flat_map(|unit| &unit.statements).flat_map(|statement| &statement.calls);
    let names: HashSet<&str> = calls.map(|call| call.name.as_str()).collect();
    let may_be_bare = |name: &&str| match context.environment.find(name, &context.folder) {
        _ if name.contains('/') && names.contains("cd") => true,
        Some(file) => {
            let magic = first_bytes(&file);
            !is_compiled(&magic) && !magic.starts_with(b"#!/")
        }
        None => name.contains('/'),
    };
    names.iter().filter(|name| !is_builtin(name)).any(may_be_bare)
}

fn is_read_at_start(name: &str) -> bool {
    name.starts_with("BASH") || name.starts_with("__BASH") || READ_AT_START.contains(name)
}

/// Whether a new bash would do nothing at its start but take the environment in, and perhaps warn of it.
pub fn starts_plainly(context: &ShellContext) -> bool {
    let environment = &context.environment;
    let has_plain_path = environment.text("PATH").is_some_and(|path| path.split(':').all(|each| each.starts_with('/')));
    context.is_real_bash
        && has_plain_path
        && !environment.iter().any(|(name, _)| name.to_str().is_none_or(is_read_at_start))
}

/// Whether to `export` this variable in a running bash comes to the same as to start bash with it.
pub fn can_be_set_late(name: &str) -> bool {
    is_variable(name)
        && !ACTS_WHEN_SET.contains(name)
        && !["LC_", "LD_", "__"].iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a subshell might run it otherwise than a new shell does.
pub fn needs_own_shell(program: &Program) -> bool {
    !program.units.iter().all(|unit| suits_subshell(&unit.script.text, &unit.statements))
}

fn suits_subshell(text: &str, statements: &[Statement]) -> bool {
    let is_plain_call = |name: &str| {
        let is_literal = name.chars().all(|c| c.is_alphanumeric() || "-_./+".contains(c));
        HARMLESS.contains(name) || (is_literal && !BASHS_OWN.contains(name))
    };
    // Quotes can split a word without changing it.
    let bare = text.replace("\\\n", "").replace(['\'', '"', '\\'], "");
    let is_shells_own = |name: &str| {
        (is_read_at_start(name) && name != "IFS") || name.starts_with("__") || matches!(name, "coproc" | "PATH")
    };
    let asks_for_start_time = bare.contains(")T");
    // The commands in these are not parsed.
    let hides_calls = text.contains('`') || (text.contains("<<") && text.contains("$("));
    statements.iter().flat_map(|statement| &statement.calls).all(|call| is_plain_call(&call.name))
        && !hides_calls
        && !asks_for_start_time
        && !names_in(&bare).any(is_shells_own)
        && !bare.split(|c: char| c.is_whitespace() || ";&|()<>=".contains(c)).any(pries)
        && text.replace("\\\n", "").split('$').skip(1).all(is_plain_expansion)
}

/// Whether what follows a `$` neither shows the shell's process or options, nor can end the shell, as `${name?}` does.
fn is_plain_expansion(after: &str) -> bool {
    let Some(inner) = after.strip_prefix('{') else { return !after.is_empty() && !after.starts_with(['!', '-']) };
    let name = inner.strip_prefix('#').unwrap_or(inner);
    let rest = name.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let after_index = rest.strip_prefix('[').map_or(Some(rest), |index| Some(index.split_once(']')?.1));
    rest.len() < name.len()
        && after_index.is_some_and(|operator| !operator.trim_start_matches(':').starts_with(['?', '@', ']']))
}
