//! Mail as other programs write it.

use super::*;

fn parse(headers: &str, body: impl AsRef<[u8]>) -> Article {
    Article::parse(&[headers.as_bytes(), b"\n\n", body.as_ref()].concat()).unwrap()
}

fn ids(ids: &[MessageId]) -> Vec<&str> {
    ids.iter().map(MessageId::as_str).collect()
}

#[test]
fn a_byte_order_mark_an_mbox_line_and_crlf_change_nothing() {
    let clean = "from: Build Bot <bot@example.org>\nSUBJECT: Linker\n crashed\nmessage-id: <a@b>\n\nOne.\nTwo.\n";
    for mail in [
        format!("\u{feff}{clean}"),
        format!("From bot Mon Mar  2 11:04:10 2026\n{clean}"),
        clean.replace('\n', "\r\n"),
    ] {
        let article = Article::parse(mail.as_bytes()).unwrap();
        let read = (article.author.as_str(), article.subject.as_str(), article.id.as_str());
        assert_eq!(read, ("Build Bot", "Linker crashed", "a@b"));
        assert_eq!(article.text(), "One.\nTwo.\n");
    }
}

#[test]
fn a_character_split_between_encoded_words_is_whole() {
    for subject in [
        "=?utf-8?Q?caf=C3?=\n =?utf-8?Q?=A9_ok?=",
        "=?utf-8?B?Y2Fmww==?= =?utf-8?B?qSBvaw==?=",
        "=?utf-8?Q?caf?= =?iso-8859-1?Q?=E9?= ok",
    ] {
        assert_eq!(parse(&format!("Subject: {subject}"), "").subject, "café ok", "{subject}");
    }
}

#[test]
fn declared_charsets_and_transfer_encodings_are_decoded() {
    let body = |headers: &str, bytes: &[u8]| parse(&format!("Subject: s\n{headers}"), bytes).text();
    assert_eq!(body("Content-Type: text/plain; charset=iso-8859-1", b"Gr\xf6\xdfe"), "Größe");
    assert_eq!(body("Content-Type: text/plain; charset=shift_jis", b"\x95\x5c\x8e\xa6"), "表示");
    assert_eq!(body("Content-Transfer-Encoding: base64", b"aGVsbG8=\n"), "hello");
    assert_eq!(
        body("Content-Transfer-Encoding: quoted-printable", b"jobs=3D4 po=\nol"),
        "jobs=4 pool"
    );
}

#[test]
fn html_blocks_stay_apart_and_inline_tags_do_not_split_words() {
    let html = "<style>p{}</style><div class=x>one <b>t</b>wo</div><table><td>Z&uuml;rich</td><TD>4</td></table>";
    assert_eq!(parse("Subject: s\nContent-Type: text/html", html).text(), "one two\nZürich\n4\n");
}

#[test]
fn one_alternative_is_read_and_attachments_are_named() {
    let body = "--a\nContent-Type: multipart/alternative; boundary=b\n\n--b\n\nplain\n--b\n\
        Content-Type: text/html\n\n<p>rich</p>\n--b--\n--a\nContent-Type: image/png; name=graph.png\n\nxx\n--a--\n";
    let article = parse("Subject: s\nContent-Type: multipart/mixed; boundary=a", body);
    assert_eq!(article.text(), "plain");
    assert_eq!(article.body.walk().last().unwrap().filename.as_deref(), Some("graph.png"));
}

#[test]
fn an_odd_date_costs_no_other_header() {
    let article = parse(
        "Subject: s\nDate: 2 Mar 2026 10:00:00 UT\nMessage-ID: <first@x>\nMessage-ID: <second@x>",
        "",
    );
    assert_eq!((article.date.timestamp(), article.id.as_str()), (1_772_445_600, "first@x"));
    assert_eq!(parse("Subject: s\nDate: 31 Feb 2026 10:00:00 +0000", "").date.timestamp(), 0);
    assert_eq!(parse("Subject: s\nExpires: when it ships", "").expires, None);
}

