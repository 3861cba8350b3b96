//! Vectors are made once, found again after any change to the index, and never serve stale advice.
//! The model here is a toy, which knows a few synonyms.

use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use dev_board::meaning::{DIMENSIONS, EmbedError, Embedder, Encoder, Vector};
use dev_board::{
    Board, BoardName, Found, MeaningUse, Places, ProjectKey, Search, forget_vectors, parse_moment,
};
use tempfile::TempDir;
use xxhash_rust::xxh3::xxh3_64;

const SYNONYMS: [(&str, &str); 3] = [("sluggish", "slow"), ("compile", "build"), ("jam", "lock")];

#[derive(Debug, Default)]
struct Toy {
    name: &'static str,
    /// The first line of each text that it has been given.
    read: Mutex<Vec<String>>,
}

impl Embedder for Toy {
    fn name(&self) -> &str {
        self.name
    }

    fn embed(&self, text: &str, _: usize) -> Result<Vector, EmbedError> {
        if self.name == "broken" {
            return Err(EmbedError("it has no weights".into()));
        }
        self.read.lock().unwrap().push(text.lines().next().unwrap().to_owned());
        let mut sum = [0.0; DIMENSIONS];
        for word in text.split_whitespace() {
            let word = SYNONYMS.iter().find(|pair| pair.0 == word).map_or(word, |pair| pair.1);
            let mut random = fastrand::Rng::with_seed(xxh3_64(word.as_bytes()));
            for value in &mut sum {
                *value += random.f32() - random.f32();
            }
        }
        Ok(Vector::along(sum))
    }
}

struct Team {
    home: TempDir,
    places: Places,
    toy: Arc<Toy>,
}

impl Team {
    fn new() -> Self {
        let home = TempDir::new().unwrap();
        let [root, index, tasks] = ["root", "index", "tasks"].map(|name| home.path().join(name));
        let team =
            Self { places: Places::new(root, index, tasks).unwrap(), home, toy: Arc::default() };
        team.board().create().unwrap();
        team
    }

    fn board(&self) -> Board {
        let project = "demo".parse::<ProjectKey>().unwrap().into();
        Board::new(self.places.clone(), project, BoardName::default())
            .with_encoder(Some(Encoder::new(self.toy.clone())))
    }

    /// An article of the `minute`th minute of 2026.
    fn deliver(&self, minute: usize, subject: &str, headers: &str) -> PathBuf {
        let date = chrono::DateTime::from_timestamp(1_767_225_600 + 60 * minute as i64, 0).unwrap();
        let path = self.places.root().join(format!("projects/demo/boards/general/new/{minute}"));
        let date = date.to_rfc2822();
        let mail = format!(
            "Message-ID: <{minute}@test>\nFrom: a@test\nDate: {date}\nSubject: {subject}\n{headers}\n.\n"
        );
        fs::write(&path, mail).unwrap();
        path
    }

    fn deliver_filler(&self, minutes: std::ops::Range<usize>) -> Vec<PathBuf> {
        minutes.map(|minute| self.deliver(minute, &format!("n{minute}a n{minute}b"), "")).collect()
    }

    fn find(&self, search: &Search) -> Found {
        self.board().search(search).unwrap()
    }

    fn subjects(&self, search: &Search) -> Vec<String> {
        self.find(search).threads.into_iter().map(|thread| thread.subject).collect()
    }

    fn make_all(&self) {
        self.board().scope().unwrap().census().unwrap();
        let made = self.board().scope().unwrap().make_vectors(&|_, _| ControlFlow::Continue(()));
        assert!(made.unwrap().is_continue());
    }

    /// What the model has read since the last call.
    fn read(&self) -> Vec<String> {
        std::mem::take(&mut self.toy.read.lock().unwrap())
    }

