//! Functions of floats.

use std::f64::consts::PI;

use montane_num::cmath::{DOMAIN, RANGE};
use montane_num::{float, int, special};
use montane_text::float::repr;
use montane_vm::prelude::*;

use super::MATH;

#[cold]
fn outside_domain(expected: &str, x: f64) -> PyErr {
    value_error!("expected {expected}, got {}", repr(x))
}

/// Turns the NaNs and infinities that a function made of a finite argument into errors. An infinity is a pole,
/// and so a domain error, unless the function `overflows`.
#[inline(always)]
fn checked(x: f64, result: f64, expected: &str, overflows: bool) -> PyResult<f64> {
    if result.is_finite() || x.is_nan() || (result.is_infinite() && x.is_infinite()) {
        Ok(result)
    } else if result.is_infinite() && overflows {
        Err(RANGE.into())
    } else {
        Err(outside_domain(expected, x))
    }
}

macro_rules! unary {
    ($($name:ident = $function:expr, $doc:literal, $expected:literal, $overflows:literal;)*) => {
        #[members(MATH)]
        impl Unary {
            $(
                #[doc = $doc]
                fn $name(x: f64) -> PyResult<f64> {
                    checked(x, $function(x), $expected, $overflows)
                }
            )*
        }
    };
}

unary! {
    sqrt = f64::sqrt, "Return the square root of x.", "a nonnegative input", false;
    cbrt = f64::cbrt, "Return the cube root of x.", "", false;
    exp = f64::exp, "Return e raised to the power of x.", "", true;
    exp2 = f64::exp2, "Return 2 raised to the power of x.", "", true;
    expm1 = f64::exp_m1, "Return exp(x)-1, accurately for small x.", "", true;
    log1p = f64::ln_1p, "Return the natural logarithm of 1+x.", "argument value > -1", false;
    fabs = f64::abs, "Return the absolute value of the float x.", "", false;
    sin = f64::sin, "Return the sine of x radians.", "a finite input", false;
    cos = f64::cos, "Return the cosine of x radians.", "a finite input", false;
    tan = f64::tan, "Return the tangent of x radians.", "a finite input", false;
    asin = f64::asin, "Return the arc sine of x, in radians.", "a number in range from -1 up to 1", false;
    acos = f64::acos, "Return the arc cosine of x, in radians.", "a number in range from -1 up to 1", false;
    atan = f64::atan, "Return the arc tangent of x, in radians.", "", false;
    sinh = f64::sinh, "Return the hyperbolic sine of x.", "", true;
    cosh = f64::cosh, "Return the hyperbolic cosine of x.", "", true;
    tanh = f64::tanh, "Return the hyperbolic tangent of x.", "", false;
    asinh = special::asinh, "Return the inverse hyperbolic sine of x.", "", false;
    acosh = special::acosh, "Return the inverse hyperbolic cosine of x.", "argument value not less than 1", false;
    atanh = special::atanh, "Return the inverse hyperbolic tangent of x.", "a number between -1 and 1", false;
    erf = special::erf, "Return the error function at x.", "", false;
    erfc = special::erfc, "Return the complementary error function at x.", "", false;
    gamma = special::gamma, "Return the gamma function at x.", "a noninteger or positive integer", true;
    lgamma = special::lgamma, "Return the logarithm of the gamma function's size at x.", "a noninteger or positive integer", true;
}

/// Also takes ints that are too large for a float.
#[inline]
fn logarithm(vm: &mut Vm, x: &Value, function: fn(f64) -> f64) -> PyResult<f64> {
    let Some(number) = x.as_big() else {
        let x = vm.to_f64(x)?;
        return checked(x, function(x), "a positive input", false);
    };
    let size =
        number.as_ubig().filter(|size| !size.is_zero()).ok_or_else(|| value_error!("expected a positive input"))?;
    vm.charge_bytes((int::bit_length(&number) / 8) as usize)?;
    Ok(x.as_i64().map(|small| small as f64).or_else(|| int::to_f64(&number).ok()).map_or_else(
        || {
            let (mantissa, exponent) = int::frexp(size);
            function(mantissa) + function(2.0) * exponent as f64
        },
        function,
    ))
}

fn unless_undefined(x: f64, y: f64, result: f64) -> PyResult<f64> {
    if result.is_nan() && !x.is_nan() && !y.is_nan() { Err(DOMAIN.into()) } else { Ok(result) }
}

/// Rounds a float itself, and asks anything else for its `method`.
#[inline]
fn to_integer(vm: &mut Vm, x: &Value, method: &Ref<Str>, round: fn(f64) -> f64) -> Step {
    if !x.has_class(&FLOAT)
        && let Some(step) = vm.start_special(x, method, &[])
    {
        return step;
    }
    Int::truncate(round(vm.to_f64(x)?)).map(Flow::ready)
}

/// Whether numbers this far apart, and of these sizes, are close.
pub(crate) fn is_close(distance: f64, sizes: [f64; 2], rel_tol: f64, abs_tol: f64) -> PyResult<bool> {
    if rel_tol < 0.0 || abs_tol < 0.0 {
        return Err(value_error!("tolerances must be non-negative"));
    }
    let within = distance <= abs_tol || sizes.iter().any(|size| distance <= rel_tol * size);
    Ok(within && sizes.iter().all(|size| size.is_finite()))
}

