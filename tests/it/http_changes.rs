//! `--update`, `prove` and `diff` on `http` blocks.

use crate::kit::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

/// The URL of a server that answers the request for `/N` with the body at that place, and `/echo` with its own.
fn serve(bodies: &[&str]) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let bodies: Vec<String> = bodies.iter().map(|body| (*body).to_owned()).collect();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head: Vec<String> =
                (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let length =
                head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
            let mut sent = String::new();
            reader.take(length.unwrap_or(0)).read_to_string(&mut sent).unwrap();
            let place = head[0].split([' ', '/']).nth(2).and_then(|place| place.parse::<usize>().ok());
            let body = place.map_or(&sent, |place| &bodies[place]);
            let head = "HTTP/1.1 200 OK\r\nConnection: close\r\nSet-Cookie: sid=c00k1e-0123456";
            write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        }
    });
    url
}

fn http(keys: &str, body: &str) -> String {
    fence(format!("http criterion {keys}").trim_end(), body)
}

fn project(bodies: &[&str], spec: &str) -> Project {
    let project = Project::with(spec);
    project.write("specrun.yaml", format!("defaults: {{ url: '{}' }}", serve(bodies)));
    project
}

#[track_caller]
fn updates(bodies: &[&str], old: &str, new: &str) {
    let project = project(bodies, old);
    project.ok(&["--update"]);
    assert_eq!(project.read("a.md"), new);
    project.ok(&[]);
}

fn expecting(body: &str) -> String {
    http("", &format!("GET /0\n\nHTTP 200\n{body}"))
}

