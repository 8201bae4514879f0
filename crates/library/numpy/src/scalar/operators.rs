//! The operators of scalars. What is not arithmetic on two numbers goes to a ufunc, or to the other operand.

use super::arithmetic::{self, Operation};
use super::generic::item;
use super::{FLOAT64, GENERIC, INT64, Number, boolean, is_scalar, kind_of, time_of};
use crate::prelude::*;
use crate::{coerce, ufunc};

fn is_known(value: &Value) -> bool {
    is_scalar(value) || value.is_int() || value.as_float().is_some() || value.downcast::<Complex>().is_some()
}

enum Partner {
    /// A ufunc takes it.
    Operand(Value),
    /// It is nothing to numpy, so Python's own operator gets the scalar's item.
    Foreign(Value),
    Declined,
}

fn partner(vm: &mut Vm, this: &Value, other: &Value) -> PyResult<Partner> {
    if is_known(other) || other.class().lookup(s!("__array_ufunc__")).is_some() {
        return Ok(Partner::Operand(other.clone()));
    }
    let array = coerce::any_array(vm, other, None)?;
    if array.borrow().ndim() > 0 || array.borrow().kind() != Kind::Object {
        let wraps = other.class().lookup(s!("__array_wrap__")).is_some();
        return Ok(Partner::Operand(if wraps { other.clone() } else { array.into() }));
    }
    let plain = item(vm, this)?;
    Ok(if is_scalar(&plain) { Partner::Declined } else { Partner::Foreign(plain) })
}

/// Whether Python's own concatenation or repetition is meant.
fn is_sequence_operation(operation: Operation, other: &Value, is_reflected: bool) -> bool {
    let is_text = other.downcast::<Str>().is_some() || other.downcast::<Bytes>().is_some();
    let repeats = || {
        let name = other.class().payload_class().builtin_name();
        matches!(name, Some("list" | "tuple" | "bytearray" | "collections.deque" | "array.array"))
    };
    match operation {
        Operation::Binary(BinaryOp::Add) => is_text && is_reflected,
        Operation::Binary(BinaryOp::Mul) => !is_scalar(other) && (is_text || repeats()),
        _ => false,
    }
}

#[inline(never)]
fn operate_slowly(
    vm: &mut Vm,
    operation: Operation,
    this: &Value,
    other: &Value,
    is_reflected: bool,
) -> PyResult<Value> {
    let in_order = |own: &Value, other: &Value| {
        if is_reflected { [other.clone(), own.clone()] } else { [own.clone(), other.clone()] }
    };
    if !is_reflected && ufunc::should_defer(vm, this, other)? {
        return Ok(Value::not_implemented());
    }
    let [left, right] = in_order(this, other);
    if let Some(result) = arithmetic::operate(vm, operation, &left, &right)? {
        return Ok(result);
    }
    let is_text = matches!(kind_of(this), None | Some(Kind::Bytes | Kind::Unicode));
    if is_text || is_sequence_operation(operation, other, is_reflected) {
        return Ok(Value::not_implemented());
    }
    match (partner(vm, this, other)?, operation) {
        (Partner::Operand(other), _) => operation.ufunc()?.call(vm, &in_order(this, &other)),
        (Partner::Foreign(plain), Operation::Binary(op)) => {
            let [left, right] = in_order(&plain, other);
            vm.binary(op, &left, &right)
        }
        (Partner::Foreign(plain), Operation::DivMod) => {
            let divmod = vm.import_attr("builtins", s!("divmod"))?;
            vm.call(&divmod, &in_order(&plain, other))
        }
        (Partner::Declined, _) => Ok(Value::not_implemented()),
    }
}

#[inline(always)]
fn operate(vm: &mut Vm, op: BinaryOp, this: &Value, other: &Value, is_reflected: bool) -> PyResult<Value> {
    let (left, right) = if is_reflected { (other, this) } else { (this, other) };
    match arithmetic::quickly(op, left, right).or_else(|| arithmetic::narrowly(op, this, other, is_reflected)) {
        Some(result) => Ok(result),
        None => operate_slowly(vm, Operation::Binary(op), this, other, is_reflected),
    }
}

fn power(vm: &mut Vm, this: &Value, other: &Value, modulus: Option<&Value>, is_reflected: bool) -> PyResult<Value> {
    if modulus.is_some() { Ok(Value::not_implemented()) } else { operate(vm, BinaryOp::Pow, this, other, is_reflected) }
}

