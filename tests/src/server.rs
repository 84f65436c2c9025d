//! A mock HTTP server on the loopback interface.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

/// An HTTP server that runs until the test process exits.
pub struct MockServer {
    /// The base URL, such as `http://127.0.0.1:4000`.
    pub url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl MockServer {
    /// Starts a server. `handle_request` maps the lowercase request head and the zero-based request
    /// index to the response bytes.
    pub fn from_handler(handle_request: impl Fn(&str, usize) -> Vec<u8> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };
        let requests = server.requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                loop {
                    let lines = BufReader::new(&stream)
                        .lines()
                        .map_while(Result::ok)
                        .take_while(|line| !line.is_empty());
                    let request_head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
                    let mut requests = requests.lock().unwrap();
                    requests.push(request_head.clone());
                    // When used as a proxy, the server handles the tunnelled request itself.
                    if request_head.starts_with("connect ") {
                        let _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
                    } else {
                        let _ =
                            stream.write_all(&handle_request(&request_head, requests.len() - 1));
                        break;
                    }
                }
            }
        });
        server
    }

    /// Returns the heads of the requests received so far.
    pub fn get_requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

/// Builds an HTTP response. `status_and_headers` is the status, then optional header lines.
pub fn build_response(status_and_headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    let content_length = body.as_ref().len();
    [
        format!("HTTP/1.1 {status_and_headers}\r\nConnection: close\r\nContent-Length: {content_length}\r\n\r\n")
            .as_bytes(),
        body.as_ref(),
    ]
    .concat()
}
