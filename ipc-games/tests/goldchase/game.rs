//! A game of the test's own, and ways to look into it.

use std::collections::{HashMap, VecDeque};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use ferromars_ipc_games::goldchase::lobby::{self, GameName};
use ferromars_ipc_games::goldchase::map::{Board, Direction, FOOLS_GOLD, GOLD};
use ferromars_ipc_games::goldchase::state::State;
use ferromars_ipc_games::goldchase::table::Table;
use ferromars_ipc_games::sys::{MailSlot, Segment, Semaphore, SemaphoreId};
use ferromars_testkit::{Session, eventually};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_goldchase");

/// A room with one door, and one real and one fool's gold.
pub const ROOM: &str = "2\n**********\n*        *\n*         \n*        *\n**********\n";

pub struct Game {
    pub name: GameName,
    pub folder: TempDir,
}

impl Game {
    pub fn new(map: &str) -> Self {
        static GAMES: AtomicU32 = AtomicU32::new(0);
        let name = format!(
            "test-{}-{}",
            std::process::id(),
            GAMES.fetch_add(1, Ordering::Relaxed)
        );
        let game = Self {
            name: name.parse().unwrap(),
            folder: TempDir::new().unwrap(),
        };
        std::fs::write(game.folder.path().join("map.txt"), map).unwrap();
        game
    }

    /// Starts a player, without waiting for it to join.
    pub fn launch(&self) -> Session {
        Session::start(
            BINARY,
            &["map.txt", "--game", &self.name.to_string()],
            self.folder.path(),
            &[],
            (80, 24),
        )
    }

    pub fn join(&self) -> Session {
        let player = self.launch();
        player.wait_for("Q quit");
        player
    }

    /// Joins as a job of a shell, which is what Ctrl-Z needs.
    pub fn join_from_shell(&self) -> Session {
        let command = format!("{BINARY} map.txt --game {}", self.name);
        let shell = Session::in_shell(&command, self.folder.path(), (80, 24));
        shell.wait_for("Q quit");
        shell
    }

    pub fn command(&self, first_argument: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .args([first_argument, "--game", &self.name.to_string()])
            .current_dir(self.folder.path());
        command
    }

    pub fn run(&self, first_argument: &str) -> Output {
        self.command(first_argument).output().unwrap()
    }

    pub fn table(&self) -> Table {
        Table::open(&Segment::open(&self.name.segment()).unwrap()).unwrap()
    }

    /// The state, the board and the table of process IDs, under the lock.
    pub fn look(&self) -> (State, Board, [u32; 5]) {
        let mut table = self.table();
        let lock = table
            .semaphore
            .lock(Duration::from_secs(30))
            .unwrap()
            .expect("the lock is never released");
        (
            table.state(&lock).unwrap(),
            table.board(&lock),
            table.pids(&lock),
        )
    }

    pub fn square_of(&self, slot: usize) -> usize {
        self.look().0.slots[slot].square as usize
    }

    pub fn has_queue(&self, serial: u32) -> bool {
        MailSlot::open(&self.name.queue(serial)).is_ok()
    }

    /// Checks that the segment, the semaphore and the queues of `joins` joins are all gone.
    #[track_caller]
    pub fn assert_removed(&self, semaphore: SemaphoreId, joins: u32) {
        assert!(
            Segment::open(&self.name.segment()).is_err(),
            "the segment remains"
        );
        assert!(Semaphore::open(semaphore).is_err(), "the semaphore remains");
        assert!(
            !(1..=joins).any(|serial| self.has_queue(serial)),
            "a queue remains"
        );
    }

    /// Walks a player to the nearest square that is `wanted`, round any other gold.
    pub fn walk(&self, player: &Session, slot: usize, wanted: impl Fn(usize, u8) -> bool) -> usize {
        let board = self.look().1;
        let start = self.square_of(slot);
        let mut routes = HashMap::from([(start, String::new())]);
        let mut frontier = VecDeque::from([start]);
        while let Some(square) = frontier.pop_front() {
            if wanted(square, board.squares[square]) {
                player.send(&routes[&square]);
                assert!(
                    eventually(|| self.square_of(slot) == square),
                    "{}",
                    player.text()
                );
                return square;
            }
            for (direction, key) in Direction::ALL.into_iter().zip("hjkl".chars()) {
                let next = board
                    .neighbour(square, direction)
                    .filter(|&next| !board.is_wall(next) && !routes.contains_key(&next));
                if let Some(next) =
                    next.filter(|_| board.squares[square] & (GOLD | FOOLS_GOLD) == 0)
                {
                    routes.insert(next, format!("{}{key}", routes[&square]));
                    frontier.push_back(next);
                }
            }
        }
        panic!("there is no way there");
    }

    /// Takes all the fool's gold, and then the real gold, or the other way round if that is nearer.
    pub fn gather(&self, player: &Session, slot: usize) {
        while self
            .look()
            .1
            .squares
            .iter()
            .any(|flags| flags & (GOLD | FOOLS_GOLD) != 0)
        {
            self.walk(player, slot, |_, flags| flags & (GOLD | FOOLS_GOLD) != 0);
            dismiss(player, "gold");
        }
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        _ = lobby::inspect(&self.name, true);
    }
}

/// Waits for a notice with `text`, and closes it.
#[track_caller]
pub fn dismiss(player: &Session, text: &str) {
    let has_notice =
        |screen: &str| screen.contains("Press spacebar to dismiss") && screen.contains(text);
    player.wait_until(has_notice);
    player.send(" ");
    player.wait_until(|screen| !has_notice(screen));
}

/// What a screen shows at a square of [`ROOM`].
pub fn shown_at(screen: &str, square: usize) -> Option<char> {
    screen
        .lines()
        .nth(1 + square / 10)?
        .chars()
        .nth(1 + square % 10)
}

pub fn quit(mut player: Session) {
    player.send("Q");
    assert!(
        player.wait_for_exit().success()
            && player.is_restored()
            && player.text().contains("Exiting")
    );
}
