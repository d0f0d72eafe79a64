//! A small server in the test's own process.

use crate::kit::fence;
use serde_json::{Map, Value, json};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

pub const TOKEN: &str = "t-0123456789";
pub const SESSION: &str = "s-9876543210";

pub struct Server {
    pub url: String,
    pub connections: Arc<AtomicUsize>,
}

impl Server {
    pub fn new() -> Self {
        Self::start(None)
    }

    pub fn start(tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http{}://{}", if tls.is_some() { "s" } else { "" }, listener.local_addr().unwrap());
        let (connections, polls) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
        let counted = Arc::clone(&connections);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                counted.fetch_add(1, SeqCst);
                let (tls, polls) = (tls.clone(), Arc::clone(&polls));
                std::thread::spawn(move || match tls {
                    Some(tls) => {
                        serve(rustls::StreamOwned::new(rustls::ServerConnection::new(tls).unwrap(), stream), &polls)
                    }
                    None => serve(stream, &polls),
                });
            }
        });
        Self { url, connections }
    }

    pub fn block(&self, words: &str, body: &str) -> String {
        fence(&format!("http {words} url={}", self.url), body)
    }

    pub fn http(&self, body: &str) -> String {
        self.block("criterion", body)
    }
}

fn reply(status: &str, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\n\r\n", body.as_ref().len());
    [head.as_bytes(), body.as_ref()].concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

fn serve(stream: impl Read + Write, polls: &AtomicUsize) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let head: Vec<String> =
            (&mut stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let Some([method, target, _]) =
            head.first().and_then(|line| <[&str; 3]>::try_from(line.split(' ').collect::<Vec<_>>()).ok())
        else {
            return Ok(());
        };
        let pairs = head[1..].iter().filter_map(|line| line.split_once(':'));
        let headers: Map<String, Value> =
            pairs.map(|(name, value)| (name.to_lowercase(), value.trim().into())).collect();
        let header = |name: &str| headers.get(name).and_then(Value::as_str).unwrap_or_default();
        let mut body = vec![0; header("content-length").parse().unwrap_or(0)];
        stream.read_exact(&mut body)?;
        let (body, out) = (String::from_utf8_lossy(&body), stream.get_mut());
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let is_known = header("cookie").contains(SESSION) || header("authorization").contains(TOKEN);
        let packed = "Content-Encoding: gzip\r\n";
        let response = match path {
            "/login" => reply(
                "200",
                &format!("Set-Cookie: theme=dark\r\nSet-Cookie: sid={SESSION}; Path=/; HttpOnly\r\n"),
                json!({"pass": TOKEN, "id": 17}).to_string(),
            ),
            "/me" => reply(if is_known { "200" } else { "401" }, "", ""),
            "/cookie" => reply("200", &format!("Set-Cookie: {}\r\n", query.replace('+', " ")), ""),
            "/page" => reply(
                "200",
                "Vary: A\r\nVary: B\r\nContent-Type: text/html; charset=utf-8\r\n",
                "# Notes\r\nid: 9\r\nid: 1\r\n",
            ),
            "/301" | "/302" | "/303" | "/307" | "/308" | "/a/302" => {
                reply(&path[path.len() - 3..], &format!("Location: {query}\r\n"), "")
            }
            "/loop" => reply("302", "Location: loop\r\n", ""),
            "/job" => reply("200", "", if polls.fetch_add(1, SeqCst) < 2 { "running" } else { "done" }),
            "/packed" if method == "HEAD" => format!("HTTP/1.1 200 X\r\n{packed}Content-Length: 9\r\n\r\n").into(),
            "/packed" => reply("200", packed, gzip("thé".as_bytes())),
            "/bomb" => reply("200", packed, gzip(&[0; 1 << 20]).repeat(70)),
            "/garbled" => reply("200", packed, "this is plain text"),
            "/latin" => reply("200", "Content-Type: text/plain; charset=\"ISO-8859-1\"\r\n", b"th\xe9"),
            "/empty" => b"HTTP/1.1 204 X\r\n\r\n".into(),
            "/early" => [b"HTTP/1.1 103 X\r\nLink: </a>\r\n\r\n".to_vec(), reply("200", "", "late")].concat(),
            "/chunks" => b"HTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n1\r\nb\r\n0\r\n\r\n".into(),
            "/tall" => reply("200", &format!("X: {}\r\n", "x".repeat(100_000)), ""),
            "/last" => return out.write_all(&reply("200", "", "")),
            "/cut" => return out.write_all(b"HTTP/1.1 200 X\r\nContent-Length: 9\r\n\r\nabc"),
            "/nonsense" => return out.write_all(b"SSH-2.0\r\n\r\n"),
            "/silent" => Vec::new(),
            "/open" => b"HTTP/1.1 200 X\r\nConnection: close\r\n\r\nabc".into(),
            "/endless" => {
                out.write_all(b"HTTP/1.1 200 X\r\nConnection: close\r\n\r\n")?;
                loop {
                    out.write_all(&[b'x'; 1 << 16])?;
                }
            }
            _ => reply(
                "200",
                "",
                json!({"method": method, "target": target, "headers": headers, "body": body}).to_string(),
            ),
        };
        out.write_all(&response)?;
        out.flush()?;
    }
}
