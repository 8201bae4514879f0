//! From JSON text to values.

use std::cell::RefCell;

use montane_formats::json::{Number, SyntaxError, scan_number, scan_string, skip_space};
use montane_text::utf8;
use montane_vm::prelude::text::hash_text;
use montane_vm::prelude::*;

use super::{ACCELERATOR, MAX_DEPTH, first_argument};

const EXPECTING_VALUE: &str = "Expecting value";
const CACHED_KEYS: usize = 256;
const LONGEST_CACHED_KEY: usize = 64;

#[derive(Clone, Default, State)]
pub struct Hooks {
    object: Option<Value>,
    pairs: Option<Value>,
    float: Option<Value>,
    int: Option<Value>,
    constant: Option<Value>,
    /// Strings may hold control characters.
    lenient: bool,
}

class!(SCANNER: Hooks = ClassDef::new("_json.Scanner").hidden());

impl Hooks {
    /// `None` if there is a keyword that only a custom class can understand.
    #[inline]
    pub fn from_keywords(vm: &mut Vm, keywords: Keywords<'_>) -> PyResult<Option<Self>> {
        let mut hooks = Self::default();
        for (name, value) in keywords.iter() {
            if !hooks.set(vm, name, value)? {
                return Ok(None);
            }
        }
        Ok(Some(hooks))
    }

    fn set(&mut self, vm: &mut Vm, name: &Str, value: &Value) -> PyResult<bool> {
        let hook = Some(value.clone()).filter(|hook| !hook.is_none());
        match name.as_bytes() {
            b"object_hook" => self.object = hook,
            b"object_pairs_hook" => self.pairs = hook,
            b"parse_float" => self.float = hook.filter(|hook| !hook.is(FLOAT.as_value())),
            b"parse_int" => self.int = hook.filter(|hook| !hook.is(INT.as_value())),
            b"parse_constant" => self.constant = hook,
            b"strict" => self.lenient = !vm.truth(value)?,
            other => return Ok(other == b"cls" && hook.is_none()),
        }
        Ok(true)
    }
}

/// Recent keys, by their hash, so that records share theirs within a document and across documents.
#[derive(Default, State)]
struct Keys {
    #[state(cache)]
    recent: RefCell<HeapVec<Option<Ref<Str>>>>,
}

class!(KEYS: Keys = ClassDef::new("@json.keys").hidden());

/// An array or an object that is not closed yet.
#[derive(Clone, Copy, State)]
struct Open {
    is_object: bool,
    /// Where its contents start among the values.
    base: usize,
}

#[derive(State)]
struct Decode {
    source: Ref<Str>,
    hooks: Hooks,
    /// The value must be all of the source. Otherwise the result tells where it ends.
    is_document: bool,
    offset: usize,
    expects_value: bool,
    open: HeapVec<Open>,
    /// The items, or the keys and values in turn, of everything that is open.
    values: HeapVec<Value>,
    /// A hook and its argument. What it returns is the next value.
    call: Option<(Value, Value)>,
}

resumable!(Decode, "json.decode");

pub fn start_document(vm: &mut Vm, source: Ref<Str>, hooks: Hooks) -> Step {
    let offset = skip_space(source.as_bytes(), 0);
    vm.run(Decode::new(source, hooks, offset, true))
}

impl Routine for Decode {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        loop {
            if let Some((hook, argument)) = &self.call {
                let value = cx.call(vm, hook, std::slice::from_ref(argument))?;
                self.call = None;
                self.values.add(value)?;
            }
            self.parse(vm)?;
            if self.call.is_none() {
                break;
            }
        }
        let (value, end) = (self.values.pop().unwrap_or_default(), skip_space(self.source.as_bytes(), self.offset));
        match self.is_document {
            false => Ok((value, self.source.char_index(self.offset)).into()),
            true if end < self.source.byte_len() => Err(self.error(vm, "Extra data", end).into()),
            true => Ok(value),
        }
    }
}

#[cold]
fn decode_error(vm: &mut Vm, source: &Ref<Str>, error: SyntaxError) -> PyErr {
    // A string that is scanned from the very start has its opening quote at -1.
    let position = if error.offset == usize::MAX { -1 } else { source.char_index(error.offset) as i64 };
    match vm.import_attr("json.decoder", s!("JSONDecodeError")).map(Value::into_ref) {
        Ok(Ok(class)) => vm.instantiate_error(&class, &[error.message.into(), source.into(), position.into()]),
        Ok(Err(_)) => value_error!("{}", error.message),
        Err(failure) => failure,
    }
}

/// What one call of [`Decode::parse`] works with.
struct Scratch<'a> {
    source: &'a Ref<Str>,
    keys: &'a Keys,
    unescaped: Vec<u8>,
}

impl Decode {
    fn new(source: Ref<Str>, hooks: Hooks, offset: usize, is_document: bool) -> Self {
        let (open, values) = (HeapVec::new(), HeapVec::with_capacity(16));
        Self { source, hooks, is_document, offset, expects_value: true, open, values, call: None }
    }

