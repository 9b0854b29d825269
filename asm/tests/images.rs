//! Text to image to text, for both machines, and images that are not what they should be.

use ferromars_asm::mars::{Assembler, Instruction, Mode, Modifier, Opcode, Program, Rules};
use ferromars_asm::{Loader, Warrior, rvm};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn loader(rules: &str) -> Loader {
    Loader::Mars(Assembler::new(Rules::preset(rules).unwrap()))
}

fn warrior() -> impl Strategy<Value = Warrior> {
    let instruction = (
        select(Opcode::ALL),
        select(Modifier::ALL),
        select(Mode::ALL),
        select(Mode::ALL),
        0..8000u32,
        0..8000u32,
    )
        .prop_map(|(opcode, modifier, a_mode, b_mode, a, b)| Instruction {
            opcode,
            modifier,
            a_mode,
            b_mode,
            a,
            b,
        });
    let pin = prop::option::of(prop_oneof![any::<i64>(), Just(i64::MIN), Just(0)]);
    let text = || prop::collection::vec(any::<u8>(), 0..12);
    (
        prop::collection::vec(instruction, 0..6),
        prop_oneof![0..6u32, 0..8000u32],
        pin,
        text(),
        text(),
    )
        .prop_map(|(code, start, pin, name, author)| {
            Warrior::Mars(
                Program::new(8000, code, start)
                    .unwrap()
                    .with_pin(pin)
                    .named(&name, &author),
            )
        })
}

/// Words whose fields are often zero, as those of real instructions are.
fn word() -> impl Strategy<Value = rvm::Word> {
    let masks = [
        !0,
        0xfc00_003f,
        0x03ff_f83f,
        0x001f_ffff,
        0x03ff_003f,
        0x0000_f83f,
        0xfc1f_0000,
        0xffe1_ffff,
        0x03e0_003f,
    ];
    (any::<u32>(), select(masks.to_vec())).prop_map(|(bits, mask)| rvm::Word(bits & mask))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn redcode_round_trips(warrior in warrior()) {
        let text = warrior.to_source();
        let image = loader("94").assemble(&text).unwrap().warrior.to_image();
        prop_assert_eq!(&image, &warrior.to_image());
        let read = loader("94").read_image(&image).unwrap().warrior;
        prop_assert_eq!(read.to_source(), text);
        prop_assert_eq!(&loader("94").assemble(&read.to_labelled_source()).unwrap().warrior, &warrior);
        prop_assert_eq!(read, warrior);
    }

    #[test]
    fn any_words_round_trip(words in prop::collection::vec(word(), 0..20)) {
        let warrior = Warrior::Rvm(rvm::Program::new(words));
        let read = Loader::rvm().read_image(&warrior.to_image()).unwrap().warrior;
        prop_assert_eq!(&Loader::rvm().assemble(&read.to_labelled_source()).unwrap().warrior, &warrior);
        prop_assert_eq!(Loader::rvm().assemble(&read.to_source()).unwrap().warrior, warrior);
    }
}

/// `;name A`, `;author B`, `pin 7`, `mov.i $0, }1`, in format version 1.
const VERSION_1: &[u8] = b"\x89RCI\r\n\x01\0\x01\0\0\0A\x01\0\0\0B\x40\x1f\0\0\0\0\0\0\x01\x07\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\x01\0\0\xb9\x01\x6e\x53\x0d\x65";

#[test]
fn format_version_1_is_written_and_read() {
    let warrior = loader("94")
        .assemble(b";name A\n;author B\npin 7\nmov 0, }1")
        .unwrap()
        .warrior;
    assert_eq!(warrior.to_image(), VERSION_1);
    assert_eq!(loader("94").read_image(VERSION_1).unwrap().warrior, warrior);
}

#[test]
fn every_damage_is_noticed() {
    for at in 0..VERSION_1.len() {
        let mut flipped = VERSION_1.to_vec();
        flipped[at] ^= 4;
        for damaged in [&flipped, &VERSION_1[..at]] {
            assert!(
                Program::from_image(damaged)
                    .unwrap_err()
                    .to_string()
                    .contains("damaged"),
                "byte {at}"
            );
        }
    }
    assert!(
        Loader::rvm()
            .read_image(&[0; 7])
            .unwrap_err()
            .to_string()
            .contains("not a multiple of 4")
    );
}

#[test]
fn a_valid_checksum_does_not_excuse_bad_contents() {
    let error = |at: usize, byte: u8| {
        let mut image = VERSION_1[..VERSION_1.len() - 4].to_vec();
        image[at] = byte;
        image.extend(crc32fast::hash(&image).to_le_bytes());
        Program::from_image(&image).unwrap_err().to_string()
    };
    assert!(error(6, 2).contains("format version 2"));
    // A line feed in the name, a huge length, a field beyond the core, and no opcode.
    for (at, byte) in [(12, b'\n'), (38, 0xff), (41, 0xff), (46, 0xff)] {
        assert!(
            error(at, byte).contains("a value that no program has"),
            "byte {at}"
        );
    }
}

#[test]
fn an_image_is_held_to_the_rules() {
    let error = loader("tiny")
        .read_image(VERSION_1)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("core size of 8000, not 800") && error.contains("--rules 94"),
        "{error}"
    );
    assert!(loader("88").read_image(VERSION_1).is_err());
    let old_style = loader("88")
        .assemble(b"dat #1\ngo mov <-1, @2\nend go")
        .unwrap()
        .warrior;
    assert_eq!(
        loader("88")
            .assemble(&old_style.to_source())
            .unwrap()
            .warrior,
        old_style
    );
}
