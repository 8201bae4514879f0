//! Reading values from bytes that are not to be trusted.
//!
//! An object is allocated at its first mention, as a bare header that names the builtin class of its
//! payload, and filled in when its body arrives. Until the whole dump is linked, only the loader has it.

use std::ptr::NonNull;
use std::sync::Arc;

use montane_bundle::Packages;
use montane_bytecode::{Source, Unit, Verified};
use montane_text::utf8;
use serde::Deserialize;

use super::names::{class_named, object_named};
use super::packaged::LoadedPackages;
use super::save::has_trailer;
use super::version::{Versioned, Versions};
use super::{SPECIALS, shape_flag, tag};
use crate::heap::{Tracer, heap};
use crate::object::{Header, Kind, MAX_FIELDS, Payload, flag};
use crate::prelude::*;

/// Plain data nests no deeper than this.
const MAX_NESTING: u32 = 64;
/// Enough for a dict of some twenty thousand keys that all collide.
const SPARE_PROBES: usize = 1 << 28;

/// Why a dump was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LoadError {
    /// It does not start as a dump does.
    Foreign,
    /// It was made by a later release, in this format.
    Newer(u8),
    /// It was made by a later release, which saves the type of this name in this version.
    NewerType(Box<str>, u16),
    /// It is shorter than its header says.
    Truncated,
    /// Its checksum does not match.
    Damaged,
    /// Its checksum matches, but what it says is impossible.
    Invalid(Box<str>),
    /// It does not fit the memory limit.
    TooLarge,
    /// It uses a package that is not there, as this says.
    Packages(Box<str>),
}

impl std::fmt::Display for LoadError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Foreign => out.write_str("the data is not a montane dump"),
            Self::Newer(format) => write!(out, "the dump is of format {format}, which needs a newer montane"),
            Self::NewerType(name, version) => {
                write!(out, "the dump holds version {version} of {name}, which needs a newer montane")
            }
            Self::Truncated => out.write_str("the dump is truncated"),
            Self::Damaged => out.write_str("the dump is damaged: its checksum does not match"),
            Self::Invalid(problem) => write!(out, "the dump is invalid: {problem}"),
            Self::Packages(problem) => out.write_str(problem),
            Self::TooLarge => out.write_str("memory limit exceeded: the dump does not fit"),
        }
    }
}

impl std::error::Error for LoadError {}

#[doc(hidden)]
pub type LoadResult<T> = Result<T, Box<LoadError>>;

/// The kinds of thing that a dump holds.
#[derive(Default)]
pub struct Contents {
    /// The builtin classes that have instances. That of its payload stands for a Python class.
    pub classes: Vec<&'static Class>,
    /// All code, nested code too.
    pub codes: Vec<Verified>,
}

#[derive(Clone, Copy)]
struct Shape {
    class: &'static Class,
    flags: u8,
    fields: u8,
}

/// The bytecode of a code object, at its first mention or a later one.
pub(crate) enum SavedCode {
    First(Verified),
    Again(Verified),
    Packaged(montane_bundle::Function),
}

/// An object that has been mentioned.
struct Pending {
    trailer: u32,
    flags: u8,
}

#[doc(hidden)]
pub struct Loader<'a> {
    input: &'a [u8],
    versions: Versions,
    numbered: Vec<Value>,
    shapes: Vec<Shape>,
    /// Each holds one count, so that none is freed before it is filled.
    objects: Vec<NonNull<Header>>,
    pending: Vec<Pending>,
    /// How many objects are filled.
    filled: usize,
    /// The bytes of input that the bodies of tuples and strings are still sure to need.
    owed: usize,
    python_classes: Vec<(usize, Ref<Type>)>,
    pinned: Vec<Value>,
    /// The objects whose charges are computed once all are linked.
    owing: Vec<usize>,
    /// The strings that were interned.
    pub(crate) names: Vec<Ref<Str>>,
    codes: Vec<Verified>,
    sources: Vec<Arc<Source>>,
    pub(super) packages: LoadedPackages,
    depth: u32,
    /// Loading charges no steps, so the work that colliding keys can cause is bounded here.
    probes_left: usize,
}

