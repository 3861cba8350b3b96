//! The forms that a repository takes on disk.

use super::Checkout;

impl Checkout {
    /// Posts after `script` without git, and compares the commit and the marks with git's.
    #[track_caller]
    fn check(&self, script: &str) {
        let commits = self.sh(&format!(
            "{script}; git rev-parse HEAD; {}; post 'setup.py scaffold.py'; pwd > ~/where
             grep -rh X-Dev-Commit ~/.local/state/dev-board | cut -d' ' -f2",
            self.fake_git("exit 1")
        ));
        let (head, recorded) = commits.trim().split_once('\n').unwrap_or_default();
        assert!(head == recorded && !head.is_empty(), "{script}: {commits}");
        assert_eq!(self.git_calls(), "");
        let change =
            "cd $(cat ~/where); echo >> setup.py; git mv src/app/scaffold.py base.py; commit";
        assert_eq!(
            self.marks_after(change),
            "setup.py edited; src/app/scaffold.py moved base.py",
            "{script}"
        );
    }
}

#[test]
fn every_form_of_head_and_of_the_index_is_read() {
    for script in [
        "git pack-refs --all",
        "git checkout -q --detach",
        "git worktree add -q ../linked; cd ../linked; commit",
        "git update-index --index-version 4",
        "write new.py; git add -N new.py",
        "git update-index --split-index; echo >> setup.py; commit",
    ] {
        Checkout::new().check(script);
    }
    for script in ["true", "git checkout -q --detach", "git update-index --split-index"] {
        Checkout::with("--object-format=sha256").check(script);
    }
}

#[test]
fn a_reftable_is_read() {
    // It came with git 2.45.
    if crate::sandbox::Sandbox::new().sh("git init --ref-format=reftable").code != Some(0) {
        return;
    }
    let branches =
        "seq -f 'create refs/heads/b%g HEAD' 900 | git update-ref --stdin; git pack-refs";
    Checkout::with("--ref-format=reftable").check(branches);
    Checkout::with("--ref-format=reftable --object-format=sha256").check("commit; commit");
    Checkout::with("--ref-format=reftable")
        .check("git worktree add -q ../linked; cd ../linked; commit");
}

#[test]
fn a_split_index_knows_what_was_removed_from_the_shared_one() {
    let script = "write $(seq -f f%g.py 100 400); commit; git config splitIndex.maxPercentChange 100
                  git update-index --split-index; git rm -q --cached f1*.py f2*.py setup.py; write new.py; git add new.py";
    let recorded =
        Checkout::new().recorded_after(script, "f150.py f299.py f300.py setup.py new.py");
    assert_eq!(recorded, "f300.py new.py");
}

#[test]
fn a_post_before_the_first_commit_records_the_staged_files() {
    let script = "git checkout -q --orphan fresh; post setup.py; echo >> setup.py";
    assert_eq!(Checkout::new().marks_after(script), "setup.py edited");
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_gone() {
    for option in ["--sparse-index", "--no-sparse-index"] {
        let script = format!(
            "post 'src/app/core.py src/app/ docs/a.md'; git sparse-checkout set {option} docs; rm docs/a.md"
        );
        assert_eq!(Checkout::new().marks_after(&script), "docs/a.md gone", "{option}");
    }
}

#[test]
fn a_submodules_files_count_while_it_is_checked_out() {
    let checkout = Checkout::new();
    checkout.sh(
        "git init -q ../lib; (cd ../lib; write a.c b.c; commit); git submodule -q add ~/lib vendor/lib; commit
         write vendor/lib/own.c; post 'vendor/lib/a.c vendor/lib/b.c vendor/lib/own.c vendor/lib'",
    );
    let marks = checkout.marks_after("echo >> vendor/lib/a.c; rm vendor/lib/b.c vendor/lib/own.c");
    assert_eq!(marks, "vendor/lib/a.c edited; vendor/lib/b.c gone");
    assert_eq!(checkout.marks_after("git submodule -q deinit -f vendor/lib"), "");
}

#[test]
fn a_jj_workspace_records_what_is_not_ignored() {
    let checkout = Checkout::new();
    checkout.sh(
        "mkdir -p .jj/repo/store; mv .git .jj/repo/store/git; printf git > .jj/repo/store/git_target
         git --git-dir .jj/repo/store/git config core.bare true
         write build/out.js; post 'setup.py docs/a.md build/out.js'",
    );
    let marks = checkout.marks_after("echo >> setup.py; rm -r docs build");
    assert_eq!(marks, "docs/a.md gone; setup.py edited");
}
