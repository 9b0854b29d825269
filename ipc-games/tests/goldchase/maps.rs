//! Map files, good and bad.

use ferromars_ipc_games::goldchase::map::Map;
use ferromars_ipc_games::sys::Segment;

use crate::game::{Game, ROOM};

#[test]
fn a_bad_map_is_refused_by_line_before_anything_is_made() {
    let wide = format!("1\n{}", " ".repeat(501));
    let tall = format!("1\n{}", " \n".repeat(501));
    for (map, expected) in [
        ("", "line 1: expected the number"),
        ("0\n       ", "line 1: expected the number"),
        ("***\n", "line 1: expected the number"),
        ("1", "line 2: expected the first row"),
        (
            "1\n*      *\n*     *",
            "line 3: this row has 7 squares, but the first has 8",
        ),
        (
            "1\n*  x   *",
            "line 2: column 4: expected `*` or a space, found 'x'",
        ),
        (
            "3\n*       *",
            "line 1: 3 gold and 5 players do not fit on 7",
        ),
        (
            "1\n********\n*      *\n********",
            "lines 2 to 4: there is no exit",
        ),
        (
            "1\n       *\n********\n** *****",
            "line 4: column 3: this floor is cut off",
        ),
        (&wide, "line 2: a map has at most 500 columns"),
        (&tall, "line 502: a map has at most 500 rows"),
    ] {
        let game = Game::new(map);
        let output = game.run("map.txt");
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && error.contains(&format!("map.txt: {expected}")),
            "{error}"
        );
        assert!(Segment::open(&game.name.segment()).is_err());
    }
    assert!(
        String::from_utf8(Game::new("").run("/dev/zero").stderr)
            .unwrap()
            .contains("larger than the limit")
    );
    assert!(
        "../x"
            .parse::<ferromars_ipc_games::goldchase::lobby::GameName>()
            .is_err()
    );
}

#[test]
fn a_map_is_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = format!("\u{feff}{ROOM}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin1: Vec<u8> = ROOM
        .bytes()
        .map(|byte| if byte == b' ' { 0xa0 } else { byte })
        .collect();
    let texts = [
        ROOM.replace('\n', "\r\n"),
        ROOM.replace('\n', "\r"),
        ROOM.replace("*       ", "*\t"),
        ROOM.replace(' ', "\u{a0}"),
        format!("\u{feff}0{ROOM}\n\x1a"),
        ROOM.trim_end().into(),
        format!("{ROOM}   \n\n \n"),
    ];
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16, latin1])
    {
        assert_eq!(
            Map::parse(&bytes).unwrap(),
            Map::parse(ROOM.as_bytes()).unwrap()
        );
    }
}
