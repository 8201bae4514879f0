//! A short seeded run of the fuzz target for the parsers.

#[path = "../../../../fuzz/src/frames.rs"]
mod frames;

#[test]
fn mutated_inputs_are_read_consistently() {
    const BYTES: &[u8] = b"0123456789,\"\\#~ \t\r\n-+.:/eTZ%Yf";
    let mut state = 1u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    };
    for seed in frames::SEEDS.iter().cycle().take(12_000) {
        let mut data = seed.to_vec();
        data[0] = below(256) as u8;
        for _ in 0..below(4) {
            let start = 1 + below(data.len() - 1);
            let end = data.len().min(start + below(3));
            data.splice(start..end, (0..below(3)).map(|_| BYTES[below(BYTES.len())]).collect::<Vec<_>>());
        }
        frames::run(&data);
    }
}
