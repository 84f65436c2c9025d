//! Configures the HTTP client's proxies and trusted certificates from curl's environment variables.

use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::error::FetchError;

/// Some servers reject a user agent without the `Mozilla/5.0` prefix.
const USER_AGENT: &str = concat!("Mozilla/5.0 (compatible; cokin/", env!("CARGO_PKG_VERSION"), ")");
/// Timeout for connecting and for each read.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);

/// The root certificates, loaded in order of precedence from `CURL_CA_BUNDLE`, from `SSL_CERT_FILE`
/// and `SSL_CERT_DIR`, or from the system store. Falls back to Mozilla's root certificates if the
/// system store is empty.
static ROOT_CERTIFICATES: LazyLock<RootCerts> = LazyLock::new(|| {
    let loaded = match get_variable(&["CURL_CA_BUNDLE"]) {
        Some((_, path)) => rustls_native_certs::load_certs_from_paths(Some(Path::new(&path)), None),
        None => rustls_native_certs::load_native_certs(),
    };
    let certificates = loaded.certs.iter().map(|bytes| Certificate::from_der(bytes).to_owned());
    if loaded.certs.is_empty() { RootCerts::WebPki } else { certificates.into() }
});

/// Creates the HTTP client for one request to `uri`. Automatic redirects are disabled, since the
/// redirect target may require a different proxy.
pub fn build_agent(uri: &Uri) -> Result<Agent, FetchError> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds far faster than aws-lc"
    )]
    let tls_config = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(ROOT_CERTIFICATES.clone());
    let config = Agent::config_builder()
        .user_agent(USER_AGENT)
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(select_proxy(uri)?)
        .tls_config(tls_config.build())
        .timeout_connect(Some(IDLE_TIMEOUT))
        .timeout_per_read(Some(IDLE_TIMEOUT));
    Ok(config.build().new_agent())
}

/// Returns the name and value of the first environment variable in `names` that is set and
/// non-empty.
fn get_variable(names: &[&'static str]) -> Option<(&'static str, String)> {
    names
        .iter()
        .find_map(|&name| Some((name, std::env::var(name).ok().filter(|value| !value.is_empty())?)))
}

fn select_proxy(uri: &Uri) -> Result<Option<Proxy>, FetchError> {
    let scheme_variables = match uri.scheme_str() {
        Some("https") => ["https_proxy", "HTTPS_PROXY"],
        _ => ["http_proxy", "HTTP_PROXY"],
    };
    let (_, exclusions) = get_variable(&["no_proxy", "NO_PROXY"]).unwrap_or_default();
    let host = uri.host().unwrap_or_default();
    match get_variable(&scheme_variables).or_else(|| get_variable(&["all_proxy", "ALL_PROXY"])) {
        Some((variable, address)) if !is_excluded(host, &exclusions) => {
            Proxy::new(&address).map(Some).map_err(|_| FetchError::InvalidProxy { variable })
        }
        _ => Ok(None),
    }
}

/// Returns whether `host` matches an entry of the comma-separated list `exclusions`, either
/// exactly, as a subdomain, or as an IP address within a CIDR range.
fn is_excluded(host: &str, exclusions: &str) -> bool {
    let host = host.trim_matches(['[', ']', '.']).to_ascii_lowercase();
    exclusions.split([',', ' ']).filter(|entry| !entry.is_empty()).any(|entry| {
        if let (Ok(network), Ok(address)) =
            (entry.parse::<ipnet::IpNet>(), host.parse::<std::net::IpAddr>())
        {
            return network.contains(&address);
        }
        let domain = entry.trim_matches(['*', '.', '[', ']']).to_ascii_lowercase();
        entry == "*"
            || host
                .strip_suffix(&domain)
                .is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_proxy_matches_domains_and_address_ranges() {
        let exclusions = "example.org, .lab.test,192.0.2.0/24,::1";
        let hosts = ["example.org", "FTP.example.org", "lab.test", "192.0.2.7", "[::1]"];
        assert!(hosts.iter().all(|host| super::is_excluded(host, exclusions)));
        assert!(
            !["notexample.org", "192.0.3.7"]
                .iter()
                .any(|host| super::is_excluded(host, exclusions))
        );
    }
}
