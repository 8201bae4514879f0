//! What a host pays to start, pause, dump and load a program.

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use montane::{ExternalResult, MontyRun, PrintWriter, RunProgress, Snapshot};

const SCRIPT: &str = include_str!("../../../tests/programs/cases/algo_maze_bfs.py");

fn compiled(code: &str) -> MontyRun {
    MontyRun::new(black_box(code), "main.py", [""; 0], [""; 0]).unwrap()
}

fn paused(progress: RunProgress) -> Snapshot {
    let RunProgress::FunctionCall(call) = progress else { panic!("the program did not call the host") };
    call.snapshot
}

fn starting(criterion: &mut Criterion) {
    criterion.bench_function("compile 1 + 2", |bench| bench.iter(|| compiled("1 + 2")));
    criterion.bench_function("compile and run 1 + 2", |bench| bench.iter(|| compiled("1 + 2").run_no_limits(vec![])));
    criterion
        .bench_function(&format!("compile {} lines", SCRIPT.lines().count()), |bench| bench.iter(|| compiled(SCRIPT)));
}

fn pausing(criterion: &mut Criterion) {
    let start =
        compiled("while True: tool(1)").start_with(vec![], montane::ResourceLimits::UNLIMITED, PrintWriter::Disabled);
    let mut snapshot = Some(paused(start.unwrap()));
    let resume =
        |snapshot: Snapshot| paused(snapshot.run(ExternalResult::Return(1.into()), PrintWriter::Disabled).unwrap());
    criterion.bench_function("pause and resume", |bench| bench.iter(|| snapshot = snapshot.take().map(resume)));
}

fn dumping(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("records");
    group.sample_size(10);
    for count in [0, 100_000, 1_000_000] {
        let code =
            format!("rows = [{{'id': i, 'name': f'user{{i}}', 'score': i / 4}} for i in range({count})]\ntool()");
        let snapshot = paused(compiled(&code).start(vec![]).unwrap());
        let dump = snapshot.dump();
        println!("{count} records take {} bytes", dump.len());
        group.bench_function(format!("dump {count}"), |bench| bench.iter(|| snapshot.dump()));
        group.bench_function(format!("load {count}"), |bench| {
            bench.iter_with_large_drop(|| <Snapshot>::load(&dump).unwrap())
        });
    }
}

criterion_group!(benches, starting, pausing, dumping);
criterion_main!(benches);
