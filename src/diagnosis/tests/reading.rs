use std::io::Read;

use super::*;

#[test]
fn the_headline_names_the_failure() {
    for (output, headline) in [
        (
            "test a::rejects_invalid ... ok\nu.c:3:9: warning: no effect\n 12 | Err(\"bad\");\n10%\r\u{1b}[31merror\u{1b}[0m: disk full\nmake: *** [all] Error 1",
            "error: disk full",
        ),
        (
            "a.c:1:2: error: unknown type 'u8'\na.c:4:2: error: 'x' undeclared\n2 errors",
            "a.c:1:2: error: unknown type 'u8'",
        ),
        (
            "Traceback (most recent call last):\n  File \"a.py\", line 1\n    f()\nKeyError: 'a'\nDuring handling of the above exception, another exception occurred:\nTraceback (most recent call last):\n  File \"a.py\", line 3\n    raise Gone(1)\napp.Gone: the shop",
            "app.Gone: the shop",
        ),
        (
            "thread 'main' panicked at src/main.rs:2:5:\nthe vault is sealed\nnote: run with `RUST_BACKTRACE=1`",
            "the vault is sealed",
        ),
        ("Exit code 137\nLoading weights\nKilled", "Killed"),
        ("Exit code 1\nStarting the server\nSpeicher voll", "Speicher voll"),
        ("cp: out: Is a directory", "cp: out: Is a directory"),
        (
            "E       assert 41 == 42\nE        +  where 41 = f()\na.py:3: AssertionError",
            "E       assert 41 == 42",
        ),
        (
            "Error saving the model:\nThe tokenizer library was not found",
            "The tokenizer library was not found",
        ),
        ("sh: 1: curl: not found\nsh: 2: wget: not found", "sh: 2: wget: not found"),
    ] {
        assert_eq!(ErrorOutput::of_failed_command(output).headline(), Some(headline));
    }
    for output in ["", "Exit code 1", "Exit code 1\n=== 1 failed, 2 passed in 0.1s ==="] {
        assert_eq!(ErrorOutput::of_failed_command(output).signature(), None, "{output}");
    }
}

#[test]
fn a_failed_check_is_known_by_its_test() {
    let run = |test: &str| {
        ErrorOutput::from(
            format!("___ {test} ___\n>   assert f() == 2\nE   assert 1 == 2\n1 failed").as_str(),
        )
    };
    assert_eq!(run("test_add").key_lines(), ["___ test_add ___", "E   assert 1 == 2"]);
    let signature = run("test_add").signature().unwrap();
    assert!(!run("test_sum").shows(signature));
    assert!(
        ErrorOutput::from("error: no cache\nFAILED a.py::test_add - assert 1 == 2")
            .shows(signature)
    );
    assert_eq!(signature.to_string().parse(), Ok(signature));
}

#[test]
fn key_lines_have_the_test_and_the_values_of_javascript_runners() {
    for output in [
        "not ok 1 - adds tax\n  ---\n  error: |-\n    Expected values to be strictly equal:\n    41 !== 42\n  code: 'ERR_ASSERTION'\n  name: 'AssertionError'\n  expected: 42\n  actual: 41\n# fail 1",
        "✖ adds tax (1.3ms)\n  AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:\n  41 !== 42\nℹ fail 1",
        "1 failing\n1) cart\n   adds tax:\n  AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:\n41 !== 42",
        "● cart › adds tax\n  expect(received).toBe(expected) // Object.is equality\n  Expected: 42\n  Received: 41\nTests: 1 failed, 1 total",
    ] {
        let keys = ErrorOutput::of_failed_command(output).key_lines().join("\n");
        assert!(["adds tax", "41", "42"].iter().all(|part| keys.contains(part)), "{keys}");
    }
}

#[test]
fn key_lines_end_as_the_output_does() {
    let lines = ["CONFLICT (content): Merge conflict in a.md", "Automatic merge failed; fix it."];
    let output = format!("Auto-merging a.md\n{}", lines.join("\n"));
    assert_eq!(ErrorOutput::of_failed_command(&output).key_lines(), lines);
}

#[test]
fn only_a_failure_reports_one() {
    for output in [
        "Traceback (most recent call last):\n  File \"a.py\", line 1\nStopIteration",
        "rencrypt: error: an input is required",
        "bash: line 1: wget: command not found",
        "ls: cannot access 'a': No such file or directory",
        "=== 2 failed, 5 passed in 0.3s ===",
        "src/a.ts(1,2): error TS2304: Cannot find name 'b'.",
        "make: *** [Makefile:3: all] Error 2",
        "npm error code E404",
    ] {
        assert!(ErrorOutput::from(output).reports_failure(), "{output}");
    }
    for output in [
        "running 1 test\nError: retrying\ntest result: ok. 1 passed; 0 failed; 0 ignored",
        "a.c:1:2: warning: unused variable 'error'",
        "a.py:3: DeprecationWarning: no longer supported",
        "[main 1a2b3c4] fix ImportError: cannot import name notset\n 1 file changed",
        "commit 1a2b3c4\n\n    error: say which file is missing",
        "fix: handle a missing file",
        "def f():\n    raise ValueError(\"error: bad\")",
        "# error: this cannot happen\nx = 1",
        "src/a.py:12:    except KeyError:",
        "docs/a.md:7:error: disk full",
        "If you see\n```\nKeyError: 'a'\n```\nthen set it.",
        "+error: disk full\n-error: no space",
        "Found 0 errors.",
    ] {
        assert!(!ErrorOutput::from(output).reports_failure(), "{output}");
    }
}

#[test]
fn the_ends_and_the_trouble_of_a_long_log_count_and_little_is_kept() {
    let letters =
        |n: usize| n.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>();
    let steps = |verb: &str| {
        (0..5000).map(|n| format!("step x{} {verb}\n", letters(n))).collect::<String>()
    };
    let text = steps("began") + "error: the disk is full\n" + &steps("timed out");
    let log = text
        .as_bytes()
        .chain(std::io::repeat(b'.').take(1 << 20))
        .chain(&b" fatal: the vault is sealed"[..]);
    let output = ErrorOutput::read(log).unwrap();
    assert_eq!(output.headline(), Some("error: the disk is full"));
    assert!(output.lines.last().unwrap().text.ends_with("the vault is sealed"));
    assert!(output.lines.len() <= 1200);
    assert!(output.lines.iter().all(|line| line.text.len() <= 2000));
}
