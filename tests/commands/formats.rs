//! What each format version stored opens whole. The files in `fixtures/format-*` are never regenerated.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-1");
const FORMAT_2: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/format-2");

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

fn assert_prints(sandbox: &Sandbox, command: &str, stored: &str, expected: &str) {
    let values = |text: &str| {
        serde_json::Deserializer::from_str(text)
            .into_iter::<Value>()
            .collect::<Result<Value, _>>()
            .unwrap()
    };
    let wanted = fs::read_to_string(Path::new(stored).join("expected").join(expected)).unwrap();
    assert_holds(&values(sandbox.sh(command).ok()), &values(&wanted), expected);
}

fn assert_opens(sandbox: &Sandbox, stored: &str, key: &str) {
    for (command, name) in [
        ("dev-board export --json", "articles"),
        ("db-task show --json", "tickets"),
        ("db-task log --json", "events"),
    ] {
        let command = format!("{command} --project-key {key}");
        assert_prints(sandbox, &command, stored, &format!("{key}-{name}.json"));
    }
}

fn with_state_of(stored: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh(&format!("mkdir .local; cp -r {stored}/state .local")).ok();
    sandbox
}

#[test]
fn articles_and_journals_open_whole_and_can_be_added_to() {
    for (stored, key) in [(FORMAT_1, "shop"), (FORMAT_1, "plan"), (FORMAT_2, "shop")] {
        let sandbox = with_state_of(stored);
        assert_opens(&sandbox, stored, key);
        let added = sandbox.sh(&format!("db-task add --project-key {key} --title More --json"));
        assert_eq!(added.json()["status"], "todo");
    }
}

#[test]
fn a_remote_opens_whole() {
    for stored in [FORMAT_1, FORMAT_2] {
        let sandbox = Sandbox::new();
        let restore = format!(
            "git init -q --bare remote; git -C remote fast-import --quiet < {stored}/remote.fast-export"
        );
        sandbox.sh(&format!("{restore}; dev-board sync --project-key shop --remote remote")).ok();
        assert_opens(&sandbox, stored, "shop");
    }
}

#[test]
fn an_outbox_opens_whole_and_is_recorded() {
    let sandbox = with_state_of(FORMAT_2);
    sandbox.sh(&format!("cp {FORMAT_2}/outbox.json .local/state/dev-board-tasks/shop")).ok();
    assert_prints(&sandbox, "db-task outbox --json --project-key shop", FORMAT_2, "outbox.json");

    sandbox.sh("db-task add --project-key shop --title More").ok();
    let ticket = |id: &str| {
        sandbox.sh(&format!("db-task show {id} --json --project-key shop")).json()[id].take()
    };
    assert_eq!(ticket("SHOP-7")["blockedReason"], "No supplier yet.");
    assert_eq!(ticket("SHOP-4")["labels"][0], "ops");
    assert_eq!(ticket("SHOP-8")["title"], "More");
}
