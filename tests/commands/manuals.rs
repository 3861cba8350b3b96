//! `--help`, and the files in `man` and `completions`, which the commands write themselves.

use std::path::Path;

use crate::sandbox::{Sandbox, files};

#[test]
fn manuals_and_completions_are_current() {
    let (sandbox, project) = (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let write_into = |top: &Path| {
        let script = "dev-board manual --dir man; for shell in bash zsh fish; do dev-board completions $shell --dir completions; done";
        sandbox.run(sandbox.command("sh").args(["-ec", script]).current_dir(top)).ok();
    };
    write_into(&sandbox.home);
    if std::env::var_os("UPDATE_MANUALS").is_some() {
        write_into(project);
    }
    for name in ["man", "completions"] {
        let [committed, fresh] = [project, &sandbox.home]
            .map(|top| files(&top.join(name)).into_values().collect::<Vec<_>>());
        assert!(committed == fresh, "{name} is stale: run UPDATE_MANUALS=1 cargo test");
    }
    sandbox.sh("dev-board manual db-post | cmp - man/db-post.1; dev-board completions zsh db-task | cmp - completions/_db-task").ok();
}

#[test]
fn every_help_ends_with_examples_of_its_own_command() {
    let sandbox = Sandbox::new();
    let (mut pending, mut seen) =
        (["db-post", "db-search", "db-task", "dev-board"].map(String::from).to_vec(), 0);
    while let Some(command) = pending.pop() {
        let help = sandbox.sh(&format!("{command} --help")).ok().to_owned();
        let examples = help.trim_end().rsplit("\n\n").next().unwrap();
        assert!(
            examples.starts_with("Examples:\n") && examples.contains(&command),
            "{command}:\n{examples}"
        );
        // Commands are listed, perhaps in groups, between the usage and the options.
        let listed = help
            .split("\n\n")
            .skip_while(|section| !section.starts_with("Usage:"))
            .skip(1)
            .take_while(|section| {
                !section.starts_with("Arguments:") && !section.starts_with("Options:")
            })
            .flat_map(str::lines);
        let names = listed
            .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
            .filter(|name| !name.is_empty());
        pending.extend(names.map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 40, "{seen}");
}
