//! The payload of `np.dtype`.

use montane_arrays::strided;

use crate::prelude::*;

/// How deep fields and subarrays can nest, so that code may recurse through them.
const MAX_DEPTH: u8 = 64;

#[derive(Clone, State)]
#[state(name = "numpy.Field")]
pub struct Field {
    /// `dtype.names` can be assigned.
    pub name: Slot<Ref<Str>>,
    pub title: Option<Value>,
    pub dtype: DType,
    pub offset: usize,
}

#[derive(Clone, State)]
#[state(name = "numpy.Structure")]
pub enum Structure {
    None,
    Fields(Vec<Field>),
    Subarray(DType, Vec<usize>),
}

/// Arrays rely on its layout never changing. OWNER: dtypes, who adds units, metadata and the rest.
#[derive(Clone, State)]
#[state(name = "numpy.Descriptor", check = Self::is_valid)]
pub struct Descriptor {
    pub kind: Kind,
    pub size: usize,
    pub alignment: usize,
    pub swapped: bool,
    pub structure: Structure,
    /// These two follow from the structure: `into_object` works them out.
    pub has_objects: bool,
    pub depth: u8,
}

class!(pub DTYPE: Descriptor = ClassDef::new("numpy.dtype"));

impl Descriptor {
    pub fn plain(kind: Kind) -> Self {
        let (size, alignment) = (kind.size(), kind.alignment());
        Self { kind, size, alignment, swapped: false, structure: Structure::None, has_objects: false, depth: 0 }
    }

    pub(super) fn into_object(mut self) -> PyResult<Ref<Self>> {
        (self.has_objects, self.depth) = self.summary();
        if !self.is_valid() {
            return Err(value_error!("the dtype is too large or too deeply nested, or its parts lie outside it"));
        }
        Ok(Ref::new(self))
    }

    /// Each part, with its offset and how many times it is repeated.
    fn parts(&self) -> Vec<(&DType, usize, Option<usize>)> {
        match &self.structure {
            Structure::None => Vec::new(),
            Structure::Fields(fields) => fields.iter().map(|field| (&field.dtype, field.offset, Some(1))).collect(),
            Structure::Subarray(base, shape) => vec![(base, 0, strided::count(shape, base.size()))],
        }
    }

    fn summary(&self) -> (bool, u8) {
        let parts = self.parts();
        let depths = parts.iter().map(|(part, ..)| part.descriptor().map_or(0, |it| it.depth).saturating_add(1));
        (parts.iter().any(|(part, ..)| part.has_objects()), depths.max().unwrap_or(0))
    }

    fn is_valid(&self) -> bool {
        let fits = |(part, offset, count): (&DType, usize, Option<usize>)| {
            let end = count.and_then(|count| count.checked_mul(part.size())?.checked_add(offset));
            part.is_valid() && end.is_some_and(|end| end <= self.size)
        };
        let has_its_size = match self.kind {
            Kind::Unicode => self.size.is_multiple_of(4),
            kind => kind.is_flexible() || self.size == kind.size(),
        };
        has_its_size
            && self.size <= i32::MAX as usize
            && self.alignment > 0
            && self.depth <= MAX_DEPTH
            && (self.has_objects, self.depth) == self.summary()
            && self.parts().into_iter().all(fits)
    }
}
