#![no_main]

use ferromars_asm::Loader;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| ferromars_fuzz::check(
    &Loader::rvm(),
    Loader::rvm().assemble(bytes)
));
