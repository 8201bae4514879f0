//! `str.maketrans` and `str.translate`.

use montane_text::utf8;

use super::STR;
use crate::builtins::format::code_point;
use crate::prelude::*;
use crate::text::new_str;

const UNKNOWN: u8 = 0xFF;
const DELETED: u8 = 0x80;

/// Appends the translation of as much of the text as is known, and returns the rest.
#[inline]
fn translate_known<'a>(out: &mut Vec<u8>, mut text: &'a [u8], known: &[u8; 256]) -> PyResult<&'a [u8]> {
    while let Some((block, rest)) = text.split_first_chunk::<8>() {
        let translated = block.iter().rfold(0, |word, &byte| word << 8 | u64::from(known[usize::from(byte)]));
        if translated & 0x8080_8080_8080_8080 != 0 {
            break;
        }
        out.add_all(&translated.to_le_bytes())?;
        text = rest;
    }
    while let Some((&byte, rest)) = text.split_first() {
        match known[usize::from(byte)] {
            UNKNOWN => break,
            DELETED => {}
            byte => out.add(byte)?,
        }
        text = rest;
    }
    Ok(text)
}

fn write_translation(vm: &mut Vm, out: &mut Vec<u8>, table: &Value, point: u32) -> PyResult<()> {
    vm.charge(1)?;
    let point = match look_up(vm, table, point)? {
        None => point,
        Some(value) if value.is_none() => return Ok(()),
        Some(value) if value.is_int() => {
            let point = value.as_i64().and_then(code_point);
            point.ok_or_else(|| value_error!("character mapping must be in range(0x110000)"))?
        }
        Some(value) => {
            let text = value.downcast::<Str>();
            let text = text.ok_or_else(|| type_error!("character mapping must return integer, None or str"))?;
            return vm.charge_bytes(text.byte_len()).and_then(|()| out.add_all(text.as_bytes()));
        }
    };
    out.grow(utf8::encoded_len(point)).map(|()| utf8::push(out, point))
}

fn look_up(vm: &mut Vm, table: &Value, point: u32) -> PyResult<Option<Value>> {
    if let Some(dict) = table.exact::<Dict>() {
        return dict.get(vm, &point.into());
    }
    vm.get_item(table, &point.into())
        .map(Some)
        .or_else(|error| if error.is(&exc::LOOKUP_ERROR) { Ok(None) } else { Err(error) })
}

fn table_from_dict(vm: &mut Vm, source: &Value) -> PyResult<Ref<Dict>> {
    let source = source
        .exact::<Dict>()
        .ok_or_else(|| type_error!("if you give only one argument to maketrans it must be a dict"))?;
    let (entries, table) = (source.table().try_clone()?, Dict::empty());
    for (key, value) in entries.iter() {
        vm.charge(1)?;
        let key = match key.downcast::<Str>() {
            Some(text) if text.len() == 1 => text.char_at(0).into(),
            Some(_) => return Err(value_error!("string keys in translatetable must be of length 1")),
            None if key.is_int() => key.clone(),
            None => return Err(type_error!("keys in translate table mustbe strings or integers")),
        };
        table.set(vm, &key, value.clone())?;
    }
    Ok(table)
}

#[members(STR)]
impl Translation {
    /// Return a table for str.translate(): from a dict, or mapping the characters of x to those of y, and z to None.
    fn maketrans(vm: &mut Vm, x: &Value, y: Given<&Ref<Str>>, z: Given<&Ref<Str>>) -> PyResult<Ref<Dict>> {
        let Some(to) = y.0 else { return table_from_dict(vm, x) };
        let from = x.downcast::<Str>();
        let from =
            from.ok_or_else(|| type_error!("first maketrans argument must be a string if there is a second argument"))?;
        if from.len() != to.len() {
            return Err(value_error!("the first two maketrans arguments must have equal length"));
        }
        let replaced = utf8::code_points(from.as_bytes()).zip(utf8::code_points(to.as_bytes()).map(Some));
        let deleted = utf8::code_points(z.0.map_or(&[], |z| z.as_bytes())).map(|point| (point, None));
        let table = Dict::empty();
        for (key, value) in replaced.chain(deleted) {
            vm.charge(1)?;
            table.set(vm, &key.into(), value.into())?;
        }
        Ok(table)
    }

    /// Replace each character with what the table gives for its code point: a code point, a string or None.
    fn translate(vm: &mut Vm, this: &Ref<Str>, table: &Value) -> PyResult<Ref<Str>> {
        // What each ASCII character becomes, once that is known to be ASCII or nothing.
        let (mut known, mut out, mut rest) = ([UNKNOWN; 256], Vec::new(), this.as_bytes());
        out.grow(rest.len())?;
        vm.charge(this.len() / 4)?;
        loop {
            rest = translate_known(&mut out, rest, &known)?;
            let Some((point, len)) = utf8::first(rest) else { return new_str(&out) };
            let start = out.len();
            write_translation(vm, &mut out, table, point)?;
            match (point, &out[start..]) {
                (..0x80, []) => known[point as usize] = DELETED,
                (..0x80, &[byte]) => known[point as usize] = byte,
                _ => {}
            }
            rest = &rest[len..];
        }
    }
}
