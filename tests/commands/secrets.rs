//! Credentials are stopped on every way in.

use std::fs;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::sandbox::{Sandbox, files};

/// Made at run time, so that this file trips no scanner.
fn token() -> String {
    ["ghp_", &"k3Vx7qLm9".repeat(4)].concat()
}

/// Whether the token is in any file that we keep, in either case.
fn is_stored(sandbox: &Sandbox) -> bool {
    files(&sandbox.home.join(".local")).iter().any(|(path, bytes)| {
        let text = format!("{} {}", path.display(), String::from_utf8_lossy(bytes));
        text.to_lowercase().contains("k3vx7qlm9")
    })
}

fn db_task(sandbox: &Sandbox, args: &[&str]) -> crate::sandbox::Run {
    sandbox.run(sandbox.command("db-task").args(["--project-key", "demo"]).args(args))
}

/// The ends of mails that each hide the token in another place.
fn hiding_places() -> Vec<String> {
    let token = token();
    let (head, tail) = token.split_at(12);
    let base64 = BASE64_STANDARD.encode(format!("Keep this. {token}\n"));
    let encoded = format!("Content-Transfer-Encoding: base64\n\n{base64}\n");
    let parts = "Content-Type: multipart/mixed; boundary=b\n\n";
    vec![
        format!("X-Token: {token}\n\nText.\n"),
        format!("X-Note: =?utf-8?B?{base64}?=\n\nText.\n"),
        format!("Content-Type: text/html\n\n<a href=\"https://corp.test/?t={token}\">Text</a>\n"),
        format!("Content-Transfer-Encoding: quoted-printable\n\nCaf=C3=A9 {head}=\n{tail}\n"),
        format!(
            "{parts}--b\n\nText.\n--b\nContent-Type: application/octet-stream\n{encoded}--b--\n"
        ),
        format!("{parts}{token}\n--b\n\nText.\n--b--\n"),
        format!("{parts}--b\n\nText.\n--b--\n{token}\n"),
        format!("{parts}--b\nContent-Disposition: inline; filename=\"{token}\"\n\nText.\n--b--\n"),
        format!("{parts}--b\nContent-Type: message/rfc822\n\nSubject: inner\n{encoded}--b--\n"),
        format!("Content-Type: message/rfc822\n\nSubject: inner\nX-Token: {token}\n\nText.\n"),
    ]
}

#[test]
fn imported_mail_is_refused_or_masked_wherever_it_hides_a_token() {
    for rest in hiding_places() {
        let sandbox = Sandbox::new();
        let mail = format!("From: a@corp.test\nSubject: outer\nMessage-ID: <m@test>\n{rest}");
        fs::write(sandbox.home.join("a.eml"), mail).unwrap();
        let import =
            |args: &[&str]| sandbox.dev_board(&[&["import", "--project-key"], args].concat());

        let refused = import(&["demo", "a.eml"]);
        assert!(refused.stderr.contains("a secret: GitHub token"), "{rest}\n{refused}");
        assert!(files(&sandbox.board()).is_empty());

        import(&["demo", "--redact", "a.eml"]).ok();
        assert_eq!(sandbox.hits(&["subject:outer"]), ["m"]);
        assert!(!is_stored(&sandbox), "{rest}");
        let (masked, _) = files(&sandbox.board()).pop_first().unwrap();
        import(&["again", masked.to_str().unwrap()]).ok();
    }
}

#[test]
fn no_flag_of_a_post_stores_a_token() {
    let sandbox = Sandbox::new();
    for flag in ["--subject", "--author", "--board", "--tag", "--task", "--loop", "--project-key"] {
        let run = sandbox.db_post(&["--subject", "s", "--body-text", "Text.", flag, &token()]);
        assert_eq!(run.code, Some(20), "{run}");
        sandbox.db_post(&["--subject", "s", "--body-text", "Text.", "--redact", flag, &token()]);
        assert!(!is_stored(&sandbox), "{flag}");
    }
}

#[test]
fn an_allowed_secret_is_marked_and_a_reply_does_not_inherit_the_permission() {
    let sandbox = Sandbox::new();
    sandbox.post("Clean", "Text.", &["--allow-secrets"]);
    let id = sandbox.post(&token(), "Text.", &["--allow-secrets"]);
    let mails = files(&sandbox.board()).into_values().map(|mail| String::from_utf8(mail).unwrap());
    assert_eq!(mails.filter(|mail| mail.contains("\nX-Dev-Secrets: allowed\n")).count(), 1);

    assert_eq!(sandbox.db_post(&["--parent", &id, "--body-text", "Yes."]).code, Some(20));
    let reply = sandbox.db_post(&["--parent", &id, "--body-text", "Yes.", "--redact", "--json"]);
    assert_eq!(reply.json()["subject"], "Re: [redacted GitHub token]");
}

#[test]
fn no_flag_of_a_ticket_stores_a_token() {
    let sandbox = Sandbox::new();
    for flag in ["--by", "--owner", "--"] {
        let run = db_task(&sandbox, &["add", "--title", "t", flag, &token()]);
        assert!(run.stderr.contains("holds no credential"), "{run}");
    }
    for flag in ["--feature", "--spec", "--acceptance", "--notes"] {
        db_task(&sandbox, &["add", "--title", "t", flag, &token()]).ok();
    }
    assert!(!is_stored(&sandbox));
}

#[test]
fn a_token_works_as_an_idempotency_key_without_being_stored() {
    let sandbox = Sandbox::new();
    let add = |key: &str| {
        db_task(&sandbox, &["add", "--title", "t", "--idempotency-key", key]).ok();
        db_task(&sandbox, &["list", "--json"]).json().as_array().unwrap().len()
    };
    assert_eq!([add(&token()), add(&token()), add(&(token() + "2"))], [1, 1, 2]);
    assert!(!is_stored(&sandbox));
}

#[test]
fn a_migrated_journal_is_masked_in_known_and_unknown_fields() {
    let sandbox = Sandbox::new();
    let token = token();
    let detail =
        serde_json::json!({ "title": token, "env": { "password": token[4..], &token: 1 } });
    let lines = [
        serde_json::json!({ "ticket": "A-1", "event": "created", "detail": detail }),
        serde_json::json!({ "ticket": "A-1", "event": "claimed", "by": token }),
    ];
    fs::write(sandbox.home.join("old.jsonl"), format!("{}\n{}\n", lines[0], lines[1])).unwrap();
    db_task(&sandbox, &["migrate", "old.jsonl"]).ok();
    let listed = db_task(&sandbox, &["list"]);
    assert!(listed.ok().contains("in_progress  redacted-"), "{listed}");
    assert!(!is_stored(&sandbox));
}
