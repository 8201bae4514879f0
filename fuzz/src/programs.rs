//! Programs that a grammar makes: each prints the same in every way of running it, and on CPython.

use super::oracle::{Way, assert_same, compare, printed};
use super::{Target, grammar};

pub const TARGET: Target = Target { name: "programs", run, seeds };

fn run(data: &[u8]) -> bool {
    let source = grammar::program(data);
    let Some(plain) = printed(&source, Way::Plain) else { return false };
    for way in [Way::Portable, Way::Moving] {
        printed(&source, way).inspect(|other| assert_same(&source, (&format!("{way:?}"), other), &plain));
    }
    compare(&source, &plain);
    !plain.ends_with("SyntaxError")
}

/// Any bytes make a program.
fn seeds() -> Vec<Vec<u8>> {
    let noise = |seed: u64| {
        (0..200).map(move |index: u64| {
            let mixed = (seed << 8 | index).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 56) as u8
        })
    };
    (0..200).map(|seed| noise(seed).collect()).collect()
}
