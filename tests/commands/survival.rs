//! Many processes at once, killed ones, and disks that refuse.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use fastrand::Rng;
use insta::assert_snapshot;

use crate::freshness::settle;
use crate::sandbox::{Sandbox, files, hit_ids};

const EVERYTHING: [&str; 3] = ["--limit", "100000", "common"];

fn deliver_many(sandbox: &Sandbox, numbers: std::ops::Range<usize>) {
    numbers.for_each(|number| {
        _ = sandbox.deliver(&format!("n{number}"), "", &format!("common word{number} end"))
    });
}

#[test]
fn many_processes_post_and_search_on_a_cold_index() {
    let sandbox = Sandbox::new();
    deliver_many(&sandbox, 0..200);
    let worker = |number: usize| {
        let round = |round| {
            let word = format!("w{number}r{round}");
            let id = sandbox.post(&word, "common", &[]);
            assert_eq!(sandbox.hits(&[&word]), [id.as_str()]);
            id
        };
        (0..3).map(round).collect::<Vec<_>>()
    };
    let mut wanted: Vec<String> = thread::scope(|threads| {
        let workers: Vec<_> = (0..32).map(|number| threads.spawn(move || worker(number))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });

    wanted.extend((0..200).map(|number| format!("n{number}")));
    wanted.sort();
    assert_eq!(sandbox.sorted_hits(&EVERYTHING), wanted);
    assert_eq!(sandbox.dev_board(&["check"]).ok(), "0 findings\n");
}

/// Kills a command somewhere within the time that it last took to finish.
pub struct Assassin {
    pub rng: Rng,
    pub killed: usize,
}

impl Assassin {
    pub fn strike(&mut self, command: &mut Command, lifetime: std::time::Duration) -> String {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(lifetime.mul_f64(1.2 * self.rng.f64()));
        child.kill().unwrap();
        self.killed += usize::from(child.wait().unwrap().code().is_none());
        let mut said = String::new();
        child.stdout.unwrap().read_to_string(&mut said).unwrap();
        said
    }
}

#[test]
fn a_kill_at_any_moment_loses_nothing() {
    let sandbox = Sandbox::new();
    let mut assassin = Assassin { rng: Rng::with_seed(1), killed: 0 };
    let body = format!("common\n{}end", "filler\n".repeat(200));
    let (mut acknowledged, mut delivered) = (BTreeSet::new(), 0);
    while assassin.killed < 300 {
        let started = Instant::now();
        acknowledged.insert(sandbox.post("Timed", &body, &[]));
        let lifetime = started.elapsed();
        for _ in 0..6 {
            let mut post = sandbox.process("db-post");
            let said = assassin.strike(
                post.args(["--project-key", "demo", "--subject", "Struck", "--body-text", &body]),
                lifetime,
            );
            acknowledged.extend(
                said.strip_prefix('<').and_then(|id| id.strip_suffix(">\n")).map(str::to_owned),
            );
        }
        // Enough each time to be indexed as a segment of its own, and merged.
        for command in [["db-search", "common"], ["db-search", "end"], ["dev-board", "reindex"]] {
            deliver_many(&sandbox, delivered..delivered + 3);
            delivered += 3;
            assassin.strike(
                sandbox.process(command[0]).args([command[1], "--project-key", "demo"]),
                3 * lifetime,
            );
        }

        let whole: BTreeSet<_> =
            sandbox.hits(&["--limit", "100000", "common end"]).into_iter().collect();
        assert!(whole.is_superset(&acknowledged));
        assert_eq!(whole.len(), fs::read_dir(sandbox.board().join("new")).unwrap().count());
    }
    assert!(files(&sandbox.index()).len() <= 6, "what the killed left behind was not cleared");
}

#[test]
fn an_index_that_is_damaged_under_readers_never_gives_a_short_answer() {
    let sandbox = Sandbox::new();
    // Large enough to be trusted by its stamp rather than by its checksum.
    (0..100).for_each(|n| {
        _ = sandbox.deliver(
            &format!("n{n}"),
            "",
            &(0..100)
                .map(|w| format!("common {:x} ", Rng::with_seed(n * 100 + w).u64(..)))
                .collect::<String>(),
        )
    });
    let finished = AtomicBool::new(false);
    thread::scope(|threads| {
        threads.spawn(|| {
            while !finished.load(Ordering::Relaxed) {
                let run = sandbox.db_search(&[&["--threads"], &EVERYTHING[..]].concat());
                assert!(run.code != Some(0) || run.stdout.lines().count() == 100, "{run}");
            }
        });
        let mut rng = Rng::with_seed(2);
        let damage = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            for _ in 0..12 {
                let script = rng.choice([
                    "rm -rf $index",
                    "for pack in $(find $index -name '*.pack'); do : > $pack; done",
                    "for pack in $(find $index -name '*.pack'); do dd if=/dev/zero of=$pack bs=4096 seek=1 count=20 conv=notrunc; done",
                    "echo junk > $(find $index -name manifest)",
                ]);
                sandbox.sh(&format!("index=.local/state/dev-board-index; {}", script.unwrap()));
                assert_eq!(sandbox.hits(&EVERYTHING).len(), 100, "{script:?}");
            }
        }));
        finished.store(true, Ordering::Relaxed);
        damage.unwrap();
    });
}