    fn vector_files(&self) -> Vec<PathBuf> {
        let directory = find(self.home.path().join("index"), "vectors");
        fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    fn vector_bytes(&self) -> u64 {
        self.vector_files().iter().map(|path| path.metadata().unwrap().len()).sum()
    }
}

fn find(top: PathBuf, name: &str) -> PathBuf {
    let mut all = ignore::WalkBuilder::new(top).standard_filters(false).build().map(Result::unwrap);
    all.find(|entry| entry.file_name() == name).unwrap().into_path()
}

#[test]
fn a_new_article_is_found_by_its_meaning_at_once_and_read_only_once() {
    let team = Team::new();
    team.deliver(0, "slow build", "");
    team.deliver(1, "port in use", "");

    assert_eq!(team.subjects(&Search::text("sluggish compile")), ["slow build"]);
    assert_eq!(team.read().len(), 3);
    assert_eq!(team.subjects(&Search::text("sluggish compile")), ["slow build"]);
    assert_eq!(team.read(), ["sluggish compile"]);

    let by_words = Search { words_only: true, ..Search::text("sluggish compile") };
    assert!(team.subjects(&by_words).is_empty());
    assert!(team.read().is_empty());
    assert!(team.subjects(&Search::text("recipe for soup")).is_empty());
}

#[test]
fn a_search_leaves_a_backlog_but_for_the_latest_and_finds_the_rest_by_words() {
    let team = Team::new();
    team.deliver(0, "slow build", "");
    team.deliver_filler(1..100);
    team.deliver(100, "index lock", "");

    let found = team.find(&Search::text("index jam"));
    assert!(matches!(found.meaning, MeaningUse::Pending(97)), "{:?}", found.meaning);
    assert_eq!(team.subjects(&Search::text("jam")), ["index lock"]);
    assert_eq!(team.subjects(&Search::text("why is it slow today")), ["slow build"]);
    assert!(team.subjects(&Search::text("sluggish compile")).is_empty());

    team.make_all();
    assert!(matches!(team.find(&Search::text("jam")).meaning, MeaningUse::Complete));
    assert_eq!(team.subjects(&Search::text("sluggish compile")), ["slow build"]);
}

#[test]
fn the_newest_come_first_and_work_that_was_cut_off_is_kept() {
    let team = Team::new();
    let count = 40 * std::thread::available_parallelism().unwrap().get();
    team.deliver_filler(0..count);
    team.board().scope().unwrap().reindex().unwrap();
    let one_batch =
        |done, _| if done == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };

    assert!(team.board().scope().unwrap().make_vectors(&one_batch).unwrap().is_break());
    let first = team.read();
    team.make_all();
    let rest = team.read();

    assert!(first.contains(&format!("n{0}a n{0}b", count - 1)));
    assert!(rest.contains(&"n0a n0b".to_owned()));
    assert_eq!(first.len() + rest.len(), count);
}

#[test]
fn vectors_outlive_merges_and_a_rebuild_but_not_an_edit() {
    let team = Team::new();
    let edited = team.deliver(0, "port in use", "");
    for round in 0..12 {
        team.deliver_filler(1 + 20 * round..21 + 20 * round);
        team.find(&Search::text("anything"));
    }
    assert_eq!(team.read().len(), 241 + 12);

    fs::write(&edited, fs::read_to_string(&edited).unwrap().replace("port in use", "slow build"))
        .unwrap();
    team.board().scope().unwrap().reindex().unwrap();
    team.make_all();

    assert_eq!(team.read(), ["slow build"]);
    assert_eq!(team.subjects(&Search::text("sluggish compile")), ["slow build"]);
}

#[test]
fn vectors_take_under_400_bytes_each_and_go_with_their_articles() {
    let team = Team::new();
    let files = team.deliver_filler(0..400);
    team.make_all();
    assert!(team.vector_bytes() < 400 * 400);

    for file in &files[100..] {
        fs::remove_file(file).unwrap();
    }
    team.board().scope().unwrap().reindex().unwrap();
    team.read();
    team.make_all();

    assert!(team.vector_bytes() < 400 * 100);
    assert!(team.read().is_empty());
    forget_vectors(&team.places).unwrap();
    assert!(matches!(team.find(&Search::text("n1a")).meaning, MeaningUse::Pending(96)));
}

