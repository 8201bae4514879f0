//! Whatever a job does, its caller goes on, and the next job runs.
//!
//! The test harness cannot run this: at its end it takes the panic hook, in which a stopped thread sleeps for ever.

use montane_types::MontyException;
use montane_worker::CappedAllocator;
use montane_worker::sidecar::{Sidecar, Stop, checkpoint};
use std::hint::black_box;

#[global_allocator]
static ALLOCATOR: CappedAllocator = CappedAllocator;

const MEMORY: usize = 4 << 20;

fn count(sidecar: &mut Sidecar<u32>) -> u32 {
    let job = |jobs: &mut u32| {
        *jobs += 1;
        *jobs
    };
    sidecar.run(MEMORY, job, || Ok(())).unwrap()
}

fn stop_of(job: fn(&mut u32), watch: fn() -> Result<(), MontyException>) -> Stop {
    let mut sidecar = Sidecar::new(|| 0);
    assert_eq!([count(&mut sidecar), count(&mut sidecar)], [1, 2]);
    let stop = sidecar.run(MEMORY, job, watch).unwrap_err();
    assert_eq!(count(&mut sidecar), 1);
    stop
}

fn a_panic() {
    assert!(matches!(stop_of(|_| panic!("a fault"), || Ok(())), Stop::Broke));
}

fn endless_recursion() {
    fn descend() {
        checkpoint();
        let frame = black_box([0_u8; 64 << 10]);
        if black_box(true) {
            descend();
        }
        black_box(&frame);
    }
    assert!(matches!(stop_of(|_| descend(), || Ok(())), Stop::Broke));
}

fn too_much_memory() {
    assert!(matches!(stop_of(|_| drop(black_box(vec![0_u8; 2 * MEMORY])), || Ok(())), Stop::OutOfMemory));
}

fn an_endless_loop() {
    let spin = |_: &mut u32| loop {
        checkpoint();
    };
    let stop = stop_of(spin, || Err(MontyException::new("TimeoutError", "too long")));
    assert!(matches!(stop, Stop::Abandoned(error) if error.message == "too long"));
}

fn main() {
    a_panic();
    endless_recursion();
    too_much_memory();
    an_endless_loop();
}
