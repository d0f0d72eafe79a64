//! Decides which id each mention stands for, and which tests it speaks for. What is not certain is reported.

use super::mentions::{self, Mention};
use super::names::{Names, Role, Target, stem};
use super::outline::{Form, Note, Outline, Reason, Sort};
use super::tokens::{self, Language};
use super::warnings::{self, Warning, unknown, unsure};
use super::{comments, languages};
use crate::model::Diagnostic;
use regex::Regex;
use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

/// How a test names the feature, or the document, that its ids are from.
static FEATURE: LazyLock<Regex> = LazyLock::new(|| {
    let text = r"(?i)\b(?:feature|spec)[ :*`]+([\w-]+)|([\w.-]+)/\w+\.md\b|specs/([\w.-]+)|([\w.-]+)\.md\b";
    Regex::new(text).expect("the pattern is valid")
});

static FEATURE_LABEL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"Feature:[ *`]*([a-z0-9]+(?:-[a-z0-9]+)+)").expect("the pattern is valid"));

pub struct Source<'a> {
    pub language: Language,
    /// Relative to the root.
    pub path: &'a str,
    pub text: &'a str,
    /// It holds the product's code, and perhaps tests too.
    pub is_product: bool,
    /// The user named this very file, and so says that its ids are those of the linked documents.
    pub is_named: bool,
}

#[derive(Clone, Debug)]
pub struct Citation {
    pub target: Target,
    pub written: String,
    pub line: usize,
}

#[derive(Debug)]
pub struct CitingTest {
    /// Its name in the runner's report, without the file.
    pub parts: Vec<String>,
    /// The place of the outermost test that holds it, or its own.
    pub family: usize,
    pub citations: Vec<Citation>,
}

#[derive(Debug, Default)]
pub struct Reading {
    /// Those that cite nothing are here too.
    pub tests: Vec<CitingTest>,
    pub problems: Vec<Diagnostic>,
}

pub fn read(source: &Source<'_>, names: &Names<'_>) -> Reading {
    let code = tokens::Code::of(source.language, source.text);
    let mut outline = languages::outline(source.language, &code);
    if source.is_product && outline.items.iter().all(|item| item.sort != Sort::Test) {
        return Reading::default();
    }
    comments::attach(&mut outline, source.is_product);
    let of_notes = |notes: &[Note]| notes.iter().flat_map(|note| mentions::find(note, names)).collect();
    let mentions = outline.items.iter().map(|item| of_notes(&item.notes)).collect();
    let file = Resolver { source, names, outline: &outline, mentions };
    let mut problems = Vec::new();
    let own: Vec<_> = (0..outline.items.len()).map(|item| file.citations(item, &mut problems)).collect();
    let tests = file.tests(&own, &mut problems);
    file.report_strays(&tests, &mut problems);
    Reading { tests, problems: warnings::sorted(problems) }
}

enum Meaning {
    Linked(Target),
    /// An id of another document.
    Foreign,
    Unknown,
    Unsure(Reason),
}

struct Resolver<'a> {
    source: &'a Source<'a>,
    names: &'a Names<'a>,
    outline: &'a Outline<'a>,
    /// Those of each item.
    mentions: Vec<Vec<Mention>>,
}