#[members(MATH)]
impl RealFunctions {
    /// Return the floor of x as an integer.
    fn floor(vm: &mut Vm, x: &Value) -> Step {
        to_integer(vm, x, s!("__floor__"), f64::floor)
    }

    /// Return the ceiling of x as an integer.
    fn ceil(vm: &mut Vm, x: &Value) -> Step {
        to_integer(vm, x, s!("__ceil__"), f64::ceil)
    }

    /// Truncate x to the nearest integer toward 0.
    fn trunc(vm: &mut Vm, x: &Value) -> Step {
        let step = vm.start_special(x, s!("__trunc__"), &[]);
        step.unwrap_or_else(|| Err(type_error!("type {} doesn't define __trunc__ method", x.type_name())))
    }

    /// Return the logarithm of x to the given base, or the natural logarithm.
    fn log(vm: &mut Vm, x: &Value, base: Given<&Value>) -> PyResult<f64> {
        let natural = logarithm(vm, x, f64::ln)?;
        base.0.map_or(Ok(natural), |base| Ok(float::divide(natural, logarithm(vm, base, f64::ln)?)?))
    }

    /// Return the base 2 logarithm of x.
    fn log2(vm: &mut Vm, x: &Value) -> PyResult<f64> {
        logarithm(vm, x, f64::log2)
    }

    /// Return the base 10 logarithm of x.
    fn log10(vm: &mut Vm, x: &Value) -> PyResult<f64> {
        logarithm(vm, x, f64::log10)
    }

    /// Return x to the power of y, as a float.
    fn pow(x: f64, y: f64) -> PyResult<f64> {
        match float::pow(x, y) {
            Ok(Some(power)) => Ok(power),
            Err(float::OUT_OF_RANGE) => Err(RANGE.into()),
            _ => Err(DOMAIN.into()),
        }
    }

    /// Return the arc tangent of y/x in radians, considering the signs of both.
    fn atan2(y: f64, x: f64) -> f64 {
        y.atan2(x)
    }

    /// Return a float with the magnitude of x and the sign of y.
    fn copysign(x: f64, y: f64) -> f64 {
        x.copysign(y)
    }

    /// Return the remainder of x/y, with the sign of x.
    fn fmod(x: f64, y: f64) -> PyResult<f64> {
        unless_undefined(x, y, x % y)
    }

    /// Return the difference between x and the closest integer multiple of y.
    fn remainder(x: f64, y: f64) -> PyResult<f64> {
        unless_undefined(x, y, special::remainder(x, y))
    }

    /// Return (x * y) + z with a single rounding.
    fn fma(x: f64, y: f64, z: f64) -> PyResult<f64> {
        let (result, operands) = (x.mul_add(y, z), [x, y, z]);
        if result.is_nan() && !operands.iter().any(|operand| operand.is_nan()) {
            Err(value_error!("invalid operation in fma"))
        } else if result.is_infinite() && operands.iter().all(|operand| operand.is_finite()) {
            Err(overflow_error!("overflow in fma"))
        } else {
            Ok(result)
        }
    }

    /// Return the mantissa and exponent of x.
    fn frexp(x: f64) -> (f64, i32) {
        float::frexp(x)
    }

    /// Return x * (2**i).
    fn ldexp(vm: &mut Vm, x: f64, i: &Value) -> PyResult<f64> {
        if !i.is_int() {
            return Err(type_error!("Expected an int as second argument to ldexp."));
        }
        checked(x, float::ldexp(x, vm.to_clamped_i64(i)?.clamp(-9999, 9999) as i32), "", true)
    }

    /// Return the fractional and integer parts of x.
    fn modf(x: f64) -> (f64, f64) {
        (if x.is_infinite() { 0.0 } else { x.fract() }.copysign(x), x.trunc())
    }

    /// Convert an angle from radians to degrees.
    fn degrees(x: f64) -> f64 {
        x * (180.0 / PI)
    }

    /// Convert an angle from degrees to radians.
    fn radians(x: f64) -> f64 {
        x * (PI / 180.0)
    }

    /// Return True if x is neither an infinity nor a NaN.
    fn isfinite(x: f64) -> bool {
        x.is_finite()
    }

    /// Return True if x is a positive or negative infinity.
    fn isinf(x: f64) -> bool {
        x.is_infinite()
    }

    /// Return True if x is a NaN.
    fn isnan(x: f64) -> bool {
        x.is_nan()
    }

    /// Determine whether two floating-point numbers are close in value.
    fn isclose(
        #[named] a: f64,
        #[named] b: f64,
        #[keyword]
        #[default(1e-9)]
        rel_tol: f64,
        #[keyword]
        #[default(0.0)]
        abs_tol: f64,
    ) -> PyResult<bool> {
        Ok(is_close((a - b).abs(), [a.abs(), b.abs()], rel_tol, abs_tol)? || a == b)
    }

    /// Return the float that is the given number of steps after x towards y.
    fn nextafter(vm: &mut Vm, x: f64, y: f64, #[keyword] steps: Option<&Value>) -> PyResult<f64> {
        let steps = steps.map_or(Ok(Value::int(1)), |steps| vm.index(steps))?;
        let steps = steps.as_big().unwrap_or_default();
        let steps = steps.as_ubig().ok_or_else(|| value_error!("steps must be a non-negative integer"))?;
        Ok(float::next_after(x, y, u64::try_from(steps).unwrap_or(u64::MAX)))
    }

    /// Return the value of the least significant bit of the float x.
    fn ulp(x: f64) -> f64 {
        float::ulp(x)
    }
}