    #[cold]
    fn error(&self, vm: &mut Vm, message: &'static str, offset: usize) -> PyErr {
        if message == EXPECTING_VALUE && !self.is_document {
            return PyErr::new(&exc::STOP_ITERATION, self.source.char_index(offset));
        }
        decode_error(vm, &self.source, SyntaxError { message, offset })
    }

    /// Reads until the outermost value is complete, or a hook has to be called.
    fn parse(&mut self, vm: &mut Vm) -> PyResult<()> {
        let (source, keys) = (self.source.clone(), vm.state::<Keys>());
        let mut scratch = Scratch { source: &source, keys: &keys, unescaped: Vec::new() };
        let text = source.as_bytes();
        while self.call.is_none() {
            let start = self.offset;
            if std::mem::take(&mut self.expects_value) {
                self.value(vm, &mut scratch)?;
            } else {
                let Some(&open) = self.open.last() else { break };
                let at = skip_space(text, start);
                match (text.get(at), open.is_object) {
                    (Some(b','), _) => self.after_comma(vm, &mut scratch, at, open.is_object)?,
                    (Some(b']'), false) | (Some(b'}'), true) => self.close(vm, at)?,
                    _ => return Err(self.error(vm, "Expecting ',' delimiter", at)),
                }
            }
            vm.charge(1 + (self.offset - start) / 32)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn after_comma(&mut self, vm: &mut Vm, scratch: &mut Scratch<'_>, comma: usize, in_object: bool) -> PyResult<()> {
        let text = scratch.source.as_bytes();
        self.offset = skip_space(text, comma + 1);
        self.expects_value = true;
        match (text.get(self.offset), in_object) {
            (Some(b']'), false) => Err(self.error(vm, "Illegal trailing comma before end of array", comma)),
            (Some(b'}'), true) => Err(self.error(vm, "Illegal trailing comma before end of object", comma)),
            (_, true) => self.key(vm, scratch),
            (_, false) => Ok(()),
        }
    }

    /// Reads a key and its colon.
    #[inline(always)]
    fn key(&mut self, vm: &mut Vm, scratch: &mut Scratch<'_>) -> PyResult<()> {
        let text = scratch.source.as_bytes();
        if text.get(self.offset) != Some(&b'"') {
            return Err(self.error(vm, "Expecting property name enclosed in double quotes", self.offset));
        }
        let scanned = scan_string(text, self.offset + 1, !self.hooks.lenient, &mut scratch.unescaped)
            .map_err(|error| decode_error(vm, scratch.source, error))?;
        self.values.add(scratch.keys.get(scanned.text)?.into())?;
        let colon = skip_space(text, scanned.end);
        if text.get(colon) != Some(&b':') {
            return Err(self.error(vm, "Expecting ':' delimiter", colon));
        }
        self.offset = skip_space(text, colon + 1);
        Ok(())
    }

    #[inline(always)]
    fn value(&mut self, vm: &mut Vm, scratch: &mut Scratch<'_>) -> PyResult<()> {
        let (text, start) = (scratch.source.as_bytes(), self.offset);
        let (value, length) = match *text.get(start..).unwrap_or_default() {
            [b'"', ..] => {
                let scanned = scan_string(text, start + 1, !self.hooks.lenient, &mut scratch.unescaped)
                    .map_err(|error| decode_error(vm, scratch.source, error))?;
                reserve(scanned.text.len())?;
                let is_verbatim = scanned.text.len() == scanned.end - start - 2;
                let string =
                    if is_verbatim { scratch.source.piece(scanned.text) } else { Str::from_text(scanned.text) };
                (string.into(), scanned.end - start)
            }
            [bracket @ (b'[' | b'{'), ..] => return self.open(vm, scratch, bracket == b'{'),
            [b'n', b'u', b'l', b'l', ..] => (Value::none(), 4),
            [b't', b'r', b'u', b'e', ..] => (true.into(), 4),
            [b'f', b'a', b'l', b's', b'e', ..] => (false.into(), 5),
            _ => return self.number(vm, text),
        };
        self.offset += length;
        self.values.add(value)
    }

    #[inline(always)]
    fn number(&mut self, vm: &mut Vm, text: &[u8]) -> PyResult<()> {
        let start = self.offset;
        let Some((number, end)) = scan_number(text, start) else { return self.constant(vm, text) };
        self.offset = end;
        let digits = &text[start..end];
        let hook = if let Number::Small(_) | Number::Big = number { &self.hooks.int } else { &self.hooks.float };
        if let Some(hook) = hook {
            self.call = Some((hook.clone(), new_str(digits)?.into()));
            return Ok(());
        }
        self.values.add(match number {
            Number::Small(int) => int.into(),
            Number::Float(float) => float.into(),
            Number::Big => vm.int_from_text(digits)?,
            Number::LongFloat => utf8::to_str_lossy(digits).parse::<f64>().unwrap_or_default().into(),
        })
    }

    #[cold]
    fn constant(&mut self, vm: &mut Vm, text: &[u8]) -> PyResult<()> {
        let rest = text.get(self.offset..).unwrap_or_default();
        let constants = [("NaN", f64::NAN), ("Infinity", f64::INFINITY), ("-Infinity", f64::NEG_INFINITY)];
        let Some((name, value)) = constants.into_iter().find(|(name, _)| rest.starts_with(name.as_bytes())) else {
            return Err(self.error(vm, EXPECTING_VALUE, self.offset));
        };
        self.offset += name.len();
        self.call = self.hooks.constant.clone().map(|hook| (hook, name.into()));
        if self.call.is_none() { self.values.add(Value::plain_float(value)) } else { Ok(()) }
    }

    fn open(&mut self, vm: &mut Vm, scratch: &mut Scratch<'_>, is_object: bool) -> PyResult<()> {
        if self.open.len() >= MAX_DEPTH {
            let noun = if is_object { "object" } else { "array" };
            let activity = format!("while decoding a JSON {noun} from a unicode string");
            return Err(error!(exc::RECURSION_ERROR, "maximum recursion depth exceeded {activity}"));
        }
        self.open.add(Open { is_object, base: self.values.len() })?;
        let text = scratch.source.as_bytes();
        self.offset = skip_space(text, self.offset + 1);
        if text.get(self.offset) == Some(if is_object { &b'}' } else { &b']' }) {
            return self.close(vm, self.offset);
        }
        self.expects_value = true;
        if is_object { self.key(vm, scratch) } else { Ok(()) }
    }

    fn close(&mut self, vm: &mut Vm, bracket: usize) -> PyResult<()> {
        self.offset = bracket + 1;
        let Some(Open { is_object, base }) = self.open.pop() else { return Ok(()) };
        let base = base.min(self.values.len());
        let mut contents = self.values.drain(base..);
        let count = contents.len();
        reserve(count * size_of::<Value>())?;
        let (value, hook) = if !is_object {
            let mut items = HeapVec::with_capacity(count);
            items.extend(&mut contents);
            (items.into(), &None)
        } else if self.hooks.pairs.is_some() {
            let pairs = std::iter::from_fn(|| Some(Value::from((contents.next()?, contents.next()?))));
            (pairs.collect::<HeapVec<_>>().into(), &self.hooks.pairs)
        } else {
            let mut table = Table::with_capacity(count / 2)?;
            while let (Some(key), Some(value)) = (contents.next(), contents.next()) {
                key.exact::<Str>().map_or(Ok(()), |key| table.set_name(key, value))?;
            }
            (Dict::from_table(table).into(), &self.hooks.object)
        };
        drop(contents);
        vm.charge_items(count)?;
        match hook {
            Some(hook) => self.call = Some((hook.clone(), value)),
            None => self.values.add(value)?,
        }
        Ok(())
    }
}

impl Keys {
    #[inline(always)]
    fn get(&self, text: &[u8]) -> PyResult<Ref<Str>> {
        if text.len() > LONGEST_CACHED_KEY {
            return new_str(text);
        }
        let mut recent = self.recent.borrow_mut();
        if recent.is_empty() {
            recent.resize(CACHED_KEYS, None);
        }
        let slot = &mut recent[hash_text(text) as usize % CACHED_KEYS];
        slot.take_if(|known| known.as_bytes() != text);
        Ok(slot.get_or_insert_with(|| Str::from_text(text)).clone())
    }
}

#[members(SCANNER)]
impl ScannerMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, #[named] context: &Value) -> PyResult<Ref<Hooks>> {
        let mut hooks = Hooks::default();
        let names = [
            s!("strict"),
            s!("object_hook"),
            s!("object_pairs_hook"),
            s!("parse_float"),
            s!("parse_int"),
            s!("parse_constant"),
        ];
        for name in names {
            let value = vm.get_attr(context, name)?;
            hooks.set(vm, name, &value)?;
        }
        Ok(Ref::new(hooks))
    }

