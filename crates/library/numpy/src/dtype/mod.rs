//! Data types: what the bytes of an item mean.

mod buffer;
pub mod classes;
mod compare;
mod descriptor;
mod kind;
mod members;
mod order;
mod parse;
mod pickle;
mod registry;
mod string;
mod structured;

pub use descriptor::{DTYPE, Descriptor, Field, MAX_SIZE, Structure};
pub use kind::Kind;
use montane_arrays::datetime::Unit;
pub use order::ByteOrder;
pub(crate) use parse::call_internal;
pub use string::{Absence, Missing};

use crate::prelude::*;

/// A data type. Those that their kind alone describes need no object, so making one costs nothing.
#[derive(Clone, State)]
#[state(name = "numpy.DType")]
pub struct DType {
    kind: Kind,
    /// The Python object, if there is more to say than the kind: a size, a byte order, a unit, fields or metadata.
    descriptor: Option<Ref<Descriptor>>,
}

impl DType {
    /// The native type of this kind. A flexible one has no size yet, and a datetime no unit.
    #[inline]
    pub const fn plain(kind: Kind) -> Self {
        Self { kind, descriptor: None }
    }

    /// `S`, `U` or `V` with items of `size` bytes.
    pub fn sized(kind: Kind, size: usize) -> PyResult<Self> {
        Self::described(Descriptor { size, ..Descriptor::plain(kind) })
    }

    pub fn described(descriptor: Descriptor) -> PyResult<Self> {
        Ok(Self { kind: descriptor.kind, descriptor: Some(descriptor.into_object()?) })
    }

    /// `M8` or `m8` with a unit.
    pub fn time(kind: Kind, unit: Unit) -> PyResult<Self> {
        if unit.is_generic() {
            Ok(kind.into())
        } else {
            Self::described(Descriptor { unit, ..Descriptor::plain(kind) })
        }
    }

    /// `S` or `U` with room for `width` characters, or `V` with as many bytes.
    pub fn text_of(kind: Kind, width: usize) -> PyResult<Self> {
        let size = width.checked_mul(kind.alignment()).filter(|size| *size <= MAX_SIZE);
        Self::sized(kind, size.ok_or_else(|| type_error!("string too large to store inside array."))?)
    }

    /// What an `np.dtype` object stands for, or `None` for any other object.
    #[inline]
    pub fn of_object(value: &Value) -> Option<Self> {
        value.downcast().map(Self::of_descriptor)
    }

    #[inline]
    fn of_descriptor(object: &Ref<Descriptor>) -> Self {
        if object.is_builtin {
            return object.kind.into();
        }
        let descriptor = object.restored.get().unwrap_or_else(|| object.clone());
        Self { kind: descriptor.kind, descriptor: Some(descriptor) }
    }

    /// The `np.dtype` object: the same one each time, for a plain type.
    #[inline]
    pub fn object(&self, vm: &mut Vm) -> PyResult<Ref<Descriptor>> {
        match &self.descriptor {
            None => registry::builtin(vm, self.kind),
            Some(descriptor) if descriptor.restored.get().is_none() => Ok(descriptor.clone()),
            Some(_) => self.draft().into_object(),
        }
    }

    /// A copy to change, and then to give to [`Self::described`].
    pub fn draft(&self) -> Descriptor {
        match &self.descriptor {
            Some(old) => Descriptor { is_builtin: false, restored: Slot::new(None), ..Descriptor::clone(old) },
            None => Descriptor::plain(self.kind),
        }
    }

    /// The unit of a datetime or a timedelta.
    #[inline]
    pub fn unit(&self) -> Unit {
        self.descriptor.as_ref().map_or(Unit::GENERIC, |descriptor| descriptor.unit)
    }

    /// The characters that an `S` or a `U` has room for.
    #[inline]
    pub fn width(&self) -> usize {
        self.size() / self.kind.alignment()
    }

    /// `dtype.type`
    pub fn scalar_class(&self) -> Ref<Type> {
        let own = self.descriptor.as_ref().and_then(|descriptor| descriptor.class.as_ref());
        own.unwrap_or_else(|| crate::scalar::class_of(self.kind)).clone()
    }

