use std::io::Read;

use super::*;

fn complaints(output: &str) -> Vec<String> {
    ErrorOutput::from(output).complaints().map(str::to_owned).collect()
}

/// As on a young board, where every word is fairly rare.
fn explains(subject: &str, body: &str, output: &str) -> bool {
    Account::new(&output.into(), |_| 0.8).explained_by(subject, body).is_some()
}

#[test]
fn noise_and_mere_consequences_are_no_complaints() {
    let log = "\
test parser::rejects_invalid_input ... ok
✔ fails on a missing file (2ms)
util.c:3:9: warning: unused variable 'x'
   12 |     return Err(\"bad input\");
    at Parser.fail (parser.js:10:3)
hint: if this fails, see the manual
make: Leaving directory '/work'
\u{1b}[1;31merror\u{1b}[0m: disk quota exceeded
10%\r50%\rerror: disk quota exceeded
collect2: error: ld returned 1 exit status
make: *** [Makefile:3: all] Error 1
test result: FAILED. 3 passed; 1 failed; 0 ignored";
    assert_eq!(complaints(log), ["error: disk quota exceeded"]);
    assert!(
        ErrorOutput::from("Already up to date.\nmake: Entering directory '/work'\n").is_silent()
    );
    assert_eq!(complaints("cp: out: Is a directory\n"), ["cp: out: Is a directory"]);
}

#[test]
fn the_end_of_a_long_log_counts_and_little_is_kept() {
    let letters =
        |n: usize| n.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>();
    let chatter: String =
        (0..5000).map(|n| format!("error: step x{} timed out\n", letters(n))).collect();
    let log = chatter
        .as_bytes()
        .chain(std::io::repeat(b'.').take(1 << 20))
        .chain(&b" fatal: the vault is sealed"[..]);
    let output = ErrorOutput::read(log).unwrap();
    assert!(output.complaints().last().unwrap().ends_with("the vault is sealed"));
    assert_eq!(output.complaints().count(), 64);
    assert!(output.complaints().all(|line| line.len() <= 2000));
}

#[test]
fn what_varies_between_runs_may_differ() {
    let body = "    /tmp/a1/db.c:12: fatal: replica 'east' at 10.0.0.1:5432 refused the v1.2.3 handshake after 30s";
    assert!(explains(
        "Handshake",
        body,
        "/srv/b/db.c:97: fatal: replica 'west' at 10.9.9.9:6000 refused the v2.0.0 handshake after 5s"
    ));
    assert!(!explains(
        "Handshake",
        body,
        "fatal: replica 'east' at 10.0.0.1:5432 refused the password"
    ));
}

#[test]
fn the_name_of_an_absent_thing_must_agree() {
    for template in [
        "ImportError: No module named 'NAME'",
        "sh: 1: NAME: not found",
        "main.c:1:10: fatal error: NAME.h: No such file or directory",
        "./app: error while loading shared libraries: NAME.so.6: cannot open shared object file: No such file or directory",
        "ReferenceError: NAME is not defined",
    ] {
        let body = format!(
            "It stops with\n\n    {}\n\nRun the bootstrap script.",
            template.replace("NAME", "quince")
        );
        assert!(
            explains("Broken set-up", &body, &template.replace("NAME", "quince")),
            "{template}"
        );
        assert!(
            !explains("Broken set-up", &body, &template.replace("NAME", "medlar")),
            "{template}"
        );
    }
}

#[test]
fn a_status_code_must_agree() {
    let body = "    curl: (22) The requested URL returned error: 401";
    assert!(explains("Registry", body, "curl: (22) The requested URL returned error: 401"));
    assert!(!explains("Registry", body, "curl: (22) The requested URL returned error: 503"));
}

#[test]
fn a_name_in_the_subject_is_what_the_article_is_about() {
    let body = "```\nerror: feature `simd` conflicts with the selected target profile\n```";
    assert!(explains(
        "The simd feature",
        body,
        "error: feature `simd` conflicts with the selected target profile"
    ));
    assert!(!explains(
        "The simd feature",
        body,
        "error: feature `tls` conflicts with the selected target profile"
    ));
}

#[test]
fn shared_boilerplate_explains_nothing() {
    let closing = "deploy: the rollout was rejected by the gateway and has been reverted";
    let body = format!("    error: signing key expired\n    {closing}");
    assert!(explains("Rollout", &body, &format!("error: signing key expired\n{closing}")));
    assert!(!explains("Rollout", &body, &format!("error: manifest too large\n{closing}")));
}

#[test]
fn a_fragment_a_code_or_a_paraphrase_will_do() {
    let log =
        "lint: error TX4012: Invalid glob pattern in workspace member list of the root manifest";
    assert!(explains("Lint", r#"It reports "Invalid glob pattern in workspace" and stops."#, log));
    assert!(explains("Lint", "Why TX4012? Because of the braces.", log));
    assert!(explains(
        "Lint dislikes our workspace members",
        "It calls a pattern in the manifest's list an invalid glob.",
        log
    ));
    assert!(!explains("Lint is slow", "Each workspace member is linted on its own.", log));
}
