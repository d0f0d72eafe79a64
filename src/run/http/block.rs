//! Goes through the requests of a block, and stops at the first whose response differs.

use super::client::{Client, stop};
use super::message::{Request, Response, values};
use super::shown::Shown;
use super::{credentials, escape, redirect, request};
use crate::expect::Variables;
use crate::expect::response::{self, Received};
use crate::expect::response_mend::mend_body;
use crate::model::text::{duration, substitute};
use crate::model::{
    Cause, Fault, HttpCheck, HttpExchange, HttpHeader, HttpOptions, Mend, NOT_UPDATED, names_credential,
};
use crate::run::context::AttemptContext;
use crate::run::options::HttpMode;
use crate::run::step::Step;
use crate::sys::Cancel;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use url::Url;

const MOST_REDIRECTS: usize = 20;
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

struct Block<'a> {
    options: &'a HttpOptions,
    /// Its fault counts only for a relative target.
    base: Step<Url>,
    ca_file: Option<PathBuf>,
    client: Client,
    mode: HttpMode,
    context: &'a mut AttemptContext,
}

/// How far one try at an exchange came.
struct Trace {
    hops: Vec<String>,
    request: Request,
    response: Option<Response>,
}

/// `ports` are those of the services that are running. It returns several faults only after one that has a mend.
pub fn run(check: &HttpCheck, ports: &[String], mode: HttpMode, context: &mut AttemptContext) -> Step<Vec<Fault>> {
    let options = &check.options;
    let ca_file = options.ca_file.as_deref().map(|file| ca_file(file, context)).transpose()?;
    let client = Client::new(ca_file.as_deref(), &context.shell)?;
    let mut block =
        Block { options, base: base(options.url.as_deref(), ports, context), ca_file, client, mode, context };
    let mut faults = Vec::new();
    for (place, exchange) in check.exchanges.iter().enumerate() {
        let patience = options.eventually.filter(|_| place + 1 == check.exchanges.len() && mode.stand_in.is_none());
        let Err(fault) = block.exchange(place, exchange, patience) else { continue };
        let (is_mended, fault) =
            (fault.mend.is_some(), Fault { line: fault.line.or(Some(exchange.request.line)), ..*fault });
        if !is_mended && faults.is_empty() {
            return Err(fault.into());
        }
        faults.push(fault);
        if !is_mended {
            break;
        }
    }
    Ok(faults)
}

/// Adds the variables that a text names.
pub fn look_up(text: &str, context: &AttemptContext, found: &mut Variables) -> Step<()> {
    let mut unknown = None;
    if text.contains("${") {
        substitute(text, |name| {
            match context.shell.environment.text(name).or(context.variables.get(name).map(String::as_str)) {
                Some(value) => drop(found.insert(name.to_owned(), value.to_owned())),
                None => drop(unknown.get_or_insert(name.to_owned())),
            }
            None
        });
    }
    let Some(name) = unknown else { return Ok(()) };
    let hint = format!("capture it with `[..{name}]` in an earlier response, export it in a setup, or set it in `env`");
    Err(Fault::error(format!("the variable `{name}` is not set")).hint(hint).into())
}

/// From the working folder if it is there, since a setup may have made it, and else from the root.
fn ca_file(written: &str, context: &AttemptContext) -> Step<PathBuf> {
    let mut variables = Variables::new();
    look_up(written, context, &mut variables)?;
    let path = escape::plain(written, &variables);
    let in_root = PathBuf::from(context.fill("${SPECRUN_ROOT}")).join(&path);
    Ok(Some(context.shell.folder.join(path)).filter(|near| near.exists()).unwrap_or(in_root))
}

/// Where relative targets start.
pub fn base(url: Option<&str>, ports: &[String], context: &AttemptContext) -> Step<Url> {
    let on_port = |port: &str| request::parse_url(&format!("http://127.0.0.1:{port}"));
    let refuse =
        |why: &str, hint: &str| Err(Fault::error(format!("this target is relative, and {why}")).hint(hint).into());
    match (url, ports, context.variables.get("PORT")) {
        (Some(url), ..) => {
            let mut variables = Variables::new();
            look_up(url, context, &mut variables)?;
            request::parse_url(&escape::url(url, &variables).map_err(Fault::error)?)
        }
        (None, [port], _) | (None, [], Some(port)) => on_port(port),
        (None, [], None) => {
            refuse("no service is running", "start one in an `sh service ready-port` block above, or set `url`")
        }
        (None, ..) => refuse("several services are running", "choose one, as in `url=http://127.0.0.1:${WEB_PORT}`"),
    }
}

