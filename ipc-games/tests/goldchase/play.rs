//! Joining, moving, winning, and the look of it.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use ferromars_ipc_games::goldchase::map::{FOOLS_GOLD, GOLD};
use ferromars_testkit::{Color, Session, eventually, state_of};

use crate::game::{BINARY, Game, ROOM, dismiss, quit, shown_at};

const DOOR: usize = 29;

#[test]
fn joins_moves_and_leaves_show_at_once() {
    let game = Game::new(ROOM);
    let first = game.join();
    let second = game.join();
    let semaphore = game.table().semaphore.id();
    assert_eq!(game.look().2, [first.pid(), second.pid(), 0, 0, 0]);
    first.wait_until(|screen| shown_at(screen, game.square_of(1)) == Some('2'));
    game.gather(&second, 1);
    game.walk(&first, 0, |square, _| square == 14);
    game.walk(&second, 1, |square, _| square == 11);
    // Into two walls, and then by the arrow keys.
    second.send("hk\x1b[B\x1b[C\x1b[C\x1bOD");
    first.wait_until(|screen| {
        shown_at(screen, 22) == Some('2') && shown_at(screen, 11) == Some(' ')
    });
    assert!(first.screen().cell(3, 3).unwrap().inverse());
    second.send("kll");
    assert!(eventually(|| second.screen().cell(2, 5).is_some_and(
        |cell| cell.contents() == "1" && cell.bgcolor() == Color::Idx(2)
    )));

    quit(first);
    second.wait_until(|screen| shown_at(screen, 14) == Some('2'));
    assert_eq!(
        (game.look().2[0], game.has_queue(1), game.has_queue(2)),
        (0, false, true)
    );
    let third = game.join();
    third.wait_for("Player 1:");
    [second, third].into_iter().for_each(quit);
    game.assert_removed(semaphore, 3);
}

#[test]
fn walls_join_up_and_both_kinds_of_gold_look_alike() {
    let game = Game::new(ROOM);
    let player = game.join();
    let walls = player.text().replace(['G', '1'], " ");
    let expected = [
        "┌──────────┐",
        "│┼┴┴┴┴┴┴┴┴┼│",
        "│┤        └│",
        "│┤         │",
        "│┤        ┌│",
        "│┼┬┬┬┬┬┬┬┬┼│",
        "└──────────┘",
    ];
    assert_eq!(walls.lines().take(7).collect::<Vec<_>>(), expected);
    let screen = player.screen();
    let board = game.look().1;
    for flag in [GOLD, FOOLS_GOLD] {
        let square = board
            .squares
            .iter()
            .position(|&flags| flags == flag)
            .unwrap() as u16;
        let cell = screen.cell(1 + square / 10, 1 + square % 10).unwrap();
        assert_eq!(
            (cell.contents(), cell.fgcolor(), cell.bgcolor()),
            ("G", Color::Idx(0), Color::Idx(3))
        );
    }
    assert!(screen.hide_cursor());
}

#[test]
fn only_the_real_gold_opens_the_way_out() {
    let game = Game::new(ROOM);
    let mut winner = game.join();
    let loser = game.join();
    game.gather(&winner, 0);
    game.walk(&loser, 1, |square, _| square == DOOR);
    loser.send("lh");
    assert!(eventually(|| game.square_of(1) == DOOR - 1));

    winner.wait_for("Player 1 with the gold");
    game.walk(&winner, 0, |square, _| square == DOOR);
    winner.send("l");
    dismiss(&loser, "Player 1 won!");
    // The winner has left, although its notice is still up.
    winner.wait_for("You Won!");
    assert_eq!(game.look().0.player_bits(), 0b10);
    dismiss(&game.join(), "decided: Player 1 won");
    winner.send(" ");
    assert!(
        winner.wait_for_exit().success() && winner.is_restored() && !loser.text().contains("won")
    );
}

#[test]
fn of_six_who_race_to_start_one_is_refused() {
    let game = Game::new(ROOM);
    let mut players: Vec<_> = (0..6).map(|_| game.launch()).collect();
    let screens: Vec<_> = players
        .iter()
        .map(|player| {
            player.wait_until(|screen| screen.contains("Q quit") || screen.contains("5 players"))
        })
        .collect();
    assert!((1..=5).all(|number| {
        screens
            .iter()
            .any(|screen| screen.contains(&format!("Player {number}:")))
    }));
    let mut refused = players.remove(
        screens
            .iter()
            .position(|screen| screen.contains("already has 5 players"))
            .unwrap(),
    );
    assert!(refused.wait_for_exit().code() == Some(1) && refused.is_restored());
    let semaphore = game.table().semaphore.id();
    players.iter().for_each(|player| player.send("Q"));
    assert!(
        players
            .iter_mut()
            .all(|player| player.wait_for_exit().success())
    );
    game.assert_removed(semaphore, 6);
}

#[test]
fn the_viewport_follows_the_player_through_resizes() {
    let game = Game::new("");
    let player = Session::start(
        BINARY,
        &["--game", &game.name.to_string()],
        game.folder.path(),
        &[],
        (80, 24),
    );
    let whole = player.wait_for("Q quit");
    assert!(
        whole
            .lines()
            .nth(22)
            .is_some_and(|line| line.chars().count() == 80 && line.ends_with("─┘"))
    );
    player.resize((30, 9));
    player.wait_until(|screen| {
        screen.lines().next().is_some_and(|top| top.ends_with('┐'))
            && screen.lines().take(8).any(|line| line.contains('1'))
    });
    player.resize((20, 5));
    player.wait_for("Too small");
    player.resize((80, 24));
    player.wait_until(|screen| screen == whole);
    quit(player);
}

#[test]
fn suspending_restores_the_terminal_and_holds_nobody_up() {
    let game = Game::new(ROOM);
    let sleeper = game.join_from_shell();
    let other = game.join();
    sleeper.send("\x1a");
    assert!(eventually(
        || state_of(sleeper.job()) == Some('T') && sleeper.is_restored()
    ));
    game.gather(&other, 1);
    sleeper.send("fg\n");
    sleeper.wait_until(|screen| screen.contains("Q quit") && !screen.contains('G'));
    sleeper.send("Q");
    sleeper.wait_for("Exiting");
    assert!(eventually(|| sleeper.is_restored()));
    quit(other);
}

#[test]
fn a_script_can_play_through_pipes() {
    let game = Game::new(ROOM);
    let start = || {
        let mut child = game
            .command("map.txt")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        (child, output)
    };
    let read = |output: &mut dyn BufRead, lines: usize| {
        output
            .lines()
            .take(lines)
            .map(|line| line.unwrap() + "\n")
            .collect::<String>()
    };
    let (mut first, mut first_sees) = start();
    assert!(read(&mut first_sees, 6).starts_with("map: you are player 1\n**********\n"));
    let (mut second, mut second_sees) = start();
    let board = read(&mut second_sees, 6).replace("player 2", "player 1");
    assert_eq!(
        (read(&mut first_sees, 6), board.matches('G').count()),
        (board.clone(), 2)
    );
    second.stdin.as_mut().unwrap().write_all(b"bhi\n").unwrap();
    assert_eq!(read(&mut first_sees, 1), "notice: Player 2 says: hi\n");
    // The end of input counts as quitting.
    assert!(second.wait().unwrap().success());
    assert_eq!(read(&mut first_sees, 6), board.replace('2', " "));
    assert!(first.wait().unwrap().success());
    let mut rest = String::new();
    first_sees.read_to_string(&mut rest).unwrap();
    assert_eq!(rest, "notice: Exiting\n");
}
