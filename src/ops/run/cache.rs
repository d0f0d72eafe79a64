//! `--cache`: reuses the pass of a criterion with `inputs` while all that it is known to depend on is unchanged.

use crate::model::ContentHasher;
use crate::model::text::{digest, names_in, substitute, tidy};
use crate::model::{Check, Fault, Globs, Outcome, Result, Role, Status, Test, TestRunner};
use crate::parse::shell;
use crate::plan::Snapshots;
use crate::policy::form::{digest_of, fingerprint, requirements_digest};
use crate::project::suites::{file_globs, suites_of};
use crate::project::{Project, tree};
use crate::run::{Runner, uses_suites};
use crate::store::{self, cache};
use crate::sys::Environment;
use crate::sys::files::{change_stamp, is_executable, owner_may_execute};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const FILE: &str = "passes.json";
/// A file that follows one of these words is a program, though it need not be executable.
const INTERPRETERS: [&str; 11] = [".", "source", "sh", "bash", "dash", "zsh", "python", "perl", "ruby", "node", "php"];
/// Links that lead in a circle would make more with each word.
const MOST_FOLDERS: usize = 200;
const END_OF_COMMAND: &str = ";";
/// Variables that start like this act on programs that never name them.
const PERVASIVE: [&str; 7] = ["BASH_ENV", "BASH_FUNC_", "LANG", "LC_", "TZ", "LD_", "DYLD_"];

/// The passes of one root, and the key that each of its tests had before the run.
pub struct Passes {
    project: Arc<Project>,
    inherited: Environment,
    known: BTreeMap<String, String>,
    keys: Vec<(usize, Environment, String)>,
}

/// One look at a project. Each file is read once, however many criteria depend on it.
struct Look<'a> {
    project: &'a Arc<Project>,
    inherited: &'a Environment,
    snapshots: Snapshots,
    files: HashMap<(PathBuf, bool), String>,
    globs: HashMap<String, Option<String>>,
    specs: HashMap<String, String>,
}

impl<'a> Look<'a> {
    fn new(project: &'a Arc<Project>, inherited: &'a Environment) -> Self {
        let snapshots = Snapshots::new(project, false);
        Self { project, inherited, snapshots, files: HashMap::new(), globs: HashMap::new(), specs: HashMap::new() }
    }

    /// The project's own go by their bytes, line ends included. For the system's, which are large, times will do.
    fn identify(&mut self, file: &Path, is_own: bool) -> String {
        let identity = || {
            let about = file.metadata().ok().filter(std::fs::Metadata::is_file)?;
            let content = is_own.then(|| tree::hash(file).ok()).flatten().map(ContentHasher::finish_exact);
            Some(format!("{} {}", owner_may_execute(&about), content.unwrap_or_else(|| change_stamp(&about))))
        };
        self.files.entry((file.to_owned(), is_own)).or_insert_with(|| identity().unwrap_or_default()).clone()
    }

