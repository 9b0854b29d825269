//! Why an RVM's process halted, in more detail than the machine itself keeps.

use std::collections::BTreeMap;

use ferromars_asm::Warrior;
use ferromars_asm::rvm::{Operation, Word};
use ferromars_engine::rvm::{Event, Game, Halt, Process};
use ferromars_engine::{Contest, Place, Rules, Stepper};

/// The mistake that halted a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// It ran this network instruction in a uniprocessor game.
    NoNetwork(Operation),
    /// It ran this word, which is no instruction.
    NoInstruction(Word),
    /// This instruction needed a connection, or for `open`, needed none.
    Socket(Operation, Option<SocketUse>),
    /// This instruction used this address, outside memory.
    Address(Operation, u32),
    /// It made the system call with this number: Halt, or one that does not exist.
    SystemCall(u32),
}

/// The last thing that a process did to its socket, and the tick in which it did so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SocketUse {
    /// It connected it.
    Opened(u64),
    /// It asked for the RVM with this number, and there is none.
    Failed(u64, u32),
    /// It emptied it.
    Closed(u64),
}

/// An instruction that a process has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Turn {
    /// Where it was.
    pub place: Place,
    /// What it was.
    pub word: Word,
}

/// What a process is about to do.
pub(crate) struct Intent {
    pub space: usize,
    pub seat: usize,
    pub process: Process,
    pub word: Word,
}

impl Intent {
    /// Those of the next step, or of an extra cycle of one RVM. A process outside memory has none.
    pub fn all(game: &Game, extra_cycle: Option<usize>) -> Vec<Self> {
        let mut turns = Vec::new();
        match extra_cycle {
            None => turns.extend(game.next_process()),
            Some(space) => {
                for seat in 0..game.starts().len() {
                    let next = game
                        .rvms()
                        .get(space)
                        .and_then(|rvm| rvm.processes(seat).next());
                    turns.extend(next.map(|process| (space, seat, process)));
                }
            }
        }
        let intent = |(space, seat, process): (usize, usize, &Process)| {
            let word = game.rvms()[space].memory().get(process.pc as usize)?.word;
            let process = process.clone();
            Some(Self {
                space,
                seat,
                process,
                word,
            })
        };
        turns.into_iter().filter_map(intent).collect()
    }

    /// Its process, as that is in a `game` in which it has since had its turn.
    pub fn process_in<'a>(&self, game: &'a Game) -> Option<&'a Process> {
        let mut processes = game.rvms()[self.space].processes(self.seat);
        processes.find(|process| process.pid == self.process.pid)
    }

    /// The address of its `lw` or `sw`.
    pub fn address(&self) -> u32 {
        self.process.registers[self.word.rs()].wrapping_add_signed(self.word.signed())
    }
}

/// What each living process has lately done, by its ID.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pasts(BTreeMap<u32, Past>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Past {
    instruction: Option<Word>,
    /// That instruction, or else the fork that started the process outside memory.
    turn: Option<Turn>,
    socket: Option<SocketUse>,
}

impl Pasts {
    pub fn last_instruction(&self, pid: u32) -> Option<Word> {
        self.0.get(&pid)?.instruction
    }

    pub fn last_turn(&self, pid: u32) -> Option<Turn> {
        self.0.get(&pid)?.turn
    }

    /// If a `turn` has forked a process outside memory, that is all the past that it will have.
    fn note_stray_child(&mut self, intent: &Intent, turn: Turn, game: &Game) -> Option<()> {
        let space = match intent.word.operation()? {
            Operation::Frk => intent.space,
            Operation::Rfrk => intent.process.socket?,
            _ => return None,
        };
        let rvm = &game.rvms()[space];
        let start = intent.process.registers[intent.word.rt()];
        (start >= rvm.hardware().memory).then_some(())?;
        for child in rvm.processes(intent.seat).filter(|it| it.pc == start) {
            self.0
                .entry(child.pid)
                .or_default()
                .turn
                .get_or_insert(turn);
        }
        Some(())
    }

