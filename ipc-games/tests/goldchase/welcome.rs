//! What a newcomer is told, and what goes on around the race itself.

use ferromars_ipc_games::goldchase::map::{FOOLS_GOLD, GOLD};
use ferromars_ipc_games::sys::Segment;
use ferromars_testkit::{Signal, eventually};

use crate::game::{Game, ROOM, dismiss, quit, shown_at};

#[test]
fn a_player_is_told_the_goal_the_keys_and_who_comes_and_goes() {
    let game = Game::new(ROOM);
    let first = game.join();
    first.wait_for("Find the real gold");
    first.send("?");
    first.wait_for("message everyone");
    first.send(" ");
    first.wait_until(|screen| !screen.contains("message everyone"));

    let second = game.join();
    first.wait_for("Player 2 joined.");
    let stands_out = |slot| {
        let square = game.square_of(slot) as u16;
        let screen = first.screen();
        let cell = screen.cell(1 + square / 10, 1 + square % 10).unwrap();
        cell.bold() && cell.underline()
    };
    assert!(stands_out(0) && !stands_out(1));
    assert!(!second.text().contains("joined"));
    second.signal(Signal::SIGKILL);
    first.wait_for("Player 2 left.");
}

#[test]
fn a_message_neither_stops_nor_hides_its_reader() {
    let corridor = format!("1\n{}", format!("{}\n", " ".repeat(78)).repeat(21));
    let game = Game::new(&corridor);
    let reader = game.join();
    let writer = game.join();
    writer.send("bstand still\r");
    reader.wait_for("stand still");
    // That is under the middle of the screen.
    let middle = 10 * 78 + 39;
    game.walk(&reader, 0, |square, _| {
        square == middle || square == middle + 1
    });
    reader.wait_until(|screen| {
        let row = screen.lines().nth(11).unwrap_or_default();
        screen.contains("stand still") && row.contains('1')
    });
    reader.send("bno\r");
    dismiss(&writer, "Player 1 says: no");
    dismiss(&reader, "stand still");
}

#[test]
fn after_a_win_the_rest_start_again() {
    let game = Game::new(ROOM);
    let players = [game.join(), game.join(), game.join()];
    players[2].send("rbtoo soon\r");
    for player in &players[..2] {
        dismiss(player, "too soon");
    }
    assert_eq!(game.look().0.race, 0);

    for (slot, winner) in players[..2].iter().enumerate() {
        game.gather(winner, slot);
        game.walk(winner, slot, |square, _| square == 29);
        winner.send("l");
        for loser in &players[slot + 1..] {
            dismiss(loser, &format!("Player {} won!", slot + 1));
            loser.wait_for("r play again");
        }
        players[2].send("r");
        assert!(eventually(|| usize::from(game.look().0.race) == slot + 1));
        let (state, board, _) = game.look();
        assert_eq!(state.winner(), None);
        for flag in [GOLD, FOOLS_GOLD] {
            let square = board
                .squares
                .iter()
                .position(|&flags| flags == flag)
                .unwrap();
            players[2].wait_until(|screen| shown_at(screen, square) == Some('G'));
        }
        players[slot + 1].wait_for("Player 3 started again");
    }
}

#[test]
fn a_game_of_the_first_version_is_refused_while_it_lives_and_cleared_once_dead() {
    let game = Game::new(ROOM);
    let player = game.join();
    let semaphore = game.table().semaphore.id();
    let mut mapping = Segment::open(&game.name.segment()).unwrap().map().unwrap();
    assert_ne!(mapping.read::<u64>(8), 1);
    mapping.write(8, &1u64);
    let refused = game.run("map.txt");
    assert!(String::from_utf8_lossy(&refused.stderr).contains("another version"));
    drop(player);
    quit(game.join());
    game.assert_removed(semaphore, 1);
}
