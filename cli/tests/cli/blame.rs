//! The debugger's account of who wrote each cell and of each death, beside `battle --trace --values`.

use ferromars_asm::Language;
use ferromars_debugger::{Cursor, Debugger, Goal};
use ferromars_engine::{Contest, Place, Rounds, Seed, Settings};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn debugger(
    sources: [&str; 2],
    language: Language,
    settings: &Value,
    seed: u64,
    round: u32,
) -> Debugger {
    let settings: Settings = serde_json::from_value(settings.clone()).unwrap();
    let rules = settings.to_rules(language, None).unwrap();
    let contest = Contest::new(rules, Rounds::Usual, Seed::Native(seed), 2).unwrap();
    let players = sources.map(|source| contest.loader().assemble(source.as_bytes()).unwrap());
    Debugger::new(contest, players.into(), round).unwrap()
}

fn number(row: &Value, key: &str) -> u64 {
    row[key].as_u64().unwrap_or(0)
}

/// Each write in a trace, as its cell and its row, in the order in which they reach memory. A word that
/// is sent arrives as its RVM's next cycle begins.
fn writes_in(trace: &[Value]) -> Vec<(Place, usize)> {
    let mut writes = Vec::new();
    for (index, row) in trace.iter().enumerate() {
        let (cycle, here) = (number(row, "cycle"), number(row, "rvm") as usize);
        let wrote = row["wrote"].as_str().unwrap().split("; ");
        for (target, _) in wrote.filter_map(|it| it.strip_prefix('[')?.split_once(']')) {
            let (when, space, address) = match target.split_once(':') {
                None => ((cycle, here, 1), here, target),
                Some((space, address)) => {
                    let space: usize = space.parse().unwrap();
                    ((cycle + u64::from(space <= here), space, 0), space, address)
                }
            };
            writes.push((when, Place::new(space, address.parse().unwrap()), index));
        }
    }
    writes.sort_by_key(|&(when, ..)| when);
    writes
        .into_iter()
        .map(|(_, place, row)| (place, row))
        .collect()
}

