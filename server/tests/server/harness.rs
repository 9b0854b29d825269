//! Hills in a folder, a server over them, and a client.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use ferromars_engine::{Contest, Rounds, Rules, Seed, Settings};
use ferromars_league::Entrants;
use ferromars_league::hill::{Hill, Keeper, Policy};
use ferromars_league::live::Registry;
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_ferromars-server");
pub const SEED: u64 = 4_503_599_627_370_123;

/// A different warrior for each number, which suits any Redcode hill.
pub fn warrior(number: usize) -> String {
    let [a, b, c] = [number % 37, number / 37 % 41, number * 7 % 59].map(|field| field + 6);
    format!(";name W{number}\nspl #0, <{a}\nmov.i {{{b}, <{c}\ndjn.f -1, {{{a}\n")
}

pub fn keeper(path: &Path) -> Keeper<'_> {
    Keeper {
        path,
        monitor: &(),
        on_notice: &|_| (),
    }
}

/// Does what `hill submit` does.
pub fn submit(hill: &Path, file: &str, source: &str, player: Option<&str>) {
    let prepare = |_: &_, hill: &Hill| hill.submission(file.as_ref(), source.into(), player);
    keeper(hill).submit(prepare).unwrap();
}

/// `rules` is a preset, or `rvm`.
pub fn found(path: &Path, rules: &str, policy: Policy) {
    let rules: Rules = match rules {
        "rvm" => Settings::default().to_rules(ferromars_asm::Language::Rvm, None),
        preset => Settings::default().to_rules(ferromars_asm::Language::Mars, Some(preset)),
    }
    .unwrap();
    let contest = Contest::new(rules, Rounds::Count(20), Seed::Native(SEED), 2).unwrap();
    let hill = Hill::new(&contest, policy).unwrap();
    keeper(path).found(hill, Entrants::default()).unwrap();
}

/// Holds up a hill's queue for as long as it is kept.
pub fn lock(hill: &Path) -> File {
    let lock = File::open(hill.join("lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[track_caller]
pub fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(
            start.elapsed() < Duration::from_secs(300),
            "it never happened"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A folder with a hill for each of some rules, named after them.
pub struct Hills(pub TempDir);

impl Hills {
    pub fn new(rules: &[&str]) -> Self {
        let hills = Self(TempDir::new().unwrap());
        for name in rules {
            found(&hills.path(name), name, Policy::default());
        }
        hills
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The token of a new player on the server of `nano`.
    pub fn invite(&self, name: &str) -> String {
        let identity = format!("{}@example.org", name.to_lowercase());
        let registry = Registry::of_hill(&self.path("nano")).unwrap();
        registry
            .invite(name, Some(&identity))
            .unwrap()
            .token
            .unwrap()
    }

    pub fn serve(&self, arguments: &str) -> Server {
        self.serve_by(Command::new(BINARY), arguments)
    }

    /// What it tells its keeper goes to the file `log`.
    pub fn serve_by(&self, mut command: Command, arguments: &str) -> Server {
        let log = File::options()
            .create(true)
            .append(true)
            .open(self.path("log"));
        command
            .args(arguments.split_whitespace())
            .args(["--listen", "127.0.0.1:0"]);
        command
            .current_dir(self.path(""))
            .stdout(Stdio::piped())
            .stderr(log.unwrap());
        let mut process = command.spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        let address = line
            .trim()
            .trim_start_matches("serving at http://")
            .trim_end_matches('/');
        let server = Server {
            process,
            client: Client::new(address),
        };
        assert!(!address.is_empty(), "{}", self.log());
        server
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.path("log")).unwrap()
    }

    /// What a server that will not start says.
    pub fn refusal(&self, arguments: &str) -> String {
        let mut command = Command::new(BINARY);
        command
            .args(arguments.split_whitespace())
            .args(["--listen", "127.0.0.1:0"]);
        let output = command.current_dir(self.path("")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }
}

/// It is killed when it is dropped.
pub struct Server {
    pub process: Child,
    pub client: Client,
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[derive(Clone)]
pub struct Client {
    pub address: String,
    agent: ureq::Agent,
    headers: Vec<(&'static str, String)>,
}

pub struct Reply {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub text: String,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).expect(&self.text)
    }

    /// Checks that it is a failure of the API's one shape, and gives that.
    #[track_caller]
    pub fn fails(&self, status: u16, code: &str) -> Value {
        let error = self.json()["error"].take();
        assert_eq!(
            (self.status, error["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.text
        );
        assert!(error["message"].is_string() && error["diagnostics"].is_array());
        let header = self
            .headers
            .get("retry-after")
            .map(|it| it.to_str().unwrap().parse().unwrap());
        assert_eq!(header, error["retry_after"].as_u64());
        assert_eq!(header.is_some(), [429, 503].contains(&status));
        error
    }
}

impl Client {
    fn new(address: &str) -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false);
        Self {
            address: address.into(),
            agent: config.max_redirects(0).proxy(None).build().into(),
            headers: Vec::new(),
        }
    }

    pub fn with(&self, header: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.push((header, value.into()));
        client
    }

    /// One that shows a token both as a program and as a browser would.
    pub fn of(&self, token: &str) -> Self {
        let client = self.with("authorization", &format!("Bearer {token}"));
        client.with("cookie", &format!("ferromars-token={token}"))
    }

    pub fn attempt(&self, method: &str, path: &str, body: &[u8]) -> Result<Reply, ureq::Error> {
        let uri = format!("http://{}{path}", self.address);
        let mut request = ureq::http::Request::builder().method(method).uri(uri);
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let (parts, mut body) = self.agent.run(request.body(body)?)?.into_parts();
        Ok(Reply {
            status: parts.status.as_u16(),
            headers: parts.headers,
            text: body.read_to_string()?,
        })
    }

    pub fn send(&self, method: &str, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.attempt(method, path, body.as_ref()).unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    pub fn register(&self, name: &str) -> Reply {
        let body = serde_json::json!({"name": name, "identity": "told@example.org"});
        let client = self.with("content-type", "application/json");
        client.send("POST", "/api/players", body.to_string())
    }

    /// `query` is empty, or starts with `?`.
    pub fn enter(&self, query: &str, source: impl AsRef<[u8]>) -> Reply {
        self.send("POST", &format!("/api/challenges{query}"), source)
    }

    /// A challenge that was acknowledged, once it has left the queue.
    #[track_caller]
    pub fn result(&self, acknowledgement: &Reply) -> Value {
        let id = acknowledgement.json()["id"].take();
        let path = format!(
            "/api/challenges/{}",
            id.as_str().expect(&acknowledgement.text)
        );
        eventually(|| Some(self.get(&path).json()).filter(|it| it["state"] != "queued"))
    }

    #[track_caller]
    pub fn play(&self, query: &str, source: impl AsRef<[u8]>) -> Value {
        self.result(&self.enter(query, source))
    }

    /// One key of each of the standings of `nano`, sorted.
    pub fn members(&self, key: &str) -> Vec<String> {
        let mut cells = column(&self.get("/api/hills/nano").json()["standings"], key);
        cells.sort();
        cells
    }
}

pub fn column(rows: &Value, key: &str) -> Vec<String> {
    let cell = |row: &Value| row[key].as_str().map_or(row[key].to_string(), String::from);
    rows.as_array().unwrap().iter().map(cell).collect()
}
