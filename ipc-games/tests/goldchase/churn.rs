//! Two hundred joins, moves, quits and kills, in a seeded order.

use ferromars_ipc_games::goldchase::map::{GOLD, WALL};
use ferromars_testkit::{Session, Signal, eventually};
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::game::Game;

#[test]
fn churn_loses_no_gold_and_leaves_nothing() {
    let mut random = SplitMix64::seed_from_u64(611);
    let mut below = |bound: usize| random.next_u64() as usize % bound;
    let game = Game::new("2\n************\n*          *\n");
    let mut players: Vec<Session> = Vec::new();
    let mut semaphores = Vec::new();
    let mut carried = 0;
    for _ in 0..200 {
        let action = below(10);
        if players.is_empty() || action < 3 && players.len() < 5 {
            players.push(game.join());
        } else if action < 7 {
            // A space closes any notice. Nobody moves down, which is the only way out, so nobody
            // wins, and the gold must always be somewhere.
            let keys: String = (0..40).map(|_| ["h ", "l "][below(2)]).collect();
            players[below(players.len())].send(&keys);
        } else {
            let mut leaver = players.swap_remove(below(players.len()));
            leaver.send("h h l l h h l l ");
            if action == 7 {
                leaver.send("Q")
            } else {
                leaver.signal([Signal::SIGKILL, Signal::SIGTERM][action - 8])
            }
            // The next join races with this leave.
            let joiner = (players.len() < 4 && below(2) == 0).then(|| game.launch());
            leaver.wait_for_exit();
            players.extend(joiner.inspect(|joiner| _ = joiner.wait_for("Q quit")));
        }
        if !players.is_empty() {
            let (state, board, _) = game.look();
            semaphores.push(game.table().semaphore.id());
            let on_board = board
                .squares
                .iter()
                .filter(|&&flags| flags & GOLD != 0)
                .count();
            assert_eq!(on_board + state.carrier().iter().count(), 1);
            let mut drawn: Vec<_> = board.squares.iter().map(|flags| flags & WALL).collect();
            state
                .marks()
                .for_each(|(square, flag)| drawn[square] |= flag);
            assert_eq!(drawn, board.squares);
            carried += state.carrier().iter().count();
        }
    }
    players.push(game.join());
    assert!(carried > 0 && eventually(|| game.look().0.players().count() == players.len()));
    for mut player in players {
        player.send("Q");
        assert!(player.wait_for_exit().success());
    }
    semaphores
        .into_iter()
        .for_each(|semaphore| game.assert_removed(semaphore, 200));
}
