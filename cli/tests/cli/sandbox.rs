//! A folder to run the binary in.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ferromars");

/// It starts with a copy of the corpus, and `loop.red` and `dud.red`.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        for file in ferromars_corpus::all() {
            sandbox.write(file.path, file.source);
        }
        sandbox.write("loop.red", ";redcode\n;name Loop\n;author Ann\njmp 0\n");
        sandbox.write("dud.red", ";redcode\n;name Dud\n;author Bob\ndat 0\n");
        sandbox
    }

    /// The same, with the files of `fixtures/cases`.
    pub fn with_cases() -> Self {
        let sandbox = Self::new();
        let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/cases");
        let found = ferromars_asm::files::survey(&cases);
        for file in [found.warriors, found.others].concat() {
            let name = file.strip_prefix(&cases).unwrap().to_str().unwrap();
            sandbox.write(name, std::fs::read(&file).unwrap());
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `arguments` are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.path(""))
            .env_remove("RUST_BACKTRACE");
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// What a run writes to standard error.
    pub fn said(&self, arguments: &str) -> String {
        String::from_utf8(self.run(arguments).stderr).unwrap()
    }

    /// Runs a line of shell, in which `ferromars` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Output {
        let script = format!("ferromars() {{ \"$0\" \"$@\"; }}\n{line}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script, BINARY])
            .current_dir(self.path(""));
        shell.output().unwrap()
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --format json"))).unwrap()
    }

    /// Checks a run's exit code, and that its standard error has each of `parts`.
    #[track_caller]
    pub fn fails(&self, arguments: &str, code: i32, parts: &[&str]) {
        let output = self.run(arguments);
        let errors = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments}: {errors}");
        parts.iter().for_each(|part| {
            assert!(
                errors.contains(part),
                "{arguments}: no {part:?} in\n{errors}"
            )
        });
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// `wins`, `ties` and `losses`.
pub fn results(value: &Value) -> [u64; 3] {
    ["wins", "ties", "losses"].map(|key| value[key].as_u64().unwrap())
}
