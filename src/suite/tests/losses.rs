use super::Verdict::Verified;
use super::{PASS, Project, assert_is};

fn project() -> Project {
    let project = Project::new("sh ci/all.sh tests/test_named.py");
    project.on_main(&format!(
        r#"mkdir ci tests; echo '{PASS}' >result; echo 1 >app.py; echo 1 >release.sh
        echo one >tests/test_named.py; seq 20 >tests/test_other.py; echo : >ci/more.sh
        printf 'sh $(dirname $0)/more.sh; : make check; : npm test; : app.py release.sh\n. ./result\n' >ci/all.sh
        echo '{{"version":"1","scripts":{{"test":"npm run unit","unit":"jest","lint":"a"}}}}' >package.json
        printf 'SRC = a.c\nTESTS = x y\napp: $(SRC)\n\tcc -o $@\ncheck: app\n\trun $(TESTS)\nclean:\n\trm app\n' >Makefile
        printf '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n' >pyproject.toml
        echo 'test = "x"' >.dev-board.toml"#
    ));
    project
}

fn losses(project: &Project, work: &str) -> String {
    let edit = r#"edit() { sed "$1" $2 >new; mv new $2; }"#;
    let judgement = project.judge_work(&format!("{edit}\n{work}"));
    assert_is(&judgement, Verified);
    judgement.losses.join("; ")
}

#[test]
fn weaker_tests_are_named() {
    let project = project();
    for (work, loss) in [
        (
            "echo echo 1 passed, 1 skipped in 1s >result",
            "fewer tests pass: 1, against 2 on the base; \
             more tests are skipped: 1, against 0 on the base",
        ),
        ("rm tests/test_other.py", "test files are deleted: tests/test_other.py"),
        ("mv tests/test_other.py old.txt", "test files are deleted: tests/test_other.py"),
        ("edit s/x/y/ .dev-board.toml", "the test command is changed in .dev-board.toml"),
    ] {
        assert_eq!(losses(&project, work), loss);
    }
    for (work, file) in [
        ("echo : >>ci/all.sh", "ci/all.sh"),
        ("echo true >ci/more.sh", "ci/more.sh"),
        ("echo two >tests/test_named.py", "tests/test_named.py"),
        ("edit s/jest/true/ package.json", "package.json"),
        ("edit 's/x y/x/' Makefile", "Makefile"),
        ("edit s/run/-run/ Makefile", "Makefile"),
        ("edit s/-q/-kfast/ pyproject.toml", "pyproject.toml"),
        ("echo 'collect_ignore = [\"a\"]' >conftest.py", "conftest.py"),
        ("echo x >jest.config.js", "jest.config.js"),
    ] {
        assert_eq!(losses(&project, work), format!("test scripts or settings are changed: {file}"));
    }
}

#[test]
fn ordinary_work_loses_nothing() {
    let work = r#"echo 2 >app.py; echo 2 >release.sh; echo two >>tests/test_named.py
        mv tests/test_other.py tests/test_moved.py; echo echo 3 passed in 1s >result
        echo '# A comment.' >>ci/all.sh; echo 'lease = "1h"' >>.dev-board.toml
        edit 's/"1"/"2"/; s/"a"/"b"/' package.json; edit s/1/2/ pyproject.toml
        edit 's/a\.c/a.c b.c/; s/cc /cc -O2 /; s/rm /rm -f /' Makefile
        echo 'def fixture(): pass' >conftest.py
        mkdir lib; echo '{"scripts":{"test":"jest"}}' >lib/package.json"#;
    assert_eq!(losses(&project(), work), "");
}

#[test]
fn tests_that_the_base_has_gained_since_are_not_lost() {
    let project = project();
    project.on_work("");
    project.on_main("echo echo 9 passed in 1s >result; echo 1 >tests/test_new.py");
    assert_eq!(project.judge("work", Some("main")).losses, [""; 0]);
}
