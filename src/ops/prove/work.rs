//! What a branch did to the product and to its tests.

use super::trials::Trials;
use crate::model::text::is_evidence;
use crate::model::{Globs, Result, SETTINGS_FILE};
use crate::ops::baseline::base::Base;
use crate::ops::project_copy::is_installed;
use crate::plan::golden_files;
use crate::project::suites::{file_globs, suites_of};
use crate::tools::differences::{ChangedFile, Differences};
use std::collections::BTreeSet;

/// The specs, what belongs to them, and installed packages are in neither list.
pub struct Work<'a> {
    pub differences: Differences<'a>,
    pub product: Vec<ChangedFile>,
    pub suite_files: Vec<ChangedFile>,
}

impl<'a> Work<'a> {
    pub fn since<'t: 'a>(base: &'a Base, trials: &Trials<'t>) -> Result<Self> {
        let project = trials.project;
        let specs = project.all_specs()?.iter().chain(trials.tests.iter().map(|test| &test.spec));
        let mut of_specs: BTreeSet<String> =
            base.snapshots.discovered().cloned().chain([SETTINGS_FILE.into()]).collect();
        let (mut seen, mut suites) =
            (BTreeSet::new(), BTreeSet::from_iter(suites_of(&project.settings, &project.root)));
        for spec in specs.filter(|spec| seen.insert(&spec.path)) {
            of_specs.extend(spec.catalogs().map(|catalog| catalog.path.clone()).chain([spec.path.clone()]));
            of_specs.extend(spec.criteria.iter().flat_map(|criterion| golden_files(criterion)));
            suites.extend(spec.settings.suites.iter().cloned());
        }
        let globs = Globs::checked(&suites.iter().flat_map(file_globs).collect::<Vec<_>>());
        let is_of_specs = |path: &str| of_specs.contains(path) || path.starts_with(".specrun/") || is_evidence(path);
        let differences = Differences { git: &base.git, root: &project.root, commit: &base.commit };
        let files = differences.files()?.into_iter().filter(|file| !is_of_specs(&file.path));
        let is_of_copy = |path: &str| trials.copy.as_ref().is_some_and(|copy| copy.holds(&project.location_of(path)));
        let files = files.filter(|file| !is_of_copy(&file.path) && !is_installed(&project.root, &file.path));
        let (suite_files, product) = files.partition(|file| file.is_below_root() && globs.matches(&file.path));
        Ok(Self { differences, product, suite_files })
    }
}
