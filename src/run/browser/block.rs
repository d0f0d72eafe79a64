//! Goes through the steps of a block, and stops at the first that does not hold.

use super::evidence::{self, Files};
use super::requests::Requests;
use super::{cookies, texts};
use crate::model::{BrowserAction, BrowserCheck, BrowserStep, Cause, Fault, StepOutcome, StepStatus, login_in};
use crate::run::context::AttemptContext;
use crate::run::http;
use crate::run::options::BrowserMode;
use crate::run::step::Step;
use serde_json::{Value, json};
use std::time::{Duration, Instant};
use url::Url;

struct Block<'a> {
    base: Step<Url>,
    wait: Duration,
    context: &'a mut AttemptContext,
}

/// `ports` are those of the services that are running.
pub fn run(check: &BrowserCheck, ports: &[String], mode: BrowserMode, context: &mut AttemptContext) -> Step<()> {
    let route = check.options.route.as_ref().filter(|_| !(mode.keeps_page && context.browser.is_open()));
    let opening = route.map(|route| {
        let text =
            format!("open {}", login_in(route).map_or_else(|| route.clone(), |login| route.replace(login, "***")));
        BrowserStep { line: mode.route_line, text, action: BrowserAction::Open(route.clone()) }
    });
    let steps: Vec<&BrowserStep> = opening.iter().chain(&check.steps).collect();
    // Nothing will ever appear on a blank page.
    let wait = if mode.is_blank { Duration::ZERO } else { check.options.wait };
    let mut block = Block { base: http::base(check.options.url.as_deref(), ports, context), wait, context };
    let is_traced = block.context.browser.keeps_traces();
    block.begin(check, mode, is_traced)?;

    let not_run = |step: &&BrowserStep| {
        let (line, text) = (step.line, step.text.clone());
        (StepOutcome { line, text, status: StepStatus::NotReached, ..StepOutcome::default() }, Files::new())
    };
    let mut outcomes: Vec<(StepOutcome, Files)> = steps.iter().map(not_run).collect();
    let mut result = Ok(());
    for (place, step) in steps.iter().enumerate() {
        let (started, (outcome, files)) = (Instant::now(), &mut outcomes[place]);
        let done =
            block.step(step, files).and_then(|()| if place + 1 == steps.len() { block.end(mode) } else { Ok(()) });
        (outcome.status, outcome.duration) = (StepStatus::Passed, started.elapsed());
        let Err(mut fault) = done else { continue };
        // A dialog that never came is the fault of the step that expected it.
        let blamed = steps.iter().rposition(|step| Some(step.line) == fault.line).unwrap_or(place);
        let (outcome, files) = &mut outcomes[blamed];
        outcome.status = StepStatus::Failed;
        if fault.cause != Cause::Interrupted && !mode.is_blank {
            files.extend(evidence::gather(&mut fault, is_traced, block.context));
        }
        fault.message = format!("`{}`: {}", outcome.text, fault.message);
        result = Err(Box::new(fault.at(outcome.line)));
        break;
    }
    let AttemptContext { browser, shell, secrets, .. } = context;
    if result.is_ok() && is_traced {
        browser.end_trace(false, &shell.cancel, secrets);
    }
    if mode.is_shared {
        browser.close();
    }
    outcomes.into_iter().for_each(|(outcome, files)| context.add_step(outcome, files));
    result
}

impl Block<'_> {
    fn ask(&mut self, request: Value) -> Step<Value> {
        self.context.browser.ask(request, &self.context.shell, &mut self.context.secrets)
    }

    fn begin(&mut self, check: &BrowserCheck, mode: BrowserMode, is_traced: bool) -> Step<()> {
        if !self.context.browser.is_open() {
            self.context.browser.open(&mut self.context.shell, &mut self.context.secrets)?;
        }
        let block = json!({
            "wait": self.wait.as_secs_f64() * 1000.0, "allowsErrors": check.options.allows_page_errors,
            "isBlank": mode.is_blank, "traces": is_traced, "cookies": cookies::for_browser(self.context),
        });
        self.ask(json!({"do": "begin", "block": block})).map(drop)
    }

    fn step(&mut self, step: &BrowserStep, files: &mut Files) -> Step<()> {
        let requests = Requests { context: self.context, base: &self.base, line: step.line };
        let mut request = requests.of(&step.action)?;
        match &step.action {
            BrowserAction::See(sight) => return texts::see(sight, &request, &self.base, self.wait, self.context),
            BrowserAction::Fill { .. } => {
                let text = request["text"].as_str().unwrap_or_default();
                request["isSecret"] = self.note_secret(text, step.action.password().map(|_| text)).into();
            }
            BrowserAction::Open(_) => {
                let url = request["url"].as_str().unwrap_or_default();
                self.note_secret(url, login_in(url).and_then(|login| Some(login.split_once(':')?.1)));
            }
            _ => {}
        }
        let value = self.ask(request)?;
        if let BrowserAction::Screenshot(name) = &step.action {
            files.extend(evidence::picture(name.trim_end_matches(".png"), &value));
        }
        Ok(())
    }

    /// Says whether a text that goes to the page holds a secret.
    fn note_secret(&mut self, text: &str, password: Option<&str>) -> bool {
        let AttemptContext { browser, secrets, shell, .. } = &mut *self.context;
        secrets.add_all(&shell.environment);
        password.into_iter().for_each(|password| secrets.add_credential(password));
        let is_secret = password.is_some() || secrets.are_in(text);
        browser.has_secret |= is_secret;
        is_secret
    }

    /// Waits for what the last step set off, and takes over the login.
    fn end(&mut self, mode: BrowserMode) -> Step<()> {
        let listed = self.ask(json!({"do": "end"}))?;
        cookies::take(&listed, self.context);
        if mode.is_shared {
            let storage = serde_json::from_value(self.ask(json!({"do": "storage"}))?);
            self.context.browser.storage = storage.map_err(|cause| Fault::error(cause.to_string()))?;
        }
        Ok(())
    }
}
