//! Values that stand under a telling name: settings, fields, headers, flags and parameters.

mod columns;
mod field;
mod headers;
mod lists;
mod syntax;

use std::ops::Range;
use std::sync::LazyLock;

use super::look::Look;
use super::marks::Marks;
use super::names::{Role, STEMS};
use super::value::{Value, line_after, line_before};
use super::{Found, SecretKind};
use field::Field;
pub(super) use headers::cookies;
use syntax::value_of;

/// A longer run of letters is data, and no name.
const MAX_NAME_BYTES: usize = 100;

static MARKS: LazyLock<Marks<()>> =
    LazyLock::new(|| Marks::new(STEMS.map(|stem| (stem, ()))).in_any_case());

pub(super) fn may_name_secret(name: &str) -> bool {
    MARKS.find_in(name).next().is_some()
}

pub(super) fn find(text: &str) -> Vec<Found> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let mut found = Vec::new();
    let mut judged = 0;
    let mut in_tables = Vec::new();
    let mut tabled = 0;
    for (stem, ()) in MARKS.find_in(text) {
        if stem.start >= tabled {
            let line = text[tabled..stem.start].rfind('\n').map_or(tabled, |at| tabled + at + 1);
            tabled = columns::read(text, line, &mut in_tables);
        }
        if stem.start < judged {
            continue;
        }
        let lead = text[judged..stem.start].bytes().rev().take_while(is_name).count();
        let name =
            stem.start - lead..stem.end + text[stem.end..].bytes().take_while(is_name).count();
        judged = name.end;
        if name.len() <= MAX_NAME_BYTES {
            found.extend(secrets_under(text, name));
            judged = judged.max(found.last().map_or(0, |(span, _)| span.end));
        }
    }
    found.extend(in_tables);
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
    let Some(role) = Role::of(name, before) else { return Vec::new() };
    let field = Field { text, before, name, role, value, syntax };
    match role {
        Role::Authorization => Vec::from_iter(headers::authorization(&field)),
        Role::Cookies if field.value.opening().trim_end_matches('=').contains('=') => {
            cookies(text, field.value.start)
        }
        _ => lists::secrets(field),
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
