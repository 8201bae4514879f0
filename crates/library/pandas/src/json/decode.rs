//! `ujson_loads`

use montane_formats::json::{scan_string, skip_space};
use montane_frames::interner::Interner;
use montane_frames::json::read::{Number, number};
use montane_num::IBig;
use montane_vm::prelude::*;

use super::{JSON, MAX_DEPTH};

/// Keys beyond so many distinct ones are data, such as row labels, and are not kept.
const MAX_KEYS: usize = 4096;

struct Decoder<'a> {
    source: &'a [u8],
    position: usize,
    precise: bool,
    scratch: Vec<u8>,
    interner: Interner<'a>,
    keys: Vec<Value>,
}

/// pandas gives no position for what goes wrong before the first byte.
fn invalid(message: &str, position: Option<usize>) -> PyErr {
    match position {
        Some(position) => value_error!("{message} at position {position}"),
        None => value_error!("{message}"),
    }
}

impl Decoder<'_> {
    #[inline]
    fn next(&mut self) -> Option<u8> {
        self.position = skip_space(self.source, self.position);
        self.source.get(self.position).copied()
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.next() == Some(byte);
        self.position += usize::from(is_next);
        is_next
    }

    fn bad_value(&self, message: &str) -> PyErr {
        invalid(message, self.position.checked_sub(1))
    }

    fn word(&mut self, word: &str, value: Value) -> PyResult<Value> {
        if !self.source[self.position..].starts_with(word.as_bytes()) {
            return Err(self.bad_value(&format!("Unexpected character found when decoding '{word}'")));
        }
        self.position += word.len();
        Ok(value)
    }

    #[inline]
    fn value(&mut self, vm: &mut Vm, depth: usize) -> PyResult<Value> {
        vm.charge(1)?;
        match self.next() {
            Some(b'"') => self.string(vm, false),
            Some(b'[' | b'{') if depth == MAX_DEPTH => Err(self.bad_value("Reached object decoding depth limit")),
            Some(b'[') => vm.guard_stack(|vm| self.array(vm, depth + 1)),
            Some(b'{') => vm.guard_stack(|vm| self.object(vm, depth + 1)),
            Some(b't') => self.word("true", true.into()),
            Some(b'f') => self.word("false", false.into()),
            Some(b'n') => self.word("null", Value::none()),
            Some(b'N') => self.word("NaN", Value::none()),
            Some(b'I') => self.word("Infinity", f64::INFINITY.into()),
            Some(b'-') if self.source.get(self.position + 1) == Some(&b'I') => {
                self.word("-Infinity", f64::NEG_INFINITY.into())
            }
            Some(b'-' | b'0'..=b'9') => {
                let (found, length) =
                    number(&self.source[self.position..], self.precise).map_err(|it| self.bad_value(it))?;
                self.position += length;
                Ok(match found {
                    Number::Signed(number) => number.into(),
                    Number::Unsigned(number) => IBig::from(number).into(),
                    Number::Float(number) => number.into(),
                })
            }
            _ => Err(self.bad_value("Expected object or value")),
        }
    }

    fn string(&mut self, vm: &mut Vm, is_key: bool) -> PyResult<Value> {
        let start = self.position;
        let scanned = scan_string(self.source, start + 1, false, &mut self.scratch).map_err(|error| {
            let message = match error.message {
                "Invalid \\escape" => "Unrecognized escape sequence when decoding 'string'",
                "Invalid \\uXXXX escape" => "Unexpected character in unicode escape sequence when decoding 'string'",
                _ => "Unmatched ''\"' when when decoding 'string'",
            };
            invalid(message, Some(start))
        })?;
        self.position = scanned.end;
        vm.charge_bytes(scanned.end - start)?;
        if !is_key || self.keys.len() == MAX_KEYS {
            return new_str(scanned.text).map(Value::from);
        }
        let number = self.interner.number(&self.source[start..scanned.end]);
        if number == self.keys.len() {
            self.keys.push(new_str(scanned.text)?.into());
        }
        Ok(self.keys[number].clone())
    }

    fn array(&mut self, vm: &mut Vm, depth: usize) -> PyResult<Value> {
        self.position += 1;
        let mut items = HeapVec::new();
        while !self.eat(b']') {
            if !items.is_empty() && !self.eat(b',') {
                return Err(invalid("Unexpected character found when decoding array value (2)", Some(self.position)));
            }
            if self.next() == Some(b']') {
                return Err(self.bad_value("Unexpected character found when decoding array value (1)"));
            }
            items.add(self.value(vm, depth)?)?;
        }
        Ok(List::from_vec(items).into())
    }

    fn object(&mut self, vm: &mut Vm, depth: usize) -> PyResult<Value> {
        self.position += 1;
        let dict = Dict::empty();
        while !self.eat(b'}') {
            if self.next() != Some(b'"') {
                self.value(vm, depth)?;
                return Err(self.bad_value("Key name of object must be 'string' when decoding 'object'"));
            }
            let key = self.string(vm, true)?;
            if !self.eat(b':') {
                return Err(invalid("No ':' found when decoding object value", Some(self.position)));
            }
            let value = self.value(vm, depth)?;
            dict.set(vm, &key, value)?;
            if !self.eat(b',') && self.next() != Some(b'}') {
                return Err(invalid("Unexpected character found when decoding object value", Some(self.position)));
            }
        }
        Ok(dict.into())
    }
}

#[members(JSON)]
impl DecodeFunction {
    fn decode(vm: &mut Vm, text: &Ref<Str>, precise: bool) -> PyResult<Value> {
        let (source, interner) = (text.as_bytes(), Interner::default());
        let mut decoder = Decoder { source, position: 0, precise, scratch: Vec::new(), interner, keys: Vec::new() };
        let value = decoder.value(vm, 0)?;
        if decoder.next().is_some() { Err(decoder.bad_value("Trailing data")) } else { Ok(value) }
    }
}