#[test]
fn the_parent_comes_last_in_the_ancestry() {
    for (headers, ancestry) in [
        ("References: <a> <b>\nIn-Reply-To: <b>", vec!["a", "b"]),
        ("References: <a> <b>\nIn-Reply-To: <c>", vec!["a", "b", "c"]),
        ("References: <a> <b>\nIn-Reply-To: your note <a>", vec!["a", "b"]),
        ("In-Reply-To: your note <a> of Monday", vec!["a"]),
        ("In-Reply-To: =?utf-8?Q?=3Ca=3E?=", vec!["a"]),
        ("In-Reply-To: a@b", vec![]),
        ("References: <me>", vec![]),
    ] {
        assert_eq!(
            ids(&parse(&format!("Subject: s\nMessage-ID: <me>\n{headers}"), "").ancestry),
            ancestry,
            "{headers}"
        );
    }
}

#[test]
fn every_superseded_id_counts_except_its_own() {
    let article = parse("Subject: s\nMessage-ID: <me>\nSupersedes: <a> <me>\nsupersedes: b@c", "");
    assert_eq!(ids(&article.supersedes), ["a", "b@c"]);
}

#[test]
fn a_file_cut_short_keeps_what_remains() {
    let article = Article::parse(b"From: a@b\nSubject: Sitemap lo").unwrap();
    assert_eq!(article.subject, "Sitemap lo");
    assert!(article.id.as_str().starts_with("notmuch-sha1-"));
}

#[test]
fn other_files_are_not_mail() {
    for junk in ["", "a note\n", "{\"cursor\": 41}\n", "Date: 2 Mar 2026 10:00 +0000\n\nbody"] {
        assert_eq!(Article::parse(junk.as_bytes()).unwrap_err(), NotMail::NoHeaders);
    }
}

#[test]
fn nesting_is_bounded() {
    let nested =
        |depth| "Subject: s\nContent-Type: message/rfc822\n\n".repeat(depth) + "Subject: s\n\ncore";
    assert!(Article::parse(nested(3).as_bytes()).unwrap().text().ends_with("core"));
    assert!(Article::parse(nested(1000).as_bytes()).is_ok());
    assert_eq!(Article::parse(nested(100_000).as_bytes()).unwrap_err(), NotMail::TooNested);
}

#[test]
fn headers_of_old_mailers_are_read() {
    let read = |head: &[u8]| Article::parse(&[head, b"\n\nText.\n"].concat()).unwrap();
    let japanese =
        b"Subject: =?ISO-2022-JP?B?GyRCRnxLXDhsJE4bKEI=?=\n =?ISO-2022-JP?B?GyRCN29MPiRHJDkbKEI=?=";
    assert_eq!(read(japanese).subject, "日本語の件名です");
    assert_eq!(read(b"Subject: Caf\xe9 ferm\xe9").subject, "Café fermé");
    assert_eq!(read(b"From: ann at example.org (Ann Lee)").author, "Ann Lee");
    assert_eq!(read(b"From: Ann at work <ann@example.org>").author, "Ann at work");
}

#[test]
fn a_flood_of_headers_or_parts_is_refused_and_a_long_body_is_not() {
    let parse = |head: &str, line: &str| {
        Article::parse(format!("Subject: s\n{head}{}", line.repeat(100_001)).as_bytes()).err()
    };
    let parts = "Content-Type: multipart/mixed; boundary=b\n\n";
    assert_eq!(parse("", "A: b\n"), Some(NotMail::TooManyParts));
    assert_eq!(parse(parts, "--b\n\n"), Some(NotMail::TooManyParts));
    assert_eq!(parse("Content-Type: message/rfc822\n\n", "A: b\n"), Some(NotMail::TooManyParts));
    assert_eq!(parse("\n", "--b\n"), None);
}
