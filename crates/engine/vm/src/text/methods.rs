//! The methods that `str`, `bytes` and `bytearray` share, declared for each of them.

use montane_text::case::{self, Change};
use montane_text::format::Align;
use montane_text::search::Ends;
use montane_text::{Alphabet, unicode};

use super::percent;
use super::searching::Side;
use super::sequence::TextIterator;
use super::subject::{Bound, StrText, Text};
use crate::builtins::bytearray::BYTEARRAY;
use crate::builtins::bytes::{BYTES, Buffer};
use crate::builtins::str::STR;
use crate::prelude::*;

fn found(index: Option<usize>) -> i64 {
    index.map_or(-1, |index| index as i64)
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Text<'_>, other: &Value) -> PyResult<Value> {
    let other = match Text::of(other).filter(|other| other.is_str() == this.is_str()) {
        Some(other) => Some(other.into_buffer()),
        None if this.is_mutable() => Buffer::of(vm, other).unwrap_or_default(),
        None => None,
    };
    let Some(other) = other else { return Ok(Value::not_implemented()) };
    if matches!(op, CompareOp::Eq | CompareOp::Ne) && this.len() != other.len() {
        return Ok((op == CompareOp::Ne).into());
    }
    vm.charge_bytes(this.len().min(other.len()))?;
    Ok(op.holds(Some((**this).cmp(&other))).into())
}

