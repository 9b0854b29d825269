//! The primitives, between real processes. It has no harness, since only one thread may fork.

fn main() {
    #[cfg(target_os = "linux")]
    linux::run();
}

#[cfg(target_os = "linux")]
mod linux {
    use std::io::ErrorKind;
    use std::os::fd::AsFd;
    use std::os::unix::process::ExitStatusExt;
    use std::time::Duration;

    use ferromars_ipc_games::sys::*;
    use ferromars_testkit::state_of;

    const TESTS: [(&str, fn()); 6] = [
        ("children_are_reaped", children_are_reaped),
        (
            "a_semaphore_outlives_its_holder",
            a_semaphore_outlives_its_holder,
        ),
        (
            "memory_is_shared_and_claims_die",
            memory_is_shared_and_claims_die,
        ),
        (
            "a_queue_fills_and_is_unlinked",
            a_queue_fills_and_is_unlinked,
        ),
        ("signals_are_read", signals_are_read),
        // Last, since a thread takes a moment to vanish.
        ("threads_may_not_fork", threads_may_not_fork),
    ];

    pub fn run() {
        let has = |flag: &str| std::env::args().any(|argument| argument == flag);
        for (name, test) in TESTS
            .into_iter()
            .filter(|(name, _)| !has("--ignored") && (!has("--exact") || has(name)))
        {
            if has("--list") {
                println!("{name}: test");
            } else {
                test();
                println!("test {name} ... ok");
            }
        }
    }

    fn name() -> String {
        format!("/ferromars-test-{}", std::process::id())
    }

    /// A child that has run `prepare`, and keeps what that gave until it is killed.
    fn holding<T>(prepare: impl FnOnce() -> T) -> Child {
        let (mut ready, mut is_ready) = pipe::<u8>().unwrap();
        let child = Child::fork(move || {
            let _held = prepare();
            ready.send(1).unwrap();
            poll(&[], None).unwrap();
            0
        });
        assert_eq!(is_ready.receive().unwrap(), Some(1));
        child.unwrap()
    }

    fn children_are_reaped() {
        assert_eq!(Child::fork(|| 7).unwrap().wait().unwrap().code(), Some(7));
        let pid = holding(|| ()).pid();
        assert_eq!(state_of(pid), None);
        assert!(Process::open(0).is_err());
    }

    fn threads_may_not_fork() {
        assert!(
            std::thread::spawn(|| Child::fork(|| 0).is_err())
                .join()
                .unwrap()
        );
    }

    fn a_semaphore_outlives_its_holder() {
        let semaphore = Semaphore::create().unwrap();
        let holder = holding(|| semaphore.lock(Duration::ZERO).unwrap());
        assert!(semaphore.lock(Duration::from_millis(10)).unwrap().is_none());
        assert_eq!(semaphore.holder().unwrap(), Some(holder.pid()));
        drop(holder);
        assert!(semaphore.lock(Duration::ZERO).unwrap().is_some());
        let id = semaphore.id();
        assert!(Semaphore::open(id).is_ok());
        drop(semaphore);
        assert!(Semaphore::open(id).is_err());
    }

    fn memory_is_shared_and_claims_die() {
        let name = name();
        let segment = Segment::open_or_create(&name).unwrap();
        segment.reset(64).unwrap();
        let holder = holding(|| {
            let own = Segment::open(&name).unwrap();
            own.map().unwrap().write(60, &77u32);
            own.claim(3).unwrap();
            (own.lock(Duration::ZERO).unwrap(), own)
        });
        segment.unlink().unwrap();
        let observe = || {
            (
                segment.is_claimed(3).unwrap(),
                segment.lock(Duration::ZERO).unwrap().is_none(),
            )
        };
        assert_eq!(
            (segment.map().unwrap().read::<u32>(60), observe()),
            (77, (true, true))
        );
        drop(holder);
        assert_eq!(
            (segment.is_unlinked().unwrap(), observe()),
            (true, (false, false))
        );
    }

    fn a_queue_fills_and_is_unlinked() {
        let mailbox = Mailbox::create(&name()).unwrap();
        let slot = MailSlot::open(&name()).unwrap();
        (0..10).for_each(|index| slot.send(&[index]).unwrap());
        assert_eq!(slot.send(b"x").unwrap_err().kind(), ErrorKind::WouldBlock);
        assert_eq!(mailbox.receive(&mut [0; _]).unwrap(), Some(&[0][..]));
        drop(mailbox);
        assert_eq!(
            MailSlot::open(&name()).unwrap_err().kind(),
            ErrorKind::NotFound
        );
    }

    fn signals_are_read() {
        let signals = Signals::block([Signal::SIGUSR1]).unwrap();
        Process::open(std::process::id())
            .unwrap()
            .signal(Signal::SIGUSR1)
            .unwrap();
        assert_eq!(
            [signals.take().unwrap(), signals.take().unwrap()],
            [Some(Signal::SIGUSR1), None]
        );
        let child = holding(|| ());
        let process = Process::open(child.pid()).unwrap();
        process.signal(Signal::SIGTERM).unwrap();
        assert_eq!(
            poll(&[Wait::Readable(process.as_fd())], None).unwrap(),
            [true]
        );
        assert_eq!(child.wait().unwrap().signal(), Some(Signal::SIGTERM as i32));
    }
}
