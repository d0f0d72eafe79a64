//! Reads JUnit XML, whichever program wrote it. The counts in its header can be wrong, so only the entries count.

use crate::model::{SuiteTest, SuiteTestStatus, name_parts};
use roxmltree::{Document, Node, ParsingOptions};
use std::borrow::Cow;
use std::path::PathBuf;

/// The parser calls itself once for each level.
const DEEPEST: usize = 100;

/// Files and attachments are given as the report writes them.
pub fn read(xml: &str, suite: &str) -> Result<Vec<SuiteTest>, String> {
    let xml = without_controls(xml.trim_start());
    if xml.is_empty() {
        return Err("it is empty".to_owned());
    } else if is_too_deep(&xml) {
        return Err(format!("its elements nest more than {DEEPEST} deep"));
    }
    // No runner declares entities, and a few lines of them can stand for gigabytes.
    let options = ParsingOptions { allow_dtd: !xml.contains("<!ENTITY"), ..ParsingOptions::default() };
    let document = Document::parse_with_options(&xml, options).map_err(|cause| match cause {
        roxmltree::Error::DtdDetected => "it declares entities, which specrun does not expand".to_owned(),
        cause => format!("it is cut short, or is not XML ({cause})"),
    })?;
    let root = document.root_element();
    if !matches!(tag(root), "testsuites" | "testsuite") {
        return Err(format!("it is not JUnit XML, since it starts with <{}>", tag(root)));
    }
    let mut tests = Vec::new();
    collect(root, &mut Vec::new(), suite, &mut tests);
    Ok(tests)
}

fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

/// Runners copy a test's coloured output into the report, though XML has no place for it.
fn without_controls(xml: &str) -> Cow<'_, str> {
    let is_control = |byte: u8| byte < 0x20 && !matches!(byte, b'\t' | b'\n' | b'\r');
    if !xml.bytes().any(is_control) && !["&#27;", "&#x1b;", "&#x1B;"].iter().any(|escape| xml.contains(escape)) {
        return xml.into();
    }
    let controls = regex::Regex::new(r"(?:\x1b|&#27;|&#x1[bB];)(?:\[[0-9;]*[A-Za-z])?|[\x00-\x08\x0b\x0c\x0e-\x1f]");
    controls.map_or(xml.into(), |controls| controls.replace_all(xml, ""))
}

fn is_too_deep(xml: &str) -> bool {
    let (mut rest, mut depth) = (xml, 0usize);
    while let Some((_, inner)) = rest.split_once('<') {
        let after = |end: &str| inner.split_once(end).map_or("", |(_, after)| after);
        rest = match inner.as_bytes() {
            [b'!', b'-', b'-', ..] => after("-->"),
            [b'!', b'[', ..] => after("]]>"),
            [b'?', ..] => after("?>"),
            [b'!', ..] => inner,
            [b'/', ..] => {
                depth = depth.saturating_sub(1);
                inner
            }
            bytes => {
                let mut quote = None;
                let end = bytes.iter().position(|byte| {
                    match (quote, *byte) {
                        (None, b'"' | b'\'') => quote = Some(*byte),
                        (Some(open), close) if open == close => quote = None,
                        _ => {}
                    }
                    quote.is_none() && *byte == b'>'
                });
                let Some(end) = end else { return false };
                depth += usize::from(!inner[..end].ends_with('/'));
                &inner[end..]
            }
        };
        if depth > DEEPEST {
            return true;
        }
    }
    false
}

/// `groups` are the names of the `testsuite` elements around the node.
fn collect<'a>(node: Node<'a, '_>, groups: &mut Vec<&'a str>, suite: &str, tests: &mut Vec<SuiteTest>) {
    let name = node.attribute("name").filter(|name| tag(node) == "testsuite" && !name.trim().is_empty());
    groups.extend(name);
    let first = tests.len();
    for child in node.children().filter(Node::is_element) {
        match tag(child) {
            "testsuite" | "testsuites" => collect(child, groups, suite, tests),
            "testcase" => {
                let mut test = entry(child, groups, suite);
                // pytest's plug-in for retries writes each try that failed as a pass.
                let is_repeat =
                    groups.first() == Some(&"pytest") && tests.last().is_some_and(|it| it.parts == test.parts);
                if is_repeat && test.status == SuiteTestStatus::Passed {
                    test.status = SuiteTestStatus::Flaky;
                }
                tests.push(test);
                // A test inside a test.
                if child.children().any(|inner| matches!(tag(inner), "testcase" | "testsuite")) {
                    let depth = groups.len();
                    groups.extend(child.attribute("name"));
                    collect(child, groups, suite, tests);
                    groups.truncate(depth);
                }
            }
            _ => {}
        }
    }
    // A hook that fails belongs to no test, and leaves none of its group proven.
    if let Some(failure) = node.children().find(|child| tag(node) != "testcase" && is_failure(*child)) {
        let message = words_of(failure);
        if tests.len() == first {
            let parts = vec![groups.last().copied().unwrap_or(suite).to_owned()];
            tests.push(SuiteTest { suite: suite.to_owned(), parts, message: message.clone(), ..SuiteTest::default() });
        }
        for test in tests[first..].iter_mut().filter(|test| test.status != SuiteTestStatus::Failed) {
            (test.status, test.message) = (SuiteTestStatus::Failed, crate::model::text::clip(&message, 1000));
        }
    }
    groups.truncate(groups.len() - usize::from(name.is_some()));
}

fn is_failure(node: Node<'_, '_>) -> bool {
    matches!(tag(node), "failure" | "error")
}

