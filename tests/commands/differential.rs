//! Generated archives and queries, put to notmuch and to us.

use std::collections::BTreeSet;

use chrono::{TimeDelta, Utc};
use fastrand::Rng;
use serde_json::Value;

use crate::sandbox::Sandbox;

/// Words on which the two agree exactly.
const PLAIN: &[&str] = &[
    "cache", "caches", "caching", "lock", "locked", "retry", "retries", "build", "builder",
    "dying", "die", "added", "add", "queue", "port", "generous", "general", "slow", "x86", "2048",
];
/// Words on which we find more.
const ODD: &[&str] = &[
    "TEST_CACHE_DIR",
    "getLock",
    "v1.2.3",
    "1,000",
    "don't",
    "AT&T",
    "c++",
    "c#",
    "U.S.A.",
    "usa",
    "café",
    "cafés",
    "接続",
    "a::b",
    "lock-file",
    "src/build.rs",
    "Größe",
    "__init__",
    "retry_ports",
    "dev@example.org",
    "c",
];
const PEOPLE: &[&str] =
    &["north <north@example.org>", "\"South, Builder\" <south@example.net>", "caching@example.org"];
const DATES: &[&str] = &[
    "today",
    "yesterday..",
    "3d..",
    "..2_weeks",
    "monday..friday",
    "last_month",
    "1M..",
    "this_year",
    "..1y",
    "5h..",
    "january..",
    "30d..3d",
    "1w",
];

struct Generator {
    rng: Rng,
    words: Vec<&'static str>,
    /// Whether to ask for what is absent, where wider matching gives fewer hits.
    negates: bool,
}

const ARTICLES: usize = 60;

impl Generator {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.rng.usize(..options.len())]
    }

    fn word(&mut self) -> &'static str {
        self.words[self.rng.usize(..self.words.len())]
    }

    fn text(&mut self, most: usize) -> String {
        (0..self.rng.usize(1..=most))
            .map(|_| format!("{}{}", self.word(), self.pick(&[" ", " ", " ", ", ", ". "])))
            .collect()
    }

    /// Some of these are never delivered.
    fn id(&mut self) -> String {
        format!("{}@test", self.rng.usize(..ARTICLES + 10))
    }

    fn deliver(&mut self, sandbox: &Sandbox, number: usize) {
        let date = Utc::now() - TimeDelta::minutes(self.rng.i64(2..1000).pow(2));
        let mut headers = format!(
            "Subject: {}\nFrom: {}\nDate: {}",
            self.text(4),
            self.pick(PEOPLE),
            date.to_rfc2822()
        );
        for (name, value) in [
            ("To", self.pick(PEOPLE).to_owned()),
            ("X-Dev-Task", self.pick(&["APP-1", "APP-12", "lock-7"]).to_owned()),
            ("In-Reply-To", format!("<{}>", self.id())),
            ("References", format!("<{}> <{}>", self.id(), self.id())),
        ] {
            if self.rng.u8(..6) == 0 {
                headers += &format!("\n{name}: {value}");
            }
        }
        headers += "\nContent-Type: text/plain; charset=utf-8";
        let path = sandbox.deliver(
            &number.to_string(),
            &headers,
            &format!("{}\n{}", self.text(12), self.text(12)),
        );
        if number.is_multiple_of(7) {
            std::fs::rename(path, sandbox.board().join(format!("cur/{number}:2,S"))).unwrap();
        }
    }

    fn term(&mut self) -> String {
        let (word, plain) = (self.word(), self.pick(PLAIN));
        let field = self.pick(&["subject", "body", "from", "to"]);
        match self.rng.u8(..20) {
            0 => word.to_uppercase(),
            1 | 2 => format!("\"{word} {}\"", self.word()),
            3 => format!("{}*", &plain[..3]),
            4 | 5 => format!("{field}:{word}"),
            6 => format!("{field}:\"{word} {}\"", self.word()),
            7 => format!("subject:\"({plain} or {})\"", self.pick(PLAIN)),
            8 => format!("{field}:{}*", &plain[..2]),
            // Unbracketed, two of these in a row are a syntax error to Xapian.
            9 | 10 => format!(
                "({plain} {} {})",
                self.pick(&["NEAR", "near/2", "ADJ", "adj/1", "NEAR/4"]),
                self.pick(PLAIN)
            ),
            11 => self
                .pick(&[
                    "subject:/^cach/",
                    "from:/south@.*net/",
                    "mid:/^1[[:digit:]]@/",
                    r#"subject:"/(lock|port) /""#,
                ])
                .to_owned(),
            12 => format!("id:{}", self.id()),
            13 => format!("thread:{{subject:{plain}}}"),
            14 | 15 => format!("date:{}", self.pick(DATES)),
            16 => self
                .pick(&[
                    "DEVTASK:APP-1",
                    "DEVTASK:app",
                    "tag:archive",
                    "path:projects/demo/boards/general/cur",
                    "path:projects/**",
                ])
                .to_owned(),
            _ => word.to_owned(),
        }
    }

    fn query(&mut self, depth: u32) -> String {
        let operand = |this: &mut Self| {
            if depth > 0 && this.rng.u8(..4) == 0 {
                format!("({})", this.query(depth - 1))
            } else {
                this.term()
            }
        };
        let operators: &[_] = if self.negates {
            &[" ", " or ", " AND ", " not ", " xor ", " and not ", " -"]
        } else {
            &[" ", " or ", " or ", " and "]
        };
        let mut query = operand(self);
        for _ in 0..self.rng.u8(..3) {
            query += self.pick(operators);
            query += &if query.ends_with('-') { self.word().to_owned() } else { operand(self) };
        }
        query
    }
}

