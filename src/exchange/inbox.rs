//! Delivers what is new of the imported mail and documents, unless it holds a secret.

use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};

use super::document::{Document, Version, digest};
use super::{Import, ImportError, Spot, Tally};
use crate::archive::Courier;
use crate::article::{Article, Body, Content, Outgoing};
use crate::board::{Board, Draft, Scope, SecretPolicy};
use crate::names::{BoardName, Label, MessageId, ShortId};
use crate::secrets::{find_secrets, redact};

pub(super) struct Inbox<'a> {
    import: &'a Import,
    board: &'a Board,
    courier: Courier<'a>,
    present: HashSet<(BoardName, ShortId)>,
    /// Of each source on the board, its versions in order, with their dates.
    versions: HashMap<String, Vec<(Version, DateTime<Utc>)>>,
    /// For each content, the source that last had it.
    sources: HashMap<String, String>,
    pub tally: Tally,
    pub left_out: Vec<(Spot, String)>,
}

impl<'a> Inbox<'a> {
    pub fn open(import: &'a Import, board: &'a Board) -> Result<Self, ImportError> {
        let all =
            Scope::project(board.places(), board.project(), None)?.catalogue(!import.dry_run)?;
        let mut inbox = Self {
            import,
            board,
            courier: Courier::new(board.places().root()),
            present: all.iter().map(|listed| (listed.board.clone(), listed.id.short())).collect(),
            versions: HashMap::default(),
            sources: HashMap::default(),
            tally: Tally::default(),
            left_out: Vec::new(),
        };
        for listed in all.iter().filter(|listed| listed.board == *board.name()) {
            Version::of(&listed.id)
                .into_iter()
                .for_each(|version| inbox.note(version, listed.date));
        }
        Ok(inbox)
    }

    fn note(&mut self, version: Version, date: DateTime<Utc>) {
        self.sources.insert(version.content.clone(), version.source.clone());
        let versions = self.versions.entry(version.source.clone()).or_default();
        versions.insert(
            versions.partition_point(|(other, _)| other.number <= version.number),
            (version, date),
        );
    }

    /// Its bytes are kept, but for any secret that is masked.
    pub fn add_mail(
        &mut self,
        spot: &Spot,
        mail: Vec<u8>,
        board: Option<BoardName>,
    ) -> Result<(), ImportError> {
        let board =
            board.filter(|_| self.import.keeps_boards).unwrap_or_else(|| self.board.name().clone());
        let (id, mail) = match self.screen(mail) {
            Ok(screened) => screened,
            Err((Some(id), _)) if self.present.contains(&(board.clone(), id.short())) => {
                (id, Vec::new())
            }
            Err((_, cause)) => return self.leave_out(spot, cause),
        };
        if self.present.insert((board.clone(), id.short())) {
            return self.deliver(&board, mail);
        }
        self.tally.present += 1;
        Ok(())
    }

    fn screen(&self, mail: Vec<u8>) -> Result<(MessageId, Vec<u8>), (Option<MessageId>, String)> {
        let parse = |mail: &[u8]| {
            Article::parse(mail).map_err(|cause| (None, format!("it is not mail: {cause}")))
        };
        let article = parse(&mail)?;
        let Some(secret) =
            secret_in(&article).filter(|_| self.import.secrets != SecretPolicy::Allow)
        else {
            return Ok((article.id, mail));
        };
        let Some(text) =
            str::from_utf8(&mail).ok().filter(|_| self.import.secrets == SecretPolicy::Redact)
        else {
            return Err((Some(article.id), format!("it holds a secret: {secret}")));
        };
        let masked = redact(text).into_bytes();
        let article = parse(&masked)?;
        match secret_in(&article) {
            Some(secret) => Err((
                Some(article.id),
                format!("it holds an encoded secret, which cannot be masked: {secret}"),
            )),
            None => Ok((article.id, masked)),
        }
    }

    /// The first document starts a thread, and the others answer it.
    pub fn add_thread(
        &mut self,
        documents: &[Document],
        task: Option<&Label>,
    ) -> Result<(), ImportError> {
        let mut root = None;
        for document in documents {
            self.add_document(document, task, root.as_ref())?;
            root = root.or_else(|| Some(self.versions.get(&document.source)?.first()?.0.id()));
        }
        Ok(())
    }

