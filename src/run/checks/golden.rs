//! `stdout-file` and `stderr-file`.

use crate::expect::{Output, Whole, compare_literally, decode, refuse_unfilled};
use crate::model::encoding::{self, encode_like};
use crate::model::text::tidy;
use crate::model::{Expectations, Fault, Mend, Role, Test};
use crate::run::context::AttemptContext;
use crate::run::step::Step;
use std::path::{Path, PathBuf};

pub struct Golden {
    stream: &'static str,
    name: String,
    line: usize,
    file: PathBuf,
    content: std::io::Result<Vec<u8>>,
    /// Why `--update` leaves it alone, where it does.
    obstacle: Option<&'static str>,
}

impl Golden {
    pub fn read(test: &Test, expected: &Expectations, context: &AttemptContext) -> Step<Option<Self>> {
        let Some(written) = &expected.golden else { return Ok(None) };
        let (criterion, stream, key) = (&test.criterion, expected.output, expected.key("file"));
        let (name, line) = (context.fill(written), criterion.line_of(&key));
        refuse_unfilled(written, &context.variables).map_err(|fault| fault.at(line))?;
        let role = Role::Fixture(tidy(Path::new(&name)).to_string_lossy().into_owned());
        let earlier = test.spec.earlier_links(criterion).flat_map(|link| &link.supports);
        let is_it = |support: &&std::sync::Arc<crate::model::Support>| support.role == role;
        if let Some(fixture) = criterion.supports.iter().find(is_it).or_else(|| earlier.filter(is_it).last()) {
            let (content, obstacle) = (Ok(fixture.body.text.clone().into_bytes()), Some("it is a fixture"));
            return Ok(Some(Self { stream, name, line, file: PathBuf::new(), content, obstacle }));
        }
        // A golden file belongs to the project, so a sandbox does not move it.
        let (near, far) = (context.shell.folder.join(&name), test.root.join(&name));
        let file = tidy(if criterion.is_sandboxed() || (!near.exists() && far.exists()) { &far } else { &near });
        let obstacle = if test.case.is_some() {
            Some("one row of `cases` is never recorded")
        } else if !file.starts_with(&test.root) {
            Some("it is outside the root")
        } else {
            (file == test.spec.location).then_some("it is the spec itself")
        };
        // Reading a pipe or a device might never end.
        let content = match file.metadata() {
            Ok(about) if !about.is_file() => Err(std::io::Error::other("it is no plain file")),
            _ => std::fs::read(&file),
        };
        Ok(Some(Self { stream, name, line, file, content, obstacle }))
    }

    pub fn compare(&self, output: &Output, context: &AttemptContext) -> Option<Fault> {
        let (fault, before) = match &self.content {
            Ok(bytes) => (self.difference(&decode(bytes), output)?, Some(bytes.clone())),
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => (
                Fault::error(format!("the golden file {} does not exist", self.name)).hint(
                    self.obstacle.map_or("`specrun --update` writes it".to_owned(), |why| {
                        format!("write it yourself; `--update` does not, since {why}")
                    }),
                ),
                None,
            ),
            Err(cause) => {
                return Some(Fault::error(format!("cannot read the golden file {}: {cause}", self.name)).at(self.line));
            }
        };
        let fault = fault.at(self.line);
        if !context.wants_mends {
            return Some(fault);
        }
        let text = recording(before.as_deref().unwrap_or_default(), output);
        let names_folder = |name| context.variables.get(name).is_some_and(|folder: &String| text.contains(folder));
        let obstacle = self.obstacle.or_else(|| {
            if ["SPECRUN_TMP", "SPECRUN_SHARED", "SPECRUN_ARTIFACTS"].into_iter().any(names_folder) {
                Some("the output names a temporary folder, and a golden file takes no patterns")
            } else if before.as_deref().is_some_and(|old| str::from_utf8(old).is_err()) {
                Some("the file is not UTF-8; delete it to have it written anew")
            } else {
                self.difference(&text, output).map(|_| "the file would not read back as it should")
            }
        });
        Some(match obstacle {
            Some(why) => fault.hint(format!("not updated: {why}")),
            None => Fault { mend: Some(Mend::Golden { file: self.file.clone(), before, text }), ..fault },
        })
    }

    fn difference(&self, text: &str, output: &Output) -> Option<Fault> {
        // A mark that the output lacks is an editor's.
        let unmarked = encoding::decode(text.as_bytes()).text;
        let expected = if output.is_exact || has_bom(output) { text } else { &unmarked };
        let whole = Whole { label: self.stream, expected, output };
        compare_literally(&whole, format!("{} differs from {}", self.stream, self.name))
    }
}

fn has_bom(output: &Output) -> bool {
    encoding_rs::Encoding::for_bom(output.text().as_bytes()).is_some()
}

/// The output, with the line ends and the byte order mark of the old file.
fn recording(old: &[u8], output: &Output) -> String {
    if output.is_exact {
        return output.raw().to_owned();
    }
    let ending = if old.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let new: String = output.lines().from(0).flat_map(|line| [line, ending]).collect();
    let marked = encode_like(old, &encoding::decode(old).text, &new).filter(|_| !has_bom(output));
    marked.and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or(new)
}
