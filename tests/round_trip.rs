//! Whatever is posted is read back the same.

use dev_board::{Board, BoardName, Content, Draft, Places, ProjectKey, SecretPolicy};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Any Unicode, mixed with what mail software treats specially.
fn awkward_text(characters: &'static str) -> impl Strategy<Value = String> {
    let special = [
        "=?utf-8?Q?x?=",
        "=?",
        "?=",
        "=3D",
        "=",
        "From ",
        ">From ",
        "Subject: x",
        "--",
        ".",
        " ",
        "   ",
        "\"",
        "<a@b>",
    ];
    let piece = prop_oneof![
        4 => characters,
        4 => prop::sample::select(special.to_vec()).prop_map(str::to_owned),
        1 => (characters, 50..400_usize).prop_map(|(text, times)| text.replace('\n', "").repeat(times)),
    ];
    prop::collection::vec(piece, 1..10)
        .prop_map(|pieces| pieces.concat())
        .prop_filter("blank", |text| !text.trim().is_empty())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn subject_and_body_survive(
        subject in awkward_text(r"[^\p{Cc}\u{2028}\u{2029}]{0,8}|[a-z ]{0,20}"),
        body in awkward_text(r"[^\x00\r]{0,8}|[a-z \t\n\x1b]{0,20}|\n{1,3}"),
    ) {
        let state = tempfile::tempdir()?;
        let board = Board::new(Places::under(state.path())?, "demo".parse::<ProjectKey>()?.into(), BoardName::default());
        let draft = Draft::new("tester".parse()?, &subject, body.parse()?);

        let posted = board.post(Draft { secrets: SecretPolicy::Allow, ..draft })?;

        let article = board.thread(&posted.id.into())?.articles.remove(0).article;
        let Content::Text(text) = article.body.content else { panic!("{article:?}") };
        prop_assert_eq!(text, if body.ends_with('\n') { body } else { body + "\n" });
        prop_assert_eq!(article.subject, subject.trim());
        let file = std::fs::read_to_string(posted.path)?;
        prop_assert!(!file.contains('\r') && file.lines().all(|line| line.len() <= 998));
    }
}
