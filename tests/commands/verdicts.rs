//! An exit code that is a verdict stands, whatever happens to the output.

use std::fs::File;
use std::io;
use std::process::Stdio;

use crate::sandbox::Sandbox;

const PROJECT: &str = r#"
db-task init --test 'sh test.sh'; commit test.sh 'echo "test result: ok. 1 passed; 0 failed"'
git switch -qc good; commit feature works
git switch -qc bad; commit test.sh 'echo "test result: FAILED. 0 passed; 1 failed"; exit 1'
git switch -q main; git remote set-url origin "$PWD"
db-task add --title First --acceptance Works; db-task render
"#;

fn closed_pipe() -> Stdio {
    io::pipe().unwrap().1.into()
}

fn full_disk() -> Stdio {
    File::create("/dev/full").unwrap().into()
}

fn exit_code(sandbox: &Sandbox, command: &str, sink: fn() -> Stdio) -> Option<i32> {
    let mut shell = sandbox.process("sh");
    shell.args(["-c", &format!("cd app; exec {command}")]).stdout(sink()).stderr(sink());
    shell.status().unwrap().code()
}

#[track_caller]
fn assert_verdicts(sandbox: &Sandbox, verdicts: &[(&str, i32)]) {
    let mut sinks: Vec<(_, fn() -> Stdio)> = vec![("null", Stdio::null), ("pipe", closed_pipe)];
    if cfg!(target_os = "linux") {
        sinks.push(("full disk", full_disk));
    }
    for &(command, code) in verdicts {
        for &(name, sink) in &sinks {
            assert_eq!(exit_code(sandbox, command, sink), Some(code), "{command} into {name}");
        }
    }
}

#[test]
fn a_gate_keeps_its_exit_code_when_its_output_is_lost() {
    let sandbox = Sandbox::new();
    sandbox.in_repository(PROJECT).ok();
    assert_verdicts(
        &sandbox,
        &[
            ("db-task ship", 1),
            ("db-task ship --json", 1),
            ("db-task verify --branch good", 0),
            ("db-task verify --branch bad", 1),
            ("db-task verify --branch bad TASK-9", 2),
            ("db-task move TASK-1 close", 1),
            ("db-task doctor", 0),
            ("db-task render --check", 0),
            ("dev-board check", 0),
        ],
    );

    sandbox.in_repository("db-task move TASK-1 cancel").ok();
    assert_verdicts(&sandbox, &[("db-task ship", 0)]);

    sandbox.in_repository("db-task render; sed -i.old s/cancelled/done/ BOARD.md").ok();
    sandbox.deliver("orphan", "In-Reply-To: <absent@test>", "Body.");
    assert_verdicts(
        &sandbox,
        &[("db-task doctor", 1), ("db-task render --check", 1), ("dev-board check", 1)],
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_report_fails_if_it_cannot_be_stored_but_not_if_its_reader_has_gone() {
    let sandbox = Sandbox::new();
    sandbox.in_repository("db-task add --title First; db-post --subject A --body-text B").ok();
    for (command, code) in
        [("db-task list", 2), ("db-task show", 2), ("db-search", 20), ("dev-board export", 20)]
    {
        assert_eq!(exit_code(&sandbox, command, full_disk), Some(code), "{command}");
        assert_eq!(exit_code(&sandbox, command, closed_pipe), Some(0), "{command}");
    }
}
