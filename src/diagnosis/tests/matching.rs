use super::*;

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

/// Each row has a quotation, an output that it explains, and one that it does not.
#[test]
fn details_may_differ_but_not_what_the_failure_is_about() {
    for (quote, same, other) in [
        (
            "fatal: Unable to create '/a/.git/index.lock': File exists.",
            "fatal: Unable to create '/b/.git/worktrees/c/index.lock': File exists.",
            "fatal: Unable to create '/a/.git/index.lock': Permission denied",
        ),
        ("sh: 1: quince: not found", "zsh: command not found: quince", "sh: 1: medlar: not found"),
        (
            "E: Unable to locate package quince",
            "#7 1.25 E: Unable to locate package quince",
            "E: Unable to locate package medlar",
        ),
        (
            "sqlite3.OperationalError: database is locked",
            "Error: database is locked",
            "sqlite3.OperationalError: database is full",
        ),
        (
            "bash: ./up.sh: Permission denied",
            "/bin/sh: 3: ./up.sh: Permission denied",
            "mkdir: cannot create directory 'up': Permission denied",
        ),
        (
            "ImportError: No module named 'lab'",
            "Error importing it: No module named 'lab'",
            "Gone: 'lab' could not be found (No module named 'lru')",
        ),
        (
            "Error saving the model:\nThe tokenizer was not found",
            "Error saving the model:\nThe tokenizer was not found",
            "Error saving the model: No space left on device",
        ),
        (
            "OSError: billing: the backend is not configured",
            "E   OSError: billing: the backend is not configured",
            "OSError: vault: the backend is not configured",
        ),
        (
            "error[E0601]: `main` function not found in crate `quince`",
            "error[E0601]: `main` function not found in crate `medlar`",
            "error[E0601]: `start` function not found in crate `quince`",
        ),
        (
            "a.rb:3:in `load': the vault is sealed (Vault::Sealed)",
            "lib/b.rb:9:in 'Vault#open': the vault is sealed (Vault::Sealed)",
            "docs/a.md:7:    the vault is sealed (Vault::Sealed)",
        ),
        (
            "ValueError: the age of the ticket is -3 < 0",
            "ValueError: the age of the ticket is -8 < 0",
            "ValueError: the age of the ticket is 90 > 60",
        ),
        (
            "E   OSError: the shop has no shelf named 'pear'",
            "OSError: the shop has no shelf named 'pear'",
            "E   OSError: the shop has no shelf named 'fig'\nERROR a.py - OSError: the shop has no...",
        ),
        (
            "a.c:1: error: cannot find symbol\n  symbol: class ShopCart\n  location: class ShopTill",
            "b.c:9: error: cannot find symbol\n  symbol: class ShopCart\n  location: class ShopTill",
            "a.c:1: error: cannot find symbol\n  symbol: variable cuont\n  location: class A",
        ),
        ("Please sign the licence first", "Please sign the licence first", "Please sign in first"),
        ("E   assert 500 == 200", "assert 500 == 200", "E   assert 404 == 200"),
        (
            "Error: connect ECONNREFUSED 127.0.0.1:5432",
            "Error: connect ECONNREFUSED ::1:5432",
            "Error: connect ECONNREFUSED 127.0.0.1:6379",
        ),
        (
            "RuntimeError: Working outside of application context.",
            "E   RuntimeError: Working outside of application context.",
            "RuntimeError: Working outside of request context.",
        ),
        (
            "fatal: token [redacted key] was revoked by its owner",
            "fatal: token abc was revoked by its owner",
            "fatal: token abc has expired",
        ),
        (
            "error: the lock file needs to be upd…",
            "error: the lock file needs to be updated but --locked was passed",
            "error: the lock file is corrupt",
        ),
        (
            "error: failed to load the shared settings of\n  workspace 'quince'",
            "error: failed to load the shared settings of workspace 'quince'",
            "error: failed to load the shared settings of workspace 'medlar'",
        ),
        (
            "npm error code EUSAGE\nnpm error The lock file and the manifest are out of step",
            "npm error code EUSAGE\nnpm error\nnpm error The lock file and the manifest are out of step",
            "npm error code EUSAGE\nnpm error\nnpm error This command needs a package name",
        ),
        (
            "1) streams a download:\nError: Timeout of 2000ms exceeded.",
            "1) files\n  streams a download:\nError: Timeout of 3000ms exceeded.",
            "1) files\n  calls next:\nError: Timeout of 2000ms exceeded.",
        ),
        (
            "E   DeprecationWarning: 'parse' is deprecated",
            "DeprecationWarning: 'parse' is deprecated",
            "app.py:3: DeprecationWarning: 'parse' is deprecated\n4 passed, 1 warning in 0.1s",
        ),
        (
            "Error: the cache is unreachable",
            "Error: the cache is unreachable\nrunning 1 test\ntest result: ok. 1 passed; 0 failed",
            "✔ starts\nError: the cache is unreachable\n✔ falls back\n2 passing (9ms)",
        ),
    ] {
        assert!(explains("Trouble", &quoting(quote), same), "{same}");
        assert!(!explains("Trouble", &quoting(quote), other), "{other}");
    }
}

