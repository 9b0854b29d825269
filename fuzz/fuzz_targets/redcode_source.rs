#![no_main]

use ferromars_fuzz::{check, redcode};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(&redcode(), redcode().assemble(bytes)));
