//! Each DCoreWars program does what its comment says.

use std::collections::BTreeSet;

use ferromars_asm::{Loader, Warrior};
use ferromars_corpus as corpus;
use ferromars_engine::rvm::{DCoreWars, Event, Game, Reason, RulesBuilder};

/// The name of a corpus program, or a source.
fn load(name: &str) -> Warrior {
    let source = corpus::find(&format!("rvm/{name}.war")).map_or(name, |file| file.source);
    Loader::rvm().assemble(source.as_bytes()).unwrap().warrior
}

/// What the first player did in one game.
struct Record {
    end: Game,
    written: Vec<u32>,
    executed: BTreeSet<u32>,
    own: std::ops::Range<u32>,
}

fn play(names: &[&str], rvms: Option<u32>) -> Record {
    let rules = RulesBuilder {
        rvms,
        ..RulesBuilder::default()
    };
    let warriors: Vec<_> = names.iter().map(|name| load(name)).collect();
    let machine = DCoreWars::new(rules.build().unwrap(), 1).unwrap();
    let mut end = machine
        .game(&warriors.iter().collect::<Vec<_>>(), 0)
        .unwrap();
    let mut written = Vec::new();
    let mut executed = BTreeSet::new();
    end.finish(&mut |event| match event {
        Event::Wrote {
            seat: 0, address, ..
        } => written.push(address),
        Event::Executed {
            seat: 0, address, ..
        } => _ = executed.insert(address),
        _ => {}
    });
    let start = end.starts()[0].1;
    assert!(end.is_alive(0), "{} dies", names[0]);
    Record {
        end,
        written,
        executed,
        own: start..start + warriors[0].length() as u32,
    }
}

const LOOPER: &str = "nop\nnop\nnop\nnop\nj -5";

#[test]
fn all_are_listed_named_and_free_of_warnings() {
    assert_eq!(
        std::fs::read_dir("warriors/rvm").unwrap().count(),
        corpus::RVM.len()
    );
    for file in corpus::RVM {
        let assembly = Loader::rvm().assemble(file.source.as_bytes()).unwrap();
        assert_eq!(
            (assembly.warnings, assembly.warrior.author()),
            (vec![], &b"ferromars"[..]),
            "{}",
            file.path
        );
    }
}

/// They are a benchmark, so an edit must never change a word.
#[test]
fn their_words_are_those_that_were_released() {
    let mut starts = Vec::new();
    for file in corpus::RVM {
        let digest = Loader::rvm()
            .assemble(file.source.as_bytes())
            .unwrap()
            .warrior
            .digest();
        starts.push(u32::from_be_bytes(*digest.first_chunk().unwrap()));
    }
    assert_eq!(
        starts,
        [
            0xd490_6bdd,
            0xc449_2a96,
            0xa0a8_4be6,
            0x4964_e6aa,
            0x4738_e094,
            0xcec6_16dc,
            0x0672_1802,
            0x2f39_f818,
            0x6d7e_aad1,
        ]
    );
}

#[test]
fn bombers_and_the_painter_take_all_but_themselves() {
    for (name, stride, least) in [
        ("mortar", Some(4), 8192),
        ("roller", Some(1), 8186),
        ("shrapnel", None, 6000),
    ] {
        let alone = play(&[name], None);
        assert!(
            alone.end.score(0) >= least
                && !alone
                    .written
                    .iter()
                    .any(|address| alone.own.contains(address)),
            "{name}"
        );
        assert_eq!(
            stride.is_some(),
            alone.written[..100]
                .windows(2)
                .all(|pair| Some(pair[1].wrapping_sub(pair[0])) == stride)
        );
        assert_eq!(
            play(&[name, LOOPER], None).end.ending().reason,
            Reason::LastAlive
        );
    }
}

#[test]
fn the_scanner_writes_only_on_its_enemy() {
    assert!(play(&["radar"], None).written.is_empty());
    let hunt = play(&["radar", LOOPER], None);
    let enemy = hunt.end.starts()[1].1;
    assert!(
        !hunt.end.is_alive(1)
            && hunt
                .written
                .iter()
                .all(|address| (enemy..enemy + 5).contains(address))
    );
}

#[test]
fn the_copiers_run_their_copies() {
    let nomad = play(&["nomad"], None);
    let spore = play(&["spore"], None);
    assert!(nomad.executed.len() > 5000 && nomad.end.rvms()[0].process_count(0) == 1);
    assert!(spore.executed.len() > 2000 && spore.end.rvms()[0].process_count(0) > 100);
}

#[test]
fn the_forker_keeps_a_process_on_each_head() {
    let hydra = play(&["hydra"], None);
    let heads = hydra.end.rvms()[0]
        .processes(0)
        .filter(|process| hydra.written.contains(&process.pc));
    assert!(hydra.written.len() > 100 && heads.count() + 1 >= hydra.written.len());
}

#[test]
fn the_accountant_stays_just_ahead() {
    let end = play(&["tally", &format!("j -1{}", "\nnop".repeat(60))], None).end;
    assert_eq!(
        (end.score(0), end.score(1), end.ending().reason),
        (62, 61, Reason::MostCells)
    );
}

#[test]
fn the_worm_takes_over_every_rvm() {
    let end = play(&["worm"], Some(5)).end;
    assert!(
        end.rvms()
            .iter()
            .all(|rvm| rvm.process_count(0) > 0 && rvm.score(0) > 3000)
    );
    assert!(play(&["worm"], None).end.score(0) > 6000);
}
