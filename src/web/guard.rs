//! Keeps out other users of this machine, and other sites in the user's browser.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use sha2::{Digest, Sha256};
use uuid::Uuid;

const POLICY: &str = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors \
                      'none'";

const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
];

pub struct Guard {
    port: u16,
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> Self {
        Self { port, token: Uuid::new_v4().simple().to_string() }
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/?token={}", self.port, self.token)
    }

    /// Cookies know nothing of ports, so each server names its own.
    fn cookie(&self) -> String {
        format!("dev-board-{}={}", self.port, self.token)
    }

    fn has_token(&self, request: &Request) -> bool {
        // Comparing hashes takes a time that says nothing of the token.
        let equal =
            |given: &str, wanted: &str| Sha256::digest(given.trim()) == Sha256::digest(wanted);
        let cookies =
            request.headers().get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        let mut parameters = request.uri().query().unwrap_or_default().split('&');
        parameters
            .any(|pair| pair.strip_prefix("token=").is_some_and(|given| equal(given, &self.token)))
            || cookies.flat_map(|line| line.split(';')).any(|given| equal(given, &self.cookie()))
    }
}

/// Another name for this address is a site that has pointed its DNS here. Any port will do, since
/// a tunnel may change it.
fn is_local(request: &Request) -> bool {
    let host =
        request.headers().get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    port.parse::<u16>().is_ok() && (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
}

pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = if !is_local(&request) {
        (StatusCode::FORBIDDEN, "This server answers only to 127.0.0.1 and localhost.\n")
            .into_response()
    } else if !guard.has_token(&request) {
        (
            StatusCode::FORBIDDEN,
            "Open the link that dev-board serve printed; then this one works too.\n",
        )
            .into_response()
    } else {
        // With the token in a cookie, addresses hold no secret and outlive a restart.
        let cookie = format!("{}; Path=/; HttpOnly; SameSite=Strict", guard.cookie());
        ([(header::SET_COOKIE, cookie)], next.run(request).await).into_response()
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
