//! Each IPC primitive beside the bare libc calls that it wraps.
//!
//! Criterion times them one after the other. A busy machine drifts by more than they differ, so
//! each pair is also timed in turns, and the ratio printed.

#[cfg(target_os = "linux")]
mod bare;
#[cfg(target_os = "linux")]
mod wrapped;

/// One repeatable operation, with whatever it keeps alive.
#[cfg(target_os = "linux")]
type Operation = Box<dyn FnMut()>;

#[cfg(target_os = "linux")]
fn main() {
    use std::time::{Duration, Instant};

    type Prepare = fn() -> Operation;
    let pairs: [(&str, Prepare, Prepare); 6] = [
        ("fork and reap", wrapped::fork, bare::fork),
        ("pipe round trip", wrapped::pipe, bare::pipe),
        (
            "semaphore free",
            || wrapped::semaphore(false),
            || bare::semaphore(false),
        ),
        (
            "semaphore contended",
            || wrapped::semaphore(true),
            || bare::semaphore(true),
        ),
        ("queue round trip", wrapped::queue, bare::queue),
        ("move to wake-up", wrapped::wake_up, bare::wake_up),
    ];
    let quick = criterion::Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    let mut criterion = quick.configure_from_args();
    for (name, wrapped, bare) in pairs {
        let mut was_chosen = false;
        for (side, prepare) in [("wrapped", wrapped), ("libc", bare)] {
            let mut operation = None;
            criterion.bench_function(&format!("{name}/{side}"), |bencher| {
                bencher.iter(operation.get_or_insert_with(prepare))
            });
            was_chosen |= operation.is_some();
        }
        let time = |prepare: Prepare| {
            let mut operation = prepare();
            for _ in 0..20 {
                operation();
            }
            let start = Instant::now();
            let mut count = 0.0;
            while start.elapsed() < Duration::from_millis(20) {
                for _ in 0..10 {
                    operation();
                }
                count += 10.0;
            }
            start.elapsed().as_secs_f64() / count
        };
        if was_chosen {
            let mut turns: Vec<_> = (0..101).map(|_| (time(wrapped), time(bare))).collect();
            turns.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
            let (wrapped, bare) = turns[turns.len() / 2];
            println!(
                "{name}, in turns: {:.2} µs, {:.3} of libc's time\n",
                wrapped * 1e6,
                wrapped / bare
            );
        }
    }
    criterion.final_summary();
}

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("the IPC benchmarks need Linux");
}
