//! Reads what test runners print: how many tests ran, or why none could.

use std::ops::AddAssign;

use regex::Regex;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Counts {
    pub passed: u32,
    pub failed: u32,
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = Self {
            passed: self.passed.saturating_add(other.passed),
            failed: self.failed.saturating_add(other.failed),
        };
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?mR){text}")).expect("every pattern here is tested")
}

/// Runners that word their summary as `3 passed, 1 failed`: cargo, nextest, pytest, jest,
/// vitest and mocha.
const WORDED_SUMMARY: &str = concat!(
    r"^(?:test result: .*|\s*Summary \[.*tests? run: .*|Tests: .*total|\s+Tests\s+\d.*|\s+\d+ (?:passing|failing)\b.*",
    r"|=* ?(?:\d+ \w+(?:, )?)+ in [\d.]+s.*|=* ?no tests ran in .*)$",
);

/// Runners that give a total, and what is to be taken from it.
const TOTALS: [&str; 4] = [
    // unittest
    r"^Ran (?<total>\d+) tests? in .*\s+(?:OK|FAILED|NO TESTS RAN)(?: \((?:expected failures=|failures=(?<failed>\d+)|errors=(?<errors>\d+)|skipped=(?<skipped>\d+)|[^)])*\))?",
    // Maven's summary; the lines for each class go on with their time.
    r"Tests run: (?<total>\d+), Failures: (?<failed>\d+), Errors: (?<errors>\d+), Skipped: (?<skipped>\d+)\s*$",
    // Gradle, which counts only when something failed.
    r"^(?<total>\d+) tests? completed(?:, (?<failed>\d+) failed)?(?:, (?<skipped>\d+) skipped)?",
    // XCTest repeats its count for each suite, and ends with that of all.
    r"Test Suite '(?:All|Selected) tests' .*\s+Executed (?<total>\d+) tests?, with (?:(?<skipped>\d+) tests? skipped and )?(?<failed>\d+) failures?",
];

/// `None` if no runner reported anything.
pub(super) fn counts(output: &str) -> Option<Counts> {
    let mut reports = Vec::new();
    let tally = pattern(r"(\d+) (passed|passing|failed|failing|errors?)\b");
    for summary in pattern(WORDED_SUMMARY).find_iter(output) {
        reports.push(Counts::default());
        for (_, [number, word]) in
            tally.captures_iter(summary.as_str()).map(|found| found.extract())
        {
            let number = number.parse().unwrap_or(0);
            reports.push(if word.starts_with("pass") {
                Counts { passed: number, failed: 0 }
            } else {
                Counts { passed: 0, failed: number }
            });
        }
    }
    for totals in TOTALS {
        for found in pattern(totals).captures_iter(output) {
            reports.push(from_total(|name| {
                found.name(name).and_then(|number| number.as_str().parse().ok()).unwrap_or(0)
            }));
        }
    }
    reports.extend(node(output).into_iter().chain(go(output)));
    sum(reports)
}

fn sum(reports: impl IntoIterator<Item = Counts>) -> Option<Counts> {
    reports.into_iter().reduce(|mut all, one| {
        all += one;
        all
    })
}

fn from_total(number: impl Fn(&str) -> u32) -> Counts {
    let failed = number("failed").saturating_add(number("errors"));
    Counts {
        passed: number("total").saturating_sub(failed).saturating_sub(number("skipped")),
        failed,
    }
}

fn node(output: &str) -> Option<Counts> {
    let summary = pattern(r"^[#ℹ] pass (\d+)\s+[#ℹ] fail (\d+)");
    let report = |found: regex::Captures<'_>| Counts {
        passed: found[1].parse().unwrap_or(0),
        failed: found[2].parse().unwrap_or(0),
    };
    let all = sum(summary.captures_iter(output).map(report))?;
    // node counts a file without any test as one that passed.
    let empty_files = pattern(r"^(?:ok \d+ -|✔) \S+\.[cm]?[jt]s(?: \([\d.]+m?s\))?$")
        .find_iter(output)
        .count() as u32;
    Some(Counts { passed: all.passed.saturating_sub(empty_files), ..all })
}

/// Without `-v`, go reports only packages.
fn go(output: &str) -> Option<Counts> {
    let count = |text| pattern(text).find_iter(output).count() as u32;
    let packages = count(r"^ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?:\s+coverage: .*)?$");
    let passed = if count(r"^=== RUN ") > 0 { count(r"^--- PASS: ") } else { packages };
    let counts = Counts { passed, failed: count(r"^--- FAIL: ") };
    (counts != Counts::default() || count(r"\[no test(?: files|s to run)\]") > 0).then_some(counts)
}

