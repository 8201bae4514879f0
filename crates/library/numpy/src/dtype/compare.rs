//! Equality, order and hashes of dtypes.

use super::{DTYPE, Descriptor, Field};
use crate::cast;
use crate::prelude::*;

impl Field {
    /// Whether the names and the titles agree.
    pub fn is_named_like(&self, other: &Self) -> bool {
        let same_title = match (&self.title, &other.title) {
            (Some(ours), Some(theirs)) => ours.is(theirs) || quick_eq(ours, theirs) == Some(true),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        same_title && self.name.get().equals(&other.name.get())
    }
}

impl DType {
    /// Python's `==`: items can be copied from one to the other as they are.
    #[inline]
    pub fn same_as(&self, other: &Self) -> bool {
        self.kind.canonical() == other.kind.canonical()
            && match (&self.descriptor, &other.descriptor) {
                (None, None) => true,
                (Some(ours), Some(theirs)) if ours.is(theirs) => true,
                _ => self.has_details_of(other),
            }
    }

    fn has_details_of(&self, other: &Self) -> bool {
        self.size() == other.size()
            && self.is_swapped() == other.is_swapped()
            && match self.kind {
                Kind::Datetime | Kind::Timedelta => self.unit().reduced() == other.unit().reduced(),
                Kind::String => self.coerces() == other.coerces() && self.has_missing_of(other),
                Kind::Void => self.has_structure_of(other),
                _ => true,
            }
    }

    fn has_structure_of(&self, other: &Self) -> bool {
        let same = |(a, b): (&Field, &Field)| a.offset == b.offset && a.is_named_like(b) && a.dtype.same_as(&b.dtype);
        match (self.fields().zip(other.fields()), self.subarray().zip(other.subarray())) {
            (Some((ours, theirs)), _) => ours.len() == theirs.len() && ours.iter().zip(theirs).all(same),
            (_, Some((ours, theirs))) => ours.1 == theirs.1 && ours.0.same_as(theirs.0),
            _ => self.is_raw_bytes() && other.is_raw_bytes(),
        }
    }

    fn hash(&self, vm: &mut Vm) -> PyResult<i64> {
        let unit = self.unit().reduced();
        let mut hash = 0i64;
        let mut add =
            |part: i64| hash = (hash.rotate_left(17) ^ part).wrapping_add(1).wrapping_mul(0x2545_f491_4f6c_dd1d);
        let flags = [self.kind.canonical() as u8, self.is_swapped().into(), self.coerces().into(), unit.base as u8];
        [i32::from_le_bytes(flags).into(), self.size() as i64, unit.count()].into_iter().for_each(&mut add);
        for field in self.fields().filter(|_| self.kind == Kind::Void).unwrap_or_default() {
            let title = field.title.as_ref().and_then(quick_hash).unwrap_or(0);
            [field.name.get().hash(), title, field.offset as i64, field.dtype.hash(vm)?].into_iter().for_each(&mut add);
        }
        if let Some((base, shape)) = self.subarray() {
            shape.iter().map(|len| *len as i64).chain([base.hash(vm)?]).for_each(&mut add);
        }
        if let Some(missing) = self.missing() {
            add(if missing.is_float_nan { 1 } else { vm.hash(&missing.object)? });
        }
        Ok(hash >> 20 & i64::MAX)
    }
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Ref<Descriptor>, other: &Value) -> PyResult<Option<bool>> {
    let other = match DType::parse(vm, other) {
        Err(error) if error.is(&exc::TYPE_ERROR) || error.is(&exc::VALUE_ERROR) => return Ok(None),
        outcome => outcome?,
    };
    let this = DType::of_descriptor(this);
    let is_same = this.same_as(&other);
    Ok(Some(match op {
        CompareOp::Eq => is_same,
        CompareOp::Ne => !is_same,
        CompareOp::Le => cast::can_cast(vm, &this, &other, Casting::Safe)?,
        CompareOp::Ge => cast::can_cast(vm, &other, &this, Casting::Safe)?,
        CompareOp::Lt => !is_same && cast::can_cast(vm, &this, &other, Casting::Safe)?,
        _ => !is_same && cast::can_cast(vm, &other, &this, Casting::Safe)?,
    }))
}

comparisons!(DTYPE, DTypeComparisons, &Ref<Descriptor>, compare);

#[members(DTYPE)]
impl DTypeHash {
    fn __hash__(vm: &mut Vm, this: &Ref<Descriptor>) -> PyResult<i64> {
        DType::of_descriptor(this).hash(vm)
    }
}
