//! Messages, and what can go wrong with them.

use ferromars_ipc_games::sys::MailSlot;
use ferromars_testkit::{eventually, state_of};

use crate::game::{Game, ROOM, dismiss, quit};

#[test]
fn a_message_reaches_one_and_a_broadcast_all() {
    let game = Game::new(ROOM);
    let first = game.join();
    first.send("m");
    dismiss(&first, "Nobody else is playing");
    let second = game.join();
    let third = game.join();
    second.send("m");
    let picker = second.wait_for("Player?");
    assert!(
        ["║    1    ║", "║    3    ║"]
            .iter()
            .all(|row| picker.contains(row))
            && !picker.contains("║    2    ║")
    );
    second.send("\x7f");
    second.wait_until(|screen| !screen.contains("Player?"));
    second.send("m243Q %s %d é!x\x7f\r");
    dismiss(&third, "Player 2 says: Q %s %d é! ║");
    third.send("bnever sent\x1bball\r");
    for player in [&first, &second] {
        dismiss(player, "Player 3 says: all");
        assert!(!player.text().contains("says"));
    }
}

#[test]
fn typing_holds_nobody_up_and_the_recipient_is_checked_again() {
    let game = Game::new(ROOM);
    let typist = game.join();
    let other = game.join();
    typist.send("m2are you");
    typist.wait_for("are you");
    game.gather(&other, 1);
    for number in 10..25 {
        other.send(&format!("bnote {number}\r"));
        // Typing goes on, and each key makes the typist drain its queue.
        typist.send(".");
        typist.wait_for(&format!("are you{}", ".".repeat(number - 9)));
    }
    quit(other);
    let successor = game.join();
    typist.send("\r");
    (10..25).for_each(|number| dismiss(&typist, &format!("Player 2 says: note {number}")));
    dismiss(&typist, "Player 2 missed your message: they have left");
    assert!(!successor.text().contains("says"));
}

#[test]
fn a_full_queue_is_reported_and_does_not_hide_the_winner() {
    let game = Game::new(ROOM);
    let sender = game.join();
    let sleeper = game.join_from_shell();
    sleeper.send("\x1a");
    assert!(eventually(|| state_of(sleeper.job()) == Some('T')));
    (10..21).for_each(|number| sender.send(&format!("bnote {number}\r")));
    dismiss(&sender, "Player 2 missed your message: their queue is full");
    game.gather(&sender, 0);
    game.walk(&sender, 0, |square, _| square == 29);
    sender.send("l");
    sender.wait_for("You Won!");
    sleeper.send("fg\n");
    (10..20).for_each(|number| dismiss(&sleeper, &format!("note {number}")));
    dismiss(&sleeper, "Player 1 won!");
}

#[test]
fn whatever_is_in_a_queue_stays_text() {
    let game = Game::new(ROOM);
    let player = game.join();
    let queue = MailSlot::open(&game.name.queue(1)).unwrap();
    let long = ["C\x03", &"界".repeat(160)].concat();
    for message in [
        &b""[..],
        b"C\x09no such player",
        b"C\x01a\x1b]0;x\x07\xff\xc2\x9b\xe2\x80\xae\x7fz",
        long.as_bytes(),
    ] {
        queue.send(message).unwrap();
    }
    assert!(eventually(|| String::from_utf8_lossy(&player.output())
        .contains(
            "a\u{fffd}]0;x\u{fffd}\u{fffd}\u{fffd}\u{fffd}\u{fffd}z"
        )));
    dismiss(&player, "Player 2 says: a");
    player.wait_until(|screen| {
        screen.contains("Player 4 says:") && screen.matches('界').count() == 110
    });
}
