use std::fs;

use insta::assert_snapshot;

use super::steady;
use crate::sandbox::Sandbox;

const HEADER: &str = "| ID | Title | Owner | Reviewer | Status | Cycles | Depends on | Spec | Acceptance |\n|---|---|---|---|---|---|---|---|---|\n";
const LEDGER: &str =
    "\n## Review ledger\n\n| Timestamp | Ticket | Action | Actor |\n|---|---|---|---|\n";

/// Each row is `id owner reviewer status cycles depends`.
fn rows(rows: &str) -> String {
    let row = |row: &str| {
        row.split_once(' ').map(|(id, rest)| {
            format!("| {id} | Title | {} | §1 | It must be visible |\n", rest.replace(' ', " | "))
        })
    };
    rows.lines().filter_map(|line| row(line.trim())).collect()
}

/// The exit code, then anomalies and warnings as `ticket:code`.
fn examine(name: &str, markdown: &str) -> String {
    let sandbox = Sandbox::new();
    fs::write(sandbox.home.join(name), markdown).unwrap();
    let run = sandbox.run(sandbox.command("db-task").args(["doctor", "--json", name]));
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap_or_default();
    let list = |level: &str| {
        let findings = report[level].as_array().into_iter().flatten();
        findings
            .map(|finding| {
                format!(
                    " {}:{}",
                    finding["ticketId"].as_str().unwrap(),
                    finding["code"].as_str().unwrap()
                )
            })
            .collect::<String>()
    };
    format!("{}{} /{}", run.code.unwrap(), list("anomalies"), list("warnings"))
}

