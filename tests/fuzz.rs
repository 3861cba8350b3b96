//! Seeded nonsense for every parser: none may panic or overflow its stack.

use std::fs;

use chrono::Utc;
use dev_board::{
    Article, Board, BoardName, Draft, ErrorOutput, NotMail, Places, ProjectKey, Query, Search,
    SecretPolicy, Selector, parse_expiry, parse_moment,
};
use fastrand::Rng;

const ANY: &[&str] = &[
    " ",
    " ",
    "\n",
    "\r",
    "\t",
    "a",
    "Z",
    "7",
    "00",
    "4294967296",
    "é",
    "e\u{301}",
    "ß",
    "İ",
    "接",
    "\u{ff9e}",
    "\u{200b}",
    "\u{feff}",
    "\u{fdfa}",
    "“",
    "”",
    "’",
    "😀",
    "\u{1b}[",
    "\u{1}",
    "_",
    "'",
    "\"",
    "`",
    ".",
    "..",
    ":",
    "/",
    "-",
    "+",
    "#",
    "*",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "=",
    "\\",
    ",",
    "@",
    "U.S.",
    "aB",
];
const QUERY: &[&str] = &[
    " and ", " or ", " not ", " xor ", " NEAR ", " adj/", "subject:", "body:", "from:", "id:",
    "thread:", "thread:{", "date:", "tag:", "path:", "mid:/", "lock",
];
const DATE: &[&str] = &[
    "2026", "03", "31", "12", "pm", "T", "d", "M", "y", "th", "monday", "march", "last", "now",
    "noon", "+0100",
];
const MAIL: &[&str] = &[
    "\nSubject: ",
    "\nFrom: ",
    "\nReferences: <",
    "\nSupersedes: ",
    "\nDate: ",
    "\nExpires: ",
    "\nKeywords: ",
    "\nMessage-ID: <",
    "=?utf-8?Q?",
    "=?x?B?",
    "?=",
    "\nContent-Type: text/html",
    "\nContent-Type: multipart/mixed; boundary=b",
    "\n--b\n",
    "\n\n",
    "\nContent-Type: message/rfc822\n",
    "\nContent-Transfer-Encoding: base64",
    "<div",
    "&amp",
    "lock",
];
const LOG: &[&str] = &[
    "error: ",
    " not found",
    "KeyError",
    "E0463",
    " no such ",
    "warning: ",
    "a.c:1:",
    "\n    ",
    "```",
    "://",
    "lock",
    ". A",
];

fn nonsense(rng: &mut Rng, own: &[&str], most: usize) -> String {
    (0..rng.usize(..most))
        .map(|_| if rng.bool() { ANY[rng.usize(..ANY.len())] } else { own[rng.usize(..own.len())] })
        .collect()
}

#[test]
fn dates_are_read_or_refused() {
    let (mut rng, now) = (Rng::with_seed(1), Utc::now());
    let is_read = |_: &i32| {
        let text = nonsense(&mut rng, DATE, 6);
        parse_expiry(&text, &now).is_ok() | parse_moment(&text, &now).is_ok()
    };
    assert!((0..30_000).filter(is_read).count() > 500);
}

#[test]
fn any_mail_can_be_indexed_and_any_question_put_to_it() {
    let (mut rng, now) = (Rng::with_seed(2), Utc::now());
    let state = tempfile::tempdir().unwrap();
    let places = Places::under(state.path()).unwrap();
    let new = places.root().join("projects/demo/boards/general/new");
    let board =
        Board::new(places, "demo".parse::<ProjectKey>().unwrap().into(), BoardName::default());
    board.create().unwrap();

    for number in 0..3000 {
        let mail = nonsense(&mut rng, MAIL, 40) + "\n\n" + &nonsense(&mut rng, LOG, 40);
        // That is how a caught panic is reported.
        assert_ne!(Article::parse(mail.as_bytes()).err(), Some(NotMail::Malformed), "{mail:?}");
        if number < 200 {
            fs::write(new.join(number.to_string()), mail).unwrap();
        }
    }
    for _ in 0..30 {
        let draft = Draft::new(
            "a".parse().unwrap(),
            nonsense(&mut rng, LOG, 9) + "s",
            (nonsense(&mut rng, LOG, 60) + "b").parse().unwrap(),
        );
        board.post(Draft { secrets: SecretPolicy::Redact, ..draft }).unwrap();
    }

    let (scope, mut answered) = (board.scope().unwrap(), 0);
    for round in 0..1500 {
        let selector = match round % 6 {
            0 => Ok(Selector::Error(ErrorOutput::from(nonsense(&mut rng, LOG, 40).as_str()))),
            1 => Ok(Selector::Text(nonsense(&mut rng, LOG, 10))),
            _ => Query::parse(&nonsense(&mut rng, QUERY, 10), &now).map(Selector::Query),
        };
        let Ok(selector) = selector else { continue };
        let search = Search { limit: 2, ..selector.into() };
        let found = scope.search(&search).unwrap_or_else(|error| panic!("{error}: {search:?}"));
        match found.threads.first() {
            Some(thread) => {
                answered += scope.thread(&thread.hits[0].id.clone().into(), None).map_or(0, |_| 1)
            }
            None => _ = scope.suggest(&search).unwrap(),
        }
    }
    assert!(answered > 200, "{answered}");
}

#[test]
fn deep_nesting_is_refused_or_survived() {
    let now = Utc::now();
    for opener in ["(", "thread:{", "subject:(", "-(", "not (", "body:(a "] {
        let closer = if opener.ends_with('{') { "}" } else { ")" };
        assert!(
            Query::parse(&format!("{}a{}", opener.repeat(500), closer.repeat(500)), &now).is_err(),
            "{opener}"
        );
    }
    let level =
        |depth| format!("Content-Type: multipart/mixed; boundary=b{depth}x\n\n--b{depth}x\n");
    let multipart: String = (0..20_000).map(level).collect();
    assert_eq!(
        Article::parse(format!("Subject: deep\n{multipart}\ntext").as_bytes()).unwrap().subject,
        "deep"
    );
    let folded = "Content-Type:\n message/rfc822\n\n".repeat(100_000);
    assert_eq!(
        Article::parse(format!("Subject: deep\n{folded}").as_bytes()).err(),
        Some(NotMail::TooNested)
    );
}
