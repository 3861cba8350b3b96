//! An index that grew step by step answers as one built from nothing.

use std::fs;

use chrono::{DateTime, Utc};
use dev_board::{Board, BoardName, Draft, MessageId, Places, ProjectKey, Query, Search, Selector};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug)]
enum Step {
    Post {
        text: String,
        parent: Option<Index>,
        supersedes: Option<Index>,
    },
    /// Ids are few, so that they repeat, and form loops and forks.
    Deliver {
        text: String,
        id: u8,
        header: &'static str,
        other: u8,
        copies: usize,
    },
    Remove(Index),
    MarkRead(Index),
    Search,
}

fn step() -> impl Strategy<Value = Step> {
    let text = || "((lock|cache|retry|linker|port|slow) ){1,6}";
    let other = || prop::option::weighted(0.3, any::<Index>());
    let header = prop::sample::select(vec!["References", "Supersedes", "Comments"]);
    prop_oneof![
        3 => (text(), other(), other()).prop_map(|(text, parent, supersedes)| Step::Post { text, parent, supersedes }),
        3 => (text(), 0..40_u8, header, 0..40_u8, 1..6_usize)
            .prop_map(|(text, id, header, other, copies)| Step::Deliver { text, id, header, other, copies }),
        2 => any::<Index>().prop_map(Step::Remove),
        1 => any::<Index>().prop_map(Step::MarkRead),
        3 => Just(Step::Search),
    ]
}

fn board(home: &std::path::Path, index: &str) -> Board {
    let places = Places::new(home.join("root"), home.join(index), home.join("tasks")).unwrap();
    Board::new(places, "demo".parse::<ProjectKey>().unwrap().into(), BoardName::default())
}

fn answers(board: &Board, as_of: DateTime<Utc>) -> Vec<String> {
    let query = |text| Selector::Query(Query::parse(text, &as_of).unwrap()).into();
    let searches = [
        Search::default(),
        Search::text("slow cache lock"),
        query("retry not port"),
        query("\"lock cache\" or linker"),
    ];
    searches
        .map(|search| {
            format!(
                "{:#?}",
                board.search(&Search { as_of: Some(as_of), limit: 5, ..search }).unwrap()
            )
        })
        .into()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn history_leaves_no_trace(steps in prop::collection::vec(step(), 10..50)) {
        let home = tempfile::tempdir()?;
        let grown = board(home.path(), "grown");
        grown.create()?;
        let maildir = home.path().join("root/projects/demo/boards/general");
        let (mut files, mut posted) = (Vec::new(), Vec::<MessageId>::new());
        for (number, step) in steps.into_iter().enumerate() {
            match step {
                Step::Post { text, parent, supersedes } => {
                    let name = |index: Option<Index>| Some(index.filter(|_| !posted.is_empty())?.get(&posted).clone().into());
                    let draft = Draft::new("tester".parse()?, &text, text.parse()?);
                    // It is refused if what it names has been removed.
                    if let Ok(article) = grown.post(Draft { parent: name(parent), supersedes: Vec::from_iter(name(supersedes)), ..draft }) {
                        files.push(article.path);
                        posted.push(article.id);
                    }
                }
                Step::Deliver { text, id, header, other, copies } => {
                    for id in (usize::from(id)..).take(copies) {
                        files.push(maildir.join(format!("new/{number}.{id}")));
                        let mail = format!("Subject: {text}\nMessage-ID: <{id}@test>\n{header}: <{other}@test>\n\n{text}");
                        fs::write(&files[files.len() - 1], mail)?;
                    }
                }
                Step::Remove(index) if !files.is_empty() => fs::remove_file(files.swap_remove(index.index(files.len())))?,
                Step::MarkRead(index) if !files.is_empty() => {
                    let read = maildir.join(format!("cur/{number}:2,S"));
                    fs::rename(std::mem::replace(index.get_mut(&mut files), read.clone()), read)?;
                }
                _ => _ = grown.search(&Search::default())?,
            }
        }
        let now = Utc::now();
        prop_assert_eq!(answers(&grown, now), answers(&board(home.path(), "rebuilt"), now));
    }
}

#[test]
fn a_delivery_within_the_tick_of_the_last_listing_is_seen() {
    let home = tempfile::tempdir().unwrap();
    let board = board(home.path(), "index");
    board.create().unwrap();
    let new = home.path().join("root/projects/demo/boards/general/new");
    let count = || board.scope().unwrap().census().unwrap()[0].articles;
    for round in 0..100 {
        // Changing the directory and finding nothing in it is quick enough to fit in one tick.
        fs::write(new.join("passing"), "").unwrap();
        fs::remove_file(new.join("passing")).unwrap();
        assert_eq!(count(), 0);
        fs::write(new.join("article"), format!("Subject: {round}\n\n")).unwrap();
        assert_eq!(count(), 1);
        fs::remove_file(new.join("article")).unwrap();
    }
}
