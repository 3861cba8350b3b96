use std::fs;
use std::time::Duration;

use crate::sandbox::{Sandbox, files};

/// Lets the board's directories age, so that the index may skip listing them.
pub fn settle(sandbox: &Sandbox) {
    std::thread::sleep(Duration::from_millis(50));
    sandbox.db_search(&[]).ok();
}

#[test]
fn deliveries_renames_and_removals_are_seen() {
    let sandbox = Sandbox::new();
    let first = sandbox.deliver("first", "", "Word.");
    settle(&sandbox);
    let second = sandbox.deliver(".second", "", "Word.");
    assert_eq!(sandbox.sorted_hits(&["word"]), [".second", "first"]);

    settle(&sandbox);
    let read = sandbox.board().join("cur/first:2,S");
    fs::rename(first, &read).unwrap();
    fs::remove_file(second).unwrap();
    let threads = sandbox.db_search(&["--json", "word"]).json();
    assert_eq!(
        (threads.as_array().unwrap().len(), threads[0]["hits"][0]["path"].as_str()),
        (1, read.to_str())
    );
}

#[test]
fn a_file_replaced_under_its_own_name_is_read_again() {
    let sandbox = Sandbox::new();
    sandbox.deliver("note", "", "Before.");
    settle(&sandbox);
    sandbox.deliver("note", "", "After.");
    assert_eq!((sandbox.hits(&["before"]).len(), sandbox.hits(&["after"]).len()), (0, 1));
}

#[test]
fn junk_hides_nothing_and_is_read_again_once_it_changes() {
    let sandbox = Sandbox::new();
    sandbox.deliver("good", "", "Word.");
    let growing = sandbox.deliver_bytes("growing", b"");
    sandbox.sh("cd .local/state/dev-board/projects/demo/boards/general; mkfifo new/pipe; mkdir new/dir; ln -s nowhere new/link; cp new/good tmp").ok();
    settle(&sandbox);
    let run = sandbox.db_search(&["--threads", "word"]);
    assert_eq!((run.ok().lines().count(), run.stderr.as_str()), (1, ""));

    fs::write(growing, "Subject: Word\nMessage-ID: <grown@test>\n\nText.\n").unwrap();
    assert_eq!(sandbox.sorted_hits(&["word"]), ["good", "grown"]);
}

#[test]
fn a_board_that_cannot_be_listed_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.deliver("note", "", "Word.");
    fs::remove_dir(sandbox.board().join("cur")).unwrap();
    fs::write(sandbox.board().join("cur"), "").unwrap();
    let run = sandbox.db_search(&["word"]);
    assert!(run.code == Some(20) && run.stderr.contains("general/cur"), "{run}");
}

#[test]
fn any_damage_to_the_index_is_repaired() {
    let sandbox = Sandbox::new();
    sandbox.deliver("note", "", "Word.");
    type Damage = fn(Vec<u8>) -> Option<Vec<u8>>;
    let damages: [Damage; 4] = [
        |_| None,
        |_| Some(Vec::new()),
        |bytes| Some(bytes[..bytes.len() / 2].to_vec()),
        |bytes| Some(bytes.iter().map(|byte| byte ^ 1).collect()),
    ];
    for damage in damages {
        for victim in ["manifest", ".pack"] {
            settle(&sandbox);
            let (path, bytes) = files(&sandbox.index())
                .into_iter()
                .find(|(path, _)| path.to_string_lossy().ends_with(victim))
                .unwrap();
            damage(bytes)
                .map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes))
                .unwrap();
            assert_eq!(sandbox.hits(&["word"]), ["note"], "{path:?}");
        }
    }
}

#[test]
fn two_archives_can_share_an_index_directory() {
    let sandbox = Sandbox::new();
    let run = sandbox.sh(
        r#"for name in one two; do DEV_BOARD_ROOT=$PWD/$name db-post --project-key demo --subject $name --body-text word >/dev/null; done
        for name in one two; do DEV_BOARD_ROOT=$PWD/$name db-search --all word | grep -o '; [a-z]*'; done"#,
    );
    assert_eq!(run.ok(), "; one\n; two\n");
}
