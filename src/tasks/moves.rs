//! The requests that add events to the journal.

use chrono::{SubsecRound, Utc};
use serde_json::json;

use super::batches::rework;
use super::config::{self, Config};
use super::numbering::{BATCH_PREFIX, Numbering};
use super::record::{Record, alias, text_len};
use super::rules::Backing;
use super::sharing::Decision;
use super::{
    Actor, Detail, Event, EventKind, IterationRefusal, Preset, Provenance, Refusal, Settings,
    TaskBoard, TaskError, Ticket, TicketId, Tickets,
};
use crate::archive::ArchiveError;

const MAX_TEXT_KIB: usize = 64;

/// Who asks for an event, and its particulars.
#[derive(Clone, Debug)]
pub struct Request {
    /// The actor.
    pub by: Actor,
    /// The particulars. Secrets in them are masked.
    pub detail: Detail,
    /// A second request with the same key changes nothing.
    pub idempotency_key: Option<String>,
}

impl Request {
    /// Without an idempotency key.
    pub fn new(by: &Actor, detail: Detail) -> Self {
        Self { by: by.clone(), detail, idempotency_key: None }
    }

    pub(super) fn into_event(self, ticket: &TicketId, kind: EventKind) -> Result<Event, TaskError> {
        let Self { by, detail, idempotency_key } = self;
        let key_len = idempotency_key.as_ref().map_or(0, String::len);
        if text_len(&json!(detail)) + key_len > MAX_TEXT_KIB << 10 {
            return Err(TaskError::TooLong(MAX_TEXT_KIB));
        }
        Ok(Event {
            ts: Some(Utc::now().trunc_subsecs(3)),
            ticket: ticket.clone(),
            kind,
            by: Some(by),
            detail: detail.masked(),
            provenance: Provenance::Cli,
            // A retry must be compared with the key as it was stored.
            idempotency_key: idempotency_key.map(|key| alias(&key).unwrap_or(key)),
        })
    }
}

/// What a request did.
#[derive(Debug)]
pub struct Recorded {
    /// The ticket as it now stands.
    pub ticket: Ticket,
    /// What was appended: nothing, for a retry.
    pub events: Vec<Event>,
    /// Why the checkout's rendered files could not be refreshed, where the preset does that.
    pub stale_views: Option<TaskError>,
}

impl TaskBoard {
    /// Records the preset and prefix, and writes a configuration if the checkout has none.
    /// Returns the settings now in force, and whether it wrote that file.
    pub fn init(
        &self,
        by: &Actor,
        preset: Option<Preset>,
        prefix: Option<&str>,
        roadmap_limit: Option<u32>,
        test: Option<&str>,
    ) -> Result<(Settings, bool), TaskError> {
        let ((), tickets) = self.write(|tickets| {
            let old = &tickets.settings;
            let settings = Settings {
                preset: preset.unwrap_or(old.preset),
                prefix: prefix.map(str::to_owned).or(old.prefix.clone()),
                roadmap_limit: roadmap_limit.or(old.roadmap_limit),
            };
            let lifts_gates = settings.preset != old.preset
                && (!settings.preset.reviews_tickets()
                    || matches!(old.preset, Preset::AppTeam | Preset::Batches));
            if lifts_gates
                && tickets
                    .iter()
                    .any(|ticket| !ticket.status.is_finished() && !ticket.workers.is_empty())
            {
                return Err(TaskError::PresetInUse(old.preset));
            }
            let is_news = settings != *old || tickets.lines() == 0;
            let init = Record::Init {
                by: Some(by.clone()),
                ts: Some(Utc::now().trunc_subsecs(3)),
                settings,
            };
            Ok(Decision::new(Vec::from_iter(is_news.then_some(init)), ()))
        })?;
        let absent = self
            .project
            .work_tree()
            .map(|top| top.join(config::FILE_NAME))
            .filter(|path| path.symlink_metadata().is_err());
        if let Some(path) = &absent {
            std::fs::write(
                path,
                Config::template(prefix, test.map(crate::secrets::redact).as_deref()),
            )
            .map_err(ArchiveError::writing(path))?;
        }
        Ok((tickets.settings, absent.is_some()))
    }

    /// Adds a ticket, under the next number if no id is given. With a reason, it starts blocked.
    pub fn add(
        &self,
        id: Option<&TicketId>,
        request: &Request,
        blocked: Option<&str>,
    ) -> Result<Recorded, TaskError> {
        self.record(|tickets| {
            let prefix = || {
                Ok::<_, TaskError>(if request.detail.is_batch == Some(true) {
                    Some(BATCH_PREFIX.to_owned())
                } else {
                    self.config()?.prefix
                })
            };
            let id = id.cloned().map_or_else(|| Numbering::of(tickets, prefix()?).next_id(), Ok)?;
            let mut request = request.clone();
            if let Some(roster) =
                tickets.settings.preset.roster().filter(|_| request.detail.owner.is_none())
            {
                request.detail.owner = Some(request.by.clone())
                    .filter(|by| roster.contains(&by.as_str()))
                    .or("tech-manager".parse().ok());
            }
            let block = blocked.map(|reason| {
                Request::new(&request.by, Detail::note(reason)).into_event(&id, EventKind::Blocked)
            });
            let created = request.into_event(&id, EventKind::Created)?;
            if let Some(first) = tickets.repeats(&created)? {
                return Ok((first.clone(), Vec::new()));
            }
            let events = decide(tickets, &created, Backing::Asserted)?;
            Ok((id, events.into_iter().chain(block.transpose()?).collect()))
        })
    }

