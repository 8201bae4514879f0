//! The dtype that can hold the values of several others, by the rules of NEP 50.

use smallvec::SmallVec;

use super::adapt::text_width;
use super::is_safe_kind;
use crate::arguments::numpy_error;
use crate::dtype::{Field, call_internal, classes};
use crate::prelude::*;
use crate::{coerce, datetime, scalar};

const KINDS: usize = Kind::ALL.len();

/// For two kinds of number, the first that both can safely be cast to.
const fn common_number(a: Kind, b: Kind) -> Option<Kind> {
    use Kind::*;
    let ladder = [
        Bool, Int8, UInt8, Int16, UInt16, Int32, UInt32, Int64, UInt64, Float16, Float32, Float64, Complex64,
        Complex128,
    ];
    let mut step = 0;
    while step < ladder.len() && !(is_safe_kind(a, ladder[step]) && is_safe_kind(b, ladder[step])) {
        step += 1;
    }
    // The long types are others here in name only, but their names spread.
    Some(match (a, b) {
        _ if step == ladder.len() => return None,
        (LongLong, _) | (_, LongLong) if matches!(ladder[step], Int64) => LongLong,
        (ULongLong, _) | (_, ULongLong) if matches!(ladder[step], UInt64) => ULongLong,
        (LongDouble | CLongDouble, _) | (_, LongDouble | CLongDouble) if ladder[step].is_complex() => CLongDouble,
        (LongDouble, _) | (_, LongDouble) => LongDouble,
        _ => ladder[step],
    })
}

static COMMON_NUMBERS: [Option<Kind>; KINDS * KINDS] = {
    let (mut table, mut index) = ([None; KINDS * KINDS], 0);
    while index < table.len() {
        table[index] = common_number(Kind::ALL[index / KINDS], Kind::ALL[index % KINDS]);
        index += 1;
    }
    table
};

/// Of two kinds that have a common one, the one that ranks higher decides it.
fn rank(kind: Kind) -> usize {
    b"buifcmMSUTVO".iter().position(|family| *family == kind.family()).unwrap_or(0)
}

/// The kind of `np.promote_types`, if there is one.
#[inline]
pub fn promote_kinds(a: Kind, b: Kind) -> Option<Kind> {
    COMMON_NUMBERS[a as usize * KINDS + b as usize].or_else(|| {
        let (low, high) = if rank(a) < rank(b) { (a, b) } else { (b, a) };
        let holds_it = match high {
            Kind::Object => true,
            Kind::Bytes | Kind::Unicode => low.is_number() || low == Kind::Bytes,
            Kind::String => low == Kind::Unicode,
            Kind::Datetime => low == Kind::Timedelta,
            Kind::Timedelta => is_safe_kind(low, Kind::Int64),
            _ => false,
        };
        (holds_it || low == high).then_some(high)
    })
}

/// What takes part in a promotion.
#[derive(Clone)]
pub enum Operand {
    Strong(DType),
    /// A Python `int`, `float` or `complex`, as `Int64`, `Float64` or `Complex128`. Only its family counts.
    Weak(Kind),
}

impl Operand {
    /// The kind of a Python number whose precision does not count.
    #[inline]
    pub fn weak_kind(value: &Value) -> Option<Kind> {
        let classes: [(&Class, _); 3] = [(&INT, Kind::Int64), (&FLOAT, Kind::Float64), (&COMPLEX, Kind::Complex128)];
        classes.into_iter().find(|(class, _)| value.has_class(class)).map(|(_, kind)| kind)
    }

