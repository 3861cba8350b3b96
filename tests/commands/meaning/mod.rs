//! Search by meaning, through each front end, with the real model.

mod retrieval;

use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::agents::mcp::wire::blocks;
use crate::sandbox::{Sandbox, files};
use crate::web::Server;

const SUBJECT: &str = "Integration tests are slow on a cold cache";
const BODY: &str =
    "The suite downloads every fixture again. Run make warm once, and it takes a minute.";
const QUESTION: &str = "testing takes forever when nothing has been cached";
const OTHER_WORDS: &str = "sluggish QA checks, empty caching layer";

fn checkout_with_article() -> Sandbox {
    let sandbox = Sandbox::new().with_model();
    let script = format!(
        "db-post --subject '{SUBJECT}' --body-text '{BODY}'
         db-post --subject 'Invoices round half to even' --body-text 'Accounting asked for it.'"
    );
    sandbox.in_repository(&script).ok();
    sandbox
}

#[test]
fn without_the_model_the_first_miss_says_how_to_get_it() {
    let sandbox = Sandbox::new();
    sandbox.post(SUBJECT, BODY, &[]);
    let says_how =
        |args: &[&str]| sandbox.db_search(args).stderr.contains("dev-board model install");

    assert!(!says_how(&["--text", SUBJECT]));
    assert!(!says_how(&["sluggish"]));
    assert!(!says_how(&["--text", "sluggish", "--digest"]));
    assert!(!says_how(&["--text", "sluggish", "--words-only"]));
    assert!(says_how(&["--text", "sluggish"]));
    assert!(!says_how(&["--text", "sluggish"]));
}

#[test]
#[ignore = "needs the model"]
fn every_front_end_finds_an_article_in_other_words() {
    let sandbox = checkout_with_article();
    let server = Server::start(&sandbox, &["--project-key", "example.org-app"]);
    let question = "sluggish QA checks";

    let answers = [
        sandbox.in_repository(&format!("db-search --text '{question}'")).stdout,
        blocks(&sandbox, "cd app; dev-board mcp", "search", &json!({ "text": question })).concat(),
        server.get(&format!("/?q={}", question.replace(' ', "+"))),
        sandbox
            .in_repository(&format!("db-task add --title '{QUESTION}'; db-task next --claim"))
            .stdout,
    ];

    for answer in answers {
        assert!(answer.contains("Integration") && !answer.contains("Invoices"), "{answer}");
    }
    let by_words = sandbox.in_repository(&format!("db-search --words-only --text '{question}'"));
    assert_eq!(by_words.ok(), "");
}

#[test]
#[ignore = "needs the model"]
fn queries_and_failures_never_go_by_meaning() {
    let sandbox = checkout_with_article();
    let failure = format!("error: {OTHER_WORDS}");

    assert_eq!(sandbox.in_repository("db-search sluggish").ok(), "");
    assert_eq!(sandbox.in_repository(&format!("db-search --error '{failure}'")).ok(), "");
    assert_eq!(sandbox.in_repository("db-search --text 'how long to boil an egg'").ok(), "");
}

#[test]
#[ignore = "needs the model"]
fn history_is_found_in_other_words() {
    let sandbox = Sandbox::new().with_model();
    let script = "git commit -q --allow-empty -m 'Limit the pool to four connections' \
            -m 'The payment gateway bans any client that opens a fifth socket.'
        git commit -q --allow-empty -m 'Translate the footer into Dutch'
        dev-board learn; dev-board reindex";
    sandbox.in_repository(script).ok();
    let search =
        "db-search --text 'why can we only connect to the billing provider a few times at once'";

    let found = sandbox.in_repository(search).stdout;

    assert!(found.contains("Limit the pool") && !found.contains("Dutch"), "{found}");
    assert_eq!(sandbox.in_repository(&format!("{search} --words-only")).ok(), "");
}

#[test]
#[ignore = "needs the model"]
fn a_post_in_other_words_is_told_of_the_first() {
    let sandbox = checkout_with_article();
    let post = |subject: &str, body: &str| {
        sandbox
            .in_repository(&format!(
                "db-post --dry-run --json --subject '{subject}' --body-text '{body}'"
            ))
            .json()["similar"]
            .clone()
    };

    let repeat = post(
        "The integration suite crawls if nothing is cached yet",
        "It fetches all test fixtures anew, unless you have warmed the cache beforehand.",
    );
    let other = post(
        "Integration with the bank needs a client certificate",
        "Ask the platform team for one.",
    );

    assert_eq!(repeat[0]["subject"], SUBJECT);
    assert_eq!(other, json!([]));
}

#[test]
#[ignore = "needs the model"]
fn a_backlog_is_noted_and_made_in_the_background_and_a_purge_deletes_it() {
    let sandbox = Sandbox::new().with_model();
    sandbox.deliver("old", &format!("Subject: {SUBJECT}\nDate: 1 Jan 2019 10:00 +0000"), BODY);
    for number in 0..40 {
        sandbox.deliver(
            &format!("Release {number}"),
            &format!("Message-ID: <{number}@test>"),
            "Notes of zq8Lw2xv91Kp.",
        );
    }

    let first = sandbox.db_search(&["--text", "QA takes forever until things are cached"]);
    assert!(first.stderr.contains("37 articles can be found only by words"), "{first}");
    let started = Instant::now();
    let is_at_work = || {
        let turn = std::fs::File::open(sandbox.index().join("vectors.lock")).unwrap();
        turn.try_lock().is_err()
    };
    while sandbox.hits(&["--text", "QA takes forever until things are cached"]) != ["old"]
        || is_at_work()
    {
        assert!(started.elapsed() < Duration::from_secs(60));
        thread::sleep(Duration::from_millis(100));
    }

    let has_vectors = || files(&sandbox.index()).keys().any(|path| path.ends_with("vectors/rows"));
    assert!(has_vectors());
    sandbox.sh("echo zq8Lw2xv91Kp | dev-board purge --yes").ok();
    assert!(!has_vectors());
}
