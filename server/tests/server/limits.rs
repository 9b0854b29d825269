//! What keeps one client from using the server up.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::harness::{Hills, eventually, warrior};

fn reply(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    // A reset ends a connection too.
    _ = stream.read_to_end(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

#[test]
fn slow_clients_are_cut_off_and_too_many_are_told_to_come_back() {
    let hills = Hills::new(&["nano"]);
    let server = hills.serve("nano");
    let start = |request: &str| {
        let mut stream = TcpStream::connect(&server.client.address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    };
    let no_body = start("POST /api/challenges HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\njmp");
    let half_heads: Vec<_> = (1..512).map(|_| start("GET / HT")).collect();
    let busy = reply(start(""));
    assert!(
        busy.starts_with("HTTP/1.1 503") && busy.contains("Retry-After: 10"),
        "{busy}"
    );

    assert!(reply(no_body).starts_with("HTTP/1.1 408"));
    assert!(
        half_heads
            .into_iter()
            .map(reply)
            .all(|text| !text.contains("200"))
    );
    eventually(|| {
        server
            .client
            .attempt("GET", "/", b"")
            .ok()
            .filter(|it| it.status == 200)
    });
}

#[test]
fn bodies_registrations_and_refusals_are_bounded() {
    let hills = Hills::new(&["nano"]);
    let token = hills.invite("North");
    let server = hills.serve("nano --open-registration --registrations-per-hour 2");
    let north = server.client.of(&token);

    north
        .enter("", vec![b' '; (256 << 10) + 1])
        .fails(413, "too_large");
    let mut stream = TcpStream::connect(&north.address).unwrap();
    write!(
        stream,
        "POST /api/players HTTP/1.1\r\nHost: x\r\nContent-Length: 9999999999\r\n\r\n"
    )
    .unwrap();
    assert!(reply(stream).contains("too_large"));

    assert_eq!(
        ["A", "B"].map(|name| north.register(name).status),
        [201, 201]
    );
    assert!(north.register("C").fails(429, "too_soon")["retry_after"].as_u64() > Some(3000));

    for _ in 0..20 {
        north.enter("", "nonsense").fails(422, "bad_source");
    }
    north.enter("", "nonsense").fails(429, "too_soon");
}

#[test]
fn costly_sources_hold_up_no_other_player() {
    const COSTLY: &str = "for 60000\nfor 60000\nrof\nrof\njmp 0";
    const SENT: usize = 16;
    let hills = Hills::new(&["nano"]);
    let tokens = ["North", "South"].map(|name| hills.invite(name));
    let server = hills.serve("nano");
    let [north, south] = tokens.map(|token| server.client.of(&token));

    let answered = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..SENT {
            scope.spawn(|| {
                north.enter("", COSTLY).fails(422, "bad_source");
                answered.fetch_add(1, Ordering::SeqCst);
            });
        }
        eventually(|| (answered.load(Ordering::SeqCst) > 0).then_some(()));
        assert_eq!(south.enter("", warrior(1)).status, 202);
        // In one line for all, South would have come after the last of them.
        assert!(answered.load(Ordering::SeqCst) < SENT - 4);
    });
}
