//! Questions about strings: their length, their characters, and where others lie in them.

use montane_arrays::ops::Faults;
use montane_text::{Alphabet, case, search, unicode};

use super::rows::{Call, Nulls, Row};
use crate::prelude::*;

pub fn length(call: Call<'_>) -> PyResult<Faults> {
    let input = &call.inputs[0];
    if input.kind() == Kind::Unicode && input.item_size() > 0 {
        let (characters, width) = (input.raw::<u32>(call.vm)?, input.dtype().width());
        call.outputs[0].modify(call.vm, |vm, lengths: &mut [i64]| {
            lengths.iter_mut().zip(characters.chunks_exact(width)).try_for_each(|(length, item)| {
                *length = crate::cast::trimmed(item).len() as i64;
                vm.charge_bytes(size_of_val(item) + 64)
            })
        })?;
        return Ok(Faults::NONE);
    }
    let nulls = Nulls::refused("The length of a null string is undefined");
    call.integers(nulls, &|row| Ok(row.alphabet.count(row.texts[0]) as i64))
}

pub fn whole(call: Call<'_>, name: &str, test: impl Fn(&[u8], Alphabet) -> bool) -> PyResult<Faults> {
    let message = format!("Cannot use the {name} function with a null that is not a nan-like value");
    call.truths(Nulls::spread(1, &message), |row| test(row.texts[0], row.alphabet))
}

/// Whether a string has characters, and all have the property.
pub fn each(call: Call<'_>, name: &str, property: fn(u32) -> bool) -> PyResult<Faults> {
    whole(call, name, |text, alphabet| {
        !text.is_empty() && alphabet.chars(text).all(|point| alphabet.has(point, property))
    })
}

pub fn is_space(text: &[u8], alphabet: Alphabet) -> bool {
    !text.is_empty() && alphabet.chars(text).all(|point| alphabet.is_space(point))
}

pub fn is_lower(text: &[u8], alphabet: Alphabet) -> bool {
    case::is_all(&mut alphabet.chars(text), unicode::is_lower)
}

pub fn is_upper(text: &[u8], alphabet: Alphabet) -> bool {
    case::is_all(&mut alphabet.chars(text), unicode::is_upper)
}

pub fn is_title(text: &[u8], alphabet: Alphabet) -> bool {
    case::is_title(&mut alphabet.chars(text))
}

/// The part of the first string between the row's two indices, and the index at which it starts. It is `None` if they
/// cross, where not even an empty string is found.
fn window<'a>(row: Row<'a>) -> Option<(&'a [u8], usize)> {
    let Row { texts: [text, ..], numbers: [start, end, _], alphabet, .. } = row;
    if start == 0 && end >= text.len() as i64 {
        return Some((text, 0));
    }
    let len = alphabet.count(text) as i64;
    let [start, end] = [start, end].map(|index| if index < 0 { (index + len).max(0) } else { index });
    let head = (start <= end.min(len)).then(|| alphabet.prefix(text, end.min(len) as usize))?;
    Some((&head[alphabet.prefix(head, start as usize).len()..], start as usize))
}

fn searching(call: Call<'_>, name: &str, compute: &dyn Fn(Row<'_>) -> PyResult<i64>) -> PyResult<Faults> {
    call.integers(Nulls::refused(&format!("'{name}' not supported for null values that are not strings.")), compute)
}

/// `find`, `rfind`, `index` and `rindex`
pub fn find(call: Call<'_>, name: &str) -> PyResult<Faults> {
    let (search, must_find) =
        (if name.starts_with('r') { search::rfind } else { search::find }, name.ends_with("index"));
    searching(call, name, &|row| {
        let found = window(row)
            .and_then(|(text, start)| Some(start + row.alphabet.count(&text[..search(text, row.texts[1])?])));
        match found {
            None if must_find => Err(value_error!("substring not found")),
            found => Ok(found.map_or(-1, |index| index as i64)),
        }
    })
}

pub fn count(call: Call<'_>) -> PyResult<Faults> {
    searching(call, "count", &|row| {
        Ok(window(row).map_or(0, |(text, _)| search::count(text, row.texts[1], row.alphabet) as i64))
    })
}

/// `startswith` and `endswith`
pub fn has_affix(call: Call<'_>, name: &str, test: fn(&[u8], &[u8]) -> bool) -> PyResult<Faults> {
    let message = format!("'{name}' not supported for null values that are not nan-like or strings.");
    call.truths(Nulls::spread(2, &message), |row| window(row).is_some_and(|(text, _)| test(text, row.texts[1])))
}
