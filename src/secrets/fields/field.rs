//! Whether the value under a name is a secret, given the name, the syntax and the value's look.

use std::ops::Range;

use super::syntax::Syntax;
use crate::secrets::escapes::unescaped;
use crate::secrets::look::{Look, is_option, is_wordy};
use crate::secrets::names::{Role, is_variable};
use crate::secrets::urls::is_for_this_machine;
use crate::secrets::value::{Value, line_after};

pub(super) struct Field<'a> {
    pub text: &'a str,
    /// What precedes the name on its line.
    pub before: &'a str,
    pub name: &'a str,
    pub role: Role,
    pub value: Value<'a>,
    pub syntax: Syntax,
}

impl Field<'_> {
    pub fn holds_secret(&self) -> bool {
        let mut value = self.value.opening();
        let end = self.value.start + value.len();
        let more = self.more_words(end);
        if self.syntax <= Syntax::Literal {
            value = &self.text[self.value.start..end + more];
        }
        if self.role == Role::Parameter && !self.is_secret_parameter(value) {
            return false;
        }
        let look = Look::of(value);
        let is_literal = self.value.is_quoted() || self.syntax <= Syntax::Literal;
        if self.is_common_word() && !(look == Look::Random && is_base64(value)) {
            return false;
        }
        if look < self.needed() || !is_literal && is_code(&unescaped(value)) {
            return false;
        }
        let is_wording = self.syntax == Syntax::Prose && (is_term(value) || is_option(value));
        if is_wording || value.starts_with("--") && is_option(value) || self.is_gpg_key_id(value) {
            return false;
        }
        match (self.role, look) {
            // A generated key has none of these, and what a debugger prints has many.
            (Role::Key, _) if !is_literal && value.contains(['{', '(', '@', '\\']) => false,
            (Role::Password | Role::Secret, _) if value.len() + more < 6 => false,
            (Role::Password, Look::Random) => true,
            (Role::Password, _) if is_for_this_machine(self.text, self.value.start) => false,
            (Role::Password, Look::Plain) => self.is_plain_password(value),
            (Role::Password | Role::Parameter, _) => true,
            // A sentence may well put a commit id after the word `token`.
            _ if self.syntax == Syntax::Prose && !self.is_identifier() => {
                value.len() >= 16 && !(matches!(self.name, "token" | "secret") && is_hex(value))
            }
            _ => true,
        }
    }

    /// Whether the name is written as a program's setting is, and no word of a sentence.
    fn is_identifier(&self) -> bool {
        is_variable(self.name) || self.name.contains('_')
    }

    /// `PASS` is also a test's result, `pass` a verb, and `auth` the name of many a module.
    fn is_common_word(&self) -> bool {
        match self.syntax {
            Syntax::Setting | Syntax::Literal => false,
            Syntax::Field => matches!(self.name, "PASS" | "auth"),
            Syntax::Prose => {
                self.name.eq_ignore_ascii_case("pass") || matches!(self.name, "auth" | "Auth")
            }
        }
    }

    /// A signing key is mostly named by the id or fingerprint of its public half, as GPG prints it.
    fn is_gpg_key_id(&self, value: &str) -> bool {
        let id = value.trim_start_matches("0x").trim_end_matches('!');
        matches!(id.len(), 8 | 16 | 40)
            && id.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'F'))
            && self.name.to_ascii_lowercase().contains("sign")
    }

    fn needed(&self) -> Look {
        match (self.role, self.syntax) {
            (Role::Password, Syntax::Field) if self.name == "pass" => Look::Complex,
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
            _ if value.bytes().all(|byte| byte.is_ascii_digit()) => true,
            Syntax::Setting => value.len() >= 8,
            Syntax::Literal => value.len() >= 8 && is_lower,
            Syntax::Field | Syntax::Prose => value.len() >= 12 && is_lower && self.ends_line(),
        }
    }

    /// `key` and `session` mostly name cache entries and log streams, by a digest or a UUID.
    fn is_secret_parameter(&self, value: &str) -> bool {
        let name = self.name.to_ascii_lowercase();
        let is_pair = self.text[..self.value.start].ends_with('=');
        if is_pair && self.before.ends_with(['?', '&']) {
            // Some services call their key `appid`, and others a public UUID.
            return if name == "appid" { !value.contains(['-', '.']) } else { value.len() >= 20 };
        }
        let is_secret = if name.ends_with("key") {
            name != "key" && self.syntax != Syntax::Prose && is_base64(value)
        } else if name.ends_with("session") {
            is_pair && !(is_hex(value) && value.contains('-'))
        } else {
            self.syntax != Syntax::Prose && (name.contains("sess") || name.ends_with(".sid"))
        };
        is_secret && value.len() >= 20
    }

    fn ends_line(&self) -> bool {
        let end = self.value.start + self.value.opening().len();
        line_after(self.text, end).trim().is_empty()
    }

    pub fn span(&self) -> Range<usize> {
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
}

/// Such as `config.db.password`, `read_pin(2)` or `Option<Sha256>`.
pub(super) fn is_code(value: &str) -> bool {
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

/// Such as `Argon2id` or `Base64-encoded`, which in a sentence say how a secret is treated.
fn is_term(value: &str) -> bool {
    let algorithms = ["aes", "argon2", "base64", "bcrypt", "md5", "pbkdf2", "scrypt", "sha", "utf"];
    let endings = ["-based", "-encoded", "-encrypted", "-hashed", "-like", "-protected", "-style"];
    let value = value.to_ascii_lowercase();
    let is_variant = |rest: &str| {
        matches!(rest.trim_start_matches('-'), "" | "i" | "d" | "id" | "1" | "8" | "256" | "512")
    };
    endings.iter().any(|ending| value.ends_with(ending))
        || algorithms.iter().filter_map(|name| value.strip_prefix(name)).any(is_variant)
}

fn is_hex(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// Keys are mostly issued in both cases, and digests and ids in one.
fn is_base64(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_+/=".contains(&byte))
        && value.contains(char::is_uppercase)
        && value.contains(char::is_lowercase)
}
