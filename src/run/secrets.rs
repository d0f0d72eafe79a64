//! Keeps the values of secret variables out of everything that is shown or stored.

use crate::model::{
    BrowserAction, Diagnostic, Fault, Mend, MendedLine, Outcome, Report, Test, login_in, names_credential,
};
use crate::sys::Environment;
use regex::{Captures, NoExpand, Regex};
use serde_json::Value;
use std::sync::OnceLock;

const SUFFIXES: [&str; 4] = ["_TOKEN", "_SECRET", "_PASSWORD", "_KEY"];
const SHORTEST: usize = 8;
/// What is known to be a credential is masked even if it is short.
const SHORTEST_CREDENTIAL: usize = 4;
const MASK: &str = "***";

#[derive(Clone, Debug, Default)]
pub struct Secrets(Vec<Secret>);

#[derive(Clone, Debug)]
struct Secret {
    text: String,
    /// Compiled on demand, since few outputs come near a secret.
    encoded: OnceLock<Option<Regex>>,
}

impl Secret {
    /// Finds it however a URL or a JSON string has encoded it. None where `text` cannot hold such a form.
    fn encoded_in(&self, text: &str) -> Option<&Regex> {
        // No encoding changes an ASCII letter or a digit.
        let plain = self.text.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|run| run.len())?;
        let may_hold = plain.len() < self.text.len() && text.contains(plain);
        let compile = || Regex::new(&self.text.chars().map(encodings).collect::<String>()).ok();
        may_hold.then(|| self.encoded.get_or_init(compile).as_ref())?
    }
}

/// A regular expression for a character in a URL or a JSON string, which may stand inside another.
fn encodings(c: char) -> String {
    if c.is_ascii_alphanumeric() {
        return c.to_string();
    }
    let in_url = |bytes: &[u8]| -> String {
        let spell = |&byte: &u8| match byte {
            b'0'..=b'9' => char::from(byte).to_string(),
            _ => format!("%(?:25)*(?i:{byte:02x})"),
        };
        bytes.iter().map(spell).collect()
    };
    // A browser sends the forms of a page that states no charset in Windows-1252.
    let text = c.to_string();
    let percent = format!("{}|{}", in_url(text.as_bytes()), in_url(&encoding_rs::WINDOWS_1252.encode(&text).0));
    let unicode: String = c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u(?i:{unit:04x})")).collect();
    let short = match c {
        ' ' => r"|\+",
        '/' => r"|\\+/",
        '"' => r#"|\\+""#,
        '\\' => r"|\\{2,}",
        '\n' => r"|\\+n",
        '\r' => r"|\\+r",
        '\t' => r"|\\+t",
        '\x08' => r"|\\+b",
        '\x0c' => r"|\\+f",
        _ => "",
    };
    format!(r"(?:{percent}|{unicode}{short}|\x{{{:x}}})", c as u32)
}

impl Secrets {
    pub fn inherited(environment: &Environment) -> Self {
        let mut secrets = Self::default();
        secrets.add_all(environment);
        secrets
    }

    pub fn add_all(&mut self, environment: &Environment) {
        environment.iter().for_each(|(name, value)| self.add(&name.to_string_lossy(), &value.to_string_lossy()));
    }

    /// Adds those that specs state in `env`, `cases` and headers. A value with a `$` is known only once it runs.
    pub fn add_stated(&mut self, tests: &[Test]) {
        for test in tests {
            let row = test.case().into_iter().flat_map(|case| &case.variables);
            let stated = test.criterion.options.env.iter().filter(|(_, value)| !value.contains('$'));
            let of_suites = test.spec.settings.suites.iter().flat_map(|suite| &suite.env);
            let stated = stated.chain(of_suites.filter(|(_, value)| !value.contains('$')));
            stated.chain(row).for_each(|(name, value)| self.add(name, value));
            for header in test.criterion.http_blocks().flat_map(|block| block.credentials()) {
                self.add_written_header(&header.name, &header.value);
            }
            for password in test.criterion.browser_blocks().flat_map(|block| block.passwords()) {
                self.add_written_password(password);
            }
        }
    }

    /// Adds the texts that only the run showed to be passwords, by the type of their fields.
    pub fn add_filled(&mut self, test: &Test, outcome: &Outcome) {
        for step in test.criterion.browser_blocks().flat_map(|block| &block.steps) {
            let BrowserAction::Fill { text, .. } = &step.action else { continue };
            if outcome.steps.iter().any(|ran| ran.line == step.line && ran.text != step.text) {
                step.text.rfind("with ").into_iter().for_each(|at| self.add_credential(&step.text[at..]));
                self.add_written_password(text);
            }
        }
    }

