//! How well one line, read alone, could name a failure.

use super::margin::Body;
use super::name::is_class;
use super::vocabulary::*;

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// Progress, source code, a stack frame, a command, advice, or words that fit any failure.
    Noise,
    /// Says that something went well.
    Success,
    Warning,
    /// Nothing marks it, which is also how a failure in another language looks.
    Plain,
    /// Says that some named step failed, but not why.
    Outcome,
    /// A program speaks under its own name: `tar: log: file changed as we read it`.
    Remark,
    /// Has the words of a complaint.
    Complaint,
    /// Is labelled as an error, or is a program's own complaint.
    Error,
}

/// What the words of a line amount to.
#[derive(Default)]
struct Survey {
    words: usize,
    /// The words that could tell one failure from another.
    telling: usize,
    says_failed: bool,
    /// It has a word for some kind of trouble.
    says_why: bool,
    says_success: bool,
    says_all_clear: bool,
    compares: bool,
}

impl Survey {
    fn of(text: &str) -> Self {
        let mut survey = Self { compares: has_comparison_sign(text), ..Self::default() };
        let mut previous = Word::new("");
        for word in plain_words(text) {
            let lower = word.lower();
            let is_number = word.text.starts_with(|c: char| c.is_ascii_digit());
            let is_absence = is_absence_if_negated(lower) && is_negation(previous.lower());
            let is_telling = if is_number { is_status(word.text) } else { is_telling(lower) };
            survey.words += 1;
            survey.telling += usize::from(is_telling || is_absence);
            survey.says_failed |= is_failure(lower);
            survey.says_why |= is_trouble(lower) || word.is_class();
            survey.says_success |= is_success(lower);

            survey.compares |= is_comparison(lower);
            survey.says_all_clear |= survey.says_why && says_all_clear(previous.lower(), lower);
            previous = word;
        }
        survey
    }
}

/// `label` is what [`label`] makes of the line.
pub(super) fn role(body: &Body<'_>, label: Option<Role>) -> Role {
    let text = body.text;
    if label == Some(Role::Warning) && !body.is_flagged {
        return Role::Warning;
    }
    let is_labelled = label == Some(Role::Error);
    let is_marked = is_labelled || body.is_flagged;
    // A compiler's message follows its place at once. What `grep -n` found keeps its indentation.
    let is_found = body.has_speaker && body.is_indented && !body.is_flagged;
    if is_found
        || is_frame(text) && !(body.has_speaker && text.starts_with(char::is_numeric))
        || !is_marked && !has_speaker(text) && is_source_code(text)
    {
        return Role::Noise;
    }
    // pytest closes a failure with its place and the bare name of its exception.
    if body.has_speaker && is_class(text) && !text.contains(' ') {
        return Role::Noise;
    }
    let survey = Survey::of(text);
    let has_cue = survey.says_why || survey.says_failed;
    if !is_marked && (survey.says_success && !has_cue || survey.says_all_clear) {
        return Role::Success;
    }
    let has_values = survey.compares && text.contains(|c: char| c.is_ascii_digit() || c == '"');
    if survey.telling == 0 && !has_values || is_aside(text) || text.contains("*** [") {
        return Role::Noise;
    }
    let is_spoken = body.has_speaker || has_speaker(text);
    // Under a flag, tools also print usage text, paths and the rest of a message.
    let opens_flag = body.is_flagged && !body.is_indented;
    if is_outcome(text, &survey) {
        Role::Outcome
    } else if is_labelled || has_cue && (is_spoken || opens_flag) || opens_flag && survey.compares {
        Role::Error
    } else if has_cue || has_values {
        Role::Complaint
    } else if is_progress(text) || is_command(text) {
        Role::Noise
    } else if opens_flag && survey.words > 3 && !text.contains(" /") {
        Role::Error
    } else if survey.words > 2 && is_spoken {
        Role::Remark
    } else {
        Role::Plain
    }
}

