use insta::assert_snapshot;

use crate::sandbox::Sandbox;

fn correction(sandbox: &Sandbox, name: &str, of: &str, day: u32, more: &str) {
    let replaced: String = of.split(' ').map(|old| format!(" <{old}@test>")).collect();
    sandbox.deliver(
        name,
        &format!("Supersedes:{replaced}\nDate: {day} Mar 2020 10:00 +0000\n{more}"),
        "Better.",
    );
}

#[test]
fn a_match_on_old_text_gives_the_live_end_of_its_chain() {
    let sandbox = Sandbox::new();
    sandbox.deliver("v1", "", "The dongle is loose.");
    correction(&sandbox, "v2", "v1", 3, "");
    correction(&sandbox, "v3", "v2", 4, "");
    let runs = [&["dongle"][..], &["dongle", "--include-stale"]]
        .map(|args| sandbox.db_search(args).to_string());
    assert_snapshot!(runs.concat(), @"
    thread:fba0fc56ac78d4e0   2020-03-04 [1/1] bot; v3 (archive)
        [replaces fb8457880022029a, which matched]
        Better.
    stderr:
    note: 1 superseded article hidden; see --include-stale
    thread:fb8457880022029a   2020-03-02 [1/1] bot; v1 (archive)
        [superseded]
        The dongle is loose.
    ");
    assert_eq!(sandbox.hits(&["--text", "loose dongle"]), ["v3"]);
    assert_eq!(sandbox.hits(&["dongle", "--as-of", "2020-03-03"]), ["v2"]);
    assert_eq!(sandbox.hits(&["dongle", "--as-of", "2020-03-03T09:59:59Z"]), ["v1"]);
}

#[test]
fn a_retraction_outlives_its_successor() {
    let sandbox = Sandbox::new();
    sandbox.deliver("old", "", "Embargo.");
    correction(&sandbox, "new", "old", 3, "Expires: 2020-03-09");
    sandbox.deliver("vague", "Expires: once it ships", "Embargo.");
    assert_eq!(sandbox.hits(&["embargo or better"]), ["vague"]);
    assert_snapshot!(sandbox.db_search(&["embargo or better"]).stderr, @"note: 1 superseded and 1 expired article hidden; see --include-stale");
    assert_eq!(sandbox.sorted_hits(&["embargo", "--as-of", "2020-03-09"]), ["new", "vague"]);
}

#[test]
fn rivals_are_flagged_until_one_article_settles_them() {
    let sandbox = Sandbox::new();
    sandbox.deliver("old", "", "Leap second.");
    correction(&sandbox, "a", "old", 3, "References: <old@test>");
    correction(&sandbox, "b", "old", 4, "References: <old@test>");
    correction(&sandbox, "b2", "b", 5, "References: <old@test>");
    assert_snapshot!(sandbox.db_search(&["leap"]), @"
    thread:e6051214319a2fe5   2020-03-05 [2/4] bot; b2 (archive)
        [article 88209705e2896f6a; replaces e6051214319a2fe5, which matched; rival of 76b9c41c0ee98a64]
        Better.
        [rival 76b9c41c0ee98a64] a
    stderr:
    note: 1 superseded article hidden; see --include-stale
    ");

    let settled = sandbox.post(
        "Settled",
        "Both were half right.",
        &["--supersedes", "a@test", "--supersedes", "b2@test"],
    );
    assert_eq!(sandbox.hits(&["leap"]), [settled]);
    assert!(!sandbox.db_search(&["leap"]).ok().contains("rival"));
}

#[test]
fn in_a_loop_the_newest_is_live() {
    let sandbox = Sandbox::new();
    correction(&sandbox, "a", "c", 3, "");
    correction(&sandbox, "b", "a", 9, "");
    correction(&sandbox, "c", "b", 5, "");
    correction(&sandbox, "itself", "itself absent", 4, "");
    assert_eq!(sandbox.hits(&[]), ["b", "itself"]);
    assert_eq!(sandbox.hits(&["id:c@test"]), ["b"]);
}

#[test]
fn a_correction_reaches_only_its_own_board() {
    let sandbox = Sandbox::new();
    correction(&sandbox, "foreign", "old", 3, "");
    std::fs::rename(sandbox.board(), sandbox.board().with_file_name("other")).unwrap();
    sandbox.deliver("old", "", "Text.");
    assert_eq!(sandbox.hits(&["--all"]), ["foreign", "old"]);
}

#[test]
fn a_reply_never_hides_the_correction_of_what_it_answers() {
    let sandbox = Sandbox::new();
    sandbox.deliver("old", "", "Delete the uploads bucket, and wait a good long while for it.");
    sandbox.deliver("echo", "In-Reply-To: <old@test>", "Uploads confirmed.");
    correction(&sandbox, "new", "old", 3, "In-Reply-To: <old@test>");
    assert_eq!(sandbox.hits(&["uploads"]), ["new", "echo"]);
    assert!(sandbox.db_search(&["confirmed"]).ok().contains("its thread has the correction"));
    assert_eq!(sandbox.hits(&["uploads -better"]), ["echo"]);
}
