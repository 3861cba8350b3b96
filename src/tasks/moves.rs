//! Everything that writes to the journal: read, decide and append under one lock.

use chrono::{SubsecRound, Utc};

use super::config::{self, Config};
use super::event::Record;
use super::journal::Open;
use super::rules::Backing;
use super::{
    Actor, Detail, Event, EventKind, Preset, Provenance, Refusal, Settings, TaskBoard, TaskError,
    Ticket, TicketId, Tickets,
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

    pub(super) fn into_event(
        mut self,
        ticket: &TicketId,
        kind: EventKind,
    ) -> Result<Event, TaskError> {
        if self
            .detail
            .texts()
            .chain(&mut self.idempotency_key)
            .map(|text| text.len())
            .sum::<usize>()
            > MAX_TEXT_KIB << 10
        {
            return Err(TaskError::TooLong(MAX_TEXT_KIB));
        }
        self.detail.redact();
        let Self { by, detail, idempotency_key } = self;
        Ok(Event {
            ts: Some(Utc::now().trunc_subsecs(3)),
            ticket: ticket.clone(),
            kind,
            by: Some(by),
            detail,
            provenance: Provenance::Cli,
            idempotency_key,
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
        test: Option<&str>,
    ) -> Result<(Settings, bool), TaskError> {
        let open = self.lock_journal()?;
        let old = open.tickets.settings.clone();
        let settings = Settings {
            preset: preset.unwrap_or(old.preset),
            prefix: prefix.map(str::to_owned).or(old.prefix.clone()),
        };
        let lifts_gates = settings.preset != old.preset
            && (settings.preset == Preset::Solo || old.preset == Preset::AppTeam);
        if lifts_gates
            && open
                .tickets
                .iter()
                .any(|ticket| !ticket.status.is_finished() && !ticket.workers.is_empty())
        {
            return Err(TaskError::PresetInUse(old.preset));
        }
        if settings != old || open.tickets.lines() == 0 {
            open.append(&[Record::Init {
                by: Some(by.clone()),
                ts: Some(Utc::now().trunc_subsecs(3)),
                settings: settings.clone(),
            }])?;
        }
        let absent = self
            .project
            .work_tree()
            .map(|top| top.join(config::FILE_NAME))
            .filter(|path| path.symlink_metadata().is_err());
        if let Some(path) = &absent {
            std::fs::write(
                path,
                Config::template(prefix, test.map(crate::article::redact).as_deref()),
            )
            .map_err(ArchiveError::writing(path))?;
        }
        Ok((settings, absent.is_some()))
    }

    /// Adds a ticket, under the next number if no id is given. With a reason, it starts blocked.
    pub fn add(
        &self,
        id: Option<TicketId>,
        mut request: Request,
        blocked: Option<&str>,
    ) -> Result<Recorded, TaskError> {
        let open = self.lock()?;
        let id = id.map_or_else(|| next_id(&open.tickets, self.config()?.prefix), Ok)?;
        if let Some(roster) =
            open.tickets.settings.preset.roster().filter(|_| request.detail.owner.is_none())
        {
            request.detail.owner = Some(request.by.clone())
                .filter(|by| roster.contains(&by.as_str()))
                .or("tech-manager".parse().ok());
        }
        let block = blocked
            .map(|reason| {
                Request::new(&request.by, Detail::note(reason)).into_event(&id, EventKind::Blocked)
            })
            .transpose()?;
        let created = request.into_event(&id, EventKind::Created)?;
        if open.tickets.repeats(&created) == Some(true) {
            drop(open);
            let first = self
                .log(None)?
                .into_iter()
                .find(|event| event.idempotency_key == created.idempotency_key);
            return self.commit(self.lock()?, &first.map_or(id, |event| event.ticket), Vec::new());
        }
        let events = decide(&open.tickets, &created, Backing::Asserted)?;
        self.commit(open, &id, events.into_iter().chain(block).collect())
    }

    /// Records an event, if the rules and the repository allow it.
    pub fn make_move(
        &self,
        id: &TicketId,
        kind: EventKind,
        request: Request,
    ) -> Result<Recorded, TaskError> {
        self.move_under(self.lock()?, id, kind, request)
    }

    /// Claims the [best ready ticket](Tickets::next), so that no one else gets it too.
    pub fn claim_next(&self, request: Request) -> Result<Option<Recorded>, TaskError> {
        let open = self.lock()?;
        let next = open.tickets.next(Some(&request.by), Utc::now()).map(|ticket| ticket.id.clone());
        next.map(|id| self.move_under(open, &id, EventKind::Claimed, request)).transpose()
    }

    fn move_under(
        &self,
        open: Open,
        id: &TicketId,
        kind: EventKind,
        mut request: Request,
    ) -> Result<Recorded, TaskError> {
        if kind == EventKind::Claimed && request.detail.lease_seconds.is_none() {
            request.detail.lease_seconds =
                self.config()?.lease.map(|lease| lease.as_secs().try_into().unwrap_or(u32::MAX));
        }
        let event = request.into_event(id, kind)?;
        let mut events = decide(&open.tickets, &event, Backing::Asserted)?;
        if let (Some(ticket), Some(first)) = (open.tickets.get(id), events.first_mut())
            && let Err(refusal) = self.check_repository(ticket, first)?
        {
            return Err(refused(&open.tickets, &event, refusal));
        }
        self.commit(open, id, events)
    }

    pub(super) fn lock(&self) -> Result<Open, TaskError> {
        if let Some(board) = self
            .committed_copy()
            .filter(|copy| super::journal::has_events(copy))
            .or_else(|| self.handwritten_board())
        {
            return Err(TaskError::NotLive(board));
        }
        self.lock_journal()
    }

    pub(super) fn lock_journal(&self) -> Result<Open, TaskError> {
        self.project.remember(&self.places).map_err(ArchiveError::writing(self.places.tasks()))?;
        self.journal.lock()
    }

    pub(super) fn commit(
        &self,
        open: Open,
        id: &TicketId,
        events: Vec<Event>,
    ) -> Result<Recorded, TaskError> {
        let records: Vec<_> =
            events.iter().map(|event| Record::Event(event.clone().into())).collect();
        let tickets = open.append(&records)?;
        let refreshes =
            tickets.settings.preset == Preset::AppTeam && self.project.work_tree().is_some();
        let stale_views = refreshes.then(|| self.render(false).err()).flatten();
        let ticket = tickets.get(id).ok_or_else(|| TaskError::Unknown(id.clone()))?.clone();
        Ok(Recorded { ticket, events, stale_views })
    }
}

/// No events, if this is a retry.
pub(super) fn decide(
    tickets: &Tickets,
    event: &Event,
    backing: Backing,
) -> Result<Vec<Event>, TaskError> {
    match tickets.repeats(event) {
        Some(true) => Ok(Vec::new()),
        Some(false) => Err(TaskError::KeyReused),
        None => tickets
            .decide(event.clone(), backing)
            .map_err(|refusal| refused(tickets, event, refusal)),
    }
}

fn refused(tickets: &Tickets, event: &Event, refusal: Refusal) -> TaskError {
    if refusal == Refusal::UnknownTicket {
        return TaskError::Unknown(event.ticket.clone());
    }
    let moves_of = |by| tickets.legal_moves(&event.ticket, by, Utc::now()).into_iter();
    let legal: Vec<_> = moves_of(event.by.as_ref()).filter(|&kind| kind != event.kind).collect();
    let is_about_actor =
        matches!(refusal, Refusal::SelfReview(_) | Refusal::Role(_) | Refusal::Ousted(_));
    let legal_for_others = moves_of(None)
        .filter(|kind| !legal.contains(kind) && (*kind != event.kind || is_about_actor))
        .collect();
    TaskError::Refused {
        ticket: event.ticket.clone(),
        event: event.kind,
        refusal: refusal.into(),
        legal,
        legal_for_others,
    }
}

/// One more than the highest number with the board's prefix, and as wide as that one.
fn next_id(tickets: &Tickets, configured: Option<String>) -> Result<TicketId, TaskError> {
    let numbered = || tickets.mentioned_ids().filter_map(TicketId::prefix_and_number);
    let latest = || numbered().next_back().map(|(prefix, _)| prefix.to_owned());
    let prefix = configured
        .or(tickets.settings.prefix.clone())
        .or_else(latest)
        .unwrap_or_else(|| "TASK".to_owned());
    let prefix = prefix.trim_end_matches('-');
    let numbers = numbered().filter(|(other, _)| other.eq_ignore_ascii_case(prefix));
    let (highest, width) = numbers
        .filter_map(|(_, digits)| Some((digits.parse::<u32>().ok()?, digits.len())))
        .max()
        .unwrap_or((0, 1));
    let id = format!("{prefix}-{:0width$}", u64::from(highest) + 1).parse();
    id.map_err(|error: super::InvalidValue| TaskError::Config {
        file: config::FILE_NAME.to_owned(),
        line: 1,
        cause: format!("bad prefix: {error}"),
    })
}