/// Its hits, and all its articles.
type Thread = [BTreeSet<String>; 2];

fn threads(summaries: &Value) -> Vec<Thread> {
    let ids = |query: &Value| {
        query.as_str().unwrap_or("").split_whitespace().map(str::to_owned).collect::<BTreeSet<_>>()
    };
    let thread = |summary: &Value| {
        [ids(&summary["query"][0]), &ids(&summary["query"][0]) | &ids(&summary["query"][1])]
    };
    let mut threads: Vec<_> = summaries.as_array().unwrap().iter().map(thread).collect();
    threads.sort();
    threads
}

fn compare(mut generator: Generator, agree: fn(&[Thread], &[Thread]) -> bool) {
    let sandbox = Sandbox::new();
    (0..ARTICLES).for_each(|number| generator.deliver(&sandbox, number));
    sandbox.notmuch_new();
    let mut answered = 0;
    for _ in 0..300 {
        let query = generator.query(2);
        let theirs = threads(&sandbox.notmuch(&["search", "--format=json", &query]).json());
        let ours = threads(
            &sandbox.db_search(&["--json", "--include-stale", "--limit", "99", &query]).json(),
        );
        answered += usize::from(!theirs.is_empty());
        let only = |these: &[_], those: &[_]| {
            these.iter().filter(|t| !those.contains(*t)).cloned().collect::<Vec<_>>()
        };
        assert!(
            agree(&theirs, &ours),
            "{query}\nnotmuch: {:?}\nours: {:?}",
            only(&theirs, &ours),
            only(&ours, &theirs)
        );
    }
    assert!(answered > 150, "only {answered} queries had hits");
}

#[test]
#[ignore = "needs notmuch"]
fn on_plain_words_the_answers_are_notmuchs() {
    for seed in 1..=2 {
        compare(
            Generator { rng: Rng::with_seed(seed), words: PLAIN.to_vec(), negates: true },
            |theirs, ours| theirs == ours,
        );
    }
}

#[test]
#[ignore = "needs notmuch"]
fn on_any_words_we_find_at_least_its_hits_in_the_same_threads() {
    for seed in 3..=4 {
        compare(
            Generator { rng: Rng::with_seed(seed), words: [PLAIN, ODD].concat(), negates: false },
            |theirs, ours| {
                theirs.iter().all(|[hits, all]| {
                    ours.iter()
                        .any(|[our_hits, our_all]| our_all == all && our_hits.is_superset(hits))
                })
            },
        );
    }
}
