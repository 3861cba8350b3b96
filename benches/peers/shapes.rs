//! Archives of awkward shape, each at two sizes, to show how the time grows.

use std::fs;

use crate::Result;
use crate::corpus::{Corpus, mail};
use crate::site::{FOLDER, Site};

const FEW_RUNS: &[&str] = &["--warmup=2", "--runs=10"];
const EVERYTHING: &str = "--json --limit 1000000 '*'";

pub fn run(corpus: &Corpus) -> Result<()> {
    println!("| Archive | Command | A tenth | Whole | Growth |\n|---|---|--:|--:|--:|");
    grow(
        "500 boards of 20",
        &["--all --text 'of no use'", "--all", &format!("--all {EVERYTHING}")],
        |site, tenths| {
            let board = |number: usize| {
                site.deliver(
                    &format!("projects/p{number}/boards/general"),
                    (20 * number..20 * number + 20).map(|n| corpus.mail(n)),
                )
            };
            (0..50 * tenths).try_for_each(board)
        },
    )?;
    let thread = |parent_of: fn(usize) -> usize| {
        move |site: &Site, tenths: usize| {
            site.deliver(
                FOLDER,
                (0..1000 * tenths)
                    .map(|n| Ok(mail(n, (n > 0).then(|| parent_of(n)), "Long", "Text.\n"))),
            )
        }
    };
    let reading = ["--thread 0@bench.invalid", "--read 0@bench.invalid", "--json text"];
    grow("A thread 10,000 deep", &reading, thread(|number| number - 1))?;
    grow("A thread 10,000 wide", &reading, thread(|_| 0))?;
    grow("100,000 articles", &["'*'", EVERYTHING], |site, tenths| {
        site.deliver(FOLDER, (0..10_000 * tenths).map(|n| corpus.mail(n)))
    })?;
    long_use(corpus)
}

fn grow(archive: &str, searches: &[&str], fill: impl Fn(&Site, usize) -> Result<()>) -> Result<()> {
    let (tenth, whole) = (Site::new()?, Site::new()?);
    fill(&tenth, 1)?;
    fill(&whole, 10)?;
    for search in searches {
        let command = [format!("db-search {search}")];
        let (small, large) = (tenth.time(&command, FEW_RUNS)?, whole.time(&command, FEW_RUNS)?);
        println!(
            "| {archive} | `{search}` | {small:.1} ms | {large:.1} ms | {:.1}× |",
            large / small
        );
    }
    Ok(())
}

fn long_use(corpus: &Corpus) -> Result<()> {
    let site = Site::new()?;
    for number in 0..5000 {
        let article = corpus.article(number)?;
        fs::write(site.path("subject"), &article.subject)?;
        fs::write(site.path("body"), article.text() + "End.")?;
        site.sh(r#"db-post --allow-secrets --subject "$(cat subject)" --body body; db-search end --limit 1"#)?;
    }
    let searches: Vec<_> = corpus
        .questions(5000, 3)?
        .iter()
        .map(|run| format!("db-search '\"{}\"'", run.join(" ")))
        .collect();
    let options = ["--warmup=20", "--runs=200"];
    let used = site.time(&searches, &options)?;
    site.sh("dev-board reindex")?;
    println!(
        "\nAfter 5,000 rounds of post and search: {used:.2} ms. On a fresh index: {:.2} ms.",
        site.time(&searches, &options)?
    );
    Ok(())
}
