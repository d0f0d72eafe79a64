//! Holds the chosen specs against all the criteria of their roots.

use super::entries::{Entries, note_on_statements};
use crate::model::text::tidy;
use crate::model::{Catalog, Code, Diagnostic, Findings, SETTINGS_FILE, Spec, Test, locate};
use crate::policy::Coverage;
use crate::policy::gaps::{self, Surroundings};
use crate::policy::standing::Evidence;
use crate::project::{Chosen, Project, tree};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

pub struct Survey<'a> {
    chosen: &'a [Chosen],
    by_root: HashMap<Arc<Path>, Coverage>,
    today: String,
}

impl<'a> Survey<'a> {
    /// Knows only the chosen specs' own criteria.
    fn narrow(chosen: &'a [Chosen]) -> Self {
        let mut by_root: HashMap<Arc<Path>, Coverage> = HashMap::new();
        chosen.iter().for_each(|each| by_root.entry(Arc::clone(&each.project.root)).or_default().add(&each.spec));
        Self { chosen, by_root, today: crate::sys::now()[..10].to_owned() }
    }

    pub fn new(chosen: &'a [Chosen]) -> Self {
        let (mut survey, mut seen) = (Self::narrow(chosen), HashSet::new());
        for project in chosen.iter().map(|each| &each.project).filter(|project| seen.insert(&project.root)) {
            let coverage = survey.by_root.entry(Arc::clone(&project.root)).or_default();
            // What cannot be searched closes no gap.
            project.all_specs().unwrap_or_default().iter().for_each(|spec| coverage.add(spec));
        }
        survey
    }

    /// For a listing. The rest of the root is read only if an id or a statement seems to have no criterion.
    pub fn entries_of(chosen: &'a [Chosen]) -> Entries {
        let entries = Self::narrow(chosen).entries(None);
        if entries.seem_open() { Self::new(chosen).entries(None) } else { entries }
    }

    /// For a run of these tests. Any spec of the root may hold a criterion without which an id is not verified.
    pub fn entries_for(chosen: &'a [Chosen], tests: &[Test]) -> Entries {
        let mut catalogs = chosen.iter().flat_map(|each| each.spec.catalogs());
        if catalogs.all(|catalog| catalog.definitions.is_empty() && catalog.statements.is_empty()) {
            return Entries::default();
        }
        Self::new(chosen).entries(Some(&Evidence::new(tests)))
    }

    pub fn coverage(&self, project: &Project) -> &Coverage {
        &self.by_root[&project.root]
    }

    pub fn entries(&self, evidence: Option<&Evidence<'_>>) -> Entries {
        let mut entries = Entries::default();
        for (Chosen { project, spec, .. }, catalog) in self.views() {
            entries.add(spec, catalog, self.coverage(project), evidence);
        }
        entries
    }

