//! The steps that wait until a text fits a pattern: `see url`, `see title` and `is "TEXT"`.

use super::requests::variables_in;
use crate::expect::page_text::capture;
use crate::model::text::{clip, squeeze};
use crate::model::{Cause, Fault, Sight, names_credential};
use crate::run::context::AttemptContext;
use crate::run::http::escape;
use crate::run::step::Step;
use serde_json::Value;
use std::time::{Duration, Instant};
use url::{Position, Url};

const PAUSE: Duration = Duration::from_millis(25);
const LONGEST_SHOWN: usize = 200;

pub fn see(sight: &Sight, request: &Value, base: &Step<Url>, wait: Duration, context: &mut AttemptContext) -> Step<()> {
    let (subject, pattern) = match sight {
        Sight::Url(pattern) => ("the URL", pattern),
        Sight::Title(pattern) => ("the title", pattern),
        Sight::Text(_, pattern) => ("it", pattern),
        Sight::Any(_) | Sight::No(_) | Sight::Count(..) | Sight::State(..) => {
            return context.browser.ask(request.clone(), &context.shell, &mut context.secrets).map(drop);
        }
    };
    let (variables, started) = (variables_in(pattern, context)?, Instant::now());
    let mut wanted = escape::plain(pattern, &variables);
    loop {
        let is_last = started.elapsed() >= wait;
        let read = context.browser.ask(request.clone(), &context.shell, &mut context.secrets)?;
        let mut texts: Vec<String> = serde_json::from_value(read).unwrap_or_default();
        if let (Sight::Url(_), Some(url)) = (sight, texts.first()) {
            let is_relative = wanted.starts_with('/');
            texts = spellings(url, if is_relative { Some(base.clone()?) } else { None }, pattern.starts_with('/'));
        }
        for text in &texts {
            let Some(captures) = capture(pattern, text, &variables)? else { continue };
            for (name, value) in captures {
                if names_credential(&name) || context.credential_names().contains(&name) {
                    context.secrets.add_credential(&value);
                }
                context.capture(&name, value);
            }
            return Ok(());
        }
        if is_last {
            let mut actual = texts.into_iter().next().unwrap_or_default();
            let is_part = actual.contains(&wanted) && wanted.len() > 1;
            let hint = is_part.then(|| "a pattern matches as a whole; `[..]` stands for any text".to_owned());
            [&mut actual, &mut wanted].into_iter().for_each(|text| context.secrets.mask(text));
            let message = format!("{subject} is \"{}\", expected \"{wanted}\"", clip(&squeeze(&actual), LONGEST_SHOWN));
            return Err(Fault { hint, ..Fault::failed(message) }.into());
        }
        if context.shell.cancel.is_set() {
            return Err(Cause::Interrupted.into());
        } else if Instant::now() >= context.shell.deadline {
            return Err(Cause::TimedOut(context.shell.time_limit).into());
        }
        std::thread::sleep(PAUSE);
    }
}

/// A URL as it stands and decoded. With a `base` it starts after that; a captured path has the base's path in it.
fn spellings(url: &str, base: Option<Url>, is_below_path: bool) -> Vec<String> {
    let end = if is_below_path { Position::AfterPath } else { Position::BeforePath };
    let start =
        base.map(|base| base.origin().ascii_serialization() + base[Position::BeforePath..end].trim_end_matches('/'));
    let own = start.and_then(|start| url.strip_prefix(&start)).filter(|rest| rest.starts_with('/')).unwrap_or(url);
    let decoded = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let as_form = own.split_once('?').map(|(path, query)| decoded(&format!("{path}?{}", query.replace('+', " "))));
    [own.to_owned(), decoded(own)].into_iter().chain(as_form).collect()
}
