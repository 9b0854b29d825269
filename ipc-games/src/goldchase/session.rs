//! The one loop of a player's process: it sleeps in `poll` on the keyboard, its signals, its queue
//! and the other players' pidfds, and then draws from a snapshot.

use std::io::{self, Stdin};
use std::os::fd::AsFd;
use std::time::Duration;

use anyhow::{Context, Result};

use super::dialog::{Action, Audience, Dialog, Dialogs};
use super::display::{self, Display, View, has_room};
use super::keys::{Key, Keyboard};
use super::lobby::GameName;
use super::mail::Mail;
use super::map::{Direction, Map};
use super::news::News;
use super::player::{self, HeldUp, Player, Undelivered};
use super::state::Step;
use crate::sys::{self, Signal, Signals, Wait};

const RETRY: Duration = Duration::from_millis(100);

/// Plays until this player wins or quits, and gives the exit code.
pub fn play(name: &GameName, map: Option<Map>) -> Result<u8> {
    let others = [
        player::REDRAW,
        player::MAIL,
        Signal::SIGWINCH,
        Signal::SIGTSTP,
        Signal::SIGCONT,
    ];
    let signals = Signals::block(Signals::heeded().chain(others))?;
    let player = Player::join(name, &map.clone().unwrap_or_default())
        .with_context(|| format!("cannot join the game `{name}`"))?;
    let mut dialogs = Dialogs::default();
    let state = &player.snapshot.state;
    if let Some(winner) = state.winner() {
        dialogs.post(format!(
            "This game is decided: Player {} won before you joined.",
            winner + 1
        ));
    }
    if map.is_some_and(|map| map.walls != *player.walls()) {
        dialogs.post("This game was already running, on another map.");
    }
    let console = Console {
        display: display::open()?,
        input: io::stdin(),
        keyboard: Keyboard::default(),
        signals: &signals,
    };
    let session = Session {
        announced_race: state.winner().map(|_| state.race),
        news: News::new(*state, player.slot),
        is_held_up: false,
        player,
        dialogs,
        console,
    };
    let ending = session.run()?;
    let farewell = if ending == Ending::Won {
        "You Won! Exiting"
    } else {
        "Exiting"
    };
    let Ending::Signal(signal) = ending else {
        crate::say(farewell);
        return Ok(0);
    };
    // Somebody wants this process gone, so it waits for no reader.
    if has_room(io::stderr()) {
        crate::say(farewell);
    }
    Ok(128 + signal as u8)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Quit,
    Won,
    Signal(Signal),
}

/// The person's side of the loop.
struct Console<'a> {
    display: Box<dyn Display>,
    input: Stdin,
    keyboard: Keyboard,
    signals: &'a Signals,
}

impl Console<'_> {
    /// Takes the terminal as soon as the shell allows, unless a signal ends the game first.
    fn take_terminal(&mut self) -> Result<Option<Ending>> {
        loop {
            if let Some(ending) = self.pending_ending()? {
                return Ok(Some(ending));
            }
            if !self.display.is_in_background() {
                self.display.acquire()?;
                return Ok(None);
            }
            Signals::stop_by(Signal::SIGTTOU)?;
            // With no shell left to stop it for, this is all that keeps the loop from spinning.
            sys::poll(&[Wait::Readable(self.signals.as_fd())], Some(RETRY))?;
        }
    }

    /// Reads all the waiting signals, for one that asks the game to end.
    fn pending_ending(&self) -> Result<Option<Ending>> {
        while let Some(signal) = self.signals.take()? {
            if Signals::ENDING.contains(&signal) {
                return Ok(Some(Ending::Signal(signal)));
            }
        }
        Ok(None)
    }

    /// Sleeps until something happens, and gives the keys that were pressed, or a reason to end.
    fn wait<'w>(
        &mut self,
        also: impl Iterator<Item = Wait<'w>>,
        timeout: Option<Duration>,
    ) -> Result<Result<Vec<Key>, Ending>> {
        let mut waits = vec![
            Wait::Readable(self.input.as_fd()),
            Wait::Readable(self.signals.as_fd()),
        ];
        for wait in also {
            waits.push(wait);
        }
        let has_input = sys::poll(&waits, timeout)?[0];
        while let Some(signal) = self.signals.take()? {
            match signal {
                _ if Signals::ENDING.contains(&signal) => return Ok(Err(Ending::Signal(signal))),
                // It is read here, never with the lock held, so nobody else is held up.
                Signal::SIGTSTP => {
                    self.display.release();
                    Signals::stop_by(Signal::SIGTSTP)?;
                }
                Signal::SIGCONT | Signal::SIGWINCH => {}
                _ => continue,
            }
            // Whatever was typed may have gone to the shell since.
            return Ok(self.take_terminal()?.map_or(Ok(Vec::new()), Err));
        }
        let mut bytes = [0; 256];
        Ok(
            match has_input.then(|| nix::unistd::read(&self.input, &mut bytes)) {
                None => Ok(Vec::new()),
                Some(Ok(0) | Err(_)) => Err(Ending::Quit),
                Some(Ok(length)) => Ok(self.keyboard.feed(&bytes[..length])),
            },
        )
    }
}

struct Session<'a> {
    player: Player,
    dialogs: Dialogs,
    console: Console<'a>,
    news: News,
    /// The last race whose winner this player has been told.
    announced_race: Option<u16>,
    is_held_up: bool,
}

