//! A `browser` block: the steps of a journey.

use super::http::{names_credential, sealed};
use crate::model::Keys;
use crate::model::text::captures_in;
use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BrowserCheck {
    pub steps: Vec<BrowserStep>,
    pub options: BrowserOptions,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct BrowserOptions {
    pub url: Option<String>,
    /// Opened before the first step.
    pub route: Option<String>,
    /// How long each step may wait.
    pub wait: Duration,
    pub allows_page_errors: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct BrowserStep {
    pub line: usize,
    /// As written, without its comment, and with `***` for a literal password.
    pub text: String,
    pub action: BrowserAction,
}

/// Every text has lost its quotes and escapes, and still has its `${NAME}`s.
#[derive(Clone, Debug, PartialEq)]
pub enum BrowserAction {
    Open(String),
    Reload,
    Back,
    Click(PageTarget),
    Hover(PageTarget),
    Check(PageTarget),
    Uncheck(PageTarget),
    /// In Playwright's spelling, such as `Control+a`.
    Press(String),
    Fill {
        target: PageTarget,
        text: String,
    },
    Select {
        option: String,
        target: PageTarget,
    },
    Upload {
        file: String,
        target: PageTarget,
    },
    Drag {
        from: PageTarget,
        to: PageTarget,
    },
    See(Sight),
    /// Letters, digits, `-`, `_` and `.`, and unique in its block.
    Screenshot(String),
    Viewport {
        width: u32,
        height: u32,
    },
    AcceptDialog,
    DismissDialog,
}

/// What a `see` step waits for.
#[derive(Clone, Debug, PartialEq)]
pub enum Sight {
    Any(PageTarget),
    /// `see no X`, and `see 0 X`.
    No(PageTarget),
    /// At least 1.
    Count(usize, PageTarget),
    /// `is "PATTERN"`
    Text(PageTarget, String),
    State(PageTarget, ElementState),
    Url(String),
    Title(String),
}

named_enum! {
    pub enum ElementState {
        Checked = "checked",
        Unchecked = "unchecked",
        Disabled = "disabled",
        Enabled = "enabled",
        Focused = "focused",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct PageTarget {
    pub locator: Locator,
    /// `in TARGET`
    pub within: Option<Box<PageTarget>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Locator {
    /// A text or a label.
    Text(String),
    Role {
        role: &'static str,
        name: Option<String>,
    },
    TestId(String),
    Css(String),
}

impl BrowserOptions {
    pub const DEFAULT_WAIT: Duration = Duration::from_secs(5);

    pub fn read(keys: &Keys) -> Self {
        Self {
            url: keys.string("url"),
            route: keys.string("route"),
            wait: keys.duration("wait").unwrap_or(Self::DEFAULT_WAIT),
            allows_page_errors: keys.strings("allow").iter().any(|code| code == "page-errors"),
        }
    }
}

impl BrowserCheck {
    /// The files that it uploads, as written.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| match &step.action {
            BrowserAction::Upload { file, .. } => Some(file.as_str()),
            _ => None,
        })
    }

    pub fn passwords(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().filter_map(|step| step.action.password())
    }
}

impl BrowserAction {
    /// Whether it leaves the page as it was.
    pub fn only_looks(&self) -> bool {
        matches!(self, Self::See(_) | Self::Screenshot(_))
    }

    /// The variables that its pattern sets.
    pub fn captures(&self) -> BTreeSet<&str> {
        match self {
            Self::See(Sight::Text(_, pattern) | Sight::Url(pattern) | Sight::Title(pattern)) => captures_in(pattern),
            _ => BTreeSet::new(),
        }
    }

    /// The text that it fills into a field whose name says that it is secret.
    pub fn password(&self) -> Option<&str> {
        match self {
            Self::Fill { target, text } if target.names_password() && !text.is_empty() => Some(text),
            _ => None,
        }
    }
}

impl PageTarget {
    fn names_password(&self) -> bool {
        let (Locator::Text(name) | Locator::TestId(name) | Locator::Css(name) | Locator::Role { name: Some(name), .. }) =
            &self.locator
        else {
            return false;
        };
        names_password(name)
    }
}

/// Whether a field with this label, id or selector holds a secret.
pub fn names_password(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    ["passw", "passphrase", "passcode"].iter().any(|part| name.contains(part))
        || words.iter().any(|word| matches!(*word, "pin" | "pwd" | "pw" | "pass" | "secret"))
        || names_credential(&words.join("-"))
}

/// A text as a step writes it.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n").replace('\t', r"\t"))
}

// These spellings have no comments and no layout. Digests in the ledger are made of them.

impl fmt::Display for PageTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.locator {
            Locator::Text(text) => f.write_str(&quoted(text)),
            Locator::Role { role, name: None } => f.write_str(role),
            Locator::Role { role, name: Some(name) } => write!(f, "{role} {}", quoted(name)),
            Locator::TestId(id) => write!(f, "testid {}", quoted(id)),
            Locator::Css(selector) => write!(f, "css {}", quoted(selector)),
        }?;
        self.within.as_ref().map_or(Ok(()), |outer| write!(f, " in {outer}"))
    }
}

impl fmt::Display for Sight {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any(target) => write!(f, "{target}"),
            Self::No(target) => write!(f, "no {target}"),
            Self::Count(count, target) => write!(f, "{count} {target}"),
            Self::Text(target, text) => write!(f, "{target} is {}", quoted(text)),
            Self::State(target, state) => write!(f, "{target} is {}", state.name()),
            Self::Url(pattern) => write!(f, "url {}", quoted(pattern)),
            Self::Title(pattern) => write!(f, "title {}", quoted(pattern)),
        }
    }
}

impl fmt::Display for BrowserAction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open(path) => write!(f, "open {}", quoted(&super::http::with_sealed_login(path))),
            Self::Reload => f.write_str("reload"),
            Self::Back => f.write_str("back"),
            Self::Click(target) => write!(f, "click {target}"),
            Self::Hover(target) => write!(f, "hover {target}"),
            Self::Check(target) => write!(f, "check {target}"),
            Self::Uncheck(target) => write!(f, "uncheck {target}"),
            Self::Press(key) => write!(f, "press {}", quoted(key)),
            Self::Fill { target, text } => {
                write!(f, "fill {target} with {}", quoted(&self.password().map_or_else(|| text.clone(), sealed)))
            }
            Self::Select { option, target } => write!(f, "select {} in {target}", quoted(option)),
            Self::Upload { file, target } => write!(f, "upload {} to {target}", quoted(file)),
            Self::Drag { from, to } => write!(f, "drag {from} to {to}"),
            Self::See(sight) => write!(f, "see {sight}"),
            Self::Screenshot(name) => write!(f, "screenshot {name}"),
            Self::Viewport { width, height } => write!(f, "viewport {width}x{height}"),
            Self::AcceptDialog => f.write_str("accept dialog"),
            Self::DismissDialog => f.write_str("dismiss dialog"),
        }
    }
}

impl fmt::Display for BrowserCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.steps.iter().map(|step| step.action.to_string()).collect::<Vec<_>>().join("\n"))
    }
}
