//! The hooks, the MCP server and the plugins in the real Claude Code, Codex and Gemini CLI, with a script for a model.

mod trial;

use serde_json::{Value, json};
use trial::{Host, OBJECTIVE, Session, Trial, call};

const TOOLS: [&str; 7] = ["list_criteria", "run_criteria", "report_criteria", "lint", "gate", "mark_done", "goal"];

/// The model claims to be done, and is sent back. It asks the gate, idles until it is reminded, and does the work.
/// `prefix` is what the host puts before the name of each of our tools.
fn is_held_until_the_work_is_done(trial: &Trial, prefix: &str) {
    let mut replies = vec![json!("It is done."), call(&format!("{prefix}gate"), json!({}))];
    replies.extend((2..=10).map(|number| trial.host.shell(&format!("echo {number}"))));
    replies.extend([trial.host.shell("echo 108 > total.txt"), json!("Now it is done.")]);
    let session = trial.pin().work(&replies).takes_turns(replies.len());

    assert_eq!(session.first_told(&format!("The pinned goal is not met yet: {OBJECTIVE}")), Some(1));
    assert_eq!(session.first_told("- 108\\n  + 100"), Some(1));
    // Gemini CLI gives the model the text of a result, and the others give it the structured content.
    let verdict = if trial.host == Host::Gemini { "REVISE  score" } else { r#"\"verdict\":\"revise\""# };
    assert_eq!(session.first_told(verdict), Some(2));
    assert_eq!(session.first_told("Ten tool calls have brought no criterion to pass"), Some(11));
    assert_eq!((trial.project.read("total.txt").as_str(), trial.goal()), ("108\n", Value::Null));
    offers_our_tools(&session, prefix);
}

fn offers_our_tools(session: &Session, prefix: &str) {
    // Codex lists them under a namespace, by their own names.
    let (tools, prefix) = (session.requests[0]["tools"].to_string(), prefix.rsplit('.').next().unwrap());
    for tool in TOOLS {
        assert!(tools.contains(&format!(r#""name":"{prefix}{tool}""#)), "no {tool} in {tools}");
    }
    assert!(!session.ran.text.contains("in schema"), "{}", session.ran.text);
}

/// The model would do the work if it were sent back.
#[track_caller]
fn stops_with_the_work_undone(trial: &Trial, line: &str) -> Session {
    let session = trial.run(line, &[json!("It is done."), trial.host.shell("echo 108 > total.txt")]).takes_turns(1);
    assert_eq!(trial.project.read("total.txt"), "100\n");
    session
}

fn needs_both_a_hook_and_a_goal(host: Host) {
    stops_with_the_work_undone(Trial::new(host).pin(), host.session());

    let trial = Trial::new(host);
    let session = stops_with_the_work_undone(trial.install_hooks(), host.session());
    assert!(!trial.project.has(".specrun") && !session.ran.text.contains("specrun:"), "{}", session.ran.text);
}

/// A model that never does the work is sent back five times, however many copies of the hooks there are.
fn gives_up_after_five_attempts(trial: &Trial) {
    let replies: Vec<_> = (1..=6).map(|number| json!(format!("Claim {number}."))).collect();
    trial.pin().work(&replies).takes_turns(6);
    assert_eq!(trial.goal()["attempts"], 6);
}

#[test]
#[ignore = "needs claude, git, python3 and a network namespace"]
fn claude_code_obeys_the_hooks_and_calls_the_tools() {
    let trial = Trial::new(Host::Claude);
    trial.project.write(".mcp.json", r#"{"mcpServers": {"specrun": {"command": "specrun", "args": ["mcp"]}}}"#);
    is_held_until_the_work_is_done(trial.install_hooks(), "mcp__specrun__");
    needs_both_a_hook_and_a_goal(Host::Claude);
}

#[test]
#[ignore = "needs codex, git, python3 and a network namespace"]
fn codex_obeys_the_hooks_and_calls_the_tools() {
    let trial = Trial::new(Host::Codex);
    let server =
        "[mcp_servers.specrun]\ncommand = 'specrun'\nargs = ['mcp']\ndefault_tools_approval_mode = 'approve'\n";
    trial.project.write(".codex/config.toml", server);
    is_held_until_the_work_is_done(trial.install_hooks(), "mcp__specrun.");
    needs_both_a_hook_and_a_goal(Host::Codex);
}

#[test]
#[ignore = "needs gemini, git, python3 and a network namespace"]
fn gemini_cli_obeys_the_hooks_and_calls_the_tools() {
    let trial = Trial::new(Host::Gemini);
    let server = r#"{"mcpServers": {"specrun": {"command": "specrun", "args": ["mcp"]}}}"#;
    trial.project.write(".gemini/settings.json", server);
    is_held_until_the_work_is_done(trial.install_hooks(), "mcp_specrun_");
    needs_both_a_hook_and_a_goal(Host::Gemini);
}

#[test]
#[ignore = "needs claude, git, python3 and a network namespace"]
fn claude_code_installs_the_plugin_and_obeys_it() {
    let (trial, prefix) = (Trial::new(Host::Claude), "mcp__plugin_specrun_specrun__");
    let install = r#"claude plugin validate "$CHECKOUT"; claude plugin validate "$CHECKOUT/packaging/claude"
        claude plugin marketplace add "$CHECKOUT"; claude plugin install specrun@specrun"#;
    trial.run(install, &[]);
    let session = trial.work(&[call("Skill", json!({"skill": "specrun:write-criteria"}))]).takes_turns(2);
    assert_eq!(session.first_told("# Write criteria that can fail"), Some(1));
    assert!(!trial.project.has(".specrun"));
    is_held_until_the_work_is_done(&trial, prefix);

    // With the project's hooks as well, each tool call and each stop still counts once.
    trial.project.write("total.txt", "100\n");
    is_held_until_the_work_is_done(trial.install_hooks(), prefix);
    trial.project.write("total.txt", "100\n");
    gives_up_after_five_attempts(&trial);
}

#[test]
#[ignore = "needs gemini, git, python3 and a network namespace"]
fn gemini_cli_installs_the_extension_and_obeys_it() {
    let trial = Trial::new(Host::Gemini);
    let install = r#"gemini extensions validate "$CHECKOUT/packaging/gemini"
        GEMINI_CLI_TRUST_WORKSPACE=true gemini extensions install --consent "$CHECKOUT/packaging/gemini""#;
    trial.run(install, &[]);
    let session = trial.work(&[call("activate_skill", json!({"name": "write-criteria"}))]).takes_turns(2);
    assert_eq!(session.first_told("# Write criteria that can fail"), Some(1));
    assert!(!trial.project.has(".specrun"));
    is_held_until_the_work_is_done(&trial, "mcp_specrun_");

    trial.project.write("total.txt", "100\n");
    gives_up_after_five_attempts(trial.install_hooks());
}

#[test]
#[ignore = "needs codex, gemini, git, python3 and a network namespace"]
fn a_hook_that_is_not_trusted_holds_nobody() {
    let gemini = "gemini --skip-trust --model gemini-2.5-pro --yolo -p Work";
    for (host, line) in [(Host::Codex, "codex exec --trust --sandbox workspace-write Work"), (Host::Gemini, gemini)] {
        stops_with_the_work_undone(Trial::new(host).install_hooks().pin(), line);
    }
}

#[test]
#[ignore = "needs claude, codex, gemini, git, python3 and a network namespace"]
fn a_host_that_cannot_find_specrun_stops() {
    // Claude Code reports it only in the stream of events.
    let claude = " --output-format stream-json --verbose";
    for (host, flags, warning) in [
        (Host::Claude, claude, "stop-hook-error"),
        (Host::Codex, "", "hook: Stop Failed"),
        (Host::Gemini, "", "specrun: command not found"),
    ] {
        let trial = Trial { has_specrun: false, ..Trial::new(host) };
        stops_with_the_work_undone(trial.install_hooks().pin(), &format!("{}{flags}", host.session()))
            .ran
            .says(warning);
    }
}
