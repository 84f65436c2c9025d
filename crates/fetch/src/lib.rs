//! Downloads a file over HTTP or HTTPS, and extracts members from a ZIP archive.
//!
//! Downloads are streamed to disk and follow redirects. Proxies and trusted certificates are
//! configured by curl's environment variables. A failed download is retried with exponential
//! backoff, and resumes if the server's HTTP validator indicates that the file is unchanged.

mod client;
mod error;
mod hub;
mod request;
mod transfer;
mod unzip;
mod web_page;

pub use error::FetchError;
pub use hub::{Hub, HubError, Repository};
pub use transfer::download_file;
pub use unzip::{UnzipError, ZipMember, ZipReader, assign_file_names};
pub use web_page::is_web_page;