#[test]
fn a_delivery_is_seen_whatever_the_directorys_mtime_says() {
    let sandbox = Sandbox::new();
    deliver_many(&sandbox, 0..1);
    settle(&sandbox);
    let new = fs::File::open(sandbox.board().join("new")).unwrap();
    let mtime = new.metadata().unwrap().modified().unwrap();
    deliver_many(&sandbox, 1..2);
    // As `rsync -a` does.
    new.set_modified(mtime).unwrap();
    assert_eq!(sandbox.sorted_hits(&["common"]), ["n0", "n1"]);
}

#[test]
fn a_write_that_fails_prints_no_id_and_leaves_no_draft() {
    let sandbox = Sandbox::new();
    deliver_many(&sandbox, 0..50);
    let before = files(&sandbox.root());
    assert_snapshot!(sandbox.sh("ulimit -f 1; seq 9999 | db-post --project-key demo --subject Long"), @r#"
    exit: 20
    stderr:
    error: cannot write to "~/.local/state/dev-board/projects/demo/boards/general": File too large (os error 27)
    hint: raise the limit on file size (ulimit -f), then try again
    "#);
    assert_eq!(files(&sandbox.root()), before);
    // Nor can the index be written, which must not stop a search.
    assert_eq!(
        hit_ids(&sandbox.sh("ulimit -f 1; db-search --project-key demo --json word7").json()),
        ["n7"]
    );
}

#[test]
#[ignore = "needs unshare and user namespaces, to mount a small disk"]
fn a_full_disk_refuses_a_post_but_not_a_search() {
    let sandbox = Sandbox::new();
    let script = "mkdir .local; mount -t tmpfs -o size=256k small .local
        db-post --project-key demo --subject Early --body-text common >/dev/null
        rm -r .local/state/dev-board-index
        cat /dev/zero 2>/dev/null > .local/ballast || true
        db-post --project-key demo --subject Late --body-text common || echo exit $?
        ls .local/state/dev-board/projects/demo/boards/general/tmp
        TMPDIR=$PWD/.local db-search --project-key demo common | grep -o Early";
    assert_snapshot!(sandbox.run(sandbox.command("unshare").args(["--map-root-user", "--mount", "sh", "-ec", script])), @r#"
    exit 20
    Early
    stderr:
    error: cannot write to "~/.local/state/dev-board/projects/demo/boards/general": No space left on device (os error 28)
    hint: free some space there, then try again
    "#);
}

#[test]
fn a_user_who_may_write_nothing_can_still_search() {
    let sandbox = Sandbox::new();
    deliver_many(&sandbox, 0..20);
    settle(&sandbox);
    deliver_many(&sandbox, 20..21);
    // Permissions do not bind root, so root becomes nobody, who needs copies of the commands.
    let is_root = sandbox.sh("id -u").ok() == "0\n";
    sandbox.sh("mkdir bin tmp; cp $(command -v db-post) $(command -v db-search) bin; chmod -R a+rX,a-w .; chmod 777 tmp").ok();
    let as_user = |script: &str| {
        let mut command = sandbox.process("sh");
        command.args(["-ec", &format!("PATH=$PWD/bin:$PATH; {script}")]);
        if is_root {
            command.uid(65_534).gid(65_534);
        }
        sandbox.run(&mut command.into())
    };
    let count = |temp: &str| {
        as_user(&format!(
            "TMPDIR=$PWD/{temp} db-search --project-key demo --threads --limit 99 common"
        ))
        .ok()
        .lines()
        .count()
    };

    let (in_memory, privately, again) = (count("absent"), count("tmp"), count("tmp"));
    let private_packs = files(&sandbox.home.join("tmp"))
        .into_keys()
        .filter(|path| path.extension().is_some())
        .count();
    let post = as_user("db-post --project-key demo --subject s --body-text b");
    sandbox.sh("chmod -R u+w .; chmod 0 .local/state/dev-board/projects/demo/boards/general/new/n3; rm -r tmp/* .local/state/dev-board-index").ok();
    let partial = as_user("db-search --project-key demo word3");

    assert_eq!((in_memory, privately, again, private_packs), (21, 21, 21, 1));
    assert_snapshot!(format!("{post}{partial}"), @r#"
    exit: 20
    stderr:
    error: cannot write to "~/.local/state/dev-board/projects/demo/boards/general": Permission denied (os error 13)
    hint: allow writing to that directory (in a sandbox, add it to the writable paths), then try again
    stderr:
    warning: "~/.local/state/dev-board/projects/demo/boards/general/new/n3" was not searched: Permission denied (os error 13)
    note: no articles match
    "#);
}