    /// The digest of what a glob matches; none if that is nothing. Unlike a record of the ledger, which has to hold in
    /// another clone, it counts specs, what git ignores and what is behind links.
    fn matches(&mut self, glob: &str) -> Option<String> {
        if let Some(known) = self.globs.get(glob) {
            return known.clone();
        }
        let (root, globs) = (Arc::clone(&self.project.root), Globs::checked(&[glob]));
        let base = tidy(&root.join(if Globs::is_glob(glob) { Globs::split(glob).0 } else { glob }.trim_matches('/')));
        let written = glob.to_owned();
        // A wildcard does not lead into what tools keep for themselves.
        let is_entered = move |entry: &ignore::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_tools =
                [".git", "node_modules", "__pycache__"].contains(&&*name) || entry.path().join("CACHEDIR.TAG").exists();
            name != store::FOLDER && (!is_tools || written.contains(&*name))
        };
        let mut found = BTreeMap::new();
        let walk =
            ignore::WalkBuilder::new(base).standard_filters(false).follow_links(true).filter_entry(is_entered).build();
        for entry in walk.flatten().filter(|entry| !entry.path().is_dir()) {
            let path = self.project.path_of(entry.path());
            if globs.matches(&path) {
                found.insert(path, self.identify(entry.path(), true));
            }
        }
        let digest = (!found.is_empty()).then(|| digest_of(&found));
        self.globs.insert(glob.to_owned(), digest.clone());
        digest
    }

    /// All that the project puts on PATH, and each of these words that names a program. None if a script's name is
    /// known only at run time.
    fn programs(
        &mut self,
        words: &[&str],
        folder: &Path,
        environment: &Environment,
    ) -> Option<BTreeMap<String, String>> {
        let folders = |environment: &Environment| {
            std::env::split_paths(environment.get("PATH").unwrap_or_default()).collect::<Vec<_>>()
        };
        let (root, inherited, mut programs) =
            (Arc::clone(&self.project.root), folders(self.inherited), BTreeMap::new());
        // By place and not by path, since the links to cargo's binaries are in a new folder each time.
        let own = folders(environment).into_iter().filter(|each| each.starts_with(&root) || !inherited.contains(each));
        for (place, own) in own.enumerate() {
            for entry in std::fs::read_dir(folder.join(own)).into_iter().flatten().flatten() {
                programs.insert(format!("{place} {:?}", entry.file_name()), self.identify(&entry.path(), true));
            }
        }
        // After a `cd` or a change of PATH, a name may be looked up in any folder that the text names.
        let named = words.iter().flat_map(|word| word.split(':')).map(|word| word.trim_start_matches("$PWD/"));
        let mut folders = BTreeSet::from([folder.to_owned()]);
        for word in named {
            let further: Vec<PathBuf> = folders.iter().map(|each| tidy(&each.join(word))).collect();
            folders.extend(further.into_iter().filter(|each| each.starts_with(&root) && each.is_dir()));
            if folders.len() > MOST_FOLDERS {
                return None;
            }
        }
        let mut awaits_script = false;
        for word in words.iter().filter(|word| !word.starts_with('-')) {
            let is_program = |file: &PathBuf| if awaits_script { file.is_file() } else { is_executable(file) };
            let own: Vec<PathBuf> = folders.iter().map(|each| each.join(word)).filter(is_program).collect();
            if awaits_script && word.contains('$') {
                return None;
            }
            for (place, file) in own.iter().cloned().chain(environment.find(word, folder)).enumerate() {
                let is_systems = !file.starts_with(&root) && inherited.iter().any(|each| file.parent() == Some(each));
                programs.insert(format!("{word} {place}"), self.identify(&file, !is_systems));
            }
            let name = word.rsplit('/').next().unwrap_or_default();
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
            // An option's value may stand between an interpreter and its script.
            let goes_on = awaits_script && own.is_empty() && *word != END_OF_COMMAND;
            awaits_script = goes_on || INTERPRETERS.iter().any(|each| [name, stem].contains(each));
        }
        Some(programs)
    }

    /// The settings of a spec, and its golden and protected files.
    fn surroundings(&mut self, test: &Test) -> String {
        if let Some(known) = self.specs.get(&test.spec.path) {
            return known.clone();
        }
        let form = self.snapshots.of(&test.spec);
        let files: BTreeMap<_, _> =
            form.files.keys().map(|path| (path, self.identify(&self.project.location_of(path), true))).collect();
        let digest = digest_of(&(env!("CARGO_PKG_VERSION"), &form.settings, files));
        self.specs.insert(test.spec.path.clone(), digest.clone());
        digest
    }

    /// None for a test that has to run each time.
    fn key(&mut self, test: &Test, prepared: &Environment) -> Option<String> {
        let (criterion, settings) = (&test.criterion, &test.spec.settings);
        let mut environment = prepared.clone();
        // It is specrun's own, and not that of the criterion.
        environment.remove("PWD");
        let fill =
            |text: &str, environment: &Environment| substitute(text, |name| environment.text(name).map(str::to_owned));
        let row = test.case().map(|case| case.variables.as_slice()).unwrap_or_default();
        row.iter().for_each(|(name, value)| environment.set(name, value));
        // The earlier links of its chain count as its setups.
        let links: Vec<_> = test.spec.earlier_links(criterion).chain([criterion]).collect();
        for (name, value) in links.iter().flat_map(|link| &link.options.env) {
            if !row.iter().any(|(column, _)| column == name) {
                environment.set(name, fill(value, &environment));
            }
        }
        let mut files_of = |globs: &[String]| -> Vec<Option<String>> {
            let from_root = |glob: &str| fill(&glob.replace("${SPECRUN_ROOT}", "."), &environment);
            globs.iter().map(|glob| self.matches(&from_root(glob))).collect()
        };
        let copies: Vec<String> = links.iter().filter_map(|link| link.options.copy.clone()).collect();
        let (inputs, copied) = (files_of(&criterion.options.inputs), files_of(&copies));
        let earlier = &links[..links.len() - 1];
        let earlier_inputs = files_of(&earlier.iter().flat_map(|link| link.options.inputs.clone()).collect::<Vec<_>>());
        let sent = links.iter().flat_map(|link| {
            let folder = Path::new(link.options.cwd.as_deref().unwrap_or_default());
            link.sent_files().map(move |file| tidy(&folder.join(file)).to_string_lossy().into_owned())
        });
        // A file that is not where it seems to be may be anywhere.
        let sent: Vec<String> = files_of(&sent.collect::<Vec<_>>()).into_iter().collect::<Option<_>>()?;
        let suites = if uses_suites(test) { suites_of(settings, &test.root) } else { Vec::new() };
        let suite_files = files_of(&suites.iter().flat_map(file_globs).collect::<Vec<_>>());
        // Inputs that match no file would never change.
        inputs.iter().flatten().next().filter(|_| crate::plan::missing_input(test).is_none())?;

        let mut texts: Vec<&str> =
            links.iter().flat_map(|link| link.check.scripts()).chain(&test.command).map(|own| &*own.text).collect();
        for suite in &suites {
            texts.extend(suite.run.as_deref().into_iter().chain(suite.runner.map(TestRunner::name)));
            texts.extend(suite.cwd.iter().chain(suite.env.iter().map(|(_, value)| value)).map(String::as_str));
        }
        for link in &links {
            let Check::Program(interpreter, source) = &link.check else { continue };
            let default = if interpreter.language == "js" { "node" } else { "python3" };
            texts.extend([interpreter.command.as_deref().unwrap_or(default), &source.script.text]);
        }
        let supports = || links.iter().flat_map(|link| &link.supports).map(|support| &support.body);
        let scripts = links.iter().flat_map(|link| link.check.scripts()).chain(supports());
        let statements = scripts.flat_map(|script| shell::statements(&script.text).unwrap_or_default());
        if statements.flat_map(|statement| statement.calls).any(|call| expanded(&call.name, &environment).contains('$'))
        {
            return None;
        }
        // Without a service of its own, a request goes to a server that no input describes.
        let has_service = links.iter().flat_map(|link| &link.supports).any(|support| support.role == Role::Service);
        let requests =
            links.iter().flat_map(|link| link.http_blocks()).map(|block| format!("{block} {:?}", block.options));
        let journeys =
            links.iter().flat_map(|link| link.browser_blocks()).map(|block| format!("{block} {:?}", block.options));
        let requests: Vec<String> = requests.chain(journeys).collect();
        if !requests.is_empty() && !has_service {
            return None;
        }
        texts.extend(requests.iter().map(String::as_str));
        // A check that only reads files costs no more than its key, and may read others than its inputs.
        texts.first()?;
        texts.extend(supports().map(|body| body.text.as_str()));
        texts.extend(settings.options.programs.iter().map(String::as_str).chain([settings.shell()]));
        let names: BTreeSet<&str> = texts.iter().flat_map(|text| names_in(text)).collect();
        let variables: BTreeMap<_, _> = (self.inherited.iter())
            .map(|(name, value)| (name.to_string_lossy(), digest(value.as_encoded_bytes())))
            .filter(|(name, _)| names.contains(&**name) || PERVASIVE.iter().any(|start| name.starts_with(start)))
            .collect();
        let mut words: Vec<String> = texts.iter().flat_map(|text| words_of(text, &environment)).collect();
        // An earlier link may have run in another folder.
        let folders = earlier.iter().filter_map(|link| link.options.cwd.as_deref()).chain(earlier.first().map(|_| ""));
        words.splice(0..0, folders.map(|cwd| test.root.join(fill(cwd, &environment)).to_string_lossy().into_owned()));
        let folder = test.root.join(fill(criterion.options.cwd.as_deref().unwrap_or_default(), &environment));
        let programs = self.programs(&words.iter().map(String::as_str).collect::<Vec<_>>(), &folder, &environment)?;
        let form = (fingerprint(test), requirements_digest(test), self.surroundings(test));
        let inputs = [inputs, earlier_inputs, suite_files, sent.into_iter().map(Some).collect()].concat();
        let key = digest_of(&(form, inputs, copied, programs, variables));
        let is_left_out = |link: &&&Arc<_>| test.spec.set_aside(link, test.wakes_pending).is_some();
        Some(earlier.iter().filter(is_left_out).fold(key, |key, link| digest_of(&(key, &link.id))))
    }
}