impl<'a> Loader<'a> {
    /// Reads `input` with `read`, then the bodies of the objects that this mentioned.
    pub(crate) fn run<T: State>(
        (input, versions): (&'a [u8], Versions),
        packages: Packages,
        contents: Option<&mut Contents>,
        read: impl FnOnce(&mut Self) -> LoadResult<T>,
    ) -> LoadResult<(T, Vec<Ref<Str>>)> {
        let mut loader = Self {
            input,
            versions,
            numbered: Vec::new(),
            shapes: Vec::new(),
            objects: Vec::new(),
            pending: Vec::new(),
            filled: 0,
            owed: 0,
            python_classes: Vec::new(),
            pinned: Vec::new(),
            owing: Vec::new(),
            names: Vec::new(),
            codes: Vec::new(),
            sources: Vec::new(),
            packages: LoadedPackages::new(packages),
            depth: 0,
            probes_left: input.len().saturating_mul(16).saturating_add(SPARE_PROBES),
        };
        heap().collection_barred.set(true);
        let roots = read(&mut loader).and_then(|roots| loader.fill_all().map(|()| roots));
        let roots = roots.and_then(|roots| loader.link_all().map(|()| roots)).inspect(Tracer::recharge_roots);
        let Self { numbered, python_classes, pinned, names, objects, filled, shapes, codes, .. } = loader;
        if let Some(contents) = contents {
            *contents = Contents { classes: shapes.iter().map(|shape| shape.class).collect(), codes };
        }
        drop((numbered, python_classes, pinned));
        // SAFETY: the loader's count on each object is given up. After a failure the roots have been
        // dropped, so only these objects refer to each other, and `filled` says which have a payload.
        unsafe {
            if filled < objects.len() {
                heap().free_together(&objects, filled);
            } else {
                objects.into_iter().for_each(|object| drop(Value::from_bits(object.as_ptr().addr() as u64)));
            }
        }
        heap().collection_barred.set(false);
        roots.map(|roots| (roots, names))
    }

    /// The version in which the dump holds a type.
    #[inline]
    pub fn version(&self, saved: &'static Versioned) -> u16 {
        self.versions.of(saved)
    }

    /// Notes that the object being filled has a charge to compute.
    pub fn owe_charge(&mut self) {
        if self.owing.last() != Some(&self.filled) {
            self.owing.push(self.filled);
        }
    }

    /// Converts a field from the type that an earlier version had.
    pub fn upgraded<Earlier: TryInto<T>, T>(&self, earlier: Earlier) -> LoadResult<T> {
        earlier.try_into().map_err(|_| self.invalid("data of an earlier version is inconsistent"))
    }

    #[cold]
    pub fn invalid(&self, problem: &str) -> Box<LoadError> {
        Box::new(LoadError::Invalid(problem.into()))
    }

    #[cold]
    pub fn too_large(&self) -> Box<LoadError> {
        Box::new(LoadError::TooLarge)
    }

    #[inline]
    pub fn require(&self, condition: bool, problem: &str) -> LoadResult<()> {
        if condition { Ok(()) } else { Err(self.invalid(problem)) }
    }

    #[inline]
    pub fn serde<T: Deserialize<'a>>(&mut self) -> LoadResult<T> {
        let (data, rest) = postcard::take_from_bytes(self.input).map_err(|_| self.invalid("some data is malformed"))?;
        self.input = rest;
        Ok(data)
    }

