//! Tells a command that shows stored text, whose errors are quotations, from one that does work.

const VIEWERS: &[&str] = &[
    "ag",
    "awk",
    "bat",
    "cat",
    "cd",
    "cut",
    "db-post",
    "db-search",
    "dev-board",
    "diff",
    "echo",
    "egrep",
    "find",
    "grep",
    "head",
    "jq",
    "less",
    "ls",
    "man",
    "more",
    "nl",
    "notmuch",
    "printf",
    "pwd",
    "rg",
    "sed",
    "sort",
    "tail",
    "tr",
    "true",
    "uniq",
    "wc",
];
const VIEWING_SUBCOMMANDS: &[(&str, &[&str])] = &[
    ("git", &["blame", "diff", "grep", "log", "show", "status"]),
    ("db-task", &["add", "doctor", "list", "log", "next", "show"]),
];

pub fn only_displays(command_line: &str) -> bool {
    simple_commands(command_line).all(|command| {
        let mut words = command.split_whitespace().skip_while(|word| word.contains('='));
        let Some(program) = words.next().and_then(|path| path.rsplit('/').next()) else {
            return true;
        };
        let subcommand = words.find(|word| !word.starts_with('-')).unwrap_or_default();
        let views = VIEWERS.contains(&program)
            || VIEWING_SUBCOMMANDS
                .iter()
                .any(|(name, some)| *name == program && some.contains(&subcommand));
        // A log holds the failure of an earlier command.
        views && !command.contains(".log")
    })
}

/// Splits at the shell's operators, outside quotes. The `&` of `2>&1` is none.
fn simple_commands(command_line: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut previous) = (None, ' ');
    command_line.split(move |c: char| {
        let before = std::mem::replace(&mut previous, c);
        match (quote, c) {
            _ if before == '\\' => {}
            (None, '\'' | '"') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, ';' | '|' | '&' | '\n') => return before != '>',
            _ => {}
        }
        false
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_working_command_among_viewers_counts() {
        for viewing in [
            "cat notes.md",
            "cd src && /bin/grep -rn 'a|b; make' . 2>&1 | head",
            "LANG=C git --no-pager log -p",
            "db-task show A-1",
        ] {
            assert!(only_displays(viewing), "{viewing}");
        }
        for working in
            ["make | tail", "cat a.py | python3", "git add .", "ls\nnpm test", "tail build.log"]
        {
            assert!(!only_displays(working), "{working}");
        }
    }
}
