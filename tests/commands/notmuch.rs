//! Tests against the real notmuch. Run them with `cargo test -- --ignored`.

use serde_json::json;

use crate::sandbox::{Run, Sandbox, nesting};
use crate::threads::deliver_tangle;

impl Sandbox {
    /// notmuch, with the configuration that we generate.
    pub fn notmuch(&self, args: &[&str]) -> Run {
        self.run(
            self.command("notmuch")
                .env("NOTMUCH_CONFIG", self.index().join("notmuch-config"))
                .args(args),
        )
    }

    pub fn notmuch_new(&self) {
        self.dev_board(&["notmuch-config"]).ok();
        self.notmuch(&["new"]).ok();
    }
}

#[test]
#[ignore = "needs notmuch"]
fn notmuch_reads_what_we_post() {
    let sandbox = Sandbox::new();
    let subject = "Größe =?utf-8?Q?x?= of TEST_DATABASE_URL";
    let root = sandbox.post(
        subject,
        "The worktree is dirty.",
        &["--task", "APP-12", "--author", "構築, 係"],
    );
    let reply = sandbox.post("Long", &"wide ".repeat(300), &["--parent", &root, "--loop", "night"]);
    sandbox.post("Fixed", "Use npm ci.", &["--supersedes", &reply]);
    sandbox.notmuch_new();

    for (query, id) in [
        (r#""worktree is dirty""#, &root),
        ("DEVTASK:APP-12", &root),
        ("DEVLOOP:night wide", &reply),
    ] {
        assert_eq!(
            sandbox.notmuch(&["search", "--format=json", "--output=messages", query]).json(),
            json!([id])
        );
    }
    let (theirs, ours) = (
        sandbox.notmuch(&["show", "--format=json", "*"]).json(),
        sandbox.db_search(&["--thread", &root]).json(),
    );
    assert_eq!(nesting(&theirs), nesting(&ours));
    assert_eq!(theirs[0][0][0]["headers"]["Subject"], subject);
    assert_eq!(theirs[0][0][1][0][0]["body"], ours[0][0][1][0][0]["body"]);
    assert_eq!(theirs[0][0][1][0][1][0][0]["headers"]["Supersedes"], format!("<{reply}>"));
}

#[test]
#[ignore = "needs notmuch"]
fn threads_and_summaries_agree_with_notmuch() {
    let sandbox = Sandbox::new();
    deliver_tangle(&sandbox);
    sandbox.deliver("last", "From: other@example.org\nSubject: Re: root\nIn-Reply-To: <root@test>\nDate: 3 Mar 2020 10:00 +0000", "Rare.");
    sandbox.notmuch_new();

    for id in ["id:root@test", "id:loop-a@test", "id:half-b@test"] {
        let theirs = sandbox.notmuch(&["show", "--format=json", id]).json();
        assert_eq!(nesting(&sandbox.db_search(&["--thread", id]).json()), nesting(&theirs));
    }
    let theirs = sandbox.notmuch(&["search", "--format=json", "rare"]).json();
    let ours = sandbox.db_search(&["--json", "rare"]).json();
    for (field, value) in
        theirs[0].as_object().unwrap().iter().filter(|(field, _)| *field != "thread")
    {
        assert_eq!(&ours[0][field], value, "{field}");
    }
    let after_id = |run: Run| run.ok().lines().next().unwrap()[23..].to_owned();
    assert_eq!(
        after_id(sandbox.db_search(&["rare"])),
        after_id(sandbox.notmuch(&["search", "rare"]))
    );
}

#[test]
#[ignore = "needs notmuch"]
fn we_find_what_notmuch_and_mv_deliver() {
    let sandbox = Sandbox::new();
    sandbox.db_search(&[]).ok();
    sandbox.notmuch_new();
    sandbox.sh(
        r#"mail() { printf 'From: a@example.org\nSubject: s\nMessage-ID: <%s@test>\n\nDelivered.\n' $1; }
        board=projects/demo/boards/general
        mail inserted | NOTMUCH_CONFIG=$(dev-board notmuch-config) notmuch insert --folder=$board
        mail moved > draft && mv draft .local/state/dev-board/$board/new"#,
    ).ok();
    assert_eq!(sandbox.sorted_hits(&["delivered"]), ["inserted", "moved"]);
    sandbox.post("Answer", "Seen.", &["--parent", "inserted@test"]);
}
