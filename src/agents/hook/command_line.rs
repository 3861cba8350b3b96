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
    "done",
    "egrep",
    "fi",
    "find",
    "for",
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
    "read",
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

/// Words that come before the program that a command runs.
const PREAMBLES: &[&str] =
    &["!", "command", "do", "else", "env", "if", "sudo", "then", "time", "while", "xargs"];

/// Whether `output` is only text that was already stored, and no viewer's own complaint.
pub fn only_displays(command_line: &str, output: &str) -> bool {
    simple_commands(command_line).all(|command| {
        let words = command
            .split_whitespace()
            .map(|word| word.trim_matches(['(', ')', '{', '}', '"', '\'']));
        let is_preamble = |word: &&str| {
            word.is_empty()
                || word.contains('=')
                || word.starts_with('-')
                || PREAMBLES.contains(word)
        };
        let words: Vec<_> = words.skip_while(is_preamble).collect();
        let Some(program) = words.first().and_then(|path| path.rsplit('/').next()) else {
            return true;
        };
        // These two of git's options take a value.
        let mut operands = words
            .windows(2)
            .filter(|pair| !pair[1].starts_with('-') && !matches!(pair[0], "-C" | "-c"));
        let subcommand = operands.next().map_or("", |pair| pair[1]);
        let views = VIEWERS.contains(&program)
            || VIEWING_SUBCOMMANDS
                .iter()
                .any(|(name, some)| *name == program && some.contains(&subcommand));
        // A log holds the failure of an earlier command.
        let shows_log =
            words.last().is_some_and(|file| file.ends_with(".log") && *file != "console.log");
        let complains = output.starts_with(&format!("{program}: "))
            || program == "git" && output.starts_with("fatal: ");
        views && !shows_log && !complains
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
            "git -C . diff | head",
            "for f in *.md; do cat $f; done",
            "find . | xargs -0 grep -v console.log notes.md",
        ] {
            assert!(only_displays(viewing, "error"), "{viewing}");
        }
        for working in
            ["make | tail", "cat a.py | python3", "git add .", "ls\nnpm test", "tail build.log"]
        {
            assert!(!only_displays(working, "error"), "{working}");
        }
        assert!(!only_displays("ls golden", "ls: cannot access golden"));
    }
}
