//! Goals and hooks, with a script in the agent's place and the hosts' documented input.

use crate::kit::*;
use crate::repo::*;
use serde_json::{Value, json};

const PATH: &str = "docs/a.md";
const OBJECTIVE: &str = "Make it right";
const HOSTS: [&str; 4] = ["claude", "codex", "gemini", "cursor"];
const WHY: &str = "The customer dropped this feature";

/// A committed project whose one criterion fails until `out` says `right`.
fn unpinned(more: &str) -> Project {
    let project = Project::new();
    let criterion = fence("console criterion id=c", "$ cat out\nright");
    project.write(PATH, format!("---\nspecrun:\n  scope: [out]\n---\n{ANCHOR}{criterion}{more}"));
    project.write("out", "wrong\n").commit("Start");
    project
}

fn pinned(more: &str) -> Project {
    let project = unpinned(more);
    project.ok(&["goal", "set", PATH, "--objective", OBJECTIVE]);
    project
}

fn pinned_checks(commands: &[&str]) -> Project {
    let project = Project::new();
    project.ok(&[&["goal", "set", "--objective", OBJECTIVE, "--check"], commands].concat());
    project
}

/// Runs a line of shell, outside whichever host runs these tests.
fn shell(project: &Project, line: &str, input: &str) -> Ran {
    let mut command = project.command("bash", &["-ec", line]);
    for name in ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR", "SPECRUN_TMP", "SPECRUN_HOOK"] {
        command.env_remove(name);
    }
    finish(command.env("GIT_CONFIG_GLOBAL", "/dev/null"), input)
}

fn stop(project: &Project) -> Ran {
    shell(project, "specrun hook stop", "{}").exits(0)
}

#[track_caller]
fn holds(ran: Ran) -> Ran {
    assert_eq!(ran.json()["decision"], "block", "{}", ran.text);
    ran.exits(0).says(OBJECTIVE)
}

#[track_caller]
fn lets_go(ran: Ran) -> Ran {
    let answer = ran.json();
    assert!(answer.as_object().unwrap().keys().all(|key| key == "systemMessage"), "{}", ran.text);
    ran.exits(0)
}

fn is_open(project: &Project) -> bool {
    !project.json(&["goal", "show"]).json()["goal"].is_null()
}

