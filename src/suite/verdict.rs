//! What a run proves, alone or beside its control.

use super::run::{Run, Stage};
use super::{Counts, Judgement, Verdict};

pub(super) fn pass(run: &Run) -> Judgement {
    let reason = match run.counts {
        Some(counts) if counts.passed > 0 => tally(counts),
        _ => "the command exited 0, which is trusted".to_owned(),
    };
    Judgement { counts: run.counts, ..Judgement::new(Verdict::Verified, reason) }
}

/// For a run that needs no control, or has none.
pub(super) fn alone(run: &Run) -> Judgement {
    if run.has_passed() {
        return pass(run);
    }
    let verdict = if run.is_empty() {
        Verdict::Unrunnable
    } else if run.failed() > 0 || run.passed() > 0 {
        Verdict::Rejected
    } else {
        Verdict::Unknown
    };
    failure(run, verdict, "")
}

/// For a run that has not passed, though no test in it ran and failed.
pub(super) fn against(run: &Run, control: &Run) -> Judgement {
    let (verdict, comparison) = compare(run, control);
    failure(run, verdict, comparison)
}

fn compare(run: &Run, control: &Run) -> (Verdict, &'static str) {
    use Verdict::{Rejected, Unknown, Unrunnable};

    if control.has_passed() {
        return (Rejected, "; the base passes");
    }
    if control.has_failed_tests() || run.passed() < control.passed() {
        return (Rejected, "; on the base the tests run");
    }
    if run.is_empty() {
        return (Unrunnable, "");
    }
    if control.is_empty() || (run.stage, control.stage) == (Stage::Setup, Stage::Tests) {
        return (Rejected, "; on the base it does not fail");
    }
    let is_same_end = (run.stage, run.code) == (control.stage, control.code);
    if is_same_end && lacks_the_same(run, control) {
        return (Unrunnable, "; this machine lacks something that the base needs too");
    }
    let is_red = run.failed() > 0
        || run.passed() > 0
        || run.stage == Stage::Tests && run.trusts_exit_code
        || run.causes.compile_error.is_some() && control.causes.compile_error.is_none();
    if is_red {
        (Rejected, "; the base does not pass either")
    } else if is_same_end && run.causes.last_line == control.causes.last_line {
        (Unrunnable, "; the base fails in the same way")
    } else {
        (Unknown, "; the base fails too, but in another way: fix what the output names")
    }
}

/// Whether both runs failed only for want of a program or of the same dependencies.
fn lacks_the_same(run: &Run, control: &Run) -> bool {
    // The shell's codes for a program that it cannot find or start.
    if run.failed() == 0 && matches!(run.code, 126 | 127) {
        return true;
    }
    // A file that fails to load without naming a dependency has a fault of its own.
    let unexplained = |run: &Run| i64::from(run.unloaded) - run.causes.missing.len() as i64;
    run.causes.misses_the_same_as(&control.causes)
        && (run.failed() == 0 || unexplained(run) <= unexplained(control).min(0))
}

fn failure(run: &Run, verdict: Verdict, comparison: &str) -> Judgement {
    let code = run.code;
    let what = match (run.counts, run.causes.missing.first(), &run.causes.compile_error) {
        _ if run.stage == Stage::Setup => format!("the setup command failed with exit code {code}"),
        (Some(counts), ..) if run.has_failed_tests() => tally(counts),
        (Some(_), ..) if run.is_empty() => "the suite ran no test".to_owned(),
        _ if run.is_empty() => {
            "no test runner reported a count (make it less quiet, or see trust_exit_code)"
                .to_owned()
        }
        (_, _, Some(line)) if run.passed() == 0 => format!("it does not compile: {line}"),
        (_, Some(name), _) => format!("the tests cannot load {name}"),
        (Some(counts), ..) if counts.failed > 0 => tally(counts),
        _ => format!("the test command failed with exit code {code}"),
    };
    let judgement = Judgement::new(verdict, format!("{what}{comparison}"));
    Judgement { counts: run.counts, output: run.ending.clone(), ..judgement }
}

fn tally(Counts { passed, failed, skipped }: Counts) -> String {
    match skipped {
        0 => format!("{passed} passed, {failed} failed"),
        _ => format!("{passed} passed, {failed} failed, {skipped} skipped"),
    }
}
