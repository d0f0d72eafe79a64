//! Sends one request and reads its response, on a connection that is kept for the next.

use super::message::{Headers, Request, Response, values};
use super::proxy;
use crate::model::encoding::decode_as;
use crate::model::text::duration;
use crate::model::{DEFAULT_TIMEOUT, Fault, MAX_ASSERTED_BYTES};
use crate::run::once::locked;
use crate::run::shell::ShellContext;
use crate::run::step::{Step, cannot};
use crate::sys::{Cancel, Stop};
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use std::cell::Cell;
use std::collections::HashMap;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};
use ureq::config::Config;
use ureq::http::Uri;
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};
use ureq::{Agent, Error, Timeout};

/// For each stage of a request, unless the criterion has asked for more time than the default.
const PATIENCE: Duration = Duration::from_secs(15);
const MAX_HEADER_BYTES: usize = 64 << 10;

pub struct Client {
    agent: Agent,
    patience: Duration,
    has_sent: Cell<bool>,
    /// The thread that watches the clock ends when this is dropped.
    _watch: mpsc::Sender<()>,
}

/// Looks a host up once, since ureq asks before each request, even on a connection that it has kept.
#[derive(Debug, Default)]
struct Addresses(Mutex<HashMap<String, ResolvedSocketAddrs>>);

impl Resolver for Addresses {
    fn resolve(&self, uri: &Uri, config: &Config, timeout: NextTimeout) -> Result<ResolvedSocketAddrs, Error> {
        let port = uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 });
        let (host, mut known) = (uri.host().unwrap_or_default(), locked(&self.0));
        let key = format!("{host}:{port}");
        if let Some(addresses) = known.get(&key) {
            return Ok(addresses.clone());
        }
        let mut addresses = self.empty();
        if proxy::is_local_name(host) {
            addresses.push((std::net::Ipv4Addr::LOCALHOST, port).into());
            addresses.push((std::net::Ipv6Addr::LOCALHOST, port).into());
        } else {
            addresses = DefaultResolver::default().resolve(uri, config, timeout)?;
        }
        known.insert(key, addresses.clone());
        Ok(addresses)
    }
}

fn trusted(ca_file: &Path) -> Step<RootCerts> {
    let pem = std::fs::read(ca_file).map_err(cannot("read", ca_file))?;
    let certificate = |item| if let Ok(PemItem::Certificate(found)) = item { Some(found) } else { None };
    let certificates: Vec<_> =
        ureq::tls::parse_pem(&pem).map_while(|item| item.is_ok().then_some(item)).filter_map(certificate).collect();
    if certificates.is_empty() {
        let fault = Fault::error(format!("{} holds no certificate", ca_file.display()));
        return Err(fault.hint("`ca-file` takes PEM, which starts with `-----BEGIN CERTIFICATE-----`").into());
    }
    Ok(RootCerts::new_with_certs(&certificates))
}

impl Client {
    pub fn new(ca_file: Option<&Path>, shell: &ShellContext) -> Step<Self> {
        #[allow(deprecated, reason = "it only lacks post-quantum key exchange, and aws-lc takes minutes to build")]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(ca_file.map_or(Ok(RootCerts::WebPki), trusted)?)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let patience = if shell.time_limit > DEFAULT_TIMEOUT { shell.time_limit } else { PATIENCE };
        // These two cannot be interrupted.
        let to_connect = Some(PATIENCE.min(shell.time_limit));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(None)
            .http_status_as_error(false)
            .max_redirects(0)
            .allow_non_standard_methods(true)
            .user_agent(concat!("specrun/", env!("CARGO_PKG_VERSION")))
            .max_response_header_size(MAX_HEADER_BYTES)
            .timeout_resolve(to_connect)
            .timeout_connect(to_connect)
            .timeout_send_body(Some(patience))
            .timeout_recv_response(Some(patience))
            .timeout_recv_body(Some(patience));
        let agent = Agent::with_parts(config.build(), DefaultConnector::new(), Addresses::default());
        let (watch, ended) = mpsc::channel();
        let (watched, cancel, deadline) = (agent.clone(), shell.cancel.clone(), shell.deadline);
        let keep_watch = move || {
            while ended.recv_timeout(Cancel::PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                if cancel.is_set() || Instant::now() >= deadline {
                    return watched.shutdown();
                }
            }
        };
        std::thread::Builder::new()
            .spawn(keep_watch)
            .map_err(|cause| Fault::error(format!("cannot start a thread: {cause}")))?;
        Ok(Self { agent, patience, has_sent: Cell::new(false), _watch: watch })
    }

    pub fn send(&self, request: &Request, shell: &ShellContext) -> Step<Response> {
        let may_be_stale = self.has_sent.replace(true);
        let mut head = self.start(request, shell);
        // A server may close a kept connection at any time. Only a request that changes nothing is safe to repeat.
        let is_closed = matches!(&head, Err(Error::Io(cause)) if is_hang_up(cause));
        if may_be_stale && is_closed && matches!(&*request.method, "GET" | "HEAD" | "OPTIONS") {
            head = self.start(request, shell);
        }
        let response = head.and_then(read);
        // A body that only the connection's end would close looks whole once the watch has cut it off.
        match stop(shell) {
            Some(stop) => Err(shell.stopped(stop).into()),
            None => response.map_err(|cause| self.explain(&cause, request).into()),
        }
    }

