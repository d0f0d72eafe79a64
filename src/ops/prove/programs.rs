//! Refuses a program under test that is nowhere. Its stand-in would never be called, and so prove nothing.

use crate::model::text::nearest;
use crate::model::{Error, Result};
use crate::project::Project;
use crate::sys::Environment;
use crate::sys::files::owner_may_execute;
use crate::tools::packages;
use std::collections::BTreeSet;
use std::path::Path;

/// The names that may be programs of a project: declared, there, or still to be built and so only called.
fn known_names(project: &Project, environment: &Environment) -> BTreeSet<String> {
    let mut names: BTreeSet<String> = packages::binaries(&project.root, environment).into_iter().collect();
    let walk = ignore::WalkBuilder::new(&project.root)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let can_run = |file: &Path| file.metadata().is_ok_and(|about| about.is_file() && owner_may_execute(&about));
    names.extend(
        walk.flatten()
            .filter(|entry| can_run(entry.path()))
            .map(|entry| entry.file_name().to_string_lossy().into_owned()),
    );
    for spec in project.all_specs().unwrap_or_default() {
        let scripts = spec.criteria.iter().chain(&spec.named).flat_map(|criterion| {
            criterion.check.scripts().into_iter().chain(criterion.supports.iter().map(|support| &support.body))
        });
        let texts = scripts.map(|script| script.text.as_str()).chain(spec.settings.options.prepare.as_deref());
        let words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && !"-_.+".contains(c)));
        names.extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
    }
    names
}

/// `source` is the flag or the setting that names the programs.
pub fn refuse_unknown(
    programs: &[String],
    source: &str,
    projects: &[&Project],
    environment: &Environment,
) -> Result<()> {
    let names = std::cell::LazyCell::new(|| {
        projects.iter().flat_map(|project| known_names(project, environment)).collect::<BTreeSet<_>>()
    });
    for program in programs {
        let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
        let is_on_path = |project: &&Project| {
            let specs = project.all_specs().unwrap_or_default().iter();
            let mut folders = specs.flat_map(|spec| &spec.settings.options.path).chain(&project.settings.options.path);
            environment.find(program, &project.root).is_some()
                || folders.any(|folder| project.root.join(folder).join(&*name).is_file())
        };
        if !projects.iter().any(is_on_path) && !names.contains(&*name) {
            let hint = nearest(&name, names.iter().map(String::as_str))
                .map_or(String::new(), |close| format!("; did you mean `{close}`?"));
            return Err(Error::Usage(format!(
                "{source} names `{program}`, which is not on PATH, not in the project and in no criterion{hint}"
            )));
        }
    }
    Ok(())
}
