//! The articles that are searched, and questions drawn from them.

use std::fs;
use std::path::{Path, PathBuf};

use dev_board::Article;
use fastrand::Rng;

use crate::Result;

pub enum Corpus {
    Generated { vocabulary: Vec<String> },
    Files(Vec<PathBuf>),
}

impl Corpus {
    pub fn generated() -> Self {
        let mut rng = Rng::with_seed(1);
        let mut syllable = || {
            [b"bcdfghklmnprstvw".as_slice(), b"aeiou"]
                .map(|letters| char::from(letters[rng.usize(..letters.len())]))
        };
        let word = |rank: u32| (0..2 + rank.ilog10() / 2).flat_map(|_| syllable()).collect();
        Self::Generated { vocabulary: (1..=50_000).map(word).collect() }
    }

    pub fn of_board(board: &Path) -> Result<Self> {
        let mut files = fs::read_dir(board.join("new"))?
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>>>()?;
        // In the order of delivery, so that a reply's parent comes before it.
        files.sort_by_cached_key(|path| {
            (fs::metadata(path).and_then(|found| found.modified()).ok(), path.clone())
        });
        Ok(Self::Files(files))
    }

    /// The same bytes each time. Of generated articles, three in ten are replies.
    pub fn mail(&self, number: usize) -> Result<Vec<u8>> {
        let vocabulary = match self {
            Self::Files(files) => {
                return Ok(fs::read(files.get(number).ok_or("the board has too few articles")?)?);
            }
            Self::Generated { vocabulary } => vocabulary,
        };
        let mut rng = Rng::with_seed(number as u64);
        let (lines, parent) = (rng.usize(2..20), number.saturating_sub(rng.usize(1..50)) / 10 * 10);
        // Zipf's law: a word's frequency falls with its rank.
        let mut line = |words| {
            let word =
                |_| vocabulary[(vocabulary.len() as f64).powf(rng.f64()) as usize - 1].as_str();
            (0..words).map(word).collect::<Vec<_>>().join(" ")
        };
        let subject = line(8);
        let mut body: String = (0..lines).map(|_| line(12) + ".\n").collect();
        if number.is_multiple_of(4) {
            body += &format!("\n    src/{}.c:{lines}: error: cannot {}\n", line(1), line(5));
        }
        Ok(mail(number, (number % 10 >= 7).then_some(parent), &subject, &body))
    }

    pub fn article(&self, number: usize) -> Result<Article> {
        Ok(Article::parse(&self.mail(number)?)?)
    }

    /// Runs of plain words, from the subjects of articles spread over the first `size`.
    pub fn questions(&self, size: usize, words: usize) -> Result<Vec<Vec<String>>> {
        let mut questions = Vec::new();
        for start in (0..5).map(|fifth| fifth * size / 5) {
            for number in start..size {
                let subject = self.article(number)?.subject.to_lowercase();
                let all: Vec<_> = subject.split(' ').map(str::to_owned).collect();
                let is_plain = |word: &String| {
                    word.len() > 1
                        && word.chars().all(|c| c.is_ascii_lowercase())
                        && !["and", "or", "not", "near"].contains(&word.as_str())
                };
                if let Some(run) = all.windows(words).find(|run| run.iter().all(is_plain)) {
                    questions.push(run.to_vec());
                    break;
                }
            }
        }
        Ok(questions)
    }

    /// 200 lines of a build that ends with an error from one of the first `size` articles.
    pub fn log(&self, size: usize) -> Result<String> {
        let mut log: String = (0..199)
            .map(|n| format!("cc -Wall -O2 -c -o {0}.o {0}.c\n", "x".repeat(n % 40 + 1)))
            .collect();
        for number in (size / 2..size).chain(0..size / 2) {
            if let Some(error) = self
                .article(number)?
                .text()
                .lines()
                .find(|line| line.to_lowercase().contains("error: "))
            {
                log += error;
                break;
            }
        }
        Ok(log)
    }
}

pub fn mail(number: usize, parent: Option<usize>, subject: &str, body: &str) -> Vec<u8> {
    let date =
        chrono::DateTime::from_timestamp(1_700_000_000 + 60 * number as i64, 0).unwrap_or_default();
    let references =
        parent.map(|parent| format!("In-Reply-To: <{parent}@bench.invalid>\n")).unwrap_or_default();
    format!(
        "From: worker-{0} <worker-{0}@agents.invalid>\nSubject: {subject}\nDate: {1}\n\
         Message-ID: <{number}@bench.invalid>\n{references}Content-Type: text/plain; charset=utf-8\n\n{body}",
        number % 12,
        date.to_rfc2822(),
    )
    .into_bytes()
}
