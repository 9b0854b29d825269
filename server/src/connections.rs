//! Accepting connections, and bounding how many there are and how long each may take.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};

const MOST_CONNECTIONS: usize = 512;
/// How long a client may take to send a request's head, and again its body, or may stay idle.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// After this a connection takes no more requests, and after as long again it is cut, so that a client
/// cannot keep one by reading slowly.
const LIFETIME: Duration = Duration::from_secs(60);

/// What a client that there is no room for is told.
const BUSY: &str = "HTTP/1.1 503 Service Unavailable\r\nRetry-After: 10\r\nConnection: close\r\n\
    Content-Type: application/json\r\n\r\n{\"error\":{\"code\":\"unavailable\",\"message\":\
    \"the server is busy; try again in 10s\",\"retry_after\":10,\"diagnostics\":[]}}\n";

pub async fn serve(listener: std::net::TcpListener, router: Router) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
    loop {
        // This fails for want of descriptors or memory, or if the client has left. All of those pass.
        let Ok((stream, _)) = listener.accept().await else {
            sleep(Duration::from_millis(50)).await;
            continue;
        };
        let Ok(place) = places.clone().try_acquire_owned() else {
            _ = stream.into_std().map(turn_away);
            continue;
        };
        let router = router.clone();
        tokio::spawn(async move {
            converse(stream, router).await;
            drop(place);
        });
    }
}

fn turn_away(mut stream: std::net::TcpStream) {
    use std::io::{Read, Write};
    // Closing a connection that has unread bytes would reset it, and the reply could be lost.
    _ = stream.read(&mut [0; 4096]);
    _ = stream.write_all(BUSY.as_bytes());
}

async fn converse(stream: TcpStream, router: Router) {
    _ = stream.set_nodelay(true);
    let mut builder = http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(PATIENCE)
        .max_buf_size(64 << 10);
    let connection =
        builder.serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    let mut connection = std::pin::pin!(connection);
    if timeout(LIFETIME, connection.as_mut()).await.is_err() {
        connection.as_mut().graceful_shutdown();
        _ = timeout(LIFETIME, connection).await;
    }
}
