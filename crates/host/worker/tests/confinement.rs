//! The test binary runs itself again as the confined process, since confinement cannot be undone.

use montane_worker::CappedAllocator;

#[global_allocator]
static ALLOCATOR: CappedAllocator = CappedAllocator;

#[test]
fn the_allocator_refuses_what_passes_the_cap() {
    CappedAllocator::set_cap(4 << 20);
    let first = vec![1_u8; 3 << 20];
    let mut second = Vec::<u8>::new();
    assert!(second.try_reserve_exact(2 << 20).is_err());
    drop(std::hint::black_box(first));
    assert!(second.try_reserve_exact(2 << 20).is_ok());
}

#[cfg(target_os = "linux")]
#[test]
fn a_locked_down_process_has_threads_but_no_files_sockets_or_processes() {
    use std::os::unix::net::UnixDatagram;
    use std::process::Command;

    const NAME: &str = "a_locked_down_process_has_threads_but_no_files_sockets_or_processes";
    let this = std::env::current_exe().unwrap();
    let scratch = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("confinement");
    let attempts = || {
        [
            std::fs::File::open(&this).is_ok(),
            std::fs::File::create(&scratch).is_ok(),
            UnixDatagram::unbound().is_ok(),
            Command::new(&this).arg("--list").output().is_ok(),
        ]
    };
    if std::env::var_os("CONFINED").is_some() {
        montane_worker::lock_down().unwrap();
        assert_eq!(attempts(), [false; 4]);
        assert_eq!(std::thread::scope(|scope| scope.spawn(attempts).join().unwrap()), [false; 4]);
        return;
    }
    assert_eq!(attempts(), [true; 4]);
    let confined = Command::new(&this).args(["--exact", NAME]).env("CONFINED", "1").output().unwrap();
    let report = String::from_utf8_lossy(&confined.stdout);
    assert!(confined.status.success() && report.contains("1 passed"), "{report}");
}
