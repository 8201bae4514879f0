//! Damaged source gives an error or valid code, and never a panic.

use montane_compiler::{Mode, Options, compile_with_warnings, tokens, tree};

const SEEDS: [&str; 4] = [
    include_str!("../../../../tests/scripts/language/evaluation_order.py"),
    include_str!("../../../../tests/scripts/language/patterns.py"),
    include_str!("../../../../tests/scripts/language/annotations.py"),
    include_str!("../../../../tests/scripts/language/scopes.py"),
];
const PIECES: &str = "( ) [ ] { } ' \" ''' f' t' b' \\ \\N \\u \\x # : := = ! , . * ** \n \t é 0b 0x 1 _ __x __debug__ super \
    lambda yield await async for in if else not del return break global nonlocal class def type @ as \u{c} \u{feff}";

/// `MONTANE_MUTATIONS` sets how many to try.
#[test]
fn damaged_source_never_panics() {
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let blocks: Vec<_> =
        SEEDS.iter().flat_map(|seed| seed.split("\n\n\n").chain(seed.lines().map(str::trim))).collect();
    for _ in 0..std::env::var("MONTANE_MUTATIONS").map_or(3000, |count| count.parse().unwrap()) {
        let mut source = blocks[below(blocks.len())].to_owned();
        for _ in 0..=below(3) {
            let start = source.floor_char_boundary(below(source.len() + 1));
            let end = source.floor_char_boundary(start + [0, 1, 4, 999][below(4)]);
            source.replace_range(
                start..end,
                &[["", " "][below(2)], pieces[below(pieces.len())], ["", " "][below(2)]].concat(),
            );
        }
        let options =
            Options { namespace: below(2) == 0, ..Options::new([Mode::Feed, Mode::Eval, Mode::Single][below(3)]) };
        let outcome = std::panic::catch_unwind(|| {
            _ = compile_with_warnings(&source, "main.py", options, Some(&mut Vec::new()));
            _ = (tree::steps(&source, "main.py", options.mode), tokens::tokenize(&source));
        });
        assert!(outcome.is_ok(), "{source:?}");
    }
}
