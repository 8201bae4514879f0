//! Writing values.

use std::collections::VecDeque;
use std::ptr::NonNull;
use std::sync::Arc;

use montane_bytecode::{Code, Source};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::names::name_of;
use super::version::{Versioned, Versions};
use super::{SPECIALS, envelope, shape_flag, tag};
use crate::heap::heap;
use crate::object::{Header, Layout, Payload, flag};
use crate::{State, Str, Tuple, Value};

/// Why a session cannot be dumped as it stands. The session is unharmed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveError(String);

impl std::fmt::Display for SaveError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "the session cannot be dumped: {}", self.0)
    }
}

impl std::error::Error for SaveError {}

impl From<SaveError> for montane_types::MontyException {
    fn from(error: SaveError) -> Self {
        Self::new("RuntimeError", error.to_string())
    }
}

/// Writes a dump. Everything that it is shown must stay alive until [`Saver::finish`].
#[derive(Default)]
#[doc(hidden)]
pub struct Saver {
    out: Vec<u8>,
    numbers: FxHashMap<u64, usize>,
    /// Objects whose bodies are still to be written.
    queue: VecDeque<NonNull<Header>>,
    shapes: FxHashMap<(u64, u8, u8), usize>,
    codes: FxHashMap<*const Code, usize>,
    codes_numbered: usize,
    sources: FxHashMap<*const Source, usize>,
    pub(super) packages: super::packaged::SavedPackages,
    versions: Versions,
    refusal: Option<SaveError>,
}

struct Append<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Append<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

pub(super) fn has_trailer(layout: &Layout) -> bool {
    std::ptr::eq(layout, Tuple::layout()) || std::ptr::eq(layout, Str::layout())
}

impl Saver {
    pub(crate) fn new() -> Self {
        Self { out: envelope::unsealed(), ..Self::default() }
    }

    /// Notes that the dump holds the current version of a type.
    #[inline]
    pub fn version(&mut self, saved: &'static Versioned) {
        self.versions.note(saved);
    }

    /// Fails the whole dump. `why` names the object, and says what the program can do about it.
    #[cold]
    pub fn refuse(&mut self, why: impl Into<String>) {
        self.refusal.get_or_insert(SaveError(why.into()));
    }

    #[inline]
    pub fn serde<T: Serialize + ?Sized>(&mut self, data: &T) {
        if let Err(error) = postcard::serialize_with_flavor(data, Append(&mut self.out)) {
            self.refuse_data(&error);
        }
    }

    #[cold]
    fn refuse_data(&mut self, error: &postcard::Error) {
        self.refuse(format!("some of its data cannot be written ({error})"));
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.serde(&bytes.len());
        self.out.extend_from_slice(bytes);
    }

    /// `number` inside the tag if it is among the first `run`, else after the long tag.
    #[inline]
    fn tagged(&mut self, short: u8, run: usize, long: u8, number: usize) {
        if number < run {
            self.out.push(short + number as u8);
        } else {
            self.serde(&(long, number));
        }
    }

    #[inline]
    pub fn value(&mut self, value: &Value) {
        if let Some(header) = value.header() {
            return self.object(value, header, value.is_unique() && !header.has(flag::INTERNED));
        }
        match (value.as_small_int(), value.as_inline_float()) {
            (Some(int), _) if (0..tag::SHORT_RUN as i64).contains(&int) => self.out.push(tag::SHORT_INT + int as u8),
            (Some(int), _) => self.serde(&(tag::INT, int)),
            (_, Some(float)) => self.serde(&(tag::FLOAT, float)),
            _ => {
                let tag_of = |bits| SPECIALS.iter().position(|&special| special == bits);
                self.out.push(tag_of(value.bits()).or(tag_of(Value::none().bits())).unwrap_or_default() as u8);
            }
        }
    }