    fn __call__(vm: &mut Vm, this: &Ref<Hooks>, #[named] string: &Value, #[named] idx: i64) -> Step {
        let source = first_argument(string)?;
        let index = usize::try_from(idx).map_err(|_| value_error!("idx cannot be negative"))?;
        if index >= source.len() {
            return Err(PyErr::new(&exc::STOP_ITERATION, idx));
        }
        vm.run(Decode::new(source.clone(), Hooks::clone(this), source.byte_offset(index), false))
    }
}

#[members(ACCELERATOR)]
impl Scanning {
    #[constant]
    fn make_scanner() -> &'static Class {
        &SCANNER
    }

    /// Return the JSON string whose content starts at end, and the index after its closing quote.
    fn scanstring(vm: &mut Vm, string: &Value, end: i64, #[default(true)] strict: bool) -> PyResult<(Ref<Str>, usize)> {
        let source = first_argument(string)?;
        let index = usize::try_from(end).ok().filter(|&index| index <= source.len());
        let start = source.byte_offset(index.ok_or_else(|| value_error!("end is out of bounds"))?);
        let mut unescaped = Vec::new();
        let scanned = scan_string(source.as_bytes(), start, strict, &mut unescaped)
            .map_err(|error| decode_error(vm, source, error))?;
        vm.charge_bytes(scanned.end - start)?;
        Ok((new_str(scanned.text)?, source.char_index(scanned.end)))
    }
}