/// The counts in a JUnit XML report.
pub(super) fn junit(reports: impl Iterator<Item = String>) -> Option<Counts> {
    let case = pattern(r"(?s)<testcase\b[^>]*?(?:/>|>.*?</testcase>)");
    let of_report = |xml: String| {
        let outcomes = case.find_iter(&xml).map(|case| {
            let has = |tag| case.as_str().contains(tag);
            let failed = has("<failure") || has("<error");
            Counts { passed: u32::from(!failed && !has("<skipped")), failed: u32::from(failed) }
        });
        sum(outcomes)
    };
    sum(reports.filter_map(of_report))
}

pub(super) fn compile_error(output: &str) -> Option<&str> {
    let markers = r"^.*(?:error\[E\d+\]|error: could not compile|SyntaxError|IndentationError|error TS\d+|\[(?:build|setup) failed\]|COMPILATION ERROR|:\d+(?::\d+)?: (?:fatal )?error: |^e: \S+\.kts?:).*$";
    Some(pattern(markers).find(output)?.as_str().trim())
}

/// Lines that say the machine lacks something, each with the package that it names, if any.
pub(super) fn lacks(output: &str) -> Vec<(&str, Option<&str>)> {
    let markers = concat!(
        r"^.*(?:No module named '?(?<python>\w+)|Cannot find (?:module|package) '(?<node>[^./'][^']*)'",
        r"|command not found|^\S*sh: \d+: \S+: not found|no such command:|linker `\S+` not found|is not installed",
        r"|no matching package named|failed to (?:download|get `\S+` as a dependency)|attempting to make an HTTP request",
        r"|no required module provides package|missing go\.sum entry|Could not resolve (?:all )?(?:dependencies|files)",
        r"|in offline mode|xcode-select: error|xcrun: error|requires Xcode|GradleWrapperMain|JAVA_HOME is not set",
        r"|was not found in the pkg-config search path).*$",
    );
    let lines = pattern(markers);
    lines
        .captures_iter(output)
        .map(|found| {
            (
                found.get_match().as_str().trim(),
                found.name("python").or(found.name("node")).map(|name| name.as_str()),
            )
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_summary_is_counted() {
        for (output, passed, failed) in [
            (
                "test result: ok. 2 passed; 0 failed; 1 ignored\ntest result: FAILED. 1 passed; 3 failed; 0 ignored",
                3,
                3,
            ),
            ("     Summary [   0.021s] 5 tests run: 4 passed, 1 failed, 0 skipped", 4, 1),
            ("===== 1 failed, 7 passed, 2 skipped, 1 error in 0.12s =====", 7, 2),
            ("3 passed in 0.01s", 3, 0),
            ("no tests ran in 0.01s", 0, 0),
            ("Ran 6 tests in 0.1s\n\nFAILED (failures=1, errors=1, skipped=2)", 2, 2),
            ("Ran 2 tests in 0.1s\n\nOK (skipped=2)", 0, 0),
            ("Ran 2 tests in 0.1s\n\nOK (expected failures=1)", 2, 0),
            (
                "ok  \texample.org/a\t0.003s\nok  \texample.org/b\t(cached)\n?   \texample.org/c\t[no test files]",
                2,
                0,
            ),
            ("ok  \texample.org/a\t0.003s [no tests to run]", 0, 0),
            (
                "=== RUN   TestA\n--- PASS: TestA (0.00s)\n=== RUN   TestB\n--- FAIL: TestB (0.00s)",
                1,
                1,
            ),
            ("ok 1 - /app/empty.test.js\nok 2 - adds\n# pass 2\n# fail 0", 1, 0),
            ("ℹ pass 4\nℹ fail 1", 4, 1),
            ("Test Suites: 1 failed, 1 total\nTests:       1 failed, 2 passed, 3 total", 2, 1),
            (" Test Files  2 passed (2)\n      Tests  9 passed (9)", 9, 0),
            ("  3 passing (4ms)\n  1 failing", 3, 1),
            (
                "[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 1 s\n[INFO] Tests run: 5, Failures: 1, Errors: 0, Skipped: 1\n",
                3,
                1,
            ),
            ("4 tests completed, 1 failed", 3, 1),
            (
                "Test Suite 'All tests' passed at 10:00.\n\t Executed 8 tests, with 0 failures (0 unexpected)",
                8,
                0,
            ),
        ] {
            assert_eq!(counts(output), Some(Counts { passed, failed }), "{output}");
        }
        assert_eq!(counts("All 5 passed, honestly"), None);
    }

    #[test]
    fn junit_cases_are_counted() {
        let xml = r#"<testsuite><testcase name="a"/><testcase name="b"><skipped/></testcase><testcase><failure/></testcase></testsuite>"#;
        assert_eq!(junit([xml.to_owned()].into_iter()), Some(Counts { passed: 1, failed: 1 }));
    }
}
