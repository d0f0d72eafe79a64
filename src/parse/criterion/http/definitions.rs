//! The `@name = value` and `{{name}}` of a `.http` file.

use super::lines::problem;
use crate::model::MAX_SPEC_BYTES;
use crate::model::text::is_variable;
use crate::parse::values::Read;
use std::collections::HashMap;

#[derive(Default)]
pub struct Definitions {
    values: HashMap<String, String>,
    /// Definitions that use each other can double a text with each line.
    bytes_added: usize,
}

impl Definitions {
    pub fn define(&mut self, name: &str, value: &str, line: usize) -> Read<()> {
        let value = self.in_head(value, line)?;
        self.values.insert(name.to_owned(), value);
        Ok(())
    }

    /// In a target or a header, a name that the block does not define is a variable.
    pub fn in_head(&mut self, text: &str, line: usize) -> Read<String> {
        self.expand(text, line, |name| match is_variable(name) {
            true => Ok(Some(format!("${{{name}}}"))),
            false => Err(problem(
                line,
                format!("`{{{{{name}}}}}` is not defined"),
                "define it above with `@name = value`, or export a variable in a setup and write `${NAME}`",
            )),
        })
    }

    /// In a body it is text, since a body may hold a template.
    pub fn in_body(&mut self, text: &str, line: usize) -> Read<String> {
        self.expand(text, line, |_| Ok(None))
    }

    fn expand(&mut self, text: &str, line: usize, undefined: impl Fn(&str) -> Read<Option<String>>) -> Read<String> {
        let (mut done, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once("{{") {
            let end = after.find(['{', '}']).filter(|end| after[*end..].starts_with("}}"));
            let value = match end.map(|end| after[..end].trim()) {
                Some(name) => self.values.get(name).map_or_else(|| undefined(name), |value| Ok(Some(value.clone())))?,
                None => None,
            };
            let (value, taken) = value.zip(end.map(|end| end + 2)).unwrap_or(("{{".to_owned(), 0));
            self.bytes_added += value.len();
            if self.bytes_added as u64 > MAX_SPEC_BYTES {
                return Err(problem(
                    line,
                    "the `@` definitions add more than 16 MiB",
                    "send a large body with `< FILE`",
                ));
            }
            done.extend([before, &value]);
            rest = &after[taken..];
        }
        Ok(done + rest)
    }
}