    pub fn metadata(&self) -> Option<&Ref<Dict>> {
        self.descriptor.as_ref()?.metadata.as_ref()
    }

    pub fn is_aligned_struct(&self) -> bool {
        self.descriptor.as_ref().is_some_and(|descriptor| descriptor.is_aligned_struct)
    }

    /// Whether it is `c`, an `S1` that splits strings into characters.
    pub fn is_character(&self) -> bool {
        self.descriptor.as_ref().is_some_and(|descriptor| descriptor.is_character)
    }

    /// Whether it is a `V` with neither fields nor a subarray.
    pub fn is_raw_bytes(&self) -> bool {
        self.kind == Kind::Void && self.fields().is_none() && self.subarray().is_none()
    }

    /// `dtype.str`
    pub fn type_string(&self) -> String {
        let (order, family) = (char::from(self.order_sign()), char::from(self.kind.family()));
        match self.kind {
            Kind::Object => "|O".into(),
            Kind::Unicode => format!("{order}U{}", self.width()),
            _ => format!("{order}{family}{}{}", self.size(), self.unit()),
        }
    }

    /// `str(dtype)`, for messages.
    pub fn text(&self, vm: &mut Vm) -> PyResult<Ref<Str>> {
        let object = self.object(vm)?;
        vm.str(object.as_value())
    }

    /// `repr(dtype)`, for messages.
    pub fn repr(&self, vm: &mut Vm) -> PyResult<Ref<Str>> {
        let object = self.object(vm)?;
        vm.repr(object.as_value())
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    #[inline]
    pub fn descriptor(&self) -> Option<&Ref<Descriptor>> {
        self.descriptor.as_ref()
    }

    /// The bytes of one item.
    #[inline]
    pub fn size(&self) -> usize {
        self.descriptor.as_ref().map_or_else(|| self.kind.size(), |descriptor| descriptor.size)
    }

    #[inline]
    pub fn alignment(&self) -> usize {
        self.descriptor.as_ref().map_or_else(|| self.kind.alignment(), |descriptor| descriptor.alignment)
    }

    /// Whether it is big-endian. The sandbox is little-endian on every host.
    #[inline]
    pub fn is_swapped(&self) -> bool {
        self.descriptor.as_ref().is_some_and(|descriptor| descriptor.swapped)
    }

    /// Whether its items are, or hold, Python objects.
    #[inline]
    pub fn has_objects(&self) -> bool {
        self.kind.is_boxed() || self.descriptor.as_ref().is_some_and(|descriptor| descriptor.has_objects)
    }

    /// `Some` if it is structured.
    #[inline]
    pub fn fields(&self) -> Option<&[Field]> {
        match &self.descriptor.as_ref()?.structure {
            Structure::Fields(fields) => Some(fields),
            _ => None,
        }
    }

    /// The type and shape of the items inside each item, if it is a subarray.
    #[inline]
    pub fn subarray(&self) -> Option<(&Self, &[usize])> {
        match &self.descriptor.as_ref()?.structure {
            Structure::Subarray(base, shape) => Some((base, shape)),
            _ => None,
        }
    }

    /// Whether it is an `S`, `U` or `V` whose size is still to be found.
    #[inline]
    pub fn is_unsized(&self) -> bool {
        self.size() == 0 && self.fields().is_none() && self.subarray().is_none()
    }

    /// For a dump: whether the kind is that of the object.
    pub(crate) fn is_valid(&self) -> bool {
        self.descriptor.as_ref().is_none_or(|descriptor| descriptor.kind == self.kind)
    }
}

impl From<Kind> for DType {
    #[inline]
    fn from(kind: Kind) -> Self {
        Self::plain(kind)
    }
}

impl FromValue<'_> for DType {
    #[inline]
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::requested(vm, value)
    }
}

/// Issues a warning of one of the classes in `numpy.exceptions`.
pub fn warn(vm: &mut Vm, category: &Ref<Str>, message: &str) -> PyResult<()> {
    let category = vm.import_attr("numpy.exceptions", category)?;
    vm.warn(category.downcast().unwrap_or(&exc::USER_WARNING), message)
}