    fn object(&mut self, value: &Value, header: &Header, is_unique: bool) {
        if !is_unique {
            let next = self.numbers.len();
            let number = *self.numbers.entry(value.bits()).or_insert(next);
            if number < next {
                return self.tagged(tag::SHORT_NUMBERED, tag::SHORT_RUN, tag::NUMBERED, number);
            }
            if let id @ 1.. = heap().side.issued_id(header) {
                self.serde(&(tag::WITH_ID, id));
            }
        }
        if let Some(text) = value.exact::<Str>() {
            match header.has(flag::INTERNED | flag::STATIC) {
                true => self.serde(&(tag::INTERNED_STR, text.byte_len())),
                false if is_unique => self.tagged(tag::SHORT_STR, tag::SHORT_RUN, tag::STR, text.byte_len()),
                false => self.serde(&(tag::NUMBERED_STR, text.byte_len())),
            }
            self.out.extend_from_slice(text.as_bytes());
        } else if header.has(flag::STATIC) {
            self.serde(&(tag::STATIC, name_of(value)));
        } else {
            self.shape(value, header, is_unique);
            self.queue.push_back(header.into());
        }
    }

    /// The index of the object's shape, then the shape itself if it is new.
    fn shape(&mut self, value: &Value, header: &Header, is_unique: bool) {
        let (class, layout) = (value.class(), header.layout());
        let in_heap = class.heap().is_some();
        let class = if in_heap { layout.class } else { &class };
        let flags = if in_heap { shape_flag::PYTHON_CLASS } else { 0 }
            | if header.has(flag::FINALIZE) { shape_flag::NEEDS_FINALIZING } else { 0 };
        let next = self.shapes.len();
        let index = *self.shapes.entry((class.as_value().bits(), flags, header.fields)).or_insert(next);
        if is_unique {
            self.tagged(tag::SHORT_OBJECT, tag::SHORT_OBJECTS, tag::OBJECT, index);
        } else {
            self.serde(&(tag::NUMBERED_OBJECT, index));
        }
        if index == next {
            self.serde(&(name_of(class.as_value()), flags, header.fields));
        }
        if has_trailer(layout) {
            let text = value.downcast::<Str>().map(|text| text.trailer_bytes());
            self.serde(&text.or_else(|| value.downcast::<Tuple>().map(|tuple| 8 * tuple.len())).unwrap_or_default());
        }
    }

    /// Bytecode and its source, each written once however many objects share it.
    pub(crate) fn code(&mut self, code: &Arc<Code>, source: &Arc<Source>) {
        if let Some(&number) = self.codes.get(&Arc::as_ptr(code)) {
            return self.serde(&(number + 1));
        }
        let next = self.sources.len();
        let number = *self.sources.entry(Arc::as_ptr(source)).or_insert(next);
        self.serde(&(0usize, number));
        if number == next {
            self.serde(&**source);
        }
        self.serde(&**code);
        let mut tree = vec![code];
        while let Some(code) = tree.pop() {
            self.codes.entry(Arc::as_ptr(code)).or_insert(self.codes_numbered);
            self.codes_numbered += 1;
            tree.extend(&code.children);
        }
    }

    /// Code of a package is told from other code by the number of its source, which is one that no source can have.
    pub(crate) fn packaged_code(&mut self, function: &montane_bundle::Function) {
        self.serde(&(0usize, self.sources.len() + 1));
        self.place_in_package(function);
    }

    /// Writes the bodies of all objects that were mentioned, and seals the dump.
    pub(crate) fn finish(mut self) -> Result<Vec<u8>, SaveError> {
        while let Some(object) = self.queue.pop_front() {
            // SAFETY: the object is alive, and its layout describes it.
            unsafe {
                let header = object.as_ref();
                if header.class_ref().heap().is_some() {
                    self.value(header.class_ref().as_value());
                }
                if header.fields > 0 {
                    header.filled.get().save(&mut self);
                    header.field_cells().iter().for_each(|field| self.value(&*field.as_ptr()));
                }
                (header.layout().save)(object, &mut self);
            }
        }
        let dump = self.refusal.map_or_else(|| Ok(envelope::seal_with_versions(self.out, &self.versions)), Err)?;
        Ok(if self.packages.is_empty() { dump } else { super::compressed::compress(dump) })
    }
}
