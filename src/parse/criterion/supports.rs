//! Setups, teardowns, services and fixtures, and the criteria that each applies to.

use super::reader::Reader;
use crate::model::keys::{BROWSER_SETUP, FIXTURE, HTTP_SETUP, SERVICE, SETUP};
use crate::model::text::is_variable;
use crate::model::{
    BrowserCheck, BrowserOptions, Code, Criterion, Diagnostic, Fence, HttpCheck, HttpOptions, Role, Script, Settings,
    SetupSteps, Support, SupportOptions,
};
use crate::parse::ids::position::Layout;
use crate::parse::markdown::info::Info;
use crate::parse::markdown::language::{BodyKind, kind_of, unknown_language};
use crate::parse::shell;
use crate::parse::values::stays_inside;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

pub fn parse(info: &Info, fence: Fence, settings: &Settings, problems: &mut Vec<Diagnostic>) -> Support {
    let (line, body) = (fence.line, Script { text: fence.body.clone(), line: fence.line + 1 });
    let kind = kind_of(&info.language, settings);
    let table = match info.role {
        Role::Service => SERVICE,
        Role::Fixture(_) => FIXTURE,
        Role::Setup if kind == Some(BodyKind::Http) => HTTP_SETUP,
        Role::Setup if kind == Some(BodyKind::Browser) => BROWSER_SETUP,
        _ => SETUP,
    };
    let mut reader = Reader::new(table, fence, problems);
    reader.read_info(info);
    let (options, written) = (SupportOptions::read(&reader.criterion.written), reader.criterion.written);
    let mut support = Support {
        role: info.role.clone(),
        line,
        written,
        options,
        body,
        interpreter: None,
        steps: None,
        has_log_file: false,
    };
    let role = support.role.name();
    let error = |code, message: String, hint: &str| Diagnostic::error(code, line, message).hint(hint);

    if let Role::Fixture(path) = &mut support.role {
        if !stays_inside(path)
            || path.contains(['\0', '$'])
            || path.ends_with('/')
            || Path::new(path).file_name().is_none()
        {
            let hint = "a fixture is written in the criterion's temporary folder; give the path of a file below it";
            problems.push(error(Code::PathOutside, format!("`{path}` cannot be a fixture's path"), hint).focus(path));
        }
        *path = crate::model::text::tidy(Path::new(path)).to_string_lossy().into_owned();
        return support;
    }
    match kind {
        Some(BodyKind::Script) => problems.extend(shell::warnings(&support.body)),
        Some(BodyKind::Program) => support.interpreter = settings.interpreter(&info.language),
        Some(BodyKind::Http) if support.role == Role::Setup => {
            // The other defaults are about what a criterion checks.
            for (key, value) in settings.defaults.only(&["url", "ca-file"]).0 {
                support.written.0.entry(key).or_insert(value);
            }
            let (before, exchanges) = (problems.len(), super::http::parse(&support.body.text, line + 1, problems));
            if exchanges.is_empty() && problems.len() == before && !shell::is_blank(&support.body.text) {
                problems.push(error(Code::EmptyBody, "this setup has no request".to_owned(), "fill it, or remove it"));
            }
            support.steps =
                Some(SetupSteps::Http(HttpCheck { exchanges, options: HttpOptions::read(&support.written) }));
        }
        Some(BodyKind::Browser) if support.role == Role::Setup => {
            for (key, value) in settings.defaults.only(&["url", "wait"]).0 {
                support.written.0.entry(key).or_insert(value);
            }
            let steps = super::browser::parse(&support.body.text, line + 1, problems);
            support.steps =
                Some(SetupSteps::Browser(BrowserCheck { steps, options: BrowserOptions::read(&support.written) }));
        }
        Some(_) => {
            let hint = format!("write `sh {role}`; for prose, give the fence another language");
            problems.push(error(Code::UnknownLanguage, format!("a {role} is a script or a program"), &hint));
        }
        None => problems.push(unknown_language(&info.language, &info.role, settings, line)),
    }
    if shell::is_blank(&support.body.text) {
        problems.push(error(
            Code::EmptyBody,
            format!("this {role} is empty, or only comments"),
            "fill it, or remove it",
        ));
    }
    if support.role == Role::Setup && support.written.has("timeout") && !support.is_shared() {
        let hint = "it runs within the criterion's time, so give that the `timeout`";
        problems.push(error(Code::InvalidValue, "only a `shared` setup has a time limit of its own".to_owned(), hint));
    }
    if !is_variable(&support.port_variable()) {
        let message = format!("`{}` cannot name a service", support.name());
        problems.push(error(
            Code::InvalidValue,
            message,
            "start with a letter, and go on with letters, digits, `-` and `_`",
        ));
    }
    if support.written.text("ready-port").is_some_and(|port| !port.parse::<u16>().is_ok_and(|port| port > 0)) {
        problems.push(error(
            Code::InvalidValue,
            "`ready-port` takes a port's number".to_owned(),
            "leave out the value to wait for $PORT",
        ));
    }
    support
}

