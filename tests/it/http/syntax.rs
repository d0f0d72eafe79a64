//! What a block may look like.

use super::server::Server;
use crate::kit::{Project, check, fence};

#[test]
fn a_malformed_block_is_invalid_at_its_line() {
    for (body, line, words) in [
        ("GET /a", 2, "no expected response"),
        ("GET /a\n\nGET /b\n\nHTTP 200", 2, "no expected response"),
        ("POST /a\n{}\n###\nGET /b\nHTTP 200", 2, "no expected response"),
        ("HTTP 200", 2, "has no request"),
        ("GET /a\nHTTP 200\n\nGET b\n\nHTTP 200", 7, "has no request"),
        ("fetch it\nHTTP 200", 2, "no request"),
        ("GET /a\n\nHTTP OK", 4, "`OK` is no status"),
        ("GET /a\n\nHTTP xxx", 4, "`xxx` is no status"),
        ("GET /a\n\nHTTP 200 {\"a\": 2}", 4, "would not be checked"),
        ("GET /a\n\nHTTP 200 or 404", 4, "would not be checked"),
        ("GET /a\n\nAccept: text\n\nHTTP 200", 4, "sent as a body"),
        ("GET /a\nAccept text\n\nHTTP 200", 3, "no header"),
        ("GET /a\nHTTP 200\nhello", 4, "no header"),
        ("POST /a\n{\n\"a\": 1,\n}\nHTTP 200", 5, "not JSON"),
        ("GET /a\nHTTP 200\n{\n\"a\": nil}", 5, "not JSON"),
        ("GET /a\nHTTP 200\n{\"[size]\": 1}", 4, "no operator"),
        ("GET /a\nHTTP 200\n\n( (re)", 5, "no regular expression"),
        ("GET /{{$guid}}\nHTTP 200", 2, "not defined"),
        ("POST /a\nContent-Type: multipart/form-data\n\n--B\n\nHTTP 200", 5, "no boundary"),
    ] {
        let ran = Project::with(&fence("http criterion", body)).json(&["a.md"]).exits(2).says(words);
        assert_eq!(
            (ran.diagnostics("error"), ran.field("diagnostics", "line")),
            (vec!["http".to_owned()], vec![line.to_string()]),
            "{body}"
        );
    }
    let doubling = format!("@a = x\n{}GET /\nHTTP 200", "@a = {{a}}{{a}}\n".repeat(60));
    check(&[
        (fence("http criterion", &doubling), "invalid: http"),
        (fence("http criterion", "# nothing"), "invalid: empty-body"),
        (fence("sh criterion follow", "true"), "invalid: misplaced-key"),
    ]);
}

#[test]
fn other_tools_fences_stay_prose() {
    let prose = fence("http", "GET /") + &fence("http url=x follow", "GET /") + &fence("js eventually", "x");
    check(&[(prose + &fence("sh criterion", "test -d ."), "passed")]);
}

#[test]
fn a_pasted_file_runs_however_it_was_saved() {
    let server = Server::new();
    let pasted = format!(
        "@base = {}\n\n### Add\n# @name add\npost {{{{base}}}}/a HTTP/1.1\n  ?x=1\n  # &no=1\n  &y=2\nContent-Length: 99\n// remark\n\n\
         {{\"t\": \"{{{{keep}}}}\"}}\n\n# then\nHTTP/1.1 200 OK \n{{\"target\": \"/a?x=1&y=2\", \"body\": \"{{\\\"t\\\": \\\"{{{{keep}}}}\\\"}}\"}}\n\
         # done\n\n###\n\n{{{{base}}}}/empty\n\nHTTP 2XX\n\n###",
        server.url
    );
    let spec = fence("http criterion", &pasted);
    check(&[
        (format!("\u{feff}{}", spec.replace('\n', "\r\n")), "passed"),
        (spec.replace("y=2\",", "y=3\","), "failed"),
        (spec, "passed"),
    ]);
}

#[test]
fn an_expected_line_is_not_taken_for_a_comment() {
    let server = Server::new();
    let page = |body: &str| server.http(&format!("GET /page\n\nHTTP 200\n\n{body}"));
    check(&[
        (page("# Notes\n...\n\n# next\nGET /empty\nHTTP 204"), "passed"),
        (page("# Other\n\nGET /empty\nHTTP 204"), "failed"),
        (page("### Other"), "failed"),
        (page("...\n# Other"), "failed"),
    ]);
}
