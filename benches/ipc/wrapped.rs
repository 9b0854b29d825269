//! The operations, through the games' own types.

use std::os::fd::AsFd;
use std::time::Duration;

use ferromars_ipc_games::goldchase::lobby::GameName;
use ferromars_ipc_games::goldchase::map::{Direction, Map};
use ferromars_ipc_games::goldchase::player::{Player, REDRAW};
use ferromars_ipc_games::goldchase::state::Step;
use ferromars_ipc_games::sys::{self, Child, MailSlot, Mailbox, Semaphore, Signals, Wait};

use crate::Operation;

pub fn unique_name(purpose: &str) -> String {
    format!("bench-{}-{purpose}", std::process::id())
}

/// A process that repeats `work` until it is dropped.
pub fn partner(mut work: impl FnMut()) -> Child {
    Child::fork(|| {
        loop {
            work()
        }
    })
    .unwrap()
}

pub fn fork() -> Operation {
    Box::new(|| assert!(Child::fork(|| 0).unwrap().wait().unwrap().success()))
}

pub fn pipe() -> Operation {
    let (mut ask, mut asked) = sys::pipe::<u8>().unwrap();
    let (mut answer, mut answered) = sys::pipe::<u8>().unwrap();
    let echo = partner(move || answer.send(asked.receive().unwrap().unwrap()).unwrap());
    Box::new(move || {
        let _alive = &echo;
        ask.send(1).unwrap();
        answered.receive().unwrap();
    })
}

pub fn semaphore(is_contended: bool) -> Operation {
    let semaphore = Semaphore::create().unwrap();
    let take_and_give =
        |semaphore: &Semaphore| assert!(semaphore.lock(Duration::from_secs(5)).unwrap().is_some());
    let held = (
        is_contended.then(|| partner(|| take_and_give(&semaphore))),
        semaphore,
    );
    Box::new(move || take_and_give(&{ &held }.1))
}

pub fn queue() -> Operation {
    let open = |purpose| {
        let name = format!("/{}", unique_name(purpose));
        (
            Mailbox::create(&name).unwrap(),
            MailSlot::open(&name).unwrap(),
        )
    };
    let (asked, ask) = open("ask");
    let (answered, answer) = open("answer");
    let receive = |mailbox: &Mailbox| {
        sys::poll(&[Wait::Readable(mailbox.as_fd())], None).unwrap();
        assert!(mailbox.receive(&mut [0; _]).unwrap().is_some());
    };
    let echo = partner(|| {
        receive(&asked);
        answer.send(b"ping").unwrap();
    });
    Box::new(move || {
        let _alive = (&echo, &asked);
        ask.send(b"ping").unwrap();
        receive(&answered);
    })
}

/// From the start of a real move until the other player has woken and said so through a pipe.
pub fn wake_up() -> Operation {
    let name: GameName = unique_name("game").parse().unwrap();
    let map = Map::default();
    let signals = Signals::block([REDRAW]).unwrap();
    let (mut woke, mut has_woken) = sys::pipe::<u8>().unwrap();
    let mut joined = None;
    let other = partner(|| {
        joined.get_or_insert_with(|| {
            let player = Player::join(&name, &map).unwrap();
            woke.send(0).unwrap();
            player
        });
        sys::poll(&[Wait::Readable(signals.as_fd())], None).unwrap();
        signals.take().unwrap();
        woke.send(1).unwrap();
    });
    has_woken.receive().unwrap();
    let mut player = Player::join(&name, &map).unwrap();
    has_woken.receive().unwrap();
    // Of two opposite steps, neither is then blocked.
    let way = (0..4)
        .find(|&way| player.step(Direction::ALL[way]).unwrap() != Step::Blocked)
        .unwrap();
    has_woken.receive().unwrap();
    let mut ways = [3 - way, way].into_iter().cycle();
    let mut held = (other, player, signals);
    Box::new(move || {
        let (_other, player, _signals) = &mut held;
        player.step(Direction::ALL[ways.next().unwrap()]).unwrap();
        has_woken.receive().unwrap();
    })
}
