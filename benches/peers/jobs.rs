//! The jobs that we and our peers all do.

use std::fs;

use crate::Result;
use crate::corpus::Corpus;
use crate::site::{FOLDER, Site};

const WARM: &[&str] = &["--warmup=5", "--runs=60"];

/// Writes the next new article to `$1`, with an id of its own.
const NEW_MAIL: &str =
    r#"{ echo "Message-ID: <$(date +%s%N)@bench.invalid>"; cat template; } > draft; mv draft "$1""#;

struct Bench<'a> {
    site: Site,
    corpus: &'a Corpus,
    size: usize,
    with_peers: bool,
}

pub fn run(corpus: &Corpus, size: usize, with_peers: bool) -> Result<()> {
    let bench = Bench { site: Site::new()?, corpus, size, with_peers };
    bench.site.deliver(FOLDER, (0..size).map(|number| corpus.mail(number)))?;
    bench.index()?;
    bench.search()?;
    bench.deliver()
}

impl Bench<'_> {
    /// A ratio above one means that we are ahead.
    fn row(&self, job: &str, unit: &str, ours: f64, peer: &str, theirs: Option<f64>) {
        match theirs {
            Some(theirs) => println!(
                "| {} | {job} | {ours:.1} {unit} | {peer} | {theirs:.1} {unit} | {:.2}× |",
                self.size,
                theirs / ours
            ),
            None => println!("| {} | {job} | {ours:.1} {unit} | | | |", self.size),
        }
    }

    fn peer(&self, measure: impl FnOnce() -> Result<f64>) -> Result<Option<f64>> {
        self.with_peers.then(measure).transpose()
    }

    fn index(&self) -> Result<()> {
        let site = &self.site;
        site.sh("sync")?;
        let runs = if self.size > 20_000 { "--runs=1" } else { "--runs=3" };
        let ours = site.time(&["db-search --limit 1".into()], &[runs, "--prepare=rm -rf index"])?;
        let fresh_mu = format!(
            "--prepare=sh -c 'rm -rf .cache/mu; mu init --maildir={}'",
            site.path("root").display()
        );
        self.row(
            "Index from nothing",
            "ms",
            ours,
            "mu",
            self.peer(|| site.time(&["mu index".into()], &[runs, &fresh_mu]))?,
        );
        self.row(
            "Index size",
            "MB",
            site.megabytes("index")?,
            "mu",
            self.peer(|| site.megabytes(".cache/mu"))?,
        );
        if self.with_peers {
            site.sh(
                "DEV_BOARD_INDEX_DIR=$PWD/notmuch dev-board notmuch-config; notmuch new; sync",
            )?;
        }
        Ok(())
    }

    fn search(&self) -> Result<()> {
        let site = &self.site;
        let each = |template: &str, values: &[String]| {
            site.time(
                &values.iter().map(|value| template.replace("{}", value)).collect::<Vec<_>>(),
                WARM,
            )
        };
        let joined = |words, joint| {
            Ok::<Vec<_>, Box<dyn std::error::Error>>(
                self.corpus
                    .questions(self.size, words)?
                    .iter()
                    .map(|run| run.join(joint))
                    .collect(),
            )
        };

        let phrases = joined(3, " ")?;
        let phrase = each(r#"db-search '"{}"'"#, &phrases)?;
        let notmuch = self.peer(|| each(r#"notmuch search --limit=20 '"{}"'"#, &phrases))?;
        let mu = self.peer(|| each(r#"mu find --maxnum=20 '"{}"'"#, &phrases))?;
        let (peer, theirs) = if mu < notmuch { ("mu", mu) } else { ("notmuch", notmuch) };
        self.row("Phrase search", "ms", phrase, peer, theirs);

        let theirs = self.peer(|| each("notmuch search --limit=20 '{}'", &joined(6, " or ")?))?;
        self.row(
            "`--text`, six words",
            "ms",
            each("db-search --text '{}'", &joined(6, " ")?)?,
            "notmuch",
            theirs,
        );

        fs::write(site.path("log"), self.corpus.log(self.size)?)?;
        let ours = site.time(
            &[format!(
                "db-search --error '{}'",
                fs::read_to_string(site.path("log"))?.replace('\'', "`")
            )],
            WARM,
        )?;
        self.row("`--error`, 200 lines", "ms", ours, "our phrase search", Some(phrase));

        let ids = (1..=5)
            .map(|sixth| Ok(self.corpus.article(sixth * self.size / 6)?.id.as_str().to_owned()))
            .collect::<Result<Vec<_>>>()?;
        let theirs = self.peer(|| each("notmuch show --format=json id:{}", &ids))?;
        self.row("`--thread`", "ms", each("db-search --thread {}", &ids)?, "notmuch", theirs);
        Ok(())
    }

    fn deliver(&self) -> Result<()> {
        let site = &self.site;
        // Its lines come from several articles, so that it is typical and repeats none.
        let line = |number| {
            Ok(self
                .corpus
                .article(number * self.size / 9)?
                .text()
                .lines()
                .next()
                .unwrap_or("")
                .to_owned()
                + "\n")
        };
        let body = (0..9).map(line).collect::<Result<String>>()?;
        fs::write(site.path("body"), &body)?;
        let subject = self.corpus.questions(self.size, 2)?.concat().join(" ");
        fs::write(
            site.path("template"),
            format!("From: bench@agents.invalid\nSubject: {subject}\n\n{body}"),
        )?;
        fs::write(site.path("new-mail"), NEW_MAIL)?;

        let query = format!("'\"{}\"'", self.corpus.questions(self.size, 3)?[0].join(" "));
        let delivery = format!("--prepare=sh -c 'sh new-mail root/{FOLDER}/new/$(date +%s%N)'");
        let after_delivery =
            |command: String| site.time(&[command], &[WARM, &[&delivery]].concat());
        let theirs = self.peer(|| {
            Ok(after_delivery("notmuch new".into())?
                + site.time(&[format!("notmuch search --limit=20 {query}")], WARM)?)
        })?;
        site.sh("db-search")?;
        self.row(
            "First search after a delivery",
            "ms",
            after_delivery(format!("db-search {query}"))?,
            "notmuch",
            theirs,
        );

        // hyperfine cannot redirect without a shell, so the cost of one is measured and taken off.
        let insert = |command: &str| {
            site.time(
                &[format!("sh -c 'exec {command} < next'")],
                &[WARM, &["--prepare=sh new-mail next"]].concat(),
            )
        };
        let theirs = self.peer(|| {
            Ok(insert(&format!("notmuch insert --folder={FOLDER}"))? - insert("true")?
                + site.time(&["true".into()], WARM)?)
        })?;
        let posting = |command: String| {
            site.time(&[command], &[WARM, &["--prepare=sh new-mail next"]].concat())
        };
        let post = posting(format!("db-post --subject '{subject}' --body body"))?;
        self.row("Post", "ms", post, "notmuch", theirs);
        let parent = self.corpus.article(self.size / 2)?.id;
        self.row(
            "Reply",
            "ms",
            posting(format!("db-post --parent {} --body body", parent.as_str()))?,
            "our post",
            Some(post),
        );
        Ok(())
    }
}