#[test]
fn update_writes_the_body_and_keeps_what_matches() {
    for (actual, old, new) in [
        (r#"{"id":7,"a":"x","b":1}"#, r#"{"id": [..id], "a": "y"}"#, r#"{"id": [..id], "a": "x", "b": 1}"#),
        (r#"{"a":5,"b":5}"#, r#"{"a": {"[min]": 1}, "b": {"[max]": 1}, "c": 1}"#, r#"{"a": {"[min]": 1}, "b": 5}"#),
        (r#"{"a":2}"#, r#"{"a": 1, "b": {"[absent]": true}}"#, r#"{"a": 2, "b": {"[absent]": true}}"#),
        ("[1,2,3]", r#"{"[length]": 2, "[contains]": [1]}"#, r#"{"[length]": 3, "[contains]": [1]}"#),
        (r#"["new","n-1"]"#, r#"["n-[..]"]"#, r#"["new", "n-[..]"]"#),
        (r#"{"a":2}"#, "{\n  \"a\": 1\n}\n# why", "{\n  \"a\": 2\n}\n# why"),
        (
            r#"["[..]","${A}",0.10000000000000000001]"#,
            "[]",
            r#"["\\[\\.\\.\\] (re)", "\\$\\{A\\} (re)", 0.10000000000000000001]"#,
        ),
        (r#"{"[min]":1,"a":2}"#, r#"{"a": 1}"#, r#"{"a": 2}"#),
        (r#"{"a":2,"token":"t","b":"c00k1e-0123456"}"#, r#"{"a": 1}"#, r#"{"a": 2, "token": [..], "b": [..]}"#),
        ("id 7\nnew\n", "\nid [..]\nold", "\nid [..]\nnew"),
        ("Note: gone", "{}", "\nNote: gone"),
        ("[1]", "\nold", "\n[1]"),
        ("\n# a\n\nGET /b\nHTTP 404", "\nold", "\n() (re)\n(# a) (re)\n\n(GET /b) (re)\n(HTTP 404) (re)"),
        ("{oops", "\nold", "\n(\\{oops) (re)"),
    ] {
        updates(&[actual], &expecting(old), &expecting(new));
    }
}

#[test]
fn update_goes_on_with_what_a_mended_response_captured() {
    let spec = |first: &str, second: &str| {
        let block = format!(
            "GET /0\n\nHTTP 200\n{{\"id\": [..id], \"a\": {first}}}\n\n### next\nGET /${{id}}\n\nHTTP 200\n[{second}]"
        );
        http("", &block) + &http("continues", &format!("GET /${{id}}\n\nHTTP 200\n[{second}]"))
    };
    updates(&[r#"{"id":1,"a":2}"#, "[3]"], &spec("0", "0"), &spec("2", "3"));
}

#[test]
fn update_keeps_the_layout_of_the_file() {
    let indented = |prefix: &str, text: &str| {
        text.lines().map(|line| format!("{}\n", (prefix.to_owned() + line).trim_end())).collect::<String>()
    };
    let layouts: [&dyn Fn(String) -> String; 4] = [
        &|block| format!("\u{feff}# A\n\n{block}").replace('\n', "\r\n"),
        &|block| format!("1. An item\n\n{}", indented("   ", &block)),
        &|block| indented("> ", &block).replace('\n', "\r\n"),
        &|block| block.replace("```http criterion", "<!-- specrun: criterion -->\n```http"),
    ];
    for layout in layouts {
        let [old, new] = ["{\n\"a\": 1}", "{\n  \"a\": 2,\n  \"b\": []\n}"].map(|body| layout(expecting(body)));
        updates(&[r#"{"a":2,"b":[]}"#], &old, &new);
        updates(&["one\n\n  two"], &old, &layout(expecting("\none\n\n  two")));
    }
    updates(&["```"], &expecting("\nold"), "````http criterion\nGET /0\n\nHTTP 200\n\n```\n````\n\n");
}

#[test]
fn update_records_no_status_no_credential_and_no_empty_body() {
    for (actual, spec, why) in [
        ("[2]", http("", "GET /0\n\nHTTP 201\n[1]"), "status 200"),
        ("[2]", expecting("X-A: b\n[1]"), "no header"),
        ("[2]", expecting("[1]\n\nGET /0\n\nHTTP 404"), "more than output is wrong"),
        ("[2]", fence("http setup", "GET /0\n\nHTTP 200\n[1]") + &expecting("[2]"), "setup"),
        (
            "[2]",
            "| n |\n|---|\n| 1 |\n\n".to_owned() + &http("cases=table", "GET /0\n\nHTTP 200\n[${n}]"),
            "expected 1",
        ),
        ("", expecting("[1]"), "the body is empty"),
        ("{}", expecting(r#"{"id": [..id]}"#), "nothing for `[..id]` to capture"),
        (r#"{"a":1}"#, expecting(r#"{"a": {"[absent]": true}}"#), "must be absent"),
        (r#"{"token":"abc"}"#, expecting(r#"{"token": "old"}"#), "may be a credential"),
        ("[x] c00k1e-0123456 [..]", expecting("\nold"), "holds a credential"),
        (
            "",
            http("", "POST /echo\nAuthorization: Bearer k-0123456789\n\nk-0123456789\n\nHTTP 200\n\nold"),
            "holds a credential",
        ),
    ] {
        let project = project(&[actual], &spec);
        project.run(&["--update"]).exits(1).says(why);
        assert_eq!(project.read("a.md"), spec);
    }
}

#[test]
#[ignore = "needs git"]
fn prove_answers_the_criterion_itself_and_lets_what_comes_before_it_through() {
    let blocks = [
        fence("http setup", "GET /0\n\nHTTP 200\n[[..one]]"),
        expecting("[${one}]"),
        http("continues", "GET /0\n\nHTTP 200"),
        http("continues eventually=100s", "GET /0\n\nHTTP 200\n[1]"),
        http("", "GET /0\n\nHTTP 5xx"),
        http("level=pitfall", "GET /0\n\nHTTP 200"),
        http("level=pitfall", "GET /0\n\nHTTP 500"),
        expecting("[1]\n\nGET /${typo}\n\nHTTP 200"),
    ];
    let proofs = project(&["[1]"], &blocks.concat()).json(&["prove"]).exits(1).each("proof");
    assert_eq!(proofs, ["proven", "vacuous", "proven", "vacuous", "proven", "vacuous", "broken"]);
}

#[test]
#[ignore = "needs git"]
fn an_edit_of_a_file_that_is_sent_needs_a_person() {
    let project = project(&[], &http("", "POST /echo\n\n< bad.json\n\nHTTP 400"));
    project.write("bad.json", "{}").commit("old");
    assert_eq!(project.worst(&["--base", "main"]), "none");
    assert_eq!(project.write("bad.json", "{").worst(&["--base", "main"]), "changed");
}
