//! The shape of `src/`: the order of its layers, no circle of imports, and Unix in one place.

use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

/// Layers that share a place may not import each other. The servers come before `cli`, which starts them.
const LAYERS: [&str; 14] = [
    "model",
    "parse",
    "expect",
    "policy",
    "sys",
    "tools",
    "project",
    "store",
    "plan",
    "run",
    "ops",
    "report",
    "mcp lsp",
    "harness cli fuzzing",
];

fn place(layer: &str) -> usize {
    let found = LAYERS.iter().position(|names| names.split(' ').any(|name| name == layer));
    found.unwrap_or_else(|| panic!("`{layer}` is no layer"))
}

/// A module or an item, as the names that lead to it from `crate`.
type Names = Vec<String>;

/// The code of each file, without its comments.
type Sources = BTreeMap<Names, String>;

fn sources<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Sources {
    let comment = Regex::new(r"(?m)^\s*//.*").unwrap();
    let names =
        |path: &str| path.trim_end_matches(".rs").split('/').filter(|name| *name != "mod").map(From::from).collect();
    files.into_iter().map(|(path, text)| (names(path), comment.replace_all(text, "").into_owned())).collect()
}

fn all_sources() -> Sources {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = Vec::new();
    for file in ignore::Walk::new(&folder).map(|entry| entry.unwrap().into_path()) {
        let path = file.strip_prefix(&folder).unwrap().to_str().unwrap().to_owned();
        if path.ends_with(".rs") && path != "lib.rs" && path != "main.rs" {
            files.push((path, std::fs::read_to_string(&file).unwrap()));
        }
    }
    assert!(!files.is_empty(), "no source was read");
    sources(files.iter().map(|(path, text)| (path.as_str(), text.as_str())))
}

/// Every path of two or more names, with groups such as `a::{b, c::d}` spelled out.
fn paths(code: &str) -> Vec<Names> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[A-Za-z0-9_]+|::\{|::|[!-~]").unwrap());
    let (mut found, mut groups, mut path) = (Vec::new(), Vec::<Names>::new(), Names::new());
    for token in TOKEN
        .find_iter(code)
        .map(|token| token.as_str())
        .chain([";"])
        .scan("", |last, token| Some((std::mem::replace(last, token), token)))
    {
        match token {
            (_, "::") => {}
            (_, "::{") => groups.push(std::mem::take(&mut path)),
            ("::", name) => path.push(name.to_owned()),
            (_, next) => {
                found.extend((path.len() > 1).then(|| path.clone()));
                path = match next {
                    "}" => groups.pop().map(|_| Names::new()).unwrap_or_default(),
                    "," => Names::new(),
                    _ if next == "as" || token.0 == "as" => Names::new(),
                    name => groups.last().into_iter().flatten().cloned().chain([name.to_owned()]).collect(),
                };
            }
        }
    }
    found
}

static REEXPORT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^pub(\(\w+\))? use [^;]+;").unwrap());

/// The file that defines what a path in `from` names. A name that a folder passes on from one of its files is that file's.
fn resolve(sources: &Sources, from: &Names, path: &[String]) -> Option<Names> {
    let inner = |module: &Names, name: &String| {
        Some([module, std::slice::from_ref(name)].concat()).filter(|inner| sources.contains_key(inner))
    };
    if !matches!(path[0].as_str(), "crate" | "super" | "self") {
        inner(from, &path[0])?;
    }
    let mut module = from.clone();
    for name in path {
        match (name.as_str(), inner(&module, name)) {
            ("crate", _) => module.clear(),
            ("super", _) => drop(module.pop()),
            ("self", _) => {}
            (_, Some(inner)) => module = inner,
            (_, None) => {
                let passed_on = REEXPORT.find_iter(sources.get(&module)?).flat_map(|line| paths(line.as_str()));
                let mut origins =
                    passed_on.filter(|path| path.last() == Some(name) && inner(&module, &path[0]).is_some());
                return origins.next().map_or(Some(module.clone()), |origin| resolve(sources, &module, &origin));
            }
        }
    }
    Some(module)
}