    /// Adds the credentials in the headers and the steps of a spec's text, which may be an old or an invalid one.
    pub fn add_headers_in(&mut self, text: &str) {
        for password in text.lines().filter_map(crate::parse::browser::password_on) {
            // A short one is hidden in its step alone.
            self.add_credential(&password.phrase);
            self.add_written_password(&password.text);
        }
        for (_, password) in text.lines().filter_map(|line| login_in(line)?.split_once(':')) {
            self.add_written_header("password", password);
        }
        for (name, value) in text.lines().filter_map(|line| line.trim().split_once(':')) {
            let is_header = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
                && (name.contains('-') || ["authorization", "cookie"].iter().any(|own| own.eq_ignore_ascii_case(name)));
            if is_header && names_credential(name) {
                self.add_written_header(name, value.trim());
            }
        }
    }

    fn add_written_password(&mut self, password: &str) {
        if password.len() >= SHORTEST && !password.contains("${") {
            self.add_credential(password);
        }
    }

    /// A short value, as in `Bearer wrong`, is no secret of the whole report.
    fn add_written_header(&mut self, name: &str, value: &str) {
        let mut own = Self::default();
        own.add_header(name, value);
        let is_literal =
            |text: &str| text.len() >= SHORTEST && ["$", "{{", "[.."].iter().all(|sign| !text.contains(sign));
        own.0.iter().filter(|secret| is_literal(&secret.text)).for_each(|secret| self.add_credential(&secret.text));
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
            self.add_forms(value, SHORTEST);
        }
    }

    pub fn add_credential(&mut self, value: &str) {
        if !self.0.iter().any(|secret| secret.text == value) {
            self.add_forms(value, SHORTEST_CREDENTIAL);
        }
    }

    /// Adds what a header such as `Authorization` or `Set-Cookie` holds.
    pub fn add_header(&mut self, name: &str, value: &str) {
        let pairs = match &*name.to_ascii_lowercase() {
            "cookie" => usize::MAX,
            "set-cookie" => 1,
            "authorization" | "proxy-authorization" => {
                return self.add_credential(value.split_once(' ').map_or(value, |(_scheme, rest)| rest.trim()));
            }
            _ => return self.add_credential(value),
        };
        for pair in value.split(';').take(pairs).map(str::trim) {
            let value = pair.split_once('=').map_or(pair, |(_, value)| value).trim_matches('"');
            // To mask `dark` or `true` everywhere would hide much, and protect nothing.
            let is_plain_word = value.len() < SHORTEST && value.bytes().all(|byte| byte.is_ascii_alphabetic());
            if !value.is_empty() {
                self.add_credential(if is_plain_word || value.len() < SHORTEST_CREDENTIAL { pair } else { value });
            }
        }
    }

    pub fn add_known(&mut self, other: &Self) {
        other.0.iter().for_each(|secret| self.add_credential(&secret.text));
    }

    fn add_forms(&mut self, value: &str, shortest: usize) {
        // Output is shown line by line, so each line of a key file must be known too; a mismatch in JSON shows it escaped.
        let quoted = Value::from(value).to_string();
        let forms = [value, &quoted[1..quoted.len() - 1]].into_iter().chain(value.lines().map(str::trim));
        let forms = forms.filter(|form| form.chars().count() >= shortest);
        self.0.extend(forms.map(|form| Secret { text: form.to_owned(), encoded: OnceLock::new() }));
        self.0.sort_by(|a, b| b.text.len().cmp(&a.text.len()).then(a.text.cmp(&b.text)));
        self.0.dedup_by(|a, b| a.text == b.text);
    }

    pub fn are_in(&self, text: &str) -> bool {
        let mut masked = text.to_owned();
        self.mask(&mut masked);
        masked != text
    }

    /// Forgets a value that is part of a name, a path or an id. A report must show those, so it hides nothing there.
    fn spare<'a>(&mut self, names: impl IntoIterator<Item = &'a String>) {
        for name in names {
            self.0.retain(|secret| !name.contains(&secret.text));
        }
    }

    pub fn spare_tests(&mut self, tests: &[Test]) {
        for test in tests {
            self.spare(test.criterion.covers.iter().flat_map(|id| [&id.file, &id.id]).chain([&test.name]));
        }
    }

    pub fn spare_diagnostics(&mut self, diagnostics: &[Diagnostic]) {
        self.spare(diagnostics.iter().map(|diagnostic| &diagnostic.file));
    }

    /// Keeps all the names, paths and ids of a report readable. What its criteria printed is masked already.
    pub fn spare_report(&mut self, report: &Report) {
        self.spare_tests(&report.tests);
        self.spare_diagnostics(&report.diagnostics);
        for spec in &report.specs {
            self.spare([&spec.path, &spec.location.to_string_lossy().into_owned()]);
            for catalog in spec.sources.iter().chain(&spec.cited).chain([&spec.own]) {
                self.spare(catalog.definitions.iter().map(|definition| &definition.id).chain([&catalog.path]));
            }
        }
        self.spare(report.gaps.iter().flatten().flat_map(|gap| [&gap.of, &gap.file]));
        self.spare(report.waivers.iter().flat_map(|waiver| [&waiver.of, &waiver.file]));
        self.spare(report.changes.iter().flatten().flat_map(|change| [&change.name, &change.spec]));
        let goal = report.goal.iter().flatten();
        self.spare(goal.clone().flat_map(|goal| &goal.specs));
        let fixes = report.gate.iter().flat_map(|gate| &gate.fixes).chain(goal.flat_map(|goal| &goal.left));
        self.spare(fixes.map(|fix| &fix.of));
    }

    pub fn mask(&self, text: &mut String) {
        self.mask_with(text, MASK);
    }

    pub fn mask_with(&self, text: &mut String, mask: &str) {
        for secret in &self.0 {
            if let Some(encoded) = secret.encoded_in(text) {
                *text = encoded.replace_all(text, NoExpand(mask)).into_owned();
            } else if text.contains(&secret.text) {
                *text = text.replace(&secret.text, mask);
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
        let with_signs = self
            .0
            .iter()
            .map(|secret| &secret.text)
            .filter(|secret| secret.contains(|c: char| c.is_ascii_punctuation()));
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
        self.mask_cut_off(&mut outcome.message);
        self.mask(&mut outcome.message);
        outcome.doubts.iter_mut().for_each(|doubt| self.mask(&mut doubt.message));
        outcome.tests.iter_mut().flat_map(|test| &mut test.parts).for_each(|part| self.mask(part));
        outcome.faults.iter_mut().for_each(|fault| self.mask_fault(fault));
    }

    /// A message cuts a long value short, and so may hold the start of a secret.
    fn mask_cut_off(&self, text: &mut String) {
        for secret in &self.0 {
            let start: String = secret.text.chars().take(SHORTEST).collect();
            let cut_off = |(at, _): (usize, &str)| {
                let length = text[at..].find('…').filter(|length| secret.text.starts_with(&text[at..at + length]))?;
                Some(at..at + length)
            };
            if let Some(range) = text.match_indices(&start).find_map(cut_off) {
                text.replace_range(range, MASK);
            }
        }
    }

    pub fn mask_fault(&self, fault: &mut Fault) {
        self.mask_cut_off(&mut fault.message);
        let texts = [&mut fault.message].into_iter().chain(&mut fault.hint).chain(&mut fault.command);
        let diff = fault.diff.iter_mut().map(|line| &mut line.text);
        texts
            .chain(diff)
            .chain(fault.excerpts.iter_mut().map(|excerpt| &mut excerpt.text))
            .for_each(|text| self.mask(text));
        // A recorded line may be a regular expression, with backslashes in the middle of the secret.
        let reveals = |text: &str| {
            let bare = text.replace('\\', "");
            let is_encoded = |secret: &Secret| {
                [text, &bare].iter().any(|text| secret.encoded_in(text).is_some_and(|encoded| encoded.is_match(text)))
            };
            self.0.iter().any(|secret| bare.contains(&secret.text.replace('\\', "")) || is_encoded(secret))
        };
        fault.mend.take_if(|mend| match mend {
            Mend::Step(_, lines) | Mend::Key(_, lines) | Mend::Body(_, lines) => {
                lines.iter().any(|line| matches!(line, MendedLine::New(text) if reveals(text)))
            }
            Mend::Exit(..) => false,
            Mend::Golden { text, .. } => reveals(text),
        });
    }
}
