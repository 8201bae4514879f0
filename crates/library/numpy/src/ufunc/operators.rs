//! The operators of arrays.

use super::catalog::*;
use super::overrides::is_plain;
use super::wrap::{self, priority};
use super::{Definition, direct, elementwise};
use crate::prelude::*;
use crate::{cast, coerce, scalar};

pub fn ufunc_of(op: BinaryOp) -> PyResult<&'static Definition> {
    Ok(match op {
        BinaryOp::Add => &ADD,
        BinaryOp::Sub => &SUBTRACT,
        BinaryOp::Mul => &MULTIPLY,
        BinaryOp::TrueDiv => &DIVIDE,
        BinaryOp::FloorDiv => &FLOOR_DIVIDE,
        BinaryOp::Mod => &REMAINDER,
        BinaryOp::Pow => &POWER,
        BinaryOp::LShift => &LEFT_SHIFT,
        BinaryOp::RShift => &RIGHT_SHIFT,
        BinaryOp::And => &BITWISE_AND,
        BinaryOp::Or => &BITWISE_OR,
        BinaryOp::Xor => &BITWISE_XOR,
        BinaryOp::MatMul => &crate::products::MATMUL,
    })
}

/// Whether `this <op> other` should leave the operation to `other`.
#[inline]
pub fn should_defer(vm: &mut Vm, this: &Value, other: &Value) -> PyResult<bool> {
    Ok(!is_plain(other) && defers(vm, this, other, false)?)
}

fn defers(vm: &mut Vm, this: &Value, other: &Value, is_in_place: bool) -> PyResult<bool> {
    if other.has_class(&this.class()) {
        return Ok(false);
    }
    if let Some(hook) = other.class().lookup(s!("__array_ufunc__")) {
        return Ok(hook.is_none() && !is_in_place);
    }
    Ok(!other.is_instance(&this.class()) && priority(vm, this, -1e6)? < priority(vm, other, -1e6)?)
}

/// The ufunc that does `base ** exponent` with the base alone, for a few exponents that are Python's own numbers.
fn power_shortcut(base: &Value, exponent: &Value) -> Option<&'static Definition> {
    let kind = base.downcast::<NdArray>()?.borrow().kind();
    let is_inexact = kind.is_float() || kind.is_complex();
    match exponent.as_small_int().filter(|_| exponent.has_class(&INT)) {
        Some(2) if kind != Kind::Object => Some(&SQUARE),
        Some(-1) if is_inexact => Some(&RECIPROCAL),
        _ => (is_inexact && exponent.has_class(&FLOAT) && exponent.as_float() == Some(0.5)).then_some(&SQRT),
    }
}

