//! Connections, their limits, and TLS.

use super::server::Server;
use crate::kit::{Project, check, fence};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

#[test]
fn a_bad_server_ends_the_criterion_with_the_cause() {
    let server = Server::new();
    for (keys, path, status, words) in [
        ("", "endless", "error", "larger than 64 MiB"),
        ("", "bomb", "error", "larger than 64 MiB"),
        ("", "tall", "error", "larger than 64 KiB"),
        ("", "cut", "error", "closed the connection"),
        ("", "garbled", "error", "not valid gzip"),
        ("", "nonsense", "error", "not valid HTTP"),
        ("follow", "loop", "error", "as in a loop"),
        ("timeout=300ms", "silent", "failed", "timed out"),
        ("timeout=300ms", "open", "failed", "timed out"),
        ("", "silent", "failed", "did not answer within 15s"),
    ] {
        let spec = server.block(&format!("criterion {keys}"), &format!("GET /{path}\nHTTP 200"));
        assert_eq!(Project::with(&spec).json(&["a.md"]).says(words).each("status"), [status], "{path}");
    }
}

#[test]
fn a_block_keeps_its_connection_and_outlives_a_closed_one() {
    let server = Server::new();
    check(&[(server.http(&"GET /\nHTTP 200\n{\"method\": \"GET\"}\n\n".repeat(1000)), "passed")]);
    assert_eq!(server.connections.load(SeqCst), 1);
    check(&[(server.http(&"GET /last\nHTTP 200\n\n".repeat(200)), "passed")]);
}

#[test]
fn only_other_hosts_go_through_the_proxy() {
    let (server, proxy) = (Server::new(), Server::new());
    let setup = fence("sh setup", &format!("export http_proxy={} no_proxy= NO_PROXY=", proxy.url));
    check(&[(setup.clone() + &server.http("GET /me\nHTTP 401"), "passed")]);
    assert_eq!(proxy.connections.load(SeqCst), 0);
    check(&[(
        setup + &server.http("GET http://shop.invalid/a\nHTTP 200\n{\"target\": \"http://shop.invalid/a\"}"),
        "passed",
    )]);
}

/// A server with a certificate for `name`, and its authority as PEM.
fn secure_server(name: &str) -> (Server, String) {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let certificate = CertificateParams::new([name.to_owned()]).unwrap().signed_by(&key, &authority).unwrap();
    #[allow(deprecated, reason = "the other ways to name ring are deprecated too")]
    let config = rustls::ServerConfig::builder().with_no_client_auth();
    let config = config.with_single_cert(vec![certificate.der().clone()], key.serialize_der().try_into().unwrap());
    (Server::start(Some(Arc::new(config.unwrap()))), authority.pem())
}

#[test]
fn https_is_verified() {
    let ((server, authority), (misnamed, other)) = (secure_server("127.0.0.1"), secure_server("other.test"));
    let project = Project::new();
    project.write("ca.pem", authority).write("other.pem", other).write("empty.pem", "none");
    let run = |server: &Server, keys: &str| {
        project.write("a.md", server.block(&format!("criterion {keys}"), "GET /me\nHTTP 401")).run(&["a.md"])
    };
    run(&server, "ca-file=ca.pem").exits(0);
    run(&server, "ca-file=ca.pem sandbox").exits(0);
    run(&server, "").exits(1).says("cannot verify");
    run(&server, "ca-file=other.pem").exits(1).says("cannot verify");
    run(&misnamed, "ca-file=other.pem").exits(1).says("cannot verify");
    run(&server, "ca-file=empty.pem").exits(1).says("holds no certificate");
    project.write("specrun.yaml", "defaults:\n  ca-file: ca.pem\n");
    project
        .write("a.md", server.block("setup", "GET /login\nHTTP 200") + &server.http("GET /me\nHTTP 200"))
        .ok(&["a.md"]);
}
