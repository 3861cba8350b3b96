use super::Verdict::{Rejected, Unknown, Verified};
use super::{PASS, Project, assert_is};

fn checking(condition: &str) -> Project {
    Project::new(&format!("{condition} && {PASS}"))
}

fn clone(project: &mut Project, options: &str) {
    project.sh(&format!(
        "git config uploadpack.allowFilter true; git clone -q {options} file://$T/repo $T/clone"
    ));
    project.checkout = project.path("clone");
}

#[test]
fn partial_shallow_and_sparse_clones_are_tested_whole() {
    for options in
        ["--filter=blob:none", "--filter=tree:0", "--depth 1 --no-single-branch", "--sparse"]
    {
        let mut project = checking("test -e deep/file && test ! -e deep/bad");
        project.on_main("mkdir deep; echo 1 >deep/file");
        project.on_work("echo 2 >deep/file");
        project.sh("git switch -qc bad; echo 3 >deep/bad; save; git switch -q main");
        clone(&mut project, options);
        assert_is(&project.judge("origin/work", Some("main")), Verified);
        assert_is(&project.judge("origin/bad", Some("main")), Rejected);
    }
}

#[test]
fn a_file_that_cannot_be_fetched_is_not_left_out() {
    let mut project = checking("test ! -e bad");
    project.on_work("echo 1 >bad");
    clone(&mut project, "--filter=blob:none");
    project.sh("rm -rf $T/repo");
    assert_is(&project.judge("origin/work", Some("main")), Unknown);
}

#[test]
fn a_sha256_repository_keeps_its_tags_and_history() {
    let test = format!("git describe --tags && test -z \"$(git status --porcelain)\" && {PASS}");
    let project = Project::made_by("git init -q -b main --object-format=sha256 repo", &test);
    project.sh("git tag v1");
    assert_is(&project.judge_work(""), Verified);
}

#[test]
fn a_filter_finds_its_key_in_the_users_repository() {
    let project = checking("grep -q hello data");
    project.on_main(
        r#"echo 'tr a-z n-za-m' >.git/key; echo 'data filter=rot' >.gitattributes; echo hello >data
        for way in clean smudge; do git config filter.rot.$way 'sh "$(git rev-parse --git-dir)/key"'; done"#,
    );
    assert_is(&project.judge_work(""), Verified);
    project.sh("rm .git/key");
    assert_is(&project.judge("work", Some("main")), Unknown);
}

#[test]
fn a_pointer_is_not_taken_for_its_large_file() {
    let project = checking("true");
    project.on_main(
        "echo 'big filter=lfs' >.gitattributes; echo 'version https://git-lfs.github.com/spec/v1' >big
        for key in smudge clean process; do git config filter.lfs.$key ''; done
        git config filter.lfs.required false",
    );
    let judgement = project.judge_work("");
    assert!(judgement.verdict == Unknown && judgement.reason.contains("git lfs install"));
}

#[test]
#[ignore = "needs git-lfs"]
fn large_files_are_checked_out() {
    let project = checking("grep -q hello big");
    project.on_main("git lfs install --local; git lfs track big; echo hello >big");
    project.on_work("echo hello again >big");
    project.sh("rm .git/hooks/p*");
    assert_is(&project.judge("work", Some("main")), Verified);
    assert_eq!(project.sh("find .git/hooks -name 'p*'"), "");
}

#[test]
fn submodules_are_checked_out_from_the_users_copies() {
    let mut project = checking("test -e lib/inner/file");
    project.commands.setup = Some("git submodule update --init --recursive".into());
    project.on_main(
        "(git init -q $T/inner; cd $T/inner; touch file; save)
        (git init -q $T/lib; cd $T/lib; git submodule -q add $T/inner; save)
        git submodule -q add $T/lib; git submodule -q update --init --recursive
        rm -rf $T/lib $T/inner",
    );
    assert_is(&project.judge_work(""), Verified);

    project.sh("git switch -q work; git update-index --cacheinfo 160000,$(git rev-parse main),lib
        git commit -qm unpushed");
    let judgement = project.judge("work", Some("main"));
    assert!(judgement.verdict == Unknown && judgement.reason.contains("submodule \"lib\""));
}

#[test]
fn the_users_repository_is_not_written_to_and_its_hooks_do_not_run() {
    let mut project = checking("git tag mine && git switch -qc mine && test ! -e uncommitted");
    project.on_work("");
    project.sh("git worktree add -q $T/linked work; touch uncommitted $T/linked/uncommitted
        git config core.splitIndex true; mkdir -p .git/hooks
        for hook in post-checkout post-index-change reference-transaction; do
            printf '#!/bin/sh\ntouch %s/hooked' $T/repo >.git/hooks/$hook; chmod +x .git/hooks/$hook
        done");
    project.checkout = project.path("linked");
    let state = "find $T/repo $T/linked -type f -exec cksum {} + | sort";
    let before = project.sh(state);
    assert_is(&project.judge("work", Some("main")), Verified);
    assert_eq!(project.sh(state), before);
}
