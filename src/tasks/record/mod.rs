//! The lines of the journal, as JSON.

mod screen;

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Value, json};

pub(super) use screen::{alias, screen, screened_journal, text_len};

use super::detail::Lenient;
use super::iteration::IterationEvent;
use super::{Actor, Detail, Event, EventKind, Preset, Provenance};

/// A line of the journal.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Record {
    Event(Box<Event>),
    /// Chooses the gates for all that follows.
    Init {
        by: Option<Actor>,
        ts: Option<DateTime<Utc>>,
        settings: Settings,
    },
    Iteration(IterationEvent),
}

/// What `init` records, so that editing a worktree's configuration lifts no gate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
pub struct Settings {
    /// Which gates apply.
    pub preset: Preset,
    /// The start of new ids.
    pub prefix: Option<String>,
    /// Under the preset `batches`, how many may be on the roadmap, if not five.
    pub roadmap_limit: Option<u32>,
}

/// The name of [`Record::Init`] in the journal, where its ticket is `*`.
const INITIALIZED: &str = "initialized";

impl From<Event> for Record {
    fn from(event: Event) -> Self {
        Self::Event(event.into())
    }
}

impl Record {
    pub fn read(line: &Value) -> Result<Self, String> {
        let (by, ts) = (Lenient::read(&line["by"]), Lenient::read(&line["ts"]));
        let kind = line["event"].as_str().ok_or("it names no event")?;
        if kind == INITIALIZED {
            let preset =
                Lenient::read(&line["detail"]["preset"]).ok_or("it names no known preset")?;
            return Ok(Self::Init {
                by,
                ts,
                settings: Settings {
                    preset,
                    prefix: Lenient::read(&line["detail"]["prefix"]),
                    roadmap_limit: Lenient::read(&line["detail"]["roadmapLimit"]),
                },
            });
        }
        if let Ok(step) = kind.parse() {
            return Ok(Self::Iteration(IterationEvent {
                step,
                by,
                ts,
                detail: Detail::read(&line["detail"]).into(),
            }));
        }
        let known = EventKind::ALL.iter().find(|known| known.as_str() == kind);
        Ok(Self::Event(Box::new(Event {
            ts,
            ticket: Lenient::read(&line["ticket"]).ok_or("it names no valid ticket")?,
            kind: *known.ok_or_else(|| format!("{kind:?} is no known event"))?,
            by,
            detail: Detail::read(&line["detail"]),
            provenance: Lenient::read(&line["provenance"]).unwrap_or(Provenance::Cli),
            idempotency_key: Lenient::read(&line["idempotency_key"]),
        })))
    }

    /// With every credential in it masked, whichever field it is in.
    pub fn to_json(&self) -> Value {
        let of_board =
            |ts: &Option<DateTime<Utc>>, event: &str, by: &Option<Actor>, detail: Value| {
                json!({
                    "ts": ts,
                    "ticket": "*",
                    "event": event,
                    "by": by,
                    "detail": detail,
                    "provenance": Provenance::Cli,
                })
            };
        let mut line = match self {
            Self::Event(event) => json!(event),
            Self::Init { by, ts, settings } => {
                let mut detail = json!({
                    "preset": settings.preset,
                    "prefix": settings.prefix,
                    "roles": settings.preset.roster(),
                });
                if let Some(limit) = settings.roadmap_limit {
                    detail["roadmapLimit"] = limit.into();
                }
                of_board(ts, INITIALIZED, by, detail)
            }
            Self::Iteration(IterationEvent { step, by, ts, detail }) => {
                of_board(ts, step.as_str(), by, json!(detail))
            }
        };
        line["schema"] = "board-event/v1".into();
        screen(&mut line);
        line
    }
}
