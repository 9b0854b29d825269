#![no_main]

use ferromars_ipc_games::goldchase::map::Map;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(Map { gold, walls }) = Map::parse(bytes) {
        assert_eq!(walls.squares.len(), walls.columns * walls.rows());
        assert!(gold > 0 && walls.empty_squares().len() >= gold + 5);
    }
});
