//! Signals, stopped players, and what the dead leave behind.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;

use ferromars_ipc_games::goldchase::map::GOLD;
use ferromars_ipc_games::sys::{Segment, Semaphore};
use ferromars_testkit::{Session, Signal, eventually, state_of};

use crate::game::{Game, ROOM, quit, shown_at};

const SIGNALS: [Signal; 5] = [
    Signal::SIGTERM,
    Signal::SIGINT,
    Signal::SIGHUP,
    Signal::SIGQUIT,
    Signal::SIGKILL,
];

/// Keeps a player moving, and stops it again and again until it is caught holding the lock.
fn stop_with_the_lock(game: &Game, player: &Session) {
    let semaphore = game.table().semaphore;
    assert!(eventually(|| {
        player.send(&"hl".repeat(100));
        let holds = || semaphore.holder().unwrap() == Some(player.pid());
        _ = (0..2000).any(|_| holds());
        player.signal(Signal::SIGSTOP);
        assert!(eventually(|| state_of(player.pid()) == Some('T')));
        holds() || {
            player.signal(Signal::SIGCONT);
            false
        }
    }));
}

#[test]
fn a_signal_frees_the_slot_the_lock_and_the_gold() {
    for (which, holds_the_lock) in SIGNALS
        .into_iter()
        .flat_map(|which| [(which, false), (which, true)])
    {
        let game = Game::new(ROOM);
        let mut victim = game.join();
        let survivor = game.join();
        let semaphore = game.table().semaphore.id();
        game.gather(&victim, 0);
        game.walk(&victim, 0, |square, _| square == 12);
        game.walk(&survivor, 1, |square, _| square == 35);
        if holds_the_lock {
            stop_with_the_lock(&game, &victim);
        }
        victim.signal(which);
        victim.signal(Signal::SIGCONT);
        let status = victim.wait_for_exit();
        if which == Signal::SIGKILL {
            assert_eq!(status.signal(), Some(9));
        } else {
            assert!(
                status.code() == Some(128 + which as i32) && victim.is_restored(),
                "{which}"
            );
        }
        // With no key pressed, the survivor sees the gold where the victim last stood.
        survivor.wait_until(|screen| {
            [11, 12]
                .iter()
                .any(|&square| shown_at(screen, square) == Some('G'))
        });
        let (state, board, pids) = game.look();
        assert_eq!(
            (state.player_bits(), pids[0], game.has_queue(1)),
            (0b10, 0, false),
            "{which}"
        );
        assert_eq!(
            board.squares.iter().filter(|&&flags| flags == GOLD).count(),
            1
        );
        game.gather(&survivor, 1);
        quit(survivor);
        game.assert_removed(semaphore, 2);
    }
}

#[test]
fn the_last_player_cleans_up_after_any_signal_it_can_catch() {
    for which in &SIGNALS[..4] {
        let game = Game::new(ROOM);
        let mut player = game.join();
        let semaphore = game.table().semaphore.id();
        player.send("m");
        player.signal(*which);
        player.wait_for_exit();
        game.assert_removed(semaphore, 1);
    }
}

#[test]
fn a_stopped_holder_does_not_keep_others_from_quitting() {
    let game = Game::new(ROOM);
    let holder = game.join();
    let other = game.join();
    let semaphore = game.table().semaphore.id();
    game.gather(&holder, 0);
    stop_with_the_lock(&game, &holder);
    other.send("hjklhjklhjkl");
    other.wait_for("a stopped player is holding up the game");
    quit(other);
    holder.signal(Signal::SIGCONT);
    assert!(eventually(|| game.look().0.player_bits() == 1));
    quit(holder);
    game.assert_removed(semaphore, 2);
}

#[test]
fn a_dead_game_is_listed_cleaned_or_rebuilt() {
    let game = Game::new(ROOM);
    let says = |command, expected: &str| {
        assert!(
            String::from_utf8(game.run(command).stdout)
                .unwrap()
                .contains(expected),
            "{command}: {expected}"
        )
    };
    let player = game.join();
    let first_semaphore = game.table().semaphore.id();
    says("clean", ": 1 player\n");
    drop(player);
    says("list", ": dead");

    std::fs::write(game.folder.path().join("map.txt"), "1\n       \n").unwrap();
    let players = [game.join(), game.join()];
    let semaphore = game.table().semaphore.id();
    assert!(game.look().1.squares.len() == 7 && Semaphore::open(first_semaphore).is_err());
    drop(players);
    says("clean", ": removed");
    game.assert_removed(semaphore, 2);
    says("list", "no games");
}

#[test]
fn a_segment_is_checked_before_it_is_trusted() {
    let game = Game::new(ROOM);
    let refusal = || String::from_utf8(game.run("map.txt").stderr).unwrap();
    let player = game.join();
    let segment = Segment::open(&game.name.segment()).unwrap();
    let mut mapping = segment.map().unwrap();
    for (offset, expected) in [
        (0, "damaged"),
        (8, "another version"),
        (16, "another container"),
    ] {
        let original: u64 = mapping.read(offset);
        mapping.write(offset, &!original);
        assert!(refusal().contains(expected), "{expected}");
        mapping.write(offset, &original);
    }
    let path = format!("/dev/shm{}", game.name.segment());
    assert_eq!(
        std::fs::metadata(&path).unwrap().permissions().mode() & 0o777,
        0o600
    );
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o666)).unwrap();
    assert!(refusal().contains("others have access"));
    quit(player);

    // With nobody in it, rubbish is simply replaced.
    let segment = Segment::open_or_create(&game.name.segment()).unwrap();
    segment.reset(9000).unwrap();
    segment.map().unwrap().write_bytes(0, &[0xab; 9000]);
    quit(game.join());
}