    /// Notes a turn that its process survived, given the `game` after it.
    pub fn note_turn(&mut self, intent: &Intent, tick: u64, game: &Game) {
        let turn = Turn {
            place: Place::new(intent.space, intent.process.pc),
            word: intent.word,
        };
        self.note_stray_child(intent, turn, game);
        let past = self.0.entry(intent.process.pid).or_default();
        past.turn = Some(turn);
        past.instruction = Some(intent.word);
        let wanted = intent.process.registers[intent.word.rt()];
        let is_connected = || {
            intent
                .process_in(game)
                .is_some_and(|after| after.socket.is_some())
        };
        past.socket = match intent.word.operation() {
            Some(Operation::Open) if is_connected() => Some(SocketUse::Opened(tick)),
            Some(Operation::Open) => Some(SocketUse::Failed(tick, wanted)),
            Some(Operation::Close) => Some(SocketUse::Closed(tick)),
            _ => past.socket,
        };
    }

    /// Forgets a process that has halted, and gives its mistake if it made one.
    pub fn note_halt(&mut self, intent: &Intent, cause: Halt) -> Option<Mistake> {
        let past = self.0.remove(&intent.process.pid).unwrap_or_default();
        Some(match (cause, intent.word.operation()) {
            (Halt::IllegalInstruction, None) => Mistake::NoInstruction(intent.word),
            (Halt::IllegalInstruction, Some(operation)) => Mistake::NoNetwork(operation),
            (Halt::BadSocket, Some(operation)) => Mistake::Socket(operation, past.socket),
            (Halt::OutOfRange, Some(operation)) => Mistake::Address(operation, intent.address()),
            (Halt::BadSystemCall | Halt::Voluntary, Some(Operation::Syscall)) => {
                Mistake::SystemCall(intent.process.registers[1])
            }
            _ => return None,
        })
    }

    /// Forgets a process that has left memory, and gives the turn by which it did.
    pub fn forget(&mut self, pid: u32) -> Option<Turn> {
        self.0.remove(&pid)?.turn
    }
}

/// By seat, a network instruction of its own that halts a warrior for want of a network.
///
/// Having one proves nothing, since a program may first ask for the network's size. So this plays the
/// first rounds of the match, for a bounded number of steps, if any program has one.
pub fn missed_networks(contest: &Contest, warriors: &[&Warrior]) -> BTreeMap<usize, Operation> {
    const MOST_ROUNDS: u32 = 4;
    const MOST_STEPS: u64 = 100_000;
    let mut found = BTreeMap::new();
    let may_need_one = |warrior: &&Warrior| {
        words_of(warrior)
            .iter()
            .any(|&word| network_operation(word).is_some())
    };
    let is_uniprocessor = matches!(contest.rules(), Rules::Rvm(rules) if !rules.distributed);
    if !is_uniprocessor || !warriors.iter().any(may_need_one) {
        return found;
    }
    for round in 0..contest.rounds().min(MOST_ROUNDS) {
        let Ok(Stepper::Rvm(mut game)) = contest.stepper(warriors, round) else {
            continue;
        };
        let mut fetched = None;
        while !game.is_over() && game.steps() < MOST_STEPS {
            game.step(&mut |event| match event {
                Event::Executed { word, .. } => fetched = word,
                Event::Halted {
                    seat,
                    cause: Halt::IllegalInstruction,
                    ..
                } if !found.contains_key(&seat) => {
                    let own = fetched.filter(|&word| words_of(warriors[seat]).contains(&word));
                    found.extend(
                        own.and_then(network_operation)
                            .map(|operation| (seat, operation)),
                    );
                }
                _ => {}
            });
        }
    }
    found
}

fn network_operation(word: Word) -> Option<Operation> {
    word.operation()
        .filter(|operation| operation.needs_network())
}

/// None, if it is Redcode.
pub(crate) fn words_of(warrior: &Warrior) -> &[Word] {
    match warrior {
        Warrior::Rvm(program) => program.words(),
        Warrior::Mars(_) => &[],
    }
}
