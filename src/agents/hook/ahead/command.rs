//! Holds a command back once, for the notes that ask to be read before it.

use std::cell::LazyCell;

use super::{Finding, Lookup};
use crate::agents::hook::Event;
use crate::agents::hook::conversation::Conversation;
use crate::agents::hook::told::Telling;
use crate::front::failure::Failure;
use crate::front::hint;
use crate::front::render::count;
use crate::shell::{CommandPattern, Invocation};

/// All the notes must come at once, since the next try goes through. Further ones are only named.
const MAX_IN_FULL: usize = 3;
/// A warning that is too long to show would cost the agent another command.
const MAX_NOTE_BYTES: usize = 2 * hint::MAX_BYTES;

const HELD_BACK: &str = "dev-board held this command back once, and none of it was run. \
Running the same command again goes through.";

/// The whole reply, if there is anything to say.
pub fn reply(
    conversation: &Conversation,
    event: &Event,
    line: String,
) -> Result<Option<String>, Failure> {
    let findings = Lookup::start(conversation, move |own| find(own, &line)).wait(conversation)?;
    let (mut new, mut is_remembered) = (Vec::new(), true);
    for finding in &findings {
        match conversation.told.tell_before_command(finding.id) {
            Telling::Repeated => continue,
            Telling::First => {}
            Telling::Unrecorded => is_remembered = false,
        }
        new.push(finding);
    }
    if new.is_empty() {
        return Ok(None);
    }
    let (in_full, others) = new.split_at(new.len().min(MAX_IN_FULL));
    let mut texts: Vec<_> = in_full.iter().map(|it| it.text(event, MAX_NOTE_BYTES)).collect();
    if !others.is_empty() {
        let ids: Vec<_> = others.iter().map(|finding| finding.id.to_string()).collect();
        let more = count(ids.len(), "more note");
        texts.push(format!("{more} for this command (db-search --read ID): {}", ids.join(" ")));
    }
    let notes = texts.join("\n\n");
    // Without a record every try would be the first, and the command could never run.
    Ok(Some(if is_remembered {
        event.refusal(&format!("{HELD_BACK}\n{notes}"))
    } else {
        event.reply(&notes)
    }))
}

fn find(conversation: &Conversation, line: &str) -> Result<Vec<Finding>, Failure> {
    // Most boards have no such note, and then the line is not even read.
    let invocations = LazyCell::new(|| Invocation::all_in(line));
    let scope = conversation.scope()?;
    let mut hits =
        scope.before(|command| CommandPattern::parse(command).is_among(&invocations))?.hits;
    hits.retain(|hit| !conversation.told.has_told_before_command(hit.id.short()));
    hits.iter().map(|hit| Finding::new(&scope, hit, "is about this command")).collect()
}
