//! `init PRD`: a pending block for each statement, and for each requirement that has none.

use super::destination::{Destination, Edit, checked, link, no_ids};
use super::wanted::{self, Covered, Wanted};
use crate::model::text::count;
use crate::model::{Result, Spec};
use crate::ops::targets::refuse_invalid;
use crate::parse::scaffold::{NewBlock, with_blocks};
use crate::project::{Chosen, Workspace};
use crate::sys::files::relative;
use std::collections::HashSet;

const PENDING: &str = "pending: no check yet";

/// Puts the blocks into the PRDs, or into the spec `into`. Returns what it did, in lines.
pub fn adopt(workspace: &Workspace, paths: &[String], into: Option<&str>) -> Result<Vec<String>> {
    let chosen = workspace.select(paths)?.chosen;
    refuse_invalid(chosen.iter().map(|each| &each.spec))?;
    let (mut covered, mut roots) = (Covered::default(), HashSet::new());
    for Chosen { project, spec, .. } in &chosen {
        if spec.own.definitions.is_empty() && spec.own.statements.is_empty() {
            return Err(no_ids(spec));
        }
        covered.add(project, spec);
        if roots.insert(&project.root) {
            project.all_specs().unwrap_or_default().iter().for_each(|spec| covered.add(project, spec));
        }
    }
    let (prds, mut done): (Vec<&Spec>, _) = (chosen.iter().map(|each| &*each.spec).collect(), Vec::new());
    let mut edits = Vec::new();
    if let Some(into) = into {
        edits.extend(adopt_into(workspace, &prds, into, covered, &mut done)?);
    } else {
        for prd in prds {
            let new = with_pending_blocks(workspace, prd, &[prd], &covered, &mut done)?;
            edits.extend(new.map(|new| Edit { file: prd.location.clone(), old: Some(prd.text.clone()), new }));
        }
    }
    edits.into_iter().try_for_each(Edit::write)?;
    Ok(done)
}

fn adopt_into(
    workspace: &Workspace,
    prds: &[&Spec],
    into: &str,
    mut covered: Covered,
    done: &mut Vec<String>,
) -> Result<Option<Edit>> {
    let Destination { project, spec, old } = Destination::named(workspace, prds, into)?;
    covered.add(&project, &spec);
    Ok(with_pending_blocks(workspace, &spec, prds, &covered, done)?.map(|new| Edit {
        file: spec.location.clone(),
        old,
        new,
    }))
}

/// None if nothing lacks a block.
fn with_pending_blocks(
    workspace: &Workspace,
    spec: &Spec,
    prds: &[&Spec],
    covered: &Covered,
    done: &mut Vec<String>,
) -> Result<Option<String>> {
    let shown = |spec: &Spec| relative(&spec.location, &workspace.current);
    let wanted: Vec<(&Spec, String, Wanted<'_>)> =
        prds.iter().map(|prd| (*prd, link(&spec.location, prd), wanted::of(prd, spec, covered))).collect();
    let mut blocks = Vec::new();
    for (document, link, wanted) in &wanted {
        let block = |subject| NewBlock { subject, document, link, language: "yaml", body: PENDING };
        blocks.extend(wanted.subjects.iter().copied().map(block));
    }
    if blocks.is_empty() {
        done.extend(prds.iter().map(|prd| format!("No requirement of {} lacks a criterion", shown(prd))));
        return Ok(None);
    }
    let text = checked(workspace, spec, with_blocks(spec, &blocks))?.text.clone();
    done.push(format!("Added {} to {}", count(blocks.len(), "pending block"), shown(spec)));
    for Wanted { adopted, left, .. } in wanted.iter().map(|(.., wanted)| wanted) {
        let listed = |prefixes: &std::collections::BTreeSet<&str>| Vec::from_iter(prefixes.iter().copied()).join(", ");
        if !adopted.is_empty() {
            done.push(format!("Took these prefixes for requirements: {}", listed(adopted)));
        }
        done.extend(left.first().map(|first| {
            format!("Left out these prefixes: {}. To take one, set `ids: {{ {first}: requirement }}`", listed(left))
        }));
    }
    Ok(Some(text))
}
