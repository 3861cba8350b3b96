//! Renders an article's Markdown so that it can show text, and do nothing else.

use maud::{Markup, PreEscaped};
use pulldown_cmark::{
    Alignment, CodeBlockKind, CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd,
    html,
};

pub fn render(text: &str) -> Markup {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    // For each link or image that is open, whether it became a link.
    let mut open: Vec<bool> = Vec::new();
    let events = Parser::new_ext(text, options).filter_map(|event| {
        Some(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
            // Pasted output is made of lines.
            Event::SoftBreak => Event::HardBreak,
            // An image becomes a link, since fetching it would tell its host who is reading.
            Event::Start(
                Tag::Link { link_type, dest_url, title, id }
                | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let is_link =
                    !open.contains(&true) && (link_type == LinkType::Email || is_safe(&dest_url));
                open.push(is_link);
                is_link.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))?
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                open.pop()?.then_some(Event::End(TagEnd::Link))?
            }
            // The page's own headings stay the largest.
            Event::Start(Tag::Heading { level, .. }) => Event::Start(Tag::Heading {
                level: lowered(level),
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            }),
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lowered(level))),
            // Alignment is written as an inline style, which our policy forbids.
            Event::Start(Tag::Table(columns)) => {
                Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
            }
            other => other,
        })
    });
    let mut page = String::new();
    html::push_html(&mut page, events);
    PreEscaped(page)
}

fn is_safe(url: &CowStr<'_>) -> bool {
    let scheme = url.split_once(':').map_or("", |(scheme, _)| scheme);
    ["http", "https", "mailto"].iter().any(|safe| scheme.eq_ignore_ascii_case(safe))
}

fn lowered(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_links_and_images_cannot_act() {
        for (text, html) in [
            ("a <img src=x> b", "<p>a &lt;img src=x&gt; b</p>\n"),
            ("<script>x</script>", "<pre><code>&lt;script&gt;x&lt;/script&gt;</code></pre>\n"),
            (
                "[a](JaVaScript:x) [b](java&#9;script:x) [c](//host) <data:d>",
                "<p>a b c data:d</p>\n",
            ),
            ("![alt](https://host/p.png)", "<p><a href=\"https://host/p.png\">alt</a></p>\n"),
            ("[![b](https://i)](https://a)", "<p><a href=\"https://a\">b</a></p>\n"),
            ("# One\ntwo\nthree", "<h3>One</h3>\n<p>two<br />\nthree</p>\n"),
        ] {
            assert_eq!(render(text).into_string(), html);
        }
    }
}