/// Whether the line starts as an error or as a warning does, after the names of who speaks.
pub(super) fn label(text: &str) -> Option<Role> {
    // Ruby gives the exception last.
    let last = text.strip_suffix(')').and_then(|text| text.rsplit_once(" ("));
    if last.is_some_and(|(_, class)| {
        !class.contains(' ') && is_camel_case(class) && (class.contains("::") || is_class(class))
    }) {
        return Some(Role::Error);
    }
    for (at, chunk) in text.split_whitespace().take(5).enumerate() {
        let word = chunk.trim_start_matches(['[', '(']);
        let word = word.split([':', '[', ']', ')']).next()?;
        let is_set_off = word.len() < chunk.len() || !word.contains(char::is_lowercase);
        let lower = Word::new(word);
        let name = word.rsplit('.').next()?;
        if name.ends_with("Warning") && name != "Warning" {
            // Python gives a warning's place before it, unless it was raised as an error.
            return Some(if at == 0 { Role::Error } else { Role::Warning });
        }
        if is_warning(lower.lower()) && (is_set_off || text.starts_with("npm ")) {
            return Some(Role::Warning);
        }
        let is_exception = is_class(name) || word.contains('.') && is_camel_case(name);
        let has_code = lower.lower() == "error" && text.contains(": ");
        if is_error_label(lower.lower()) && (is_set_off || has_code)
            || is_exception && (chunk.ends_with(':') || text.contains("]: "))
            || is_exception && chunk == text && is_camel_case(name)
            || chunk == "E:"
            || text.starts_with("Exception in thread")
        {
            return Some(Role::Error);
        }
        let is_line_number = word.parse::<u32>().is_ok() && chunk.ends_with(':');
        let is_speaker = chunk.ends_with([':', ']', ')']) && !is_line_number
            || is_label_adjective(lower.lower());
        if !is_speaker {
            break;
        }
    }
    None
}

fn is_camel_case(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

/// `tar: …`, but not a line of prose that has a colon.
pub(super) fn has_speaker(text: &str) -> bool {
    text.split_once(' ').is_some_and(|(speaker, _)| {
        speaker.ends_with(':')
            && speaker.starts_with(|c: char| c.is_ascii_lowercase() || "./~".contains(c))
    })
}

/// "Building x failed", "Error loading x:" or a bare code, with no reason after it.
fn is_outcome(text: &str, survey: &Survey) -> bool {
    let last_clause = text.rmatch_indices(':').find(|(at, _)| text[at + 1..].starts_with(' '));
    let last_clause = &text[last_clause.map_or(0, |(at, _)| at + 2)..];
    let ends_in_failure = survey.says_failed
        && (text.ends_with(':') || plain_words(last_clause).any(|word| word.lower() == "failed"));
    !survey.says_why && !survey.compares && ends_in_failure && !last_clause.contains(" - ")
        || OUTCOME_PHRASES.iter().any(|phrase| last_clause.contains(phrase))
        || survey.words == 2 && (text.starts_with("code") || text.starts_with("name: "))
}

fn is_aside(text: &str) -> bool {
    let first = text.split([' ', ':', ',']).next().unwrap_or(text);
    starts_aside(Word::new(first.trim_matches(['[', ']'])).lower()) && !text.contains("use of ")
        || text.contains(": usage: ")
}

/// A frame of a stack, or a line that `grep -n` found.
fn is_frame(text: &str) -> bool {
    let first = text.split(' ').next().unwrap_or(text);
    let rest = first.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_found = first.split_once(':').is_some_and(|(file, rest)| {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        file.contains('.') && after.len() < rest.len() && after.starts_with(':')
    });
    let is_numbered = is_found || rest.len() < first.len() && matches!(rest, ":" | "-");
    is_numbered
        || ["File \"", "in ", "--> ", "In file "].iter().any(|start| text.starts_with(start))
}

fn is_source_code(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ').starts_with('|')
        || text.starts_with(['>', '$', '+', '#', '@', '}', '\\'])
        || text.ends_with([';', '{', '('])
        || text.contains(" = ")
        || text.split_once(' ').is_some_and(|(first, _)| is_keyword(first))
}

/// "Compiling x", or "make: Entering directory".
fn is_progress(text: &str) -> bool {
    let mut chunks = text.split(' ').skip_while(|chunk| chunk.ends_with([':', ']', '*']));
    let is_doing =
        |word: &str| word.ends_with("ing") && !word.ends_with("thing") && !word.ends_with("tring");
    text.ends_with("...") || chunks.next().is_some_and(is_doing)
}

/// A command line that a build echoes, a call, or a file that a tool lists.
fn is_command(text: &str) -> bool {
    match text.split_once(' ') {
        Some((program, rest)) => {
            !program.ends_with(':')
                && program.starts_with(|c: char| c.is_ascii_lowercase() || "./".contains(c))
                && rest.split(' ').take(3).any(|chunk| chunk.len() > 1 && chunk.starts_with('-'))
        }
        None => text.is_ascii() && text.contains(['/', '(']),
    }
}
