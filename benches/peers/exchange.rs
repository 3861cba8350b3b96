//! Sync, import and export, with a remote on this machine and a tenth as many tickets as articles.

use std::fs;

use crate::Result;
use crate::corpus::Corpus;
use crate::site::{FOLDER, Site};

/// A second machine.
const OTHER: &str = "env DEV_BOARD_ROOT=$PWD/other/root DEV_BOARD_INDEX_DIR=$PWD/other/index DEV_BOARD_TASKS_DIR=$PWD/other/tasks";
const POST: &str = "db-post --subject New --body-text Article.";

pub fn run(corpus: &Corpus, size: usize) -> Result<()> {
    let site = Site::new()?;
    site.deliver(FOLDER, (0..size).map(|number| corpus.mail(number)))?;
    site.sh("git init -q --bare remote.git; db-search; sync")?;
    let top = site.path("").display().to_string();
    let other = OTHER.replace("$PWD", &top);
    let remote = format!("env DEV_BOARD_REMOTE={top}/remote.git");
    let row = |job: &str, command: &str, options: &[&str]| {
        site.time(&[command.to_owned()], options)
            .map(|time| println!("| {size} | {job} | {time:.1} ms |"))
    };
    let (once, often) = (&["--runs=1", "--prepare=sync"][..], "--runs=20");
    let sync = format!("{remote} dev-board sync");

    row("First sync, sending", &sync, once)?;
    row("First sync, receiving", &format!("{other} {sync}"), once)?;
    row("Sync, nothing new", &sync, &["--warmup=2", often])?;
    row("Sync, sending one article", &sync, &[often, &format!("--prepare={POST}")])?;
    let elsewhere = format!("--prepare=sh -c '{other} {POST}; {other} {sync}'");
    row("Sync, receiving one article", &sync, &["--warmup=1", often, &elsewhere])?;

    let rows = (1..=size / 10).map(|number| {
        format!("T-{number},Make step {number} survive a restart,To Do,T-{}\n", number / 2 + 1)
    });
    fs::write(
        site.path("tickets.csv"),
        format!("Key,Summary,Status,Blocked by\n{}", rows.collect::<String>()),
    )?;
    row("Import a CSV", "dev-board import tickets.csv", once)?;
    row(
        "`db-task add` through the remote",
        &format!("{remote} db-task add --title Another"),
        &["--warmup=1", often],
    )?;
    row("Export an mbox", "sh -c 'dev-board export > all.mbox'", once)?;
    row("Import that mbox", "dev-board import --redact --project-key copy all.mbox", once)?;
    site.sh("db-search --project-key copy")?;
    row("Import it again", "dev-board import --redact --project-key copy all.mbox", once)
}
