use insta::assert_snapshot;

use crate::sandbox::{Sandbox, nesting};

/// One thread with every irregularity that notmuch has a rule for, and one that is a loop.
pub fn deliver_tangle(sandbox: &Sandbox) {
    for (minute, (name, headers)) in [
        ("root", ""),
        ("first", "In-Reply-To: <root@test>"),
        ("second", "References: <root@test>"),
        ("nested", "References: <root@test> <second@test>\nIn-Reply-To: <first@test>"),
        ("orphan", "References: <root@test> <second@test> <absent@test>"),
        ("loop-a", "In-Reply-To: <loop-b@test>"),
        ("loop-b", "In-Reply-To: <loop-a@test>"),
        ("half-a", "In-Reply-To: <lost@test>"),
        ("half-b", "In-Reply-To: <lost@test>"),
    ]
    .into_iter()
    .enumerate()
    {
        sandbox.deliver(name, &format!("Date: 2 Mar 2020 10:0{minute} +0000\n{headers}"), "Text.");
    }
}

#[test]
fn replies_nest_under_their_nearest_ancestor() {
    let sandbox = Sandbox::new();
    deliver_tangle(&sandbox);
    let shown = |name| nesting(&sandbox.db_search(&["--thread", name]).json());
    assert_eq!(shown("orphan@test"), "root(first(nested) second(orphan))");
    assert_eq!(shown("loop-b@test"), "loop-a(loop-b)");
    assert_eq!(shown("lost@test"), "half-a half-b");
    assert_eq!(sandbox.sorted_hits(&["thread:{id:half-a@test}"]), ["half-a", "half-b"]);
}

#[test]
fn a_thread_keeps_its_id_when_its_root_arrives() {
    let sandbox = Sandbox::new();
    sandbox.deliver("reply", "References: <late@test>", "Text.");
    let before = sandbox.db_search(&["--threads"]).stdout;
    sandbox.deliver("late", "", "Text.");
    assert_eq!(sandbox.db_search(&["--threads"]).ok(), before);

    let id = before.trim();
    for name in [id, &id[7..], &id[7..13], "<late@test>", "id:reply@test"] {
        assert_eq!(
            nesting(&sandbox.db_search(&["--thread", name]).json()),
            "late(reply)",
            "{name}"
        );
    }
    assert_eq!(sandbox.sorted_hits(&[id]), ["late", "reply"]);
    assert_snapshot!(sandbox.db_search(&["--thread", "gone@test"]), @"
    exit: 30
    stderr:
    error: no article <gone@test> was found
    hint: find its id with db-search --all
    ");
}

#[test]
fn a_prefix_of_two_ids_is_refused() {
    let sandbox = Sandbox::new();
    // Their short ids agree in the first six digits.
    sandbox.deliver("n163", "", "Text.");
    sandbox.deliver("n2035", "", "Text.");
    assert_snapshot!(sandbox.db_search(&["--read", "4cc43a"]), @"
    exit: 20
    stderr:
    error: 4cc43a is the start of 2 ids: 4cc43a961e687da7, 4cc43ac111f1969f
    hint: give more digits
    ");
}

#[test]
fn a_thread_shows_every_article_and_its_standing() {
    let sandbox = Sandbox::new();
    sandbox.deliver("old", "X-Dev-Task: APP-1\nExpires: 2999-01-01", "One.\n\nTwo.");
    sandbox.deliver("new", "Supersedes: <old@test>\nIn-Reply-To: <old@test>", "Three.");
    assert_snapshot!(sandbox.db_search(&["--read", "new@test"]), @"
    thread:e6051214319a2fe5 2 articles

    e6051214319a2fe5 old
    bot · 2020-03-02 10:00 · expires 2999-01-01 23:59 · task APP-1
    [superseded by 44ffb266a996d768]
    │ One.
    │
    │ Two.

      44ffb266a996d768 new
      bot · 2020-03-02 10:00 · supersedes e6051214319a2fe5
      │ Three.
    ");
    let mut message = sandbox.db_search(&["--thread", "new@test"]).json()[0][0][0].take();
    assert_eq!(message["filename"].take()[0], sandbox.board().join("new/old").to_str().unwrap());
    assert_snapshot!(format!("{message:#}"), @r#"
    {
      "id": "old@test",
      "short_id": "e6051214319a2fe5",
      "match": true,
      "excluded": false,
      "filename": null,
      "timestamp": 1583143200,
      "date_relative": "2020-03-02",
      "tags": [
        "archive"
      ],
      "duplicate": 1,
      "status": "superseded",
      "source": "own",
      "superseded_by": [
        "new@test"
      ],
      "rivals": [],
      "outcome": null,
      "reports": {
        "worked": 0,
        "failed": 0,
        "dispute": null
      },
      "changed": [],
      "body": [
        {
          "id": 1,
          "content-type": "text/plain",
          "content": "One.\n\nTwo.\n"
        }
      ],
      "crypto": {},
      "headers": {
        "Date": "2 Mar 2020 10:00 +0000",
        "Expires": "2999-01-01",
        "From": "bot <bot@example.org>",
        "Message-ID": "<old@test>",
        "Subject": "old",
        "X-Dev-Task": "APP-1"
      }
    }
    "#);
}

#[test]
fn files_with_one_message_id_are_one_article() {
    let sandbox = Sandbox::new();
    sandbox.deliver("original", "", "Text.");
    sandbox.deliver("relayed", "Message-ID: <original@test>", "Text, with a footer.");
    assert_eq!(sandbox.hits(&["text"]), ["original"]);
    assert!(sandbox.db_search(&["footer"]).ok().contains("[1/1(2)]"));
}
