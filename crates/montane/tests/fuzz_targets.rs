//! A short seeded run of each fuzz target, on changed copies of its seeds. `FUZZ_ROUNDS` multiplies its length.

#[path = "../../../fuzz/src/mod.rs"]
mod targets;

use std::panic::catch_unwind;

use targets::{Target, dumps, messages, parsers, programs, source};

fn exercise(target: &Target, rounds: usize) {
    let rounds = rounds * std::env::var("FUZZ_ROUNDS").map_or(1, |times| times.parse().unwrap());
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    let (mut seeds, mut accepted) = ((target.seeds)(), 0);
    seeds.retain(|seed| !seed.is_empty());
    for round in 0..rounds {
        let mut input = seeds[random(seeds.len())].clone();
        for _ in 0..=random(2) {
            let at = random(input.len());
            input[at] = match random(3) {
                0 => input[at].wrapping_add(1),
                1 => input[random(input.len())],
                _ => random(256) as u8,
            };
        }
        accepted += usize::from(catch_unwind(|| (target.run)(&input)).unwrap_or_else(|_| {
            let path = format!("{}/{}-{round}", env!("CARGO_TARGET_TMPDIR"), target.name);
            std::fs::write(&path, &input).unwrap();
            panic!("the input is in {path}")
        }));
    }
    assert!(accepted > rounds / 10, "only {accepted} of {rounds} inputs got past the first checks");
}

#[test]
fn source_text() {
    exercise(&source::TARGET, 300);
}

#[test]
fn grammar_made_programs() {
    exercise(&programs::TARGET, 100);
}

#[test]
fn patterns_documents_and_formats() {
    exercise(&parsers::TARGET, 1000);
}

#[test]
fn worker_messages() {
    exercise(&messages::TARGET, 1000);
}

#[test]
fn forged_dumps() {
    exercise(&dumps::TARGET, 600);
}