    /// An argument of `np.result_type`.
    pub fn of(vm: &mut Vm, value: &Value) -> PyResult<Self> {
        if let Some(array) = value.downcast::<NdArray>() {
            return Ok(Self::Strong(array.borrow().dtype().clone()));
        }
        if let Some(kind) = Self::weak_kind(value) {
            return Ok(Self::Weak(kind));
        }
        Ok(Self::Strong(match DType::of_object(value).or_else(|| scalar::dtype_of(value)) {
            Some(dtype) => dtype,
            None if value.is_int() || value.is_instance(&FLOAT) || value.is_instance(&COMPLEX) => {
                coerce::array(vm, value, None)?.dtype().clone()
            }
            None => DType::parse(vm, value)?,
        }))
    }

    /// The DType class by which messages name it.
    pub fn class(&self) -> &'static Ref<Type> {
        match self {
            Self::Strong(dtype) => classes::class_of(dtype.kind()),
            Self::Weak(Kind::Int64) => &classes::PYTHON_INT,
            Self::Weak(Kind::Float64) => &classes::PYTHON_FLOAT,
            Self::Weak(_) => &classes::PYTHON_COMPLEX,
        }
    }
}

#[cold]
fn promotion_error(vm: &mut Vm, message: &str) -> PyErr {
    numpy_error(vm, "numpy.exceptions", s!("DTypePromotionError"), &[message.into()])
}

#[cold]
fn nothing_in_common(vm: &mut Vm, a: &DType, b: &Operand) -> PyErr {
    let (a, b) = (classes::class_of(a.kind()).message_name(), b.class().message_name());
    let message = format!(
        "The DTypes <class '{a}'> and <class '{b}'> do not have a common DType. For example they cannot be stored in a \
         single array unless the dtype is `object`."
    );
    promotion_error(vm, &message)
}

/// The native form of a dtype, with its fields in order and without gaps that they do not need.
pub fn canonical(dtype: &DType) -> PyResult<DType> {
    let new = match (dtype.fields(), dtype.subarray()) {
        (Some(fields), _) if dtype.kind() == Kind::Void => {
            let field = |field: &Field| Ok(Field { dtype: canonical(&field.dtype)?, ..field.clone() });
            DType::packed(fields.iter().map(field).collect::<PyResult<_>>()?, dtype.is_aligned_struct())?
        }
        (_, Some((base, shape))) => DType::repeated(canonical(base)?, shape)?,
        _ => return dtype.native(),
    };
    let old = dtype.draft();
    let new = crate::dtype::Descriptor { class: old.class, metadata: old.metadata, ..new.draft() };
    DType::described(new).map(|new| if new.same_as(dtype) { dtype.clone() } else { new })
}

/// `np.promote_types`
#[inline]
pub fn promote(vm: &mut Vm, a: &DType, b: &DType) -> PyResult<DType> {
    match promote_kinds(a.kind(), b.kind()) {
        Some(kind) if kind.is_number() && a.metadata().is_none() => Ok(kind.into()),
        Some(kind) => promote_within(vm, kind, a, b),
        None => Err(nothing_in_common(vm, a, &Operand::Strong(b.clone()))),
    }
}

fn promote_within(vm: &mut Vm, kind: Kind, a: &DType, b: &DType) -> PyResult<DType> {
    let is_one_object = a.descriptor().zip(b.descriptor()).is_some_and(|(a, b)| a.is(b));
    match kind {
        Kind::Void => promote_voids(vm, a, b),
        _ if is_one_object && a.is_native() => Ok(a.clone()),
        Kind::Bytes | Kind::Unicode => {
            let width = text_width(a).max(text_width(b)).unwrap_or(0);
            let ready = [a, b].into_iter().find(|dtype| dtype.kind() == kind && dtype.width() == width);
            ready.map_or_else(|| DType::text_of(kind, width), DType::native)
        }
        Kind::Datetime | Kind::Timedelta if a.kind() != b.kind() => {
            DType::time(kind, a.unit().common(false, b.unit(), false).map_err(datetime::error)?)
        }
        Kind::Datetime | Kind::Timedelta => DType::time(kind, datetime::common_unit(a, b)?),
        Kind::String if a.missing().is_some() && b.missing().is_some() && !a.has_missing_of(b) => Err(type_error!(
            "Cannot find common instance for incompatible dtypes '{}' and '{}'",
            a.repr(vm)?,
            b.repr(vm)?
        )),
        Kind::String => DType::strings(a.missing().or(b.missing()).cloned(), a.coerces() && b.coerces()),
        _ => Ok(kind.into()),
    }
}

