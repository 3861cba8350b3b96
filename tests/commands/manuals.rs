//! The files in `man` and `completions` are made here, from the commands' definitions.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use clap_complete::Shell;

use crate::sandbox::files;

#[test]
fn manuals_and_completions_are_current() {
    let fresh = tempfile::tempdir().unwrap();
    let [man, completions] = ["man", "completions"].map(|name| fresh.path().join(name));
    [&man, &completions].into_iter().for_each(|directory| fs::create_dir(directory).unwrap());
    for mut command in dev_board::cli::commands() {
        clap_mangen::generate_to(command.clone(), &man).unwrap();
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
            let name = command.get_name().to_owned();
            clap_complete::generate_to(shell, &mut command, name, &completions).unwrap();
        }
    }

    let by_name = |directory: &Path| {
        files(directory)
            .into_iter()
            .map(|(path, bytes)| (path.file_name().unwrap().to_owned(), bytes))
            .collect::<BTreeMap<_, _>>()
    };
    for generated in [man, completions] {
        let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join(generated.file_name().unwrap());
        if std::env::var_os("UPDATE_MANUALS").is_some() {
            fs::create_dir_all(&committed).unwrap();
            by_name(&generated)
                .iter()
                .for_each(|(name, bytes)| fs::write(committed.join(name), bytes).unwrap());
        }
        assert!(
            by_name(&committed) == by_name(&generated),
            "{committed:?} is stale: run UPDATE_MANUALS=1 cargo test"
        );
    }
}
