//! `astype`, and numpy's functions on casts and promotion.

use super::{Operand, adapt, numbers, rules};
use crate::arguments::option_text;
use crate::dtype::Descriptor;
use crate::prelude::*;
use crate::scalar;

/// The `casting` of `astype`, which can also ask that no value changes.
enum Care {
    Rule(Casting),
    SameValue,
}

impl FromValue<'_> for Care {
    fn from_value(vm: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        if option_text("casting", value)? == b"same_value" {
            return Ok(Self::SameValue);
        }
        Casting::from_value(vm, value, site).map(Self::Rule).or_else(|_| {
            let given = vm.repr(value)?;
            Err(value_error!(
                "casting must be one of 'no', 'equiv', 'safe', 'same_kind', 'unsafe', 'same_value' (got {given})"
            ))
        })
    }
}

fn wants_copy(vm: &mut Vm, copy: &Value) -> PyResult<bool> {
    if copy.as_bool().is_none() && copy.type_name() == "_CopyMode" {
        return Err(value_error!("_CopyMode enum is not allowed for astype function. Use true/false instead."));
    }
    vm.truth(copy)
}

/// Whether the array will do as it is. Each `StringDType` object counts as a type of its own.
fn is_already(array: &Array, dtype: &DType, order: Order) -> bool {
    let is_laid_out = match order {
        Order::C => array.is_contiguous(),
        Order::Fortran => array.is_fortran(),
        Order::Any => array.is_contiguous() || array.is_fortran(),
        Order::Keep => true,
    };
    is_laid_out && can_view(array.dtype(), dtype)
}

fn can_view(from: &DType, to: &DType) -> bool {
    let is_other_object = from.descriptor().zip(to.descriptor()).is_some_and(|(from, to)| !from.is(to));
    from.same_as(to) && !(from.kind() == Kind::String && is_other_object)
}

#[members(NDARRAY)]
impl CastingMethods {
    /// A copy whose items have another type.
    fn astype(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] dtype: DType,
        #[named] order: Option<Order>,
        #[named]
        #[default(Care::Rule(Casting::Unsafe))]
        casting: Care,
        #[named]
        #[default(true)]
        subok: bool,
        #[named] copy: Given<&Value>,
    ) -> PyResult<Ref<NdArray>> {
        let (array, order) = (this.get(), order.unwrap_or(Order::Keep));
        let dtype = adapt(vm, &array, &dtype)?;
        let may_share = !copy.0.map_or(Ok(true), |copy| wants_copy(vm, copy))?;
        if may_share && (subok || this.as_value().has_class(&NDARRAY)) && is_already(&array, &dtype, order) {
            return Ok(this.clone());
        }
        match casting {
            Care::Rule(rule) => rules::check(vm, &array, &dtype, rule)?,
            Care::SameValue if array.kind().is_number() && dtype.kind().is_number() => {
                numbers::check_same_values(vm, &array, dtype.kind())?;
            }
            Care::SameValue => return Err(rules::refusal(vm, &array, &dtype, "same_value")),
        }
        let result = array.cast(vm, dtype, order)?;
        if subok { NdArray::derived(vm, this, result) } else { Ok(NdArray::new(result)) }
    }
}

/// The narrowest kind for the one number in `array`. Floats may lose digits, but not their range.
fn narrowest(vm: &mut Vm, array: &Array) -> PyResult<Kind> {
    let kind = array.kind();
    let first = |limits: &[(Kind, f64)], size: f64| {
        limits
            .iter()
            .find(|(narrow, limit)| size < *limit && narrow.size() <= kind.size())
            .map_or(kind, |found| found.0)
    };
    let number = array.elements::<Complex64>(vm)?[0];
    let size = [number.re, number.im].map(|part| if part.is_finite() { part.abs() } else { 0.0 });
    Ok(match kind.family() {
        b'i' if number.re < 0.0 => {
            first(&[(Kind::Int8, 129.0), (Kind::Int16, 32769.0), (Kind::Int32, 2147483649.0)], size[0])
        }
        b'i' | b'u' => first(
            &[(Kind::UInt8, 256.0), (Kind::UInt16, 65536.0), (Kind::UInt32, 4294967296.0), (Kind::UInt64, f64::MAX)],
            size[0],
        ),
        b'f' => first(&[(Kind::Float16, 65000.0), (Kind::Float32, 3.4e38), (Kind::Float64, 1.7e308)], size[0]),
        b'c' if number.is_finite() => {
            first(&[(Kind::Complex64, 3.4e38), (Kind::Complex128, 1.7e308)], size[0].max(size[1]))
        }
        _ => kind,
    })
}

#[members(CORE)]
impl CastingFunctions {
    /// Whether a casting rule allows a cast.
    fn can_cast(
        vm: &mut Vm,
        #[named] from_: &Value,
        #[named] to: Option<DType>,
        #[named]
        #[default(Casting::Safe)]
        casting: Casting,
    ) -> PyResult<bool> {
        let own = from_.downcast::<NdArray>().map(|array| array.borrow().dtype().clone());
        let from = match own.or_else(|| scalar::dtype_of(from_)) {
            None if Operand::weak_kind(from_).is_some() || from_.as_bool().is_some() => {
                return Err(type_error!(
                    "can_cast() does not support Python ints, floats, and complex because the result used to depend on \
                     the value.\nThis change was part of adopting NEP 50, we may explicitly allow them again in the future."
                ));
            }
            None if !from_.is_none() => match DType::parse(vm, from_) {
                Err(error) if error.is(&exc::TYPE_ERROR) => None,
                outcome => Some(outcome?),
            },
            own => own,
        };
        let (from, to) =
            from.zip(to).ok_or_else(|| type_error!("did not understand one of the types; 'None' not accepted"))?;
        super::can_cast(vm, &from, &to, casting)
    }

    /// The smallest dtype that both can safely be cast to.
    fn promote_types(vm: &mut Vm, type1: Option<DType>, type2: Option<DType>) -> PyResult<Ref<Descriptor>> {
        let (a, b) = type1.zip(type2).ok_or_else(|| type_error!("did not understand one of the types"))?;
        super::promote(vm, &a, &b)?.object(vm)
    }

    /// The dtype that an operation on these arrays, scalars and dtypes has.
    fn result_type(vm: &mut Vm, #[rest] arrays_and_dtypes: &[Value]) -> PyResult<Ref<Descriptor>> {
        super::result_type(vm, arrays_and_dtypes)?.object(vm)
    }

    /// The smallest dtype that holds a scalar's value, or the dtype of an array.
    fn min_scalar_type(vm: &mut Vm, a: Array) -> PyResult<Ref<Descriptor>> {
        let is_number = a.ndim() == 0 && a.kind().is_number();
        if is_number { DType::plain(narrowest(vm, &a)?).object(vm) } else { a.dtype().object(vm) }
    }

    /// Whether items of one dtype can be viewed as those of another, objects and all.
    fn _is_view_safe_cast(from: DType, to: DType) -> bool {
        can_view(&from, &to)
    }
}

crate::in_python!(functions of CORE, CastObjects, "_numpy_cast_method": _get_castingimpl);
