//! Values that stand under a telling name: settings, fields, headers, flags and parameters.

mod headers;
mod syntax;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::escapes::unescaped;
use super::look::{Look, is_wordy};
use super::names::{Role, STEMS};
use super::urls::is_for_this_machine;
use super::value::{Value, line_after, line_before};
use super::{Found, SecretKind};
pub(super) use headers::cookies;
use syntax::{Syntax, value_of};

/// A longer run of letters is data, and no name.
const MAX_NAME_BYTES: usize = 100;

static STEM_SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(STEMS)
        .expect("the list is small")
});

pub(super) fn may_name_secret(name: &str) -> bool {
    STEM_SEARCHER.is_match(name)
}

pub(super) fn find(text: &str) -> Vec<Found> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let mut found = Vec::new();
    let mut judged = 0;
    for stem in STEM_SEARCHER.find_iter(text) {
        if stem.start() < judged {
            continue;
        }
        let lead = text[judged..stem.start()].bytes().rev().take_while(is_name).count();
        let name = stem.start() - lead
            ..stem.end() + text[stem.end()..].bytes().take_while(is_name).count();
        judged = name.end;
        if name.len() <= MAX_NAME_BYTES {
            found.extend(secrets_under(text, name));
            judged = judged.max(found.last().map_or(0, |(span, _)| span.end));
        }
    }
    found
}

fn secrets_under(text: &str, name: Range<usize>) -> Vec<Found> {
    let before = line_before(text, name.start);
    let Range { start, end } = name;
    let name = &text[start..end];
    if name.eq_ignore_ascii_case("identified") {
        return Vec::from_iter(sql_password(text, end));
    }
    let field = value_of(text, before, name, end).filter(|_| !name.ends_with('.'));
    let Some((value, syntax)) = field else { return Vec::new() };
    let Some(role) = Role::of(name) else { return Vec::new() };
    let field = Field { text, before, name, role, value, syntax };
    match role {
        Role::Authorization => Vec::from_iter(headers::authorization(&field)),
        Role::Cookies if field.value.opening().trim_end_matches('=').contains('=') => {
            cookies(text, field.value.start)
        }
        _ if field.holds_secret() => vec![(field.span(), field.kind())],
        _ => Vec::new(),
    }
}

/// `IDENTIFIED BY 'x'`, with or without a plugin's name between.
fn sql_password(text: &str, end: usize) -> Option<Found> {
    let by = line_after(text, end).to_ascii_lowercase().find(" by ")?;
    let value = Value::at(text, end + by + " by ".len());
    let is_sql = text[..end].ends_with('D') || text[..value.start].ends_with('\'');
    let needed = if is_sql && value.is_quoted() { Look::Plain } else { Look::Complex };
    (is_sql && Look::of(value.opening()) >= needed).then(|| (value.span(), SecretKind::Password))
}

struct Field<'a> {
    text: &'a str,
    /// What precedes the name on its line.
    before: &'a str,
    name: &'a str,
    role: Role,
    value: Value<'a>,
    syntax: Syntax,
}

