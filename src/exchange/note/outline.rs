//! The parts of a note: its front matter, and its sections without their code and comments.

pub(super) struct Outline<'a> {
    /// YAML or TOML.
    pub front_matter: &'a str,
    /// The first has no heading, and may be empty.
    pub sections: Vec<Section<'a>>,
}

#[derive(Default)]
pub(super) struct Section<'a> {
    /// From 1 to 6, or 0 for what is above the first heading.
    pub level: usize,
    pub heading: &'a str,
    /// An empty one ends a paragraph.
    pub lines: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        let fenced = |mark: &str| {
            let rest = text.trim_start().strip_prefix(mark)?.trim_start_matches(' ');
            let (front_matter, body) = rest.strip_prefix('\n')?.split_once(&format!("\n{mark}"))?;
            Some((front_matter, body))
        };
        let (front_matter, body) = fenced("---").or_else(|| fenced("+++")).unwrap_or(("", text));
        let mut sections = Vec::new();
        let mut section = Section::default();
        // What ends the code or the comment that is being passed over.
        let mut closing: Option<&str> = None;
        for line in body.lines() {
            let start = line.trim();
            if let Some(mark) = closing {
                if start.starts_with(mark) || mark == "-->" && start.contains(mark) {
                    closing = None;
                }
            } else if let Some(mark) = opening(start) {
                closing = Some(mark);
            } else if let Some((level, heading)) = heading(line, &mut section.lines) {
                let next = Section { level, heading, lines: Vec::new() };
                sections.push(std::mem::replace(&mut section, next));
            } else {
                section.lines.push(line);
            }
        }
        sections.push(section);
        Self { front_matter, sections }
    }

    /// The place of the section whose heading is the note's.
    pub fn title_section(&self) -> Option<usize> {
        let opens_the_note = self.sections[0].lines.iter().all(|line| line.trim().is_empty());
        let sections = self.sections.iter().enumerate().filter(|(_, it)| !it.heading.is_empty());
        sections
            .into_iter()
            .find(|(place, it)| it.level == 1 || it.level == 2 && *place == 1 && opens_the_note)
            .map(|(place, _)| place)
    }

    pub fn title(&self) -> Option<&'a str> {
        self.field("title").or_else(|| Some(self.sections[self.title_section()?].heading))
    }

    /// From the front matter; or near the top, from `Name: value` or the line under `## Name`.
    pub fn field(&self, name: &str) -> Option<&'a str> {
        let is_name =
            |text: &str| text.trim_matches(['*', '-', '_', ' ']).eq_ignore_ascii_case(name);
        let labelled = |line: &'a str| {
            line.split_once([':', '=']).filter(|(label, _)| is_name(label)).map(|(_, value)| value)
        };
        // Each line, with the heading that it is directly under.
        let lines = self.sections.iter().flat_map(|section| {
            let filled = section.lines.iter().copied().filter(|line| !line.trim().is_empty());
            let own = (section.level > 0).then_some(("", section.heading));
            own.into_iter()
                .chain([section.heading].into_iter().chain(std::iter::repeat("")).zip(filled))
        });
        let top: Vec<_> = lines.take(8).collect();
        let value =
            self.front_matter.lines().chain(top.iter().map(|(_, line)| *line)).find_map(labelled);
        let headed = || top.iter().find(|(heading, _)| is_name(heading)).map(|(_, line)| *line);
        value.or_else(headed).map(unquoted).filter(|value| !value.is_empty())
    }

    /// A field that is written `[a, b]`, or in the front matter with an item on each line.
    pub fn list(&self, name: &str) -> Vec<&'a str> {
        let inline = self.field(name).unwrap_or_default().trim_matches(['[', ']']).split(',');
        let below = self
            .front_matter
            .lines()
            .skip_while(|line| line.trim_end().strip_suffix(':') != Some(name))
            .skip(1)
            .map_while(|line| line.trim_start().strip_prefix("- "));
        inline.chain(below).map(unquoted).filter(|item| !item.is_empty()).collect()
    }
}

/// If a line opens code or a comment of several lines, what will close it.
fn opening(line: &str) -> Option<&str> {
    if line.starts_with("<!--") && !line.contains("-->") {
        return Some("-->");
    }
    let mark = line.chars().next().filter(|mark| "`~".contains(*mark))?;
    let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !rest.contains('`')).then_some(fence)
}

/// A line that is a heading, or that underlines the last of those `above`, which is then taken.
fn heading<'a>(line: &'a str, above: &mut Vec<&'a str>) -> Option<(usize, &'a str)> {
    let text = line.trim_start_matches('#');
    let level = line.len() - text.len();
    if level > 1 || level == 1 && text.starts_with([' ', '\t']) {
        return Some((level, text.trim_matches([' ', '\t', '#'])));
    }
    let rule = line.trim_end();
    let level = 1 + ['=', '-']
        .iter()
        .position(|&mark| rule.len() > 1 && rule.chars().all(|c| c == mark))?;
    let stands_alone = match above[..] {
        [] => false,
        [.., before, _] if !before.trim().is_empty() => false,
        [.., last] => !last.trim().is_empty(),
    };
    above.pop_if(|_| stands_alone).map(|heading| (level, heading.trim()))
}

fn unquoted(value: &str) -> &str {
    value.trim_matches(['"', '\'', '*', ' '])
}
