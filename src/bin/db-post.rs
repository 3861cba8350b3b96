//! Delivers an article to the archive.

fn main() -> std::process::ExitCode {
    dev_board::cli::post::main()
}
