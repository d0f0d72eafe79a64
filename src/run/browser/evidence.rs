//! What a failed step leaves behind.

use crate::model::Fault;
use crate::run::context::AttemptContext;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub type Files = Vec<(String, Vec<u8>)>;

pub fn picture(name: &str, encoded: &Value) -> Option<(String, Vec<u8>)> {
    Some((format!("{name}.png"), BASE64_STANDARD.decode(encoded.as_str()?).ok()?))
}

/// Adds the page's address to the fault, and gives the files.
pub fn gather(fault: &mut Fault, is_traced: bool, context: &mut AttemptContext) -> Files {
    let AttemptContext { browser, shell, secrets, .. } = context;
    let page = browser.gather(json!({"do": "evidence"}), &shell.cancel, secrets);
    let text = |name: &str| Some((format!("{name}.txt"), format!("{}\n", page[name].as_str()?).into_bytes()));
    let mut files: Files = [picture("failure", &page["screenshot"]), text("console"), text("accessibility")]
        .into_iter()
        .flatten()
        .collect();
    *fault = std::mem::take(fault).excerpt("page", page["url"].as_str().unwrap_or_default());
    if is_traced && browser.has_secret {
        *fault = std::mem::take(fault).excerpt("trace", "not kept, since it would show a password or another secret");
    } else if is_traced {
        files.extend(browser.end_trace(true, &shell.cancel, secrets).map(|trace| ("trace.zip".to_owned(), trace)));
    }
    files
}
