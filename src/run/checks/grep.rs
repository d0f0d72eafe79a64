//! Runs a `grep` check.

use super::paths::{files_for, mind_the_time, path};
use super::unsearchable;
use crate::expect::{refuse_unfilled, regex_source};
use crate::model::text::count;
use crate::model::{Doubt, DoubtCode, Fault, GrepCheck, Test, encoding};
use crate::project::own_files::is_specruns_own;
use crate::project::tree::{Disk, Tree};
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
        regex::RegexBuilder::new(&regex_source(written, &context.variables)).multi_line(true).crlf(true).build();
    let regex = regex.map_err(|cause| Fault::error(format!("`{written}` is no regular expression: {cause}")))?;
    let places = if check.places.is_empty() { &[".".to_owned()] } else { &check.places[..] };
    let (mut files, mut named) = (BTreeSet::new(), BTreeSet::new());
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
        named.insert(folder.join(name));
    }
    let (mut hits, mut total, mut own_matches, mut unsearched) = (Vec::new(), 0, Vec::new(), None);
    for file in &files {
        mind_the_time(context)?;
        let bytes = Disk.read(file, u64::MAX - 1).map_err(cannot("read", file))?;
        let (read, is_named) = (encoding::decode(&bytes), named.contains(file));
        let text = &*read.text;
        if !is_absent {
            match regex.is_match(text) {
                true if is_named || !is_specruns_own(file, text, &test.spec) => return Ok(()),
                true => own_matches.push(relative(file, folder)),
                false => {}
            }
            continue;
        }
        for found in regex.find_iter(text) {
            total += 1;
            if hits.len() < MOST_HITS {
                hits.push(format!("{}:{}", relative(file, folder), hit(text, found.start())));
            }
        }
        unsearched = unsearched.or_else(|| Some((file, unsearchable::reason(&bytes, &read, &regex, is_named)?)));
    }
    if let Some(first) = own_matches.first() {
        let others = Some(own_matches.len() - 1).filter(|others| *others > 0);
        let others = others.map(|others| format!(" and {}", count(others, "other file"))).unwrap_or_default();
        context.doubt(Doubt::new(
            DoubtCode::SelfMatch,
            test.criterion.line_of("grep"),
            format!("`{written}` is found only in specs or specrun's own files: {first}{others}"),
            "name the product's folders with `in`; to search a spec on purpose, name that file",
        ));
        return Ok(());
    }
    if let Some((file, why)) = unsearched.filter(|_| total == 0) {
        let fault = Fault::error(format!("cannot search {}: {why}", relative(file, folder)));
        return Err(fault.hint("convert it to UTF-8 text, or leave it out of `in`").into());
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

/// The number and the text of the line at an offset.
fn hit(text: &str, offset: usize) -> String {
    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let line = text[start..].split('\n').next().unwrap_or_default();
    let shown = if line.len() > 2000 || line.contains('\0') { "…" } else { line.trim() };
    format!("{}: {shown}", memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count() + 1)
}