impl Field<'_> {
    fn holds_secret(&self) -> bool {
        let mut value = self.value.opening();
        if self.syntax <= Syntax::Literal {
            let end = self.value.start + value.len();
            value = &self.text[self.value.start..end + self.more_words(end)];
        }
        let look = Look::of(value);
        let is_literal = self.value.is_quoted() || self.syntax <= Syntax::Literal;
        if look < self.needed() || !is_literal && is_code(&unescaped(value)) {
            return false;
        }
        match (self.role, look) {
            // A generated key has none of these, and what a debugger prints has many.
            (Role::Key, _) if !is_literal && value.contains(['{', '(', '@', '\\']) => false,
            (Role::Password | Role::Secret, _) if value.len() < 6 => false,
            (Role::Password, Look::Random) => true,
            (Role::Password, _) if is_for_this_machine(self.text, self.value.start) => false,
            (Role::Password, Look::Plain) => self.is_plain_password(value),
            (Role::Parameter, _) => self.is_secret_parameter(value),
            // A sentence may well put a commit id after the word `token`.
            _ if self.syntax == Syntax::Prose => {
                let is_one_word = self.name.bytes().all(|byte| byte.is_ascii_lowercase());
                value.len() >= 16 && !(is_one_word && is_hex(value))
            }
            _ => true,
        }
    }

    fn needed(&self) -> Look {
        // `pass` is also a verb, and a test's result.
        let is_ambiguous = self.name.eq_ignore_ascii_case("pass");
        match (self.role, self.syntax) {
            (Role::Password, Syntax::Prose) if is_ambiguous => Look::Random,
            (Role::Password, Syntax::Field) if self.name == "PASS" => Look::Random,
            (Role::Password, Syntax::Field) if is_ambiguous => Look::Complex,
            (Role::Password, Syntax::Prose) if self.is_directive() => Look::Mixed,
            (Role::Password, Syntax::Prose) => Look::Complex,
            (Role::Password, _) => Look::Plain,
            (Role::Secret, Syntax::Setting | Syntax::Literal) => Look::Mixed,
            (Role::Secret, Syntax::Field) | (Role::Key, Syntax::Setting) => Look::Complex,
            _ => Look::Random,
        }
    }

    /// A line of a `.netrc` or of a server's configuration, which has no sign after the name.
    fn is_directive(&self) -> bool {
        self.ends_line() && (self.before.trim().is_empty() || self.before.contains("login "))
    }

    /// Without a digit or a sign, a value could as well be a label, a type or a variable.
    fn is_plain_password(&self, value: &str) -> bool {
        let is_lower =
            value.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b' '));
        match self.syntax {
            Syntax::Setting => value.len() >= 8,
            Syntax::Literal => value.len() >= 8 && is_lower,
            Syntax::Field | Syntax::Prose => value.len() >= 12 && is_lower && self.ends_line(),
        }
    }

    /// `key` and `session` mostly name cache entries and log streams, by a digest or a UUID.
    fn is_secret_parameter(&self, value: &str) -> bool {
        let is_pair = self.text[..self.value.start].ends_with('=');
        let is_in_url = self.before.ends_with(['?', '&']);
        let is_cookie = self.name.to_ascii_lowercase().contains("sess") && !value.contains('-')
            || self.name.ends_with(".sid");
        is_pair && value.len() >= 20 && (is_in_url || is_cookie)
    }

    fn ends_line(&self) -> bool {
        let end = self.value.start + self.value.opening().len();
        line_after(self.text, end).trim().is_empty()
    }

    fn span(&self) -> Range<usize> {
        let span = self.value.span();
        span.start..span.end + self.more_words(span.end)
    }

    /// In YAML, XML and connection strings a password may hold spaces without quotes. This is the
    /// length of what follows its first word, which ends at `end`.
    fn more_words(&self, end: usize) -> usize {
        if self.role != Role::Password || self.value.is_quoted() {
            return 0;
        }
        let rest = line_after(self.text, end);
        let more = match self.syntax {
            Syntax::Setting if self.before.ends_with(';') => rest.split_once(';'),
            Syntax::Literal => rest.split_once("</"),
            Syntax::Field if self.before.trim().is_empty() && !rest.contains(['=', ':']) => {
                rest.split_once(" #").or(Some((rest, "")))
            }
            _ => None,
        };
        match more {
            Some((more, _)) if more.starts_with(' ') => more.trim_end().len(),
            _ => 0,
        }
    }

    fn kind(&self) -> SecretKind {
        if self.role == Role::Password { SecretKind::Password } else { SecretKind::Credential }
    }
}

/// Such as `config.db.password`, `read_pin(2)` or `Option<Sha256>`.
fn is_code(value: &str) -> bool {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let name = value.trim_start_matches(['&', '*', '$', '@', '!', '(', '[', '{', '_']);
    let (first, rest) = name.split_at(name.find(|c| !is_name(c)).unwrap_or(name.len()));
    let is_spelt =
        first.len() <= 3 && !first.contains(|c: char| c.is_ascii_digit()) || is_wordy(first);
    let is_member = [".", "::", "->", "?."].iter().any(|sign| rest.starts_with(sign))
        && (is_wordy(rest) || rest.contains('('));
    let is_constant = first.contains('_') && rest.is_empty() && is_wordy(first) && {
        !first.contains(|c: char| c.is_ascii_lowercase())
            || !first.contains(|c: char| c.is_ascii_digit())
    };
    rest.starts_with("()")
        || is_spelt && (is_member || rest.starts_with(['(', '[', '<']))
        || is_constant
}

fn is_hex(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}