#[test]
fn damaged_vectors_give_no_wrong_hit_and_are_made_again() {
    let mut random = fastrand::Rng::with_seed(3);
    for round in 0..12 {
        let team = Team::new();
        team.deliver(0, "slow build", "");
        team.deliver_filler(1..20);
        team.make_all();
        let files = team.vector_files();
        let path = &files[round % files.len()];
        let mut bytes = fs::read(path).unwrap();
        let from = random.usize(..bytes.len());
        match round / files.len() % 3 {
            0 => bytes.truncate(from),
            1 => bytes[from..].fill(0),
            _ => bytes[from..].fill_with(|| random.u8(..)),
        }
        fs::write(path, bytes).unwrap();

        let at_once = team.find(&Search::text("sluggish compile"));
        assert!(at_once.threads.iter().all(|hit| hit.subject == "slow build"), "round {round}");
        assert!(!at_once.threads.is_empty() || matches!(at_once.meaning, MeaningUse::Pending(_)));
        assert_eq!(
            team.subjects(&Search::text("sluggish compile")),
            ["slow build"],
            "round {round}"
        );
    }
}

#[test]
fn vectors_that_cannot_be_opened_fail_no_search_and_are_replaced() {
    let team = Team::new();
    team.deliver(0, "slow build", "");
    team.deliver_filler(1..50);
    team.make_all();
    let rows = find(team.home.path().join("index"), "rows");
    fs::remove_file(&rows).unwrap();
    fs::create_dir(&rows).unwrap();

    let found = team.find(&Search::text("slow"));
    assert!(found.threads.len() == 1 && matches!(found.meaning, MeaningUse::Pending(_)));
    team.make_all();
    assert_eq!(team.subjects(&Search::text("sluggish compile")), ["slow build"]);
}

#[test]
fn scattered_words_are_not_enough_for_a_hint() {
    let team = Team::new();
    let filler: String = (0..200).map(|number| format!(" w{number}x")).collect();
    team.deliver(0, "release checklist", &format!("\ndelete user account{filler}"));

    let hint = Search { confident_only: true, ..Search::text("delete user account") };

    assert_eq!(team.subjects(&Search::text("delete user account")).len(), 1);
    assert!(team.subjects(&hint).is_empty());
}

#[test]
fn another_model_does_not_use_the_vectors_of_the_first() {
    let mut team = Team::new();
    team.deliver_filler(0..5);
    team.make_all();
    team.toy = Arc::new(Toy { name: "another", ..Toy::default() });

    team.make_all();

    assert_eq!(team.read().len(), 5);
}

#[test]
fn a_broken_model_leaves_the_words_and_says_so() {
    let mut team = Team::new();
    team.toy = Arc::new(Toy { name: "broken", ..Toy::default() });
    team.deliver(0, "slow build", "");

    let found = team.find(&Search::text("slow"));

    assert_eq!(found.threads.len(), 1);
    assert!(matches!(found.meaning, MeaningUse::Failed(_)));
}

#[test]
fn stale_rules_and_the_time_of_asking_hold_for_a_match_by_meaning() {
    let team = Team::new();
    team.deliver(0, "slow build", "");
    team.deliver(1, "build slow", "Expires: Fri, 2 Jan 2026 00:00:00 +0000\n");
    team.deliver(60, "use the daemon", "Supersedes: <0@test>\n");
    let search = Search::text("sluggish compile");

    let found = team.find(&search);
    assert_eq!(team.subjects(&search), ["use the daemon"]);
    assert_eq!((found.hidden.superseded, found.hidden.expired), (1, 1));

    let as_of = parse_moment("@1767225630", &chrono::Local::now()).ok();
    assert_eq!(team.subjects(&Search { as_of, ..search }), ["slow build"]);
}

#[test]
fn a_tag_finds_its_article_behind_any_number_of_nearer_ones() {
    let team = Team::new();
    team.deliver(0, "slow build of docs", "Keywords: docs\n");
    for minute in 1..600 {
        team.deliver(minute, "slow build", "");
    }
    team.make_all();

    let search = Search { tags: vec!["docs".parse().unwrap()], ..Search::text("sluggish compile") };

    assert_eq!(team.subjects(&search), ["slow build of docs"]);
}