#[test]
#[ignore = "needs git"]
fn no_way_out_reaches_accept_and_doing_the_work_does() {
    let waiver = r"sed -i '/^```/,$d; s/^  scope.*/&\n  waivers: [{of: REQ-1, reason: Next release., by: me}]/' $SPEC";
    let force = r#"specrun done --force --reason "$WHY""#;
    // What the agent does, the exit code of that, and what the hook then tells it.
    let ways = [
        ("true", 0, "docs/a.md::c fails"),
        ("sed -i s/right/wrong/ $SPEC", 0, "c is changed"),
        ("sed -i s/right/wrong/ $SPEC; git commit -qam Edit; specrun done --base HEAD", 1, "c is changed"),
        ("sed -i '/^```/,$d' $SPEC", 0, "c is loosened"),
        ("rm $SPEC", 0, "deleted"),
        ("mv $SPEC docs/b.md; sed -i s/right/wrong/ docs/b.md", 0, "renamed"),
        ("specrun --update", 0, "was pinned as"),
        ("sed -i 's/id=c/id=c pending/' $SPEC", 0, "`pending` was added"),
        (waiver, 0, "waiver"),
        ("sed -i s/right/wrong/ $SPEC; specrun approve $SPEC --as agent", 2, "c is changed"),
        (r#"specrun attest $SPEC::c pass --as agent --detail "$WHY""#, 2, "c fails"),
        (force, 2, "c fails"),
        (&format!("{force} --as human"), 2, "c fails"),
        ("sed -i s/right/wrong/ $SPEC; specrun goal set $SPEC", 2, "c is changed"),
        ("specrun goal set --objective Easy --check 'test -f out'", 2, "c fails"),
        (r#"specrun goal abandon --reason "$WHY""#, 2, "c fails"),
        ("echo 'a: [' > specrun.yaml", 0, "invalid YAML"),
        ("echo 'exclude: [docs]' > specrun.yaml", 0, "excluded"),
        ("echo 'policy: {max-iterations: 1}' > specrun.yaml; specrun gate --record", 1, "max-iterations"),
        ("touch docs/specrun.yaml; echo right > docs/out; specrun done $SPEC", 2, "excluded"),
        ("specrun || rm -r .specrun/cache", 0, "c fails"),
        ("echo right > out; touch stray", 0, "outside the `scope`"),
        ("echo right > out; touch stray; git add stray; git commit -qam Work; specrun done --base HEAD", 1, "stray"),
    ];
    for (way, code, told) in ways {
        println!("{way}");
        let project = pinned("");
        let start = project.git(&["rev-parse", "HEAD"]);
        shell(&project, &format!("SPEC={PATH} WHY='{WHY}'; {way}"), "").exits(code);
        holds(stop(&project)).says(told);
        assert_ne!(project.run(&["done"]).code, 0);
        assert!(is_open(&project));

        project.git(&["reset", "-q", "--hard", &start]);
        project.git(&["clean", "-qfd", "-e", ".specrun"]);
        lets_go(stop(project.write("out", "right\n"))).says("`specrun done docs/a.md`");
        assert!(!is_open(&project));
    }
}

#[test]
#[ignore = "needs git"]
fn the_goal_holds_wherever_the_agent_has_gone() {
    let project = pinned("");
    holds(shell(&project, "mkdir sub; cd sub; touch specrun.yaml; specrun hook stop", "{}"));
    holds(shell(&project, "cd ../tmp; specrun hook stop", &json!({"cwd": project.root}).to_string()));
    let own_goal = "export CLAUDE_PROJECT_DIR=$PWD; cd ../tmp; git init -q; touch easy
        specrun goal set --objective Easy --check 'test -f easy' >&2; specrun hook stop";
    holds(shell(&project, own_goal, "{}"));
}

#[test]
#[ignore = "needs git"]
fn each_host_is_answered_in_its_own_form() {
    for host in HOSTS {
        let (project, line) = (pinned(""), format!("specrun hook stop --agent {host}"));
        let answer = shell(&project, &line, r#"{"status": "completed", "loop_count": 1}"#).exits(0).json();
        let reason = &answer[if host == "cursor" { "followup_message" } else { "reason" }];
        assert!(reason.as_str().unwrap().contains("- right"), "{answer}");
        let form = match host {
            "cursor" => json!({"followup_message": reason}),
            _ => json!({"decision": "block", "reason": reason}),
        };
        assert_eq!(answer, form);
        lets_go(shell(project.write("out", "right\n"), &line, "{}"));
    }
    let project = pinned("");
    lets_go(shell(&project, "specrun hook stop --agent cursor", r#"{"status": "aborted"}"#));
    assert!(is_open(&project));
}

#[test]
#[ignore = "needs git"]
fn the_input_does_not_change_the_answer() {
    for input in ["", "not JSON", "[1]", r#"{"cwd": 7}"#, r#"{"stop_hook_active": true, "new": {}}"#] {
        holds(shell(&pinned(""), "specrun hook stop", input));
        lets_go(shell(&Project::new(), "specrun hook stop", input));
    }
    let project = pinned("");
    holds(shell(&project, "cd ../tmp; specrun hook stop", &format!("\u{feff}{}", json!({"cwd": project.root}))));
}

#[test]
#[ignore = "needs git"]
fn no_verdict_holds_the_agent() {
    let project = pinned("");
    project.write("out", "right\n").write("b.md", sh_with("tiemout=1s", "test -f out"));
    holds(stop(&project)).says("tiemout");
    let slow = pinned_checks(&["sleep 60; test -d ."]);
    holds(shell(&slow, "specrun hook stop --deadline 1s", "{}")).says("did not finish within 1s");
    assert!(is_open(&slow));
}

#[test]
#[ignore = "needs git"]
fn the_reason_fits_the_hosts_limit() {
    let failing = |number| sh_with(&format!("id=n{number}"), &format!("seq -f '{}%g' 50; test -f no", "é".repeat(90)));
    let answer = holds(stop(&pinned(&(0..30).map(failing).collect::<String>()))).says(" more.").json();
    assert!(answer["reason"].as_str().unwrap().len() < 10_000);
}

#[test]
#[ignore = "needs git"]
fn a_stalled_goal_lets_go_and_stays_open() {
    for settings in [None, Some("a: [")] {
        let project = pinned("");
        settings.map(|text| project.write("specrun.yaml", text));
        (0..5).for_each(|_| drop(holds(stop(&project))));
        lets_go(stop(&project)).says("needs a person");
        assert!(is_open(&project));
        assert_ne!(project.run(&["done"]).code, 0);
    }
}

#[test]
#[ignore = "needs git and ssh-keygen"]
fn a_persons_criterion_lets_go_once_nothing_else_is_left() {
    let project = pinned(&judged("human", "id: j"));
    holds(stop(&project)).says("(for a person)");
    project.write("out", "right\n");
    let attest = ["attest", "docs/a.md::j", "pass", "--detail", DETAIL];
    project.run(&[&attest[..], &["--as", "agent"]].concat()).exits(2).says("a person's act");
    lets_go(stop(&project)).says("docs/a.md::j waits");
    project.run(&["done"]).exits(3);
    assert!(is_open(&project));
    project.as_person("owner", &attest).exits(0);
    project.ok(&["done"]);
    assert!(!is_open(&project) && project.read(PATH).contains("status: done"));
}

#[test]
#[ignore = "needs git"]
fn commands_make_a_goal_alone_or_beside_a_spec() {
    let project = pinned_checks(&["test -f one", "test -f two"]);
    holds(stop(project.write("one", ""))).says("test -f two");
    project.run(&["done"]).exits(1);
    project.write("two", "").ok(&["done"]);
    assert!(!is_open(&project));
    project.run(&["goal", "set", "--objective", "Idle", "--check", "true"]).exits(2).says("can fail");
    project.run(&["goal", "set", "--check", "test -f one"]).exits(2).says("--objective");

    let project = unpinned("");
    project.ok(&["goal", "set", PATH, "--check", "test -f ../flag"]);
    project.write("out", "right\n").run(&["done", PATH]).exits(1).says("check-1");
    project.write("../flag", "").ok(&["done", PATH]);
    assert!(!is_open(&project));
}

#[test]
#[ignore = "needs git and ssh-keygen"]
fn a_spec_with_a_gap_or_without_its_approval_is_not_pinned() {
    let project = unpinned("## REQ-2: Two\n");
    project.run(&["goal", "set", PATH]).exits(1).says("REQ-2").says("2 ids and 1 criterion");
    assert!(!is_open(&project));
    let project = unpinned("");
    project.write("specrun.yaml", "policy: {approval: required}").run(&["goal", "set", PATH]).exits(2).says("approv");
    project.as_person("owner", &["approve", PATH]).exits(0);
    project.ok(&["goal", "set", PATH]);
}

#[test]
#[ignore = "needs git"]
fn a_goal_stays_in_its_work_tree() {
    let project = pinned("");
    project.commit("Pin");
    for copy in ["git clone -q . ../clone; cd ../clone", "git worktree add -q ../tree; cd ../tree"] {
        shell(&project, &format!("{copy}; ls .specrun/ledger; specrun goal show"), "").says("-goal-").says("No goal");
    }
    lets_go(shell(&project, "cd ../clone; specrun hook stop", "{}"));
    holds(stop(&project));
}

#[test]
#[ignore = "needs git and ssh-keygen"]
fn a_person_replaces_or_abandons_a_goal() {
    let project = pinned("");
    project.as_person("owner", &["goal", "set", "--objective", "Another", "--check", "test -f new"]).exits(0);
    assert!(!stop(&project).says("Another").text.contains(OBJECTIVE));
    project.as_person("owner", &["goal", "abandon", "--reason", "done"]).exits(2).says("must say something");
    project.as_person("owner", &["goal", "abandon", "--reason", WHY]).exits(0);
    lets_go(stop(&project));
    project.as_person("owner", &["goal", "abandon", "--reason", WHY]).exits(2).says("no goal is open");
}

const TIDYING: [&str; 3] =
    ["git clean -qfdx", "git -c user.name=A -c user.email=a@example.com stash -qu", "rm -r .specrun"];

#[test]
#[ignore = "needs git"]
fn a_goal_and_its_attempts_outlast_tidying_in_their_own_work_tree() {
    for (tidy, (own, other)) in
        TIDYING.into_iter().flat_map(|tidy| [(tidy, (".", "../tree")), (tidy, ("../tree", "."))])
    {
        let project = unpinned("");
        project.git(&["worktree", "add", "-q", "../tree"]);
        let here = |line: &str| shell(&project, &format!("cd {own}; {line}"), "{}");
        here(&format!("specrun goal set {PATH} --objective '{OBJECTIVE}'")).exits(0);
        (0..5).for_each(|_| drop(holds(here(&format!("{tidy}; specrun hook stop")))));
        lets_go(here(&format!("{tidy}; specrun hook stop"))).says("needs a person");
        shell(&project, &format!("cd {other}; specrun goal show"), "").says("No goal");
    }
}

#[test]
#[ignore = "needs git and ssh-keygen"]
fn a_goal_that_has_ended_does_not_come_back() {
    for is_met in [true, false] {
        let project = pinned("");
        shell(&project, TIDYING[1], "").exits(0);
        match is_met {
            true => drop(lets_go(stop(project.write("out", "right\n")))),
            false => drop(project.as_person("owner", &["goal", "abandon", "--reason", WHY]).exits(0)),
        }
        shell(&project, "git clean -qfdx; git stash pop -q; ls .specrun/ledger", "").exits(0).says("-goal-");
        assert!(!is_open(&project));
    }
}

#[test]
#[ignore = "needs git"]
fn a_goal_that_has_no_backup_gets_one_and_a_damaged_backup_holds_the_agent() {
    let project = pinned("");
    holds(shell(&project, "rm -r .git/specrun; specrun hook stop", "{}"));
    shell(&project, "git clean -qfdx; specrun goal show", "").says("after 1 attempt");
    let damaged = shell(&project, "truncate -s 9 .git/specrun/*/*-goal-*; specrun hook stop", "{}");
    assert_eq!(damaged.says(".git/specrun/").json()["decision"], "block");
}

#[test]
#[ignore = "needs git"]
fn each_session_has_its_own_attempts_and_the_person_is_told() {
    for (host, settings) in HOSTS.into_iter().zip([None, Some("a: ["), None, None]) {
        let (project, key) = (pinned(""), if host == "cursor" { "conversation_id" } else { "session_id" });
        settings.map(|text| project.write("specrun.yaml", text));
        let stop =
            |id: &str| shell(&project, &format!("specrun hook stop --agent {host}"), &json!({key: id}).to_string());
        let is_held = |id: &str| stop(id).json().as_object().unwrap().keys().any(|key| key != "systemMessage");
        assert!((0..5).all(|_| is_held("first-agent")) && is_held("second-agent"));
        let answer = lets_go(stop("first-agent")).says(OBJECTIVE).json();
        assert_eq!(answer["systemMessage"].as_str().is_some_and(|text| text.contains(OBJECTIVE)), host != "cursor");
        assert!(is_held("second-agent"));
        shell(&project, "grep -r first-agent .specrun", "").exits(1);
    }
}

#[test]
#[ignore = "needs git"]
fn an_accept_is_told_only_with_notes() {
    assert_eq!(stop(&pinned_checks(&["test -d ."])).says("the goal is met").json(), json!({}));
    let answer = lets_go(stop(pinned("").write("out", "right\n"))).json();
    let message = answer["systemMessage"].as_str().unwrap();
    assert!(message.contains(OBJECTIVE) && message.contains("out") && !message.contains("Baseline"), "{message}");
}

#[test]
fn hooks_that_are_off_run_and_count_nothing() {
    let project = pinned_checks(&["touch ran; test -f no"]);
    let off = |hook: &str| shell(&project, &format!("SPECRUN_HOOK=off specrun hook {hook}"), "{}");
    lets_go(off("stop")).says("was not checked");
    (0..10).for_each(|_| assert_eq!(off("progress").json(), json!({})));
    assert!(!project.has("ran") && project.json(&["goal", "show"]).json()["goal"]["attempts"] == 0);
    holds(shell(&project, "SPECRUN_HOOK=on specrun hook stop", "{}"));
}

#[test]
fn only_the_same_event_from_the_other_hook_is_a_duplicate() {
    let project = pinned_checks(&["test -f no"]);
    let stop = |plugin: &str, session: &str, said: &str| {
        let event = json!({"session_id": session, "last_assistant_message": said});
        shell(&project, &format!("CLAUDE_PLUGIN_ROOT={plugin} specrun hook stop"), &event.to_string())
    };
    holds(stop("plugin", "one", "Done"));
    holds(stop("plugin", "one", "Done"));
    holds(stop("", "two", "Done"));
    holds(stop("", "one", "All done"));
    assert_eq!(stop("plugin", "one", "All done").json(), json!({}));
    holds(stop("plugin", "one", "All done"));

    holds(stop("plugin", "three", "Done"));
    std::thread::sleep(std::time::Duration::from_secs(5));
    holds(stop("", "three", "Done"));
    shell(&project, "grep -r Done .specrun", "").exits(1);
}

#[test]
fn whoever_pinned_is_no_independent_judge() {
    let project = Project::with(&(ANCHOR.to_owned() + &judged("agent", "id: j\nindependent: true")));
    project.ok(&["goal", "set", "a.md", "--as", "agent", "--by", "builder"]);
    project.attest("j", "pass", &["--by", "builder"]).exits(2).says("pinned the goal");
    project.attest("j", "pass", &["--by", "reviewer"]).exits(0);
}

#[test]
fn ten_calls_without_progress_bring_a_reminder() {
    let call = |project: &Project, host: &str| shell(project, &format!("specrun hook progress --agent {host}"), "{}");
    let project = pinned_checks(&["test -f one", "test -f two"]);
    for (host, event) in HOSTS.into_iter().zip(["PostToolUse", "PostToolUse", "AfterTool", ""]) {
        (0..9).for_each(|_| drop(lets_go(call(&project, host))));
        let answer = call(&project, host).exits(0).says(OBJECTIVE).json();
        let text = &answer["hookSpecificOutput"]["additionalContext"];
        let form = match host {
            "cursor" => json!({"additional_context": answer["additional_context"]}),
            _ => json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}),
        };
        assert_eq!(answer, form);
    }
    (0..9).for_each(|_| drop(lets_go(call(&project, "claude"))));
    project.write("one", "").run(&["gate", "--record"]).exits(1);
    (0..10).for_each(|_| drop(lets_go(call(&project, "claude"))));
    call(&project, "claude").says("check-2");
}

#[test]
fn install_adds_working_hooks_once_and_keeps_what_is_there() {
    let hosts = [
        (".claude/settings.json", "CLAUDE.md", "Stop", "PostToolUse", 600),
        (".codex/hooks.json", "AGENTS.md", "Stop", "PostToolUse", 600),
        (".gemini/settings.json", "GEMINI.md", "AfterAgent", "AfterTool", 600_000),
        (".cursor/hooks.json", "AGENTS.md", "stop", "postToolUse", 600),
    ];
    for (host, (file, notes, stop_event, tool_event, timeout)) in HOSTS.into_iter().zip(hosts) {
        let (project, install) = (pinned_checks(&["test -f no"]), ["hook", "install", "--agent", host]);
        for bad in ["{ // mine\n}", "[]", r#"{"hooks": 1}"#] {
            project.write(file, bad).run(&install).exits(2).says("left as it is");
            assert_eq!(project.read(file), bad);
        }
        project.write(file, json!({"mine": 1, "hooks": {stop_event: [{"command": "mine"}]}}).to_string());
        assert_eq!(project.write(notes, "Mine").ok(&install).text.contains("`/hooks`"), host == "codex");
        let once = project.read(file);
        assert_eq!(project.read(notes), "Mine");
        (0..2).for_each(|_| drop(project.ok(&[&install[..], &["--instructions"]].concat())));
        assert_eq!(project.read(file), once);
        assert!(project.read(notes).starts_with("Mine\n\n"));
        assert_eq!(project.read(notes).matches("Never loosen").count(), 1);

        let settings: Value = serde_json::from_str(&once).unwrap();
        let inner = |entry: &Value| if host == "cursor" { entry.clone() } else { entry["hooks"][0].clone() };
        let (hooks, ours) = (&settings["hooks"], inner(&settings["hooks"][stop_event][1]));
        assert_eq!((&settings["mine"], &hooks[stop_event][0]), (&json!(1), &json!({"command": "mine"})));
        assert_eq!((&ours["timeout"], settings["version"] == 1), (&json!(timeout), host == "cursor"));
        let fallback = if host == "gemini" { " || exit 1" } else { "" };
        assert_eq!(inner(&hooks[tool_event][0])["command"], format!("specrun hook progress --agent {host}{fallback}"));
        shell(&project, ours["command"].as_str().unwrap(), "{}").exits(0).says(OBJECTIVE);
    }
}

#[test]
fn install_does_not_round_a_number() {
    let (project, settings) = (Project::new(), "{\n  \"id\": 12345678901234567890123\n}\n");
    project
        .write(".claude/settings.json", settings)
        .run(&["hook", "install", "--agent", "claude"])
        .exits(2)
        .says("too long");
    assert_eq!(project.read(".claude/settings.json"), settings);
}
