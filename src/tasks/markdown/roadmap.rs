//! Writes the batches as Markdown. The same journal gives the same bytes.

use foldhash::HashMap;

use crate::tasks::markdown::sheet::sealed;
use crate::tasks::{Stage, Ticket, TicketStatus, Tickets};
use crate::text::as_markdown;

const SECTIONS: [(Stage, &str); 7] = [
    (Stage::Doing, "Doing"),
    (Stage::Handover, "Handed over"),
    (Stage::Blocked, "Blocked"),
    (Stage::Roadmap, "Roadmap"),
    (Stage::Accepted, "Accepted"),
    (Stage::Completed, "Completed"),
    (Stage::Cancelled, "Cancelled"),
];

pub(crate) fn render(tickets: &Tickets) -> String {
    let mut tasks: HashMap<_, Vec<_>> = HashMap::default();
    tickets.iter().for_each(|ticket| tasks.entry(ticket.batch.as_ref()).or_default().push(ticket));
    let (on, limit) = tickets.roadmap();
    let mut body = format!("# Roadmap\n\n{on} of {limit} places on the roadmap are taken.\n");
    for (stage, heading) in SECTIONS {
        let batches = tickets.batches().filter(|(_, own)| *own == stage);
        let entries: String = batches
            .map(|(batch, _)| entry(batch, tasks.get(&Some(&batch.id)).map_or(&[], Vec::as_slice)))
            .collect();
        body.extend((!entries.is_empty()).then(|| format!("\n## {heading}\n{entries}")));
    }
    let entry = |(batch, _): (&Ticket, _)| {
        Some(format!(
            "- {} ({})\n",
            as_markdown(batch.as_batch.as_ref()?.changelog.as_ref()?),
            batch.id
        ))
    };
    let changelog: String = tickets.batches().filter_map(entry).collect();
    body.extend((!changelog.is_empty()).then(|| format!("\n## Changelog\n\n{changelog}")));
    sealed(&body)
}

fn entry(batch: &Ticket, tasks: &[&Ticket]) -> String {
    let approvers: Vec<_> = batch.approvals.iter().map(|by| by.as_str()).collect();
    let facts = [
        ("Estimate", batch.description.estimate.clone()),
        ("Blocked", batch.blocked_reason.clone().unwrap_or_default()),
        ("Accepted by", approvers.join(", ")),
    ];
    let facts = facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("- {name}: {}\n", as_markdown(value)));
    let tasks = tasks.iter().map(|task| {
        let (tick, state) = if task.status == TicketStatus::Done {
            ('x', String::new())
        } else {
            (' ', format!(" ({})", task.status))
        };
        format!("- [{tick}] {} {}{state}\n", task.id, as_markdown(&task.description.title))
    });
    let report = batch.as_batch.iter().filter_map(|batch| batch.report.as_ref());
    let report = report.map(|report| {
        report.lines().fold("\n".to_owned(), |quote, line| {
            quote + format!("> {}", as_markdown(line)).trim_end() + "\n"
        })
    });
    format!(
        "\n### {} {}\n\n{}",
        batch.id,
        as_markdown(&batch.description.title),
        facts.chain(tasks).chain(report).collect::<String>()
    )
}