impl Session<'_> {
    fn run(mut self) -> Result<Ending> {
        let ending = self.play()?;
        let Self {
            player,
            mut console,
            news,
            ..
        } = self;
        let slot = player.slot;
        let snapshot = player.snapshot.clone();
        // The others need not wait while this player reads the last notices.
        drop(player);
        let show = |console: &mut Console, notice: &str| {
            console.display.draw(&View {
                snapshot: &snapshot,
                slot,
                dialog: Some(&Dialog::Notice(notice.into())),
                news: &news,
                is_held_up: false,
                is_playing: false,
            })
        };
        while ending == Ending::Won && show(&mut console, "You Won!").is_ok() {
            let Ok(keys) = console.wait(std::iter::empty(), None)? else {
                break;
            };
            if keys.iter().any(|key| matches!(key, Key::Char(' ' | 'Q'))) {
                break;
            }
        }
        // The terminal may be gone by now, or the reader of a pipe asleep.
        if !matches!(ending, Ending::Signal(_)) || has_room(io::stdout()) {
            _ = show(&mut console, "Exiting");
        }
        Ok(ending)
    }

    fn play(&mut self) -> Result<Ending> {
        if let Some(ending) = self.console.take_terminal()? {
            return Ok(ending);
        }
        // That has read any signals that came since this player joined.
        self.catch_up()?;
        loop {
            let Self {
                player,
                dialogs,
                console,
                news,
                is_held_up,
                ..
            } = self;
            let view = View {
                snapshot: &player.snapshot,
                slot: player.slot,
                dialog: dialogs.open(),
                news,
                is_held_up: *is_held_up,
                is_playing: true,
            };
            if console.display.draw(&view).is_err() {
                return Ok(console.pending_ending()?.unwrap_or(Ending::Quit));
            }
            // Nothing signals the end of a hold-up, or a death that came too soon to be watched.
            let timeout = (*is_held_up || player.has_unwatched_peer()).then_some(RETRY);
            let keys = match console.wait(player.waits(), timeout)? {
                Ok(keys) => keys,
                Err(ending) => return Ok(ending),
            };
            // Signals merge, so there is no telling what changed: look at everything.
            self.catch_up()?;
            for key in keys {
                if let Some(ending) = self.press(key)? {
                    return Ok(ending);
                }
            }
        }
    }

    fn catch_up(&mut self) -> Result<()> {
        let refreshed = self.player.refresh();
        self.unless_held_up(refreshed)?;
        self.dialogs.set_players(&self.player.others());
        for mail in self.player.collect_mail()? {
            match mail {
                Mail::Chat { from, text } => self
                    .dialogs
                    .post(format!("Player {} says: {text}", from + 1)),
                Mail::Won { by, race } => self.announce(by, race),
            }
        }
        self.read_state();
        Ok(())
    }

    /// Tells the player what is new in the snapshot.
    fn read_state(&mut self) {
        let state = self.player.snapshot.state;
        if let Some(winner) = state.winner() {
            self.announce(winner, state.race);
        }
        for item in self.news.update(state) {
            self.console.display.mention(&item);
        }
    }

    fn announce(&mut self, winner: usize, race: u16) {
        if self.announced_race.replace(race) != Some(race) {
            self.dialogs.post(format!("Player {} won!", winner + 1));
        }
    }

    fn unless_held_up<T>(&mut self, outcome: Result<T>) -> Result<Option<T>> {
        self.is_held_up = outcome.as_ref().is_err_and(|error| error.is::<HeldUp>());
        if self.is_held_up {
            Ok(None)
        } else {
            outcome.map(Some)
        }
    }

    fn press(&mut self, key: Key) -> Result<Option<Ending>> {
        match self.dialogs.press(
            key,
            &self.player.others(),
            self.console.display.room_for_text(),
        ) {
            Some(Action::Quit) => return Ok(Some(Ending::Quit)),
            // Waiting again for each key would put off a Q that is typed after them.
            Some(Action::Move(direction)) if !self.is_held_up => return self.walk(direction),
            Some(Action::StartAgain) if !self.is_held_up => self.start_again()?,
            Some(Action::Send(audience, text)) => self.chat(audience, text),
            _ => {}
        }
        Ok(None)
    }

    fn start_again(&mut self) -> Result<()> {
        let started = self.player.start_again();
        if self.unless_held_up(started)? == Some(true) {
            self.dialogs.dismiss();
            self.read_state();
        }
        Ok(())
    }

    fn walk(&mut self, direction: Direction) -> Result<Option<Ending>> {
        self.news.note_move();
        let step = self.player.step(direction);
        match self.unless_held_up(step)? {
            Some(Step::Escaped) => return Ok(Some(Ending::Won)),
            Some(Step::FoundGold) => self
                .dialogs
                .post("You found the real gold! Now escape over an edge."),
            Some(Step::FoundFoolsGold) => self.dialogs.post("Only fool's gold."),
            _ => {}
        }
        Ok(None)
    }

    fn chat(&mut self, audience: Audience, text: String) {
        let recipients = match audience {
            Audience::One(slot, serial) => vec![(slot, serial)],
            Audience::Everyone => self.player.others(),
        };
        if recipients.is_empty() {
            self.dialogs
                .post("Everyone else has left, so nobody got your message.");
        }
        let mail = Mail::Chat {
            from: self.player.slot,
            text,
        };
        for (slot, serial) in recipients {
            let reason = match self.player.send(slot, serial, &mail) {
                Ok(()) => continue,
                Err(Undelivered::Left) => "they have left",
                Err(Undelivered::QueueFull) => "their queue is full",
            };
            self.dialogs.post(format!(
                "Player {} missed your message: {reason}.",
                slot + 1
            ));
        }
    }
}
