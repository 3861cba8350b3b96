//! A server on loopback that stands in for Hugging Face, or for a proxy.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone)]
pub enum Reply {
    Body(Vec<u8>),
    Status(u16),
    Redirect(String),
    CutOff,
    Endless,
    Silence,
}

pub struct MockHub {
    pub url: String,
    requests: Arc<Mutex<String>>,
}

impl MockHub {
    /// `reply` is given the path of each request.
    pub fn start(reply: impl Fn(&str) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<String>>::default();
        let log = Arc::clone(&requests);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: String =
                    lines.take_while(|line| !line.is_empty()).map(|line| line + "\n").collect();
                log.lock().unwrap().push_str(&head);
                // The client hangs up on what it does not want.
                let _ = send(&stream, reply(head.split(' ').nth(1).unwrap_or_default()));
            }
        });
        Self { url, requests }
    }

    /// The heads of all requests so far.
    pub fn requests(&self) -> String {
        self.requests.lock().unwrap().clone()
    }
}

fn send(mut stream: &TcpStream, reply: Reply) -> io::Result<()> {
    let mut head = |status: u16, header: &str| {
        write!(stream, "HTTP/1.1 {status} Mock\r\nConnection: close\r\n{header}\r\n\r\n")
    };
    match reply {
        Reply::Body(body) => {
            head(200, &format!("Content-Length: {}", body.len()))?;
            stream.write_all(&body)
        }
        Reply::Status(status) => head(status, "Content-Length: 0"),
        Reply::Redirect(location) => head(302, &format!("Location: {location}")),
        Reply::CutOff => {
            head(200, "Content-Length: 1000")?;
            stream.write_all(b"the start")
        }
        Reply::Endless => {
            head(200, "Content-Type: text/plain")?;
            io::copy(&mut io::repeat(b'x'), &mut stream).map(drop)
        }
        Reply::Silence => io::copy(&mut stream, &mut io::sink()).map(drop),
    }
}
