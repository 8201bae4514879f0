//! Data types: what the bytes of an item mean.

mod descriptor;
mod kind;

pub use descriptor::{Descriptor, Field, Structure};
pub use kind::Kind;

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

    /// `np.dtype(value)`. OWNER: dtypes.
    pub fn parse(_vm: &mut Vm, value: &Value) -> PyResult<Self> {
        let descriptor = value.downcast::<Descriptor>().ok_or_else(|| type_error!("not written yet"))?;
        Ok(Self { kind: descriptor.kind, descriptor: Some(descriptor.clone()) })
    }

    /// The `np.dtype` object: the same one each time, for a plain type. OWNER: dtypes.
    pub fn object(&self, _vm: &mut Vm) -> PyResult<Ref<Descriptor>> {
        self.descriptor.clone().map_or_else(|| Descriptor::plain(self.kind).into_object(), Ok)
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

    /// Python's `==`: items can be copied from one to the other as they are. OWNER: dtypes.
    #[inline]
    pub fn same_as(&self, other: &Self) -> bool {
        self.kind == other.kind && self.size() == other.size() && self.is_swapped() == other.is_swapped()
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
        Self::parse(vm, value)
    }
}
