//! The SQL functions that are ours: those that the bundled build lacks, that would reach outside the session, that must
//! outlast a dump, or whose time in SQLite is quadratic and cannot be interrupted.

use std::ffi::{CStr, c_int};
use std::ptr;

use libsqlite3_sys as ffi;
use memchr::memmem;
use montane_vm::prelude::*;

use super::Frame;
use super::callbacks::{Reply, arguments};
use super::statement::{bytes_of_value, datum_of, text_of_value};
use crate::datum::Datum;

#[derive(Clone, Copy)]
enum Builtin {
    Unary(fn(f64) -> f64),
    Binary(fn(f64, f64) -> f64),
    /// It leaves an integer as it is.
    Rounding(fn(f64) -> f64),
    /// A function of its arguments alone, and how many those are.
    Pure(c_int, fn(&Call<'_, '_>)),
    Impure(c_int, fn(&Call<'_, '_>)),
}

use Builtin::*;

fn positive(number: f64) -> f64 {
    if number > 0.0 { number } else { f64::NAN }
}

const BUILTINS: &[(&CStr, Builtin)] = &[
    (c"acos", Unary(f64::acos)),
    (c"acosh", Unary(f64::acosh)),
    (c"asin", Unary(f64::asin)),
    (c"asinh", Unary(f64::asinh)),
    (c"atan", Unary(f64::atan)),
    (c"atan2", Binary(f64::atan2)),
    (c"atanh", Unary(f64::atanh)),
    (c"ceil", Rounding(f64::ceil)),
    (c"ceiling", Rounding(f64::ceil)),
    (c"cos", Unary(f64::cos)),
    (c"cosh", Unary(f64::cosh)),
    (c"degrees", Unary(|x| x * (180.0 / std::f64::consts::PI))),
    (c"exp", Unary(f64::exp)),
    (c"floor", Rounding(f64::floor)),
    (c"ln", Unary(|x| positive(x).ln())),
    (c"log", Unary(|x| positive(x).log10())),
    (c"log", Binary(|base, x| positive(x).ln() / positive(positive(base).ln()))),
    (c"log10", Unary(|x| positive(x).log10())),
    (c"log2", Unary(|x| positive(x).log2())),
    (c"mod", Binary(|x, y| x % y)),
    (c"pi", Pure(0, |call| call.reply.set(Datum::Real(std::f64::consts::PI)))),
    (c"pow", Binary(f64::powf)),
    (c"power", Binary(f64::powf)),
    (c"radians", Unary(f64::to_radians)),
    (c"sin", Unary(f64::sin)),
    (c"sinh", Unary(f64::sinh)),
    (c"sqrt", Unary(f64::sqrt)),
    (c"tan", Unary(f64::tan)),
    (c"tanh", Unary(f64::tanh)),
    (c"trunc", Rounding(f64::trunc)),
    (c"instr", Pure(2, instr)),
    (c"replace", Pure(3, replace)),
    (c"ltrim", Pure(2, |call| trim(call, true, false))),
    (c"rtrim", Pure(2, |call| trim(call, false, true))),
    (c"trim", Pure(2, |call| trim(call, true, true))),
    (c"changes", Impure(0, |call| call.answer(|| call.frame.changes()))),
    (c"total_changes", Impure(0, |call| call.answer(|| call.frame.db.total_changes()))),
    (c"random", Impure(0, |call| call.answer(|| (call.frame.engine.random() as i64).max(-i64::MAX)))),
    (c"randomblob", Impure(1, random_blob)),
    // This takes the address of code, and gives one.
    (c"fts3_tokenizer", Impure(1, |call| call.reply.fail("not authorized"))),
    (c"fts3_tokenizer", Impure(2, |call| call.reply.fail("not authorized"))),
];

/// A call in progress. Each argument is read in one form only, so that what is borrowed from it stays valid.
struct Call<'a, 'b> {
    frame: &'a Frame<'b>,
    reply: Reply,
    arguments: &'a [*mut ffi::sqlite3_value],
}

impl Call<'_, '_> {
    fn kind(&self, index: usize) -> c_int {
        // SAFETY: the argument lives as long as the call.
        unsafe { ffi::sqlite3_value_type(self.arguments[index]) }
    }

    fn text(&self, index: usize) -> Option<&[u8]> {
        // SAFETY: as above.
        (self.kind(index) != ffi::SQLITE_NULL).then(|| unsafe { text_of_value(self.arguments[index]) })
    }

    /// The argument, if it is a number or the text of one.
    fn number(&self, index: usize) -> Option<Datum<'_>> {
        // SAFETY: as above.
        unsafe {
            let kind = ffi::sqlite3_value_numeric_type(self.arguments[index]);
            matches!(kind, ffi::SQLITE_INTEGER | ffi::SQLITE_FLOAT).then(|| datum_of(self.arguments[index]))
        }
    }

    fn real(&self, index: usize) -> Option<f64> {
        // SAFETY: as above.
        self.number(index).map(|_| unsafe { ffi::sqlite3_value_double(self.arguments[index]) })
    }

    fn answer(&self, number: impl FnOnce() -> i64) {
        self.reply.set(self.frame.taped_integer(|| Some(number())).map_or(Datum::Null, Datum::Integer));
    }

    /// Pays for a result of this size, or fails the call.
    fn may_build(&self, len: usize) -> bool {
        if self.frame.limit(ffi::SQLITE_LIMIT_LENGTH, -1).is_ok_and(|most| len > most as usize) {
            self.reply.fail_with_code(ffi::SQLITE_TOOBIG);
        } else if !self.frame.has_room_for(len.saturating_mul(2)) {
            self.reply.fail_with_code(ffi::SQLITE_NOMEM);
        } else {
            return true;
        }
        false
    }
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

