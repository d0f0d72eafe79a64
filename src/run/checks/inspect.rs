//! The checks that look at files or figures: `file`, `grep`, and the score of a `scan`.

use super::command::refuse_unfilled;
use crate::expect::{decode, regex_source, without_colour};
use crate::model::text::{count, substitute};
use crate::model::{Check, Criterion, Fault, Globs, Test};
use crate::project::tree;
use crate::run::Step;
use crate::run::context::{AttemptContext, cannot};
use crate::sys::files::relative;
use crate::sys::{Capture, Stop};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

const MOST_HITS: usize = 30;

pub fn run(test: &Test, context: &AttemptContext) -> Step<Vec<Fault>> {
    let criterion = &test.criterion;
    let (key, checked) = match criterion.check {
        Check::File => ("file", file(criterion, context)),
        Check::Grep => ("grep", grep(test, context)),
        Check::Builtin(builtin) => ("use", super::builtin::check(builtin, test)),
        _ => ("", Err(Fault::error("this check cannot be run").into())),
    };
    checked.map(|()| Vec::new()).map_err(|fault| fault.at(criterion.line_of(key)).into())
}

/// The value of a key that takes a number, or a variable that holds one.
pub fn number(criterion: &Criterion, key: &str, context: &AttemptContext) -> Step<Option<f64>> {
    let Some(text) = criterion.keys.text(key).map(|text| context.fill(text)) else {
        return Ok(criterion.keys.get(key).and_then(serde_json::Value::as_f64));
    };
    let is_whole = |number: &f64| matches!(key, "min" | "max") || (number.fract() == 0.0 && *number >= 0.0);
    let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite() && is_whole(number));
    number
        .map(Some)
        .ok_or_else(|| Fault::error(format!("`{key}` cannot be `{text}`")).at(criterion.line_of(key)).into())
}

/// A path with its variables filled in. One that is left would name a file that is surely absent.
fn path(written: &str, context: &AttemptContext) -> Step<String> {
    let bare = substitute(written, |name| context.variables.contains_key(name).then(String::new));
    let names_variable = bare.starts_with("~/")
        || bare
            .split('$')
            .skip(1)
            .any(|rest| rest.starts_with('{') || rest.starts_with(|c: char| c.is_ascii_uppercase()));
    let filled = context.fill(written.trim_end_matches('\n'));
    if filled.is_empty() || (names_variable && !context.shell.folder.join(&filled).exists()) {
        let hint =
            "write `${NAME}` for a variable from `env`, `cases`, a port or SPECRUN_*; for any other, use a `run`";
        return Err(Fault::error(format!("`{written}` holds a variable that specrun did not set")).hint(hint).into());
    }
    Ok(filled)
}

