//! The language server, over raw JSON-RPC and under Neovim.

use crate::kit::{Project, SPECRUN, fence, finish, sh, sh_with, wait_for, yaml};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

const PRD: &str = "\u{feff}- 😀 REQ-01: Pay <b>by</b> `[card](x)`\r\n- REQ-2: Ship, after REQ-1\r\n";
const SOURCES: &str = "---\nspecrun:\n  sources: [é prd.md]\n---\n\n";

struct Editor<'a> {
    project: &'a Project,
    server: Child,
    inbox: Receiver<Value>,
    heard: Vec<Value>,
    count: u64,
}

impl<'a> Editor<'a> {
    fn start(project: &'a Project) -> Self {
        let mut command = project.command(SPECRUN, &["lsp", "--stdio"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut out, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            let mut header = String::new();
            while out.read_line(&mut header).unwrap() > 0 && out.read_line(&mut header).unwrap() > 0 {
                let mut body = vec![0; header.trim().strip_prefix("Content-Length: ").unwrap().parse().unwrap()];
                out.read_exact(&mut body).unwrap();
                let _ = sender.send(serde_json::from_slice(&body).unwrap());
                header.clear();
            }
        });
        let mut editor = Self { project, server, inbox, heard: Vec::new(), count: 0 };
        assert_eq!(editor.ask("textDocument/hover", json!({}))["error"]["code"], -32002);
        editor.ask("initialize", json!({"rootUri": editor.uri(""), "capabilities": {}}));
        editor
    }

    fn uri(&self, path: &str) -> String {
        let path = format!("file://{}/{path}", self.project.root.display());
        path.replace(' ', "%20").replace('\'', "%27").replace('é', "%C3%A9")
    }

    fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        write!(self.server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn wait(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.inbox.recv_timeout(Duration::from_secs(60)).expect("the server is silent");
            self.heard.push(message.clone());
            if is_it(&message) {
                return message;
            }
        }
    }

    fn post(&mut self, method: &str, params: Value) -> u64 {
        self.count += 1;
        self.send(json!({"jsonrpc": "2.0", "id": self.count, "method": method, "params": params}));
        self.count
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.post(method, params);
        self.wait(|message| message["id"] == id)
    }

    /// Puts a text in a buffer, and gives the position of its `‸`.
    fn open(&mut self, path: &str, marked: &str) -> Value {
        self.count += 1;
        let document = json!({"uri": self.uri(path), "version": self.count, "text": marked.replace('‸', "")});
        self.send(json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}));
        let before = marked.split('‸').next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        json!({"textDocument": {"uri": self.uri(path)}, "position": {"line": before.matches('\n').count(), "character": character}})
    }

    fn at(&mut self, method: &str, path: &str, marked: &str) -> Value {
        let params = self.open(path, marked);
        self.ask(&format!("textDocument/{method}"), params)["result"].take()
    }

    fn problems(&mut self, path: &str, text: &str) -> Vec<String> {
        self.open(path, text);
        let version = self.count;
        let published = self.wait(|message| message["params"]["version"] == version);
        each(&published["params"]["diagnostics"], |one| format!("{} {}", one["code"].as_str().unwrap(), span(one)))
    }

    fn run(&mut self, id: &str) -> u64 {
        self.post("workspace/executeCommand", json!({"command": "specrun.run", "arguments": [self.uri("a.md"), id]}))
    }

    fn shown_by(&mut self, id: &str) -> String {
        self.run(id);
        let shown = self.wait(|message| message["method"] == "window/showMessage");
        format!("{} {}", shown["params"]["type"], shown["params"]["message"].as_str().unwrap())
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        let _ = self.server.wait();
    }
}

fn each(list: &Value, show: impl Fn(&Value) -> String) -> Vec<String> {
    list.as_array().unwrap().iter().map(show).collect()
}

fn span(item: &Value) -> String {
    let (start, end) = (&item["range"]["start"], &item["range"]["end"]);
    format!("{}:{}-{}", start["line"], start["character"], end["character"])
}