    /// Records an event, if the rules and the repository allow it.
    pub fn make_move(
        &self,
        id: &TicketId,
        kind: EventKind,
        request: &Request,
    ) -> Result<Recorded, TaskError> {
        self.record(|tickets| {
            Ok((id.clone(), self.events_for(tickets, id, kind, request.clone())?))
        })
    }

    /// Whether the rules would allow a move now. Nothing is recorded, and git is not asked.
    pub(crate) fn check_move(
        &self,
        id: &TicketId,
        kind: EventKind,
        by: &Actor,
    ) -> Result<(), TaskError> {
        decide(
            &self.tickets()?,
            &Request::new(by, Detail::default()).into_event(id, kind)?,
            Backing::Asserted,
        )
        .map(drop)
    }

    /// Claims the [best ready ticket](Tickets::next), so that no one else gets it too.
    pub fn claim_next(&self, request: &Request) -> Result<Option<Recorded>, TaskError> {
        self.record_any(|tickets| {
            let Some(Ticket { id, .. }) = tickets.next(Some(&request.by), Utc::now()) else {
                return Ok(None);
            };
            Ok(Some((
                id.clone(),
                self.events_for(tickets, id, EventKind::Claimed, request.clone())?,
            )))
        })
    }

    fn events_for(
        &self,
        tickets: &Tickets,
        id: &TicketId,
        kind: EventKind,
        mut request: Request,
    ) -> Result<Vec<Event>, TaskError> {
        if kind == EventKind::Claimed && request.detail.lease_seconds.is_none() {
            request.detail.lease_seconds =
                self.config()?.lease.map(|lease| lease.as_secs().try_into().unwrap_or(u32::MAX));
        }
        let event = request.into_event(id, kind)?;
        let mut events = decide(tickets, &event, Backing::Asserted)?;
        if let (Some(ticket), Some(first)) = (tickets.get(id), events.first_mut())
            && let Err(refusal) = self.check_repository(ticket, first)?
        {
            return Err(refused(tickets, &event, refusal));
        }
        if kind == EventKind::Changes
            && !events.is_empty()
            && tickets.get(id).is_some_and(|ticket| ticket.as_batch.is_some())
        {
            let id = Numbering::of(tickets, self.config()?.prefix).next_id()?;
            events.push(rework(id, &event));
        }
        Ok(events)
    }

    /// Records the events that `choose` gives, which are about the ticket that it names.
    pub(super) fn record(
        &self,
        mut choose: impl FnMut(&Tickets) -> Result<(TicketId, Vec<Event>), TaskError>,
    ) -> Result<Recorded, TaskError> {
        self.record_any(|tickets| choose(tickets).map(Some))?.ok_or(TaskError::NoBoard)
    }

    /// The same, where there may be no ticket to choose.
    pub(super) fn record_any(
        &self,
        mut choose: impl FnMut(&Tickets) -> Result<Option<(TicketId, Vec<Event>)>, TaskError>,
    ) -> Result<Option<Recorded>, TaskError> {
        let (chosen, tickets) = self.write(|tickets| {
            self.check_live(tickets)?;
            let chosen = choose(tickets)?;
            let events = chosen.iter().flat_map(|(_, events)| events);
            Ok(Decision::new(events.cloned().map(Record::from).collect(), chosen))
        })?;
        let Some((id, events)) = chosen else { return Ok(None) };
        let refreshes =
            tickets.settings.preset == Preset::AppTeam && self.project.work_tree().is_some();
        let stale_views = refreshes.then(|| self.render(false).err()).flatten();
        let ticket = tickets.get(&id).ok_or_else(|| TaskError::Unknown(id.clone()))?.clone();
        Ok(Some(Recorded { ticket, events, stale_views }))
    }
}

/// No events, if this is a retry.
pub(super) fn decide(
    tickets: &Tickets,
    event: &Event,
    backing: Backing,
) -> Result<Vec<Event>, TaskError> {
    let event = tickets.with_own_ids(event);
    match tickets.repeats(&event)? {
        Some(_) => Ok(Vec::new()),
        None => tickets
            .decide(event.clone(), backing)
            .map_err(|refusal| refused(tickets, &event, refusal)),
    }
}

fn refused(tickets: &Tickets, event: &Event, refusal: Refusal) -> TaskError {
    if refusal == Refusal::UnknownTicket {
        return TaskError::Unknown(event.ticket.clone());
    }
    let moves_of = |by| tickets.legal_moves(&event.ticket, by, Utc::now()).into_iter();
    let legal: Vec<_> = moves_of(event.by.as_ref()).filter(|&kind| kind != event.kind).collect();
    let is_about_actor = matches!(refusal, Refusal::Iteration(IterationRefusal::Leased { .. }))
        || matches!(refusal, Refusal::SelfReview(_) | Refusal::Role(_) | Refusal::Ousted(_));
    let legal_for_others = moves_of(None)
        .filter(|kind| !legal.contains(kind) && (*kind != event.kind || is_about_actor))
        .collect();
    TaskError::Refused {
        ticket: event.ticket.clone(),
        event: event.kind,
        refusal: refusal.into(),
        legal,
        legal_for_others,
        is_batch: tickets.get(&event.ticket).is_some_and(|ticket| ticket.as_batch.is_some()),
    }
}
