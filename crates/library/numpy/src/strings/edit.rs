//! Strings made from strings.

use montane_arrays::ops::Faults;
use montane_text::Alphabet;
use montane_text::search::{self, Ends};

use super::compare::items;
use super::rows::{Call, Nulls, Row};
use crate::cast::{trimmed, unrepeated};
use crate::prelude::*;

/// Makes room for `bytes` more, which are `None` if counting them overflowed.
#[inline]
fn make_room(line: &mut Vec<u8>, bytes: Option<usize>, overflow: &str) -> PyResult<()> {
    line.grow(
        bytes.filter(|bytes| *bytes < isize::MAX as usize - line.len()).ok_or_else(|| overflow_error!("{overflow}"))?,
    )
}

fn count_of(number: i64) -> usize {
    usize::try_from(number.max(0)).unwrap_or(usize::MAX)
}

/// Joins fixed-width strings whose characters are `T`s, as they lie. The output has room for both.
fn add_fixed<T: Element + Default + PartialEq>(Call { vm, inputs, outputs }: Call<'_>) -> PyResult<Faults> {
    let (left, right) = (unrepeated(&inputs[0])?.raw::<T>(vm)?, unrepeated(&inputs[1])?.raw::<T>(vm)?);
    let pairs = items(&left, inputs[0].dtype().width()).zip(items(&right, inputs[1].dtype().width()));
    let joined = Array::build_as(outputs[0].shape(), outputs[0].dtype().clone(), |all: &mut [T]| {
        all.chunks_exact_mut(outputs[0].dtype().width().max(1)).zip(pairs).try_for_each(|(place, (left, right))| {
            let left = trimmed(left);
            let (head, tail) = place.split_at_mut(left.len().min(place.len()));
            head.iter_mut().zip(left).for_each(|(place, unit)| *place = *unit);
            tail.iter_mut().zip(right).for_each(|(place, unit)| *place = *unit);
            vm.charge_bytes(size_of_val(place) + 64)
        })
    })?;
    outputs[0].assign(vm, &joined).map(|()| Faults::NONE)
}

pub fn add(call: Call<'_>) -> PyResult<Faults> {
    match call.inputs[0].kind() {
        Kind::Bytes => return add_fixed::<u8>(call),
        Kind::Unicode => return add_fixed::<u32>(call),
        _ => {}
    }
    call.strings(Nulls::spread(2, "Cannot add null that is not a nan-like value"), &|row, line| {
        row.texts[..2].iter().try_for_each(|text| line.add_all(text))
    })
}

pub fn multiply(call: Call<'_>) -> PyResult<Faults> {
    call.strings(Nulls::spread(1, "Cannot multiply null that is not a nan-like value").as_type_error(), &|row, line| {
        let bytes = row.texts[0].len().checked_mul(count_of(row.numbers[0]));
        make_room(line, bytes, "Overflow encountered in string multiply")?;
        let bytes = bytes.unwrap_or(0);
        line.extend_from_slice(&row.texts[0][..bytes.min(row.texts[0].len())]);
        while line.len() < bytes {
            line.extend_from_within(..line.len().min(bytes - line.len()));
        }
        Ok(())
    })
}

const STRIPPED_NULL: &str = "Can only strip null values that are strings or NaN-like values";

pub fn strip_whitespace(call: Call<'_>, ends: Ends) -> PyResult<Faults> {
    call.parts(Nulls::spread(1, STRIPPED_NULL), &|row| {
        let mut text = &row.texts[0][search::strip_whitespace(row.texts[0], row.alphabet, ends)];
        // The zeros that stripping lays bare are padding, and the spaces before them go too.
        while row.is_padded && ends != Ends::Left && text.ends_with(&[0]) {
            text = trimmed(text);
            text = &text[search::strip_whitespace(text, row.alphabet, Ends::Right)];
        }
        Ok([text])
    })
}

pub fn strip_characters(call: Call<'_>, ends: Ends) -> PyResult<Faults> {
    call.parts(Nulls::spread(1, STRIPPED_NULL), &|Row { texts: [text, set, _], alphabet, .. }| {
        Ok([&text[search::strip_set(text, set, alphabet, ends)]])
    })
}

pub fn replace(call: Call<'_>) -> PyResult<Faults> {
    let nulls = Nulls::spread(1, "Null values are not supported as search patterns or replacement strings for replace");
    call.strings(nulls, &|Row { texts: [text, old, new], numbers: [most, ..], alphabet, .. }, line| {
        let mut done = 0;
        for start in search::matches(text, old, alphabet).take(usize::try_from(most).unwrap_or(usize::MAX)) {
            line.add_all(&text[done..start])?;
            line.add_all(new)?;
            done = start + old.len();
        }
        line.add_all(&text[done..])
    })
}