fn place(item: &Value) -> String {
    format!("{} {}", item["uri"].as_str().unwrap().rsplit('/').next().unwrap(), span(item))
}

fn shop() -> Project {
    let project = Project::with(&format!("{SOURCES}{}", sh_with("covers=REQ-1", "grep -q REQ-1 a.md")));
    project.write("é prd.md", PRD).write("specrun.yaml", "strict: false\n");
    project
}

#[test]
fn problems_and_gaps_follow_the_buffers_and_nothing_runs() {
    let project = shop();
    project.write("specrun.yaml", "prepare: touch ran\n");
    let mut editor = Editor::start(&project);
    assert_eq!(editor.problems("é prd.md", PRD), ["uncovered-requirement 1:2-7"]);
    let spec = |keys: &str| format!("{SOURCES}{}", sh_with(keys, "touch ran; test -f ran"));
    assert_eq!(editor.problems("a.md", &spec("text=😀é levl=must")), ["unknown-key 5:25-29"]);
    let marked = format!("{SOURCES}<!-- specrun: criterion levl=must -->\n```sh\nls\n```\n");
    assert_eq!(editor.problems("a.md", &marked), ["unknown-key 5:24-28"]);
    editor.problems("a.md", &spec("covers=REQ-2"));
    assert_eq!(editor.problems("é prd.md", PRD), ["uncovered-requirement 0:6-12"]);
    editor.at("codeLens", "a.md", &spec("covers=REQ-1,REQ-2"));
    assert_eq!(editor.problems("é prd.md", PRD), [""; 0]);
    assert_eq!(editor.problems("notes.md", "- REQ-1: a\n- REQ-1: b\n\n```rust criterion\nx\n```\n"), [""; 0]);
    let mut lines = |body: &str| {
        let problems = editor.problems("c.md", &format!("{SOURCES}{}", fence("http criterion covers=REQ-1", body)));
        problems.iter().map(|problem| problem.split(':').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(lines("GET /a"), ["http 6"]);
    assert_eq!(lines("GET /a\n\nHTTP 200\n{\n\"[lenght]\": 1}"), ["http 10"]);
    assert_eq!(lines("GET /a\n\nHTTP 200"), [""; 0]);
    assert_eq!(editor.problems("specrun.yaml", "\u{feff}strikt: true\r\n"), ["unknown-key 0:1-7"]);
    assert!(!project.has("ran"));
}

#[test]
fn completion_offers_what_fits_the_place() {
    let project = shop();
    let mut editor = Editor::start(&project);
    for (path, text, wanted, unwanted) in [
        ("a.md", "```sh cr‸", "criterion", "covers="),
        ("a.md", "```sh criterion text=\"é 😀\" ‸", "covers=", "criterion"),
        ("a.md", "```sh service ‸\nx\n```", "ready-log=", "covers="),
        ("a.md", "```ht‸", "http", "criterion"),
        ("a.md", "```http criterion ‸", "eventually=", "criterion"),
        ("a.md", "```http setup ‸", "follow", "covers="),
        ("a.md", "```br‸", "browser", "criterion"),
        ("a.md", "```browser setup ‸", "wait=", "follow"),
        ("a.md", "```browser criterion\ncl‸\n```", "click", "button"),
        ("a.md", "```browser setup\r\nclick bu‸\r\n```", "button", "click"),
        ("a.md", "> ```browser criterion\n> see \"a # b\" in ‸", "listitem", "url"),
        ("a.md", "```browser criterion\nsee radio is ‸", "checked", "button"),
        ("a.md", "```browser criterion\nfill \"Title\" ‸", "with", "is"),
        ("a.md", "```browser criterion\npress ‸", "Enter", "button"),
        ("a.md", "```browser criterion\nsee \"Tea in ‸", "", ""),
        ("a.md", "```sh setup ‸", "shared", "follow"),
        ("a.md", "```sh criterion level=‸", "pitfall", "L1"),
        ("a.md", "```sh criterion covers=REQ-1,R‸", "REQ-2", "must"),
        ("a.md", "```sh criterion covers=\"é prd.md::‸", "REQ-01", "must"),
        ("a.md", "- x\n\n  ```yaml criterion\n  run: x\n  std‸\n  ```", "stdout: ", "strict: "),
        ("a.md", "```yaml criterion\n‸", "run: ", "strict: "),
        ("a.md", "```yaml criterion\r\ncovers:\r\n- ‸\r\n```", "REQ-2", "run: "),
        ("a.md", "```yaml criterion\nuse:‸\n```", " tests-pass", "run: "),
        ("a.md", "```yaml criterion\nrun: |\n  ‸\n```", "", ""),
        ("a.md", "```sh criterion\nlevel: ‸\n```", "", ""),
        ("a.md", "<!-- specrun: cr‸", "criterion", "covers="),
        ("a.md", "<!-- specrun: criterion ‸", "covers=", "criterion"),
        ("a.md", "<!-- specrun: service ‸ -->\n```sh\nx\n```", "ready-log=", "covers="),
        ("a.md", "<!-- specrun: criterion\n  covers=R‸ -->\n```sh\nx\n```", "REQ-2", "must"),
        ("a.md", "<!-- specrun: criterion -->\n```yaml\nstd‸\n```", "stdout: ", "strict: "),
        ("a.md", "<!-- a remark: ‸ -->", "", ""),
        ("b.md", "---\nspecrun:\n  ‸\n---\n", "delivers: ", "run: "),
        ("specrun.yaml", "policy:\n  profile: none\n  ‸", "min-score: ", "strict: "),
        ("specrun.yaml", "waivers: [{ of: X, ‸", "reason: ", "strict: "),
        ("specrun.yaml", "checks:\n  mine:\n    judge: ‸", "visual", "run: "),
    ] {
        let text = if path == "a.md" { format!("{SOURCES}{text}") } else { text.to_owned() };
        let offers =
            each(&editor.at("completion", path, &text), |one| one["textEdit"]["newText"].as_str().unwrap().into());
        let has = |word: &str| offers.iter().any(|offer| offer == word);
        assert!(
            if wanted.is_empty() { offers.is_empty() } else { has(wanted) && !has(unwanted) },
            "{text}\n{offers:?}"
        );
    }
}

#[test]
fn selectors_are_completed_from_the_last_run() {
    let project = Project::with("```tests criterion\n*\n```\n");
    let case = |name: &str| format!("<testcase classname=\"cart\" name=\"{name}\"/>");
    project.write("api.xml", format!("<testsuite>{}{}</testsuite>", case("test_Total"), case("é: sums, twice")));
    project.write("web.xml", "<testsuite><testcase classname=\"page\" name=\"shows the total\"/></testsuite>");
    let suite = |name: &str| format!("  {name}: {{ run: 'cp {name}.xml \"$SPECRUN_JUNIT\"' }}\n");
    project.write("specrun.yaml", format!("suites:\n{}{}", suite("api"), suite("web")));
    let mut editor = Editor::start(&project);
    // Each line as it would be after an offer is taken.
    let mut lines = |path: &str, text: &str| {
        let (answer, line) = (editor.at("completion", path, text), text.split('‸').next().unwrap().rsplit('\n').next());
        each(answer.get("items").unwrap_or(&answer), |one| {
            let start = one["textEdit"]["range"]["start"]["character"].as_u64().unwrap() as usize;
            line.unwrap()[..start].to_owned() + one["textEdit"]["newText"].as_str().unwrap()
        })
    };
    assert_eq!(lines("b.md", "```tests criterion\n‸\n```"), [""; 0]);
    project.ok(&["a.md"]);
    for (text, expected) in [
        ("```tests criterion\ntotal‸\n```", &["cart::test_Total", "page::shows the total"][..]),
        ("```tests criterion suite=web\n‸", &["page", "page::shows the total"]),
        ("> ```tests criterion\r\n> cart > é‸\r\n> ```", &["> cart::é: sums, twice"]),
        ("<!-- specrun: criterion suite=web -->\n```tests\n‸", &["page", "page::shows the total"]),
        ("```tests criterion\n# total‸\n```", &[]),
        ("```tests\ntotal‸\n```", &[]),
        ("```yaml criterion\ntests:\n  - tot‸\nsuite: api\n```", &["  - cart::test_Total"]),
        ("```yaml criterion\ntests: [page, sums‸\n```", &["tests: [page, \"cart::é: sums, twice\""]),
        ("```yaml criterion\ntests: |\n  sums‸\n```", &["  cart::é: sums, twice"]),
        ("```tests criterion suite=‸\n```", &["```tests criterion suite=api", "```tests criterion suite=web"]),
    ] {
        assert_eq!(lines("b.md", text), expected, "{text}");
    }
    assert!(lines("specrun.yaml", "suites:\n  api:\n    runner: ‸").contains(&"    runner: pytest".to_owned()));
}

#[test]
fn an_id_leads_to_its_words_its_result_and_its_places() {
    let project = shop();
    project.write("b.md", format!("## REQ-1: Another\n\n{}", sh("test -f a.md"))).ok(&["a.md", "--record"]);
    let (mut editor, text) = (Editor::start(&project), project.read("a.md").replace("=REQ", "=RE‸Q"));
    let hover = editor.at("hover", "a.md", &text)["contents"]["value"].as_str().unwrap().to_owned();
    assert!(hover.contains("**REQ-01** Pay") && hover.contains("**passed**") && !hover.contains("[card]"), "{hover}");
    assert_eq!(place(&editor.at("definition", "a.md", &text)), "%C3%A9%20prd.md 0:5-11");
    assert_eq!(each(&editor.at("references", "a.md", &text), place), ["a.md 5:23-28", "%C3%A9%20prd.md 1:21-26"]);
    assert_eq!(
        each(&editor.at("references", "b.md", &project.read("b.md").replace("Q", "‸Q")), place),
        ["b.md 2:0-15"]
    );
    assert!(editor.at("hover", "a.md", &text.replace("-q", "-qv")).to_string().contains("stale"));
    assert!(editor.at("hover", "a.md", &yaml("time‸out: 1s")).to_string().contains("Its time limit"));
    assert_eq!(editor.at("hover", "a.md", "time‸out"), Value::Null);
}

#[test]
fn a_rename_takes_one_files_id_everywhere_or_nowhere() {
    let project = shop();
    let own = "## REQ-1: Another\n\n### Requirement 3\n\n- REQ-7: More\n\n";
    project.write("b.md", format!("{own}{}", yaml("covers: [é prd.md::req-001, REQ-1]\nrun: test -f a.md")));
    let cases =
        format!("[é](https://x.test/REQ-1) REQ-1.\n\n| n |\n|-|\n| REQ-1 |\n\n{}", sh_with("cases=table", "ls $n"));
    project.write("c.md", format!("{SOURCES}{cases}"));
    project.write("specrun.yaml", "waivers: [{ of: é prd.md::REQ-1, reason: x, by: y }]\n");
    let mut editor = Editor::start(&project);
    let mut rename = |path: &str, at: &str, name: &str| {
        let mut params = editor.open(path, &project.read(path).replacen(at, &format!("{at}‸"), 1));
        params["newName"] = name.into();
        editor.ask("textDocument/rename", params)
    };
    let changes = rename("a.md", "=REQ", "REQ-9")["result"]["changes"].take();
    let edits = changes.as_object().unwrap().iter();
    let edits =
        edits.map(|(uri, edits)| format!("{} {}", uri.rsplit('/').next().unwrap(), each(edits, span).join(" ")));
    assert_eq!(
        edits.collect::<Vec<_>>(),
        ["a.md 5:23-28", "b.md 7:19-26", "c.md 5:26-31", "specrun.yaml 0:26-31", "%C3%A9%20prd.md 0:5-11 1:21-26"]
    );
    for (path, at, name, why) in [
        ("a.md", "=REQ", "REQ-002", "REQ-2 is taken"),
        ("a.md", "=REQ", "pay", "is no id"),
        ("a.md", "=REQ", "REQ-9 x", "is no id"),
        ("a.md", "-q REQ", "REQ-9", "no id is here"),
        ("b.md", "Requirement", "REQ-9", "without spelling it"),
        ("b.md", "- REQ", "EC2", "would change what b.md defines"),
    ] {
        let answer = rename(path, at, name);
        assert!(answer["error"]["message"].as_str().is_some_and(|text| text.contains(why)), "{name}: {answer}");
    }
}

#[test]
fn a_lens_runs_its_own_criterion_as_saved() {
    let text = sh_with("id=good", "touch good; test -f good") + &sh_with("id=bad", "touch bad; test -f none");
    let project = Project::with(&text);
    let mut editor = Editor::start(&project);
    let titles = |editor: &mut Editor, text: &str| {
        each(&editor.at("codeLens", "a.md", text), |lens| lens["command"]["title"].as_str().unwrap().into())
    };
    assert_eq!(titles(&mut editor, &text), ["Run good", "Run bad"]);
    assert_eq!(editor.shown_by("good"), "3 a.md::good passed");
    assert!(project.has("good") && !project.has("bad"));
    assert!(editor.shown_by("bad").starts_with("1 a.md::bad failed"));
    assert_eq!(titles(&mut editor, &text), ["Run good (last: passed)", "Run bad (last: failed)"]);
    let range = json!({"start": {"line": 5, "character": 0}});
    let actions =
        editor.ask("textDocument/codeAction", json!({"textDocument": {"uri": editor.uri("a.md")}, "range": range}));
    assert_eq!(each(&actions["result"], |action| action["title"].to_string()), ["\"Run bad\""]);

    let edited = text.replace("touch good", "touch new");
    assert_eq!(titles(&mut editor, &edited)[0], "Run good (save first)");
    assert!(editor.shown_by("good").starts_with("2 a.md has unsaved changes") && !project.has("new"));
    project.write("a.md", &edited);
    assert_eq!(titles(&mut editor, &edited)[0], "Run good (last: passed, stale)");
}

#[test]
fn a_doubt_is_a_warning_after_a_run_and_from_the_ledger() {
    let text = yaml("id: gone\nfile: scr/old.c\nabsent: true");
    let project = Project::with(&text);
    let mut editor = Editor::start(&project);
    assert!(editor.problems("a.md", &text).is_empty());
    assert!(editor.shown_by("gone").starts_with("2 a.md::gone passed, but is doubted"));
    let is_doubt = |message: &Value| message["params"]["diagnostics"][0]["code"] == "missing-folder";
    if !editor.heard.iter().any(is_doubt) {
        editor.wait(is_doubt);
    }
    project.ok(&["--record"]);
    assert_eq!(Editor::start(&project).problems("a.md", &text), ["missing-folder 2:0-15"]);
}

#[test]
fn the_server_outlives_bad_requests_and_answers_during_a_run() {
    let project = Project::with(&sh_with("id=slow", "sleep 100; test -f a.md"));
    let mut editor = Editor::start(&project);
    let slow = editor.run("slow");
    editor.send("{ not json");
    assert_eq!(editor.wait(|message| message["error"].is_object())["error"]["code"], -32700);
    editor.send(json!({"method": "textDocument/didChange", "params": 7}));
    assert_eq!(editor.ask("textDocument/hover", json!([1]))["error"]["code"], -32602);
    assert_eq!(editor.ask("no/such", json!({}))["error"]["code"], -32601);
    for uri in [editor.uri("a.md"), editor.uri("gone%.md"), "untitled:1".to_owned()] {
        let params = json!({"textDocument": {"uri": uri}, "position": {"line": 99, "character": 99}});
        assert_eq!(editor.ask("textDocument/hover", params).get("result"), Some(&Value::Null));
    }
    assert!(editor.heard.iter().all(|message| message["id"] != slow));
    editor.send(json!({"method": "$/cancelRequest", "params": {"id": slow}}));
    assert_eq!(editor.wait(|message| message["id"] == slow)["error"]["code"], -32800);
    editor.ask("shutdown", Value::Null);
    editor.send(json!({"method": "exit"}));
    assert_eq!(wait_for(&mut editor.server).code(), Some(0));
}

#[test]
#[ignore = "needs nvim"]
fn neovim_drives_every_feature() {
    let project = shop();
    let spec = format!("{SOURCES}{}", sh_with("text=\"né 😀 日本\" covers=REQ-1", "test -f a.md"));
    project.write("a.md", &spec);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/neovim.lua");
    let mut nvim =
        project.command("nvim", &["--headless", "--clean", "-n", "a.md", "-c", "lua dofile(vim.env.SCRIPT)"]);
    for folder in ["XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"] {
        nvim.env(folder, project.outside("tmp"));
    }
    finish(nvim.env("SCRIPT", script), "").exits(0).says("every step held");
    assert_eq!(project.read("a.md"), spec.replace("REQ-1", "REQ-9"));
    assert_eq!(project.read("é prd.md"), PRD.replace("REQ-01", "REQ-9").replace("REQ-1", "REQ-9"));
}

const KIRO: &str = "### Requirement 1\r\n\r\n#### Acceptance Criteria\r\n\r\n1. WHEN 😀 THEN it SHALL pay.\r\n2. WHEN late THEN it SHALL wait.\r\n";

#[test]
fn statements_are_offered_explained_and_found() {
    let spec = |keys: &str| format!("{SOURCES}{}", sh_with(keys, "test -f a.md"));
    let project = Project::with(&spec("id=pay covers=Requirement-1/1"));
    project.write("é prd.md", KIRO);
    let mut editor = Editor::start(&project);
    let offers = editor.at("completion", "a.md", &spec("covers=Requirement-1/‸"));
    let labels = each(&offers, |offer| offer["label"].as_str().unwrap().to_owned());
    assert_eq!(labels, ["Requirement-1", "Requirement-1/1", "Requirement-1/2"]);
    assert_eq!(span(&offers[2]["textEdit"]), "5:23-37");
    for name in ["Require‸ment-1/1", "1.‸1"] {
        let text = spec(&format!("id=pay covers={name}"));
        let hover = editor.at("hover", "a.md", &text)["contents"]["value"].to_string();
        assert!(hover.contains("SHALL pay") && hover.contains("a.md::pay"), "{hover}");
        assert_eq!(editor.at("definition", "a.md", &text)["range"]["start"]["line"], 4);
    }
    let hover = editor.at("hover", "é prd.md", &KIRO.replace("late", "la‸te"))["contents"]["value"].to_string();
    assert!(hover.contains("**Requirement-1/2**") && hover.contains("No criterion"), "{hover}");
}

#[test]
fn an_action_adds_a_pending_block_once() {
    for (home, spec) in [("é prd.md", String::new()), ("a.md", SOURCES.to_owned())] {
        let project = Project::with(&spec);
        project.write("é prd.md", KIRO);
        let mut editor = Editor::start(&project);
        let params =
            json!({"textDocument": {"uri": editor.uri("é prd.md")}, "range": {"start": {"line": 5, "character": 4}}});
        let actions = editor.ask("textDocument/codeAction", params.clone())["result"].take();
        assert!(actions[0]["title"].as_str().unwrap().contains("Requirement-1/2"), "{actions}");
        let (uri, edits) = actions[0]["edit"]["changes"].as_object().unwrap().iter().next().unwrap();
        assert!(uri.ends_with(&home[home.len() - 4..]), "{uri}");
        let (old, range) = (project.read(home), &edits[0]["range"]);
        assert_eq!(range["start"], range["end"]);
        let mut lines: Vec<&str> = old.split_inclusive('\n').collect();
        lines.insert(range["start"]["line"].as_u64().unwrap() as usize, edits[0]["newText"].as_str().unwrap());
        project.write(home, lines.concat());
        assert_eq!(project.json(&["list", home]).field("statements", "covered"), ["false", "true"]);
        assert_eq!(editor.ask("textDocument/codeAction", params)["result"].to_string().matches("Add a").count(), 0);
    }
}
