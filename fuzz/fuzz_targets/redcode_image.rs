#![no_main]

use ferromars_fuzz::{check, redcode};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    check(&redcode(), redcode().read_image(bytes));
    // A fuzzer cannot guess a checksum, so the same bytes are also tried with a true one.
    let sealed = [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat();
    check(&redcode(), redcode().read_image(&sealed));
});
