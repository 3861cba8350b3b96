use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::{Sandbox, files};

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn an_article_is_plain_mail() {
    let sandbox = Sandbox::new();
    sandbox.deliver("root", "References: <older@test>", "Question.");
    let subject = "--jobs=4 échoue when a subject runs well past the seventy-eight columns of a folded header";

    #[rustfmt::skip]
    let posted = sandbox.db_post(&[
        "--json", "--parent", "root@test", "--subject", subject, "--body-text", "From here:\r\nx = 1 \r\n接続",
        "--task", "APP-1\nBcc: x@example.org", "--loop", "night", "--tag", "ci,flaky", "--expires", "2999-01-31",
    ]).json();

    assert_eq!(posted["parent"], "<root@test>");
    assert_eq!(posted["references"], json!(["<older@test>", "<root@test>"]));
    assert_eq!(
        (&posted["project_key"], &posted["board"], &posted["author"]),
        (&json!("demo"), &json!("general"), &json!("tester"))
    );
    assert_eq!(posted["thread"], sandbox.db_search(&["--json"]).json()[0]["thread"]);
    let path = Path::new(posted["path"].as_str().unwrap());
    assert_eq!(path.parent().unwrap(), sandbox.board().join("new"));
    let mail =
        fs::read_to_string(path).unwrap().replace(posted["message_id"].as_str().unwrap(), "<ID>");
    assert!(mail.ends_with("\n\nFrom here:\nx = 1 \n接続\n") && !mail.contains('\r'));
    insta::with_settings!({filters => vec![("Date: .* \\+0000", "Date: DATE")]}, {
        assert_snapshot!(mail.split_once("\n\n").unwrap().0, @r#"
        From: tester <tester@agents.invalid>
        Subject: --jobs=4 échoue when a subject runs well past the seventy-eight columns of a folded header
        Date: DATE
        Message-ID: <ID>
        Newsgroups: general
        In-Reply-To: <root@test>
        References: <older@test> <root@test>
        Expires: Thu, 31 Jan 2999 23:59:59 +0000
        Keywords: ci, flaky
        X-Dev-Task: APP-1 Bcc: x@example.org
        X-Dev-Loop: night
        MIME-Version: 1.0
        Content-Type: text/plain; charset="utf-8"
        Content-Transfer-Encoding: 8bit
        "#);
    });
}

#[test]
fn each_refusal_names_its_cause_and_writes_nothing() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.home.join("core"), b"\x7fELF\n\0\0").unwrap();
    fs::write(sandbox.home.join("latin1"), b"Gr\xf6\xdfe").unwrap();
    fs::write(sandbox.home.join("huge"), "line\n".repeat(4 << 20)).unwrap();
    let before = files(&sandbox.home);
    let secret = format!("Run it with\nTOKEN=ghp_{}", "a1".repeat(18));

    let refusals: [&[&str]; 13] = [
        &["--subject", " \n", "--body-text", "b"],
        &["--body-text", "b"],
        &["--subject", "s", "--body-text", " \n"],
        &["--subject", "s"],
        &["--subject", "s", "--body", "absent"],
        &["--subject", "s", "--body", "core"],
        &["--subject", "s", "--body", "latin1"],
        &["--subject", "s", "--body", "huge"],
        &["--subject", "s", "--body-text", "b", "--expires", "01/02/2030"],
        &["--subject", "s", "--body-text", &secret],
        &["--subject", "s", "--body-text", "b", "--board", "../up"],
        &["--body-text", "b", "--parent", "<gone@example.org>"],
        &["--subject", "s", "--body-text", "b", "--supersedes", "abcdef"],
    ];
    assert_snapshot!(refusals.map(|args| sandbox.db_post(args).to_string()).concat(), @r#"
    exit: 20
    stderr:
    error: the article has no subject
    hint: give --subject, in the words that the next reader will search for
    exit: 20
    stderr:
    error: the article has no subject
    hint: give --subject, in the words that the next reader will search for
    exit: 20
    stderr:
    error: the article has no body
    hint: give one with --body-text, --body or standard input
    exit: 20
    stderr:
    error: the article has no body
    hint: give one with --body-text, --body or standard input
    exit: 20
    stderr:
    error: cannot read "absent": No such file or directory (os error 2)
    hint: --body takes a file's path; for the text itself, use --body-text
    exit: 20
    stderr:
    error: the body is binary, or text that is not UTF-8 (line 2)
    hint: post text only; convert another encoding with iconv -t UTF-8
    exit: 20
    stderr:
    error: the body is binary, or text that is not UTF-8 (line 1)
    hint: post text only; convert another encoding with iconv -t UTF-8
    exit: 20
    stderr:
    error: the article is larger than the limit of 16 MiB
    hint: post only the lines that matter
    exit: 20
    stderr:
    error: "01/02/2030" is not an unambiguous date: use a day such as 2030-06-15, a time such as 2030-06-15T18:00Z, or a span such as 36h, 14d, 2w, 6mo or 1y
    hint: correct --expires, or leave it out
    exit: 20
    stderr:
    error: the article holds a secret: GitHub token on line 2
    hint: remove it, mask it with --redact, or if it is harmless pass --allow-secrets; for one that is already stored, see dev-board purge
    exit: 20
    stderr:
    error: invalid value '../up' for '--board <NAME>': "../up" is not a valid board name: use at most 255 letters, digits, '.', '_' and '-', and neither '.' nor '..'

    For more information, try '--help'.
    exit: 30
    stderr:
    error: no article <gone@example.org> on board general
    hint: find its id and board with db-search --all
    exit: 30
    stderr:
    error: no article abcdef on board general
    hint: find its id and board with db-search --all
    "#);
    assert_eq!(
        sandbox.db_post(&["--subject", "s", "--body", "core", "--body-text", "b"]).code,
        Some(20)
    );
    assert!(files(&sandbox.home) == before && !sandbox.root().exists());
}

