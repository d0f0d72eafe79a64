//! specrun's own reporters, in `reporters/`, and the one format that they write.
//!
//! Each process of a runner writes a file `*.jsonl` beside its reporter: a line for each test, and a last line that ends it.

use super::place::{Place, plain, text_of};
use crate::model::{SuiteTest, SuiteTestStatus};
use serde::Deserialize;
use std::io;
use std::path::{Path, PathBuf};

/// Finds a package's programs as npm does, and downloads none.
pub const NODE_PATH: &str = r#"specrun_folder=$PWD specrun_path=
while [ -n "$specrun_folder" ]; do
  specrun_path=$specrun_path$specrun_folder/node_modules/.bin: specrun_folder=${specrun_folder%/*}
done
export PATH=$specrun_path$PATH
"#;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line {
    Test(Entry),
    /// A failure of the run that belongs to no test.
    Error(String),
    End(bool),
}

#[derive(Deserialize)]
struct Entry {
    file: PathBuf,
    /// Its groups and its title. A file that failed as a whole has none.
    titles: Vec<String>,
    status: SuiteTestStatus,
    message: Option<String>,
    line: Option<usize>,
    #[serde(default)]
    attachments: Vec<PathBuf>,
}

/// Writes a reporter in JavaScript, and returns its path.
pub fn install(folder: &Path, name: &str, source: &str) -> io::Result<String> {
    std::fs::write(folder.join("report.cjs"), include_str!("reporters/report.cjs"))?;
    std::fs::write(folder.join(name), source)?;
    Ok(folder.join(name).to_string_lossy().into_owned())
}

/// The files in `folder` with this ending, in order.
pub fn reports(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> = files.filter(|file| file.extension().is_some_and(|own| own == ending)).collect();
    files.sort();
    files
}

pub fn read(place: &Place, folder: &Path) -> Result<Vec<SuiteTest>, String> {
    let (files, mut tests) = (reports(folder, "jsonl"), Vec::new());
    if files.is_empty() {
        return Err(
            "the runner did not start, or `run` did not pass specrun's options on to it (see the setting `suites`)"
                .to_owned(),
        );
    }
    for file in files {
        parse(place, &text_of(&file)?, &mut tests)?;
    }
    Ok(tests)
}

fn parse(place: &Place, text: &str, tests: &mut Vec<SuiteTest>) -> Result<(), String> {
    let (mut has_ended, mut last) = (false, (PathBuf::new(), String::new(), String::new()));
    for line in text.lines() {
        has_ended = false;
        match serde_json::from_str(line).map_err(|cause| format!("it is cut short, or damaged ({cause})"))? {
            Line::End(is_whole) => has_ended = is_whole,
            Line::Error(message) => return Err(format!("the run failed outside its tests:\n{}", plain(&message))),
            Line::Test(Entry { file, titles, status, message, line, attachments }) => {
                if last.0.as_os_str() != file.as_os_str() {
                    last = (file.clone(), place.part(&file), place.file(&file));
                }
                let parts = [last.1.clone()].into_iter().chain(titles).collect();
                let test = place.test(parts, status, &message.unwrap_or_default());
                tests.push(SuiteTest { file: Some(last.2.clone()), line, attachments, ..test });
            }
        }
    }
    if has_ended { Ok(()) } else { Err("it is cut short: the runner stopped before its last test".to_owned()) }
}

#[cfg(test)]
mod tests {
    use super::super::place::listed;
    use super::*;

    const TEST: &str = r#"{"test":{"file":"/shop/api/a.js","titles":["cart","adds"],"status":"todo","line":3,"message":"\u001b[31msoon\u001b[0m\n"}}"#;
    const END: &str = r#"{"end":true}"#;

    fn parsed(lines: &[&str]) -> Result<Vec<SuiteTest>, String> {
        let mut tests = Vec::new();
        parse(&Place::example(), &lines.join("\n"), &mut tests).map(|()| tests)
    }

    #[test]
    fn a_name_starts_at_the_suite_and_a_file_at_the_root() {
        assert_eq!(listed(parsed(&[TEST, END])), ["a.js::cart::adds todo"]);
        let test = &parsed(&[TEST, END]).unwrap()[0];
        assert_eq!((test.file.as_deref(), test.line, test.message.as_str()), (Some("api/a.js"), Some(3), "soon"));
    }

    #[test]
    fn a_report_that_is_not_whole_is_refused() {
        for lines in [&[][..], &[TEST], &[TEST, END, TEST], &[&TEST[..30], END], &[TEST, r#"{"end":false}"#]] {
            assert!(parsed(lines).unwrap_err().contains("cut short"), "{lines:?}");
        }
        assert!(parsed(&[TEST, r#"{"error":"no database"}"#, END]).unwrap_err().ends_with("no database"));
    }
}