    fn start(&self, request: &Request, shell: &ShellContext) -> Result<ureq::http::Response<ureq::Body>, Error> {
        let head = ureq::http::Request::builder().method(&*request.method).uri(request.url.as_str());
        let head = request.headers.iter().fold(head, |head, (name, value)| head.header(name, value.as_bytes()));
        let proxy = proxy::for_url(&request.url, &shell.environment).map(ureq::Proxy::new).transpose()?;
        match &request.body {
            Some(body) => self.run(head.body(&body.bytes[..])?, proxy),
            // Without a length, ureq would announce chunks, which many small servers cannot read.
            None if matches!(&*request.method, "POST" | "PUT" | "PATCH") => self.run(head.body(&[0u8; 0][..])?, proxy),
            None => self.run(head.body(())?, proxy),
        }
    }

    fn run(
        &self,
        request: ureq::http::Request<impl ureq::AsSendBody>,
        proxy: Option<ureq::Proxy>,
    ) -> Result<ureq::http::Response<ureq::Body>, Error> {
        match proxy {
            None => self.agent.run(request),
            proxy => self.agent.run(self.agent.configure_request(request).proxy(proxy).build()),
        }
    }

    fn explain(&self, cause: &Error, request: &Request) -> Fault {
        const MORE_TIME: &str = "a `timeout` of more than 2m lifts this limit";
        let (server, patience) =
            (&request.url[url::Position::BeforeHost..url::Position::AfterPort], duration(self.patience));
        match cause {
            Error::Timeout(Timeout::Resolve | Timeout::Connect) => {
                Fault::error(format!("cannot connect to {server} in time"))
            }
            Error::Timeout(Timeout::RecvBody) => {
                Fault::failed(format!("the response's body did not end within {patience}")).hint(MORE_TIME)
            }
            Error::Timeout(_) => Fault::failed(format!("{server} did not answer within {patience}")).hint(MORE_TIME),
            Error::BodyExceedsLimit(_) => Fault::error("the response's body is larger than 64 MiB, the limit"),
            Error::LargeResponseHeader(..) => Fault::error("the response's headers are larger than 64 KiB, the limit"),
            Error::InvalidProxyUrl => Fault::error("the proxy's variable, such as `https_proxy`, holds no URL"),
            Error::Protocol(cause) => {
                Fault::error(format!("the exchange with {server} is not valid HTTP/1.1: {cause}"))
            }
            Error::Io(cause) if cause.kind() == ErrorKind::ConnectionRefused => {
                Fault::error(format!("{server} refused the connection"))
                    .hint("a service must listen on $PORT, and `ready-port` waits until it does")
            }
            Error::Io(cause) if is_hang_up(cause) => {
                Fault::error(format!("{server} closed the connection before its response was complete"))
            }
            Error::Io(cause) if cause.to_string().contains("certificate") => Fault::error(format!(
                "cannot verify {server}: {cause}"
            ))
            .hint("`ca-file` names a CA of your own; the server's certificate must name this host, and not be a CA's"),
            Error::Io(cause) => Fault::error(format!("the request to {server} failed: {cause}")),
            _ => Fault::error(format!("the request to {server} failed: {cause}")),
        }
    }
}

pub fn stop(shell: &ShellContext) -> Option<Stop> {
    shell.cancel.is_set().then_some(Stop::Cancelled).or((Instant::now() >= shell.deadline).then_some(Stop::TimedOut))
}

fn is_hang_up(cause: &std::io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(cause.kind(), UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe)
}

fn read_all(reader: impl Read) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    reader.take(MAX_ASSERTED_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_ASSERTED_BYTES { Err(Error::BodyExceedsLimit(MAX_ASSERTED_BYTES as u64)) } else { Ok(bytes) }
}

/// The body is unpacked here and not by ureq, which would take `Content-Encoding` out of the headers.
fn read(response: ureq::http::Response<ureq::Body>) -> Result<Response, Error> {
    let (head, body) = response.into_parts();
    let headers: Headers =
        head.headers.iter().map(|(name, value)| (name.to_string(), crate::expect::decode(value.as_bytes()))).collect();
    let charset = body.charset().map(|label| label.trim_matches('"').to_owned());
    let mut bytes = Ok(read_all(body.into_reader())?);
    let codings: Vec<&str> = values(&headers, "content-encoding").flat_map(|list| list.split(',')).collect();
    for coding in codings.iter().rev().map(|coding| coding.trim().to_ascii_lowercase()) {
        let Some(packed) = bytes.as_deref().ok().filter(|packed| !packed.is_empty()) else { break };
        let unpacked = match &*coding {
            "" | "identity" => continue,
            "gzip" | "x-gzip" => read_all(MultiGzDecoder::new(packed)),
            "deflate" => read_all(ZlibDecoder::new(packed)),
            _ => {
                bytes = Err(format!("the body is packed with `{coding}`, and only gzip and deflate can be read"));
                break;
            }
        };
        bytes = Ok(unpacked.map_err(|cause| match cause {
            Error::Io(cause) => Error::Io(std::io::Error::other(format!("its body is not valid {coding}: {cause}"))),
            other => other,
        })?);
    }
    let text =
        bytes.map(|bytes| decode_as(&bytes, charset.as_deref()).unwrap_or_else(|| crate::expect::decode(&bytes)));
    Ok(Response { status: head.status.as_u16(), headers, text })
}
