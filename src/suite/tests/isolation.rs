use super::Verdict::{Rejected, Unknown, Verified};
use super::{PASS, Project, assert_is};

/// The user's own copy is broken and the work is good, and then the other way round.
fn assert_runs_the_commit(project: &Project, file: &str) {
    project.on_work("");
    project.sh(&format!("echo '(' >>{file}"));
    assert_is(&project.judge("work", Some("main")), Verified);
    project.sh("git checkout -q .");
    assert_is(&project.judge_work(&format!("echo '(' >>{file}")), Rejected);
}

fn with_program(test: &str) -> Project {
    let project = Project::new(test);
    project.on_main(&format!(
        "mkdir -p app; printf '#!/bin/sh\\n{PASS}\\n' >app/check; chmod +x app/check
        printf 'node_modules\\ntools\\n' >.gitignore"
    ));
    project
}

#[test]
fn a_search_path_leads_to_the_commit_but_keeps_untracked_tools() {
    let mut project = with_program("helper && sh $NODE_PATH/check");
    project.sh("mkdir tools; echo : >tools/helper; chmod +x tools/helper");
    project.put_on_path("repo/tools");
    project.set("NODE_PATH", project.path("repo/app"));
    assert_runs_the_commit(&project, "app/check");
}

#[test]
fn a_linked_program_is_the_commits() {
    let mut project = with_program("check");
    project.sh("mkdir $T/bin; ln -s $T/repo/app/check $T/bin");
    project.put_on_path("bin");
    assert_runs_the_commit(&project, "app/check");
}

#[test]
fn a_command_that_names_the_users_checkout_runs_in_the_commits() {
    let mut project = with_program("");
    project.commands.test = format!("cd {} && app/check", project.checkout.display());
    assert_runs_the_commit(&project, "app/check");
}

#[test]
fn borrowed_node_modules_lead_to_the_commits_packages() {
    let mut project = with_program("test -e node_modules/dep && node_modules/@our/app/check");
    project.sh("mkdir -p node_modules/@our node_modules/dep; ln -s ../../app node_modules/@our");
    project.commands.setup = Some("ln -s $T/repo/node_modules".into());
    assert_runs_the_commit(&project, "app/check");
    assert_eq!(project.sh("readlink node_modules/@our/app"), "../../app\n");
}

#[test]
fn cargo_builds_in_the_checkout() {
    let mut project = Project::new(&format!("test $CARGO_TARGET_DIR = $(pwd -P)/target && {PASS}"));
    project.set("CARGO_TARGET_DIR", project.path("shared"));
    assert_is(&project.judge_work(""), Verified);
}

/// With a virtual environment inside the user's checkout, whose packages are in `$SITE`.
fn python_project(install: &str) -> Project {
    let mut project = Project::new("python3 -m unittest");
    project.on_main(
        "mkdir -p src/app; touch src/app/__init__.py src/app/calc.py; echo .venv >.gitignore
        printf 'import unittest, dep, app.calc\\nclass T(unittest.TestCase):\\n def test(_): pass' >test_a.py
        python3 -m venv --without-pip .venv",
    );
    project.put_on_path("repo/.venv/bin");
    project.set("PYTHONDONTWRITEBYTECODE", "1");
    project.sh(&format!(
        "SITE=$(echo $PWD/.venv/lib/*/site-packages); touch $SITE/dep.py\n{install}\npython3 -m unittest"
    ));
    project
}

const PTH: &str = "echo $PWD/src >$SITE/app.pth";

#[test]
#[ignore = "needs python3"]
fn each_kind_of_editable_install_leads_to_the_commit() {
    let finder = r#"echo import finder >$SITE/app.pth; cat >$SITE/finder.py <<END
import sys, importlib.util as util
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "app": return util.spec_from_file_location(name, "$PWD/src/app/__init__.py")
sys.meta_path.append(Finder)
END"#;
    for install in [PTH, finder, "ln -s $PWD/src/app $SITE"] {
        let project = python_project(install);
        assert_runs_the_commit(&project, "src/app/calc.py");
        assert_is(&project.judge_work("git rm -rq src"), Rejected);
    }
}

#[test]
#[ignore = "needs python3"]
fn an_install_by_another_run_leads_to_the_commit() {
    let mut project = python_project(PTH);
    let install = "other=$T/temp/db-task-clone-other/tree/src; mkdir -p $other
        echo $other | tee $T/repo/.venv/lib/*/site-packages/app.pth";
    project.commands.setup = Some(install.into());
    assert_runs_the_commit(&project, "src/app/calc.py");
}

#[test]
#[ignore = "needs python3"]
fn python_that_escapes_to_the_users_code_proves_nothing() {
    let mut project = python_project(PTH);
    project.commands.test = "PYTHONPATH=. python3 -m unittest".into();
    assert_runs_the_commit(&project, "src/app/calc.py");
    project.on_main("echo 'PYTHONPATH=. python3 -m unittest' >run.sh");
    for test in ["sh run.sh", "python3 -E -m unittest"] {
        project.commands.test = test.into();
        assert_is(&project.judge_work(""), Unknown);
    }

    let copied = python_project(
        r#"cp -r src/app $SITE; info=$SITE/app-1.dist-info; mkdir $info
        echo '{"url": "file://'$PWD'"}' >$info/direct_url.json; echo app/__init__.py,, >$info/RECORD"#,
    );
    assert_is(&copied.judge_work(""), Unknown);
}
