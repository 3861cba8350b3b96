//! Following a file through git's history, and doing without.

use super::Checkout;

#[test]
fn renames_are_followed_until_nothing_of_the_file_is_left() {
    let marks = Checkout::new().marks_after(
        "post 'setup.py core.py Makefile'
         git mv setup.py a.py; echo more >> a.py; git mv src/app/core.py lost.py; cp Makefile rules.mk; commit
         write a.py; git rm -q lost.py Makefile; commit
         git mv a.py b.py; commit; git mv b.py c.py",
    );
    assert_eq!(marks, "Makefile moved rules.mk; setup.py moved c.py; src/app/core.py gone");
}

#[test]
fn a_file_does_not_follow_one_that_had_its_new_path_before() {
    let marks = Checkout::new().marks_after(
        "post setup.py; git mv Makefile rules.mk; GIT_COMMITTER_DATE=2001-01-01T00:00:00Z commit
         git mv setup.py Makefile; commit",
    );
    assert_eq!(marks, "setup.py moved Makefile");
}

#[test]
fn a_file_does_not_follow_one_that_had_its_old_path_before() {
    let checkout = Checkout::new();
    checkout.sh("git mv setup.py old.py; commit; seq 50 > setup.py; commit; post setup.py");
    assert_eq!(checkout.marks_after("mv setup.py ~/away"), "setup.py gone");
    for script in ["mv ~/away new.py", "git add -A", "commit"] {
        assert_eq!(checkout.marks_after(script), "setup.py moved new.py", "{script}");
    }
}

#[test]
fn what_another_branch_added_is_not_gone_until_it_has_been_here() {
    let checkout = Checkout::new();
    checkout.sh("git checkout -qb work; write lib/new.py; commit; post 'lib/new.py lib/ Makefile'");
    assert_eq!(checkout.marks_after("git checkout -q main; rm Makefile"), "Makefile gone");
    let squash =
        "git checkout -q Makefile; git merge -q --squash work > /dev/null; commit; git rm -qr lib";
    assert_eq!(checkout.marks_after(squash), "lib/ gone; lib/new.py gone");
}

#[test]
fn a_directory_goes_where_most_of_its_files_went() {
    let marks = Checkout::new().marks_after(
        "post 'docs/ and src/app'; touch src/app/core.pyc; mkdir lib
         git mv src/app/*.py lib; git rm -qr docs; commit",
    );
    assert_eq!(marks, "docs/ gone; src/app/ moved lib/");
}

#[test]
fn the_articles_commit_may_be_squashed_away_or_beyond_a_shallow_clone() {
    let checkout = Checkout::new();
    checkout.sh("git checkout -qb work; write new.py; commit; post 'new.py setup.py Makefile'
         git checkout -q main; git merge -q --squash work; commit; git branch -qD work
         git reflog expire --expire=now --all; git gc -q --prune=now
         git mv new.py newer.py; git mv setup.py build.py; git rm -q Makefile; commit");
    let expected = "Makefile gone; new.py moved newer.py; setup.py moved build.py";
    assert_eq!(checkout.marks_after(""), expected);
    let clone = "git clone -q --depth 1 file://$PWD ../shallow; cd ../shallow
                 git remote set-url origin https://example.org/app";
    assert_eq!(checkout.marks_after(clone), expected);
}

#[test]
fn an_older_checkout_finds_the_file_at_its_older_path() {
    let script = "git mv setup.py build.py; commit; post build.py; git checkout -q HEAD~";
    assert_eq!(Checkout::new().marks_after(script), "build.py moved setup.py");
}

#[test]
fn git_is_asked_once_and_its_failure_is_not_remembered() {
    let checkout = Checkout::new();
    checkout.sh("post 'setup.py Makefile'; git mv setup.py build.py; git rm -q Makefile; commit");
    let failing = checkout.fake_git("exit 128");
    assert_eq!(checkout.marks_after(&failing), "Makefile gone; setup.py gone");
    assert_eq!(checkout.marks_after("rm ~/calls"), "Makefile gone; setup.py moved build.py");
    assert_eq!(checkout.marks_after(&failing), "Makefile gone; setup.py moved build.py");
    assert_eq!(checkout.git_calls(), "");
}

#[test]
fn a_slow_git_does_not_hold_up_the_hook_and_finishes_for_the_next_search() {
    let checkout = Checkout::new();
    checkout.sh("post '    ImportError: cannot import name url_quote from werkzeug.urls

Fix: add a bound in setup.py.'; git mv setup.py build.py; commit; db-search Note");
    let slow = checkout
        .fake_git(r#"for n in $(seq 200); do [ -e ~/go ] || sleep 0.1; done; exec git "$@""#);
    let hint = checkout.sh(&format!(
        r#"{slow}; rm -r ~/.local/state/dev-board-index/changes
        printf '{{"hook_event_name":"PostToolUseFailure","session_id":"s","cwd":"%s","tool_name":"Bash",
          "tool_input":{{"command":"pytest"}},
          "error":"Exit code 1\\nImportError: cannot import name url_quote from werkzeug.urls"}}' "$PWD" | dev-board hook"#
    ));
    assert!(hint.contains("setup.py is gone"), "{hint}");
    assert_eq!(checkout.marks_after(&format!("{slow}; touch ~/go")), "setup.py moved build.py");
    assert_eq!(checkout.git_calls().matches(" log ").count(), 1);
}

#[test]
fn a_repositorys_settings_start_no_program_and_change_no_answer() {
    let checkout = Checkout::new();
    let marks = checkout.marks_after(
        "post 'setup.py Makefile'; git mv setup.py build.py; commit; mv Makefile rules.mk
         for key in core.fsmonitor diff.external core.pager; do git config $key 'touch ~/ran;'; done
         git config diff.renames false; git config color.ui always; git config log.decorate full",
    );
    assert_eq!(marks, "Makefile moved rules.mk; setup.py moved build.py");
    assert!(!checkout.0.home.join("ran").exists());
}
