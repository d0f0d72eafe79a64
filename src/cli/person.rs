//! What takes a person at a terminal: confirming an act, and going through what waits for a judge.

use super::console::Console;
use super::flags::{Acting, Who};
use crate::model::text::{substitute, visible};
use crate::model::{Check, Error, Judge, Result, Test};
use crate::ops::{self, Actor, Claim, Request};
use crate::project::Workspace;
use crate::report::style::{BOLD, CYAN, DIM, View};
use crate::store::Finding;
use std::io::{IsTerminal, Write};
use std::path::PathBuf;

fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// The answer, or none at the end of input.
fn ask(question: &str) -> Option<String> {
    let _ = write!(std::io::stderr(), "{question} ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).ok().filter(|length| *length > 0).map(|_| answer.trim().to_owned())
}

impl Acting {
    /// Who the flags say that it is. `confirm` must follow before anything is written.
    pub fn claimed(&self) -> Result<Actor> {
        match (self.who, &self.key) {
            (Some(Who::Human), None) if !has_terminal() => Err(Error::Usage(
                "`--as human` needs a confirmation at a terminal, or an SSH key with `--key FILE`".to_owned(),
            )),
            (Some(Who::Human), key) => Ok(Actor::person(self.by.clone(), key.clone())),
            (_, Some(_)) => Err(Error::Usage("`--key` signs a person's act, so it goes with `--as human`".to_owned())),
            (Some(Who::Agent), None) => Ok(Actor::agent(self.by.clone())),
            (None, None) => Ok(Actor::runner(self.by.clone())),
        }
    }

    /// For an act that only a person can do, so that at a terminal `--as human` goes without saying.
    pub fn as_person(&self) -> Self {
        Self { who: self.who.or((has_terminal() || self.key.is_some()).then_some(Who::Human)), ..self.clone() }
    }

    pub fn confirm(&self, act: &str) -> Result<()> {
        let is_confirmed = || {
            ask(&format!("{}, as a person? [y/N]", visible(act)))
                .is_some_and(|answer| matches!(answer.to_lowercase().as_str(), "y" | "yes"))
        };
        if self.who == Some(Who::Human) && self.key.is_none() && !is_confirmed() {
            return Err(Error::Usage("not confirmed, so nothing was recorded".to_owned()));
        }
        Ok(())
    }
}

/// What a judge needs to see: the words of each id, the steps and what to expect.
pub fn brief(test: &Test, view: &View) -> String {
    let row =
        |name: &str| test.case()?.variables.iter().find(|(column, _)| column == name).map(|(_, value)| value.clone());
    let mut lines = vec![format!(
        "{}  {}",
        view.paint(BOLD, &visible(&test.name)),
        view.paint(CYAN, &view.place(&test.spec.location, test.criterion.line()))
    )];
    lines.extend(crate::report::failure::requirements(test).iter().map(|line| format!("  {}", view.plain(line))));
    lines.extend(
        test.criterion
            .options
            .route
            .as_deref()
            .map(|route| format!("  {} {}", view.paint(DIM, "Start on"), view.plain(route))),
    );
    let Check::Judge(check) = &test.criterion.check else { return lines.join("\n") + "\n" };
    for (items, title) in [(&check.steps, "Do:"), (&check.expect, "Expect:")] {
        lines.extend((!items.is_empty()).then(|| format!("  {}", view.paint(DIM, title))));
        lines.extend(
            (1..).zip(items).map(|(number, item)| format!("  {number:>3}. {}", view.plain(&substitute(item, row)))),
        );
    }
    lines.join("\n") + "\n"
}

/// A path as a person types it, or as a terminal pastes a dropped file: quoted, with `\ `, or from `~`.
fn typed_path(answer: &str) -> Option<PathBuf> {
    let path = answer.trim_matches(['\'', '"']).replace("\\ ", " ");
    let from_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    from_home.or((!path.is_empty()).then(|| path.into()))
}

pub fn walk_through(workspace: &Workspace, request: &Request, acting: &Acting, console: &Console) -> Result<u8> {
    let acting = acting.as_person();
    if !has_terminal() || acting.who != Some(Who::Human) {
        return Err(Error::Usage("with no criterion named, `attest` asks a person at a terminal; else: specrun attest PATH::ID pass|partial|fail|blocked --as agent --detail TEXT".to_owned()));
    }
    let (actor, waiting, mut recorded) = (acting.claimed()?, ops::waiting(workspace, request)?, 0);
    'tests: for (number, (test, outcome)) in (1..).zip(&waiting) {
        let view = &console.view;
        console.print(&format!(
            "\n{} {}  {}\n",
            view.paint(DIM, &format!("[{number}/{}]", waiting.len())),
            brief(test, view),
            view.paint(DIM, &visible(&outcome.message))
        ));
        for screenshot in &outcome.artifacts {
            console.print(&format!(
                "  {} {}\n",
                view.paint(DIM, "Look at"),
                view.plain(&view.path(&screenshot.location))
            ));
        }
        loop {
            let answer = ask("[p]ass, p[a]rtial, [f]ail, [b]locked, [s]kip or [q]uit?");
            let finding = match answer.map(|answer| answer.to_lowercase()).as_deref() {
                None | Some("q" | "quit") => break 'tests,
                Some("s" | "skip") => break,
                Some("p" | "pass") => Finding::Pass,
                Some("a" | "partial") => Finding::Partial,
                Some("f" | "fail") => Finding::Fail,
                Some("b" | "blocked") => Finding::Blocked,
                Some(_) => continue,
            };
            let Some(detail) = ask("What did you do and see?") else { break 'tests };
            let needs_image = test.criterion.check.judge() == Some(Judge::Visual) && outcome.artifacts.is_empty();
            let Some(file) = ask(if needs_image { "The image:" } else { "A file as evidence (Enter for none):" })
            else {
                break 'tests;
            };
            let artifacts = typed_path(&file).into_iter().collect();
            let claim = Claim {
                test: format!("{}::{}", test.spec.location.display(), test.id),
                finding,
                detail,
                artifacts,
                attempt: None,
            };
            match ops::check_claim(workspace, &claim, &actor).and_then(|checked| checked.record(&actor)) {
                Ok(_) => {
                    recorded += 1;
                    break;
                }
                Err(error @ Error::Usage(_)) => console.complain(&error.into_diagnostics()),
                Err(error) => return Err(error),
            }
        }
    }
    console.print(&if waiting.is_empty() {
        "Nothing waits for a judge.\n".to_owned()
    } else {
        format!("\nRecorded {recorded} of {}.\n", waiting.len())
    });
    Ok(0)
}
