//! The policy over the whole game tree, and the real processes.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use ferromars_ipc_games::tictactoe::board::{Board, Outcome, Side};
use ferromars_ipc_games::tictactoe::policy::{Goal, Policy};
use ferromars_testkit::{Signal, eventually, signal, state_of};
use tempfile::TempDir;

/// The parent's wins, draws and losses, out of `weight`, after every move that a child could make.
fn walk(policy: &mut Policy, board: Board, weight: u32) -> [u32; 3] {
    match (board.outcome(), board.to_move()) {
        (Some(Outcome::Win(Side::Parent)), _) => [weight, 0, 0],
        (Some(Outcome::Draw), _) => [0, weight, 0],
        (Some(Outcome::Win(Side::Child)), _) => [0, 0, weight],
        (None, Side::Parent) => {
            let (_, next) = policy.choose(board).unwrap();
            walk(policy, next, weight)
        }
        (None, Side::Child) => {
            let share = weight / board.moves().count() as u32;
            board
                .moves()
                .map(|(_, next)| walk(policy, next, share))
                .fold([0; 3], |sum, part| [0, 1, 2].map(|i| sum[i] + part[i]))
        }
    }
}

#[test]
fn the_policy_attains_the_exact_optimum() {
    assert_eq!(
        walk(&mut Policy::new(Goal::Win), Board::default(), 945),
        [866, 79, 0]
    );
    assert_eq!(
        walk(&mut Policy::new(Goal::Lose), Board::default(), 945),
        [0, 1, 944]
    );
}

#[test]
fn the_parent_never_passes_up_a_win_on_the_spot() {
    let wins = |board: Board| board.outcome() == Some(Outcome::Win(Side::Parent));
    let mut policy = Policy::new(Goal::Win);
    let mut boards = vec![Board::default()];
    let mut chances = 0;
    while let Some(board) = boards.pop() {
        for (_, board) in board.moves() {
            let Some((_, next)) = policy.choose(board) else {
                continue;
            };
            let can_win = board.moves().any(|(_, next)| wins(next));
            assert_eq!(wins(next), can_win, "{board}");
            chances += usize::from(can_win);
            boards.push(next);
        }
    }
    assert!(chances > 100);
}

fn tictactoe(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tictactoe"));
    command
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// Checks that one child's reports are whole, in order and legal, and gives each match's last line.
fn replay<'a>(child: usize, reports: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut verdicts = Vec::new();
    let mut squares = *b".........";
    for report in reports {
        let number = squares.iter().filter(|&&mark| mark != b'.').count() + 1;
        let (mover, mark) = if number % 2 == 1 {
            (format!("Ch{child}"), b'X')
        } else {
            ("Parent".into(), b'O')
        };
        let shown: Vec<_> = report
            .lines()
            .skip(2)
            .take(3)
            .flat_map(|row| row.bytes().step_by(2))
            .collect();
        let square = (0..9)
            .find(|&square| squares[square] == b'.' && shown[square] != b'.')
            .expect(report);
        squares[square] = mark;
        let lines = [
            (0, 1),
            (3, 1),
            (6, 1),
            (0, 3),
            (1, 3),
            (2, 3),
            (0, 4),
            (2, 2),
        ];
        let has_won = lines
            .iter()
            .any(|&(first, step)| (0..3).all(|index| squares[first + index * step] == mark));
        let verdict = if has_won {
            Some(format!("Win by {mover}"))
        } else {
            (number == 9).then(|| "Draw".into())
        };
        let mut expected = vec![
            format!("Match {} : Ch{child} Vs Parent", verdicts.len() + 1),
            format!("Move {number} by {mover}"),
        ];
        expected.extend(
            squares
                .map(char::from)
                .chunks(3)
                .map(|row| format!("{}|{}|{}", row[0], row[1], row[2])),
        );
        expected.extend(verdict.clone());
        assert_eq!(report, expected.join("\n"));
        if let Some(verdict) = verdict {
            verdicts.push(verdict);
            squares = *b".........";
        }
    }
    assert_eq!(&squares, b".........");
    verdicts
}

#[test]
fn the_files_replay_as_legal_matches() {
    let folder = TempDir::new().unwrap();
    let run = |arguments: &str| {
        let output = tictactoe(folder.path(), arguments).output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty());
        (
            [1, 2, 3].map(|child| {
                fs::read_to_string(folder.path().join(format!("ch{child}games"))).unwrap()
            }),
            String::from_utf8(output.stderr).unwrap(),
        )
    };
    for (arguments, never) in [("--seed 4", "Win by Ch"), ("--goal lose", "Win by Parent")] {
        let (files, tally) = run(arguments);
        for (text, child) in files.iter().zip(1..) {
            let verdicts = replay(child, text.split_terminator("\n\n"));
            let [won, drawn, lost] = ["Win by P", "Draw", "Win by C"].map(|start| {
                verdicts
                    .iter()
                    .filter(|verdict| verdict.starts_with(start))
                    .count()
            });
            assert!(verdicts.len() == 10 && !text.contains(never));
            assert!(
                tally.contains(&format!("Ch{child}: {won} won, {drawn} drawn, {lost} lost")),
                "{tally}"
            );
        }
    }
    let seeded = run("--seed 4").0;
    assert!(
        seeded == run("--seed 4").0
            && seeded != run("--seed 5").0
            && seeded[0].replace("Ch1", "Ch2") != seeded[1]
    );
    assert_eq!(run("--matches 0").0, ["", "", ""]);
}