/// `left <op> right` by a ufunc, whatever the operands would prefer.
#[inline]
pub fn operate(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> Step {
    if op == BinaryOp::Pow
        && let Some(shortcut) = power_shortcut(left, right)
    {
        return shortcut.start(vm, Args::new(std::slice::from_ref(left)));
    }
    let definition = ufunc_of(op)?;
    match direct::reusable(vm, definition, [left, right]) {
        Some(out) => definition.start(vm, Args::new(&[left.clone(), right.clone(), out.clone()])),
        None => definition.start(vm, Args::new(&[left.clone(), right.clone()])),
    }
}

#[inline]
fn forward(vm: &mut Vm, op: BinaryOp, this: &Value, other: &Value) -> Step {
    if should_defer(vm, this, other)? { sequence::declined() } else { operate(vm, op, this, other) }
}

fn in_place(vm: &mut Vm, op: BinaryOp, this: &Value, other: &Value) -> Step {
    if !is_plain(other) && defers(vm, this, other, true)? {
        return sequence::declined();
    }
    match power_shortcut(this, other).filter(|_| op == BinaryOp::Pow) {
        Some(shortcut) => shortcut.start(vm, Args::new(&[this.clone(), this.clone()])),
        None => ufunc_of(op)?.start(vm, Args::new(&[this.clone(), other.clone(), this.clone()])),
    }
}

macro_rules! binary_operators {
    ($($op:ident $forward:ident $reflected:ident $($in_place:ident)?),+) => {
        #[members(NDARRAY)]
        impl BinaryOperators {$(
            fn $forward(vm: &mut Vm, this: &Ref<NdArray>, value: &Value) -> Step {
                forward(vm, BinaryOp::$op, this.as_value(), value)
            }

            fn $reflected(vm: &mut Vm, this: &Ref<NdArray>, value: &Value) -> Step {
                operate(vm, BinaryOp::$op, value, this.as_value())
            }

            $(fn $in_place(vm: &mut Vm, this: &Ref<NdArray>, value: &Value) -> Step {
                in_place(vm, BinaryOp::$op, this.as_value(), value)
            })?
        )+}
    };
}

binary_operators!(
    Add __add__ __radd__ __iadd__, Sub __sub__ __rsub__ __isub__, Mul __mul__ __rmul__ __imul__,
    TrueDiv __truediv__ __rtruediv__ __itruediv__, FloorDiv __floordiv__ __rfloordiv__ __ifloordiv__,
    Mod __mod__ __rmod__ __imod__, LShift __lshift__ __rlshift__ __ilshift__, RShift __rshift__ __rrshift__ __irshift__,
    And __and__ __rand__ __iand__, Or __or__ __ror__ __ior__, Xor __xor__ __rxor__ __ixor__,
    MatMul __matmul__ __rmatmul__
);

/// `this <op> other`, where `this` is an array or a scalar. Things that cannot be compared are unequal.
pub fn compare(vm: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> Step {
    let definition = match op {
        CompareOp::Lt => &LESS,
        CompareOp::Le => &LESS_EQUAL,
        CompareOp::Eq => &EQUAL,
        CompareOp::Ne => &NOT_EQUAL,
        CompareOp::Gt => &GREATER,
        CompareOp::Ge => &GREATER_EQUAL,
    };
    let operands = [this.clone(), other.clone()];
    if !matches!(op, CompareOp::Eq | CompareOp::Ne) {
        return definition.start(vm, Args::new(&operands));
    }
    let kind = this.downcast::<NdArray>().map(|array| array.borrow().kind()).or_else(|| scalar::kind_of(this));
    if kind == Some(Kind::Void) {
        return compare_voids(vm, op == CompareOp::Eq, this, other).map(Flow::ready);
    }
    let step = definition.start(vm, Args::new(&operands));
    vm.then(step, Unlike { is_equality: op == CompareOp::Eq, this: this.clone(), other: other.clone() })
}

/// Answers `==` or `!=` for arrays that have no loop in common.
#[derive(State)]
#[state(name = "numpy.Unlike")]
struct Unlike {
    is_equality: bool,
    this: Value,
    other: Value,
}

resumable!(Unlike, "numpy.ufunc.unlike");

impl Sequel for Unlike {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let Err(error) = &outcome else { return outcome };
        if !error.is(&exc::TYPE_ERROR) || !is_no_loop(vm, error)? {
            return outcome;
        }
        let (this, other) = (coerce::any_array(vm, &self.this, None)?, coerce::any_array(vm, &self.other, None)?);
        if other.borrow().kind() == Kind::Void {
            return sequence::declined();
        }
        let views = Array::broadcast_together(&[&this.get(), &other.get()])?;
        let answers = Array::build::<Bool>(views[0].shape(), |answers| {
            answers.fill((!self.is_equality).into());
            Ok(())
        })?;
        wrapped(vm, &this, answers).map(Flow::ready)
    }
}

/// An answer that no ufunc gave, in the class that `this` asks for.
fn wrapped(vm: &mut Vm, this: &Ref<NdArray>, answers: Array) -> PyResult<Value> {
    let hook = wrap::find(vm, std::slice::from_ref(this.as_value()))?;
    wrap::apply(vm, answers, None, hook.as_ref(), Value::none(), true)
}

fn is_no_loop(vm: &mut Vm, error: &PyErr) -> PyResult<bool> {
    let class = vm.import_attr("numpy._core._exceptions", s!("_UFuncNoLoopError"))?;
    vm.is_instance(error.exception().as_value(), &class)
}

fn compare_voids(vm: &mut Vm, is_equality: bool, this: &Value, other: &Value) -> PyResult<Value> {
    let (this, other) = (coerce::any_array(vm, this, None)?, coerce::array(vm, other, None)?);
    let ours = this.get();
    if other.kind() != Kind::Void {
        return Err(type_error!("Cannot compare structured or void to non-void arrays."));
    }
    let dtype = match (ours.dtype().fields(), other.dtype().fields()) {
        (Some(_), Some(_)) => cast::promote(vm, ours.dtype(), other.dtype()).map_err(|error| match error.is(&exc::TYPE_ERROR) {
            true => type_error!(
                "Cannot compare structured arrays unless they have a common dtype.  I.e. `np.result_type(arr1, arr2)` \
                 must be defined."
            ),
            false => error,
        })?,
        (None, None) if ours.item_size() == other.item_size() => ours.dtype().clone(),
        (None, None) => return Err(type_error!("cannot compare unstructured voids of different length. Use bytes to compare. (This may return array of False in the future.)")),
        _ => return Err(type_error!("Cannot compare structured with unstructured void arrays. (unreachable error, please report to NumPy devs.)")),
    };
    let views = Array::broadcast_together(&[&ours.into_dtype(vm, &dtype)?, &other.into_dtype(vm, &dtype)?])?;
    let mut result = Value::from(equal_items(vm, &views[0], &views[1], views[0].ndim())?);
    if !is_equality {
        result = INVERT.call(vm, &[result.clone(), result])?;
    }
    let result = coerce::array(vm, &result, None)?;
    wrapped(vm, &this, result)
}

/// Whether the arrays, which have one dtype and one shape, agree in all that lies beyond their first `ndim` axes.
fn equal_items(vm: &mut Vm, left: &Array, right: &Array, ndim: usize) -> PyResult<Array> {
    if let Some(fields) = left.dtype().fields() {
        let mut all = Value::from(
            elementwise::broadcast(Array::from_slice(&[Bool(1)])?.indexed(0, 0), &left.shape()[..ndim])?
                .copy(vm, Order::C)?,
        );
        for field in fields {
            let equal = equal_items(vm, &left.field(field)?, &right.field(field)?, ndim)?;
            all = LOGICAL_AND.call(vm, &[all.clone(), equal.into(), all])?;
        }
        return coerce::array(vm, &all, None);
    }
    let comparable = |array: &Array| match array.kind() {
        Kind::Void => array.reinterpreted(DType::repeated(Kind::UInt8.into(), &[array.item_size()])?),
        _ => Ok(array.clone()),
    };
    let equal = EQUAL.call(vm, &[comparable(left)?.into(), comparable(right)?.into()])?;
    let equal = coerce::array(vm, &equal, None)?;
    let axes: Vec<bool> = (0..equal.ndim()).map(|axis| axis >= ndim).collect();
    LOGICAL_AND.reduce(vm, equal, &axes)
}

fn compare_or_defer(vm: &mut Vm, op: CompareOp, this: &Ref<NdArray>, other: &Value) -> Step {
    if should_defer(vm, this.as_value(), other)? {
        sequence::declined()
    } else {
        compare(vm, op, this.as_value(), other)
    }
}

rich_comparisons!(NDARRAY, Comparisons, &Ref<NdArray>, compare_or_defer);

fn unary(vm: &mut Vm, definition: &'static Definition, this: &Ref<NdArray>) -> Step {
    definition.start(vm, Args::new(std::slice::from_ref(this.as_value())))
}

#[members(NDARRAY)]
impl OtherOperators {
    fn __pow__(vm: &mut Vm, this: &Ref<NdArray>, value: &Value, modulus: Option<&Value>) -> Step {
        if modulus.is_some() { sequence::declined() } else { forward(vm, BinaryOp::Pow, this.as_value(), value) }
    }

    fn __rpow__(vm: &mut Vm, this: &Ref<NdArray>, value: &Value, modulus: Option<&Value>) -> Step {
        if modulus.is_some() { sequence::declined() } else { operate(vm, BinaryOp::Pow, value, this.as_value()) }
    }

    fn __ipow__(vm: &mut Vm, this: &Ref<NdArray>, value: &Value) -> Step {
        in_place(vm, BinaryOp::Pow, this.as_value(), value)
    }

    fn __divmod__(vm: &mut Vm, this: &Ref<NdArray>, value: Value) -> Step {
        if should_defer(vm, this.as_value(), &value)? {
            return sequence::declined();
        }
        DIVMOD.start(vm, Args::new(&[this.to_value(), value]))
    }

    fn __rdivmod__(vm: &mut Vm, this: &Ref<NdArray>, value: Value) -> Step {
        DIVMOD.start(vm, Args::new(&[value, this.to_value()]))
    }

    /// The axes are named so that the product cannot be broadcast into this array.
    fn __imatmul__(vm: &mut Vm, this: &Ref<NdArray>, value: Value) -> Step {
        if !is_plain(&value) && defers(vm, this.as_value(), &value, true)? {
            return sequence::declined();
        }
        let matrix = Value::from(tuple![-2, -1]);
        let own = if this.borrow().ndim() == 1 { tuple![-1].into() } else { matrix.clone() };
        let args = [this.to_value(), value, this.to_value(), vec![own.clone(), matrix, own].into()];
        match ufunc_of(BinaryOp::MatMul)?.start(vm, Args::with_keywords(&args, std::slice::from_ref(s!("axes")))) {
            Err(error) if error.is(&exc::INDEX_ERROR) && error.is(&exc::VALUE_ERROR) => Err(value_error!(
                "inplace matrix multiplication requires the first operand to have at least one and the second at \
                 least two dimensions."
            )),
            step => step,
        }
    }

    fn __neg__(vm: &mut Vm, this: &Ref<NdArray>) -> Step {
        unary(vm, &NEGATIVE, this)
    }

    fn __pos__(vm: &mut Vm, this: &Ref<NdArray>) -> Step {
        unary(vm, &POSITIVE, this)
    }

    fn __abs__(vm: &mut Vm, this: &Ref<NdArray>) -> Step {
        unary(vm, &ABSOLUTE, this)
    }

    fn __invert__(vm: &mut Vm, this: &Ref<NdArray>) -> Step {
        unary(vm, &INVERT, this)
    }

    fn __contains__(vm: &mut Vm, this: &Ref<NdArray>, key: &Value) -> PyResult<bool> {
        let step = vm.start_compare(CompareOp::Eq, this.as_value(), key);
        let equal = vm.finish(step).and_then(|equal| coerce::array(vm, &equal, Some(&Kind::Bool.into())))?;
        let axes = vec![true; equal.ndim()];
        Ok(LOGICAL_OR.reduce(vm, equal, &axes)?.read_at::<Bool>(0)?.get())
    }
}
