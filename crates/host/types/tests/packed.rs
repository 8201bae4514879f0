use dashu_int::IBig;
use montane_types::MontyObject::{self, *};
use montane_types::packed::{MAX_DEPTH, Seen};
use montane_types::{Kind, Packed, PackedError, Writer};

fn sample() -> MontyObject {
    let date = Record(Kind::Date, vec![Int(2024), Int(2), Int(29)]);
    let numbers = Tuple(vec![Int(i64::MIN), Int(-1), BigInt(-IBig::from(7).pow(40)), Float(0.5), Complex(1.0, -2.0)]);
    Dict(vec![("naïve".into(), numbers), (Bytes(vec![0, 255]), List(vec![date, Path("/a".into()), Set(vec![None])]))])
}

#[test]
fn a_tree_survives_packing() {
    assert_eq!(sample().pack().to_object(), Ok(sample()));
    assert_eq!(Packed::NONE.to_object(), Ok(None));
}

#[test]
fn damage_is_an_error_or_another_value_but_never_a_panic() {
    let bytes = sample().pack().as_bytes().to_vec();
    for end in 1..bytes.len() {
        assert!(Packed::from_bytes(bytes[..end].to_vec()).to_object().is_err());
    }
    for (index, byte) in (0..bytes.len()).flat_map(|index| (0..=255).map(move |byte| (index, byte))) {
        let mut damaged = bytes.clone();
        damaged[index] = byte;
        _ = Packed::from_bytes(damaged).to_object();
    }
}

#[test]
fn a_length_that_the_bytes_cannot_hold_is_refused() {
    assert_eq!(Packed::build(|writer| writer.list(usize::MAX)).to_object(), Err(PackedError::Truncated));
}

#[test]
fn depth_is_bounded() {
    let nested = |depth| {
        Packed::build(|writer| {
            (0..depth).for_each(|_| writer.list(1));
            writer.none();
        })
    };
    let deep = move || (nested(MAX_DEPTH).to_object().is_ok(), nested(MAX_DEPTH + 1).to_object().err());
    let outcome = std::thread::Builder::new().stack_size(8 << 20).spawn(deep).unwrap().join().unwrap();
    assert_eq!(outcome, (true, Some(PackedError::TooDeep)));
}

/// `[v, v]` around itself `levels` times.
fn doubling(writer: &mut Writer, levels: usize) {
    if writer.share(levels) == Seen::First {
        writer.list(if levels == 0 { 0 } else { 2 });
        (0..2).filter(|_| levels > 0).for_each(|_| doubling(writer, levels - 1));
    }
}

#[test]
fn aliases_are_copied_into_a_tree_within_a_budget() {
    assert_eq!(Packed::build(|writer| doubling(writer, 1)).to_object(), Ok(List(vec![List(vec![]); 2])));
    assert_eq!(Packed::build(|writer| doubling(writer, 60)).to_object(), Err(PackedError::TooManyAliases));
}

#[test]
fn a_cycle_closes_with_an_ellipsis() {
    let ring = Packed::build(|writer| {
        writer.share(1);
        writer.list(1);
        writer.share(1);
    });
    assert_eq!(ring.to_object(), Ok(List(vec![Ellipsis])));
}