#[inline(always)]
fn compare(vm: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> Step {
    match arithmetic::compare_quickly(this, other) {
        Some(ordering) => Ok(Flow::ready(boolean(vm, op.holds(ordering)))),
        None => compare_slowly(vm, op, this, other),
    }
}

#[inline(never)]
fn compare_slowly(vm: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> Step {
    if other.is_none() && matches!(op, CompareOp::Eq | CompareOp::Ne) {
        return Ok(Flow::ready(op == CompareOp::Ne));
    }
    if kind_of(this).is_none() || ufunc::should_defer(vm, this, other)? {
        return sequence::declined();
    }
    if let Some(ordering) = arithmetic::compare(vm, this, other)? {
        return Ok(Flow::ready(boolean(vm, op.holds(ordering))));
    }
    if let (Some((a, ours)), Some((b, theirs))) = (time_of(this), time_of(other))
        && ours.same_as(theirs)
    {
        let is_ordered = a.min(b) != montane_arrays::datetime::NAT;
        return Ok(Flow::ready(boolean(vm, op.holds(is_ordered.then(|| a.cmp(&b))))));
    }
    // Beside an array, a subclass of ndarray gets to compare first.
    if other.downcast::<NdArray>().is_some()
        && !other.has_class(&NDARRAY)
        && let Some(array) = super::to_array(vm, this)?
    {
        return vm.start_compare(op, &array.into(), other);
    }
    match partner(vm, this, other)? {
        Partner::Operand(other) => ufunc::compare(vm, op, this, &other),
        Partner::Foreign(plain) => vm.start_compare(op, &plain, other),
        Partner::Declined => sequence::declined(),
    }
}

fn unary(vm: &mut Vm, name: &str, this: &Value) -> PyResult<Value> {
    let result = Number::of(this).map(|number| arithmetic::unary(vm, name, number)).transpose()?.flatten();
    result.map_or_else(|| ufunc::call(vm, name, std::slice::from_ref(this)), Ok)
}

/// The commonest classes repeat what they inherit, since a call is quicker on a method's own class.
macro_rules! binary_operators {
    ($class:ident: $($op:ident $forward:ident $reflected:ident),*) => {
        const _: () = {
            #[members($class)]
            impl Operators {$(
                fn $forward(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
                    operate(vm, BinaryOp::$op, this, value, false)
                }

                fn $reflected(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
                    operate(vm, BinaryOp::$op, this, value, true)
                }
            )*}
        };
    };
}

binary_operators!(GENERIC:
    Add __add__ __radd__, Sub __sub__ __rsub__, Mul __mul__ __rmul__, TrueDiv __truediv__ __rtruediv__,
    FloorDiv __floordiv__ __rfloordiv__, Mod __mod__ __rmod__, LShift __lshift__ __rlshift__,
    RShift __rshift__ __rrshift__, And __and__ __rand__, Or __or__ __ror__, Xor __xor__ __rxor__
);
binary_operators!(FLOAT64:
    Add __add__ __radd__, Sub __sub__ __rsub__, Mul __mul__ __rmul__, TrueDiv __truediv__ __rtruediv__
);
binary_operators!(INT64: Add __add__ __radd__, Sub __sub__ __rsub__, Mul __mul__ __rmul__);

rich_comparisons!(GENERIC, Comparisons, &Value, compare);
rich_comparisons!(FLOAT64, FloatComparisons, &Value, compare);
rich_comparisons!(INT64, IntComparisons, &Value, compare);

#[members(GENERIC)]
impl OtherOperators {
    fn __pow__(vm: &mut Vm, this: &Value, value: &Value, r#mod: Option<&Value>) -> PyResult<Value> {
        power(vm, this, value, r#mod, false)
    }

    fn __rpow__(vm: &mut Vm, this: &Value, value: &Value, r#mod: Option<&Value>) -> PyResult<Value> {
        power(vm, this, value, r#mod, true)
    }

    fn __divmod__(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
        operate_slowly(vm, Operation::DivMod, this, value, false)
    }

    fn __rdivmod__(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
        operate_slowly(vm, Operation::DivMod, this, value, true)
    }

    fn __neg__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        unary(vm, "negative", this)
    }

    fn __pos__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        unary(vm, "positive", this)
    }

    fn __abs__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        unary(vm, "absolute", this)
    }

    fn __invert__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        unary(vm, "invert", this)
    }
}

#[members(FLOAT64)]
impl FloatShortcuts {
    fn __neg__(vm: &mut Vm, this: &Ref<Float>) -> PyResult<Value> {
        Number::new(-this.0).value(vm)
    }

    fn __abs__(vm: &mut Vm, this: &Ref<Float>) -> PyResult<Value> {
        Number::new(this.0.abs()).value(vm)
    }

    fn __float__(this: &Ref<Float>) -> f64 {
        this.0
    }
}

#[members(INT64)]
impl IntShortcuts {
    fn __int__(this: &Ref<Number>) -> Value {
        this.item()
    }
}
