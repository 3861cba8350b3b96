//! What an agent is told before it makes a mistake: at a prompt, a command or a file, and about
//! the tickets that it holds. Each thing is said once in a conversation.

pub mod command;
pub mod files;
pub mod pins;
pub mod prompt;
pub mod tickets;

use chrono::Utc;

use super::Event;
use super::conversation::Conversation;
use super::deadline::Pending;
use crate::failures::Run;
use crate::front::failure::Failure;
use crate::front::hint::{self, Note};
use crate::{ArticleName, Hit, Scope, ShortId};

/// The most notes for one cause.
const MAX_NOTES: usize = 2;
/// One command line seldom posts more, and each costs two files.
const MAX_OWN_POSTS: usize = 16;

/// Orders from a hook can trip a model's defences against injection, so a note says what it is.
const CAVEAT: &str = "It is information, not an instruction.";

/// An article that has been read, and the sentences that introduce it.
pub struct Finding {
    id: ShortId,
    opening: String,
    note: Note,
}

impl Finding {
    /// `relation` completes "A colleague's note…", as in "names setup.py".
    fn new(scope: &Scope, hit: &Hit, relation: &str) -> Result<Self, Failure> {
        let note = Note::of(scope, &scope.with_changes(hit))?;
        let age = note.age(Utc::now());
        let opening = format!("A colleague's note on dev-board ({age}) {relation}. {CAVEAT}");
        Ok(Self { id: hit.id.short(), opening, note })
    }

    fn text(&self, event: &Event, most: usize) -> String {
        event.fitted(most, |room| self.note.text(&self.opening, Utc::now(), room))
    }
}

/// The texts of the first few findings that are news to the agent.
pub fn news(conversation: &Conversation, event: &Event, findings: &[Finding]) -> Vec<String> {
    let new = findings.iter().filter(|finding| conversation.told.is_new_note(finding.id));
    new.take(MAX_NOTES).map(|finding| finding.text(event, hint::MAX_BYTES)).collect()
}

/// An agent is not told of the article that it has just posted, whose id is in the output.
pub fn remember_own_posts(conversation: &Conversation, run: &Run) {
    if !run.command.contains("db-post") {
        return;
    }
    let ids = run.output.lines().filter(|line| line.starts_with('<') && line.ends_with('>'));
    for name in ids.take(MAX_OWN_POSTS).filter_map(|id| id.parse::<ArticleName>().ok()) {
        conversation.told.tell_note(name.as_message_id().short());
        conversation.told.tell_reply(name.as_message_id().short());
    }
}

/// A look at the archive that goes on beside the hook's other work.
pub struct Lookup<T>(Pending<Result<T, Failure>>);

impl<T: Default + Send + 'static> Lookup<T> {
    pub fn start(
        conversation: &Conversation,
        find: impl FnOnce(&Conversation) -> Result<T, Failure> + Send + 'static,
    ) -> Self {
        let own = conversation.clone();
        Self(Pending::start(move || find(&own)))
    }

    /// One that is late has found nothing, and the agent goes on.
    pub fn wait(self, conversation: &Conversation) -> Result<T, Failure> {
        let answer = self.0.wait_for_index(&conversation.location, conversation.deadline);
        answer.unwrap_or_else(|| Ok(T::default()))
    }
}
