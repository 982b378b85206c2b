//! Certificates and proxies.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use rcgen::{BasicConstraints, Certificate, CertificateParams, DnType, IsCa, Issuer, KeyPair};

use super::{crawl, skipped};
use crate::support::Scratch;
use crate::support::server::{Reply, Server, links};

fn params(common_name: &str, names: &[&str], is_ca: bool) -> CertificateParams {
    let names: Vec<String> = names.iter().map(|name| name.to_string()).collect();
    let mut params = CertificateParams::new(names).unwrap();
    params.distinguished_name.push(DnType::CommonName, common_name);
    if is_ca {
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    }
    params
}

/// A server whose home page says "secure".
fn serve(chain: &[&Certificate], key: &KeyPair) -> Server {
    #[expect(deprecated, reason = "the provider that the crawler uses")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(key.serialize_der());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain.iter().map(|it| it.der().clone()).collect(), key.into());
    let server = Server::with_tls(config.unwrap());
    server.set("/", Reply::html("secure"));
    server
}

/// A server with a self-signed certificate, and a folder that holds it as `ca.pem`.
fn self_signed(params: &CertificateParams) -> (Server, Scratch) {
    let key = KeyPair::generate().unwrap();
    let (certificate, scratch) = (params.self_signed(&key).unwrap(), Scratch::new());
    scratch.write("ca.pem", certificate.pem());
    (serve(&[&certificate], &key), scratch)
}

fn usual_server() -> (Server, Scratch) {
    self_signed(&params("staging", &["127.0.0.1"], false))
}

#[test]
fn a_self_signed_certificate_is_trusted_once_it_is_given() {
    // `openssl req -x509` makes the last two: a CA's certificate, with or without `-addext`.
    for params in [
        params("staging", &["127.0.0.1"], false),
        params("staging", &["127.0.0.1"], true),
        params("127.0.0.1", &[], true),
    ] {
        let (server, scratch) = self_signed(&params);
        let error = scratch.error(&["crawl", &server.url]);
        assert!(error.contains("self-signed") && error.contains("--ca-cert"), "{error}");
        scratch.ok(&["crawl", &server.url, "--ca-cert", "ca.pem"]);
        assert_eq!(scratch.words(), "secure");
    }
}

#[test]
fn a_given_certificate_must_be_the_servers_own_in_date_and_for_its_name() {
    let mut expired = params("staging", &["127.0.0.1"], true);
    expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
    for (params, said) in [
        (expired, "expired"),
        (params("127.0.0.1", &["other.test"], true), "not valid for name"),
        (params("other.test", &[], true), "not valid for"),
    ] {
        let (server, scratch) = self_signed(&params);
        let error = scratch.error(&["crawl", &server.url, "--ca-cert", "ca.pem"]);
        assert!(error.contains(said), "{error}");
    }
    let same = params("staging", &["127.0.0.1"], true);
    let ((impostor, _), (_, scratch)) = (self_signed(&same), self_signed(&same));
    assert!(scratch.error(&["crawl", &impostor.url, "--ca-cert", "ca.pem"]).contains("TLS failed"));
}

#[test]
fn a_chain_without_its_intermediate_is_called_incomplete() {
    let [root_key, middle_key, key] = [(); 3].map(|()| KeyPair::generate().unwrap());
    let (root, middle) = (params("root", &[], true), params("middle", &[], true));
    let scratch = Scratch::new();
    scratch.write("ca.pem", root.self_signed(&root_key).unwrap().pem());
    let intermediate = middle.signed_by(&middle_key, &Issuer::new(root, root_key)).unwrap();
    let own = params("site", &["127.0.0.1"], false);
    let own = own.signed_by(&key, &Issuer::new(middle, middle_key)).unwrap();

    let error = scratch.error(&["crawl", &serve(&[&own], &key).url, "--ca-cert", "ca.pem"]);
    assert!(error.contains("chain is incomplete"), "{error}");
    scratch.ok(&["crawl", &serve(&[&own, &intermediate], &key).url, "--ca-cert", "ca.pem"]);
}

#[test]
fn insecure_holds_for_the_sources_own_host_and_for_one_run() {
    let ((server, scratch), (other, _)) = (usual_server(), usual_server());
    server.set("/", Reply::html(format!("secure {}", links([&other.url]))));
    scratch.ok(&["crawl", &server.url, "--insecure", "--check-external"]);
    assert_eq!(scratch.words(), "secure");
    assert_eq!(other.local(skipped(&scratch)), ["/ tls"]);
    assert!(scratch.error(&["crawl"]).contains("--insecure"));
}

#[test]
fn tls_may_end_without_notice_unless_the_body_is_short_of_its_length() {
    let (server, _) = usual_server();
    server.set("/", Reply::html(links(["/open", "/short"])));
    let head = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n";
    server.set("/open", Reply::raw(format!("{head}\r\nwhole")));
    server.set("/short", Reply::raw(format!("{head}Content-Length: 99\r\n\r\nhalf")));
    let scratch = crawl(&server, "/", &["--insecure", "--retries", "0"]);
    assert_eq!(scratch.words(), "whole");
    assert_eq!(server.local(skipped(&scratch)), ["/short network"]);
}

#[test]
fn https_to_a_plain_port_is_not_blamed_on_a_certificate() {
    let plain = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("https://{}/", plain.local_addr().unwrap());
    thread::spawn(move || {
        for mut client in plain.incoming().flatten() {
            client.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
            let _ = io::copy(&mut client, &mut io::sink());
        }
    });
    let error = Scratch::new().error(&["crawl", &address]);
    assert!(error.contains("try http://") && !error.contains("--ca-cert"), "{error}");
}

#[test]
fn the_proxy_variables_are_honoured() {
    let (server, proxy) = (Server::new(&[("/", "direct")]), Server::new(&[]));
    proxy.set(&server.at("/"), Reply::html("proxied"));
    let scratch = Scratch::new();
    let output =
        scratch.command(&["crawl", &server.url]).env("http_proxy", &proxy.url).output().unwrap();
    assert!(output.status.success());
    assert_eq!((scratch.words().as_str(), server.log().len()), ("proxied", 0));
}

/// Speaks SOCKS 5 for an IPv4 address, and connects the client to `target` whatever it asks for.
fn relay(mut client: TcpStream, target: &str) -> io::Result<u64> {
    client.read_exact(&mut [0; 3])?;
    client.write_all(&[5, 0])?;
    client.read_exact(&mut [0; 10])?;
    client.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    let mut server = TcpStream::connect(target)?;
    let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
    thread::spawn(move || io::copy(&mut from, &mut to));
    io::copy(&mut server, &mut client)
}

#[test]
fn a_socks_proxy_is_honoured() {
    let (server, behind) = (Server::new(&[("/", "direct")]), Server::new(&[("/", "proxied")]));
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("socks5://{}", proxy.local_addr().unwrap());
    thread::spawn(move || {
        for client in proxy.incoming().flatten() {
            let target = behind.url.replace("http://", "");
            thread::spawn(move || relay(client, &target));
        }
    });
    let scratch = Scratch::new();
    let output = scratch.command(&["crawl", &server.url]).env("all_proxy", address).output();
    assert!(output.unwrap().status.success());
    assert_eq!((scratch.words().as_str(), server.log().len()), ("proxied", 0));
}
