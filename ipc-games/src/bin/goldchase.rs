//! The `goldchase` command.

fn main() -> std::process::ExitCode {
    #[cfg(target_os = "linux")]
    return ferromars_ipc_games::goldchase::main();
    #[cfg(not(target_os = "linux"))]
    {
        eprintln!(
            "goldchase runs only on Linux 5.3 or later: it needs shared memory, message queues and pidfds"
        );
        std::process::ExitCode::FAILURE
    }
}