macro_rules! text_methods {
    ($($class:ident $text:ident $block:ident),*) => {$(
        #[members($class)]
        impl $block {
            fn __len__(this: $text<'_>) -> usize {
                this.chars()
            }

            fn __getitem__(vm: &mut Vm, this: $text<'_>, key: &Value) -> PyResult<Value> {
                this.subscript(vm, key)
            }

            fn __contains__(vm: &mut Vm, this: $text<'_>, key: &Value) -> PyResult<bool> {
                this.contains(vm, key)
            }

            fn __iter__(this: $text<'_>) -> PyResult<Ref<TextIterator>> {
                this.iterate()
            }

            fn __add__(vm: &mut Vm, this: $text<'_>, value: &Value) -> PyResult<Value> {
                this.plus(vm, value)
            }

            #[alias("__rmul__")]
            fn __mul__(vm: &mut Vm, this: $text<'_>, value: &Value) -> PyResult<Value> {
                this.times(vm, value)
            }

            fn __mod__(vm: &mut Vm, this: $text<'_>, value: &Value) -> PyResult<Value> {
                percent::format(vm, &this, value)
            }

            fn __rmod__(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
                let template = Text::of(value).filter(|_| value.is_instance(&$class));
                template.map_or(Ok(Value::not_implemented()), |template| percent::format(vm, &template, this))
            }

            fn __eq__(vm: &mut Vm, this: $text<'_>, value: &Value) -> PyResult<Value> {
                compare(vm, CompareOp::Eq, &this, value)
            }

            fn __ne__(vm: &mut Vm, this: $text<'_>, value: &Value) -> PyResult<Value> {
                compare(vm, CompareOp::Ne, &this, value)
            }

            fn __lt__(vm: &mut Vm, this: $text<'_>, value: &Value) -> PyResult<Value> {
                compare(vm, CompareOp::Lt, &this, value)
            }

            fn __le__(vm: &mut Vm, this: $text<'_>, value: &Value) -> PyResult<Value> {
                compare(vm, CompareOp::Le, &this, value)
            }

            fn __gt__(vm: &mut Vm, this: $text<'_>, value: &Value) -> PyResult<Value> {
                compare(vm, CompareOp::Gt, &this, value)
            }

            fn __ge__(vm: &mut Vm, this: $text<'_>, value: &Value) -> PyResult<Value> {
                compare(vm, CompareOp::Ge, &this, value)
            }

            /// Return the lowest index where sub is found within [start:end], or -1.
            fn find(vm: &mut Vm, this: $text<'_>, sub: &Value, start: Option<Bound>, end: Option<Bound>) -> PyResult<i64> {
                this.find(vm, "find", Side::Left, sub, (start, end)).map(found)
            }

            /// Return the highest index where sub is found within [start:end], or -1.
            fn rfind(vm: &mut Vm, this: $text<'_>, sub: &Value, start: Option<Bound>, end: Option<Bound>) -> PyResult<i64> {
                this.find(vm, "rfind", Side::Right, sub, (start, end)).map(found)
            }

            /// Like find, but raise ValueError when sub is not found.
            fn index(vm: &mut Vm, this: $text<'_>, sub: &Value, start: Option<Bound>, end: Option<Bound>) -> PyResult<usize> {
                this.find(vm, "index", Side::Left, sub, (start, end))?.ok_or_else(|| this.not_found())
            }

            /// Like rfind, but raise ValueError when sub is not found.
            fn rindex(vm: &mut Vm, this: $text<'_>, sub: &Value, start: Option<Bound>, end: Option<Bound>) -> PyResult<usize> {
                this.find(vm, "rindex", Side::Right, sub, (start, end))?.ok_or_else(|| this.not_found())
            }

            /// Return the number of non-overlapping occurrences of sub within [start:end].
            fn count(vm: &mut Vm, this: $text<'_>, sub: &Value, start: Option<Bound>, end: Option<Bound>) -> PyResult<usize> {
                this.count(vm, sub, start, end)
            }

            /// Return whether [start:end] starts with the prefix, or with one of a tuple of them.
            fn startswith(vm: &mut Vm, this: $text<'_>, prefix: &Value, start: Option<Bound>, end: Option<Bound>) -> PyResult<bool> {
                this.has_affix(vm, Side::Left, prefix, (start, end))
            }

            /// Return whether [start:end] ends with the suffix, or with one of a tuple of them.
            fn endswith(vm: &mut Vm, this: $text<'_>, suffix: &Value, start: Option<Bound>, end: Option<Bound>) -> PyResult<bool> {
                this.has_affix(vm, Side::Right, suffix, (start, end))
            }

            /// Return a copy without the prefix, if it is there.
            fn removeprefix(vm: &mut Vm, this: $text<'_>, prefix: &Value) -> PyResult<Value> {
                this.remove_affix(vm, Side::Left, prefix)
            }

            /// Return a copy without the suffix, if it is there.
            fn removesuffix(vm: &mut Vm, this: $text<'_>, suffix: &Value) -> PyResult<Value> {
                this.remove_affix(vm, Side::Right, suffix)
            }

            /// Return the parts between separators, or between runs of whitespace.
            fn split(
                vm: &mut Vm,
                this: $text<'_>,
                #[named] sep: Option<&Value>,
                #[named] #[default(-1)] maxsplit: i64,
            ) -> PyResult<HeapVec<Value>> {
                this.split_from(vm, Side::Left, sep, maxsplit)
            }

            /// Like split, but work from the end.
            fn rsplit(
                vm: &mut Vm,
                this: $text<'_>,
                #[named] sep: Option<&Value>,
                #[named] #[default(-1)] maxsplit: i64,
            ) -> PyResult<HeapVec<Value>> {
                this.split_from(vm, Side::Right, sep, maxsplit)
            }

            /// Return the lines, with their line breaks if keepends is true.
            fn splitlines(vm: &mut Vm, this: $text<'_>, #[named] #[default(false)] keepends: bool) -> PyResult<HeapVec<Value>> {
                this.split_lines(vm, keepends)
            }

            /// Return what precedes the first separator, the separator, and what follows it.
            fn partition(vm: &mut Vm, this: $text<'_>, sep: &Value) -> PyResult<(Value, Value, Value)> {
                this.partition(vm, Side::Left, sep)
            }

            /// Return what precedes the last separator, the separator, and what follows it.
            fn rpartition(vm: &mut Vm, this: $text<'_>, sep: &Value) -> PyResult<(Value, Value, Value)> {
                this.partition(vm, Side::Right, sep)
            }

            /// Concatenate the items of the iterable, with this between them.
            fn join(vm: &mut Vm, this: $text<'_>, iterable: &Value) -> Step {
                this.start_join(vm, iterable)
            }

            /// Return a copy without whitespace, or the given characters, at either end.
            fn strip(vm: &mut Vm, this: $text<'_>, chars: Option<&Value>) -> PyResult<Value> {
                this.strip(vm, "strip", Ends::Both, chars)
            }

            /// Return a copy without whitespace, or the given characters, at the start.
            fn lstrip(vm: &mut Vm, this: $text<'_>, chars: Option<&Value>) -> PyResult<Value> {
                this.strip(vm, "lstrip", Ends::Left, chars)
            }

            /// Return a copy without whitespace, or the given characters, at the end.
            fn rstrip(vm: &mut Vm, this: $text<'_>, chars: Option<&Value>) -> PyResult<Value> {
                this.strip(vm, "rstrip", Ends::Right, chars)
            }

            /// Return a copy padded on both sides to the width.
            fn center(vm: &mut Vm, this: $text<'_>, width: i64, fillchar: Given<&Value>) -> PyResult<Value> {
                this.justify(vm, "center", Align::Center, width, fillchar)
            }

            /// Return a copy padded on the right to the width.
            fn ljust(vm: &mut Vm, this: $text<'_>, width: i64, fillchar: Given<&Value>) -> PyResult<Value> {
                this.justify(vm, "ljust", Align::Left, width, fillchar)
            }

            /// Return a copy padded on the left to the width.
            fn rjust(vm: &mut Vm, this: $text<'_>, width: i64, fillchar: Given<&Value>) -> PyResult<Value> {
                this.justify(vm, "rjust", Align::Right, width, fillchar)
            }

            /// Return a copy padded to the width with zeros, after any sign.
            fn zfill(vm: &mut Vm, this: $text<'_>, width: i64) -> PyResult<Value> {
                this.pad(vm, Align::AfterSign, width, b"0")
            }

            /// Return a copy with spaces in place of tabs.
            fn expandtabs(vm: &mut Vm, this: $text<'_>, #[named] #[default(8)] tabsize: i32) -> PyResult<Value> {
                this.expand_tabs(vm, tabsize)
            }

            /// Return a copy in lowercase.
            fn lower(vm: &mut Vm, this: $text<'_>) -> PyResult<Value> {
                this.change_case(vm, Change::Lower)
            }

            /// Return a copy in uppercase.
            fn upper(vm: &mut Vm, this: $text<'_>) -> PyResult<Value> {
                this.change_case(vm, Change::Upper)
            }

            /// Return a copy in which only the first letter of each word is a capital.
            fn title(vm: &mut Vm, this: $text<'_>) -> PyResult<Value> {
                this.change_case(vm, Change::Title)
            }

            /// Return a copy in which only the first character is a capital.
            fn capitalize(vm: &mut Vm, this: $text<'_>) -> PyResult<Value> {
                this.change_case(vm, Change::Capitalize)
            }

            /// Return a copy with uppercase and lowercase exchanged.
            fn swapcase(vm: &mut Vm, this: $text<'_>) -> PyResult<Value> {
                this.change_case(vm, Change::Swap)
            }

            /// Return whether it is not empty and has only letters.
            #[shortcut(IsAlpha)]
            fn isalpha(vm: &mut Vm, this: $text<'_>) -> PyResult<bool> {
                this.is_all(vm, unicode::is_alpha)
            }

            /// Return whether it is not empty and has only letters and numerals.
            #[shortcut(IsAlnum)]
            fn isalnum(vm: &mut Vm, this: $text<'_>) -> PyResult<bool> {
                this.is_all(vm, unicode::is_alnum)
            }

            /// Return whether it is not empty and has only digits.
            #[shortcut(IsDigit)]
            fn isdigit(vm: &mut Vm, this: $text<'_>) -> PyResult<bool> {
                this.is_all(vm, unicode::is_digit)
            }

            /// Return whether it is not empty and has only whitespace.
            #[shortcut(IsSpace)]
            fn isspace(vm: &mut Vm, this: $text<'_>) -> PyResult<bool> {
                this.is_all(vm, |point| this.alphabet.is_space(point))
            }

            /// Return whether it has only ASCII characters.
            fn isascii(vm: &mut Vm, this: $text<'_>) -> PyResult<bool> {
                match this.alphabet {
                    Alphabet::Bytes => vm.charge_bytes(this.len()).map(|()| this.is_ascii()),
                    alphabet => Ok(alphabet == Alphabet::Ascii),
                }
            }

            /// Return whether it has cased characters, and all are lowercase.
            fn islower(vm: &mut Vm, this: $text<'_>) -> PyResult<bool> {
                this.holds(vm, |text| case::is_all(text, unicode::is_lower))
            }

            /// Return whether it has cased characters, and all are uppercase.
            fn isupper(vm: &mut Vm, this: $text<'_>) -> PyResult<bool> {
                this.holds(vm, |text| case::is_all(text, unicode::is_upper))
            }

            /// Return whether it has words, and only the first letter of each is a capital.
            fn istitle(vm: &mut Vm, this: $text<'_>) -> PyResult<bool> {
                this.holds(vm, case::is_title)
            }
        }
    )*};
}

text_methods!(STR StrText StrTextMethods, BYTES Text BytesTextMethods, BYTEARRAY Text ByteArrayTextMethods);
