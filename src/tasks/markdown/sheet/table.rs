//! Finds the tables in Markdown as people type it.
//!
//! A Markdown library would pad or cut a row to its header's width, and end a table at an empty
//! line. The doctor must report the first, and look past the second.

pub(crate) struct Table {
    /// The last heading above it, in lower case.
    pub heading: String,
    /// The header's cells, as lower-case letters only.
    pub columns: Vec<String>,
    /// Each row's line number and cells.
    pub rows: Vec<(usize, Vec<String>)>,
}

impl Table {
    /// The first of these names that is a column.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.columns.iter().position(|column| column == name))
    }
}

pub(crate) fn tables(markdown: &str) -> Vec<Table> {
    let lines = visible_lines(markdown);
    let (mut tables, mut heading, mut is_open) = (Vec::<Table>::new(), String::new(), false);
    for (at, &(number, line)) in lines.iter().enumerate() {
        let is_header = lines.get(at + 1).is_some_and(|(_, next)| is_rule(next));
        if line.starts_with('#') || !line.contains('|') {
            is_open = false;
            if line.starts_with('#') || line.starts_with("**") && line.ends_with("**") {
                heading = line.to_lowercase();
            }
        } else if is_rule(line) {
        } else if let Some(table) = tables.last_mut().filter(|_| is_open && !is_header) {
            table.rows.push((number, cells(line)));
        } else if is_header || line.starts_with('|') {
            let name = |cell: &String| {
                cell.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase()
            };
            tables.push(Table {
                heading: heading.clone(),
                columns: cells(line).iter().map(name).collect(),
                rows: Vec::new(),
            });
            is_open = true;
        }
    }
    tables
}

/// The numbered lines that are not blank, fenced or commented out.
pub(super) fn visible_lines(markdown: &str) -> Vec<(usize, &str)> {
    let mut closer: Option<&str> = None;
    let is_visible = |&(_, line): &(usize, &str)| {
        match closer {
            Some("-->") => _ = closer.take_if(|_| line.contains("-->")),
            Some(fence) => _ = closer.take_if(|_| line.starts_with(fence)),
            None if line.starts_with("<!--") => closer = (!line.contains("-->")).then_some("-->"),
            None => {
                match ["````", "```", "~~~"].into_iter().find(|fence| line.starts_with(fence)) {
                    None => return !line.is_empty(),
                    fence => closer = fence,
                }
            }
        }
        false
    };
    (1..).zip(markdown.lines().map(str::trim)).filter(is_visible).collect()
}

fn is_rule(line: &str) -> bool {
    line.contains('|') && line.contains("--") && line.chars().all(|c| "|-: \t".contains(c))
        || line.contains("|-") && line.chars().all(|c| "|-:".contains(c))
}

/// Outer pipes are optional, and an escaped pipe is text. Emphasis and backticks are dropped.
fn cells(line: &str) -> Vec<String> {
    let mut cells = vec![String::new()];
    let mut chars = line.strip_prefix('|').unwrap_or(line).chars().peekable();
    while let Some(c) = chars.next() {
        let text = match c {
            '|' if chars.peek().is_some() => {
                cells.push(String::new());
                None
            }
            '\\' => chars.next_if(char::is_ascii_punctuation).or(Some(c)),
            '|' | '`' | '\u{200b}' => None,
            '*' if chars.next_if_eq(&'*').is_some() => None,
            c => Some(c),
        };
        cells.last_mut().into_iter().for_each(|cell| cell.extend(text));
    }
    let bare = |cell: &str| {
        let inner = ["__", "_", "*"]
            .into_iter()
            .find_map(|mark| cell.strip_prefix(mark)?.strip_suffix(mark));
        inner.unwrap_or(cell).to_owned()
    };
    cells.iter().map(|cell| bare(cell.trim())).collect()
}