fn instr(call: &Call<'_, '_>) {
    if call.kind(0) == ffi::SQLITE_BLOB && call.kind(1) == ffi::SQLITE_BLOB {
        // SAFETY: the arguments live as long as the call.
        let found = unsafe { memmem::find(bytes_of_value(call.arguments[0]), bytes_of_value(call.arguments[1])) };
        call.reply.set(Datum::Integer(found.map_or(0, |at| at as i64 + 1)));
    } else if let (Some(text), Some(needle)) = (call.text(0), call.text(1)) {
        let chars = |at: usize| text[..at].iter().filter(|&&byte| !is_continuation(byte)).count() as i64;
        call.reply.set(Datum::Integer(memmem::find(text, needle).map_or(0, |at| chars(at) + 1)));
    }
}

fn replace(call: &Call<'_, '_>) {
    let (Some(text), Some(old)) = (call.text(0), call.text(1)) else { return };
    if old.first().is_none_or(|&byte| byte == 0) {
        return call.reply.set(Datum::Text(text));
    }
    let (Some(new), finder) = (call.text(2), memmem::Finder::new(old)) else { return };
    let growth = new.len().checked_sub(old.len()).filter(|&more| more > 0);
    let most = text.len().saturating_add(growth.map_or(0, |more| finder.find_iter(text).count().saturating_mul(more)));
    if call.may_build(most) {
        let (mut out, mut copied) = (Vec::with_capacity(most), 0);
        for at in finder.find_iter(text) {
            out.extend_from_slice(&text[copied..at]);
            out.extend_from_slice(new);
            copied = at + old.len();
        }
        out.extend_from_slice(&text[copied..]);
        call.reply.set(Datum::Text(&out));
    }
}

fn characters(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.chunk_by(|_, &next| is_continuation(next))
}

fn trim(call: &Call<'_, '_>, at_start: bool, at_end: bool) {
    let (Some(mut text), Some(unwanted)) = (call.text(0), call.text(1)) else { return };
    let long: Option<rustc_hash::FxHashSet<_>> = (unwanted.len() > 32).then(|| characters(unwanted).collect());
    let is_unwanted = |it: &&[u8]| {
        long.as_ref().map_or_else(|| characters(unwanted).any(|other| other == *it), |set| set.contains(it))
    };
    if at_start {
        text = &text[characters(text).take_while(is_unwanted).map(<[u8]>::len).sum()..];
    }
    if at_end {
        text = &text[..text.len() - characters(text).rev().take_while(is_unwanted).map(<[u8]>::len).sum::<usize>()];
    }
    call.reply.set(Datum::Text(text));
}

fn random_blob(call: &Call<'_, '_>) {
    // SAFETY: the argument lives as long as the call.
    let len = usize::try_from(unsafe { ffi::sqlite3_value_int64(call.arguments[0]) }.max(1)).unwrap_or(usize::MAX);
    if call.may_build(len) {
        let bytes = || {
            std::iter::repeat_with(|| call.frame.engine.random().to_le_bytes())
                .take(len.div_ceil(8))
                .collect::<Vec<_>>()
        };
        call.frame.taped(
            |tape| {
                tape.push(Datum::Blob(&bytes().as_flattened()[..len]));
                Some(())
            },
            |datum| call.reply.set(datum),
        );
    }
}

/// A result that is not a number becomes `NULL`, and so does none.
fn evaluate(builtin: Builtin, call: &Call<'_, '_>) -> Option<()> {
    call.reply.set(match builtin {
        Unary(function) => Datum::Real(function(call.real(0)?)),
        Binary(function) => Datum::Real(function(call.real(0)?, call.real(1)?)),
        Rounding(function) => match call.number(0)? {
            Datum::Real(number) => Datum::Real(function(number)),
            integer => integer,
        },
        Pure(_, function) | Impure(_, function) => {
            function(call);
            return Some(());
        }
    });
    Some(())
}

unsafe extern "C" fn on_builtin(
    context: *mut ffi::sqlite3_context,
    count: c_int,
    values: *mut *mut ffi::sqlite3_value,
) {
    // SAFETY: SQLite passes that many values.
    let (reply, arguments) = (Reply(context), unsafe { arguments(count, values) });
    Frame::current(|frame| evaluate(BUILTINS[reply.index()].1, &Call { frame, reply, arguments }));
}

impl Frame<'_> {
    pub(super) fn define_builtins(&self) -> PyResult<()> {
        BUILTINS.iter().enumerate().try_for_each(|(index, &(name, builtin))| {
            let (count, purity) = match builtin {
                Unary(_) | Rounding(_) => (1, ffi::SQLITE_DETERMINISTIC),
                Binary(_) => (2, ffi::SQLITE_DETERMINISTIC),
                Pure(count, _) => (count, ffi::SQLITE_DETERMINISTIC),
                Impure(count, _) => (count, 0),
            };
            let (flags, data) = (ffi::SQLITE_UTF8 | ffi::SQLITE_INNOCUOUS | purity, ptr::without_provenance_mut(index));
            // SAFETY: the connection is open, and the data is only a number.
            self.check(unsafe {
                ffi::sqlite3_create_function_v2(
                    self.raw(),
                    name.as_ptr(),
                    count,
                    flags,
                    data,
                    Some(on_builtin),
                    None,
                    None,
                    None,
                )
            })
        })
    }
}
