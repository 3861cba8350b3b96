use super::ReviewVerdict::{self, *};
use super::unwrapped;

#[track_caller]
fn assert_all(wanted: ReviewVerdict, reviews: &[&str]) {
    let wrong: Vec<_> = reviews
        .iter()
        .map(|words| (words, ReviewVerdict::of(0, Some(words))))
        .filter(|(_, verdict)| *verdict != wanted)
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn an_approval_is_found_in_any_dress() {
    assert_all(
        Approve,
        &[
            "VERDICT: APPROVE",
            "DEVBOARD-VERDICT: approved",
            "**Verdict:** ✅ Approved — it handles the case when the cart is empty.",
            "## Changes\n\n- Adds a test.\n\n## Verdict\n\n**APPROVE**\n\nNit: rename `x`.\ntokens used: 1,204",
            "I read the diff. My verdict is approve.",
            "Verdict: approve with minor nits",
            "```\nVERDICT: PASS\n```",
            r#"{"verdict": "approve", "reason": "fine"}"#,
            "No changes requested.\nVERDICT: APPROVE",
            "I see no reason to request changes.\nChanges requested: none\nVERDICT: APPROVE",
            "Bad input is rejected, as it should be.\nThe verdict module is untouched.\nAPPROVE",
            "+ // Do not merge these two lists.\n```\nprint('do not merge')\n```\nLGTM!",
            "The criteria hold. No changes requested.",
            "Decision: approved",
            "Looks good to me.",
            "test result: ok. 3 passed; 0 failed\nVERDICT: APPROVE",
        ],
    );
}

#[test]
fn words_that_refuse_send_the_work_back_on_exit_0() {
    assert_all(
        Changes,
        &[
            "REQUEST CHANGES: this deletes the tests. Do not merge.",
            "VERDICT: CHANGES\n\n1. The cart may be empty.",
            "### Verdict\n❌ FAIL",
            "Verdict: REQUEST_CHANGES",
            "Verdict: not approved",
            "Rejected.",
            "The tests are gone, so I can’t approve this.",
            "LGTM at first sight, but please don't merge it yet.",
            "There are no tests, so do not merge.",
            "It has no tests so do not merge",
            "VERDICT: APPROVE\nOn second thought:\nVERDICT: CHANGES",
        ],
    );
}

#[test]
fn other_words_decide_nothing() {
    assert_all(
        Unstated,
        &[
            "",
            "This drops the orders table.",
            "The naming looks good.\nLooks good.\nThe migration loses data, though.",
            "PASS\nok  example.org/app 0.01s",
            "Ran 2 tests in 0.001s\n\nOK",
            "Credit balance is too low",
            "VERDICT: needs discussion",
            "VERDICT: APPROVE | CHANGES",
            "VERDICT: APPROVE or VERDICT: CHANGES",
            "Verdict: approve with changes",
            "Verdict: approve, once the tests are back",
            "If it had tests, my verdict: approve",
            "LGTM, but it loses data.",
            "Approved: false",
            "Approve?",
        ],
    );
    assert_all(Contradictory, &["Do not merge this.\nVERDICT: APPROVE"]);
}

#[test]
fn an_exit_code_counts_alone_in_silence_and_may_always_refuse() {
    assert_eq!([0, 1, 7].map(|code| ReviewVerdict::of(code, None)), [Approve, Changes, Crashed(7)]);
    let approving = |code| ReviewVerdict::of(code, Some("VERDICT: APPROVE"));
    assert_eq!([1, 7].map(approving), [Changes, Crashed(7)]);
}

#[test]
fn an_answer_is_taken_out_of_an_agents_json() {
    let json = r#"{"type":"result","result":"Fine.\nVERDICT: APPROVE"}"#;
    assert_eq!(unwrapped(json.to_owned()), "Fine.\nVERDICT: APPROVE");
}
