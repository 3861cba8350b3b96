use chrono::Utc;

use super::*;

fn parse(text: &str) -> Result<Query, QueryError> {
    Query::parse(text, &DateTime::<Utc>::UNIX_EPOCH)
}

/// A stemmed word is bare, an exact one quoted.
fn show(node: &Node) -> String {
    let list = |name, nodes: &[Node]| {
        format!("({name}{})", nodes.iter().map(|n| format!(" {}", show(n))).collect::<String>())
    };
    let prefix =
        |field: &Option<Field>| field.map(|field| format!("{field:?}:")).unwrap_or_default();
    match node {
        Node::Phrase { field, text, ending: Ending::Stemmed } => format!("{}{text}", prefix(field)),
        Node::Phrase { field, text, ending: Ending::Exact } => format!("{}'{text}'", prefix(field)),
        Node::Phrase { field, text, ending: Ending::Wildcard } => {
            format!("{}{}…", prefix(field), text.trim_end_matches('*'))
        }
        Node::Near { words, distance, ordered, .. } => {
            format!("({}/{distance} {})", if *ordered { "adj" } else { "near" }, words.join(" "))
        }
        Node::Regex(attribute, regex) => format!("{attribute:?}:/{regex}/"),
        Node::Article(name) => format!("id:{name}"),
        Node::Thread(name) => format!("thread:{name}"),
        Node::ThreadsOf(node) => format!("(threads {})", show(node)),
        Node::Tag(tag) => format!("tag:{tag}"),
        Node::Date(seconds) => format!("date:{seconds:?}"),
        Node::And(nodes) => list("and", nodes),
        Node::Or(nodes) => list("or", nodes),
        Node::Xor(nodes) => list("xor", nodes),
        Node::Not(node) => format!("(not {})", show(node)),
    }
}

fn check(cases: &[(&str, &str)]) {
    for (text, tree) in cases {
        let query = parse(text).unwrap();
        assert_eq!((show(&query.root).as_str(), query.fallback()), (*tree, None), "{text}");
    }
}

#[test]
fn operators_bind_as_in_notmuch() {
    check(&[
        ("a or b c", "(or a (and b c))"),
        ("a NOT b c", "(and a (not (and b c)))"),
        ("not a b", "(not (and a b))"),
        ("a and not b and c", "(and a (not b) c)"),
        ("a or b xor c and d", "(or a (xor b (and c d)))"),
        ("(a or b) -c", "(and (or a b) (not c))"),
        ("-b", "(not b)"),
        ("a --b - c +d", "(and a b c d)"),
        ("x a NEAR b adj/3 c", "(and x (near/10 a b c))"),
        ("a ADJ/2 b", "(adj/2 a b)"),
        ("(a or (b", "(or a b)"),
        ("*", "(and)"),
        ("(*)", "(or)"),
        ("!!!", "(or)"),
    ]);
}

#[test]
fn punctuation_makes_phrases_or_is_ignored() {
    check(&[
        ("Retry retry retr*", "(and 'Retry' retry retr…)"),
        ("a::b c-d x:y", "(and 'a::b' 'c-d' 'x:y')"),
        ("\u{201c}a or b\u{201d} \"open", "(and 'a or b' 'open')"),
        ("call(x) not-found", "(and call x 'not-found')"),
        ("subject: a", "(and subject a)"),
        ("a \"\" b", "(and a b)"),
    ]);
}

#[test]
fn filters_of_one_name_are_alternatives() {
    check(&[
        ("subject:a x subject:b", "(and x (or Subject:'a' Subject:'b'))"),
        ("subject:a and subject:b", "(and Subject:'a' Subject:'b')"),
        ("body:a body:b", "(and Body:a Body:b)"),
        ("id:<a@b> mid:c@d -tag:x", "(and (not tag:x) id:<a@b> id:<c@d>)"),
        ("subject:\"(a or B)\"", "(or Subject:a Subject:'B')"),
        ("body:(a -b) c", "(and (and Body:a (not Body:b)) c)"),
        ("from:bo* DEVTASK:APP-1", "(and Task:'APP-1' From:bo…)"),
        (r#"subject:"/a ""b"" [\]/""#, r#"Subject:/a "b" [\\]/"#),
        ("path:a.b/**", r"Path:/^a\.b(/|$)/"),
        ("thread:{a or thread:{b}}", "(threads (or a (threads b)))"),
        ("(date:@5..@9) or 1..2", "(or date:5..=9 date:1..=2)"),
    ]);
}

#[test]
fn text_that_is_no_query_is_taken_literally() {
    for (text, tree, syntax) in [
        ("could not", "'could not'", Syntax::MissingOperand),
        ("1) a or b", "(and '1' a or b)", Syntax::StrayParenthesis),
        ("error near", "(and error near)", Syntax::DanglingProximity),
    ] {
        let query = parse(text).unwrap();
        assert_eq!((show(&query.root).as_str(), query.fallback()), (tree, Some(syntax)));
    }
}

#[test]
fn what_cannot_be_run_is_refused() {
    let refusal = |text: &str| parse(text).unwrap_err().to_string();
    assert_eq!(refusal("date:soon"), r#""soon" is not a date or a range of dates"#);
    assert_eq!(refusal("subject:/a[/"), "/a[/ is not a valid regex: unclosed character class");
    assert_eq!(refusal("thread:{a"), r#"the '{' in "{a" is never closed"#);
    assert_eq!(
        refusal("lastmod:1.."),
        "lastmod: reads notmuch's own database, which is not used here"
    );
    assert_eq!(
        refusal(&format!("{}a", "(".repeat(65))),
        "the query has more than 64 levels of nesting"
    );
    assert_eq!(refusal(&"a ".repeat(2001)), "the query has more than 2000 words");
    assert_eq!(refusal(&"a".repeat(70_000)), "the query has more than 65536 bytes");
    assert!(refusal(&"from:/a/ ".repeat(33)).contains("more than 32 regexes"));
}
