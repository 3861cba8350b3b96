//! The ways in which a name is joined to its value.

use crate::secrets::names::is_variable;
use crate::secrets::value::{Value, opening};

/// From the surest to the least sure that what follows a name is its literal value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Syntax {
    /// `NAME=value`, `--name=value`, or part of a connection string.
    Setting,
    /// A quoted string, or the text of an XML element.
    Literal,
    /// A bare word after `:` or `=`, which in code is an expression.
    Field,
    /// A word after a space, as in a sentence, a table or a `.netrc`.
    Prose,
}

const BLANK: [char; 3] = [' ', '\t', '\u{a0}'];

/// The value of the name that ends at `end`. `before` is what precedes that name on its line.
pub(super) fn value_of<'a>(
    text: &'a str,
    before: &str,
    name: &str,
    end: usize,
) -> Option<(Value<'a>, Syntax)> {
    let near = opening(&text[end..]);
    let (rest, syntax) = past_joint(before, name, near)?;
    let value = Value::at(text, end + near.len() - rest.len());
    // In `"Password: " + password` the quote ends the string that the name is in.
    if let Some(quote) = rest.chars().next().filter(|c| "\"'".contains(*c))
        && before.matches(quote).count() % 2 == 1
        && !near.starts_with(quote)
        && rest[1..].starts_with([' ', '.', '+', ',', ')'])
    {
        return None;
    }
    let syntax = match syntax {
        Syntax::Field if value.is_quoted() => Syntax::Literal,
        // SQL's `PASSWORD 'x'`.
        Syntax::Prose if value.is_quoted() && is_variable(name) => Syntax::Literal,
        other => other,
    };
    Some((value, syntax))
}

fn past_joint<'a>(before: &str, name: &str, near: &'a str) -> Option<(&'a str, Syntax)> {
    let is_tag = before.ends_with('<') || before.contains('<') && before.ends_with(':');
    if is_tag || before.ends_with("name=\"") && near.starts_with("\">") {
        let (_, content) = near.split_once('>')?;
        let content = content.trim_start().trim_start_matches("<![CDATA[");
        let is_element = content.contains("</") || !content.contains(char::is_whitespace);
        return (is_element && !content.starts_with('<')).then_some((content, Syntax::Literal));
    }
    // In a property list, or in Hadoop's and Maven's settings, the value is the next element.
    if let Some(next) = ["</key>", "</name>"].iter().find_map(|tag| near.strip_prefix(tag)) {
        let next = next.trim_start();
        let content = next.strip_prefix("<string>").or(next.strip_prefix("<value>"))?;
        return Some((content, Syntax::Literal));
    }
    let unquoted = near.strip_prefix(['"', '\'', '`']);
    let mut rest = unquoted.unwrap_or(near);
    if unquoted.is_some() || before.ends_with('[') {
        rest = rest.strip_prefix(']').unwrap_or(rest);
    }
    if let Some(value) = past_value_field(rest) {
        return Some((value, Syntax::Field));
    }
    let spaced = rest.trim_start_matches('*').trim_start_matches(BLANK);
    // An image's tag, a line of a file, or a step in a path of names.
    let is_place = before.ends_with(['/', ':']) && near.starts_with(':') && !near.starts_with(": ");
    if is_place || spaced.starts_with("==") || spaced.starts_with("::") {
        return None;
    }
    let signs = [":=", "=>", "?=", ":-", "=", ":", "："];
    if let Some(after) = signs.iter().find_map(|sign| spaced.strip_prefix(sign)) {
        let is_tight = near.starts_with('=') && !after.starts_with(BLANK);
        if !is_tight {
            return Some((past_preamble(after), Syntax::Field));
        }
        let is_setting = is_variable(name)
            || name.starts_with('-')
            || before.ends_with([';', '?', '&'])
            || before.contains("host=");
        return Some((after, if is_setting { Syntax::Setting } else { Syntax::Field }));
    }
    // `setPassword("x")` and `define("PASSWORD", "x")`.
    let argument = match unquoted {
        Some(_) if before.trim_end_matches(['"', '\'']).ends_with('(') => spaced.strip_prefix(','),
        Some(_) => None,
        None => near.strip_prefix('('),
    };
    if let Some(argument) = argument.map(str::trim_start) {
        return argument.starts_with(['"', '\'']).then_some((argument, Syntax::Prose));
    }
    // A flag in a list of arguments, or on a command line.
    if name.starts_with('-') {
        let value = spaced.strip_prefix(',').unwrap_or(spaced).trim_start_matches(BLANK);
        let is_apart = value.len() < rest.len() && !value.starts_with('-');
        return is_apart.then_some((value, Syntax::Field));
    }
    (spaced.len() < rest.len()).then(|| (past_filler(spaced), Syntax::Prose))
}

/// As in `password is x`, `Password for admin: x`, `Unseal Key 1: x` and a row of a table.
fn past_filler(sentence: &str) -> &str {
    let is_label = sentence.starts_with("for ")
        || sentence.starts_with("provided:")
        || sentence.starts_with("is:")
        || sentence.starts_with(char::is_numeric) && sentence.get(1..2) == Some(":");
    let value = match sentence.split_once(": ") {
        Some((label, value)) if is_label && !label.contains('\n') => Some(value),
        _ => ["is ", "was ", "to ", "| "].iter().find_map(|word| sentence.strip_prefix(word)),
    };
    value.unwrap_or(sentence).trim_start_matches(BLANK)
}

/// A name and a value in two fields, as in Kubernetes' `env`, ECS, and .NET's `<add key= value=>`.
fn past_value_field(rest: &str) -> Option<&str> {
    let field = rest.trim_start_matches(|c: char| c.is_whitespace() || ",\"".contains(c));
    let field = field.strip_prefix("android:").unwrap_or(field);
    let after = field.strip_prefix("value").or_else(|| field.strip_prefix("Value"))?;
    let value = after.trim_start_matches('"').trim_start().strip_prefix([':', '='])?;
    Some(value.trim_start_matches(BLANK))
}

/// Skips Markdown's emphasis, a type before `=`, a list's bracket, or the start of a YAML block.
fn past_preamble(after: &str) -> &str {
    let after = after.strip_prefix("** ").unwrap_or(after).trim_start_matches(BLANK);
    if let Some((kind, value)) = after.split_once(" = ")
        && kind.chars().all(|c| c.is_ascii_alphabetic() || "&'".contains(c))
    {
        return value;
    }
    if let Some((first, next)) = after.split_once('\n') {
        let is_block = matches!(first.trim_end(), "|" | "|-" | ">" | ">-");
        let is_wrapped = first.trim().is_empty() && next.trim_start().starts_with(['"', '\'']);
        if is_block || is_wrapped {
            return next.trim_start();
        }
    }
    after.strip_prefix('[').filter(|list| list.starts_with(['"', '\''])).unwrap_or(after)
}
