//! Cookies, redirects, setups and chains.

use super::server::{Server, TOKEN};
use crate::kit::{Project, check, fence, sh, sh_with};
use serde_json::json;

const LOGIN: &str = "POST /login\nHTTP 200\n{\"pass\": \"[..pass]\", \"id\": [..id]}\n\n";
const KNOWN: &str = "GET /me\nHTTP 200\n\n";

#[test]
fn cookies_follow_their_rules() {
    let server = Server::new();
    let after = |cookies: &[&str], request: &str, sent: Option<&str>| {
        let sets: String = cookies.iter().map(|cookie| format!("GET /cookie?{cookie}\nHTTP 200\n\n")).collect();
        let expected = json!({"headers": {"cookie": sent.map_or(json!({"[absent]": true}), Into::into)}});
        (server.http(&format!("{sets}{request}\nHTTP 200\n{expected}")), "passed")
    };
    check(&[
        after(&["a=1", "b=2;Path=/x", "c=3;Path=/y"], "GET /x/z", Some("b=2; a=1")),
        after(&["a=1", "a=2;Secure"], "GET /", Some("a=2")),
        after(&["a=1", "a=1;Max-Age=0"], "GET /", None),
        after(&["a=1", "a=;Expires=Thu,+01+Jan+1970+00:00:00+GMT"], "GET /", None),
        after(&["a=1;Domain=other.test"], "GET /", None),
        after(&["a=1", "b=2"], "GET /\nCookie: a=9", Some("a=9; b=2")),
        after(&["a=1"], "GET /\nCookie:", None),
    ]);
}

#[test]
fn a_redirect_changes_the_method_as_its_status_says() {
    let server = Server::new();
    let leads = |request: &str, method: &str, target: &str, body: &str| {
        let expected = json!({"method": method, "target": target, "body": body});
        (server.block("criterion follow", &format!("{request}\n\nhi\n\nHTTP 200\n{expected}")), "passed")
    };
    check(&[
        leads("POST /301?/x", "GET", "/x", ""),
        leads("PUT /302?/x", "PUT", "/x", "hi"),
        leads("PUT /303?/x", "GET", "/x", ""),
        leads("POST /307?/x", "POST", "/x", "hi"),
        leads("POST /308?/x", "POST", "/x", "hi"),
        leads("POST /a/302?b", "GET", "/a/b", ""),
        (server.http("GET /302?/x\nHTTP 200"), "failed"),
        (server.block("criterion follow", "GET /302?ftp://127.0.0.1/\nHTTP 200"), "error"),
    ]);
}

#[test]
fn eventually_repeats_only_the_last_request() {
    let done = "GET /job\nHTTP 200\n\ndone\n\n";
    check(&[
        (Server::new().block("criterion eventually=60s", done), "passed"),
        (Server::new().block("criterion eventually=60s", &format!("{done}GET /\nHTTP 200")), "failed"),
        (Server::new().block("criterion eventually=200ms", "GET /me\nHTTP 200"), "failed"),
    ]);
}

#[test]
fn a_setup_hands_on_its_cookies_and_captures() {
    let server = Server::new();
    let (setup, shared) = (server.block("setup", LOGIN), server.block("setup shared", LOGIN));
    let (before, after) = (fence("sh setup", "kept=1; export to=/login"), fence("sh setup", "twice=$id$id"));
    let between = before + &server.block("setup", &LOGIN.replace("/login", "${to}")) + &after;
    let logout = "GET /cookie?sid=;Max-Age=0\nHTTP 200\n\nGET /me\nHTTP 401";
    check(&[
        (setup.clone() + &server.http(KNOWN) + &sh(&format!("test $pass = {TOKEN}")), "passed passed"),
        (setup.clone() + &fence("console criterion tty", "$ test -t 1 && echo $id\n17"), "passed"),
        (setup.clone() + &fence("yaml criterion", "run: cat; exit 3\nstdin: x\nstdout: x\nexit: 3"), "passed"),
        (setup + &sh("false\ntrue"), "failed"),
        (between + &sh("test $kept$twice = 11717"), "passed"),
        (shared + &server.http(logout) + &server.http(KNOWN) + &sh("test $id = 17"), "passed passed passed"),
        (server.block("setup", KNOWN) + &sh("test -d ."), "error"),
    ]);
}

#[test]
fn a_chain_carries_values_both_ways() {
    let server = Server::new();
    let next = server.block("criterion continues", &format!("{KNOWN}GET /${{id}}\nHTTP 200\n{{\"target\": \"/18\"}}"));
    let spec = server.http(LOGIN) + &sh_with("continues", "test $id = 17\nexport id=18") + &next + &server.http(KNOWN);
    check(&[(spec, "passed passed passed failed")]);
}

#[test]
fn a_service_has_a_log_file_if_the_spec_names_it() {
    let service = |keys: &str| fence(&format!("sh service ready-log=up {keys}"), "echo up >&2\nexec sleep 30");
    check(&[
        (service("") + &sh("grep -q up \"$SPECRUN_LOG\"") + &sh("grep -q down \"$SPECRUN_LOG\""), "passed failed"),
        (service("shared name=web") + &sh("grep -q up \"$WEB_LOG\""), "passed"),
        (service("") + &sh("specrun_restart\ntest $(grep -c up \"$SPECRUN_LOG\") = 2"), "passed"),
        (service("name=web") + &sh("WEB_LOG=debug true\ntest -z \"$(env | grep ^WEB_L)\""), "passed"),
    ]);
    Project::with(&(service("") + &sh("test ! -s \"$SPECRUN_LOG\""))).run(&["a.md"]).exits(1).says("│ up");
}