impl Resolver<'_> {
    /// What an item's own words cite.
    fn citations(&self, item: usize, problems: &mut Vec<Warning>) -> Vec<Citation> {
        let (mut citations, mut parents) = (Vec::new(), HashSet::new());
        let documents = if self.mentions[item].is_empty() { Vec::new() } else { self.documents(item) };
        let is_strange = !self.mentions[item].is_empty() && self.names_unknown_feature(item);
        for (place, mention) in self.mentions[item].iter().enumerate() {
            let (written, line) = (mention.written.clone(), mention.line);
            let meaning = match stem(&mention.key) {
                "AC" => self.criterion(item, place, &documents, &mut parents),
                _ => self.meaning(&mention.key, &documents),
            };
            match (meaning, mention.doubt) {
                (Meaning::Foreign, _) | (Meaning::Unknown, Some(Reason::Wording | Reason::Data)) => {}
                _ if is_strange => problems.push(unsure(&written, line, Reason::Feature)),
                (Meaning::Unknown, _) => problems.push(unknown(mention)),
                (_, Some(reason)) | (Meaning::Unsure(reason), None) => problems.push(unsure(&written, line, reason)),
                (Meaning::Linked(target), None) => citations.push(Citation { target, written, line }),
            }
        }
        // In `Story 1.2 AC #2`, the story only says whose criterion is meant.
        citations.retain(|it| !parents.iter().any(|parent: &String| self.names.find(parent).contains(&it.target)));
        citations
    }

    fn is_of_another_feature(&self, item: usize) -> bool {
        let is_rival = |document: &usize| self.names.documents[*document].role == Role::Rival;
        let documents = self.documents(item);
        self.names_unknown_feature(item) || (!documents.is_empty() && documents.iter().all(is_rival))
    }

    /// Its spec may have been archived or removed.
    fn names_unknown_feature(&self, item: usize) -> bool {
        let mut notes = self.outline.chain(item).flat_map(|item| &self.outline.items[item].notes);
        let label = notes.find_map(|note| FEATURE_LABEL.captures(&note.text));
        label.is_some_and(|label| self.names.has_features() && self.names.called(&label[1]).is_empty())
    }

    /// The documents that the words around an item name, or else its file's path.
    fn documents(&self, item: usize) -> Vec<usize> {
        let named = |item: usize| -> Vec<usize> {
            let found = self.outline.items[item].notes.iter().flat_map(|note| FEATURE.captures_iter(&note.text));
            let names = found.filter_map(|found| found.iter().skip(1).flatten().next());
            names.flat_map(|name| self.names.called(name.as_str())).collect()
        };
        let is_linked = |document: &usize| self.names.documents[*document].role == Role::Linked;
        let is_feature = |document: &usize| self.names.documents[*document].role != Role::Neighbour;
        let parts = self.source.path.split('/').filter_map(|part| part.split('.').next());
        let by_path =
            parts.flat_map(|part| self.names.called(part.trim_start_matches("test_").trim_end_matches("_test")));
        let by_user = (0..self.names.documents.len()).filter(|document| self.source.is_named && is_linked(document));
        let all = self.outline.chain(item).map(named).chain([by_user.collect(), by_path.collect()]);
        let mut all = all.map(|documents| documents.into_iter().filter(is_feature).collect::<Vec<_>>());
        all.find(|documents| !documents.is_empty()).unwrap_or_default()
    }

    fn meaning(&self, key: &str, documents: &[usize]) -> Meaning {
        let role = |document: usize| self.names.documents[document].role;
        let is_meant = |target: &&Target| documents.contains(&target.document);
        let all = self.names.find(key);
        let found: Vec<&Target> = if all.iter().any(|it| is_meant(&it)) {
            all.iter().filter(is_meant).collect()
        } else {
            all.iter().collect()
        };
        let is_elsewhere = !documents.is_empty() && documents.iter().all(|document| role(*document) != Role::Linked);
        match found.as_slice() {
            _ if is_elsewhere => Meaning::Foreign,
            // A file's own id has statements, but no definition.
            [] if self.names.has(key) => Meaning::Foreign,
            [] => Meaning::Unknown,
            [only] if role(only.document) == Role::Linked => match documents.is_empty() && self.names.is_contested(key)
            {
                true => Meaning::Unsure(Reason::Documents),
                false => Meaning::Linked(**only),
            },
            _ if found.iter().any(|target| role(target.document) == Role::Linked) => {
                let is_one_file = found.iter().all(|target| target.document == found[0].document);
                Meaning::Unsure(if is_one_file { Reason::Stories } else { Reason::Documents })
            }
            _ if !documents.is_empty() && role(found[0].document) == Role::Rival => Meaning::Unknown,
            _ => Meaning::Foreign,
        }
    }

    /// `AC #2`, which is an id of its own, or a criterion of the story that the words around it name.
    fn criterion(&self, item: usize, place: usize, documents: &[usize], used: &mut HashSet<String>) -> Meaning {
        let key = &self.mentions[item][place].key;
        let by_itself = self.meaning(key, documents);
        let below = |parent: &str| {
            let keys = [format!("{parent}/{key}"), format!("{parent} {key}")];
            self.meaning(keys.iter().find(|key| self.names.has(key)).unwrap_or(&keys[0]), documents)
        };
        let stories = self.stories(item, place);
        if let (Some(story), 1) = (stories.first(), stories.len()) {
            let meaning = match (self.meaning(story, documents), below(story), by_itself) {
                (_, Meaning::Linked(one), Meaning::Linked(other)) if one != other => Meaning::Unsure(Reason::Stories),
                // The story has criteria, and this is none of them.
                (_, Meaning::Unknown, Meaning::Linked(_)) if self.names.parents.contains(story) => {
                    Meaning::Unsure(Reason::Stories)
                }
                (Meaning::Linked(_), Meaning::Unknown, linked @ Meaning::Linked(_)) => return linked,
                // The story is another document's, or has been reported.
                (Meaning::Foreign | Meaning::Unknown, Meaning::Unknown, _) => Meaning::Foreign,
                (_, meaning, _) => meaning,
            };
            used.insert(story.clone());
            return meaning;
        }
        let is_meant = |(document, _): &&(usize, String)| documents.is_empty() || documents.contains(document);
        let lists: Vec<_> = self.names.lists.iter().filter(is_meant).collect();
        let mut around = self.outline.chain(item).flat_map(|item| &self.mentions[item]);
        match (by_itself, lists.as_slice()) {
            (Meaning::Unknown, [(_, only)]) if around.all(|other| stem(&other.key) == "AC") => below(only),
            (Meaning::Unknown, [_, ..]) => Meaning::Unsure(Reason::Stories),
            (meaning, _) => meaning,
        }
    }

    /// The ids with criteria that stand nearest to a mention: on its line, in its item, further out, in the file's name.
    fn stories(&self, item: usize, place: usize) -> BTreeSet<String> {
        let keys = |mentions: &[Mention]| -> BTreeSet<String> {
            let sure = mentions.iter().filter(|it| it.doubt.is_none() && stem(&it.key) != "AC");
            let is_story = |key: &String| self.names.parents.contains(key) || matches!(stem(key), "STORY" | "US");
            sure.map(|mention| self.names.own_key(&mention.key)).filter(is_story).collect()
        };
        let (own, is_criterion) = (&self.mentions[item], |mention: &Mention| stem(&mention.key) == "AC");
        // In `Story 1.1 AC 1, Story 1.2 AC 2` each has its own, but not in `AC 1 (Story 1.1), AC 2 (Story 1.2)`.
        let line = &own[place - own[..place].iter().rev().take_while(|it| it.line == own[place].line).count()..place];
        let leads = line.first().is_some_and(|first| !is_criterion(first));
        let before = line.rsplit(is_criterion).find(|run| leads && !run.is_empty()).unwrap_or_default();
        let name = self.source.path.rsplit('/').next().unwrap_or_default().to_owned();
        let in_name = || keys(&mentions::find(&Note { form: Form::Name, text: name, line: 1 }, self.names));
        let outwards = self.outline.chain(item).map(|item| keys(&self.mentions[item]));
        std::iter::once(keys(before)).chain(outwards).find(|keys| !keys.is_empty()).unwrap_or_else(in_name)
    }

    fn tests(&self, own: &[Vec<Citation>], problems: &mut Vec<Warning>) -> Vec<CitingTest> {
        let (items, mut tests) = (&self.outline.items, Vec::new());
        // For each item, all that the tests in it cite; nothing for an item without tests.
        let mut reached: Vec<Option<HashSet<Target>>> = vec![None; items.len()];
        for item in (0..items.len()).filter(|item| items[*item].sort == Sort::Test) {
            let chain: Vec<usize> = self.outline.chain(item).collect();
            let family = chain.iter().copied().rfind(|item| items[*item].sort == Sort::Test).unwrap_or(item);
            let mut citations = own[item].clone();
            // A subtest runs with its test, which takes what is cited further out.
            let inherits = family == item && !self.is_of_another_feature(item);
            for outer in chain[1..].iter().map(|outer| &own[*outer]).filter(|_| inherits) {
                // Where a test picks from the ids of its group, the others are those of other tests.
                if !citations.iter().any(|it| outer.iter().any(|outer| self.names.is_within(it.target, outer.target))) {
                    citations.extend(outer.iter().cloned());
                }
            }
            for outer in &chain {
                reached[*outer].get_or_insert_default().extend(citations.iter().map(|it| it.target));
            }
            if chain.iter().any(|item| items[*item].sort == Sort::Shared) {
                let line = self.outline.code.tokens[items[item].span.start].line;
                problems.extend(citations.iter().map(|it| unsure(&it.written, line, Reason::Unnamed)));
                continue;
            }
            let parts = chain.iter().rev().flat_map(|item| items[*item].parts.iter().cloned()).collect();
            tests.push(CitingTest { parts, family, citations });
        }
        for (citations, reached) in own.iter().zip(&reached) {
            let is_reached = |it: &&Citation| reached.iter().flatten().any(|own| self.names.is_within(*own, it.target));
            let reason = if reached.is_some() { Reason::Listed } else { Reason::Loose };
            let left = citations.iter().filter(|it| !is_reached(it));
            problems.extend(left.map(|it| unsure(self.names.name(it.target), it.line, reason)));
        }
        tests
    }

    /// Each id once, and none that a test of this file cites anyway.
    fn report_strays(&self, tests: &[CitingTest], problems: &mut Vec<Warning>) {
        let mut known: HashSet<Target> = tests.iter().flat_map(|test| &test.citations).map(|it| it.target).collect();
        let documents = self.documents(0);
        for (note, reason) in &self.outline.strays {
            for mention in mentions::find(note, self.names) {
                let is_criterion = stem(&mention.key) == "AC" && !self.names.lists.is_empty();
                match self.meaning(&mention.key, &documents) {
                    Meaning::Linked(target) if known.insert(target) => {
                        problems.push(unsure(&mention.written, mention.line, *reason));
                    }
                    Meaning::Unknown if *reason == Reason::Data => {}
                    Meaning::Unknown if is_criterion => problems.push(unsure(&mention.written, mention.line, *reason)),
                    Meaning::Unknown => problems.push(unknown(&mention)),
                    _ => {}
                }
            }
        }
    }
}
