//! The error type for downloads.

use std::io;

use ureq::Error;
use ureq::http::StatusCode;

/// The cause of a download failure.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    /// The server returned an error status.
    #[error("the server returned HTTP status {0}")]
    Status(StatusCode),
    /// The connection or the transfer failed.
    #[error("{0}")]
    Network(Error),
    /// The TLS handshake failed, typically because the server's certificate is not trusted.
    #[error("TLS failed: {0}")]
    Tls(String),
    /// The environment variable `variable` does not contain a supported proxy URL.
    #[error("`{variable}` is not an http, https, socks4 or socks5 proxy address")]
    InvalidProxy {
        /// The name of the environment variable.
        variable: &'static str,
    },
    /// The file could not be written.
    #[error("{0}")]
    Disk(#[from] io::Error),
    /// The progress callback returned `false`.
    #[error("cancelled")]
    Cancelled,
}

impl From<Error> for FetchError {
    fn from(error: Error) -> Self {
        match &error {
            Error::Io(cause)
                if cause.get_ref().is_some_and(|cause| cause.is::<rustls::Error>()) =>
            {
                Self::Tls(cause.to_string())
            }
            Error::Rustls(cause) => Self::Tls(cause.to_string()),
            _ => Self::Network(error),
        }
    }
}

impl FetchError {
    /// Returns a hint for resolving the error.
    pub fn get_hint(&self) -> Option<&'static str> {
        Some(match self {
            Self::Status(status) => match status.as_u16() {
                401 | 403 => {
                    "check the user name and password, and whether the server admits scripts"
                }
                407 => {
                    "put the proxy's user name and password into its address, as in `http://USER:PASSWORD@HOST:PORT`"
                }
                408 | 429 | 500.. => {
                    "the server is busy or down: run again later, or raise `retries`"
                }
                _ => "check the URL in a browser: the file may have moved",
            },
            Self::Network(_) => {
                "check the URL, the network and the proxy variables such as HTTPS_PROXY; a workflow resumes partial downloads"
            }
            Self::Tls(_) => {
                "if your site has its own certificate authority, set SSL_CERT_FILE to a PEM file with its certificate"
            }
            Self::InvalidProxy { .. } => {
                "write the proxy as in `http://HOST:PORT`, or unset the variable"
            }
            Self::Disk(_) | Self::Cancelled => return None,
        })
    }

    /// Returns whether the error is transient, so that a retry may succeed.
    pub(crate) fn is_transient(&self) -> bool {
        match self {
            Self::Status(status) => {
                status.is_server_error() || matches!(status.as_u16(), 408 | 416 | 429)
            }
            Self::Network(error) => matches!(
                error,
                Error::Io(_)
                    | Error::Timeout(_)
                    | Error::Protocol(_)
                    | Error::ConnectionFailed
                    | Error::HostNotFound
            ),
            _ => false,
        }
    }
}
