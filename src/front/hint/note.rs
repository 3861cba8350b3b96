//! An article cut down to its advice, with all that bears on whether to follow it.

use chrono::{DateTime, Utc};

use super::advice::Advice;
use super::quotation::Complaints;
use super::thread::{alone, is_correction, later_replies, live_articles, newest_fix, reports_on};
use crate::front::failure::Failure;
use crate::{
    Change, ErrorOutput, Hit, MessageId, Outcome, Reports, Scope, ShortId, Source, ThreadArticle,
};

/// What a thread advises.
pub struct Note {
    /// The article that it starts from: the first to tell of the matter, or the correction of that.
    pub id: ShortId,
    /// The article whose advice is given: that one, or another of its thread.
    pub fix_id: ShortId,
    /// When that advice was written.
    pub date: DateTime<Utc>,
    /// How many live articles of the thread are newer than it, apart from its reports.
    pub later_replies: usize,
    pub reports: Reports,
    /// How often the hook saw a command pass after an agent followed the advice.
    pub observed_passes: usize,
    /// What has changed since either article was written, the gravest first.
    pub changed: Vec<Change>,
    pub(super) advice: Advice,
    pub(super) source: Source,
    pub(super) is_contested: bool,
    /// Whether the article whose advice is given is a correction.
    pub(super) is_correction: bool,
    /// Whether that article reports that the advice before it failed.
    pub(super) follows_failure: bool,
    /// The latest in its thread, which may retract what the advice repeats.
    pub(super) correction: Option<ShortId>,
}

impl Note {
    /// For an article that is shown on some other occasion than a failure.
    pub fn of(scope: &Scope, hit: &Hit) -> Result<Self, Failure> {
        let complaints = Complaints::of(&ErrorOutput::from(""));
        let mut articles = vec![alone(hit)?];
        if hit.replies == 0 && articles[0].article.ancestry.is_empty() {
            return Ok(Self::from_thread(&articles, 0, hit, &complaints));
        }
        let (replies, elsewhere): (Vec<_>, Vec<_>) = live_articles(scope, hit, None)?
            .into_iter()
            .partition(|placed| placed.article.ancestry.contains(&hit.id));
        articles.extend(replies);
        let mut note = Self::from_thread(&articles, 0, hit, &complaints);
        note.correction = note.correction.or(retraction(&elsewhere, hit, &hit.id));
        Ok(note)
    }

    /// `articles` are oldest first, and `first` is the place of the one to start from.
    pub(super) fn from_thread(
        articles: &[ThreadArticle],
        first: usize,
        hit: &Hit,
        complaints: &Complaints,
    ) -> Self {
        let (place, advice) = newest_fix(articles, first, complaints);
        let fix = &articles[place];
        let mut changed = fix.changed.clone();
        // A reply's advice is shown under the first article's subject, and with its warnings.
        if !is_correction(fix) {
            let is_new = |old: &&Change| fix.changed.iter().all(|new| new.path != old.path);
            changed.extend(articles[first].changed.iter().filter(is_new).cloned());
            changed.sort_by_key(|change| change.state);
        }
        Self {
            id: articles[first].article.id.short(),
            fix_id: fix.article.id.short(),
            date: fix.article.date,
            later_replies: later_replies(articles, place),
            reports: reports_on(articles, place, complaints),
            observed_passes: 0,
            changed,
            advice,
            source: hit.source,
            is_contested: !hit.rivals.is_empty(),
            is_correction: is_correction(fix),
            follows_failure: fix.article.outcome == Some(Outcome::Failed),
            correction: retraction(articles, hit, &fix.article.id),
        }
    }
}

/// The latest correction among `articles` that the reader of a `fix` is not told of otherwise.
fn retraction(articles: &[ThreadArticle], hit: &Hit, fix: &MessageId) -> Option<ShortId> {
    let corrections = articles.iter().filter(|placed| is_correction(placed));
    let mut ids = corrections.map(|placed| &placed.article.id);
    ids.rfind(|&id| id != fix && *id != hit.id && !hit.rivals.contains(id)).map(MessageId::short)
}