impl Block<'_> {
    fn variables(&mut self, HttpExchange { request, response }: &HttpExchange) -> Step<Variables> {
        fn placed(header: &HttpHeader) -> (&String, usize) {
            (&header.value, header.line)
        }
        let bodies = request.body.iter().chain(&response.body).flat_map(|body| body.text.lines().zip(body.line..));
        let heads = [(&request.target, request.line), (&response.status, response.line)].into_iter();
        let heads = heads.chain(request.headers.iter().chain(&response.headers).map(placed));
        let mut variables = Variables::new();
        for (text, line) in heads.map(|(text, line)| (text.as_str(), line)).chain(bodies) {
            look_up(text, self.context, &mut variables).map_err(|fault| fault.at(line))?;
        }
        variables.iter().for_each(|(name, value)| self.keep_secret(name, value));
        Ok(variables)
    }

    fn keep_secret(&mut self, name: &str, value: &str) {
        if names_credential(name) || self.context.credential_names().iter().any(|each| each == name) {
            self.context.secrets.add_credential(value);
        }
    }

    fn exchange(&mut self, place: usize, exchange: &HttpExchange, patience: Option<Duration>) -> Step<()> {
        let (variables, started) = (self.variables(exchange)?, Instant::now());
        let request = request::build(&exchange.request, &self.base, &variables, &self.context.shell.folder)?;
        let mut tries = 0;
        let (mut fault, trace) = loop {
            tries += 1;
            let mut trace = Trace { hops: Vec::new(), request: request.clone(), response: None };
            let compared = self.fetch(&mut trace).and_then(|Response { status, headers, text }| {
                response::compare(&exchange.response, &Received { status: *status, headers, text }, &variables)
            });
            match compared {
                Ok(captures) => {
                    self.keep(captures);
                    return Ok(());
                }
                Err(fault) if !self.pause(started, patience) => break (*fault, trace),
                Err(_) => {}
            }
        };
        if let Some(response) = &trace.response {
            let names = self.context.credential_names().to_vec();
            credentials::learn_response(response, &exchange.response, &names, &mut self.context.secrets);
            if self.mode.wants_mends && fault.status == crate::model::Status::Failed {
                self.mend(place, exchange, response, variables, &mut fault);
            }
        }
        let shown = Shown { secrets: &self.context.secrets, ca_file: self.ca_file.as_deref() };
        let mut fault = shown.add_to(fault, &trace.hops, &trace.request, trace.response.as_ref());
        if tries > 1 {
            let waited = Duration::from_millis(started.elapsed().as_millis() as u64 / 100 * 100);
            fault.message += &format!(" (after {tries} tries in {})", duration(waited));
        }
        if stop(&self.context.shell) == Some(crate::sys::Stop::Cancelled) {
            fault = Cause::Interrupted.into();
        }
        Err(fault.into())
    }

    fn keep(&mut self, captures: Variables) {
        for (name, value) in captures {
            self.keep_secret(&name, &value);
            self.context.capture(&name, value);
        }
    }

    /// Gives the fault the body that `--update` would write, and goes on as if that had been expected.
    fn mend(&mut self, place: usize, exchange: &HttpExchange, actual: &Response, named: Variables, fault: &mut Fault) {
        let variables = self.context.variables.clone().into_iter().chain(named).collect();
        let received = Received { status: actual.status, headers: &actual.headers, text: &actual.text };
        match mend_body(&exchange.response, &received, &variables, &|text| self.context.secrets.are_in(text)) {
            Some(Ok(mended)) => {
                self.keep(mended.captures);
                fault.mend = Some(Mend::Body(place, mended.lines));
            }
            Some(Err(why)) => fault.hint = Some(format!("{NOT_UPDATED}{why}")),
            None => {}
        }
    }

    /// Waits for the next try of `eventually`, if there is to be one.
    fn pause(&self, started: Instant, patience: Option<Duration>) -> bool {
        let Some(left) = patience.and_then(|patience| patience.checked_sub(started.elapsed())) else { return false };
        let until = Instant::now() + (started.elapsed() / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE).min(left);
        while Instant::now() < until && stop(&self.context.shell).is_none() {
            std::thread::sleep(until.saturating_duration_since(Instant::now()).min(Cancel::PATIENCE));
        }
        stop(&self.context.shell).is_none()
    }

    /// Sends the trace's request, and follows the redirects.
    fn fetch<'t>(&mut self, trace: &'t mut Trace) -> Step<&'t Response> {
        let mut bare = trace.request.clone();
        loop {
            trace.request = self.with_cookies(&bare);
            credentials::learn_request(&trace.request, &mut self.context.secrets);
            trace.response = None;
            let response = trace.response.insert(match self.mode.stand_in {
                Some(status) => Response { status, headers: Vec::new(), text: Ok(String::new()) },
                None => self.client.send(&trace.request, &self.context.shell)?,
            });
            credentials::learn_headers(&response.headers, &mut self.context.secrets);
            values(&response.headers, "set-cookie").for_each(|header| self.context.cookies.receive(header, &bare.url));
            let next =
                if self.options.follows { redirect::next(&bare, response, &self.context.secrets)? } else { None };
            let Some(next) = next else { return trace.response.as_ref().ok_or_else(|| Cause::Finding.into()) };
            if trace.hops.len() == MOST_REDIRECTS {
                return Err(Fault::error(format!("the redirects go on after {MOST_REDIRECTS}, as in a loop")).into());
            }
            trace.hops.push(format!("{} {} → {}", bare.method, bare.url, response.status));
            bare = next;
        }
    }

    /// A request has one `Cookie` header, in which a cookie that the block states replaces the stored one.
    fn with_cookies(&self, request: &Request) -> Request {
        let mut request = request.clone();
        let stated = request.headers.extract_if(.., |(name, _)| name.eq_ignore_ascii_case("cookie"));
        let mut pairs: Vec<String> = stated.map(|(_, value)| value).collect();
        let mut stored = self.context.cookies.for_request(&request.url, request.has_left_origin);
        let stated = || pairs.iter().flat_map(|list| list.split(';')).filter_map(|pair| pair.trim().split_once('='));
        // An empty header asks for no cookies at all.
        stored.retain(|(name, _)| pairs != [""] && stated().all(|(own, _)| own != *name));
        pairs.extend(stored.iter().map(|(name, value)| format!("{name}={value}")));
        request
            .headers
            .extend(Some(pairs.join("; ")).filter(|all| !all.is_empty()).map(|all| ("Cookie".to_owned(), all)));
        request
    }
}
