//! The cokin executable.

fn main() -> std::process::ExitCode {
    cokin::main()
}
