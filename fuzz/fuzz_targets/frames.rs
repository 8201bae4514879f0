#![no_main]

#[path = "../src/frames.rs"]
mod frames;

fn write_seeds() {
    let corpus = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/frames");
    std::fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in frames::SEEDS.iter().enumerate() {
        std::fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |data: &[u8]| frames::run(data));
