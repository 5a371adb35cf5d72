//! The `maniple` command.

fn main() -> std::process::ExitCode {
    maniple_cli::run(std::env::args_os()).into()
}
