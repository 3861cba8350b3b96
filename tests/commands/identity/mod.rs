mod journals;
mod keys;

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, hit_ids};

const REPOSITORY: &str = "git init -q 'My App' && cd 'My App' && \
    git -c user.name=t -c user.email=t@example.org commit -q --allow-empty -m start";

#[test]
fn the_main_job_needs_no_setup() {
    let sandbox = Sandbox::new();
    let run = sandbox.sh(&format!(
        r#"{REPOSITORY}
        id=$(db-post --subject 'Workaround: worktree is dirty after npm install' --task APP-12 \
            --body-text 'dl-claim: worktree is dirty. Run git checkout package-lock.json.')
        db-search '"worktree is dirty"'
        db-post --supersedes "$id" --subject 'Correction: use npm ci' --body-text 'npm ci leaves the lock file alone.' >/dev/null
        db-search '"worktree is dirty"'
        db-search --read "$id""#
    ));
    insta::with_settings!({filters => vec![("[0-9a-f]{16}", "ID"), (r"\d+-\d+-\d+ \d+:\d+", "TIME")]}, {
        assert_snapshot!(run, @"
        thread:ID  0 mins. ago [1/1] tester; Workaround: worktree is dirty after npm install (archive)
            [task APP-12]
            dl-claim: worktree is dirty. Run git checkout package-lock.json.
        thread:ID  0 mins. ago [1/2] tester; Correction: use npm ci (archive)
            [article ID; replaces ID, which matched; task APP-12]
            npm ci leaves the lock file alone.
        thread:ID 2 articles

        ID Workaround: worktree is dirty after npm install
        tester · TIME · task APP-12
        [superseded by ID]
        │ dl-claim: worktree is dirty. Run git checkout package-lock.json.

          ID Correction: use npm ci
          tester · TIME · supersedes ID · task APP-12
          │ npm ci leaves the lock file alone.
        stderr:
        note: 1 superseded article hidden; see --include-stale
        ");
    });
}

#[test]
fn without_an_origin_all_worktrees_share_the_scripts_key() {
    let sandbox = Sandbox::new();
    let run = sandbox.sh(&format!(
        r#"{REPOSITORY}
        printf %s "$(cd .git && pwd -P)" | cksum | cut -d' ' -f1
        git worktree add -q ../linked && mkdir ../linked/deep && ln -s linked/deep ../link
        for place in . ../link; do (cd $place && db-post --subject s --body-text b >/dev/null); done"#
    ));
    let projects = sandbox.sh("ls .local/state/dev-board/projects");
    assert_eq!(projects.ok(), format!("My-App-{}", run.ok()));
}

#[test]
fn earlier_articles_survive_a_change_of_origin() {
    let sandbox = Sandbox::new();
    let run = sandbox.sh(&format!(
        r#"{REPOSITORY}
        first=$(db-post --subject first --body-text shared)
        git remote add origin git@example.org:team/old.git
        db-post --subject second --body-text shared >/dev/null
        git remote set-url origin https://example.org/team/new
        db-post --subject third --body-text shared >/dev/null
        db-post --subject fourth --body-text fixed --supersedes "$first" >/dev/null
        db-search --json --sort oldest shared"#
    ));
    let threads = run.json();
    let found = threads.as_array().unwrap().iter().map(|thread| &thread["hits"][0]);
    let found: Vec<_> = found
        .map(|hit| {
            format!(
                "{} {:.20}",
                hit["subject"].as_str().unwrap(),
                hit["project_key"].as_str().unwrap()
            )
        })
        .collect();
    assert_eq!(found[..2], ["second example.org-team-old", "third example.org-team-new"]);
    assert!(found[2].starts_with("fourth My-App-") && found.len() == 3, "{found:?}");

    let elsewhere = sandbox.sh("git init -q other && cd other && git remote add origin git@example.org:team/new && db-search --json");
    assert_eq!(hit_ids(&elsewhere.json()).len(), 1);
}

#[test]
fn the_author_comes_from_the_first_source_that_has_one() {
    let sandbox = Sandbox::new();
    let run = sandbox.sh(
        r#"from() { db-post --project-key demo --subject s --body-text b --dry-run "$@" 2>&1 | grep ^From; }
        mkdir -p .config/dev-loop && echo ' the owner ' > .config/dev-loop/owner
        export DEV_LOOP_OWNER=loop USER=me
        from --author '構築 係'; from
        DEV_BOARD_AUTHOR=; from
        unset DEV_LOOP_OWNER; from
        rm .config/dev-loop/owner; from | cut -c1-9"#,
    );
    assert_snapshot!(run, @"
    From: 構築 係 <agent@agents.invalid>
    From: tester <tester@agents.invalid>
    From: loop <loop@agents.invalid>
    From: the-owner <the-owner@agents.invalid>
    From: me-
    ");
}

#[test]
fn a_bad_location_is_refused() {
    let sandbox = Sandbox::new();
    let runs = [
        "db-search",
        "DEV_BOARD_ROOT=archive db-search --all",
        "mkdir root; ln -s root link; DEV_BOARD_ROOT=$PWD/root DEV_BOARD_INDEX_DIR=$PWD/link/x/../index db-search --all",
        "DEV_BOARD_NAME='a b' db-search --project-key demo",
    ];
    assert_snapshot!(runs.map(|script| sandbox.sh(script).to_string()).concat(), @r#"
    exit: 20
    stderr:
    error: "~" is not inside a git repository, so the project is unknown
    hint: run this inside the project's checkout, or pass --project-key
    exit: 20
    stderr:
    error: DEV_BOARD_ROOT is "archive", which is not an absolute path
    hint: set DEV_BOARD_ROOT to a path that starts with /
    exit: 20
    stderr:
    error: "~/link/x/../index" lies inside the archive root "~/root", which holds only articles
    hint: point DEV_BOARD_INDEX_DIR and DEV_BOARD_TASKS_DIR outside DEV_BOARD_ROOT
    exit: 20
    stderr:
    error: "a b" is not a valid board name: use at most 255 letters, digits, '.', '_' and '-', and neither '.' nor '..'
    hint: correct DEV_BOARD_NAME, or pass --board
    "#);
}

#[test]
fn an_alias_for_the_origin_gives_the_same_key() {
    let run = Sandbox::new().sh(&format!(
        "{REPOSITORY}; git config --global url.git@example.org:.insteadOf ex:; git remote add origin ex:team/app
        db-post --subject s --body-text b --json"
    ));
    assert_eq!(run.json()["project_key"], "example.org-team-app");
}