#[test]
fn a_body_may_come_from_a_file_or_a_pipe_as_windows_saves_it() {
    let sandbox = Sandbox::new();
    let utf16: Vec<u8> = "\u{feff}Größe\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(sandbox.home.join("note"), utf16).unwrap();
    for script in [
        "db-post $A --body note",
        "db-post $A < note",
        r"printf '\357\273\277Größe' | db-post $A --body -",
    ] {
        let run = sandbox.sh(&format!("A='--project-key demo --subject s --dry-run'; {script}"));
        assert!(run.ok().is_empty() && run.stderr.ends_with("\n\nGröße\n"), "{run}");
    }
}

#[test]
fn a_dry_run_of_a_reply_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.deliver("root", "Subject: RE: Cold cache", "Why?");
    let before = files(&sandbox.home);
    let run = sandbox.db_post(&["--dry-run", "--parent", "root@test", "--body-text", "Warm it."]);
    assert!(run.stderr.contains("\nSubject: Re: Cold cache\n"), "{run}");
    assert_eq!(files(&sandbox.home), before);
}

#[test]
fn a_secret_can_be_masked_or_allowed() {
    let sandbox = Sandbox::new();
    let url = "postgres://app:hunter2@db.example.org/app";
    sandbox.post(url, url, &["--redact"]);
    assert!(
        files(&sandbox.home)
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains("hunter2"))
    );
    let allowed = sandbox.post("Allowed", url, &["--allow-secrets"]);
    assert_eq!(sandbox.hits(&["hunter2"]), [allowed]);
}

#[test]
fn a_correction_joins_the_thread_and_inherits_task_and_tags() {
    let sandbox = Sandbox::new();
    let old = sandbox.post("Old", "Text.", &["--task", "APP-1", "--tag", "ci"]);
    let new = sandbox.post("New", "Text.", &["--supersedes", &old]);
    let headers = &sandbox.db_search(&["--thread", &new]).json()[0][0][1][0][0]["headers"];
    assert_eq!((&headers["X-Dev-Task"], &headers["Keywords"]), (&json!("APP-1"), &json!("ci")));
    assert_eq!(headers["Supersedes"], format!("<{old}>"));
}

#[test]
fn long_references_fold_between_ids_and_keep_the_root() {
    let sandbox = Sandbox::new();
    let ancestors: Vec<_> = (0..300).map(|n| format!("<ancestor-{n}@test>")).collect();
    sandbox.deliver("deep", &format!("References: {}", ancestors.join(" ")), "Deep.");
    let run = sandbox.db_post(&[
        "--dry-run",
        "--json",
        "--parent",
        "deep@test",
        "--body-text",
        "Deeper.",
    ]);
    let references = run.json()["references"].as_array().unwrap().clone();
    assert_eq!(
        (references.len(), &references[0], &references[199]),
        (200, &json!(ancestors[0]), &json!("<deep@test>"))
    );
    let longest = run.stderr.lines().map(str::len).max().unwrap();
    assert!((950..=998).contains(&longest), "{longest}");
}

#[test]
fn files_are_private_unless_a_group_shares_the_root() {
    let sandbox = Sandbox::new();
    let post = |board: &str| {
        let script = format!(
            "umask 022; db-post --project-key demo --board {board} --subject s --body-text b --json"
        );
        let path = sandbox.sh(&script).json()["path"].as_str().unwrap().to_owned();
        (mode(Path::new(&path)), mode(Path::new(&path).parent().unwrap()))
    };
    assert_eq!(
        (post("private"), mode(&sandbox.root()), mode(&sandbox.index())),
        ((0o600, 0o700), 0o700, 0o700)
    );
    fs::set_permissions(sandbox.root(), fs::Permissions::from_mode(0o770)).unwrap();
    assert_eq!(post("shared"), (0o660, 0o770));
}

#[cfg(target_os = "linux")]
#[test]
fn a_delivery_succeeds_even_if_its_id_cannot_be_printed() {
    let sandbox = Sandbox::new();
    let run = sandbox.sh("db-post --project-key demo --subject Full --body-text Text. >/dev/full");
    run.ok();
    assert!(run.stderr.contains(&format!("delivered <{}>", sandbox.hits(&["full"])[0])), "{run}");
}

#[test]
fn a_file_that_is_still_being_copied_is_no_article() {
    let sandbox = Sandbox::new();
    for name in [".1.host.Xy3kQ9", ".syncthing.1.host.tmp", "~syncthing~1.host.tmp", ".whole"] {
        sandbox.deliver(name, "", "Word.");
    }
    assert_eq!(sandbox.hits(&["word"]), [".whole"]);
}

#[test]
fn a_note_comes_before_one_command_or_is_refused() {
    for text in ["cd /prod; make", "FOO=1"] {
        let run = Sandbox::new().db_post(&["--subject", "s", "--body-text", "b", "--before", text]);
        assert!(run.code == Some(20) && run.stderr.contains("is not one command"), "{run}");
    }
}
