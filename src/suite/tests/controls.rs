use std::sync::atomic::Ordering;
use std::time::Duration;

use super::Verdict::{Rejected, Unknown, Unrunnable, Verified};
use super::{PASS, Project, assert_is, is_empty};

fn writing(script: &str) -> String {
    format!("cat >run.sh <<'END'\n{script}\nEND")
}

#[test]
fn a_run_is_judged_by_its_control() {
    let red = "echo 1 failed, 1 passed in 0.10s; exit 1";
    let none = "echo no tests ran in 0.01s; exit 5";
    let broken = "echo 'a.c:1:2: error: git is not installed'; exit 1";
    let lacking = |files: &[&str]| {
        let blocks =
            files.iter().map(|error| format!("echo '_ ERROR collecting t _\nE   {error}'\n"));
        format!("{}echo {} errors in 0.10s; exit 2", blocks.collect::<String>(), files.len())
    };
    let numpy = "ModuleNotFoundError: No module named \"numpy\"";
    let own = "ModuleNotFoundError: No module named \"app.gone\"";
    let red_and_lacking = format!("echo '{numpy}'; {red}");
    for (control, work, verdict) in [
        (PASS, PASS, Verified),
        (PASS, red, Rejected),
        (PASS, "echo 1 failed, 1 passed in 0.10s", Rejected),
        (PASS, "echo 2 passed in 0.10s; exit 1", Rejected),
        (PASS, "absent-tool", Rejected),
        (PASS, "kill -SEGV $$", Rejected),
        (PASS, "true", Rejected),
        (PASS, none, Rejected),
        (PASS, &lacking(&[numpy]), Rejected),
        (red, PASS, Verified),
        (red, red, Rejected),
        (red, broken, Rejected),
        (red, none, Rejected),
        (&red_and_lacking, &red_and_lacking, Rejected),
        (none, PASS, Verified),
        (none, none, Unrunnable),
        (none, "exit 1", Rejected),
        ("true", "true", Unrunnable),
        ("true", "exit 1", Rejected),
        ("absent-tool", "absent-tool", Unrunnable),
        ("absent-tool", red, Rejected),
        ("echo no licence; exit 1", "echo no licence; exit 1", Unrunnable),
        ("echo no project; exit 1", "echo crash; exit 1", Unknown),
        ("echo no project; exit 1", broken, Rejected),
        (&lacking(&[numpy]), &lacking(&[numpy, numpy]), Unrunnable),
        (&lacking(&[numpy]), &lacking(&[numpy, own]), Rejected),
        (&lacking(&[numpy]), &lacking(&[numpy, "SyntaxError"]), Rejected),
    ] {
        let project = Project::new("sh run.sh");
        project.on_main(&writing(control));
        let judgement = project.judge_work(&writing(work));
        assert_eq!(judgement.verdict, verdict, "{work} against {control}: {judgement:#?}");
        assert_eq!(project.is_remembered("work"), verdict == Verified);
    }
}

#[test]
fn a_setup_is_judged_by_its_control_too() {
    let mut project = Project::new(PASS);
    project.commands.setup = Some("test -e $T/tool && test ! -e bad".into());
    assert_is(&project.judge_work(""), Unrunnable);
    project.sh("touch $T/tool");
    assert_is(&project.judge_work(""), Verified);
    assert_is(&project.judge_work("touch bad"), Rejected);
}

#[test]
fn a_trusted_exit_code_excuses_no_counted_failure_and_no_emptied_suite() {
    let mut project = Project::new("sh run.sh");
    project.commands.trust_exit_code = true;
    project.on_main(&writing("exit 1"));
    assert_is(&project.judge_work(""), Rejected);
    assert_is(&project.judge_work(&writing("true")), Verified);
    assert_is(&project.judge_work(&writing("echo 1 failed in 0.10s")), Rejected);
    project.on_main(&writing(PASS));
    assert_is(&project.judge_work(&writing("echo no tests ran in 0.01s")), Rejected);
    assert!(!project.is_remembered("work"));
}

#[test]
fn without_a_control_only_counts_reject() {
    for (test, verdict) in [
        (PASS, Verified),
        ("echo 1 failed in 1s", Rejected),
        ("exit 1", Unknown),
        (":", Unrunnable),
    ] {
        assert_is(&Project::new(test).judge("main", None), verdict);
    }
}

#[test]
fn a_control_is_run_once_however_many_ask() {
    let project = Project::new(&format!("test -e work || echo run >>$T/runs; {PASS}"));
    project.on_work("");
    std::thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| assert_is(&project.judge("work", Some("main")), Verified));
        }
    });
    project.on_main("");
    assert_is(&project.judge_work(""), Verified);
    assert_eq!(project.sh("cat $T/runs"), "run\n");
}

#[test]
fn work_is_not_blamed_for_a_tool_that_has_gone() {
    let mut project = Project::new("sh $T/tool");
    project.sh(&format!("echo '{PASS}' >$T/tool"));
    assert_is(&project.judge_work(""), Verified);
    assert!(project.is_remembered("main"));
    project.commands.trust_exit_code = true;
    assert!(!project.is_remembered("main"));
    project.commands.trust_exit_code = false;

    project.sh("rm $T/tool");
    assert_is(&project.judge_work(""), Unrunnable);
    assert!(!project.is_remembered("main") && !project.is_remembered("work"));
}

#[test]
fn a_stopped_run_says_nothing_and_leaves_nothing() {
    let mut project = Project::new(&format!("test -e hang && sleep 60; {PASS}"));
    project.options.timeout = Some(Duration::from_secs(2));
    let hung = project.judge_work("touch hang");
    assert!(hung.verdict == Unknown && hung.is_stopped && hung.reason.contains("timed out"));

    project.options.interrupted.store(true, Ordering::Relaxed);
    let interrupted = project.judge_work("");
    assert!(interrupted.is_stopped && interrupted.reason.contains("interrupted"));
    assert!(is_empty(&project.path("temp")));
}

#[test]
fn a_pipe_hides_no_failure() {
    let project = Project::new("yes | sh run.sh 2>&1 | tee log | head -1");
    project.on_main(&writing(&format!("{PASS}; seq 100000; test ! -e bad")));
    assert_is(&project.judge_work(""), Verified);
    assert_is(&project.judge_work("touch bad"), Rejected);
}

#[test]
fn only_a_report_that_the_run_wrote_is_counted() {
    let project = Project::new("test ! -e write || cp old.xml new.xml");
    project.on_main("echo '<testcase name=\"a\"/>' >old.xml");
    assert_is(&project.judge_work(""), Unrunnable);
    assert_is(&project.judge_work("touch write"), Verified);
}

#[test]
fn secrets_are_masked() {
    let token = format!("ghp_{}", "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8bC0eF2hJ4");
    let project = Project::new(&format!("echo 'SyntaxError: {token}'; exit 1"));
    assert!(!format!("{:?}", project.judge("main", None)).contains(&token));
}
