//! The operations of the specification. Most are methods of both `Decimal` and `Context`.

use montane_decimal::{Calculator, Decimal, Kind};
use montane_vm::prelude::*;

use super::context::{CONTEXT, Chosen, Context, chosen, rounding_named};
use super::convert::Operand;
use super::{DECIMAL, Number, number, operators};

/// Declares operations as methods of `Context`. The operands are those that the calculator's method takes.
macro_rules! on_context {
    ($block:ident; $($name:ident($($operand:ident),+) $doc:literal;)*) => {
        #[members(CONTEXT)]
        impl $block {
            $(
                #[doc = $doc]
                fn $name(vm: &mut Vm, this: &Ref<Context>, $($operand: Operand<'_>),+) -> PyResult<Value> {
                    this.run(vm, |calculator| calculator.$name($(&$operand.0),+)).map(number)
                }
            )*
        }
    };
}

/// Declares operations as methods of both classes. The operands are those after the first.
macro_rules! on_both {
    ($($name:ident($($operand:ident),*) $doc:literal;)*) => {
        on_context!(SharedOnContext; $($name(x $(, $operand)*) $doc;)*);

        #[members(DECIMAL)]
        impl SharedOnDecimal {
            $(
                #[doc = $doc]
                fn $name(
                    vm: &mut Vm,
                    this: Operand<'_>,
                    $(#[named] $operand: Operand<'_>,)*
                    #[named] context: Option<Chosen>,
                ) -> PyResult<Value> {
                    chosen(vm, context)?.run(vm, |calculator| calculator.$name(&this.0 $(, &$operand.0)*)).map(number)
                }
            )*
        }
    };
}

on_both! {
    exp() "Return e raised to the power of the number.";
    ln() "Return the natural logarithm.";
    log10() "Return the base 10 logarithm.";
    logb() "Return the exponent of the leading digit.";
    sqrt() "Return the square root.";
    normalize() "Round, and strip trailing zeros.";
    next_minus() "Return the closest smaller number that the context can hold.";
    next_plus() "Return the closest larger number that the context can hold.";
    next_toward(other) "Return the closest number in the direction of another.";
    compare(other) "Compare numerically, giving -1, 0, 1 or NaN.";
    compare_signal(other) "Compare numerically, signalling for any NaN.";
    compare_total(other) "Compare representations in their total order.";
    compare_total_mag(other) "Compare representations in their total order, ignoring signs.";
    copy_sign(other) "Return the number with the sign of another.";
    max(other) "Return the larger number.";
    max_mag(other) "Return the number of larger magnitude.";
    min(other) "Return the smaller number.";
    min_mag(other) "Return the number of smaller magnitude.";
    remainder_near(other) "Return the remainder that is closest to zero.";
    logical_and(other) "Return the digit-wise 'and'.";
    logical_or(other) "Return the digit-wise 'or'.";
    logical_xor(other) "Return the digit-wise 'exclusive or'.";
    logical_invert() "Invert all the digits.";
    rotate(other) "Rotate the digits to the left.";
    shift(other) "Shift the digits to the left.";
    scaleb(other) "Multiply by a power of ten.";
    fma(other, third) "Multiply and add, with a single rounding.";
}

on_context! { ContextArithmetic;
    abs(x) "Return the absolute value of x.";
    minus(x) "Return -x.";
    plus(x) "Return +x.";
    add(x, y) "Return x + y.";
    subtract(x, y) "Return x - y.";
    multiply(x, y) "Return x * y.";
    divide(x, y) "Return x / y.";
    divide_int(x, y) "Return x / y, truncated to an integer.";
    remainder(x, y) "Return the remainder of x / y, with the sign of x.";
    quantize(x, y) "Return x rounded to the exponent of y.";
    to_integral_exact(x) "Round to an integer, signalling if that changes it.";
    to_integral_value(x) "Round to an integer.";
}

macro_rules! predicates {
    ($($name:ident $doc:literal |$x:ident| $test:expr;)*) => {
        #[members(DECIMAL)]
        impl DecimalPredicates {
            $(
                #[doc = $doc]
                fn $name(this: Operand<'_>) -> bool {
                    let $x = &this.0;
                    $test
                }
            )*
        }

        #[members(CONTEXT)]
        impl ContextPredicates {
            $(
                #[doc = $doc]
                fn $name(_this: &Value, operand: Operand<'_>) -> bool {
                    let $x = operand.0;
                    $test
                }
            )*
        }
    };
}

predicates! {
    is_finite "Return whether the number is neither infinite nor a NaN." |x| x.is_finite();
    is_infinite "Return whether the number is infinite." |x| x.is_infinite();
    is_nan "Return whether the number is a NaN." |x| x.is_nan();
    is_qnan "Return whether the number is a quiet NaN." |x| x.kind() == Kind::QuietNan;
    is_snan "Return whether the number is a signalling NaN." |x| x.kind() == Kind::SignallingNan;
    is_signed "Return whether the number has a negative sign." |x| x.is_negative();
    is_zero "Return whether the number is zero." |x| x.is_zero();
}

/// Runs an operation whose rounding may be given apart from its context.
#[inline]
fn with_rounding(
    vm: &mut Vm,
    rounding: Option<&Value>,
    context: Option<Chosen>,
    operation: impl FnOnce(&mut Calculator) -> montane_num::Result<Decimal>,
) -> PyResult<Value> {
    let rounding = rounding.map(rounding_named).transpose()?;
    let result = chosen(vm, context)?.run(vm, |calculator| {
        calculator.context.rounding = rounding.unwrap_or(calculator.context.rounding);
        operation(calculator)
    });
    result.map(number)
}

#[members(DECIMAL)]
impl DecimalOperations {
    /// Round to the exponent of another number.
    fn quantize(
        vm: &mut Vm,
        this: Operand<'_>,
        #[named] exp: Operand<'_>,
        #[named] rounding: Option<&Value>,
        #[named] context: Option<Chosen>,
    ) -> PyResult<Value> {
        with_rounding(vm, rounding, context, |calculator| calculator.quantize(&this.0, &exp.0))
    }

    /// Round to an integer.
    #[alias("to_integral")]
    fn to_integral_value(
        vm: &mut Vm,
        this: Operand<'_>,
        #[named] rounding: Option<&Value>,
        #[named] context: Option<Chosen>,
    ) -> PyResult<Value> {
        with_rounding(vm, rounding, context, |calculator| calculator.to_integral_value(&this.0))
    }

    /// Round to an integer, signalling if that changes the number.
    fn to_integral_exact(
        vm: &mut Vm,
        this: Operand<'_>,
        #[named] rounding: Option<&Value>,
        #[named] context: Option<Chosen>,
    ) -> PyResult<Value> {
        with_rounding(vm, rounding, context, |calculator| calculator.to_integral_exact(&this.0))
    }

    /// Return the absolute value, without rounding.
    fn copy_abs(vm: &mut Vm, this: Operand<'_>) -> PyResult<Value> {
        vm.metered(|budget| this.0.copy_with_sign(false, budget)).map(number)
    }

    /// Return the negation, without rounding.
    fn copy_negate(vm: &mut Vm, this: Operand<'_>) -> PyResult<Value> {
        vm.metered(|budget| this.0.copy_with_sign(!this.0.is_negative(), budget)).map(number)
    }

    /// Return whether two numbers have the same exponent.
    fn same_quantum(this: Operand<'_>, #[named] other: Operand<'_>, #[named] _context: Option<Chosen>) -> bool {
        this.0.same_quantum(&other.0)
    }

    /// Return whether the number is finite, not zero, and not subnormal.
    fn is_normal(vm: &mut Vm, this: Operand<'_>, #[named] context: Option<Chosen>) -> PyResult<bool> {
        Ok(this.0.is_normal(&chosen(vm, context)?.settings.get()))
    }

    /// Return whether the number is too close to zero to have full precision.
    fn is_subnormal(vm: &mut Vm, this: Operand<'_>, #[named] context: Option<Chosen>) -> PyResult<bool> {
        Ok(this.0.is_subnormal(&chosen(vm, context)?.settings.get()))
    }

    /// Return the kind of number, such as '+Normal' or 'NaN'.
    fn number_class(vm: &mut Vm, this: Operand<'_>, #[named] context: Option<Chosen>) -> PyResult<&'static str> {
        Ok(this.0.number_class(&chosen(vm, context)?.settings.get()))
    }

    /// Return True.
    fn is_canonical(_this: &Value) -> bool {
        true
    }

    /// Return Decimal(10).
    fn radix(_this: &Value) -> Value {
        number(Decimal::from_i64(10))
    }
}

fn only_decimal(x: &Value) -> PyResult<&Ref<Number>> {
    x.downcast().ok_or_else(|| type_error!("argument must be a Decimal"))
}

#[members(CONTEXT)]
impl ContextOperations {
    /// Return the pair (x // y, x % y).
    fn divmod(vm: &mut Vm, this: &Ref<Context>, x: Operand<'_>, y: Operand<'_>) -> PyResult<Value> {
        this.run(vm, |calculator| operators::div_mod(calculator, &x.0, &y.0))
    }

    /// Return a ** b, or (a ** b) % modulo.
    fn power(
        vm: &mut Vm,
        this: &Ref<Context>,
        #[named] a: Operand<'_>,
        #[named] b: Operand<'_>,
        #[named] modulo: Option<Operand<'_>>,
    ) -> PyResult<Value> {
        this.run(vm, |calculator| operators::power(calculator, &a.0, &b.0, modulo))
    }

    /// Round to an integer.
    fn to_integral(vm: &mut Vm, this: &Ref<Context>, x: Operand<'_>) -> PyResult<Value> {
        ContextArithmetic::to_integral_value(vm, this, x)
    }

    /// Round x to the context.
    fn _apply(vm: &mut Vm, this: &Ref<Context>, x: Operand<'_>) -> PyResult<Value> {
        this.run(vm, |calculator| calculator.round(x.0.into_owned())).map(number)
    }

    /// Return a copy of x.
    fn copy_decimal(vm: &mut Vm, _this: &Value, x: Operand<'_>) -> PyResult<Value> {
        vm.metered(|budget| x.0.copy_with_sign(x.0.is_negative(), budget)).map(number)
    }

    /// Return the absolute value of x, without rounding.
    fn copy_abs(vm: &mut Vm, _this: &Value, x: Operand<'_>) -> PyResult<Value> {
        vm.metered(|budget| x.0.copy_with_sign(false, budget)).map(number)
    }

    /// Return the negation of x, without rounding.
    fn copy_negate(vm: &mut Vm, _this: &Value, x: Operand<'_>) -> PyResult<Value> {
        vm.metered(|budget| x.0.copy_with_sign(!x.0.is_negative(), budget)).map(number)
    }

    /// Return whether x and y have the same exponent.
    fn same_quantum(_this: &Value, x: Operand<'_>, y: Operand<'_>) -> bool {
        x.0.same_quantum(&y.0)
    }

    /// Return whether x is finite, not zero, and not subnormal.
    fn is_normal(this: &Ref<Context>, x: Operand<'_>) -> bool {
        x.0.is_normal(&this.settings.get())
    }

    /// Return whether x is too close to zero to have full precision.
    fn is_subnormal(this: &Ref<Context>, x: Operand<'_>) -> bool {
        x.0.is_subnormal(&this.settings.get())
    }

    /// Return the kind of number that x is, such as '+Normal' or 'NaN'.
    fn number_class(this: &Ref<Context>, x: Operand<'_>) -> &'static str {
        x.0.number_class(&this.settings.get())
    }

    /// Return x.
    fn canonical(_this: &Value, x: &Value) -> PyResult<Value> {
        only_decimal(x).map(Value::from)
    }

    /// Return True.
    fn is_canonical(_this: &Value, x: &Value) -> PyResult<bool> {
        only_decimal(x).map(|_| true)
    }

    /// Return Decimal(10).
    fn radix(this: &Value) -> Value {
        DecimalOperations::radix(this)
    }

    /// Convert x to a string, in scientific notation if it needs an exponent.
    fn to_sci_string(vm: &mut Vm, this: &Ref<Context>, x: Operand<'_>) -> PyResult<String> {
        vm.metered(|budget| x.0.to_text(false, this.capitals.get(), budget))
    }

    /// Convert x to a string, in engineering notation if it needs an exponent.
    fn to_eng_string(vm: &mut Vm, this: &Ref<Context>, x: Operand<'_>) -> PyResult<String> {
        vm.metered(|budget| x.0.to_text(true, this.capitals.get(), budget))
    }
}
