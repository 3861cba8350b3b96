//! Counts the tests in JUnit XML, for runners that print no summary.

use std::fs;
use std::path::Path;

use super::Counts;
use super::checkout::listed;
use super::pattern;
use crate::git::GitError;

/// From the reports that a run wrote. A committed report proves nothing.
pub(super) fn written_in(tree: &Path) -> Result<Option<Counts>, GitError> {
    let written =
        ["--others", "--", "*.xml", ":!*node_modules/*", ":!*site-packages/*", ":!vendor/*"];
    let reports = listed(tree, &written)?.into_iter().filter(|path| path.is_file());
    let reports = reports.filter_map(|path| fs::read(path).ok());
    Ok(count(reports.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())))
}

fn count(reports: impl Iterator<Item = String>) -> Option<Counts> {
    let text = pattern(r"(?s)<!\[CDATA\[.*?\]\]>|<!--.*?-->");
    let case = pattern(
        r#"(?s)<testcase(?<attributes>(?:\s+[^\s=>]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*(?:/>|>(?<body>.*?)</testcase>)"#,
    );
    let not_run = pattern(r#"\sstatus=["'](?:notrun|disabled|skipped)["']"#);
    let mut all: Option<Counts> = None;
    for report in reports {
        for found in case.captures_iter(&text.replace_all(&report, "")) {
            let has = |tag| found.name("body").is_some_and(|body| body.as_str().contains(tag));
            let counts = all.get_or_insert_default();
            if has("<failure") || has("<error") {
                counts.failed += 1;
            } else if has("<skipped") || not_run.is_match(&found["attributes"]) {
                counts.skipped += 1;
            } else {
                counts.passed += 1;
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_case_is_counted_by_its_own_tags() {
        let xml = r#"<testsuite>
            <testcase name="a > b"/><testcase><failure/></testcase>
            <testcase name="c"><system-out><![CDATA[<error>]]></system-out></testcase>
            <testcase name="d"><skipped/></testcase><testcase name="e" status="notrun" />
        </testsuite>"#;
        let counts = count([xml.to_owned()].into_iter());
        assert_eq!(counts, Some(Counts { passed: 2, failed: 1, skipped: 2 }));
    }
}