/// The files that a name stands for: itself, those below it, or those that it matches.
pub fn files_for(name: &str, folder: &Path) -> Step<Vec<PathBuf>> {
    let named = folder.join(name);
    if named.exists() && !named.is_dir() {
        return Ok(vec![named]);
    }
    let (base, pattern) = if named.exists() || !Globs::is_glob(name) { (name, "**") } else { Globs::split(name) };
    let (base, globs) = (folder.join(base), Globs::new(&[pattern]).map_err(Fault::error)?);
    let is_source = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_foreign = matches!(&*name, ".git" | ".specrun" | "node_modules")
            || (name == "target" && entry.path().join("CACHEDIR.TAG").exists());
        entry.depth() == 0 || !is_foreign
    };
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(&base)
        .standard_filters(false)
        .filter_entry(is_source)
        .build()
        .filter(|_| base.is_dir())
    {
        let entry = entry.map_err(|cause| Fault::error(format!("cannot search {name}: {cause}")))?;
        if entry.path().is_file() && globs.matches(&relative(entry.path(), &base)) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// All that a glob matches: folders, dangling links and what `grep` passes over too, or `absent` would overlook them.
fn entries_for(glob: &str, context: &AttemptContext) -> Step<Vec<PathBuf>> {
    let (base, pattern) = Globs::split(glob);
    let (base, globs) = (context.shell.folder.join(base), Globs::new(&[pattern]).map_err(Fault::error)?);
    let depth = (!pattern.contains("**")).then(|| pattern.split('/').count());
    let mut walk = ignore::WalkBuilder::new(&base);
    walk.standard_filters(false).max_depth(depth).sort_by_file_name(Ord::cmp);
    let mut entries = Vec::new();
    for entry in walk.build().take_while(|_| base.is_dir()).skip(1) {
        mind_the_time(context)?;
        let entry = entry.map_err(|cause| Fault::error(format!("cannot search {glob}: {cause}")))?;
        if globs.matches_itself(&relative(entry.path(), &base)) {
            entries.push(entry.into_path());
        }
    }
    Ok(entries)
}

fn mind_the_time(context: &AttemptContext) -> Step<()> {
    match (context.shell.cancel.is_set(), Instant::now() > context.shell.deadline) {
        (true, _) => Err(context.shell.stopped(Stop::Cancelled).into()),
        (_, true) => Err(context.shell.stopped(Stop::TimedOut).into()),
        _ => Ok(()),
    }
}

fn file(criterion: &Criterion, context: &AttemptContext) -> Step<()> {
    let (name, folder) = (path(criterion.keys.text("file").unwrap_or_default(), context)?, &context.shell.folder);
    let found = match folder.join(&name).symlink_metadata() {
        Ok(_) => vec![folder.join(&name)],
        Err(cause) if cause.kind() == std::io::ErrorKind::PermissionDenied => {
            return Err(cannot("look for", Path::new(&name))(cause));
        }
        Err(_) if Globs::is_glob(&name) => {
            let mut found = entries_for(&name, context)?;
            // Only a file has a size.
            if criterion.keys.has("min-bytes") && found.iter().any(|entry| !entry.is_dir()) {
                found.retain(|entry| !entry.is_dir());
            }
            found
        }
        Err(_) => Vec::new(),
    };
    let fail = |message: String| Err(Fault::failed(message).into());
    match (found.first(), criterion.keys.is_set("absent")) {
        (None, true) => return Ok(()),
        (None, false) => return fail(format!("{name} does not exist")),
        (Some(first), true) => return fail(format!("{} exists", relative(first, folder))),
        (Some(_), false) => {}
    }
    let least = number(criterion, "min-bytes", context)?;
    for (file, shown) in found.iter().map(|file| (file, relative(file, folder))) {
        match (file.metadata(), least) {
            (Err(_), _) => return fail(format!("{shown} is a link to nothing")),
            (Ok(about), Some(_)) if about.is_dir() => return fail(format!("{shown} is a folder, and has no size")),
            (Ok(about), Some(least)) if (about.len() as f64) < least => {
                return fail(format!(
                    "{shown} has {}, and needs at least {least}",
                    count(about.len() as usize, "byte")
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

fn grep(test: &Test, context: &AttemptContext) -> Step<()> {
    let (keys, folder) = (&test.criterion.keys, &context.shell.folder);
    let (written, is_absent) = (keys.text("grep").unwrap_or_default(), keys.is_set("absent"));
    refuse_unfilled(written, context)?;
    if context.fill(written).is_empty() {
        return Err(Fault::error(format!("`{written}` is empty once its variables are filled in")).into());
    }
    let regex =
        regex::bytes::RegexBuilder::new(&regex_source(written, &context.variables)).multi_line(true).crlf(true).build();
    let regex = regex.map_err(|cause| Fault::error(format!("`{written}` is no regular expression: {cause}")))?;
    let places = if keys.has("in") { keys.list("in") } else { vec!["."] };
    let mut files = BTreeSet::new();
    for place in &places {
        let name = path(place, context)?;
        let mut found = files_for(&name, folder)?;
        // The spec holds the pattern itself, so it counts only where it is named.
        found.retain(|file| *file == folder.join(&name) || crate::model::text::tidy(file) != test.spec.location);
        if found.is_empty() {
            return Err(Fault::error(format!("no file to search in `{name}`"))
                .hint(format!("`in` starts from {}", folder.display()))
                .into());
        }
        files.extend(found);
    }
    let (mut hits, mut total) = (Vec::new(), 0);
    for file in &files {
        mind_the_time(context)?;
        let bytes = tree::searchable(file).map_err(cannot("read", file))?;
        // `.` would stop at a byte that is not UTF-8.
        let bytes = String::from_utf8(bytes)
            .unwrap_or_else(|text| String::from_utf8_lossy(text.as_bytes()).into_owned())
            .into_bytes();
        for found in regex.find_iter(&bytes) {
            total += 1;
            if !is_absent {
                return Ok(());
            } else if hits.len() < MOST_HITS {
                let start = memchr::memrchr(b'\n', &bytes[..found.start()]).map_or(0, |at| at + 1);
                let line = bytes[start..].split(|byte| *byte == b'\n').next().unwrap_or_default();
                let text = if line.len() > 2000 || line.contains(&0) {
                    "…".to_owned()
                } else {
                    decode(line).trim().to_owned()
                };
                hits.push(format!(
                    "{}:{}: {text}",
                    relative(file, folder),
                    memchr::memchr_iter(b'\n', &bytes[..start]).count() + 1
                ));
            }
        }
    }
    hits.dedup();
    let first = hits.first().and_then(|hit| hit.split(": ").next()).unwrap_or_default();
    match (is_absent, total) {
        (true, 0) => Ok(()),
        (true, _) => Err(Fault::failed(format!("`{written}` is found {}, first at {first}", count(total, "time")))
            .excerpt("hits", hits.join("\n"))
            .into()),
        (false, _) => Err(Fault::failed(format!(
            "`{written}` is not found in {} ({})",
            places.join(", "),
            count(files.len(), "file")
        ))
        .into()),
    }
}

/// Finds the number in what a `scan` gave, and holds it against the bounds.
pub fn score(criterion: &Criterion, stdout: &Capture, context: &AttemptContext) -> Step<Vec<Fault>> {
    let (source, bytes) = match criterion.keys.text("from") {
        Some(from) => {
            let name = path(from, context)?;
            let bytes =
                tree::searchable(&context.shell.folder.join(&name)).map_err(cannot("read", Path::new(&name)))?;
            (name, bytes)
        }
        None => ("stdout".to_owned(), stdout.bytes().to_vec()),
    };
    let text = decode(&bytes);
    let text = without_colour(&text);
    let found: Vec<String> = match criterion.keys.text("score") {
        None => vec![text.to_string()],
        Some(pointer) if crate::parse::is_json_pointer(pointer) => {
            let value = serde_json::from_str::<serde_json::Value>(&text)
                .ok()
                .and_then(|json| json.pointer(&context.fill(pointer)).cloned());
            value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).into_iter().collect()
        }
        Some(written) => {
            let regex = regex::RegexBuilder::new(&regex_source(written, &context.variables))
                .multi_line(true)
                .crlf(true)
                .build();
            let regex = regex.map_err(|cause| Fault::error(format!("`score` is no regular expression: {cause}")))?;
            regex
                .captures_iter(&text)
                .map(|groups| groups.get(1).map_or("", |group| group.as_str()).to_owned())
                .collect()
        }
    };
    let parse = |text: &String| {
        text.trim().trim_end_matches(['%', '.']).parse::<f64>().ok().filter(|number| number.is_finite())
    };
    let Some(scores) = found.iter().map(parse).collect::<Option<Vec<f64>>>().filter(|scores| !scores.is_empty()) else {
        let why = match found.iter().find(|text| parse(text).is_none()) {
            Some(_) if !criterion.keys.has("score") => {
                "it is not just a number, so say where that is with `score`".to_owned()
            }
            // A part of it might be part of a secret, which is masked only as a whole.
            Some(text) if text.len() > 60 || text.trim().contains('\n') => "what `score` finds is no number".to_owned(),
            Some(text) => format!("`{}` is no number", text.trim()),
            None => format!("`{}` finds nothing", criterion.keys.text("score").unwrap_or_default()),
        };
        return Ok(vec![
            Fault::error(format!("no score in {source}: {why}"))
                .at(criterion.line_of("score"))
                .excerpt("stdout", stdout.excerpt()),
        ]);
    };
    // Where the pattern finds several, to pick one could pick the flattering one.
    let mut faults = Vec::new();
    for (key, side, sign) in [("min", "below", -1.0), ("max", "above", 1.0)] {
        let Some(bound) = number(criterion, key, context)? else { continue };
        let beyond = scores.iter().find(|score| (**score - bound) * sign > 0.0);
        faults.extend(beyond.map(|score| {
            Fault::failed(format!("the score {score} is {side} the {key} of {bound}")).at(criterion.line_of(key))
        }));
    }
    Ok(faults)
}