    /// Each file with each spec that sees it in its own way. A thousand specs may have one source, and see it alike.
    fn views(&self) -> impl Iterator<Item = (&'a Chosen, &'a Arc<Catalog>)> + use<'a> {
        let mut seen = HashSet::new();
        let all = self.chosen.iter().flat_map(|chosen| chosen.spec.catalogs().map(move |catalog| (chosen, catalog)));
        all.filter(move |&(chosen, catalog)| {
            let (spec, policy) = (&chosen.spec, &chosen.spec.settings.policy);
            let asked = (policy.statements_are_due, policy.is_judged, policy.layers.is_some());
            let duties = (&spec.delivers, &spec.delivered_statements, &spec.cited_prefixes, &spec.settings.ids);
            seen.insert((Arc::as_ptr(catalog), duties, asked, spec.is_invalid()))
        })
    }

    /// How many of the statements that the specs answer for have no criterion, and are due for none of them.
    fn note_on_statements(&self) -> Option<Diagnostic> {
        let (mut open, mut is_told) = (Vec::new(), HashSet::new());
        for (Chosen { project, spec, .. }, catalog) in self.views().filter(|(chosen, _)| !chosen.spec.is_invalid()) {
            let coverage = self.coverage(project);
            for (place, statement) in catalog.statements.iter().enumerate() {
                if coverage.is_due(spec, catalog, statement) {
                    is_told.insert((catalog.location.as_os_str(), place));
                } else if spec.answers_for_statement(catalog, statement)
                    && coverage.of_statement(catalog, place).is_empty()
                {
                    open.push((catalog, place));
                }
            }
        }
        open.retain(|&(catalog, place)| is_told.insert((catalog.location.as_os_str(), place)));
        note_on_statements(&open, &*self.chosen.first()?.project.tree)
    }

    pub fn gaps_of(&self, project: &Project, spec: &Arc<Spec>) -> Findings {
        if spec.is_invalid() {
            return Findings::default();
        }
        gaps::find(spec, self.coverage(project), &self.surroundings(project, spec))
    }

    /// The findings of all the chosen specs, each once, and what is wrong with their waivers.
    pub fn findings(&self) -> Findings {
        let (mut all, mut seen) = (Findings::default(), HashSet::new());
        for Chosen { project, spec, .. } in self.chosen {
            let found = self.gaps_of(project, spec);
            all.gaps.extend(
                found.gaps.into_iter().filter(|gap| seen.insert((gap.location.clone(), gap.line, gap.message.clone()))),
            );
            all.waivers.extend(
                found
                    .waivers
                    .into_iter()
                    .filter(|waiver| seen.insert((project.root.to_path_buf(), waiver.line, format!("{waiver:?}")))),
            );
            all.diagnostics.extend(found.diagnostics);
        }
        all.diagnostics.extend(self.note_on_statements());
        for Chosen { project, spec, .. } in self.chosen.iter().filter(|each| !each.spec.is_invalid()) {
            for waiver in spec.settings.waivers.iter().filter(|waiver| !all.waivers.contains(waiver)) {
                // A waiver in specrun.yaml may serve a spec that was not chosen.
                let is_whole = || project.all_specs().is_ok_and(|specs| specs.len() <= self.chosen.len());
                let warning = match &waiver.until {
                    Some(until) if waiver.has_expired(&self.today) => Diagnostic::warning(
                        Code::ExpiredWaiver,
                        waiver.line,
                        format!("the waiver of {} expired on {until}", waiver.of),
                    ),
                    _ if waiver.file != SETTINGS_FILE || is_whole() => Diagnostic::warning(
                        Code::UnusedWaiver,
                        waiver.line,
                        format!("the waiver of {} excuses no gap", waiver.of),
                    ),
                    _ => continue,
                };
                let id = waiver.of.trim_start_matches("judged ");
                let hint = match warning.code == Code::UnusedWaiver && self.coverage(project).is_ambiguous(id) {
                    true => format!("several files define {id}: write `PATH::{id}`, or remove it"),
                    false => "remove it".to_owned(),
                };
                let (location, mut warning) = (project.location_of(&waiver.file), [warning.hint(hint)]);
                if seen.insert((location.clone(), waiver.line, warning[0].message.clone())) {
                    locate(
                        &mut warning,
                        &waiver.file,
                        &location,
                        &tree::read_text(&*project.tree, &location).unwrap_or_default(),
                    );
                    all.diagnostics.extend(warning);
                }
            }
        }
        all
    }

    fn surroundings(&self, project: &Project, spec: &Spec) -> Surroundings {
        let (policy, folder) = (&spec.settings.policy, spec.location.parent().unwrap_or(&project.root));
        let is_missing = |name: &&String| !project.tree.is_file(&tidy(&folder.join(name)));
        let routes = policy.pages.as_deref().map(|name| {
            let file = Some(project.location_of(name))
                .filter(|file| project.tree.is_file(file))
                .unwrap_or_else(|| tidy(&folder.join(name)));
            let text =
                tree::read_text(&*project.tree, &file).map_err(|cause| format!("{name}: {}", cause.problem.message))?;
            let json: Value = serde_json::from_str(&text).map_err(|cause| format!("{name} is not JSON: {cause}"))?;
            let pages =
                json.get("pages").unwrap_or(&json).as_array().ok_or(format!("{name} has no list of `pages`"))?;
            Ok(pages.iter().filter_map(|page| page.get("route").unwrap_or(page).as_str()).map(str::to_owned).collect())
        });
        Surroundings {
            today: self.today.clone(),
            routes,
            missing_documents: policy.documents.iter().filter(is_missing).cloned().collect(),
        }
    }
}
