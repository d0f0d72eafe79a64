//! Which specs a command is about, when some of them may have been deleted.

use crate::model::text::tidy;
use crate::model::{Code, Diagnostic, Error, Globs, Result, Spec};
use crate::plan::History;
use crate::project::{AtCommit, Chosen, Project, Selection, Workspace, tree::Tree};
use crate::store::{Act, Reach};
use crate::sys::files::relative;
use crate::tools::git::Git;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

/// The specs of one root.
pub struct Group {
    pub project: Arc<Project>,
    pub chosen: Vec<Chosen>,
    current: PathBuf,
    arguments: Vec<String>,
    /// The arguments that found nothing on disk, each with what would be said about that.
    unanswered: Vec<(String, Error)>,
}

pub fn by_root(selection: Selection) -> Vec<(Arc<Project>, Vec<Chosen>)> {
    let mut groups = BTreeMap::new();
    for chosen in selection.chosen {
        groups
            .entry(Arc::clone(&chosen.project.root))
            .or_insert_with(|| (Arc::clone(&chosen.project), Vec::new()))
            .1
            .push(chosen);
    }
    groups.into_values().collect()
}

pub fn groups(workspace: &Workspace, arguments: &[String], base: Option<&str>) -> Result<Vec<Group>> {
    if let Some(part) =
        arguments.iter().find(|argument| argument.contains("::") && !workspace.locate(argument).exists())
    {
        return Err(Error::Usage(format!("this command takes whole specs, and `{part}` is one criterion")));
    }
    let arguments = if arguments.is_empty() { vec![".".to_owned()] } else { arguments.to_vec() };
    let (mut found, mut unanswered) = (Vec::new(), Vec::new());
    for argument in &arguments {
        match workspace.select(std::slice::from_ref(argument)) {
            Ok(_) => found.push(argument.clone()),
            Err(error @ Error::Usage(_)) => unanswered.push((argument.clone(), error)),
            Err(Error::Invalid(problems))
                if problems.iter().all(|each| each.code == Code::Usage || !each.is_error()) =>
            {
                unanswered.push((argument.clone(), Error::Invalid(problems)))
            }
            Err(error) => return Err(error),
        }
    }
    let new_group = |project, chosen| Group {
        project,
        chosen,
        current: workspace.current.clone(),
        arguments: arguments.clone(),
        unanswered: Vec::new(),
    };
    let selection = if found.is_empty() { Selection::default() } else { workspace.select(&found)? };
    let mut groups: Vec<Group> =
        by_root(selection).into_iter().map(|(project, chosen)| new_group(project, chosen)).collect();
    let mut former = Vec::new();
    for group in &groups {
        for above in group.project.root.ancestors().skip(1).filter(|above| above.join(".specrun/ledger").is_dir()) {
            let outer = workspace.project_of(above)?;
            former.extend(has_records_of(&outer, &group.chosen).then_some(outer));
        }
    }
    let mut place_of = |project: Arc<Project>| {
        groups.iter().position(|group| group.project.root == project.root).unwrap_or_else(|| {
            groups.push(new_group(project, Vec::new()));
            groups.len() - 1
        })
    };
    // A spec that is given a root of its own still answers to the ledger that knew it.
    former.into_iter().for_each(|project| _ = place_of(project));
    // A member of a workspace may have lost all its specs, and with them its place in the selection.
    if let Some((git, reference)) = Git::at(&workspace.current).zip(base) {
        let tree: Arc<dyn Tree> = Arc::new(AtCommit::open(&git, &git.merge_base(reference)?, true)?);
        let then = Workspace::new(workspace.current.clone(), Arc::clone(&tree));
        for chosen in arguments
            .iter()
            .filter_map(|argument| then.select(std::slice::from_ref(argument)).ok())
            .flat_map(|selection| selection.chosen)
        {
            place_of(Arc::new(Project::open(&chosen.project.root, workspace.project()?.tree.clone())?));
        }
        tree.confirm_all_read()?;
    }
    let mut places = Vec::new();
    for (argument, _) in &unanswered {
        let location = workspace.locate(argument);
        places.push(place_of(
            workspace.project_of(location.ancestors().find(|above| above.is_dir()).unwrap_or(&workspace.current))?,
        ));
    }
    places.into_iter().zip(unanswered).for_each(|(place, each)| groups[place].unanswered.push(each));
    Ok(groups)
}

/// Whether a root has approved or pinned one of these specs.
fn has_records_of(project: &Arc<Project>, chosen: &[Chosen]) -> bool {
    let history = History::open(project, Reach::Acts);
    let approved = history.ledger.entries.iter().filter_map(|entry| match &entry.record.act {
        Act::Approval(approval) => Some(&approval.form),
        _ => None,
    });
    let mut forms = approved.chain(history.goal().into_iter().flat_map(|(_, goal)| &goal.forms));
    forms.any(|form| chosen.iter().any(|each| each.spec.location == project.location_of(&form.path)))
}

impl Group {
    fn names(&self, argument: &str, path: &str) -> bool {
        let (file, named) = (self.project.location_of(path), tidy(&self.current.join(argument)));
        file.starts_with(named.canonicalize().unwrap_or(named))
            || (Globs::is_glob(argument) && Globs::checked(&[argument]).matches(&relative(&file, &self.current)))
    }

    /// The chosen specs, and those of `known` that the arguments would have chosen were they still there.
    pub fn paths(&mut self, known: BTreeSet<String>) -> Result<BTreeSet<String>> {
        let unanswered = std::mem::take(&mut self.unanswered);
        if let Some((_, error)) =
            unanswered.into_iter().find(|(argument, _)| !known.iter().any(|path| self.names(argument, path)))
        {
            return Err(error);
        }
        let lost = known.into_iter().filter(|path| self.arguments.iter().any(|argument| self.names(argument, path)));
        Ok(self.chosen.iter().map(|chosen| chosen.spec.path.clone()).chain(lost).collect())
    }

    /// For a command to which having nothing to do is no error.
    pub fn allow_empty(&mut self) {
        self.unanswered.retain(|(_, error)| matches!(error, Error::Usage(_)));
    }
}

pub fn refuse_invalid<'a>(specs: impl Iterator<Item = &'a Arc<Spec>>) -> Result<()> {
    let mut seen = HashSet::new();
    let errors: Vec<Diagnostic> = specs
        .filter(|spec| seen.insert(&spec.location))
        .flat_map(|spec| &spec.diagnostics)
        .filter(|each| each.is_error())
        .cloned()
        .collect();
    if errors.is_empty() { Ok(()) } else { Err(Error::Invalid(errors)) }
}
