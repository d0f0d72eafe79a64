//! What is sent, and how a response is compared.

use super::server::Server;
use crate::kit::{Project, check, fence};
use serde_json::json;

#[test]
fn a_value_is_escaped_for_its_place() {
    let server = Server::new();
    let setup = fence("sh setup", r#"export v='a&"b" /<#' n=17 up=.. lines=$'x\r\n--B'"#);
    let sends = |request: &str, field: &str, sent: &str| {
        (setup.clone() + &server.http(&format!("{request}\n\nHTTP 200\n{}", json!({field: sent}))), "passed")
    };
    let refused = |request: &str| (setup.clone() + &server.http(&format!("{request}\n\nHTTP 200")), "error");
    let parts = "POST /\nContent-Type: multipart/form-data; boundary=B\n\n--B\n";
    check(&[
        sends("GET /${v}?q=${v}", "target", "/a%26%22b%22%20%2F%3C%23?q=a%26%22b%22%20%2F%3C%23"),
        sends("POST /\n[\"\\\"${v}\", ${v}, ${n}]", "body", r#"["\"a&\"b\" /<#", "a&\"b\" /<#", 17]"#),
        sends("POST /\n\na=${v}\n&b=é f", "body", "a=a%26%22b%22%20%2F%3C%23&b=%C3%A9%20f"),
        sends("PUT /\nContent-Type: text/xml\n\n<a>${v}</a>", "body", "<a>a&amp;&quot;b&quot; /&lt;#</a>"),
        sends(
            &format!("{parts}A: \"${{v}}\"\n\n${{n}}\n--B--"),
            "body",
            "--B\r\nA: \"a&%22b%22 /<#\"\r\n\r\n17\r\n--B--\r\n",
        ),
        refused(&format!("{parts}\n${{lines}}\n--B--")),
        refused("GET /a/${up}/b"),
        refused("GET /\nA: ${lines}"),
        refused("POST /\n\n${unknown}"),
    ]);
}

#[test]
fn any_method_may_have_a_body_or_none() {
    let server = Server::new();
    let mut block = String::new();
    for method in ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PURGE"] {
        block += &format!("{method} /\n\nhi\n\nHTTP 200\n{}\n\n", json!({"method": method, "body": "hi"}));
        block +=
            &format!("{method} /\nHTTP 200\n{}\n\n", json!({"headers": {"transfer-encoding": {"[absent]": true}}}));
    }
    check(&[(server.http(&block), "passed")]);
}

#[test]
fn a_file_is_sent_as_it_is() {
    let server = Server::new();
    let file = fence("text fixture=a.json", "$x");
    let expected = json!({"body": "$x\n", "headers": {"content-type": "application/json"}});
    check(&[
        (file + &server.http(&format!("POST /\n\n< a.json\n\nHTTP 200\n{expected}")), "passed"),
        (server.http("POST /\n\n< none.json\n\nHTTP 200"), "error"),
        (server.http("POST /\n\n< .\n\nHTTP 200"), "error"),
    ]);
}

#[test]
fn headers_and_bodies_are_compared_as_http_means_them() {
    let server = Server::new();
    let cases = [
        ("GET /page\nHTTP 200\nvary: B\nVARY: A, B\nServer: [absent]", "passed"),
        ("GET /page\nHTTP 200\nVary: C", "failed"),
        ("GET /page\nHTTP 200\nVary: [absent]", "failed"),
        ("GET /page\nHTTP 200\nVary:", "failed"),
        ("GET /page\nHTTP 200\nServer: [..]", "failed"),
        ("GET /page\nHTTP 200\nContent-Type: text/html", "failed"),
        ("GET /page\nHTTP 3xx", "failed"),
        ("GET /page\nHTTP 200\n{}", "failed"),
        ("GET /page\nHTTP 200\nVary: [..v]\n\n...\nid: [..v]\n...", "failed"),
        ("GET /login\nHTTP 200\nSet-Cookie: theme=[..]HttpOnly", "failed"),
        ("GET /page\nHTTP 200\n\n...\nid: [..n]\n...\n\nGET /${n}\nHTTP 200\n{\"target\": \"/9\"}", "passed"),
        ("GET /302?/a%20b\nHTTP 302\nLocation: [..to]\n\nGET ${to}\nHTTP 200\n{\"target\": \"/a%20b\"}", "passed"),
        ("GET /packed\nHTTP 200\nContent-Encoding: gzip\n\nthé", "passed"),
        ("GET /latin\nHTTP 200\n\nthé", "passed"),
        ("GET /chunks\nHTTP 200\n\nab", "passed"),
        ("GET /early\nHTTP 200\n\nlate", "passed"),
        ("HEAD /packed\nHTTP 200\nContent-Length: 9\n\nGET /empty\nHTTP 204\n\nGET /me\nHTTP 401", "passed"),
        ("GET /empty\nHTTP 204\n{}", "failed"),
        ("GET /empty\nHTTP 204\n\ntext", "failed"),
    ];
    check(&cases.map(|(body, status)| (server.http(body), status)));
}

#[test]
fn a_relative_target_needs_one_place_to_start_at() {
    let server = Server::new();
    let under_path =
        fence(&format!("http criterion url={}/v2/", server.url), "GET /a\nHTTP 200\n{\"target\": \"/v2/a\"}");
    check(&[(under_path, "passed")]);
    let block = fence("http criterion", "GET /\nHTTP 200");
    Project::with(&block).run(&["a.md"]).exits(1).says("no service is running");
    let two = fence("sh service name=a", "exec sleep 30") + &fence("sh service name=b", "exec sleep 30");
    Project::with(&(two + &block)).run(&["a.md"]).exits(1).says("several services");
}

#[test]
fn the_cache_sees_a_file_that_is_sent_and_trusts_no_outside_server() {
    let server = Server::new();
    let block = server.block("criterion inputs=in.txt", "POST /\n\n< body.txt\n\nHTTP 200\n{\"body\": \"one\"}");
    let project = Project::with(&block);
    project.write("in.txt", "").write("body.txt", "one").ok(&["a.md", "--cache"]);
    assert!(!project.ok(&["a.md", "--cache"]).text.contains("cached"));
    project.write("a.md", fence("sh service", "exec sleep 30") + &block).ok(&["a.md", "--cache"]);
    project.ok(&["a.md", "--cache"]).says("cached");
    project.write("body.txt", "two").run(&["a.md", "--cache"]).exits(1);
}
