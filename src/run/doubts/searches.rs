//! `self-match`: a search of many files that finds only the spec in which it is written.

use crate::model::text::{clip, names_in};
use crate::model::{Doubt, DoubtCode, Script, Test, encoding};
use crate::parse::shell::{Call, line_at, statements};
use crate::project::own_files::is_specruns_own;
use crate::run::context::AttemptContext;
use crate::sys::{Keep, Launch};
use std::time::Duration;

/// A search that takes longer raises no doubt.
const TIME_LIMIT: Duration = Duration::from_secs(2);

/// The same search, listing the files that match. None where it names its files, or depends on the shell's state.
fn listing(call: &Call, text: &str, context: &AttemptContext) -> Option<String> {
    let invocation = call.invocation(text);
    let words: Vec<&str> = call.words.iter().map(|word| &text[word.clone()]).collect();
    let is_glob = |word: &&str| word.contains('*') && !word.starts_with(['\'', '"', '-']);
    let is_wide = matches!(invocation.name(), "rg" | "git")
        || invocation.has_flag('r', &["--recursive"])
        || invocation.has_flag('R', &[])
        || words.iter().any(is_glob);
    let is_known = |after: &str| {
        let name = names_in(after.trim_start_matches('{')).next().unwrap_or_default();
        !after.starts_with('(') && (name.is_empty() || context.shell.environment.get(name).is_some())
    };
    let is_repeatable =
        words.iter().all(|word| !word.contains(['`', '<', '>']) && word.split('$').skip(1).all(is_known));
    let is_inverted =
        invocation.has_flag('v', &["--invert-match"]) || invocation.has_flag('L', &["--files-without-match"]);
    if !invocation.is_search() || !is_wide || !is_repeatable || is_inverted {
        return None;
    }
    let loud = |word: &&str| match *word {
        "-q" | "--quiet" | "--silent" => String::new(),
        _ if word.starts_with('-') && word[1..].chars().all(|c| c.is_ascii_alphabetic()) => word.replace('q', ""),
        _ => (*word).to_owned(),
    };
    let (program, arguments) =
        words.split_at(words.iter().position(|word| word.ends_with("grep") || word.ends_with("rg"))? + 1);
    Some(format!("{} -l {} | head -n 50", program.join(" "), arguments.iter().map(loud).collect::<Vec<_>>().join(" ")))
}

/// Repeats each search of the script that may have met a spec, to see where it finds its pattern.
pub fn of_searches(script: &Script, test: &Test, context: &AttemptContext) {
    if !script.text.contains("grep") && !script.text.contains("rg ") {
        return;
    }
    let (statements, shell) = (statements(&script.text).unwrap_or_default(), &context.shell);
    let calls = statements.iter().filter(|each| each.negations.is_empty()).flat_map(|each| &each.calls);
    // After a `cd`, the folder that it searched is not known.
    for call in calls.take_while(|call| !matches!(call.name.as_str(), "cd" | "pushd")) {
        let Some(command) = listing(call, &script.text, context) else { continue };
        let launch = Launch::new(&shell.bash, &["--norc", "-c", &command], &shell.folder, &shell.environment);
        let Some(found) =
            launch.finish(Keep::Ends, TIME_LIMIT, &shell.cancel).ok().filter(|found| found.status.is_ok())
        else {
            continue;
        };
        let names = found.stdout.excerpt();
        let is_own = |name: &str| {
            let file = shell.folder.join(name);
            let is_own = |bytes: Vec<u8>| is_specruns_own(&file, &encoding::decode(&bytes).text, &test.spec);
            name.split('/').any(|part| part == ".git") || std::fs::read(&file).is_ok_and(is_own)
        };
        // A spec that the criterion wrote or copied into its sandbox is its data.
        if let Some(first) =
            names.lines().next().filter(|_| shell.folder.starts_with(&test.root) && names.lines().all(is_own))
        {
            context.doubt(Doubt::new(
                DoubtCode::SelfMatch,
                line_at(script, call.words[0].start),
                format!(
                    "this search finds its pattern only in specs or specrun's own files, such as {}",
                    clip(first, 200)
                ),
                "name the product's folders; to search a spec on purpose, name that file",
            ));
        }
    }
}
