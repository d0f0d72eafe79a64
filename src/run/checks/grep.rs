//! Runs a `grep` check.

use super::paths::{files_for, mind_the_time, path};
use crate::expect::{decode, refuse_unfilled, regex_source};
use crate::model::text::count;
use crate::model::{Fault, GrepCheck, Test};
use crate::project::tree;
use crate::run::context::AttemptContext;
use crate::run::step::{Step, cannot};
use crate::sys::files::relative;
use std::collections::BTreeSet;

const MOST_HITS: usize = 30;

pub fn run(check: &GrepCheck, test: &Test, context: &AttemptContext) -> Step<()> {
    let (written, is_absent, folder) = (&check.pattern, check.is_absent, &context.shell.folder);
    refuse_unfilled(written, &context.variables)?;
    if context.fill(written).is_empty() {
        return Err(Fault::error(format!("`{written}` is empty once its variables are filled in")).into());
    }
    let regex =
        regex::bytes::RegexBuilder::new(&regex_source(written, &context.variables)).multi_line(true).crlf(true).build();
    let regex = regex.map_err(|cause| Fault::error(format!("`{written}` is no regular expression: {cause}")))?;
    let places = if check.places.is_empty() { &[".".to_owned()] } else { &check.places[..] };
    let mut files = BTreeSet::new();
    for place in places {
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