#[test]
fn each_mistake_in_a_row_is_found() {
    let board = rows(
        "A-1 ios-developer - blocked 0 -
        A-1 ios-developer - todo 0 -
        A-2 ios-developer - todo 0 A-1
        A-3 ios-developer - todo 0 A-2
        A-4 - - todo 0 -
        A-5 wizard - todo 0 -
        A-6 tech-lead - todo 0 -
        A-7 ios-developer - soon 0 -
        A-8 ios-developer - todo 0
        B-1 ios-developer - todo 0 B-1,X-9
        B-2 ios-developer - todo 0 B-3
        B-3 ios-developer - todo 0 B-2
        B-4 ios-developer - todo 0 B-3
        C-1 ios-developer - review 0 -
        C-2 ios-developer ios-developer done x -
        C-3 ios-developer cto in_progress 2 -",
    );
    let ledger = "| t | C-1 | lgtm | cto |\n| t | C-1 | requested | a -> b |\n| t | C-3 | ok | cto |\n| t | Z-1 | merged | cto |\n";
    let markdown = format!(
        "{HEADER}{board}| D-1 | Title | ux-designer | - | todo | 0 | - | tbd | Nice |\n{LEDGER}{ledger}"
    );
    assert_snapshot!(examine("31-board.md", &markdown).replace(' ', "\n"), @"
    1
    A-1:duplicate_id
    C-3:ledger_action_unknown
    A-2:stranded
    A-3:stranded
    A-4:owner_missing
    A-5:owner_invalid
    A-6:owner_not_spawnable
    A-7:status_invalid
    A-8:malformed_row
    B-1:dependency_self
    B-1:dependency_missing
    B-2:dependency_cycle
    B-3:dependency_cycle
    C-1:reviewer_missing
    C-2:self_review
    C-2:done_without_review
    C-2:cycles_invalid
    C-3:cycle_cap_breached
    /
    C-1:ledger_action_unknown_superseded
    Z-1:orphan_ledger_entry
    C-1:review_never_started
    C-3:ledger_cycle_mismatch
    D-1:not_ready
    D-1:not_ready
    ");
    assert!(!examine("plan.md", &markdown).contains("owner_"));
}

#[test]
fn a_board_as_people_type_it_reads_as_a_clean_one() {
    let wanted = "1 E2E-2:stranded /";
    let (first, second) = (
        rows("BUG-7-fix ios-developer - blocked 0 -"),
        rows("E2E-2 ios-developer - todo 0 BUG-7-fix"),
    );
    let clean = format!("{HEADER}{first}{second}{LEDGER}");
    for typed in [
        clean.clone(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.to_uppercase(),
        clean
            .replace("| ID |", "| **Ticket** |")
            .replace("blocked", "**Blocked**")
            .replace("| E2E-2", "| `e2e-2`"),
        clean
            .replace("| Title | ios", r"| a \| b | ios")
            .replace("\n| ", "\n")
            .replace(" |\n", "\n"),
        format!(
            "# Plan\n```\n{HEADER}{}```\n{HEADER}| APP-NNN | copy me |\n{first}\n|||\n\n## Next\n{HEADER}{second}{LEDGER}",
            rows("X-1 - - - - -")
        ),
    ] {
        assert_eq!(examine("31-board.md", &typed), wanted, "{typed}");
    }
    assert_eq!(examine("31-board.md", "- [ ] A-1 sign in\n"), "2 /");
    assert_eq!(
        examine(
            "31-board.md",
            "| ID | Owner | Status |\n|-|-|-|\n| A-1 | ios-developer | done |\n"
        ),
        "0 / A-1:done_without_review"
    );
}

#[test]
fn a_long_chain_is_no_trouble() {
    let chain: String = (1..10_000).map(|n| format!("A-{n} - - todo 0 A-{}\n", n - 1)).collect();
    let found = examine(
        "plan.md",
        &format!("{HEADER}{}{}{LEDGER}", rows("A-0 - - blocked 0 -"), rows(&chain)),
    );
    assert_eq!(found.matches("stranded").count(), 9999);
}

#[test]
fn a_journal_has_emergent_findings_and_its_view_has_drift() {
    let run = Sandbox::new().in_repository(
        "add() { db-task add --title t --acceptance 'It must be visible' \"$@\" >/dev/null; }
        add A-1 --status blocked 2>/dev/null; add A-2 --depends A-1; db-task render >/dev/null
        question=$(db-post --task a-2 --tag question --subject 'Which API?' --body-text 'v1 or v2?')
        sed -i.orig 's/| blocked |/| todo |/' BOARD.md; try db-task doctor
        mv BOARD.md.orig BOARD.md; db-post --parent $question --body-text v2 >/dev/null; db-task move A-1 unblock
        db-task doctor --quiet; db-task doctor",
    );
    assert_snapshot!(steady(&run), @"
    ANOMALIES: drift, which only a hand edit produces
      A-1  board_drift  its status differs from the journal's blocked (line 6)
        -> find what edited it; make the change with db-task, then db-task render --force

    ANOMALIES: emergent, from legal moves
      A-2  stranded  it waits for A-1, which is blocked
        -> unblock or reopen that ticket, drop the dependency, or block this one too

    WARNINGS
      A-2  question_unanswered  article … has no reply: Which API?
        -> answer it with db-post --parent

    BOARD DOCTOR: BLOCKED — 2 anomalies. Not spawning.
    exit 1
    A-1 unblocked: now todo
    BOARD DOCTOR: CLEAN — 2 tickets, 0 anomalies, 0 warnings. Proceeding.
    ");
}

#[test]
fn an_app_teams_messages_are_read_beside_its_board() {
    let sandbox = Sandbox::new();
    fs::write(
        sandbox.home.join("31-board.md"),
        format!("{HEADER}{}{LEDGER}", rows("A-1 ios-developer - in_progress 0 -")),
    )
    .unwrap();
    let run = sandbox.sh(
        r"mkdir team; { echo '| From | To | Ticket | Kind |'; echo '|-|-|-|-|'; printf '| a | %s | A-1 | %s |\n' b fyi b fyi b question c fyi d fyi e fyi; } > team/messages.md
        db-task doctor 31-board.md | grep -o 'A-1  [a-z_]*'",
    );
    assert_eq!(
        run.ok(),
        "A-1  question_unanswered\nA-1  message_pair_exceeded\nA-1  message_chain_too_deep\n"
    );
}
