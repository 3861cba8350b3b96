//! The task board.

fn main() -> std::process::ExitCode {
    dev_board::cli::task::main()
}