/// Each file with a file that it imports. To pass on a name from inside one's own folder is no import.
fn imports(sources: &Sources) -> BTreeSet<(Names, Names)> {
    let (mut found, inline_tests) = (BTreeSet::new(), Regex::new(r"(?ms)^mod tests \{.*?^\}").unwrap());
    for (file, code) in sources {
        let mut add = |from: &Names, code: &str, counts_inner: bool| {
            let targets = paths(code).into_iter().filter_map(|path| resolve(sources, from, &path));
            let counts =
                |target: &Names| !target.is_empty() && target != file && (counts_inner || !target.starts_with(file));
            found.extend(targets.filter(counts).map(|target| (file.clone(), target)));
        };
        add(file, &REEXPORT.replace_all(&inline_tests.replace_all(code, ""), ""), true);
        REEXPORT.find_iter(code).for_each(|line| add(file, line.as_str(), false));
        let beside_tests = [file.as_slice(), &["tests".to_owned()]].concat();
        inline_tests.find_iter(code).for_each(|tests| add(&beside_tests, tests.as_str(), false));
    }
    found
}

/// The files and subfolders of one folder that import each other, be it by way of others.
fn circles(sources: &Sources) -> Vec<String> {
    let mut edges = BTreeSet::new();
    for (from, to) in imports(sources) {
        let depth = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        let entry =
            |file: &Names| format!("{}/{}", file[..depth].join("/"), file.get(depth).map_or("mod", String::as_str));
        edges.insert((entry(&from), entry(&to)));
    }
    let leads_to = |start: &String, goal: &String| {
        let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(entry) = open.pop() {
            open.extend(edges.iter().filter(|(from, to)| from == entry && seen.insert(to)).map(|(_, to)| to));
        }
        seen.contains(goal)
    };
    edges.iter().filter(|(from, to)| leads_to(to, from)).map(|(from, to)| format!("{from} -> {to}")).collect()
}

#[test]
fn paths_are_found_in_groups_and_inline() {
    let found = paths("use crate::{ops::{a, b as c},\n sys};\nf(crate::run::X { a, b })");
    let found: Vec<String> = found.iter().map(|path| path.join("::")).collect();
    assert_eq!(found, ["crate::ops::a", "crate::ops::b", "crate::sys", "crate::run::X"]);
}

#[test]
fn a_circle_is_found_however_it_is_written() {
    let check = |top, x, y| circles(&sources([("a/mod.rs", top), ("a/x.rs", x), ("a/y/mod.rs", ""), ("a/y/z.rs", y)]));
    let both = ["a/x -> a/y", "a/y -> a/x"];
    assert_eq!(check("", "use super::y::z::Z;", "crate::a::x::f()"), both);
    assert_eq!(check("pub use x::{X, f};", "use super::{y::z};", "use super::super::X;"), both);
    assert_eq!(check("fn g() { x::f() }", "use super::g;", ""), ["a/mod -> a/x", "a/x -> a/mod"]);
    assert_eq!(check("x::f()", "use super::y;", "use crate::a::G;").len(), 3);
    assert!(check("pub use x::X;", "use super::{G, y};", "// crate::a::x").is_empty());
}

#[test]
fn each_layer_imports_only_those_before_it() {
    let imports = imports(&all_sources());
    assert!(imports.iter().any(|(from, to)| from[0] == "cli" && to[0] == "ops"), "no import was found");
    for (from, to) in imports.iter().filter(|(from, to)| from[0] != to[0]) {
        assert!(place(&to[0]) < place(&from[0]), "src/{} imports `{}`", from.join("/"), to[0]);
    }
}

#[test]
fn no_two_files_of_a_folder_import_each_other() {
    let circles = circles(&all_sources());
    assert!(circles.is_empty(), "these imports form circles:\n{}", circles.join("\n"));
}

#[test]
fn only_sys_names_unix() {
    let names_unix = |path: &Names| {
        matches!(path[0].as_str(), "rustix" | "libc" | "signal_hook")
            || path.windows(2).any(|pair| pair[0] == "os" && matches!(pair[1].as_str(), "unix" | "linux"))
    };
    let files = all_sources().into_iter().filter(|(_, code)| paths(code).iter().any(names_unix));
    let (inside, outside): (Vec<_>, Vec<_>) =
        files.map(|(file, _)| file.join("/")).partition(|file| file.starts_with("sys"));
    assert!(!inside.is_empty(), "no Unix call was found");
    assert!(outside.is_empty(), "Unix is named outside `sys`, in: {outside:?}");
}
