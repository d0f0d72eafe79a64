//! `specrun mcp`, spoken to in raw JSON-RPC and by the official Python client.

use crate::kit::{Project, SPECRUN, finish, sh, wait_for};
use crate::repo::judged;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(60);
const SEEN: &str = "Opened the page and saw a bold total";

struct Client {
    server: Child,
    lines: Receiver<String>,
    id: u64,
    notices: Vec<Value>,
}

impl Client {
    fn new(project: &Project) -> Self {
        let mut server =
            project.command(SPECRUN, &["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        let mut client = Self { server, lines, id: 0, notices: Vec::new() };
        let me = json!({"name": "test", "version": "1"});
        client.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": me}));
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    /// Every line on the way to the reply must be a message of the protocol.
    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.id += 1;
        self.send(json!({"id": self.id, "method": method, "params": params}));
        loop {
            let message: Value = serde_json::from_str(&self.lines.recv_timeout(PATIENCE).unwrap()).unwrap();
            assert_eq!(message["jsonrpc"], "2.0");
            if message["id"] == self.id {
                return message;
            }
            self.notices.push(message);
        }
    }

    #[track_caller]
    fn call(&mut self, name: &str, arguments: Value, is_error: bool, words: &str) -> Value {
        let result = self.ask("tools/call", json!({"name": name, "arguments": arguments}))["result"].take();
        assert_eq!(result["isError"], is_error, "{result}");
        assert!(result.to_string().len() < 60_000);
        let text = result["content"][0]["text"].as_str().unwrap();
        assert!(text.contains(words) && text.len() < 20_200 && !text.contains('\x1b'), "{words:?}: {text}");
        result["structuredContent"].clone()
    }
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn flag() -> Project {
    Project::with(&format!("## REQ-1: The flag exists\n\n{}", sh("test -f flag")))
}

#[test]
fn only_the_work_earns_done() {
    let project = flag();
    project.write("specrun.yaml", "on-done: touch told\n");
    let mut client = Client::new(&project);
    assert_eq!(client.call("goal", json!({}), false, "")["goal"], Value::Null);
    client.call("goal", json!({"action": "set", "path": "a.md", "objective": "Raise it"}), false, "Pinned: Raise it");
    client.call("goal", json!({"action": "set", "paths": ["a.md"]}), true, "person's act");
    assert_eq!(client.call("gate", json!({}), false, "REQ-1")["verdict"], "revise");
    assert_eq!(client.call("mark_done", json!({}), true, "Not done")["done"], false);
    client.call("mark_done", json!({"force": true, "reason": "The release cannot wait"}), true, "agent-force");
    assert!(!project.read("a.md").contains("status: done") && !project.has("told"));
    project.write("flag", "");
    assert_eq!(client.call("mark_done", json!({}), false, "Done: a.md")["done"], true);
    assert!(project.read("a.md").contains("status: done") && project.has("told"));
}

#[test]
fn no_schema_has_what_a_host_cannot_read() {
    let tools = Client::new(&flag()).ask("tools/list", json!({})).to_string();
    assert!(tools.contains(r#""jobs""#) && !tools.contains(r#""format":"#) && !tools.contains("$ref"), "{tools}");
}

#[test]
fn a_policy_may_let_an_agent_force() {
    let project = flag();
    project.write("specrun.yaml", "policy:\n  agent-force: true\n");
    let arguments = json!({"path": "a.md", "force": true, "reason": "The release cannot wait", "by": "bot"});
    assert_eq!(Client::new(&project).call("mark_done", arguments, false, "forced")["forced"]["by"], "bot");
}

#[test]
fn wrong_calls_are_refused() {
    let project = flag();
    project.write("gap.md", format!("## REQ-2: Checked\n\n{}## REQ-3: Not checked\n", sh("test -f flag")));
    let mut client = Client::new(&project);
    for (tool, arguments, words) in [
        ("run_criteria", json!({"update": true}), "unknown field `update`"),
        ("run_criteria", json!({"jobs": 0}), "wrong arguments"),
        ("run_criteria", json!({"path": "gone.md"}), "gone.md"),
        ("list_criteria", json!({"paths": [1]}), "wrong arguments"),
        ("gate", json!({"changed": true}), "needs `base`"),
        ("mark_done", json!({"as": "human"}), "unknown field `as`"),
        ("mark_done", json!({"force": true}), "go together"),
        ("report_criteria", json!({"results": []}), "empty"),
        ("goal", json!({"action": "abandon"}), "unknown variant"),
        ("goal", json!({"path": "a.md"}), "need the action"),
        ("goal", json!({"action": "set", "path": "gap.md"}), "cannot be pinned"),
    ] {
        client.call(tool, arguments, true, words);
    }
    assert_eq!(client.ask("tools/call", json!({"name": "approve"}))["error"]["code"], -32602);
    assert_eq!(client.call("lint", json!({"path": "gap.md"}), false, "REQ-3")["gaps"][0]["of"], "REQ-3");
    let listed = client.call("list_criteria", json!({"path": "a.md", "paths": ["gap.md"]}), false, "REQ-2");
    assert_eq!(listed, project.json(&["list", "gap.md", "a.md"]).json());
}

#[test]
fn results_are_recorded_all_or_none() {
    let project = Project::with(&[judged("agent", "id: j"), judged("human", "id: h"), sh("false")].concat());
    let mut client = Client::new(&project);
    let runnable = client.call("list_criteria", json!({}), false, "")["criteria"][2]["name"].take();
    let good = json!({"name": "a.md::j", "status": "passed", "detail": SEEN, "attempt": 2});
    for (name, detail) in [(json!("a.md::h"), SEEN), (runnable, SEEN), (json!("a.md::j"), "ok")] {
        let results = json!([good, {"name": name, "status": "pass", "detail": detail}]);
        client.call("report_criteria", json!({"results": results}), true, "results[1]");
    }
    assert!(!project.has(".specrun/ledger"));
    let recorded = client.call("report_criteria", json!({"results": [good], "by": "bot"}), false, "a.md::j pass");
    assert_eq!((&recorded["records"][0]["by"], &recorded["records"][0]["human"]), (&json!("bot"), &json!(false)));
    assert_eq!(project.statuses(), "passed manual failed");
}

#[test]
fn a_criterion_touches_neither_stream_and_progress_comes_when_asked() {
    let project = Project::with(&(sh("cat; echo noise; echo more >/dev/stdout") + &sh("echo noise; false")));
    let mut client = Client::new(&project);
    client.call("run_criteria", json!({}), false, "1 failed");
    assert!(client.notices.is_empty());
    client.ask("tools/call", json!({"name": "run_criteria", "_meta": {"progressToken": "p"}}));
    let steps = client.notices.iter().map(|notice| ["progress", "total"].map(|key| notice["params"][key].as_f64()));
    assert_eq!(steps.collect::<Vec<_>>(), [[Some(1.0), Some(2.0)], [Some(2.0), Some(2.0)]]);
    project.write("a.md", sh(&format!("echo {}; false", "é".repeat(300))).repeat(40));
    let report = client.call("run_criteria", json!({}), false, "bytes are left out");
    assert_eq!(report["counts"]["failed"], 40);
}

#[test]
fn a_large_result_starts_with_what_is_wrong_and_a_small_one_is_the_commands() {
    let requirement = |number: usize, file: &str| format!("## REQ-{number}: One\n\n{}", sh(&format!("test -f {file}")));
    let passing: String = (1..200).map(|number| requirement(number, "a.md")).collect();
    let project = Project::with(&(passing + &requirement(200, "missing")));
    let mut client = Client::new(&project);
    for (tool, is_error) in [("run_criteria", false), ("gate", false), ("mark_done", true)] {
        let report = client.call(tool, json!({}), is_error, "Counts: 1 failed, 199 passed");
        assert!(report.to_string()[..3_000].contains("test -f missing"), "{report}");
        let kept = report["criteria"].as_array().unwrap().len();
        assert_eq!(report["omitted"]["entries"]["criteria"], 200 - kept);
    }
    client.call("list_criteria", json!({}), false, "PATH::PREFIX*");
    let small = client.call("list_criteria", json!({"path": "a.md::REQ-20*"}), false, "REQ-200");
    assert_eq!(small["criteria"], project.json(&["list", "a.md::REQ-20*"]).json()["criteria"]);
    project.write("a.md", requirement(1, "a.md"));
    assert_eq!(client.call("lint", json!({}), false, "No gaps"), project.json(&["lint"]).json());
}

#[test]
fn every_tool_keeps_its_result_small() {
    let long = "é😀\"".repeat(20_000);
    let project = Project::with(&(1..900).map(|number| format!("## REQ-{number}: Open\n\n")).collect::<String>());
    project.write("a.md", project.read("a.md") + &sh(&format!("echo '{long}' | false")));
    let mut client = Client::new(&project);
    let finding = json!({"name": "a.md::nothing", "status": "pass", "detail": SEEN});
    for (tool, arguments, is_error) in [
        ("lint", json!({}), false),
        ("gate", json!({}), false),
        ("run_criteria", json!({}), false),
        ("run_criteria", json!({"tag": long}), true),
        ("report_criteria", json!({"results": vec![finding; 200]}), true),
        ("goal", json!({"action": "set", "path": "a.md"}), true),
        ("goal", json!({"action": "set", "objective": long, "check": ["test -f no"]}), false),
        ("goal", json!({}), false),
    ] {
        let report = client.call(tool, arguments, is_error, "This result is shortened");
        assert!(["criteria", "ids", "diagnostics"].iter().all(|list| report[list].is_array()), "{tool}");
    }
}

#[test]
fn a_run_ends_on_cancel_on_the_end_of_input_and_on_term() {
    for (way, code) in [("cancel", 0), ("input", 0), ("term", 143)] {
        let project = Project::with(&sh("sleep 600 & echo $! >new; mv new pid; wait"));
        let signal = |what: &str| finish(&mut project.command("bash", &["-c", &format!("kill {what}")]), "").code == 0;
        let mut client = Client::new(&project);
        client.send(json!({"id": "long", "method": "tools/call", "params": {"name": "mark_done"}}));
        wait_until(|| project.has("pid"));
        let sleeper = format!("-0 {}", project.read("pid"));
        assert!(signal(&sleeper));
        match way {
            "cancel" => {
                client.send(json!({"method": "notifications/cancelled", "params": {"requestId": "long"}}));
                // This waits for its turn, and so for the end of the run.
                client.call("goal", json!({}), false, "");
                wait_until(|| !signal(&sleeper));
                drop(client.server.stdin.take());
            }
            "input" => drop(client.server.stdin.take()),
            _ => assert!(signal(&format!("-TERM {}", client.server.id()))),
        }
        wait_until(|| client.server.try_wait().unwrap().is_some() && !signal(&sleeper));
        assert_eq!(wait_for(&mut client.server).code(), Some(code), "{way}");
        assert!(!project.read("a.md").contains("status: done"), "{way}");
    }
}

#[test]
#[ignore = "needs python3 with the mcp package"]
fn the_official_client_takes_a_spec_to_done() {
    let project = flag();
    project.write("a.md", project.read("a.md") + &judged("agent", "id: j"));
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/clients/mcp_client.py");
    finish(&mut project.command("python3", &[script, SPECRUN]), "").exits(0);
    assert!(project.read("a.md").contains("status: done"));
}

#[test]
fn the_text_leads_with_what_is_verified_and_tells_a_doubt_once() {
    let project = Project::with("## REQ-1: Gone\n\n```yaml criterion\nfile: scr/old.c\nabsent: true\n```\n");
    let mut client = Client::new(&project);
    for name in ["run_criteria", "gate"] {
        let result = client.ask("tools/call", json!({"name": name, "arguments": {}}))["result"].take();
        let text = result["content"][0]["text"].as_str().unwrap();
        assert!(text.lines().next().unwrap().ends_with("of 1 requirement verified."), "{text}");
        assert_eq!([" verified", "check the spelling"].map(|words| text.matches(words).count()), [1, 1], "{text}");
    }
}

#[test]
fn many_statements_keep_a_result_within_its_bound() {
    let items: String = (1..=2000).map(|n| format!("{n}. WHEN {n} is asked for THEN it SHALL be given.\n")).collect();
    let project = Project::with(&format!("## REQ-1: Many\n\n{}### Acceptance Criteria\n\n{items}", sh("test -f a.md")));
    let result = Client::new(&project).call("gate", json!({}), false, "0 of 2000 statements verified");
    assert_eq!(
        (&result["counts"]["statements"], &result["summary"]["statements"]["total"]),
        (&json!(2000), &json!(2000))
    );
}

#[test]
fn the_artifacts_of_a_failure_come_back_within_the_bound() {
    let write = |command: &str, name: &str| format!("{command} > \"$SPECRUN_ARTIFACTS/{name}\"\n");
    let large = write(r"{ printf '\x89PNG'; head -c 90000 /dev/zero; }", "large.png");
    let failing = sh(&format!("{}\n{large}{}false", crate::artifacts::SHOT, write("seq 50000", "server.log")));
    let project = Project::with(&(sh(&write("seq 3", "passing.log")) + &failing));
    project.write("many.md", failing.repeat(40));
    let mut client = Client::new(&project);
    let mut parts = |path: &str| {
        let result = client.ask("tools/call", json!({"name": "run_criteria", "arguments": {"path": path}}));
        assert!(result.to_string().len() < 60_000);
        result["result"]["content"].as_array().unwrap()[1..].to_vec()
    };
    let [log, title, image, rest] = &parts("a.md")[..] else { panic!("there are not four parts") };
    let says = |part: &Value, words: &str| part["text"].as_str().unwrap().contains(words);
    assert!(says(log, "Artifact server.log of a.md::") && says(log, "\n1\n2\n") && says(log, "\n50000\n"));
    assert!(says(title, "shot.png") && says(rest, "/large.png"));
    assert_eq!(*image, json!({"type": "image", "data": "iVBORw0KGgoAAA==", "mimeType": "image/png"}));
    assert!(parts("many.md").iter().any(|part| part["type"] == "image"));
}

#[test]
fn covers_narrows_a_run_the_gate_and_a_goal() {
    let spec =
        format!("## REQ-1: One\n\n{}## REQ-2: Two\n\n{}## REQ-3: Three\n", sh("test -f a.md"), sh("test -f flag"));
    let project = Project::with(&spec);
    let mut client = Client::new(&project);
    for tool in ["list_criteria", "run_criteria", "gate"] {
        let criteria = client.call(tool, json!({"covers": ["REQ-2"]}), false, "REQ-2")["criteria"].take();
        assert_eq!((criteria.as_array().unwrap().len(), &criteria[0]["id"]), (1, &json!("REQ-2")), "{tool}");
    }
    for (covers, verdict) in
        [(json!(["REQ-1"]), "accept"), (json!(["REQ-1", "REQ-3"]), "revise"), (json!([]), "revise")]
    {
        assert_eq!(client.call("gate", json!({"covers": covers}), false, "")["verdict"], verdict, "{covers}");
    }
    client.call("gate", json!({"covers": ["REQ-9"]}), true, "REQ-9");
    client.call("goal", json!({"covers": ["REQ-1"]}), true, "need the action");
    client.call("goal", json!({"action": "set", "path": "a.md", "covers": ["REQ-2"]}), false, "Pinned");
    assert_eq!(client.call("gate", json!({}), false, "REQ-2")["verdict"], "revise");
    project.write("flag", "");
    assert_eq!(client.call("gate", json!({}), false, "")["verdict"], "accept");
}

#[test]
#[ignore = "needs git"]
fn no_new_gaps_lets_only_the_old_ones_stand() {
    let spec = format!("## REQ-1: One\n\n{}## REQ-2: Two\n\n", sh("test -f a.md"));
    let project = Project::with(&spec);
    project.commit("base").branch("work");
    let (mut client, lenient) = (Client::new(&project), json!({"base": "main", "no_new_gaps": true}));
    assert_eq!(client.call("gate", json!({"base": "main"}), false, "REQ-2")["verdict"], "revise");
    assert_eq!(client.call("gate", lenient.clone(), false, "1 gap")["verdict"], "accept");
    project.write("a.md", spec + "## REQ-3: Three\n");
    let report = client.call("gate", lenient, false, "REQ-3");
    assert_eq!((&report["verdict"], report["fixes"].as_array().unwrap().len()), (&json!("revise"), 1));
    client.call("gate", json!({"no_new_gaps": true}), true, "needs `base`");
}
