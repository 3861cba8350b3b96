//! How well the real model and the ranking find the notes of `fixtures/retrieval.toml`. The bounds
//! lie a little under what was measured, so that a worse ranking fails.

use serde::Deserialize;

use crate::sandbox::Sandbox;

#[derive(Deserialize)]
struct Data {
    unanswered: Vec<String>,
    notes: Vec<Note>,
}

#[derive(Deserialize)]
struct Note {
    subject: String,
    body: String,
    paraphrase: String,
    keywords: String,
}

#[test]
#[ignore = "needs the model"]
fn paraphrases_and_keywords_find_their_note_and_other_questions_get_no_hint() {
    let data: Data = toml::from_str(include_str!("../../../fixtures/retrieval.toml")).unwrap();
    let sandbox = Sandbox::new().with_model();
    for (number, note) in data.notes.iter().enumerate() {
        sandbox.deliver(&number.to_string(), &format!("Subject: {}", note.subject), &note.body);
    }
    sandbox.dev_board(&["reindex"]).ok();
    let found = |question: fn(&Note) -> &String, flags: &[&str]| {
        let finds = |(number, note): &(usize, &Note)| {
            let hits = sandbox.hits(&[&["--text", question(note)], flags].concat());
            hits.contains(&number.to_string())
        };
        data.notes.iter().enumerate().filter(finds).count()
    };
    let answered = |flags: &[&str]| {
        let is_answered =
            |question: &&String| !sandbox.hits(&[&["--text", question], flags].concat()).is_empty();
        data.unanswered.iter().filter(is_answered).count()
    };

    let in_first_three = found(|note| &note.paraphrase, &["--limit", "3"]);
    let first = found(|note| &note.paraphrase, &["--limit", "1"]);
    let by_words = found(|note| &note.paraphrase, &["--limit", "3", "--words-only"]);
    let by_keywords = found(|note| &note.keywords, &["--limit", "1"]);
    let (hinted, listed) = (answered(&["--digest"]), answered(&[]));

    assert!(in_first_three >= 33, "{in_first_three}");
    assert!(first >= 22, "{first}");
    assert!(by_words + 20 <= in_first_three, "{by_words}");
    assert!(by_keywords >= 39, "{by_keywords}");
    assert_eq!(hinted, 0);
    assert!(listed <= 4, "{listed}");
}
