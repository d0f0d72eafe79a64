//! Keeps the values of secret variables out of everything that is shown or stored.

use crate::model::{Fault, Mend, MendedLine, Outcome, Test};
use crate::sys::Environment;
use regex::{Captures, Regex};
use serde_json::Value;

const SUFFIXES: [&str; 4] = ["_TOKEN", "_SECRET", "_PASSWORD", "_KEY"];
const SHORTEST: usize = 8;
const MASK: &str = "***";

#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn inherited(environment: &Environment) -> Self {
        let mut secrets = Self::default();
        secrets.add_all(environment);
        secrets
    }

    pub fn add_all(&mut self, environment: &Environment) {
        environment.iter().for_each(|(name, value)| self.add(&name.to_string_lossy(), &value.to_string_lossy()));
    }

    /// Adds those that specs state in `env` and `cases`. A value with a `$` is known only once it runs.
    pub fn add_stated(&mut self, tests: &[Test]) {
        for test in tests {
            let row = test.case().into_iter().flat_map(|case| &case.variables);
            let stated = test.criterion.options.env.iter().filter(|(_, value)| !value.contains('$'));
            stated.chain(row).for_each(|(name, value)| self.add(name, value));
        }
    }

    pub fn is_secret_name(name: &str) -> bool {
        let ends_with = |suffix: &&str| {
            name.get(name.len().saturating_sub(suffix.len())..).is_some_and(|end| end.eq_ignore_ascii_case(suffix))
        };
        SUFFIXES.iter().any(ends_with)
    }

    pub fn is_secret(name: &str, value: &str) -> bool {
        value.len() >= SHORTEST && Self::is_secret_name(name)
    }

    pub fn add(&mut self, name: &str, value: &str) {
        if Self::is_secret(name, value) {
            // Output is shown line by line, so each line of a key file must be known too; a mismatch in JSON shows it escaped.
            let quoted = Value::from(value).to_string();
            let forms = [value, &quoted[1..quoted.len() - 1]].into_iter().chain(value.lines().map(str::trim));
            self.0.extend(forms.filter(|form| form.chars().count() >= SHORTEST).map(str::to_owned));
            self.0.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
            self.0.dedup();
        }
    }

    pub fn mask(&self, text: &mut String) {
        self.mask_with(text, MASK);
    }

    pub fn mask_with(&self, text: &mut String, mask: &str) {
        for secret in &self.0 {
            if text.contains(secret.as_str()) {
                *text = text.replace(secret.as_str(), mask);
            }
        }
    }

    /// Finds each secret however a format has escaped its signs: `\_`, `&amp;`, `%25` or `{{`.
    fn escaped(&self) -> Vec<Regex> {
        let spellings = |c: char| match c {
            '{' | '}' => format!(r"\{c}{{1,2}}"),
            '@' => "@\u{200b}?".to_owned(),
            '<' | '>' | '&' | '"' | '\'' | '/' => format!("(?:&(?:amp;)?#?[[:alnum:]]+;|{c})"),
            '%' | ':' | ',' => format!("(?:%{:02X}|{c})", c as u32),
            _ if c.is_ascii_punctuation() => format!(r"\\?\x{:02X}", c as u32),
            _ => c.to_string(),
        };
        let with_signs = self.0.iter().filter(|secret| secret.contains(|c: char| c.is_ascii_punctuation()));
        with_signs.filter_map(|secret| Regex::new(&secret.chars().map(spellings).collect::<String>()).ok()).collect()
    }

    fn masked_with(&self, escaped: &[Regex], text: String) -> String {
        let mut text = escaped.iter().fold(text, |text, secret| secret.replace_all(&text, MASK).into_owned());
        self.mask(&mut text);
        text
    }

    /// Masks a finished report, in which a user's text is escaped.
    pub fn masked_markup(&self, text: String) -> String {
        self.masked_with(&self.escaped(), text)
    }

    /// Masks the text and the attribute values of an XML document, and leaves its names alone.
    pub fn masked_xml(&self, text: String) -> String {
        let Ok(content) = Regex::new(r#""[^"]*"|>[^<]*<"#) else { return self.masked_markup(text) };
        let escaped = self.escaped();
        content.replace_all(&text, |found: &Captures| self.masked_with(&escaped, found[0].to_owned())).into_owned()
    }

    /// Masks the strings of a JSON text, and leaves its keys and its syntax alone.
    pub fn masked_json(&self, text: String) -> String {
        let Some(mut json) = (!self.0.is_empty()).then(|| serde_json::from_str::<Value>(&text).ok()).flatten() else {
            return text;
        };
        let escaped = self.escaped();
        let mut open = vec![&mut json];
        while let Some(value) = open.pop() {
            match value {
                Value::String(text) => *text = self.masked_with(&escaped, std::mem::take(text)),
                Value::Array(items) => open.extend(items),
                Value::Object(fields) => open.extend(fields.values_mut()),
                _ => {}
            }
        }
        format!("{json:#}\n")
    }

    pub fn mask_outcome(&self, outcome: &mut Outcome) {
        self.mask(&mut outcome.message);
        outcome.doubts.iter_mut().for_each(|doubt| self.mask(&mut doubt.message));
        outcome.faults.iter_mut().for_each(|fault| self.mask_fault(fault));
    }

    pub fn mask_fault(&self, fault: &mut Fault) {
        let texts = [&mut fault.message].into_iter().chain(&mut fault.hint).chain(&mut fault.command);
        let diff = fault.diff.iter_mut().map(|line| &mut line.text);
        texts
            .chain(diff)
            .chain(fault.excerpts.iter_mut().map(|excerpt| &mut excerpt.text))
            .for_each(|text| self.mask(text));
        // A recorded line may be a regular expression, with backslashes in the middle of the secret.
        let reveals =
            |text: &str| self.0.iter().any(|secret| text.replace('\\', "").contains(&secret.replace('\\', "")));
        fault.mend.take_if(|mend| match mend {
            Mend::Step(_, lines) | Mend::Key(_, lines) => {
                lines.iter().any(|line| matches!(line, MendedLine::New(text) if reveals(text)))
            }
            Mend::Golden { text, .. } => reveals(text),
        });
    }
}
