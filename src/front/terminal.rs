//! Standard output and standard error, and keeping an article's text from driving them.

use std::fmt::{self, Display, Write as _};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::OnceLock;

use anstream::{AutoStream, StripStream};
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const ID: Style = AnsiColor::Cyan.on_default();
pub const CAUTION: Style = AnsiColor::Yellow.on_default();
pub const MATCH: Style = AnsiColor::Red.on_default().bold();

/// Styles written here reach only a terminal.
pub type Output = dyn Write;

pub fn output() -> impl Write + 'static {
    BufWriter::with_capacity(64 << 10, AutoStream::auto(io::stdout()))
}

/// For bytes that must reach a file or a pipe as they are. A terminal still gets no escape codes.
pub fn exact_output() -> impl Write + 'static {
    let out = io::stdout();
    BufWriter::with_capacity(
        64 << 10,
        if out.is_terminal() { AutoStream::never(out) } else { AutoStream::always_ansi(out) },
    )
}

/// What `print` would show, without its styles.
pub fn captured(print: impl FnOnce(&mut Output) -> io::Result<()>) -> io::Result<String> {
    let mut plain = StripStream::new(Vec::new());
    print(&mut plain)?;
    Ok(String::from_utf8_lossy(&plain.into_inner()).into_owned())
}

/// Writes `label: message` on standard error, where a failure to write has no remedy.
pub fn tell(label: &str, message: impl Display) {
    let _ = io::stderr().write_all(format!("{label}: {}\n", Inert(message)).as_bytes());
}

/// Whether a terminal would obey a character, or reorder the text around it.
pub fn is_active(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Displays a value with each active character replaced.
pub struct Inert<T>(pub T);

impl<T: Display> Display for Inert<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, piece) in self.0.to_string().split(is_active).enumerate() {
            if index > 0 {
                f.write_char(char::REPLACEMENT_CHARACTER)?;
            }
            f.write_str(piece)?;
        }
        Ok(())
    }
}

/// Shows on a terminal what a long job is doing, until this is dropped.
pub fn activity() -> impl Fn(&str) + Send + Sync {
    let line = OnceLock::new();
    move |text| {
        let line =
            line.get_or_init(|| ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
        line.set_message(Inert(text).to_string());
    }
}

/// Shows a bar on a terminal while many files are being indexed.
pub fn indexing_progress() -> impl Fn(usize, usize) + Send + Sync {
    let bar = OnceLock::new();
    move |done, total| {
        if total < 2000 || done % 100 != 0 && done != total {
            return;
        }
        let bar = bar.get_or_init(|| {
            match ProgressStyle::with_template("indexing {wide_bar} {pos}/{len}") {
                Ok(style) if io::stderr().is_terminal() => ProgressBar::new(0).with_style(style),
                _ => ProgressBar::hidden(),
            }
        });
        if bar.is_finished() {
            bar.reset();
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        if done == total {
            bar.finish_and_clear();
        }
    }
}
