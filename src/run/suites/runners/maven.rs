//! Maven. Surefire and Failsafe write JUnit XML into each module, beside the reports of earlier runs.

use super::super::junit;
use super::place::{Place, plain, text_of};
use super::reporter::reports;
use super::run_text::{Program, RunText, owned};
use crate::model::SuiteTest;
use std::io;
use std::path::{Path, PathBuf};

const PROGRAM: Program = Program {
    names: &["mvn", "mvnw", "mvnd"],
    subcommand: None,
    settings: &["-f", "--file", "-s", "--settings", "-P", "-pl"],
};
const USUAL: &str = "if [ -x mvnw ]; then ./mvnw test; else mvn test; fi";
/// After these the reports leave tests out, and do not say so.
const BREAKDOWNS: [&str; 2] = ["COMPILATION ERROR", "The forked VM terminated"];
const STAMP: &str = "started";

pub fn command(run: Option<&str>, folder: &Path) -> io::Result<String> {
    // The file system's own clock tells this run's reports from older ones.
    std::fs::write(folder.join(STAMP), "")?;
    let text = run.unwrap_or(USUAL);
    Ok(match RunText::new(text, &PROGRAM) {
        run if run.is_direct => run.with(&owned(&["--batch-mode", "--fail-at-end"]), &[], &[]),
        _ => text.to_owned(),
    })
}

pub fn read(place: &Place, folder: &Path, output: &str) -> Result<Vec<SuiteTest>, String> {
    let is_breakdown = |line: &str| line.contains("ERROR") && BREAKDOWNS.iter().any(|words| line.contains(words));
    let cause: Vec<&str> = output.lines().skip_while(|line| !is_breakdown(line)).take(12).collect();
    if !cause.is_empty() {
        return Err(format!("Maven stopped before its last test:\n{}", plain(&cause.join("\n"))));
    }
    let written = |file: &Path| file.metadata().and_then(|about| about.modified()).ok();
    let started = written(&folder.join(STAMP)).ok_or("the time of its start is lost")?;
    let (mut tests, mut has_report) = (Vec::new(), false);
    for folder in report_folders(&place.cwd) {
        let module = folder.ancestors().find(|folder| folder.join("pom.xml").is_file()).unwrap_or(&place.cwd);
        for report in reports(&folder, "xml") {
            let name = report.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with("TEST-") && written(&report) > Some(started) {
                let read = junit::read(&text_of(&report)?, place.suite).map_err(|cause| format!("{name}: {cause}"))?;
                tests.extend(read.into_iter().map(|test| located(place, module, test)));
                has_report = true;
            }
        }
    }
    if has_report { Ok(tests) } else { Err("Maven wrote no report of tests in this run".to_owned()) }
}

fn report_folders(top: &Path) -> Vec<PathBuf> {
    let is_entered = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_far = name.starts_with('.') || name.ends_with("classes") || matches!(&*name, "src" | "node_modules");
        entry.file_type().is_some_and(|kind| kind.is_dir()) && !is_far
    };
    let mut walk = ignore::WalkBuilder::new(top);
    let walk = walk.standard_filters(false).filter_entry(is_entered).sort_by_file_name(Ord::cmp).build();
    let folders = walk.flatten().map(ignore::DirEntry::into_path);
    folders.filter(|folder| folder.ends_with("surefire-reports") || folder.ends_with("failsafe-reports")).collect()
}

/// Makes parts of the class, its nested classes and the method, and finds the class's source.
fn located(place: &Place, module: &Path, mut test: SuiteTest) -> SuiteTest {
    let [class, title] = &test.parts[..] else { return test };
    let outer = class.split('$').next().unwrap_or_default().replace('.', "/");
    let sources = [("java", "java"), ("kotlin", "kt"), ("groovy", "groovy"), ("scala", "scala")];
    let mut sources = sources.iter().map(|(folder, ending)| module.join(format!("src/test/{folder}/{outer}.{ending}")));
    // JUnit 5 names a case `price(String)[1]`, where JUnit 4 has `price[1]`.
    let method = title.split(['(', '{', '[']).next().unwrap_or_default();
    let is_method = !method.is_empty() && !method.contains(' ');
    let title =
        if is_method { format!("{method}{}", title.find('[').map_or("", |at| &title[at..])) } else { title.clone() };
    if let Some(source) = sources.find(|source| source.is_file()) {
        let (text, declaration) = (text_of(&source).unwrap_or_default(), format!(" {method}("));
        test.line = text.lines().position(|line| is_method && line.contains(&declaration)).map(|at| at + 1);
        test.file = Some(place.file(source));
    }
    test.parts = class.split('$').map(str::to_owned).chain([title]).collect();
    test
}

pub fn rerun(run: Option<&str>, test: &SuiteTest) -> Option<String> {
    let (title, classes) = test.parts.split_last()?;
    let class = classes.join("$");
    let method = title.split_once('[').map_or(title.clone(), |(method, _)| format!("{method}*"));
    let run = run.map(|run| RunText::new(run, &PROGRAM)).filter(|run| run.is_direct);
    let arguments = [&format!("-Dtest={class}#{method}"), "-Dsurefire.failIfNoSpecifiedTests=false", "test"];
    Some(run.unwrap_or_else(|| RunText::new("mvn", &PROGRAM)).only(&owned(&arguments)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_classes_and_the_method() {
        let parts = owned(&["com.shop.CartTest$Empty", "price(String)[2]"]);
        let test = located(&Place::example(), Path::new("/shop/api"), SuiteTest { parts, ..SuiteTest::default() });
        assert_eq!(test.name(), "com.shop.CartTest::Empty::price[2]");
        assert!(rerun(None, &test).unwrap().starts_with("mvn '-Dtest=com.shop.CartTest$Empty#price*' "));
    }

    #[test]
    fn a_module_that_does_not_compile_is_an_error() {
        let output = "[INFO] fine\n[ERROR] COMPILATION ERROR : \n[ERROR] Cart.java:[3,1] ';' expected\n";
        assert!(read(&Place::example(), Path::new("/none"), output).unwrap_err().ends_with("';' expected"));
    }
}
