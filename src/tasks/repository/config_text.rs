//! Writes `.dev-board.toml`, and keeps its comments.

use toml::{Table, Value};

/// Every setting is commented out, for [`with_setting`] to fill in.
pub(crate) const TEMPLATE: &str = r#"# Settings for db-task. Commit this file: verification reads it from the integration branch.

# New tickets are numbered PREFIX-1, PREFIX-2, and so on.
# prefix = "APP"

# The branch that work is merged into. By default, the repository's main branch.
# integration = "main"

# `db-task submit` runs these in a clean checkout. `setup` supplies what that lacks.
# A monorepo can have one for each directory, as in: test.api = "go test -v ./..."
# setup = "npm ci"
# test = "cargo test"
# timeout = "30m"

# Believe exit code 0 even if no test runner reports a count.
# trust_exit_code = true

# Leave merged work in qa until someone has tried it, and run `db-task pass`.
# qa = "person"

# How long a claim lasts after its holder's last move.
# lease = "4h"
"#;

/// Puts a setting in place of its line, or of its commented example, or else at the top. `None` if
/// that would change anything else, as when its value spans several lines.
pub(crate) fn with_setting(text: &str, key: &str, value: Value) -> Option<String> {
    let setting = match &value {
        Value::Table(entries) => {
            let line = |(name, entry): (&String, _)| {
                format!("{key}.{} = {entry}\n", Value::from(name.as_str()))
            };
            entries.iter().map(line).collect()
        }
        _ => format!("{key} = {value}\n"),
    };
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let place_of = |start: &str| {
        lines
            .iter()
            .position(|line| line.split_once('=').is_some_and(|(name, _)| name.trim() == start))
    };
    match place_of(key).or_else(|| place_of(&format!("# {key}"))) {
        Some(place) => lines[place] = &setting,
        None => lines.insert(0, &setting),
    }
    let edited = lines.concat();
    let mut wanted: Table = text.parse().ok()?;
    wanted.insert(key.to_owned(), value);
    (edited.parse::<Table>().ok()? == wanted).then_some(edited)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tasks::repository::config::Config;

    #[test]
    fn any_command_reads_back() {
        let command = "sh -c 'echo \"a\\b\"'\n# lease = 1";
        let text = with_setting(TEMPLATE, "test", command.into()).unwrap();
        let config = Config::parse(text.as_bytes(), "file").unwrap();
        assert_eq!(config, Config { test: Some(command.to_owned()), ..Config::default() });
    }

    #[test]
    fn nothing_else_is_changed() {
        let set = |text| with_setting(text, "test", "new".into());
        assert_eq!(
            set("# Ours\ntest='old'\nlease = 9").unwrap(),
            "# Ours\ntest = \"new\"\nlease = 9"
        );
        assert_eq!(set("[setup]\napi = 'x'").unwrap(), "test = \"new\"\n[setup]\napi = 'x'");
        assert_eq!(set("[test]\napi = 'x'"), None);
        assert_eq!(set("test = '''\nold\n'''"), None);
    }
}
