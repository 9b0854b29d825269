#![no_main]

use ferromars_asm::Warrior;
use ferromars_asm::mars::{Instruction, Mode, Modifier, Opcode, Program};
use ferromars_engine::Recording;
use ferromars_engine::mars::{Mars, Placement, Rules, RulesBuilder};
use ferromars_engine::{Arena, Contest, Engine};

const LENGTH: usize = 6;

fn warrior(bytes: &[u8], size: u32) -> Warrior {
    let field = |byte: u8| i32::from(byte as i8).rem_euclid(size as i32) as u32;
    let instruction = |&[opcode, modes, a, b]: &[u8; 4]| Instruction {
        opcode: Opcode::ALL[usize::from(opcode) % 19],
        modifier: Modifier::ALL[usize::from(opcode / 19) % 7],
        a_mode: Mode::ALL[usize::from(modes % 8)],
        b_mode: Mode::ALL[usize::from(modes / 8 % 8)],
        a: field(a),
        b: field(b),
    };
    let program = Program::new(
        size,
        bytes.as_chunks().0.iter().map(instruction).collect(),
        0,
    )
    .unwrap();
    Warrior::Mars(
        program.with_pin(
            bytes
                .get(1)
                .filter(|&&modes| modes >= 128)
                .map(|&modes| (modes / 64 % 2).into()),
        ),
    )
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&[size, cycles, processes, seed, limits], code)) = bytes.split_first_chunk() else {
        return;
    };
    let mut rules = RulesBuilder::default();
    // Native code is made differently from 500 cells up, and past 21,845. Cells widen past 65,535.
    let smallest = [24, 24, 400, 7900, 21_720, 65_400][usize::from(seed) % 6];
    let size = smallest + u32::from(size);
    rules.core_size = Some(size);
    rules.length = Some(LENGTH as u32);
    rules.cycles = Some(1 + 5 * u64::from(cycles));
    rules.processes = Some(1 + u32::from(processes));
    let mut parts = 2 + u32::from(limits % 32)..;
    let limit = size
        / parts
            .find(|parts| size % parts == 0 || *parts > size)
            .unwrap()
            .min(size);
    rules.read_limit = (limits & 0xa0 == 0xa0).then_some(limit);
    rules.write_limit = (limits & 0xc0 == 0xc0).then_some(limit);
    let rules = rules.build(Rules::default()).unwrap();
    let warriors: Vec<_> = code
        .chunks(4 * LENGTH)
        .take(4)
        .map(|bytes| warrior(bytes, rules.core_size))
        .collect();
    let warriors: Vec<_> = warriors.iter().collect();
    let recording = Recording {
        counts_activity: limits & 3 == 3,
        plays_on: limits & 12 == 12,
    };
    let play = |engine| {
        let mars = Mars::new(rules, Placement::Shuffled(seed.into())).unwrap();
        let mars = mars.with_engine(engine);
        let contest = Contest::on(Arena::Mars(mars), 4);
        let schedule = contest.schedule();
        let records = schedule.records(&warriors, recording);
        (schedule.battle(&warriors), records)
    };
    let stepping = play(Engine::Stepping);
    for engine in [Engine::Table, Engine::Threaded, Engine::Native] {
        assert_eq!(play(engine), stepping, "{engine:?}");
    }
});