/// The characters and the bytes that a string has when its tabs are expanded.
fn expanded_size(row: Row<'_>) -> PyResult<(i64, usize)> {
    let mut added = 0u128;
    let mut pieces = (0, 0);
    search::expand_tabs(row.texts[0], count_of(row.numbers[0]).min(1 << 31), row.alphabet, |piece, spaces| {
        pieces = (pieces.0 + row.alphabet.count(piece), pieces.1 + piece.len());
        added += spaces as u128;
    });
    match i32::try_from(added + pieces.1 as u128) {
        Ok(bytes) => Ok((added as i64 + pieces.0 as i64, bytes as usize)),
        Err(_) => Err(overflow_error!("new string is too long")),
    }
}

const EXPANDED_NULL: &str = "Null values are not supported arguments for expandtabs";

pub fn expanded_length(call: Call<'_>) -> PyResult<Faults> {
    call.integers(Nulls::refused(EXPANDED_NULL), &|row| Ok(expanded_size(row)?.0))
}

pub fn expand_tabs(call: Call<'_>) -> PyResult<Faults> {
    call.strings(Nulls::refused(EXPANDED_NULL), &|row, line| {
        line.grow(expanded_size(row)?.1)?;
        search::expand_tabs(row.texts[0], count_of(row.numbers[0]), row.alphabet, |piece, spaces| {
            line.extend_from_slice(piece);
            line.resize(line.len() + spaces, b' ');
        });
        Ok(())
    })
}

/// How many characters the first string lacks of the row's width. It makes room for them.
fn shortfall(row: Row<'_>, line: &mut Vec<u8>, fill_bytes: usize) -> PyResult<usize> {
    let lacking = count_of(row.numbers[0]).saturating_sub(row.alphabet.count(row.texts[0]));
    let bytes = lacking.checked_mul(fill_bytes).and_then(|bytes| bytes.checked_add(row.texts[0].len()));
    make_room(line, bytes, "padded string is too long").map(|()| lacking)
}

/// `before` says how much of the padding comes first, given all of it and the width.
pub fn pad(call: Call<'_>, name: &str, before: fn(usize, usize) -> usize) -> PyResult<Faults> {
    call.strings(Nulls::spread(2, &format!("Cannot {name} null that is not a nan-like value")), &|row, line| {
        let (fill, bytes) = row.alphabet.first(row.texts[1]).unwrap_or((0, 1));
        let lacking = shortfall(row, line, bytes)?;
        let before = before(lacking, count_of(row.numbers[0]));
        row.alphabet.push_repeated(line, fill, before);
        line.extend_from_slice(row.texts[0]);
        row.alphabet.push_repeated(line, fill, lacking - before);
        Ok(())
    })
}

pub fn fill_with_zeros(call: Call<'_>) -> PyResult<Faults> {
    let nulls = Nulls::spread(1, "Cannot zfill null string that is not a nan-like value").as_type_error();
    call.strings(nulls, &|row, line| {
        let lacking = shortfall(row, line, 1)?;
        let (sign, digits) = row.texts[0].split_at(matches!(row.texts[0], [b'+' | b'-', ..]).into());
        line.extend_from_slice(sign);
        line.resize(sign.len() + lacking, b'0');
        line.extend_from_slice(digits);
        Ok(())
    })
}

/// The variants that are given the separator's index find the same one.
pub fn partition(call: Call<'_>, name: &str) -> PyResult<Faults> {
    let is_backward = name.starts_with("_r");
    call.parts(Nulls::refused(&format!("Null values are not supported in {name}")), &|row| {
        let [text, separator, _] = row.texts;
        if separator.is_empty() {
            return Err(value_error!("empty separator"));
        }
        Ok(match if is_backward { search::rfind(text, separator) } else { search::find(text, separator) } {
            Some(start) => [&text[..start], separator, &text[start + separator.len()..]],
            None if is_backward => [&[], &[], text],
            None => [text, &[], &[]],
        })
    })
}

pub fn slice(call: Call<'_>) -> PyResult<Faults> {
    call.strings(Nulls::refused("Cannot slice null string").as_type_error(), &|row, line| {
        let Row { texts: [text, ..], numbers: [start, stop, step], alphabet, .. } = row;
        if step == 0 {
            return Err(value_error!("slice step cannot be zero"));
        }
        // Both ends as places between characters, the lower first.
        let (len, shift) = (alphabet.count(text) as i64, i64::from(step < 0));
        let place =
            |index: i64| (if index < 0 { index + len } else { index }.saturating_add(shift).clamp(0, len)) as usize;
        let (low, high) = if step > 0 { (place(start), place(stop)) } else { (place(stop), place(start)) };
        let head = alphabet.prefix(text, high);
        take_steps(line, &head[alphabet.prefix(head, low).len()..], step, alphabet)
    })
}

fn take_steps(line: &mut Vec<u8>, mut text: &[u8], step: i64, alphabet: Alphabet) -> PyResult<()> {
    if step == 1 {
        return line.add_all(text);
    }
    let next = || {
        let (_, len) = if step > 0 { alphabet.first(text) } else { alphabet.last(text) }?;
        if step > 0 { text.split_off(..len) } else { text.split_off(text.len() - len..) }
    };
    let stride = usize::try_from(step.unsigned_abs()).unwrap_or(usize::MAX);
    std::iter::from_fn(next).step_by(stride).try_for_each(|character| line.add_all(character))
}
