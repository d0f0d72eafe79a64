//! Reads the folder and the exports that a setup's shell wrote down.

use crate::run::context::AttemptContext;
use crate::sys::os_str;
use std::collections::BTreeMap;
use std::ffi::OsString;

/// The folder and the exports after each statement. One that the shell did not live to finish is left out.
fn notes(bytes: &[u8]) -> Vec<[&[u8]; 2]> {
    let mut fields: Vec<&[u8]> = bytes.split(|byte| *byte == 0).collect();
    fields.pop();
    fields.as_chunks().0.to_vec()
}

/// The shell appends to the file, so a long chain would read the same notes again and again.
fn take(context: &AttemptContext, name: &str) -> Option<Vec<u8>> {
    let file = context.own_file(name);
    std::fs::read(&file).ok().inspect(|_| drop(std::fs::remove_file(&file)))
}

/// Tells the context of the secrets that the criterion's own script exported, where it was asked to write them down.
pub fn learn_secrets(context: &mut AttemptContext) {
    let bytes = take(context, "own-exports").unwrap_or_default();
    learn_from(&notes(&bytes), context);
}

/// A secret that was unset again may have been printed meanwhile.
fn learn_from(notes: &[[&[u8]; 2]], context: &mut AttemptContext) {
    let mut listings: Vec<&[u8]> = notes.iter().map(|[_, listing]| *listing).collect();
    listings.dedup();
    for (name, value) in listings.into_iter().flat_map(parse) {
        context.secrets.add(&name, &value.to_string_lossy());
    }
}

/// Gives the context what the shell has exported so far, and takes away what it has unset.
pub fn adopt(context: &mut AttemptContext) {
    let Some(bytes) = take(context, "exports") else { return };
    let notes = notes(&bytes);
    learn_from(&notes, context);
    let Some(&[folder, listing]) = notes.last() else { return };
    let exports = parse(listing);
    let is_shells_own = |name: &str| matches!(name, "_" | "SHLVL") || name.starts_with("__specrun");
    let is_unset =
        |name: &&str| !exports.contains_key(*name) && !is_shells_own(name) && crate::model::text::is_variable(name);
    for name in context.shell.environment.clone().iter().filter_map(|(name, _)| name.to_str()).filter(is_unset) {
        context.shell.environment.remove(name);
    }
    for (name, value) in exports.into_iter().filter(|(name, _)| !is_shells_own(name)) {
        if context.shell.environment.get(&name) != Some(&value) {
            context.export(&name, value);
            context.exported.push(name);
        }
    }
    context.enter_folder(os_str(folder).as_ref());
    // All this came from the shell.
    context.news = Default::default();
}

/// The output of `export -p`: `declare -x NAME="value"` or `declare -x NAME=$'value'`, each on its own line.
fn parse(listing: &[u8]) -> BTreeMap<String, OsString> {
    let (mut exports, mut bytes) = (BTreeMap::new(), listing.iter().copied().peekable());
    while bytes.peek().is_some() {
        let (mut head, mut value, mut quote) = (String::new(), None::<Vec<u8>>, None);
        while let Some(byte) = bytes.next() {
            match (byte, quote, &mut value) {
                (b'\n', None, _) => break,
                (b'=', None, None) => value = Some(Vec::new()),
                (_, _, None) => head.push(char::from(byte)),
                (b'$', None, _) if bytes.next_if_eq(&b'\'').is_some() => quote = Some(b'\''),
                (b'"', None, _) => quote = Some(b'"'),
                (_, Some(closing), _) if byte == closing => quote = None,
                (b'\\', Some(b'\''), Some(value)) => value.push(unescape(&mut bytes)),
                (b'\\', _, Some(value)) => value.extend(bytes.next()),
                (_, _, Some(value)) => value.push(byte),
            }
        }
        let is_array = head.split(' ').nth(1).is_some_and(|flags| flags.starts_with('-') && flags.contains(['a', 'A']));
        exports.extend(
            head.rsplit(' ')
                .next()
                .filter(|_| !is_array)
                .map(str::to_owned)
                .zip(value.map(|bytes| os_str(&bytes).to_owned())),
        );
    }
    exports
}

fn unescape(bytes: &mut std::iter::Peekable<impl Iterator<Item = u8>>) -> u8 {
    const LETTERS: [(u8, u8); 8] =
        [(b'a', 7), (b'b', 8), (b't', 9), (b'n', 10), (b'v', 11), (b'f', 12), (b'r', 13), (b'E', 27)];
    match bytes.next().unwrap_or(b'\\') {
        first @ b'0'..=b'7' => {
            let rest = std::iter::from_fn(|| bytes.next_if(u8::is_ascii_digit)).take(2);
            rest.fold(first - b'0', |value, digit| value.wrapping_mul(8).wrapping_add(digit - b'0'))
        }
        other => LETTERS.iter().find(|(letter, _)| *letter == other).map_or(other, |(_, byte)| *byte),
    }
}
