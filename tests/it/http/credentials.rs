//! Credentials stay out of reports, and away from other origins.

use super::server::{SESSION, Server, TOKEN};
use crate::kit::{Project, check, fence, sh_with};

const LOGIN: &str = "POST /login\nHTTP 200\n{\"pass\": \"[..pass]\"}\n\n";
const ECHO: &str = "GET /?q=${pass}\nAuthorization: Bearer ${pass}\nHTTP 200\n";
const MULTIPART: &str = "Content-Type: multipart/form-data; boundary=B\n\n\
    --B\nContent-Disposition: form-data; name=\"password\"\n\n${pass}\n--B--";

#[test]
fn no_report_record_or_artifact_holds_one() {
    let server = Server::new();
    let long = fence("sh setup", "export pass=t-01234$(printf 56789%0400d 0)");
    let exported = fence("sh setup", "export pass=t-01234$(printf 56789)");
    let leak = "echo $pass | tee \"$SPECRUN_ARTIFACTS/a.txt\"\nfalse";
    for spec in [
        server.http(&format!("{LOGIN}{ECHO}{{\"method\": \"PUT\"}}")),
        server.http(&format!("{LOGIN}{ECHO}\ntext")),
        server.http(&format!("{}{ECHO}", LOGIN.replace("200", "201"))),
        server.http(&format!("{}{ECHO}", LOGIN.replace("200", "200\nSet-Cookie: sid=other"))),
        server.block("setup shared", LOGIN) + &server.http("GET /\nHTTP 500") + &server.http(ECHO),
        server.http(LOGIN) + &sh_with("continues", leak) + &server.block("criterion continues", ECHO),
        server.http(&format!("GET /\nX-Api-Key: {TOKEN}\nHTTP 500")),
        server.http(&format!("@key = {TOKEN}\nGET /\nAuthorization: Bearer {{{{key}}}}\nHTTP 500")),
        server.http(&format!("GET {}/\nHTTP 500", server.url.replace("//", &format!("//ada:{TOKEN}@")))),
        server.block("setup", &format!("GET /\nX-Api-Key: {TOKEN}\nHTTP 200")) + &server.http("GET /\nHTTP 500"),
        exported.clone() + &server.http("POST /\n\nuser[password]=${pass}\n\nHTTP 200\n{\"body\": \"\"}"),
        exported + &server.http(&format!("POST /\n{MULTIPART}\n\nHTTP 200\n{{\"body\": \"\"}}")),
        long + &server.http(&format!("{ECHO}{{\"headers\": {{\"authorization\": \"x\"}}}}")),
    ] {
        let project = Project::with(&spec);
        let formats = ["human", "json", "junit", "markdown", "html"];
        let mut texts = formats.map(|format| project.run(&["a.md", "--format", format]).exits(1).text).to_vec();
        project.run(&["a.md", "--record"]).exits(1);
        project.run(&["goal", "set", "a.md"]);
        project.run(&["a.md", "--update"]);
        texts.extend(Some(project.read("a.md")).filter(|_| !spec.contains(TOKEN)));
        let kept = ignore::WalkBuilder::new(project.root.join(".specrun")).standard_filters(false).build();
        texts.extend(kept.flatten().filter_map(|entry| std::fs::read_to_string(entry.path()).ok()));
        for text in texts {
            assert!(!text.contains(TOKEN) && !text.contains(SESSION), "{spec}\n{text}");
        }
    }
}

#[test]
fn a_diff_shows_neither_the_old_one_nor_the_new() {
    let spec = |token: &str| fence("http criterion", &format!("GET /\nAuthorization: Bearer {token}\nHTTP 200"));
    let project = Project::with(&spec(TOKEN));
    let git = |words: &[&str]| assert!(project.command("git", words).output().unwrap().status.success());
    git(&["init", "-qb", "main"]);
    git(&["add", "."]);
    git(&["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "a"]);
    git(&["checkout", "-qb", "work"]);
    project.write("a.md", spec(SESSION));
    for format in ["human", "json"] {
        let text = project.run(&["diff", "--base", "main", "--format", format]).exits(1).text;
        assert!(!text.contains(TOKEN) && !text.contains(SESSION), "{text}");
    }
}

#[test]
fn a_login_in_a_url_or_in_plain_words_is_encoded_and_masked() {
    let server = Server::new();
    let sent = "HTTP 200\n{\"headers\": {\"authorization\": \"Basic YWRhOnAgc3M=\"}}";
    let in_url = format!("GET {}/", server.url.replace("//", "//ada:p%20ss@"));
    for request in [&in_url, "GET /\nAuthorization: Basic ada:p ss"] {
        check(&[(server.http(&format!("{request}\n{sent}")), "passed")]);
        let ran = Project::with(&server.http(&format!("{request}\nHTTP 500"))).run(&["a.md"]).says("Basic ***");
        assert!(!ran.text.contains("YWRh") && !ran.text.contains("ada:"), "{}", ran.text);
    }
}

#[test]
fn none_follows_a_redirect_to_another_origin() {
    let (server, other) = (Server::new(), Server::new());
    let follow = |rest: String| server.block("criterion follow", &format!("{LOGIN}{rest}"));
    let headers = "authorization: Bearer ${pass}\nX-Api-Key: k\nX-Copy: ${pass}\nCookie: own=1\nX-Plain: yes";
    let absent =
        ["authorization", "x-api-key", "x-copy", "cookie"].map(|name| format!("\"{name}\": {{\"[absent]\": true}}"));
    let bare = format!("HTTP 200\n{{\"headers\": {{\"x-plain\": \"yes\", {}}}}}", absent.join(", "));
    check(&[
        (follow(format!("GET /302?{}/\n{headers}\n{bare}", other.url)), "passed"),
        (follow(format!("GET /302?/\n{headers}\n{bare}")), "failed"),
        (follow("GET /302?/me\nCookie:\nAuthorization: Bearer ${pass}\nHTTP 200".to_owned()), "passed"),
        (follow(format!("POST /307?{}/\n{{\"password\": \"sesame\"}}\nHTTP 200", other.url)), "error"),
    ]);
}
