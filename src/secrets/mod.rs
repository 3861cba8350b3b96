//! Finds credentials before they reach an article, which cannot be taken back.
//!
//! Only shapes that are secrets by construction count. Judging by entropy would refuse
//! every commit id, and teach posters to pass `--allow-secrets` always.

mod report;

use std::fmt;
use std::net::IpAddr;
use std::ops::Range;

use regex::bytes::RegexBuilder;

pub(crate) use report::describe;
pub use report::{Secret, SecretPolicy};

/// What sort of credential was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SecretKind {
    /// A PEM, OpenSSH or PGP private key.
    PrivateKey,
    /// A token of the named provider.
    Token(&'static str),
    /// A password in the URL of another machine.
    UrlPassword,
}

impl fmt::Display for SecretKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PrivateKey => f.write_str("private key"),
            Self::Token(provider) => write!(f, "{provider} token"),
            Self::UrlPassword => f.write_str("password in a URL"),
        }
    }
}

/// A provider, the prefixes of its tokens, and the pattern of what follows.
const TOKENS: [(&str, &[&str], &str); 19] = [
    (
        "AWS",
        &["AWS_SECRET_ACCESS_KEY", "aws_secret_access_key"],
        r#"["']?\s*[=:]\s*["']?[A-Za-z0-9/+]{40}"#,
    ),
    ("AWS", &["AKIA", "ASIA"], r"[A-Z0-9]{16}\b"),
    ("GitHub", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], r"\w{30,}"),
    ("GitHub", &["github_pat_"], r"\w{40,}"),
    ("GitLab", &["glpat-", "glrt-", "gldt-"], r"[\w-]{20,}(?:\.[\w-]+)*"),
    ("Slack", &["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], r"\d[\w-]{15,}"),
    ("Slack", &["hooks.slack.com/services/"], r"T\w+/B\w+/\w{20,}"),
    ("Anthropic", &["sk-ant-"], r"[\w-]{30,}"),
    ("OpenAI", &["sk-"], r"(?:(?:proj|svcacct|admin)-[\w-]{30,}|[A-Za-z0-9]{32,})"),
    ("Stripe", &["sk_live_", "rk_live_"], r"\w{16,}"),
    ("Google", &["AIza", "GOCSPX-", "ya29."], r"[\w-]{28,}"),
    ("npm", &["npm_"], r"[A-Za-z0-9]{36,}"),
    ("PyPI", &["pypi-AgE"], r"[\w-]{40,}"),
    ("Hugging Face", &["hf_"], r"[A-Za-z0-9]{30,}"),
    ("SendGrid", &["SG."], r"[\w-]{20,}\.[\w-]{30,}"),
    ("DigitalOcean", &["dop_v1_", "doo_v1_"], r"[0-9a-f]{64}"),
    ("Docker", &["dckr_pat_"], r"[\w-]{24,}"),
    ("Vault", &["hvs."], r"[\w-]{24,}"),
    ("JSON web", &["eyJ"], r"[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}"),
];

/// How far a log's margin, or a key's own headers, may stand between two lines of key material.
const MAX_GAP_BYTES: usize = 300;

/// Where each credential is, in order and without overlap.
pub(crate) fn find_secrets(text: &str) -> Vec<(Range<usize>, SecretKind)> {
    let mut found: Vec<_> =
        url_passwords(text).map(|span| (span, SecretKind::UrlPassword)).collect();
    if text.contains("PRIVATE KEY") {
        found.extend(private_keys(text).into_iter().map(|span| (span, SecretKind::PrivateKey)));
    }
    for (provider, prefixes, rest) in TOKENS {
        // Compiling a pattern costs more than the rest of a post, so look for its prefix first.
        for prefix in prefixes.iter().filter(|&prefix| text.contains(prefix)) {
            let tokens = spans(&format!("{}{rest}", regex::escape(prefix)), text)
                .into_iter()
                .filter(|span| starts_word(text, span.start));
            let real =
                tokens.filter(|span| !is_placeholder(&text[span.start + prefix.len()..span.end]));
            found.extend(real.map(|span| (span, SecretKind::Token(provider))));
        }
    }
    found.sort_by_key(|(span, _)| span.start);
    found.dedup_by(|(later, _), (earlier, _)| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    found
}

/// The text with each credential replaced by a note of its kind.
pub(crate) fn redact(text: &str) -> String {
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for (span, kind) in find_secrets(text) {
        redacted.push_str(&text[copied..span.start]);
        redacted.push_str(&format!("[redacted {kind}]"));
        copied = span.end;
    }
    redacted + &text[copied..]
}

fn spans(pattern: &str, text: &str) -> Vec<Range<usize>> {
    let pattern =
        RegexBuilder::new(pattern).unicode(false).build().expect("the patterns above are tested");
    pattern.find_iter(text.as_bytes()).map(|found| found.range()).collect()
}

/// `\n`, `%3D` and a colour code end in a letter, but no word.
fn starts_word(text: &str, at: usize) -> bool {
    let before = &text.as_bytes()[..at];
    let is_colour = |code: &[u8]| {
        code.iter().rev().find(|byte| !byte.is_ascii_digit() && **byte != b';') == Some(&b'[')
    };
    match before {
        [.., b'\\', _] | [.., b'%', _, _] => true,
        [code @ .., b'm' | b'K'] if is_colour(code) => true,
        _ => before.last().is_none_or(|byte| !byte.is_ascii_alphanumeric()),
    }
}

/// From an armour line that key material follows, to the closing line or the last of the material.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    let material = spans("[A-Za-z0-9+/]{32,}=*", text);
    let closers = spans("-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----", text);
    let next_after = |spans: &[Range<usize>], at: usize| {
        spans
            .get(spans.partition_point(|span| span.start < at))
            .filter(|span| span.start - at <= MAX_GAP_BYTES)
            .cloned()
    };
    let mut keys: Vec<Range<usize>> = Vec::new();
    for opener in spans("-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----", text) {
        let mut end = opener.end.max(keys.last().map_or(0, |key| key.end));
        while let Some(line) = next_after(&material, end) {
            if next_after(&closers, end).is_some_and(|closer| closer.start < line.start) {
                break;
            }
            end = line.end;
        }
        if end > opener.end {
            keys.push(opener.start..next_after(&closers, end).map_or(end, |closer| closer.end));
        }
    }
    keys
}

fn url_passwords(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, separator)| {
        let start = at + separator.len();
        let rest = &text[start..text.floor_char_boundary(start + 2000)];
        let url = rest.split(|c: char| c.is_whitespace() || "\"`".contains(c)).next()?;
        let (host, password) = password_before_host(url).or_else(|| password_in_query(url))?;
        (!is_local(host) && !is_placeholder(&url[password.clone()]))
            .then(|| start + password.start..start + password.end)
    })
}