#[test]
fn context_steps_and_fix_are_never_enough() {
    for context in [
        "Traceback (most recent call last):",
        "Compiling quince v1.2.0",
        "Loaded the plugin settings",
        "  File \"/app/main.py\", line 3, in load",
        "at Parser.fail (parser.js:10:3)",
        "make: *** [Makefile:3: all] Error 1",
        "error: could not compile `quince` (lib) due to 1 previous error",
        "$ cargo build --offline",
    ] {
        let body = quoting(&format!("{context}\nOSError: the vault is sealed"));
        assert!(!explains("Vault", &body, context), "{context}");
        assert!(!explains("Vault", &body, &format!("{context}\nKeyError: 'user'")), "{context}");
    }
    let error = "error: the index is corrupt";
    for section in ["Fix: if you then see", "Workaround:", "Steps:", "Command:"] {
        let body = format!("    OSError: the vault is sealed\n\n{section}\n\n    {error}");
        assert!(!explains("Vault", &body, error), "{section}");
    }
}

#[test]
fn an_article_may_say_which_other_names_it_holds_for() {
    let body = "    a.c:3: undefined reference to `sqrt'\nCause: libm. The same goes for pow.";
    assert!(explains("Linking", body, "b.c:9: undefined reference to `pow'"));
    assert!(!explains("Linking", body, "b.c:9: undefined reference to `deflate'"));
}

#[test]
fn an_article_may_say_that_its_name_is_an_example() {
    let line = |name: &str| format!("ld: error: multiple definition of `{name}'");
    let body = format!("    {}\nCause: a header defines verbose.", line("verbose"));
    assert!(!explains("Linking", &body, &line("baud")));
    assert!(explains("Linking", &(body + " It goes for any variable."), &line("baud")));
}

#[test]
fn a_story_above_the_failure_changes_nothing() {
    let error = "the shop has no shelf for quinces";
    let story = "We had moved most services to the new machines by then.\n".repeat(12);
    for symptom in [
        format!("    {error}"),
        error.to_owned(),
        format!("It says `{error}` and stops."),
        "It says that quinces lack a shelf in the shop.".to_owned(),
    ] {
        assert!(
            explains("Notes", &format!("{story}{symptom}\nFix: build one."), error),
            "{symptom}"
        );
    }
}

#[test]
fn a_failure_may_be_given_in_the_subject_alone() {
    let signature = |subject| quoted_failures(subject, "Fix: install it.").pop()?.signature();
    assert_ne!(
        signature("bash: ruff: command not found"),
        signature("bash: tree: command not found")
    );
    assert_eq!(signature("docs: no page on hooks"), None);
}

#[test]
fn output_is_found_in_a_sentence_and_in_any_section() {
    let error = "KeyError: 'VAULT_URL'";
    for body in [
        format!("{error}. Cause: no .env. Fix: export it."),
        format!("It stops with `{error}` at once."),
        format!(
            "## Slow start\n\n    error: disk full\n\nFix: prune.\n\n## Settings\n\n    {error}"
        ),
    ] {
        assert!(explains("Notes", &body, error), "{body}");
        assert!(!explains("Notes", &body, "KeyError: 'HOME'"), "{body}");
    }
}
