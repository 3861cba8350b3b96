//! Shows and looks after the archive.

fn main() -> std::process::ExitCode {
    dev_board::cli::admin::main()
}