/// Roughly the words of shell text. Any may be a program, as after `timeout 5`, and one too many only costs a run.
fn words_of(text: &str, environment: &Environment) -> Vec<String> {
    let commands = text.split(['\n', ';', '&', '|', '(', ')', '<', '>', '`']);
    let words = commands.flat_map(|command| command.split([' ', '\t', '=']).chain([END_OF_COMMAND]));
    words.filter(|word| !word.is_empty()).map(|word| expanded(word, environment)).collect()
}

/// A word without its quotes, and with the values of the variables that are known before the run.
fn expanded(word: &str, environment: &Environment) -> String {
    let word = word.replace(['"', '\''], "");
    let mut pieces = word.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |done, piece| {
        let bare = || piece.split_at(names_in(piece).next().map_or(0, str::len));
        let (name, rest) = piece.strip_prefix('{').and_then(|inner| inner.split_once('}')).unwrap_or_else(bare);
        environment.text(name).map_or_else(|| format!("{done}${name}{rest}"), |value| format!("{done}{value}{rest}"))
    })
}

impl Passes {
    /// Settles each test whose pass still holds. The build comes first, since it may change programs and inputs.
    pub fn reuse(project: &Arc<Project>, tests: &mut [Test], runner: &Runner, inherited: &Environment) -> Result<Self> {
        let known: BTreeMap<String, String> = cache::read(&project.root, FILE).unwrap_or_default();
        // Whether a command's answer is still the same is known only by asking it.
        let is_conditional = |test: &Test| {
            let mut links = test.spec.earlier_links(&test.criterion).chain([&test.criterion]);
            links.any(|link| link.options.skip_unless.is_some())
        };
        let can_keep = |test: &Test| {
            test.root == project.root
                && test.settled.is_none()
                && !test.criterion.options.inputs.is_empty()
                && !is_conditional(test)
        };
        let environments: Vec<_> = tests
            .iter()
            .enumerate()
            .filter(|(_, test)| can_keep(test))
            .filter_map(|(index, test)| Some((index, runner.environment_for(test)?)))
            .collect();
        let (mut look, mut keys) = (Look::new(project, inherited), Vec::new());
        for (index, environment) in environments {
            let test = &mut tests[index];
            match look.key(test, &environment) {
                Some(key) if known.get(&test.name) == Some(&key) => {
                    test.settled = Some(Outcome { is_cached: true, ..Outcome::new(Status::Passed, "cached") });
                }
                key => keys.extend(key.map(|key| (index, environment, key))),
            }
        }
        Ok(Self { project: Arc::clone(project), inherited: inherited.clone(), known, keys })
    }