fn entry(case: Node<'_, '_>, groups: &[&str], suite: &str) -> SuiteTest {
    let attribute = |name: &str| case.attribute(name).map(str::trim).filter(|value| !value.is_empty());
    let (title, class) = (attribute("name").unwrap_or_default(), attribute("classname").unwrap_or_default());
    let is_pytest = groups.first() == Some(&"pytest") || attribute("file").is_some_and(|file| file.ends_with(".py"));
    let mut file = attribute("file").or(is_file(class).then_some(class)).map(str::to_owned);
    let mut parts: Vec<String> = Vec::new();
    if let Some((module, classes)) = is_pytest.then(|| python_place(class, file.as_deref())).flatten() {
        parts.extend([module.clone()].into_iter().chain(classes.into_iter().map(str::to_owned)));
        file.get_or_insert(module);
    } else {
        // node calls every class `test`, and jest repeats the title.
        let has_class = !matches!(class, "" | "test") && class != title;
        let is_said = |group: &str| (has_class && class.contains(group)) || Some(group) == file.as_deref();
        let has_groups = groups.len() > 1 || matches!(class, "" | "test");
        parts.extend(file.clone().filter(|file| file != class));
        let groups = groups.iter().copied().filter(|group| has_groups && !is_said(group));
        parts.extend(groups.chain(has_class.then_some(class)).flat_map(name_parts).map(str::to_owned));
    }
    parts.extend(name_parts(title).into_iter().map(str::to_owned));
    // pytest counts lines from 0.
    let line = attribute("line").and_then(|line| line.parse::<usize>().ok()?.checked_add(usize::from(is_pytest)));
    let (status, message) = verdict(case);
    SuiteTest { suite: suite.to_owned(), parts, status, message, file, line, attachments: attachments(case) }
}

fn is_file(class: &str) -> bool {
    const ENDINGS: [&str; 12] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "rb", "sh", "bats", "php"];
    class.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}

/// The file and the classes that a name such as `tests.test_shop.TestBasket` stands for.
fn python_place<'a>(class: &'a str, file: Option<&str>) -> Option<(String, Vec<&'a str>)> {
    let module = file.and_then(|file| Some((file, file.strip_suffix(".py")?.replace('/', "."))));
    if let Some((file, module)) = module
        && let Some(rest) = class.strip_prefix(&module).filter(|rest| rest.is_empty() || rest.starts_with('.'))
    {
        return Some((file.to_owned(), rest.split('.').skip(1).collect()));
    }
    // Without `file`, or for an inherited test, whose `file` is that of the base class.
    let words: Vec<&str> = class.split('.').collect();
    let modules = words.iter().rposition(|word| !word.starts_with(char::is_uppercase))? + 1;
    (!class.is_empty()).then(|| (words[..modules].join("/") + ".py", words[modules..].to_vec()))
}

fn verdict(case: Node<'_, '_>) -> (SuiteTestStatus, String) {
    let child = |names: &[&str]| case.children().find(|child| names.contains(&tag(*child)));
    let says = |words: &[&str]| {
        let mut stated = ["status", "result"].into_iter().filter_map(|name| case.attribute(name));
        stated.any(|stated| words.iter().any(|word| word.eq_ignore_ascii_case(stated)))
    };
    let skip = child(&["skipped"]);
    let reason = || skip.map(|skip| skip.attribute("message").or(skip.text()).unwrap_or_default().trim().to_owned());
    let kind = skip.and_then(|skip| skip.attribute("type")).unwrap_or_default();
    let failures: Vec<String> = case.children().filter(|child| is_failure(*child)).map(words_of).collect();
    // Playwright's only sign of `test.fail()`.
    let expects_failure = child(&["properties"])
        .is_some_and(|all| all.children().any(|property| property.attribute("name") == Some("fail")));
    let status = match kind {
        "todo" => SuiteTestStatus::Todo,
        _ if !failures.is_empty() => return (SuiteTestStatus::Failed, failures.join("\n\n")),
        _ if case.has_attribute("failure") || says(&["fail", "failed", "failure", "error"]) => SuiteTestStatus::Failed,
        "pytest.xfail" => SuiteTestStatus::ExpectedFailure,
        _ if skip.is_some() || says(&["notrun", "skipped", "disabled", "suppressed", "ignored", "pending"]) => {
            SuiteTestStatus::Skipped
        }
        _ if expects_failure => SuiteTestStatus::ExpectedFailure,
        _ if child(&["flakyFailure", "flakyError", "rerunFailure", "rerunError"]).is_some() => SuiteTestStatus::Flaky,
        _ => SuiteTestStatus::Passed,
    };
    (status, reason().or(case.attribute("failure").map(str::to_owned)).unwrap_or_default())
}

/// The message of a failure, then its text, unless that starts with the same words.
fn words_of(failure: Node<'_, '_>) -> String {
    let text: String = failure.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect();
    let (message, text) = (failure.attribute("message").unwrap_or_default().trim(), text.trim_end());
    let text = text.trim_start_matches(['\n', '\r']);
    let is_repeated = text.lines().next().is_some_and(|first| first.contains(message.lines().next().unwrap_or("")));
    if is_repeated { text.to_owned() } else { format!("{message}\n{text}").trim().to_owned() }
}

fn attachments(case: Node<'_, '_>) -> Vec<PathBuf> {
    let outputs = case.children().filter(|child| matches!(tag(*child), "system-out" | "system-err"));
    let marks = outputs.filter_map(|output| output.text()).flat_map(|text| text.split("[[ATTACHMENT|").skip(1));
    marks.filter_map(|mark| Some(mark.split_once("]]")?.0.trim().into())).collect()
}
