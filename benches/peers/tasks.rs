//! The task board beside Taskwarrior, with three events a ticket and a dependency on every third.

use std::fs;

use serde_json::json;

use crate::Result;
use crate::site::Site;

pub fn run(sizes: &[usize]) -> Result<()> {
    println!("| Tickets | Job | Ours | Taskwarrior | Ratio |\n|--:|---|--:|--:|--:|");
    for &size in sizes {
        let site = Site::new()?;
        fill(&site, size)?;
        println!(
            "| {size} | `doctor` | {:.1} ms | | |",
            site.time(&["db-task doctor --quiet".to_owned()], &["--runs=10"])?
        );
        let (ours, theirs) = (format!("T-{}", size / 2), size / 2);
        let jobs = [
            (
                "`add`",
                "db-task add --title Another".to_owned(),
                "task add Another".to_owned(),
                ["true".to_owned(), "true".to_owned()],
            ),
            (
                "`move`",
                format!("db-task move {ours} block"),
                format!("task {theirs} start"),
                [format!("db-task move {ours} unblock"), format!("task {theirs} stop")],
            ),
            (
                "`next`",
                "db-task next".to_owned(),
                "task next limit:1".to_owned(),
                ["true".to_owned(), "true".to_owned()],
            ),
            (
                "`show ID`",
                format!("db-task show {ours}"),
                format!("task {theirs} info"),
                ["true".to_owned(), "true".to_owned()],
            ),
        ];
        for (job, our_command, their_command, undo) in jobs {
            let time = |command: String, undo: &str, runs: &str| {
                site.time(
                    &[command],
                    &["--warmup=1", runs, &format!("--prepare=sh -c '{undo} || true'")],
                )
            };
            let (ours, theirs) = (
                time(our_command, &undo[0], "--runs=100")?,
                time(their_command, &undo[1], "--runs=4")?,
            );
            println!("| {size} | {job} | {ours:.1} ms | {theirs:.1} ms | {:.1}× |", theirs / ours);
        }
        println!("| {size} | `run`, a ticket | {:.0} ms | | |", runner_overhead(&site)?);
    }
    Ok(())
}

/// With an agent, a reviewer and tests that do next to nothing. Only these tickets have criteria.
fn runner_overhead(site: &Site) -> Result<f64> {
    const TICKETS: u32 = 20;
    site.sh(&format!(
        r#"git config user.name bench; git config user.email bench@example.org; git switch -qc main
        printf 'test = "true"\ntrust_exit_code = true\n' > .dev-board.toml; git add .dev-board.toml; git commit -qm Start
        echo 'echo > $DEV_BOARD_TASK; git add .; git commit -qm Work' > agent
        for n in $(seq {TICKETS}); do db-task add --title "$n Work" --acceptance Done; done"#
    ))?;
    let time = site.time(
        &["db-task run --agent 'sh ~/agent' --reviewer true".to_owned()],
        &["--runs=1", "--ignore-failure"],
    )?;
    let merges = site.sh("git rev-list --count --merges main")?.trim().parse::<u32>()?;
    if merges == TICKETS {
        Ok(time / f64::from(TICKETS))
    } else {
        Err(format!("{merges} tickets were merged").into())
    }
}

pub fn fill(site: &Site, size: usize) -> Result<()> {
    let uuid = |number: usize| format!("00000000-0000-4000-8000-{number:012}");
    let (mut ours, mut theirs) = (String::new(), String::new());
    for number in 1..=size {
        let (title, dependency) = (
            format!("Make step {number} of the import survive a restart"),
            (number % 3 == 0).then(|| number - 1),
        );
        let created = json!({
            "title": title,
            "dependsOn": Vec::from_iter(dependency.map(|other| format!("T-{other}"))),
        });
        for (event, detail) in
            [("created", created), ("blocked", json!("Waiting")), ("unblocked", json!(""))]
        {
            ours += &format!(
                "{}\n",
                json!({
                    "ts": "2026-01-01T00:00:00Z",
                    "ticket": format!("T-{number}"),
                    "event": event,
                    "by": "bench",
                    "detail": detail,
                })
            );
        }
        // Importing would take minutes, so its data file is written directly.
        let depends = dependency
            .map(|other| format!(r#" dep_{0}:"x" depends:"{0}""#, uuid(other)))
            .unwrap_or_default();
        theirs += &format!(
            "[description:\"{title}\"{depends} entry:\"1767225600\" status:\"pending\" uuid:\"{}\"]\n",
            uuid(number)
        );
    }
    fs::write(site.path("events.jsonl"), ours)?;
    site.sh("mkdir .task; echo 'data.location=~/.task' > .taskrc; db-task migrate events.jsonl; db-task add --title First")?;
    Ok(fs::write(site.path(".task/pending.data"), theirs)?)
}