    fn add_document(
        &mut self,
        document: &Document,
        task: Option<&Label>,
        root: Option<&MessageId>,
    ) -> Result<(), ImportError> {
        // Of the masked text, so that the id gives no way to test a guess at a secret.
        let content = digest(&[&redact(&document.subject), &redact(document.body.trim_end())]);
        let earlier = self.versions.get(&document.source).map_or(&[][..], Vec::as_slice);
        if earlier.last().is_some_and(|(latest, _)| latest.content == content) {
            self.tally.present += 1;
            return Ok(());
        }
        let author = document.author.as_ref().unwrap_or(&self.import.author);
        let draft = document.body.parse::<Body>().map_err(Into::into).and_then(|body| {
            let (tags, secrets) = (document.tags.clone(), self.import.secrets);
            Draft { tags, secrets, ..Draft::new(author.clone(), &document.subject, body) }
                .screened()
        });
        let draft = match draft {
            Ok(draft) => draft,
            Err(error) => return self.leave_out(&document.spot, error.to_string()),
        };

        let number = earlier.last().map_or(1, |(latest, _)| latest.number.saturating_add(1));
        let version = Version { source: document.source.clone(), content, number };
        // Two machines may each have made the latest version.
        let rivals = earlier.iter().filter(|(other, _)| other.number.saturating_add(1) == number);
        // A note that has moved takes its own place, so that its next change retracts all of it.
        let namesake =
            self.sources.get(&version.content).filter(|_| task.is_none() && earlier.is_empty());
        let moved = namesake
            .and_then(|source| self.versions[source].last())
            .filter(|(other, _)| other.content == version.content);
        let supersedes: Vec<_> = rivals.chain(moved).map(|(other, _)| other.id()).collect();
        let mut references: Vec<_> = root
            .cloned()
            .into_iter()
            .chain(earlier.first().map(|(first, _)| first.id()))
            .chain(supersedes.last().cloned())
            .collect();
        references.dedup();
        let is_later = |date: &DateTime<Utc>| {
            earlier.last().is_none_or(|(_, previous)| date.timestamp() > previous.timestamp())
        };
        let date = document.date.filter(is_later).unwrap_or_else(Utc::now);
        let mail = Outgoing {
            id: &version.id(),
            author,
            subject: &draft.subject,
            date,
            board: self.board.name(),
            references: &references,
            supersedes: &supersedes,
            expires: document
                .is_retired
                .then(|| date.min(Utc::now()) - chrono::TimeDelta::seconds(1)),
            task,
            loop_id: None,
            tags: &draft.tags,
            body: draft.body.as_str(),
        }
        .compose();
        self.note(version, date);
        self.deliver(self.board.name(), mail.into_bytes())
    }

    pub fn leave_out(&mut self, spot: &Spot, cause: String) -> Result<(), ImportError> {
        self.left_out.push((spot.clone(), cause));
        Ok(())
    }

    fn deliver(&mut self, board: &BoardName, mail: Vec<u8>) -> Result<(), ImportError> {
        self.tally.added += 1;
        if !self.import.dry_run {
            self.courier
                .add(self.board.places().maildir(self.board.project().key(), board), mail)?;
        }
        Ok(())
    }

    pub fn seen(&self) -> usize {
        self.tally.added + self.tally.present + self.left_out.len()
    }

    pub fn finish(&mut self) -> Result<(), ImportError> {
        self.courier.flush()?;
        if self.tally.added > 0 && !self.import.dry_run {
            // A sandbox may allow the archive and nothing else.
            let _ = self.board.project().remember(self.board.places());
        }
        Ok(())
    }
}

/// In any header that is shown, and in any part that is text.
fn secret_in(article: &Article) -> Option<String> {
    let parts = article.body.walk();
    let texts = parts
        .iter()
        .filter_map(|part| if let Content::Text(text) = &part.content { Some(text) } else { None });
    let mut all = article.headers.iter().map(|(_, value)| value).chain(texts);
    all.find_map(|text| Some(find_secrets(text).first()?.1.to_string()))
}
