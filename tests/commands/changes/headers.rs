//! What a post records, and what is made of headers that came from elsewhere.

use super::Checkout;

#[test]
fn a_name_is_recorded_if_it_means_one_tracked_path() {
    let checkout = Checkout::new();
    checkout
        .sh("write lib/node.js a/util.py b/util.py 'docs/User Guide.md' src/app/local.py; commit
         write local.py build/out.js; git worktree add -q --detach .trees/one; ln -s app ../link");
    for (script, text, expected) in [
        (
            "",
            "./setup.py, scaffold.py and app/core.py",
            "setup.py src/app/scaffold.py src/app/core.py",
        ),
        (
            "",
            "$HOME/app/setup.py ~/app/.trees/one/Makefile $HOME/link/docs/a.md",
            "setup.py Makefile docs/a.md",
        ),
        ("", "docs/ src/app 'docs/User Guide.md'", "docs/ src/app/ docs/User%20Guide.md"),
        ("", "node.js util.py local.py build/out.js build/ /etc/setup.py ../setup.py", ""),
        ("cd a", "util.py ../b/util.py setup.py", "a/util.py b/util.py setup.py"),
        ("cd .trees/one", "~/app/setup.py core.py", "setup.py src/app/core.py"),
    ] {
        assert_eq!(checkout.recorded_after(script, text), expected, "{text}");
    }
}

#[test]
fn the_number_of_files_is_bounded() {
    let recorded = Checkout::new().recorded_after("write $(seq -f f%g.py 40); commit", "$(ls)");
    assert_eq!(recorded.split(' ').count(), 16);
}

#[test]
fn names_that_sound_like_secrets_are_no_secrets() {
    let names = "secret_key.py api/token password.txt conf/API_KEY auth/Bearer .env.secret";
    assert_eq!(Checkout::new().recorded_after(&format!("write {names}; commit"), names), names);
}

#[test]
fn the_headers_survive_each_export() {
    for format in ["jsonl", "markdown", "mbox"] {
        let checkout = Checkout::new();
        let export = checkout.sh(&format!(
            "post setup.py --pin; dev-board export --format {format} | tee ~/export
             rm -r ~/.local/state; dev-board import --format {format} ~/export"
        ));
        assert!(!export.contains("\"mail\""), "{export}");
        assert_eq!(checkout.marks_after("echo >> setup.py"), "setup.py edited", "{format}");
    }
}

#[test]
fn headers_from_elsewhere_reach_nothing_outside_the_checkout() {
    let checkout = Checkout::new();
    let files = "1-1 ../../x, 1-1 /etc/passwd, 1-1 --output=x, 1-1 .git/config, 1-1 a%1B[2Jb, \
                 1-1 %2E%2E/y, 1-1 pipe, x-y Makefile, ../, 1-1 old.py";
    let headers = format!("Subject: Note\nX-Dev-Commit: --output=written\nX-Dev-Files: {files}");
    let mail = checkout.0.deliver("foreign", &headers, "Text.");
    let script = format!("mkfifo pipe; dev-board import {} > /dev/null", mail.display());
    assert_eq!(checkout.marks_after(&script), "old.py gone");
    assert_eq!(checkout.sh("git status --porcelain"), "");
}