/// Whether the process of a row is seen no more, or on the MARS, runs what ends it.
fn may_end(trace: &[Value], index: usize) -> bool {
    let row = &trace[index];
    match row.get("pid") {
        Some(pid) => trace[index + 1..].iter().all(|later| later["pid"] != *pid),
        None => ["DAT", "DIV", "MOD"].contains(&&row["instruction"].as_str().unwrap()[..3]),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(30),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_writer_and_every_death_is_the_trace_s(rvms in 0..4u32, picks: [usize; 2], seed: u64) {
        let (files, language, mut settings) = match rvms {
            0 => (ferromars_corpus::TINY, Language::Mars, json!({"core_size": 800})),
            1 => (ferromars_corpus::RVM, Language::Rvm, json!({"core_size": 600})),
            _ => (ferromars_corpus::RVM, Language::Rvm, json!({"core_size": 600, "rvms": rvms})),
        };
        settings["cycles"] = 1500.into();
        let mut files = picks.map(|pick| &files[pick % files.len()]);
        if rvms > 1 {
            files[0] = ferromars_corpus::find("rvm/worm.war").unwrap();
        }
        let flags = settings.as_object().unwrap().iter();
        let flags: String = flags.map(|(key, value)| format!(" --{} {value}", key.replace('_', "-"))).collect();
        let [a, b] = files.map(|file| file.path);
        let run = format!("battle {a} {b} --round 1 --seed {seed} --trace --values --format json{flags}");
        let printed = Sandbox::new().ok(&run);
        let trace: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let debugger = &mut debugger(files.map(|file| file.source), language, &settings, seed, 0);

        let mut writes = writes_in(&trace).into_iter();
        for (index, row) in trace.iter().enumerate() {
            debugger.seek(index as u64 + 1);
            let now = debugger.now();
            let mut written = now.just_written().to_vec();
            if rvms == 0 {
                written.sort();
                written.dedup();
            }
            let arrived: Vec<_> = writes.by_ref().take(written.len()).collect();
            for place in written {
                let &(_, writer) = arrived.iter().rfind(|(it, _)| *it == place).expect(&run);
                let write = now.cell(place).unwrap().written.unwrap();
                prop_assert_eq!((write.position as usize, write.seat.into()), (writer + 1, number(&trace[writer], "warrior")));
            }

            let death = now.last_death().filter(|death| death.position == now.position());
            if let Some(death) = death {
                let found = (death.seat as u64, death.place.space as u64, death.place.address.into(), death.cycle);
                prop_assert_eq!(found, ["warrior", "rvm", "address", "cycle"].map(|key| number(row, key)).into());
                prop_assert!(may_end(&trace, index));
            }
            let is_gone = |pid: &Value| now.all_processes().all(|(id, _)| *pid != id.number);
            let has_ended = row.get("pid").map_or(row["instruction"].as_str().unwrap().starts_with("DAT"), is_gone);
            prop_assert_eq!(death.is_some(), has_ended);
            for seat in 0..2 {
                prop_assert_eq!(now.defeat_of(seat).is_none(), now.stepper().is_alive(seat));
            }
        }
        prop_assert!(debugger.now().stepper().is_over());
        // Only what is still in a buffer never arrives.
        let buffers = debugger.now().stepper().as_rvm().map_or(&[][..], |game| game.rvms());
        prop_assert_eq!(writes.count(), buffers.iter().map(|rvm| rvm.buffered()).sum::<usize>());
    }
}

/// The end of a round in which the first program loses: the words for that, and the cell that is shown.
fn ending(sources: [&str; 2], settings: Value) -> (String, String) {
    let mut debugger = debugger(sources, Language::Rvm, &settings, 1, 0);
    debugger.seek(u64::MAX);
    let now = debugger.now();
    let mut cursor = Cursor::default();
    cursor.seat = 1;
    cursor.track(now);
    (
        debugger.explain(now.notable_death(1).unwrap()),
        now.stepper().disassemble(cursor.place),
    )
}

fn next_code(debugger: &Debugger) -> String {
    let stepper = debugger.now().stepper();
    stepper.disassemble(stepper.next_instruction().unwrap().1)
}

const SITTER: &str = "# name Sitter\nsit: j sit";

#[test]
fn a_process_that_can_never_run_does_not_hide_a_death() {
    let source = "li $3, 1\nopen $3\nrfrk $0\nhlt";
    let (words, cell) = ending([source, SITTER], json!({"rvms": 3}));
    assert!(
        words.starts_with("died in tick 4 ") && words.contains("it halted itself"),
        "{words}"
    );
    assert_eq!(cell, "hlt");
}

#[test]
fn a_player_who_loses_its_last_cell_dies_then_and_not_with_an_earlier_process() {
    let [hydra, roller] = ["rvm/hydra.war", "rvm/roller.war"]
        .map(|path| ferromars_corpus::find(path).unwrap().source);
    let mut debugger = debugger([hydra, roller], Language::Rvm, &json!({}), 1, 0);
    debugger.seek(u64::MAX);
    let defeat = debugger.now().notable_death(0).unwrap().clone();
    let words = debugger.explain(&defeat);
    assert!(
        words.starts_with("died in tick 14895 ") && words.contains("it lost its last cell"),
        "{words}"
    );
    let earlier = debugger.explain(debugger.now().last_death_of(defeat.seat).unwrap());
    assert!(
        earlier.starts_with("lost a process in tick 13587 "),
        "{earlier}"
    );

    debugger.seek(defeat.moment());
    debugger.seek_last_write(defeat.site());
    assert!(next_code(&debugger).starts_with("sw "));
}

#[test]
fn a_word_that_came_over_the_network_leads_to_its_rsw() {
    let [worm, mortar] =
        ["rvm/worm.war", "rvm/mortar.war"].map(|path| ferromars_corpus::find(path).unwrap().source);
    let mut debugger = debugger([worm, mortar], Language::Rvm, &json!({"rvms": 3}), 1, 0);
    debugger.run(&mut Goal::JumpTo(700), u64::MAX);
    assert_eq!(debugger.seek_last_replacement(Place::new(2, 38)), Some(0));
    assert!(next_code(&debugger).starts_with("rsw "));
}

#[test]
fn a_way_out_of_memory_is_blamed_on_the_instruction_that_took_it() {
    let (words, cell) = ending(["li $3, 30000\njr $3\nnop", SITTER], json!({}));
    assert!(
        words.contains("it left memory, which is 0 to 8191, after `jr $3` at "),
        "{words}"
    );
    assert_eq!(cell, "jr $3");

    let mut debugger = debugger(
        ["li $3, 30000\nfrk $3\nsit: j sit", SITTER],
        Language::Rvm,
        &json!({}),
        1,
        0,
    );
    debugger.seek(20);
    let site = debugger.now().last_death().unwrap().site();
    assert_eq!(debugger.now().stepper().disassemble(site), "frk $3");
}
