//! Finds and reads articles.

fn main() -> std::process::ExitCode {
    dev_board::cli::search::main()
}
