//! The payload of `np.dtype`.

use montane_arrays::datetime::Unit;
use montane_arrays::strided;

use super::{Missing, classes};
use crate::prelude::*;

/// How deep fields and subarrays can nest, so that code may recurse through them.
const MAX_DEPTH: u8 = 64;
/// How many parts a dtype can have at all depths, so that a walk through them is short even where they are shared.
const MAX_PARTS: u32 = 1 << 20;
/// The most bytes that an item can have.
pub const MAX_SIZE: usize = i32::MAX as usize;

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

/// Arrays rely on its layout never changing.
#[derive(Clone, State)]
#[state(name = "numpy.Descriptor", check = Self::is_valid)]
pub struct Descriptor {
    pub kind: Kind,
    pub size: usize,
    pub alignment: usize,
    pub swapped: bool,
    pub structure: Structure,
    #[state(serde)]
    pub unit: Unit,
    /// These three follow from the structure: `into_object` works them out.
    pub has_objects: bool,
    pub depth: u8,
    pub part_count: u32,
    /// The one object of a plain type.
    pub is_builtin: bool,
    /// Its byte order shows as `<` and not as `=`.
    pub spells_order: bool,
    /// The type `c`, which is an `S1` that splits strings into characters.
    pub is_character: bool,
    pub is_aligned_struct: bool,
    /// A subclass of `np.void` for the items, such as `np.record`.
    pub class: Option<Ref<Type>>,
    pub metadata: Option<Ref<Dict>>,
    /// `StringDType`'s `na_object` and `coerce`.
    pub missing: Option<Missing>,
    pub coerces: bool,
    /// What the object stands for since `__setstate__`. Arrays that were made before keep the old layout.
    pub restored: Slot<Option<Ref<Descriptor>>>,
    /// What `dtype.fields` shows. numpy's Python asks for it once for each field.
    #[state(cache)]
    pub field_table: Slot<Option<Ref<Dict>>>,
}

class!(pub DTYPE: Descriptor = ClassDef::new("numpy.dtype").metaclass(&classes::DTYPE_META).keyed().doc("The type of an array's items."));

impl Descriptor {
    pub fn plain(kind: Kind) -> Self {
        Self {
            kind,
            size: kind.size(),
            alignment: kind.alignment(),
            swapped: false,
            structure: Structure::None,
            unit: Unit::GENERIC,
            has_objects: false,
            depth: 0,
            part_count: 0,
            is_builtin: false,
            spells_order: false,
            is_character: false,
            is_aligned_struct: false,
            class: None,
            metadata: None,
            missing: None,
            coerces: true,
            restored: Slot::new(None),
            field_table: Slot::new(None),
        }
    }

    pub(super) fn into_object(mut self) -> PyResult<Ref<Self>> {
        (self.has_objects, self.depth, self.part_count) = self.summary();
        self.field_table.set(None);
        if self.size > MAX_SIZE {
            return Err(value_error!("structured dtype is too large: an item can have at most {MAX_SIZE} bytes here"));
        }
        if self.depth > MAX_DEPTH {
            return Err(error!(exc::RECURSION_ERROR, "a dtype can nest at most {MAX_DEPTH} levels deep"));
        }
        if !self.is_valid() {
            return Err(value_error!("the dtype has more than {MAX_PARTS} fields, or some lie outside it"));
        }
        Ref::with_class(classes::class_of(self.kind), self)
    }

    /// Each part, with its offset and how many times it is repeated.
    fn parts(&self) -> Vec<(&DType, usize, Option<usize>)> {
        match &self.structure {
            Structure::None => Vec::new(),
            Structure::Fields(fields) => fields.iter().map(|field| (&field.dtype, field.offset, Some(1))).collect(),
            Structure::Subarray(base, shape) => vec![(base, 0, strided::count(shape, base.size()))],
        }
    }

    fn summary(&self) -> (bool, u8, u32) {
        self.parts().into_iter().fold((false, 0, 0), |(has_objects, deepest, total), (part, ..)| {
            let (depth, count) = part.descriptor().map_or((0, 0), |part| (part.depth, part.part_count));
            let total = total.saturating_add(count).saturating_add(1);
            (has_objects || part.has_objects(), deepest.max(depth.saturating_add(1)), total)
        })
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
            && self.size <= MAX_SIZE
            && (1..=MAX_SIZE).contains(&self.alignment)
            && (self.kind.has_byte_order() || !self.swapped)
            && self.depth <= MAX_DEPTH
            && self.part_count <= MAX_PARTS
            && (self.has_objects, self.depth, self.part_count) == self.summary()
            && self.parts().into_iter().all(fits)
    }
}