    pub fn remember(self, tests: &[Test], outcomes: &[Outcome]) {
        let (mut known, mut look) = (self.known.clone(), Look::new(&self.project, &self.inherited));
        for (index, environment, key) in self.keys {
            let (test, outcome) = (&tests[index], &outcomes[index]);
            // If a file changed during the run, nobody knows which of its contents passed.
            let holds = outcome.status == Status::Passed
                && !outcome.is_flaky()
                && !outcome.is_doubted()
                && look.key(test, &environment).as_ref() == Some(&key);
            if holds {
                known.insert(test.name.clone(), key);
            } else if !outcome.not_run {
                known.remove(&test.name);
            }
        }
        if known != self.known {
            cache::write(&self.project.root, FILE, &known);
        }
    }

    /// A link's old pass does not stand once this run has seen its chain break before it.
    pub fn withdraw_after_breaks(tests: &[Test], outcomes: &mut [Outcome]) {
        let mut breaks: HashMap<(&Path, usize), &Test> = HashMap::new();
        for (test, outcome) in tests.iter().zip(outcomes) {
            let Some(chain) = test.chain().map(|first| (test.spec.location.as_path(), first)) else { continue };
            match breaks.get(&chain) {
                Some(broken) if outcome.is_cached => {
                    let fault = Fault::not_reached(format!("`{}` failed", broken.id));
                    *outcome = Outcome::of(vec![fault.at(broken.criterion.line())]);
                }
                None if outcome.status.is_red() => drop(breaks.insert(chain, test)),
                _ => {}
            }
        }
    }

    /// A failure outweighs an earlier pass, also in a run without the cache.
    pub fn forget(root: &Path, names: &BTreeSet<&str>) {
        let mut known: BTreeMap<String, String> = cache::read(root, FILE).unwrap_or_default();
        if known.extract_if(.., |name, _| names.contains(name.as_str())).count() > 0 {
            cache::write(root, FILE, &known);
        }
    }
}
