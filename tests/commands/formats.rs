//! What format version 1 stored opens whole. The files in `fixtures/format-1` are never regenerated.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-1");

/// Later releases may add fields, and must keep these.
#[track_caller]
fn assert_holds(found: &Value, wanted: &Value, place: &str) {
    match wanted {
        Value::Object(fields) => fields
            .iter()
            .for_each(|(key, value)| assert_holds(&found[key], value, &format!("{place}.{key}"))),
        Value::Array(items) => {
            assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{place}");
            items
                .iter()
                .enumerate()
                .for_each(|(at, item)| assert_holds(&found[at], item, &format!("{place}[{at}]")));
        }
        _ => assert_eq!(found, wanted, "{place}"),
    }
}

fn assert_opens(sandbox: &Sandbox, key: &str) {
    for (command, name) in [
        ("dev-board export --json", "articles"),
        ("db-task show --json", "tickets"),
        ("db-task log --json", "events"),
    ] {
        let values = |text: &str| {
            serde_json::Deserializer::from_str(text)
                .into_iter::<Value>()
                .collect::<Result<Value, _>>()
                .unwrap()
        };
        let wanted =
            fs::read_to_string(Path::new(STORED).join(format!("expected/{key}-{name}.json")))
                .unwrap();
        assert_holds(
            &values(sandbox.sh(&format!("{command} --project-key {key}")).ok()),
            &values(&wanted),
            name,
        );
    }
}

#[test]
fn articles_and_journals_open_whole_and_can_be_added_to() {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("mkdir .local; cp -r {STORED}/state .local")).ok();
    for key in ["shop", "plan"] {
        assert_opens(&sandbox, key);
        assert_eq!(
            sandbox.sh(&format!("db-task add --project-key {key} --title More --json")).json()["status"],
            "todo"
        );
    }
}

#[test]
fn a_remote_opens_whole() {
    let sandbox = Sandbox::new();
    let restore = format!(
        "git init -q --bare remote; git -C remote fast-import --quiet < {STORED}/remote.fast-export"
    );
    sandbox.sh(&format!("{restore}; dev-board sync --project-key shop --remote remote")).ok();
    assert_opens(&sandbox, "shop");
}
