//! `init` with no PRD: a first spec and the harness. It overwrites nothing.

use crate::model::{Error, Result, encoding::decode};
use crate::project::{Workspace, tree};
use crate::sys::files;
use std::path::Path;
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

/// The setting of each spec that `init` creates, as a line under `specrun:`.
pub(super) const POLICY: &str = "  policy: { statements: true, doubts: revise }\n";
const SPEC_PATH: &str = "docs/first.spec.md";
const HARNESS_PATH: &str = "tests/specs.rs";
const HARNESS: &str = "fn main() -> std::process::ExitCode {\n    specrun::harness()\n}\n";
const SPEC: &str = r#"# A first spec

Each requirement has an id, and under it a fenced block that checks it. Put your own in the place of these two.

## REQ-1: Words are sorted

```console criterion
$ printf 'pear\napple\n' | sort
apple
pear
```

## REQ-2: A missing file is an error that names it

```yaml criterion
run: cat no-such-file
exit: 1
stderr-contains: no-such-file
```
"#;

/// Returns what it did, in lines.
pub fn init(workspace: &Workspace) -> Result<Vec<String>> {
    let folder = &workspace.current;
    let mut done = Vec::new();
    let has_harness = folder.join("Cargo.toml").is_file() && add_harness(folder, &mut done)?;
    done.insert(0, create(folder, SPEC_PATH, &format!("---\nspecrun:\n{POLICY}---\n\n{SPEC}"))?);
    done.push(format!("Run it with `specrun`{}", if has_harness { " or `cargo test`" } else { "" }));
    Ok(done)
}

fn create(folder: &Path, path: &str, text: &str) -> Result<String> {
    let file = folder.join(path);
    if file.symlink_metadata().is_ok() {
        return Ok(format!("{path} is there already"));
    }
    files::replace(&file, None, text.as_bytes())
        .map(|()| format!("Wrote {path}"))
        .map_err(|cause| Error::io("write", &file, cause))
}

/// Where a project can get this very specrun from.
fn dependency() -> InlineTable {
    let source = Path::new(env!("CARGO_MANIFEST_DIR"));
    let is_checkout = source.join("Cargo.toml").is_file() && !source.join("Cargo.toml.orig").exists();
    let origin =
        if is_checkout { ("path", env!("CARGO_MANIFEST_DIR")) } else { ("version", env!("CARGO_PKG_VERSION")) };
    let mut dependency = InlineTable::from_iter([origin]);
    dependency.insert("default-features", false.into());
    dependency
}

/// Under libtest's own harness, the file's `main` is never called, and `cargo test` passes with no test.
fn is_in_the_way(target: &Table) -> bool {
    let text = |key: &str| target.get(key).and_then(Item::as_str);
    let (has_name, has_path) = (text("name") == Some("specs"), text("path").map(|path| path == HARNESS_PATH));
    let is_ours = has_name && has_path != Some(false) && target.get("harness").and_then(Item::as_bool) == Some(false);
    (has_name || has_path == Some(true)) && !is_ours
}

/// toml_edit drops every `\r`. Each old line gets its own ending back.
fn with_old_endings(old: &str, new: &str) -> String {
    let usual = if old.matches("\r\n").count() * 2 > old.matches('\n').count() { "\r\n" } else { "\n" };
    let mut old_lines = old.split_inclusive('\n').peekable();
    let line = |line: &str| {
        let same = old_lines.next_if(|old| old.ends_with('\n') && old.lines().next() == Some(line));
        same.map_or_else(|| format!("{line}{usual}"), str::to_owned)
    };
    new.lines().map(line).collect()
}

fn add_harness(folder: &Path, done: &mut Vec<String>) -> Result<bool> {
    let file = folder.join("Cargo.toml");
    let written = std::fs::read_to_string(&file).map_err(|cause| Error::io("read", &file, cause))?;
    let old = decode(written.as_bytes()).text;
    let refuse = |why: &dyn std::fmt::Display| Error::Usage(format!("Cargo.toml was left as it is: {why}"));
    let mut manifest: DocumentMut = old.parse().map_err(|cause| refuse(&cause))?;
    let is_anothers = std::fs::read_to_string(folder.join(HARNESS_PATH))
        .is_ok_and(|text| !text.contains("specrun::harness"))
        || manifest.get("test").and_then(Item::as_array_of_tables).is_some_and(|all| all.iter().any(is_in_the_way))
        || folder.join("tests/specs/main.rs").exists();
    if !manifest.contains_key("package") || is_anothers {
        done.push(format!(
            "No harness was added: {}",
            if is_anothers {
                "the test target `specs` is taken"
            } else {
                "this Cargo.toml has no package; run `specrun init` in a member"
            }
        ));
        return Ok(false);
    }
    let has_dependency = ["dependencies", "dev-dependencies"]
        .iter()
        .any(|table| manifest.get(table).is_some_and(|table| table.get("specrun").is_some()));
    if !has_dependency {
        let table = manifest.entry("dev-dependencies").or_insert(Item::Table(Table::new()));
        table
            .as_table_like_mut()
            .ok_or_else(|| refuse(&"`dev-dependencies` is no table"))?
            .insert("specrun", value(dependency()));
    }
    // In the 2015 edition, the first `[[test]]` would stop cargo from finding the others.
    let is_first_target = !manifest.contains_key("test");
    if let Some(package) = manifest["package"].as_table_like_mut().filter(|_| is_first_target)
        && package.get("edition").is_none_or(|edition| edition.as_str() == Some("2015"))
    {
        package.entry("autotests").or_insert(value(true));
    }
    let targets = manifest.entry("test").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let targets = targets.as_array_of_tables_mut().ok_or_else(|| refuse(&"`test` is not written as `[[test]]`"))?;
    let has_target = targets.iter().any(|target| target.get("name").and_then(Item::as_str) == Some("specs"));
    if !has_target {
        targets.push(Table::from_iter([("name", value("specs")), ("harness", value(false))]));
    }
    // Either half alone breaks `cargo test`.
    let is_new = folder.join(HARNESS_PATH).symlink_metadata().is_err();
    done.push(create(folder, HARNESS_PATH, HARNESS)?);
    if !(has_dependency && has_target) {
        let new = with_old_endings(&old, &manifest.to_string());
        tree::replace_text(&file, &old, &new).map_err(|cause| {
            if is_new {
                let _ = std::fs::remove_file(folder.join(HARNESS_PATH));
            }
            Error::io("write", &file, cause)
        })?;
        let is_local = !has_dependency && dependency().contains_key("path");
        done.push(format!(
            "Added the harness to Cargo.toml{}",
            if is_local {
                "; it takes specrun from a path on this machine, so change that before you share it"
            } else {
                ""
            }
        ));
    }
    Ok(true)
}
