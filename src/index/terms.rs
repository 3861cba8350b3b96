//! Turns an article into the terms that are indexed.

use tantivy::TantivyDocument;

use super::Card;
use super::schema::{ATOMS, CARD, Column, END_OF_TERM, NEXT_POSITION, STEMS};
use crate::archive::ArticleFile;
use crate::article::{Article, Content};
use crate::names::{Author, Label};
use crate::query::Field;
use crate::text::{aliases, fold_into, stems_of, weighted_words, without_colour, words};

/// Where in an article a term comes from. Its letter starts the term, as in Xapian: one
/// dictionary opens and builds faster than one for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Zone {
    Attachment = b'A',
    Body = b'B',
    From = b'F',
    /// The headers that a bare word searches, less the boilerplate that every article has.
    Headers = b'H',
    /// A whole keyword.
    Tag = b'K',
    Loop = b'L',
    MimeType = b'M',
    /// The whole of X-Dev-Loop.
    LoopLabel = b'O',
    /// The short id of the article itself or of one that it refers to.
    Link = b'R',
    Subject = b'S',
    Task = b'T',
    To = b'U',
    /// The whole of X-Dev-Task.
    TaskLabel = b'X',
}

impl Zone {
    /// The zones that a prefix, or a bare word, searches.
    pub fn of(field: Option<Field>) -> &'static [Self] {
        match field {
            None => &[Self::Body, Self::Subject, Self::Headers],
            Some(Field::Subject) => &[Self::Subject],
            Some(Field::From) => &[Self::From],
            Some(Field::To) => &[Self::To],
            Some(Field::Body) => &[Self::Body],
            Some(Field::Attachment) => &[Self::Attachment],
            Some(Field::MimeType) => &[Self::MimeType],
            Some(Field::Task) => &[Self::Task],
            Some(Field::Loop) => &[Self::Loop],
        }
    }

    pub fn term(self, text: &str) -> String {
        format!("{}{text}", char::from(self as u8))
    }

    /// Stands at each atom that continues a word, so that `NEAR` can count whole words.
    pub fn joint(self) -> String {
        self.term("")
    }
}

/// Makes tantivy documents, remembering the stems of the words that it has met.
#[derive(Default)]
pub(super) struct Analyser {
    atoms: String,
    stems: String,
    known_stems: foldhash::HashMap<Box<str>, Box<str>>,
}

impl Analyser {
    /// Enough for the working vocabulary of a language, in a few megabytes.
    const MAX_KNOWN_WORDS: usize = 100_000;

    pub fn document(&mut self, article: &Article, file: ArticleFile) -> TantivyDocument {
        let card = Card::new(article, file);
        self.atoms.clear();
        self.add_headers(article);
        self.add_parts(article);
        self.add_keys(article, &card);
        self.weigh(&article.subject, &article.text());

        let mut document =
            TantivyDocument::with_capacity(self.atoms.len() + self.stems.len() + 512);
        document.add_text(ATOMS, &self.atoms);
        document.add_text(STEMS, &self.stems);
        document.add_bytes(CARD, &postcard::to_stdvec(&card).expect("a card is plain data"));
        document.add_u64(Column::Id.field(), article.id.short().0);
        document.add_u64(Column::FileKey.field(), card.file.key());
        document.add_i64(Column::Date.field(), card.date);
        if let Some(expires) = article.expires {
            document.add_i64(Column::Expires.field(), expires.timestamp());
        }
        for replaced in &article.supersedes {
            document.add_u64(Column::Supersedes.field(), replaced.short().0);
        }
        document
    }

    fn add_headers(&mut self, article: &Article) {
        self.add(Zone::Subject, &article.subject);
        let searched = [
            ("From", Zone::From),
            ("To", Zone::To),
            ("Cc", Zone::To),
            ("Bcc", Zone::To),
            ("X-Dev-Task", Zone::Task),
            ("X-Dev-Loop", Zone::Loop),
        ];
        for (name, zone) in searched {
            if let Some(value) = article.header(name) {
                self.add(zone, value);
                self.add(Zone::Headers, &value.replace(Author::DOMAIN, ""));
            }
        }
        for tag in &article.tags {
            self.add(Zone::Headers, tag.as_str());
        }
    }

    fn add_parts(&mut self, article: &Article) {
        for part in article.body.walk() {
            self.add(Zone::MimeType, &part.content_type);
            if part.content_type != "text/plain" {
                self.add(Zone::Headers, &part.content_type);
            }
            if let Some(filename) = &part.filename {
                self.add(Zone::Attachment, filename);
                self.add(Zone::Headers, filename);
            }
            if let Content::Text(text) = &part.content {
                self.add(Zone::Body, &without_colour(text));
            }
        }
    }

    fn add_keys(&mut self, article: &Article, card: &Card) {
        let links =
            card.ancestry().chain([article.id.short()]).map(|id| Zone::Link.term(&id.to_string()));
        let tags = card.notmuch_tags().map(|tag| Zone::Tag.term(&tag.to_lowercase()));
        let label = |zone: Zone, label: &Option<Label>| Some(zone.term(&label.as_ref()?.folded()));
        let labels =
            [label(Zone::TaskLabel, &article.task), label(Zone::LoopLabel, &article.loop_id)];
        for term in links.chain(tags).chain(labels.into_iter().flatten()) {
            self.atoms.push_str(&term);
            self.atoms.push(END_OF_TERM);
        }
    }

    fn add(&mut self, zone: Zone, text: &str) {
        for word in words(text) {
            for (index, atom) in word.atoms().enumerate() {
                let joint = (index > 0).then_some("");
                for spelling in [atom].into_iter().chain(aliases(atom)).chain(joint) {
                    self.atoms.push(char::from(zone as u8));
                    fold_into(spelling, &mut self.atoms);
                    self.atoms.push(END_OF_TERM);
                }
                self.atoms.push(NEXT_POSITION);
            }
        }
        // The gap keeps a phrase within one value.
        self.atoms.push(NEXT_POSITION);
    }

    /// tantivy takes a frequency only as repetition.
    fn weigh(&mut self, subject: &str, body: &str) {
        self.stems.clear();
        for (word, weight) in weighted_words(subject, body) {
            if !self.known_stems.contains_key(word.text) {
                if self.known_stems.len() >= Self::MAX_KNOWN_WORDS {
                    self.known_stems.clear();
                }
                let stems: String =
                    stems_of(word).into_iter().map(|stem| format!("{stem}{END_OF_TERM}")).collect();
                self.known_stems.insert(word.text.into(), stems.into());
            }
            let stems = &self.known_stems[word.text];
            (0..weight).for_each(|_| self.stems.push_str(stems));
        }
    }
}