/// People paste passwords unescaped, so one may hold `@` or `/`.
fn password_before_host(url: &str) -> Option<(&str, Range<usize>)> {
    let colon = url.find([':', '/', '[']).filter(|&at| url[at..].starts_with(':'))?;
    let first_at = colon + url[colon..].find('@')?;
    let last_at = first_at + url[first_at..].split('/').next()?.rfind('@')?;
    let (password, host) = (&url[colon + 1..last_at], &url[last_at + 1..]);
    let is_port = password
        .split_once(['/', '?', '#'])
        .is_some_and(|(port, _)| port.parse::<u16>().is_ok() || port.starts_with('$'));
    // `image:tag@sha256:…` is a digest.
    (!is_port && !host.starts_with("sha256:")).then_some((host, colon + 1..last_at))
}

fn password_in_query(url: &str) -> Option<(&str, Range<usize>)> {
    let (at, name) =
        url.match_indices("password=").find(|(at, _)| url[..*at].ends_with(['?', '&', ';']))?;
    let start = at + name.len();
    let host = url.split('/').next()?.rsplit('@').next()?;
    Some((host, start..start + url[start..].split(['&', ';', '\'']).next()?.len()))
}

fn is_local(host_and_port: &str) -> bool {
    let host = match host_and_port.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None => {
            host_and_port.split(|c: char| !c.is_ascii_alphanumeric() && !".-_".contains(c)).next()
        }
    };
    let host = host.unwrap_or("").trim_end_matches('.').to_ascii_lowercase();
    matches!(host.as_str(), "" | "localhost" | "host.docker.internal")
        || host.ends_with(".localhost")
        || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
}

