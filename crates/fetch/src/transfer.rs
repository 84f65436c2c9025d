//! A resumable download with retries.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use cokin_progress::Progress;
use ureq::Error;
use ureq::http::{HeaderMap, HeaderName, StatusCode, header};

use crate::error::FetchError;
use crate::request::send_request;

const INITIAL_RETRY_DELAY: Duration = Duration::from_millis(500);
const MAX_BACKOFF_DELAY: Duration = Duration::from_secs(60);
/// The maximum server-requested retry delay. The request is not retried if the delay exceeds this
/// limit.
const MAX_REQUESTED_DELAY: Duration = Duration::from_mins(15);

/// Downloads `url` into `directory` and returns the file path. A later call with the same
/// `directory` resumes. Fails after `max_retries` consecutive retries without progress.
pub fn download_file(
    url: &str,
    directory: &Path,
    max_retries: u32,
    progress_callback: Progress,
) -> Result<PathBuf, FetchError> {
    download_with_headers(url, &[], directory, max_retries, progress_callback)
}

/// Like [`download_file`], but adds `headers` to each request.
pub(crate) fn download_with_headers(
    url: &str,
    headers: &[(HeaderName, String)],
    directory: &Path,
    max_retries: u32,
    progress_callback: Progress,
) -> Result<PathBuf, FetchError> {
    let mut transfer = Transfer {
        url,
        headers,
        content_path: directory.join("content"),
        validator_path: directory.join("validator"),
        progress_callback,
        retry_after: None,
    };
    let (mut failure_count, mut max_downloaded_bytes) = (0, transfer.get_downloaded_bytes());
    loop {
        let Err(error) = transfer.attempt_download() else { return Ok(transfer.content_path) };
        if transfer.get_downloaded_bytes() > max_downloaded_bytes {
            (failure_count, max_downloaded_bytes) = (0, transfer.get_downloaded_bytes());
        }
        let backoff_delay =
            (INITIAL_RETRY_DELAY * 2u32.pow(failure_count.min(10))).min(MAX_BACKOFF_DELAY);
        let retry_delay = transfer.retry_after.take().unwrap_or(backoff_delay);
        if failure_count >= max_retries
            || !error.is_transient()
            || retry_delay > MAX_REQUESTED_DELAY
        {
            return Err(error);
        }
        for _ in 0..retry_delay.as_millis().div_ceil(50) {
            transfer.report_progress(0, 0)?;
            thread::sleep(Duration::from_millis(50));
        }
        failure_count += 1;
    }
}

struct Transfer<'a> {
    url: &'a str,
    headers: &'a [(HeaderName, String)],
    content_path: PathBuf,
    /// File that stores the `ETag` or `Last-Modified` value of the partial content.
    validator_path: PathBuf,
    progress_callback: Progress<'a>,
    retry_after: Option<Duration>,
}

impl Transfer<'_> {
    fn get_downloaded_bytes(&self) -> u64 {
        fs::metadata(&self.content_path).map_or(0, |metadata| metadata.len())
    }

    fn report_progress(&self, downloaded_bytes: u64, total_bytes: u64) -> Result<(), FetchError> {
        if (self.progress_callback)(downloaded_bytes, total_bytes) {
            Ok(())
        } else {
            Err(FetchError::Cancelled)
        }
    }

    fn attempt_download(&mut self) -> Result<(), FetchError> {
        let stored_validator =
            fs::read_to_string(&self.validator_path).ok().filter(|stored_validator| {
                self.get_downloaded_bytes() > 0
                    && header::HeaderValue::from_str(stored_validator).is_ok()
            });
        let mut headers = vec![(header::ACCEPT_ENCODING, "identity".to_owned())];
        headers.extend_from_slice(self.headers);
        if let Some(stored_validator) = &stored_validator {
            headers.push((header::RANGE, format!("bytes={}-", self.get_downloaded_bytes())));
            headers.push((header::IF_RANGE, stored_validator.clone()));
        }
        let (head, body) = send_request(self.url, &headers)?.into_parts();
        let range = get_header_value(&head.headers, header::CONTENT_RANGE).and_then(|range| {
            range.strip_prefix(&format!("bytes {}-", self.get_downloaded_bytes()))
        });
        let complete_length = range.and_then(|range| range.split_once('/')?.1.parse::<u64>().ok());
        let is_unchanged = get_validator(&head.headers).is_none_or(|response_validator| {
            Some(response_validator) == stored_validator.as_deref()
        });
        let mut file = match head.status {
            StatusCode::PARTIAL_CONTENT if range.is_some() && is_unchanged => {
                fs::File::options().append(true).open(&self.content_path)?
            }
            StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE => {
                fs::File::create(&self.content_path)?;
                return Err(FetchError::Status(StatusCode::RANGE_NOT_SATISFIABLE));
            }
            StatusCode::OK => {
                let file = fs::File::create(&self.content_path)?;
                let _ = fs::remove_file(&self.validator_path);
                get_validator(&head.headers)
                    .map(|response_validator| fs::write(&self.validator_path, response_validator))
                    .transpose()?;
                file
            }
            status => {
                self.retry_after = parse_retry_after(&head.headers);
                return Err(FetchError::Status(status));
            }
        };
        let mut downloaded_bytes = self.get_downloaded_bytes();
        let total_bytes =
            complete_length.or(body.content_length().map(|length| downloaded_bytes + length));
        let (mut body, mut buffer) = (body.into_reader(), vec![0; 256 << 10]);
        while let byte_count @ 1.. = body.read(&mut buffer).map_err(Error::from)? {
            file.write_all(&buffer[..byte_count])?;
            downloaded_bytes += byte_count as u64;
            self.report_progress(downloaded_bytes, total_bytes.unwrap_or(0))?;
        }
        if total_bytes.is_some_and(|total_bytes| downloaded_bytes != total_bytes) {
            Err(Error::Io(io::ErrorKind::UnexpectedEof.into()).into())
        } else {
            Ok(())
        }
    }
}

/// Parses the delay from the `Retry-After` header, which contains seconds or a date. A date is
/// interpreted relative to the response's `Date` header to compensate for clock skew.
fn parse_retry_after(headers: &HeaderMap) -> Option<Duration> {
    let parse_date = |name| httpdate::parse_http_date(get_header_value(headers, name)?).ok();
    match get_header_value(headers, header::RETRY_AFTER)?.trim().parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => {
            let server_time = parse_date(header::DATE).unwrap_or_else(SystemTime::now);
            parse_date(header::RETRY_AFTER)?.duration_since(server_time).ok()
        }
    }
}

fn get_header_value(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

/// Returns the strong `ETag`, or else `Last-Modified`. A weak `ETag` does not imply equal bytes.
fn get_validator(headers: &HeaderMap) -> Option<&str> {
    get_header_value(headers, header::ETAG)
        .filter(|etag| !etag.starts_with("W/"))
        .or(get_header_value(headers, header::LAST_MODIFIED))
}
