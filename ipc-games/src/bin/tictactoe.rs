//! The `tictactoe` command.

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    return ferromars_ipc_games::tictactoe::main();
    #[cfg(not(target_os = "linux"))]
    {
        eprintln!(
            "tictactoe runs only on Linux 5.3 or later: it needs fork, signalfd and System V semaphores"
        );
        std::process::ExitCode::FAILURE
    }
}
