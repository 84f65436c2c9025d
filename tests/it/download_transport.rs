//! Tests for the transport and response validation of the `download` step: proxies, TLS, retry
//! delays, HTML pages and secrets.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use cokin_tests::server::{MockServer, build_response};
use cokin_tests::{CommandOutput, Project, list_files};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;

fn download_with_variables(
    project: &Project,
    url: &str,
    variables: &[(&str, &str)],
) -> CommandOutput {
    let mut command = project.build_command(&format!("download --url {url} --retries 0 --out o"));
    command.env_remove("CURL_CA_BUNDLE").envs(variables.iter().copied()).output().unwrap().into()
}

/// Starts an HTTPS server, and returns its URL and the PEM certificate of the CA that signed the
/// server certificate.
#[allow(deprecated, reason = "cokin is built with the ring provider")]
fn start_tls_server() -> (String, String) {
    let mut authority_params = CertificateParams::default();
    authority_params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority =
        CertifiedIssuer::self_signed(authority_params, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    let chain = vec![params.signed_by(&key, &authority).unwrap().der().clone()];
    let config = rustls::ServerConfig::builder_with_provider(Arc::new(
        rustls::crypto::ring::default_provider(),
    ))
    .with_safe_default_protocol_versions()
    .unwrap()
    .with_no_client_auth();
    let config = config.with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()));
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}/a.txt", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let connection = rustls::ServerConnection::new(config.clone()).unwrap();
            let mut stream = rustls::StreamOwned::new(connection, socket);
            BufReader::new(&mut stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = stream.write_all(&build_response("200 OK", "secure"));
        }
    });
    (url, authority.pem())
}

#[test]
fn https_trusts_only_configured_authority() {
    let (project, (url, authority)) = (Project::new(), start_tls_server());
    let output = download_with_variables(&project, &url, &[]);
    assert!(output.exit_code == Some(1) && output.stderr.contains("SSL_CERT_FILE"), "{output:?}");
    project.write_file("authorities/site.pem", authority);
    for variable in [
        ("SSL_CERT_FILE", "authorities/site.pem"),
        ("SSL_CERT_DIR", "authorities"),
        ("CURL_CA_BUNDLE", "authorities/site.pem"),
    ] {
        let output = download_with_variables(&project, &url, &[variable]);
        assert_eq!(output.exit_code, Some(0), "{variable:?}: {output:?}");
        assert_eq!(project.read_file("o/a.txt"), "secure");
    }
}

#[test]
fn selects_proxy_by_scheme_and_exclusions() {
    let origin = MockServer::from_handler(|_, _| build_response("200 OK", "direct"));
    let proxy = MockServer::from_handler(|_, _| build_response("200 OK", "proxied"));
    let (url, proxy_url) = (format!("{}/a.txt", origin.url), proxy.url.as_str());
    for (variables, expected) in [
        (&[("HTTPS_PROXY", proxy_url)][..], "direct"),
        (&[("http_proxy", proxy_url), ("ALL_PROXY", &origin.url)], "proxied"),
        (&[("ALL_PROXY", proxy_url)], "proxied"),
        (&[("ALL_PROXY", proxy_url), ("NO_PROXY", "127.0.0.0/8")], "direct"),
    ] {
        let project = Project::new();
        download_with_variables(&project, &url, variables);
        assert_eq!(project.read_file("o/a.txt"), expected, "{variables:?}");
    }
    let request_count = origin.get_requests().len();
    let output =
        download_with_variables(&Project::new(), &url, &[("ALL_PROXY", "gopher://127.0.0.1:1")]);
    assert!(output.stderr.contains("`ALL_PROXY` is not"), "{output:?}");
    assert_eq!(origin.get_requests().len(), request_count);
}

#[test]
fn retry_after_date_is_relative_to_server_time() {
    let server = MockServer::from_handler(|request, request_index| {
        let retry_time = if request.contains("/later") { "09:00:00" } else { "08:00:01" };
        let headers = format!(
            "Date: Sat, 01 Jan 2000 08:00:00 GMT\r\nRetry-After: Sat, 01 Jan 2000 {retry_time} GMT"
        );
        match request_index {
            1 => build_response("200 OK", "data"),
            _ => build_response(&format!("429 Too Many Requests\r\n{headers}"), ""),
        }
    });
    let project = Project::new();
    project.assert_success(&format!("download --url {}/soon --retries 1 --out o", server.url));
    // A retry delay of one hour exceeds the limit, so the request is not retried.
    let stderr = project.assert_failure(1, &format!("download --url {}/later --out o", server.url));
    assert!(stderr.contains("run again later") && server.get_requests().len() == 3, "{stderr}");
}

#[test]
fn failed_downloads_do_not_abort_batch_and_are_not_pinned() {
    let server = MockServer::from_handler(|request, _| match request {
        _ if request.contains("/missing") => build_response("404 Not Found", ""),
        _ if request.contains("/page") => {
            build_response("200 OK", "\n<!DOCTYPE html><p>Maintenance")
        }
        _ => build_response("200 OK", "data"),
    });
    let rows = ["first.faa", "missing.faa", "page.faa", "page.html", "last.faa"];
    let table = rows.map(|name| format!("{}/{name}\n", server.url)).concat();
    let project = Project::new();
    project.write_file("t.tsv", format!("url\n{table}"));
    let stderr = project
        .write_file("w.toml", "steps.get = { use = 'download', table = 't.tsv' }")
        .assert_failure(1, "run w.toml");
    assert!(stderr.contains("2 of 5 downloads failed") && stderr.contains("web page"), "{stderr}");
    let lock_file = project.read_file("w.lock");
    assert_eq!(rows.map(|name| lock_file.contains(name)), [true, false, false, true, true]);
    assert_eq!(project.read_file("results/w/get/last.faa"), "data");
}

#[test]
fn password_is_sent_only_to_origin_server() {
    let server = MockServer::from_handler(|request, _| match request {
        // The Base64 encoding of `me:s3cret`, lowercased because `request` is lowercased.
        _ if request.contains("basic bwu6cznjcmv0") && request.contains("/a.txt") => {
            build_response("200 OK", "data")
        }
        _ => build_response("401 Unauthorized", ""),
    });
    let host = server.url.trim_start_matches("http://");
    let workflow = format!(
        "params = {{ word = 'x', name = 'a.txt' }}
         steps.get = {{ use = 'download', url = 'http://me:{{word}}@{host}/{{name}}?api_key={{word}}' }}
         steps.report = {{ use = 'report' }}"
    );
    let project = Project::new();
    project.write_file("w.toml", workflow);
    for (name, exit_code) in [("a.txt", 0), ("b.txt", 1)] {
        let output =
            project.run_cokin(&format!("run w.toml --verbose --set word=s3cret --set name={name}"));
        assert!(
            output.exit_code == Some(exit_code) && !format!("{output:?}").contains("s3cret"),
            "{output:?}"
        );
        for path in list_files(&project.get_path("")) {
            assert!(
                !String::from_utf8_lossy(&fs::read(&path).unwrap()).contains("s3cret"),
                "{path:?}"
            );
        }
    }
}
