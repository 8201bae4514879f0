//! What `str` does not share with `bytes`, and the builtins about characters.

use montane_text::case::Change;
use montane_text::{escape, unicode};

use super::STR;
use crate::builtins::BUILTINS;
use crate::builtins::bytes::{Buffer, Bytes};
use crate::builtins::format::code_point;
use crate::prelude::*;
use crate::text::codecs::{self, Name};
use crate::text::{Text, new_str, write_literal};

/// Turns a `str` into an instance of a subclass.
#[derive(State)]
struct AsSubclass {
    class: Ref<Type>,
}

resumable!(AsSubclass, "str_as_subclass");

impl Sequel for AsSubclass {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        let text = outcome?
            .value()
            .into_ref::<Str>()
            .map_err(|other| type_error!("expected a str, not {}", other.type_name()))?;
        Str::with_class(&self.class, &text).map(Flow::ready)
    }
}

fn decoded(vm: &mut Vm, object: &Value, encoding: Option<&str>, errors: Option<&str>) -> PyResult<Ref<Str>> {
    match Buffer::of(vm, object)? {
        Some(bytes) => codecs::decode(vm, &bytes, encoding, errors),
        None if object.downcast::<Str>().is_some() => Err(type_error!("decoding str is not supported")),
        None => Err(type_error!("decoding to str: need a bytes-like object, {} found", object.type_name())),
    }
}

#[members(STR)]
impl StrMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] object: Given<&Value>,
        #[named]
        #[default(Name(None))]
        encoding: Name<'_>,
        #[named]
        #[default(Name(None))]
        errors: Name<'_>,
    ) -> Step {
        let step = match object.0 {
            None => Ok(Flow::ready(Str::empty())),
            Some(object) if encoding.0.is_none() && errors.0.is_none() => vm.start_str(object),
            Some(object) => decoded(vm, object, encoding.0, errors.0).map(Flow::ready),
        };
        if cls.is(&STR) { step } else { vm.then(step, AsSubclass { class: cls.clone() }) }
    }

    fn __str__(this: Text<'_>) -> PyResult<Value> {
        this.unchanged()
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Str>) -> PyResult<Ref<Str>> {
        let mut out = Vec::new();
        write_literal(vm, &mut out, this.as_bytes(), escape::quote_for(this.as_bytes()), true)?;
        new_str(&out)
    }

    fn __hash__(this: &Ref<Str>) -> i64 {
        this.hash()
    }

    fn __getnewargs__(this: Text<'_>) -> PyResult<(Value,)> {
        Ok((this.make(&this)?,))
    }

    fn __sizeof__(this: &Ref<Str>) -> usize {
        size_of::<crate::object::Header>() + size_of::<Str>() + this.trailer_bytes()
    }

    /// Return a copy with new in place of old, at most count times.
    fn replace(
        vm: &mut Vm,
        this: Text<'_>,
        old: &Ref<Str>,
        new: &Ref<Str>,
        #[named]
        #[default(-1)]
        count: i64,
    ) -> PyResult<Value> {
        this.replace(vm, old.as_bytes(), new.as_bytes(), count)
    }

    /// Encode the string with the codec registered for encoding.
    fn encode(
        vm: &mut Vm,
        this: &Ref<Str>,
        #[named]
        #[default(Name(None))]
        encoding: Name<'_>,
        #[named]
        #[default(Name(None))]
        errors: Name<'_>,
    ) -> PyResult<Ref<Bytes>> {
        codecs::encode(vm, this, encoding.0, errors.0)
    }

    /// Return a version of the string for comparisons that ignore case.
    fn casefold(vm: &mut Vm, this: Text<'_>) -> PyResult<Value> {
        this.change_case(vm, Change::Fold)
    }

    /// Return whether the string is not empty and has only decimal digits.
    fn isdecimal(vm: &mut Vm, this: Text<'_>) -> PyResult<bool> {
        this.is_all(vm, unicode::is_decimal)
    }

    /// Return whether the string is not empty and has only numerals.
    fn isnumeric(vm: &mut Vm, this: Text<'_>) -> PyResult<bool> {
        this.is_all(vm, unicode::is_numeric)
    }

    /// Return whether repr() would escape none of the characters as unprintable.
    fn isprintable(vm: &mut Vm, this: Text<'_>) -> PyResult<bool> {
        Ok(this.is_empty() || this.is_all(vm, unicode::is_printable)?)
    }

    /// Return whether the string is an identifier or a keyword.
    fn isidentifier(vm: &mut Vm, this: Text<'_>) -> PyResult<bool> {
        this.holds(vm, |text| unicode::spells_identifier(text))
    }
}

#[members(BUILTINS)]
impl Characters {
    /// Return the string of one character with this code point.
    #[shortcut(Chr)]
    fn chr(vm: &mut Vm, i: &Value) -> PyResult<Ref<Str>> {
        code_point(vm.to_clamped_i64(i)?)
            .map(Str::from_char)
            .ok_or_else(|| value_error!("chr() arg not in range(0x110000)"))
    }

    /// Return the code point of a string of one character, or the value of one byte.
    #[shortcut(Ord)]
    fn ord(character: &Value) -> PyResult<u32> {
        let text = Text::of(character);
        let text =
            text.ok_or_else(|| type_error!("ord() expected string of length 1, but {} found", character.type_name()))?;
        let only = text.alphabet.first(&text).filter(|_| text.chars() == 1).map(|(point, _)| point);
        only.ok_or_else(|| type_error!("ord() expected a character, but string of length {} found", text.chars()))
    }
}