/// Only a spec that asks gets a service's log as a file: `RUST_LOG` or `APP_LOG` may mean something else to a program.
fn offer_logs(criteria: &[(usize, Criterion)], supports: &mut [(usize, Support)]) {
    for place in (0..supports.len()).filter(|place| supports[*place].1.role == Role::Service).collect::<Vec<_>>() {
        let variable = supports[place].1.log_variable();
        let is_read_in = |text: &String| text.split(&variable).skip(1).any(|after| !after.starts_with('='));
        let others = supports.iter().map(|(_, support)| support).filter(|support| support.role != Role::Service);
        let bodies = criteria.iter().map(|(_, criterion)| &criterion.fence.body);
        let values = criteria.iter().flat_map(|(_, criterion)| &criterion.options.env).map(|(_, value)| value);
        let is_named = bodies.chain(values).chain(others.map(|support| &support.body.text)).any(is_read_in);
        supports[place].1.has_log_file = is_named;
    }
}

/// Gives each criterion the supports that apply to it. Both come with their sections.
pub fn attach(
    criteria: &mut [(usize, Criterion)],
    mut supports: Vec<(usize, Support)>,
    layout: &Layout,
    problems: &mut Vec<Diagnostic>,
) {
    offer_logs(criteria, &mut supports);
    let inhabited: HashSet<usize> = criteria.iter().flat_map(|(section, _)| layout.sections_around(*section)).collect();
    let mut by_section: HashMap<usize, Vec<Arc<Support>>> = HashMap::new();
    for (section, support) in supports {
        let Some(home) = layout.sections_around(section).find(|above| inhabited.contains(above)) else { continue };
        let neighbours = by_section.entry(home).or_default();
        if let Some(twin) =
            neighbours.iter().find(|other| matches!(other.role, Role::Fixture(_)) && other.role == support.role)
        {
            let message =
                format!("the fixture on line {} has this path too, and applies to the same criteria", twin.line);
            problems.push(
                Diagnostic::error(Code::DuplicateFixture, support.line, message)
                    .hint("give each a heading, or a path, of its own"),
            );
        }
        neighbours.push(Arc::new(support));
    }
    let mut clashes = HashSet::new();
    for (section, criterion) in criteria {
        let inside_out = layout.sections_around(*section).filter_map(|above| by_section.get(&above)).flatten();
        for support in inside_out {
            let is_hidden = |inner: &Arc<Support>| matches!(inner.role, Role::Fixture(_)) && inner.role == support.role;
            if !criterion.supports.iter().any(is_hidden) {
                criterion.supports.push(Arc::clone(support));
            }
        }
        criterion.supports.sort_by_key(|support| support.line);
        let mut ports = HashSet::new();
        for service in criterion.supports.iter().filter(|each| {
            each.role == Role::Service && (each.written.has("name") || each.written.is_set("ready-port"))
        }) {
            if !ports.insert(service.port_variable()) && clashes.insert(service.line) {
                let message = format!("another service of the same criterion has ${} too", service.port_variable());
                problems.push(
                    Diagnostic::error(Code::DuplicateService, service.line, message).hint("give each its own `name=`"),
                );
            }
        }
        if criterion.written.is_set("absent") && criterion.is_sandboxed() && !criterion.written.has("sandbox") {
            let message =
                "a fixture or `copy` moves this check to a temporary folder, where nearly everything is absent";
            let hint = "state `sandbox: true` to look there, or `sandbox: false` to look in the project";
            problems.push(Diagnostic::error(Code::AbsentInSandbox, criterion.line_of("absent"), message).hint(hint));
        }
    }
}
