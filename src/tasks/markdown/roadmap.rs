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
    if on > 0 {
        body += &format!("\nTotal estimate: {}.\n", tickets.roadmap_total());
    }
    for (stage, heading) in SECTIONS {
        let batches = tickets.batches().filter(|(_, own)| *own == stage);
        let entries: String = batches
            .map(|(batch, _)| entry(batch, tasks.get(&Some(&batch.id)).map_or(&[], Vec::as_slice)))
            .collect();
        body.extend((!entries.is_empty()).then(|| format!("\n## {heading}\n{entries}")));
    }
    let changelog = tickets.changelog();
    if !changelog.is_empty() {
        body += &format!("\n## Changelog\n\n{changelog}");
    }
    sealed(&body)
}

impl Tickets {
    /// The completed batches' entries as a Markdown list, oldest first.
    pub fn changelog(&self) -> String {
        let entry = |(batch, _): (&Ticket, _)| {
            let text = batch.as_batch.as_ref()?.changelog.as_ref()?;
            Some(format!("- {} ({})\n", as_markdown(text), batch.id))
        };
        self.batches().filter_map(entry).collect()
    }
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
