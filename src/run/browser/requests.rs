//! Turns a step into a request for the driver. Every text in it is data, with its variables filled in.

use crate::expect::Variables;
use crate::model::text::{substitute, tidy};
use crate::model::{BrowserAction, Fault, Locator, PageTarget, Sight};
use crate::run::context::AttemptContext;
use crate::run::http::{self, escape};
use crate::run::step::Step;
use serde_json::{Value, json};
use url::Url;

pub struct Requests<'a> {
    pub context: &'a AttemptContext,
    /// Its fault counts only for a relative path.
    pub base: &'a Step<Url>,
    pub line: usize,
}

pub fn variables_in(text: &str, context: &AttemptContext) -> Step<Variables> {
    let mut variables = Variables::new();
    http::look_up(text, context, &mut variables)?;
    Ok(variables)
}

/// A value as part of a name or a string in CSS.
fn css_escaped(value: &str) -> String {
    value.chars().map(|c| if c.is_alphanumeric() { c.to_string() } else { format!("\\{:06x} ", c as u32) }).collect()
}

impl Requests<'_> {
    pub fn of(&self, action: &BrowserAction) -> Step<Value> {
        let on = |verb: &str, target: &PageTarget| Step::Ok(json!({"do": verb, "target": self.target(target)?}));
        let with = |verb: &str, target: &PageTarget, name: &str, value: Value| {
            Step::Ok(json!({"do": verb, "target": self.target(target)?, name: value}))
        };
        Ok(match action {
            BrowserAction::Open(path) => {
                json!({"do": "open", "url": http::resolve(path, self.base, &variables_in(path, self.context)?)?.as_str()})
            }
            BrowserAction::Reload => json!({"do": "reload"}),
            BrowserAction::Back => json!({"do": "back"}),
            BrowserAction::Click(target) => on("click", target)?,
            BrowserAction::Hover(target) => on("hover", target)?,
            BrowserAction::Check(target) => on("check", target)?,
            BrowserAction::Uncheck(target) => on("uncheck", target)?,
            BrowserAction::Press(key) => json!({"do": "press", "text": self.text(key)?}),
            BrowserAction::Fill { target, text } => with("fill", target, "text", self.text(text)?.into())?,
            BrowserAction::Select { option, target } => with("select", target, "text", self.name(option)?.into())?,
            BrowserAction::Upload { file, target } => with("upload", target, "text", self.file(file)?.into())?,
            BrowserAction::Drag { from, to } => with("drag", from, "to", self.target(to)?)?,
            BrowserAction::See(Sight::Any(target)) => on("see", target)?,
            BrowserAction::See(Sight::No(target)) => with("see-count", target, "count", 0.into())?,
            BrowserAction::See(Sight::Count(count, target)) => with("see-count", target, "count", (*count).into())?,
            BrowserAction::See(Sight::State(target, state)) => with("see-state", target, "state", state.name().into())?,
            BrowserAction::See(Sight::Text(target, _)) => on("text", target)?,
            BrowserAction::See(Sight::Url(_)) => json!({"do": "url"}),
            BrowserAction::See(Sight::Title(_)) => json!({"do": "title"}),
            BrowserAction::Screenshot(_) => json!({"do": "screenshot"}),
            BrowserAction::Viewport { width, height } => json!({"do": "viewport", "width": width, "height": height}),
            BrowserAction::AcceptDialog => json!({"do": "dialog", "accepts": true, "line": self.line}),
            BrowserAction::DismissDialog => json!({"do": "dialog", "accepts": false, "line": self.line}),
        })
    }

    pub fn text(&self, written: &str) -> Step<String> {
        Ok(escape::plain(written, &variables_in(written, self.context)?))
    }

    /// A text to look for. An empty one would be found everywhere.
    fn name(&self, written: &str) -> Step<String> {
        let name = Some(self.text(written)?).filter(|name| !name.trim().is_empty());
        name.ok_or_else(|| Fault::error(format!("`{written}` is empty, and so would match anything")).into())
    }

    fn file(&self, written: &str) -> Step<String> {
        let file = tidy(&self.context.shell.folder.join(self.text(written)?));
        match file.is_file() {
            true => Ok(file.to_string_lossy().into_owned()),
            false => Err(Fault::error(format!("there is no file {}", file.display())).into()),
        }
    }

    fn target(&self, target: &PageTarget) -> Step<Value> {
        let mut value = match &target.locator {
            Locator::Text(text) => json!({"kind": "text", "text": self.name(text)?}),
            Locator::Role { role, name } => {
                json!({"kind": "role", "role": role, "text": name.as_deref().map(|name| self.name(name)).transpose()?})
            }
            Locator::TestId(id) => json!({"kind": "testid", "text": self.name(id)?}),
            Locator::Css(selector) => {
                let variables = variables_in(selector, self.context)?;
                json!({"kind": "css", "text": substitute(selector, |name| variables.get(name).map(|it| css_escaped(it)))})
            }
        };
        value["within"] = target.within.as_deref().map(|outer| self.target(outer)).transpose()?.into();
        Ok(value)
    }
}