#[test]
fn reports_on_standard_output_never_mix() {
    let folder = TempDir::new().unwrap();
    let output = tictactoe(folder.path(), "--stdout --matches 1000")
        .output()
        .unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let child_of = |report: &str| {
        (1..=3)
            .find(|child| report.contains(&format!(": Ch{child} Vs")))
            .expect(report)
    };
    for child in 1..=3 {
        assert_eq!(
            replay(
                child,
                text.split_terminator("\n\n")
                    .filter(|report| child_of(report) == child)
            )
            .len(),
            1000
        );
    }
    assert!(output.status.success() && fs::read_dir(folder.path()).unwrap().count() == 0);
}

/// Starts a run that prints more than a pipe holds, so it cannot end until it is read.
fn start_stalled() -> (Child, Vec<u32>) {
    let mut parent = tictactoe(Path::new("/"), "--stdout --matches 400")
        .spawn()
        .unwrap();
    parent
        .stdout
        .as_mut()
        .unwrap()
        .read_exact(&mut [0])
        .unwrap();
    let mut children = Vec::new();
    assert!(eventually(|| {
        let listed =
            fs::read_to_string(format!("/proc/{0}/task/{0}/children", parent.id())).unwrap();
        children = listed
            .split_whitespace()
            .map(|pid| pid.parse().unwrap())
            .collect();
        children.len() == 3
    }));
    (parent, children)
}

/// The number of the semaphore that one of `pids` used last.
fn semaphore_of(pids: &[u32]) -> Option<String> {
    let listed = fs::read_to_string("/proc/sysvipc/sem").unwrap();
    listed
        .lines()
        .skip(1)
        .map(|line| line.split_whitespace().nth(1).unwrap().to_owned())
        .find(|number| {
            let details = Command::new("ipcs")
                .args(["-s", "-i", number])
                .output()
                .unwrap()
                .stdout;
            String::from_utf8_lossy(&details)
                .split_whitespace()
                .last()
                .and_then(|pid| pid.parse().ok())
                .is_some_and(|pid| pids.contains(&pid))
        })
}

#[test]
fn the_others_finish_when_a_child_is_killed() {
    let (parent, children) = start_stalled();
    signal(children[1], Signal::SIGKILL);
    let output = parent.wait_with_output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    let tally = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        [1, 2, 3].map(|child| text.contains(&format!("Match 400 : Ch{child}"))),
        [true, false, true]
    );
    assert!(
        output.status.code() == Some(1) && tally.contains("Ch2 ended with signal: 9"),
        "{tally}"
    );
    assert!(children.iter().all(|&child| state_of(child).is_none()));
}

#[test]
fn a_stopped_child_delays_nobody() {
    let folder = TempDir::new().unwrap();
    // The first child cannot get far: its file is a pipe that is not being read.
    assert!(
        Command::new("mkfifo")
            .arg(folder.path().join("ch1games"))
            .status()
            .unwrap()
            .success()
    );
    let mut parent = tictactoe(folder.path(), "--matches 500").spawn().unwrap();
    let first = File::open(folder.path().join("ch1games")).unwrap();
    let has_finished = |name: &&str| {
        fs::read_to_string(folder.path().join(name)).is_ok_and(|text| text.contains("Match 500 :"))
    };
    assert!(
        eventually(|| ["ch2games", "ch3games"].iter().all(has_finished))
            && parent.try_wait().unwrap().is_none()
    );
    assert!(BufReader::new(first).lines().count() > 500 && parent.wait().unwrap().success());
}

#[test]
fn nothing_outlives_the_parent() {
    for which in [Signal::SIGKILL, Signal::SIGTERM, Signal::SIGINT] {
        let (mut parent, children) = start_stalled();
        let everyone = [&children[..], &[parent.id()]].concat();
        assert!(semaphore_of(&everyone).is_some());
        signal(parent.id(), which);
        assert!(!parent.wait().unwrap().success());
        assert!(
            eventually(|| children
                .iter()
                .all(|&child| matches!(state_of(child), None | Some('Z')))),
            "{which}"
        );
        assert_eq!(semaphore_of(&everyone), None, "{which}");
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
    let (mut parent, _) = start_stalled();
    drop(parent.stdout.take());
    let output = parent.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));

    let folder = TempDir::new().unwrap();
    std::os::unix::fs::symlink("/dev/full", folder.path().join("ch3games")).unwrap();
    let to_file = tictactoe(folder.path(), "").output().unwrap();
    let to_stdout = tictactoe(folder.path(), "--stdout")
        .stdout(File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    for output in [to_file, to_stdout] {
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains("No space left")
        );
    }
}

#[test]
fn ignored_signals_are_inherited_without_harm() {
    let folder = TempDir::new().unwrap();
    let binary = env!("CARGO_BIN_EXE_tictactoe");
    // Shells do not pass an ignored SIGCHLD on. The reports fill their pipe, so the game waits.
    let mut command = Command::new("env");
    command.args([
        "--ignore-signal=HUP,CHLD",
        binary,
        "--stdout",
        "--matches",
        "300",
    ]);
    command
        .current_dir(folder.path())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut game = command.spawn().unwrap();
    game.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    signal(game.id(), Signal::SIGHUP);
    let output = game.wait_with_output().unwrap();
    let tally = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{tally}");
    assert_eq!(tally.matches("drawn, 0 lost\n").count(), 3, "{tally}");
}
