//! How each kind of check runs.

mod browser;
mod builtin;
mod dialogue;
mod exits;
mod file;
mod golden;
mod grep;
mod http;
mod paths;
mod planned;
mod run;
mod scan;
mod tests;
mod transcript;
mod unsearchable;

pub use planned::Planned;

use super::context::AttemptContext;
use super::step::Step;
use super::suites::{SuiteAccess, uses_suites};
use crate::model::{Check, Fault, Test};

pub fn plan<'a>(test: &'a Test, context: &AttemptContext, suites: &'a SuiteAccess<'a>) -> Step<Planned<'a>> {
    let criterion = &*test.criterion;
    let line = criterion.line_of(criterion.check.name());
    if criterion.options.terminal.is_some() && !cfg!(feature = "tty") {
        let fault = Fault::error("`tty` needs a terminal, and this specrun was built without one");
        return Err(fault.at(criterion.line_of("tty")).hint("turn on its cargo feature `tty`").into());
    }
    Ok(match &criterion.check {
        Check::Run(check) => run::plan(check, None, test, context)?,
        Check::Program(interpreter, check) => run::plan(check, Some(interpreter), test, context)?,
        Check::Transcript(steps) => transcript::plan(steps, test, context),
        Check::Scan(check) => scan::plan(check, test, context),
        Check::File(check) => Planned::without_shell(line, |context| file::run(check, &test.criterion, context)),
        Check::Grep(check) => Planned::without_shell(line, |context| grep::run(check, test, context)),
        Check::Http(check) => http::plan(check, test, &suites.resources.options),
        Check::Browser(check) => browser::plan(check, test, &suites.resources.options),
        Check::Tests(check) => tests::plan(Some(check), test, suites),
        Check::Builtin(_) if uses_suites(test) => tests::plan(None, test, suites),
        Check::Builtin(check) => builtin::plan(*check, test, context),
        Check::Missing | Check::Judge(_) => return Err(Fault::error("this check cannot be run").into()),
    })
}