fn promote_voids(vm: &mut Vm, a: &DType, b: &DType) -> PyResult<DType> {
    if a.fields().is_some() && b.fields().is_some() {
        let objects = [a.object(vm)?.into(), b.object(vm)?.into()];
        return call_internal(vm, s!("_promote_fields"), &objects).and_then(|common| DType::parse(vm, &common));
    }
    let message = match a.subarray().zip(b.subarray()) {
        Some((ours, theirs)) if ours.1 == theirs.1 => {
            let common = DType::repeated(promote(vm, ours.0, theirs.0)?, ours.1)?;
            return Ok(if common.same_as(a) { a.clone() } else { common });
        }
        Some(_) => "invalid type promotion with subarray datatypes (shape mismatch).",
        None if !a.is_raw_bytes() || !b.is_raw_bytes() => "invalid type promotion with structured datatype(s).",
        None if a.size() == b.size() => return Ok(a.clone()),
        None => {
            "Invalid type promotion with void datatypes of different lengths. Use the `np.bytes_` datatype instead to \
             pad the shorter value with trailing zero bytes."
        }
    };
    Err(promotion_error(vm, message))
}

fn promote_weak(vm: &mut Vm, dtype: DType, weak: Kind) -> PyResult<DType> {
    match (dtype.kind().family(), weak.family()) {
        (b'O' | b'c', _) | (b'f', b'i' | b'f') | (b'i' | b'u', b'i') => Ok(dtype.kind().into()),
        (b'm', b'i') => Ok(dtype),
        (b'f', _) => promote(vm, &dtype, &Kind::Complex64.into()),
        (b'b' | b'i' | b'u', _) => Ok(weak.into()),
        _ => Err(nothing_in_common(vm, &dtype, &Operand::Weak(weak))),
    }
}

/// The common dtype of at least one operand, whatever their order.
pub fn promote_all(vm: &mut Vm, operands: &[Operand]) -> PyResult<DType> {
    let strong = || operands.iter().filter_map(|it| if let Operand::Strong(dtype) = it { Some(dtype) } else { None });
    let weak = operands.iter().filter_map(|it| if let Operand::Weak(kind) = it { Some(*kind) } else { None });
    let weak = weak.max_by_key(|kind| rank(*kind));
    // The highest leads: `uint8` and `int8` each fit `float16`, though their own common type does not.
    let is_pair = strong().count() <= 2;
    let leader =
        strong().enumerate().min_by_key(|(_, dtype)| if is_pair { 0 } else { usize::MAX - rank(dtype.kind()) });
    let Some((place, leader)) = leader else {
        return weak.map(DType::plain).ok_or_else(|| value_error!("at least one array or dtype is required"));
    };
    let mut common = canonical(leader)?;
    for (_, dtype) in strong().enumerate().filter(|(index, _)| *index != place) {
        common = promote(vm, &common, dtype)?;
    }
    weak.map_or(Ok(common.clone()), |weak| promote_weak(vm, common, weak))
}

/// `np.result_type` of arrays, scalars and dtypes. Python's ints, floats and complex numbers are weak.
pub fn result_type(vm: &mut Vm, operands: &[Value]) -> PyResult<DType> {
    if let [alone] = operands
        && alone.is_int()
    {
        return Ok(coerce::array(vm, alone, None)?.dtype().clone());
    }
    vm.charge(operands.len())?;
    let operands = operands.iter().map(|value| Operand::of(vm, value)).collect::<PyResult<SmallVec<[_; 4]>>>()?;
    promote_all(vm, &operands)
}