    #[inline]
    fn take(&mut self, count: usize) -> LoadResult<&'a [u8]> {
        self.input.split_off(..count).ok_or_else(|| self.invalid("a length reaches past the end"))
    }

    pub fn bytes(&mut self) -> LoadResult<&'a [u8]> {
        let len = self.serde()?;
        self.take(len)
    }

    pub(crate) fn text(&mut self) -> LoadResult<&'a [u8]> {
        let text = self.bytes()?;
        self.require(utf8::is_valid(text), "a string is not text").map(|()| text)
    }

    /// Reads how many items follow, each of `item_bytes` in memory.
    #[inline]
    pub fn count(&mut self, item_bytes: usize) -> LoadResult<usize> {
        let count = self.serde()?;
        self.bounded(count, item_bytes)
    }

    /// Every item takes at least a byte of input, so no allocation is far larger than the dump.
    #[inline]
    pub(crate) fn bounded(&self, count: usize, item_bytes: usize) -> LoadResult<usize> {
        self.require(count <= self.input.len(), "a count reaches past the end")?;
        reserve(count.saturating_mul(item_bytes)).map_err(|_| self.too_large()).map(|()| count)
    }

    #[inline]
    pub(crate) fn spend_probes(&mut self, probes: usize) -> LoadResult<()> {
        self.probes_left = self.probes_left.checked_sub(probes).ok_or_else(|| self.invalid("too many keys collide"))?;
        Ok(())
    }

    pub(crate) fn nested<T>(&mut self, load: impl FnOnce(&mut Self) -> LoadResult<T>) -> LoadResult<T> {
        self.require(self.depth < MAX_NESTING, "data is nested too deeply")?;
        self.depth += 1;
        let result = load(self);
        self.depth -= 1;
        result
    }

    /// The size of the trailer of the object being filled.
    pub(crate) fn trailer_bytes(&self) -> usize {
        self.pending.get(self.filled).map_or(0, |object| object.trailer as usize)
    }

    /// The trailer of the object being filled, which must have the payload `T` and this many bytes.
    pub(crate) fn trailer<T: Payload>(&self, bytes: usize) -> LoadResult<*mut u8> {
        // SAFETY: the header is initialised.
        let header = self.objects.get(self.filled).map(|object| unsafe { object.as_ref() });
        let header =
            header.filter(|header| std::ptr::eq(header.layout(), T::layout()) && bytes == self.trailer_bytes());
        let header = header.ok_or_else(|| self.invalid("an object has the wrong size"))?;
        Ok(header.at(T::layout().fields_offset + 8 * usize::from(header.fields)))
    }

    /// A value that lives at least until the dump is linked.
    pub(crate) fn pinned_value(&mut self) -> LoadResult<Value> {
        self.value().inspect(|value| self.pinned.push(value.clone()))
    }

    #[inline]
    pub fn value(&mut self) -> LoadResult<Value> {
        let tag = self.take(1)?[0];
        match tag {
            tag::SHORT_STR.. => self.string(usize::from(tag - tag::SHORT_STR)).map(Value::from),
            tag::SHORT_NUMBERED.. => self.known(usize::from(tag - tag::SHORT_NUMBERED)),
            tag::SHORT_INT.. => Ok(Value::from(tag - tag::SHORT_INT)),
            tag::SHORT_OBJECT.. => self.object(usize::from(tag - tag::SHORT_OBJECT)),
            tag::INT => self.serde().map(Value::int),
            tag::FLOAT => self.serde().map(Value::plain_float),
            _ if let Some(&bits) = SPECIALS.get(usize::from(tag)) => Ok(Value::special(bits)),
            _ => self.long_value(tag),
        }
    }

    fn long_value(&mut self, tag: u8) -> LoadResult<Value> {
        let value = match tag {
            tag::NUMBERED => return self.serde().and_then(|number| self.known(number)),
            tag::STR => return self.serde().and_then(|len| self.string(len)).map(Value::from),
            tag::OBJECT => return self.serde().and_then(|shape| self.object(shape)),
            tag::WITH_ID => {
                let id = self.serde()?;
                let value = self.nested(Self::value)?;
                value.counted_header().inspect(|header| heap().side.restore_id(header, id));
                return Ok(value);
            }
            tag::NUMBERED_STR | tag::INTERNED_STR => {
                let text = self.serde().and_then(|len| self.string(len))?;
                self.names.extend((tag == tag::INTERNED_STR).then(|| text.clone()));
                text.into()
            }
            tag::NUMBERED_OBJECT => self.serde().and_then(|shape| self.object(shape))?,
            tag::STATIC => {
                let name: &str = self.serde()?;
                object_named(name).ok_or_else(|| self.unknown(name))?
            }
            _ => return Err(self.invalid("a tag is unknown")),
        };
        self.numbered.push(value.clone());
        Ok(value)
    }

    fn unknown(&self, name: &str) -> Box<LoadError> {
        self.invalid(&format!("it names {name:.80}, which this montane does not have"))
    }

    #[inline]
    fn known(&self, number: usize) -> LoadResult<Value> {
        self.numbered.get(number).cloned().ok_or_else(|| self.invalid("a reference points at nothing"))
    }

    #[inline]
    fn string(&mut self, len: usize) -> LoadResult<Ref<Str>> {
        let text = self.take(len)?;
        reserve(len).map_err(|_| self.too_large())?;
        if text.is_ascii() {
            return Ok(Str::from_counted(text, len));
        }
        self.require(utf8::is_valid(text), "a string is not text").map(|()| Str::from_text(text))
    }

    fn new_shape(&mut self) -> LoadResult<()> {
        let (name, flags, fields): (&str, u8, u8) = self.serde()?;
        let class = class_named(name).ok_or_else(|| self.unknown(name))?;
        let is_valid = if flags & shape_flag::PYTHON_CLASS == 0 {
            fields == class.instance_fields.get() && class.instance_kind != Kind::Str
        } else {
            usize::from(fields) <= MAX_FIELDS
        };
        self.require(is_valid, "a shape does not fit its class")?;
        self.shapes.push(Shape { class, flags, fields });
        Ok(())
    }

    fn object(&mut self, shape: usize) -> LoadResult<Value> {
        if shape == self.shapes.len() {
            self.new_shape()?;
        }
        let Shape { class, flags, fields } =
            *self.shapes.get(shape).ok_or_else(|| self.invalid("a shape is unknown"))?;
        let layout = class.layout;
        let trailer: u32 = if has_trailer(layout) { self.serde()? } else { 0 };
        self.owed += trailer as usize / 16;
        self.require(self.owed <= self.input.len(), "an object reaches past the end")?;
        if heap().used().saturating_add(trailer as usize) > heap().limit.get() {
            return Err(self.too_large());
        }
        let in_heap = flags & shape_flag::PYTHON_CLASS != 0;
        let kind = if in_heap { Type::subclass_kind(layout) } else { class.instance_kind };
        let bytes = layout.fields_offset + 8 * usize::from(fields) + trailer as usize;
        let (object, placement) = heap().alloc_object(bytes, layout.traced || fields > 0 || in_heap);
        self.objects.push(object);
        self.pending.push(Pending { trailer, flags });
        // SAFETY: the allocation has room for the header, whose first count is the loader's.
        unsafe {
            object.write(Header::new(Ref::clone(class), kind, placement, fields));
            Ok(Value::from_header(object.as_ref()))
        }
    }

    fn fill_all(&mut self) -> LoadResult<()> {
        let mut fields = Vec::new();
        while let Some(&object) = self.objects.get(self.filled) {
            // SAFETY: the header is initialised.
            let header = unsafe { object.as_ref() };
            let Pending { trailer, flags } = self.pending[self.filled];
            self.owed -= trailer as usize / 16;
            if flags & shape_flag::PYTHON_CLASS != 0 {
                let class = Ref::load(self)?;
                self.python_classes.push((self.filled, class));
            }
            if header.fields > 0 {
                header.filled.set(self.serde()?);
                (0..header.fields).try_for_each(|_| self.value().map(|field| fields.push(field)))?;
            }
            let layout = header.layout();
            // SAFETY: the object has this layout, and room for its fields.
            unsafe {
                (layout.load)(object, self)?;
                let first = header.at::<Value>(layout.fields_offset);
                fields.drain(..).enumerate().for_each(|(index, field)| first.add(index).write(field));
            }
            self.filled += 1;
        }
        self.require(self.input.is_empty(), "data follows the end")
    }

    fn link_all(&mut self) -> LoadResult<()> {
        for (index, class) in std::mem::take(&mut self.python_classes) {
            // SAFETY: the object is filled, and gets a class only if that has its layout.
            unsafe {
                let header = self.objects[index].as_ref();
                self.require(
                    class.heap().is_some() && std::ptr::eq(class.layout, header.layout()),
                    "an object does not fit its class",
                )?;
                header.replace_class(class);
            }
        }
        // SAFETY: every object is filled.
        let linked = self.objects.iter().all(|&object| unsafe { (object.as_ref().layout().link)(object) });
        self.require(linked, "an object is inconsistent")?;
        for &object in self.owing.iter().filter_map(|&index| self.objects.get(index)) {
            // SAFETY: every object is filled.
            unsafe { Tracer::recharge(object) };
        }
        for (object, _) in
            self.objects.iter().zip(&self.pending).filter(|(_, it)| it.flags & shape_flag::NEEDS_FINALIZING != 0)
        {
            // SAFETY: the object is alive.
            let header = unsafe { object.as_ref() };
            // A heap that is being dropped finds only the tracked objects, and nothing may be deferred after that.
            self.require(header.has(flag::TRACKED), "an object cannot have a finalizer")?;
            header.set(flag::FINALIZE);
        }
        if heap().used() > heap().limit.get() { Err(self.too_large()) } else { Ok(()) }
    }

    pub(crate) fn code(&mut self) -> LoadResult<SavedCode> {
        if let Some(number) = usize::load(self)?.checked_sub(1) {
            return self
                .codes
                .get(number)
                .cloned()
                .map(SavedCode::Again)
                .ok_or_else(|| self.invalid("some code is missing"));
        }
        let number = usize::load(self)?;
        if number == self.sources.len() + 1 {
            return self.place_in_package().map(SavedCode::Packaged);
        }
        if number == self.sources.len() {
            let source = self.serde()?;
            self.sources.push(source);
        }
        let source = self.sources.get(number).cloned().ok_or_else(|| self.invalid("a source is missing"))?;
        let unit = Unit { source, code: self.serde()? };
        let unit = Verified::new(unit).map_err(|error| self.invalid(&error.to_string()))?;
        let mut tree = vec![unit.clone()];
        while let Some(code) = tree.pop() {
            tree.extend(code.children());
            self.codes.push(code);
        }
        Ok(SavedCode::First(unit))
    }
}