/// What people write in place of a secret: `$PASSWORD`, `<password>`, `****`, `xxxx`.
fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
            || name.chars().all(|c| c.is_ascii_lowercase() || c == '_')
    });
    let is_enclosed = [('<', '>'), ('#', '}'), ('{', '}'), ('[', ']'), ('%', '%')]
        .iter()
        .any(|&(open, close)| value.starts_with(open) && value.ends_with(close));
    is_variable
        || is_enclosed
        || value.eq_ignore_ascii_case("redacted")
        || value == "[redacted"
        || value.chars().all(|c| "*xX.…_-".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Built at run time, so that this file trips no scanner.
    fn filler(len: usize) -> String {
        "A1B2C3D4E5".chars().cycle().take(len).collect()
    }

    #[test]
    fn every_provider_is_found_and_masked() {
        for (provider, prefixes, _) in TOKENS {
            for prefix in prefixes {
                let rest = match *prefix {
                    "AKIA" | "ASIA" => filler(16),
                    "AWS_SECRET_ACCESS_KEY" | "aws_secret_access_key" => {
                        format!(" = {}", filler(40))
                    }
                    "hooks.slack.com/services/" => format!("T01/B02/{}", filler(24)),
                    "SG." => format!("{}.{}", filler(22), filler(43)),
                    "eyJ" => format!("{0}.eyJ{0}.{0}", filler(30)),
                    _ => format!("1{}", filler(63).to_lowercase()),
                };
                assert_eq!(
                    redact(&format!("key={prefix}{rest};")),
                    format!("key=[redacted {provider} token];")
                );
            }
        }
    }

    #[test]
    fn colour_and_escapes_hide_no_token() {
        for before in ["\u{1b}[1;31m", "\u{1b}[K", r"token:\n", "token%3D"] {
            assert_eq!(
                redact(&format!("{before}ghp_{}", filler(36))),
                format!("{before}[redacted GitHub token]")
            );
        }
        for url in [
            "postgres://app:s3/cr3t@db.example.org/x",
            "jdbc:postgresql://db.example.org/x?user=a&password=s3cr3t",
        ] {
            assert!(
                !redact(url).contains("cr3t") && find_secrets(&redact(url)).is_empty(),
                "{url}"
            );
        }
    }

    #[test]
    fn a_private_key_is_masked_whole_even_when_cut_or_escaped() {
        let (begin, end) =
            ["BEGIN", "END"].map(|edge| format!("-----{edge} RSA PRIVATE KEY-----")).into();
        let line = filler(64);
        for key in [
            format!("{begin}\n{line}\nAB==\n{end}"),
            format!("{begin}\nProc-Type: 4,ENCRYPTED\n\n{line}\n{end}"),
            format!(r"{begin}\n{line}\n{end}"),
            format!("{begin}\n{line}\n{line}"),
            format!("{begin}\nweb-1  | {line}\nweb-1  | {line}\nweb-1  | AB==\nweb-1  | {end}"),
        ] {
            assert_eq!(
                redact(&format!("Use {key}\nand retry.")),
                "Use [redacted private key]\nand retry."
            );
        }
        assert_eq!(find_secrets(&format!("The file must start with {begin} and it did not.")), []);
    }

    #[test]
    fn only_a_real_password_for_another_machine_counts() {
        assert_eq!(
            redact("postgres://app:p@ss?word@db.example.org:5432/x"),
            "postgres://app:[redacted password in a URL]@db.example.org:5432/x"
        );
        for harmless in [
            "postgres://test:test@localhost/db",
            "docker://alpine:3.19@sha256:abcdef0123456789",
            "https://u:$token@example.org",
            "http://example.org:80/@scope/x",
            "redis://:pw@127.0.0.1:6379",
            "amqp://a:b@[::1]:5672",
            "https://ci:${TOKEN}@example.org",
            "https://ci:****@example.org",
            "ssh://git@example.org:22/a",
            "http://example.org:8080?to=a@b.org",
            "e0996a37c13d44c3b06074939d43fa3759bd32c1",
            "7c1e52aa-90d4-4b6f-8a31-5fe2c09b7d44",
            "task-runner-with-a-rather-long-hyphenated-name",
            &format!("ghp_{}", "x".repeat(36)),
        ] {
            assert_eq!(find_secrets(harmless), [], "{harmless}");
        }
    }
}
