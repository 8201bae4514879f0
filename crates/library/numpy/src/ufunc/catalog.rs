//! The ufuncs of `numpy._core._multiarray_umath` that work on numbers, times and objects.

use montane_arrays::loops::table as kernels;

use super::definition::Promotion::{self, Comparison, Division, Logical, Scaling, Uniform};
use super::{Definition, Identity, Loops, objects};
use crate::prelude::*;
use crate::ufuncs;

const INTEGERS: &str = "bBhHiIlLqQ";
const BITS: &str = "?bBhHiIlLqQ";
const FLOATS: &str = "efdg";
const INEXACT: &str = "efdgFDG";
const REALS: &str = "bBhHiIlLqQefdg";
pub(super) const NUMBERS: &str = "bBhHiIlLqQefdgFDG";
const ALL: &str = "?bBhHiIlLqQefdgFDG";
const ORDERED: &str = "?bBhHiIlLqQefdgFDGmM";

/// A definition with kernels for some rows of types, and perhaps a loop for objects.
macro_rules! ufunc {
    ($nin:literal, $kernel:ident: $($codes:tt $pattern:literal),+ $(; $objects:expr)?) => {
        Definition::new($nin, 1).loops(&[$(Loops::kernels($codes, $pattern, kernels::$kernel),)+ $($objects)?])
    };
}

/// One whose operands all have one type. Objects are passed to a function, or have their `method` called.
macro_rules! unary {
    ($kernel:ident: $codes:tt, method) => { ufunc!(1, $kernel: $codes "T->T"; Loops::method("T->T")) };
    ($kernel:ident: $codes:tt $(, $objects:expr)?) => {
        ufunc!(1, $kernel: $codes "T->T" $(; Loops::objects("T->T", $objects))?)
    };
}

macro_rules! binary {
    ($kernel:ident: $codes:tt, method) => { ufunc!(2, $kernel: $codes "TT->T"; Loops::method("TT->T")) };
    ($kernel:ident: $codes:tt $(, $objects:expr)?) => {
        ufunc!(2, $kernel: $codes "TT->T" $(; Loops::objects("TT->T", $objects))?)
    };
}

macro_rules! operator {
    ($op:ident) => {
        |vm, args| vm.binary(BinaryOp::$op, &args[0], &args[1])
    };
}

macro_rules! comparison {
    ($kernel:ident, $op:ident) => {
        Definition::new(2, 1).promotion(Comparison).loops(&[
            Loops::kernels(BITS, "TT->?", kernels::$kernel),
            Loops::kernels("q", "qQ->?", kernels::$kernel),
            Loops::kernels("Q", "Qq->?", kernels::$kernel),
            Loops::kernels("efdgFDGMm", "TT->?", kernels::$kernel),
            Loops::objects("TT->?", |vm, args| objects::test(vm, CompareOp::$op, args)),
            Loops::objects("TT->T", |vm, args| objects::compare(vm, CompareOp::$op, args)),
        ])
    };
}

const fn reducing(definition: Definition, promotion: Promotion, identity: Identity) -> Definition {
    definition.promotion(promotion).identity(identity)
}

ufuncs!(CORE, Arithmetic;
    ADD add = reducing(
        ufunc!(2, add: ALL "TT->T", "M" "Mm->M", "m" "mm->m", "m" "mM->M"; Loops::objects("TT->T", operator!(Add))),
        Uniform,
        Identity::Integer(0),
    );
    SUBTRACT subtract = ufunc!(
        2, subtract: NUMBERS "TT->T", "M" "Mm->M", "mM" "TT->m"; Loops::objects("TT->T", operator!(Sub))
    ).promotion(Uniform);
    MULTIPLY multiply = reducing(
        ufunc!(
            2, multiply: ALL "TT->T", "q" "mq->m", "q" "qm->m", "d" "md->m", "d" "dm->m";
            Loops::objects("TT->T", operator!(Mul))
        ),
        Uniform,
        Identity::Integer(1),
    );
    DIVIDE divide = ufunc!(
        2, divide: INEXACT "TT->T", "qd" "mT->m", "m" "mm->d"; Loops::objects("TT->T", operator!(TrueDiv))
    ).promotion(Division);
    FLOOR_DIVIDE floor_divide = ufunc!(
        2, floor_divide: REALS "TT->T", "qd" "mT->m", "m" "mm->q"; Loops::objects("TT->T", operator!(FloorDiv))
    );
    REMAINDER remainder = binary!(remainder: "bBhHiIlLqQefdgm", operator!(Mod));
    DIVMOD divmod = Definition::new(2, 2).loops(&[
        Loops::pairs(REALS, "TT->TT", kernels::floor_divide, kernels::remainder),
        Loops::pairs("m", "mm->qm", kernels::floor_divide, kernels::remainder),
    ]);
    FMOD fmod = binary!(fmod: REALS, method);
    POWER power = binary!(power: NUMBERS, operator!(Pow));
    FLOAT_POWER float_power = binary!(power: "dgDG");
    GCD gcd = reducing(binary!(gcd: INTEGERS, objects::gcd), Uniform, Identity::Integer(0));
    LCM lcm = binary!(lcm: INTEGERS, objects::lcm).promotion(Uniform);

    POSITIVE positive = unary!(positive: "?bBhHiIlLqQefdgmFDG", |vm, args| objects::unary(vm, UnaryOp::Pos, args))
        .promotion(Uniform);
    NEGATIVE negative = unary!(negative: "bBhHiIlLqQefdgmFDG", |vm, args| objects::unary(vm, UnaryOp::Neg, args))
        .promotion(Uniform);
    ABSOLUTE absolute = ufunc!(
        1, absolute: "?bBhHiIlLqQefdgm" "T->T", "F" "F->f", "D" "D->d", "G" "G->g"; Loops::objects("T->T", objects::abs)
    ).promotion(Uniform);
    FABS fabs = unary!(absolute: FLOATS, method);
    SIGN sign = ufunc!(1, sign: REALS "T->T", "m" "m->d", "FDG" "T->T"; Loops::objects("T->T", objects::sign))
        .promotion(Uniform);
    SQUARE square = unary!(square: NUMBERS, |vm, args| vm.binary(BinaryOp::Mul, &args[0], &args[0]));
    RECIPROCAL reciprocal =
        unary!(reciprocal: NUMBERS, |vm, args| vm.binary(BinaryOp::TrueDiv, &Value::int(1), &args[0]));
    CONJUGATE conjugate = unary!(conjugate: NUMBERS, method);
    ONES_LIKE _ones_like = unary!(one: ORDERED, |_, _| Ok(Value::int(1))).promotion(Uniform);
    ARG _arg = ufunc!(1, angle: "F" "F->f", "D" "D->d", "G" "G->g");
    REAL real = ufunc!(1, real: "F" "F->f", "D" "D->d", "G" "G->g"; Loops::objects("T->T", objects::real))
        .promotion(Uniform);
    IMAG imag = ufunc!(1, imaginary: "F" "F->f", "D" "D->d", "G" "G->g"; Loops::objects("T->T", objects::imaginary))
        .promotion(Uniform);
);

ufuncs!(CORE, Bits;
    BITWISE_AND bitwise_and = binary!(and: BITS, operator!(And)).identity(Identity::Integer(-1));
    BITWISE_OR bitwise_or = binary!(or: BITS, operator!(Or)).identity(Identity::Integer(0));
    BITWISE_XOR bitwise_xor = binary!(xor: BITS, operator!(Xor)).identity(Identity::Integer(0));
    INVERT invert = unary!(invert: BITS, |vm, args| objects::unary(vm, UnaryOp::Invert, args));
    LEFT_SHIFT left_shift = binary!(left_shift: INTEGERS, operator!(LShift));
    RIGHT_SHIFT right_shift = binary!(right_shift: INTEGERS, operator!(RShift));
    BITWISE_COUNT bitwise_count = ufunc!(1, bit_count: INTEGERS "T->B"; Loops::objects("T->T", objects::bit_count));

    LOGICAL_AND logical_and = reducing(binary!(and: "?", objects::and), Logical, Identity::Truth(true));
    LOGICAL_OR logical_or = reducing(binary!(or: "?", objects::or), Logical, Identity::Truth(false));
    LOGICAL_XOR logical_xor = reducing(binary!(xor: "?", method), Logical, Identity::Truth(false));
    LOGICAL_NOT logical_not =
        unary!(invert: "?", |vm, args| objects::unary(vm, UnaryOp::Not, args)).promotion(Logical);
);

ufuncs!(CORE, Ordering;
    EQUAL equal = comparison!(equal, Eq);
    NOT_EQUAL not_equal = comparison!(not_equal, Ne);
    LESS less = comparison!(less, Lt);
    LESS_EQUAL less_equal = comparison!(less_equal, Le);
    GREATER greater = comparison!(greater, Gt);
    GREATER_EQUAL greater_equal = comparison!(greater_equal, Ge);

    MAXIMUM maximum = reducing(binary!(maximum: ORDERED, objects::maximum), Uniform, Identity::Reorderable);
    MINIMUM minimum = reducing(binary!(minimum: ORDERED, objects::minimum), Uniform, Identity::Reorderable);
    FMAX fmax = reducing(binary!(fmax: ORDERED, objects::maximum), Uniform, Identity::Reorderable);
    FMIN fmin = reducing(binary!(fmin: ORDERED, objects::minimum), Uniform, Identity::Reorderable);
    MINIMUM_MAXIMUM minimummaximum = Definition::new(2, 2).promotion(Uniform).identity(Identity::Reorderable).loops(&[
        Loops::pairs(ORDERED, "TT->TT", kernels::minimum, kernels::maximum),
        Loops::objects("TT->TT", objects::extremes),
    ]);
    CLIP clip = ufunc!(3, clip: ORDERED "TTT->T"; Loops::objects("TTT->T", objects::clip)).promotion(Uniform);

    ISNAN isnan = ufunc!(1, is_nan: ORDERED "T->?");
    ISINF isinf = ufunc!(1, is_inf: ORDERED "T->?");
    ISFINITE isfinite = ufunc!(1, is_finite: ORDERED "T->?");
    ISNAT isnat = ufunc!(1, is_nan: "Mm" "T->?");
);

ufuncs!(CORE, Floats;
    SIGNBIT signbit = ufunc!(1, sign_bit: FLOATS "T->?");
    COPYSIGN copysign = binary!(copy_sign: FLOATS);
    NEXTAFTER nextafter = binary!(next_after: FLOATS);
    SPACING spacing = unary!(spacing: FLOATS);
    HEAVISIDE heaviside = binary!(heaviside: FLOATS);
    LDEXP ldexp = ufunc!(2, ldexp: "ef" "Ti->T", "ef" "Tl->T", "d" "di->d", "d" "dl->d", "g" "gi->g", "g" "gl->g")
        .promotion(Scaling);
    FREXP frexp = Definition::new(1, 2).loops(&[Loops::pairs(FLOATS, "T->Ti", kernels::mantissa, kernels::exponent)]);
    MODF modf = Definition::new(1, 2).loops(&[Loops::pairs(FLOATS, "T->TT", kernels::fraction, kernels::trunc)]);
    FLOOR floor = unary!(floor: "?bBhHiIlLqQefdg", |vm, args| objects::math(vm, s!("floor"), args));
    CEIL ceil = unary!(ceil: "?bBhHiIlLqQefdg", |vm, args| objects::math(vm, s!("ceil"), args));
    TRUNC trunc = unary!(trunc: "?bBhHiIlLqQefdg", |vm, args| objects::math(vm, s!("trunc"), args));
    RINT rint = unary!(rint: INEXACT, method);
);

ufuncs!(CORE, Elementary;
    DEGREES degrees = unary!(degrees: FLOATS, method);
    RAD2DEG rad2deg = unary!(degrees: FLOATS, method);
    RADIANS radians = unary!(radians: FLOATS, method);
    DEG2RAD deg2rad = unary!(radians: FLOATS, method);
    SQRT sqrt = unary!(sqrt: INEXACT, method);
    CBRT cbrt = unary!(cbrt: FLOATS, method);
    EXP exp = unary!(exp: INEXACT, method);
    EXP2 exp2 = unary!(exp2: INEXACT, method);
    EXPM1 expm1 = unary!(expm1: INEXACT, method);
    LOG log = unary!(log: INEXACT, method);
    LOG2 log2 = unary!(log2: INEXACT, method);
    LOG10 log10 = unary!(log10: INEXACT, method);
    LOG1P log1p = unary!(log1p: INEXACT, method);
    LOGADDEXP logaddexp = binary!(log_add_exp: FLOATS).identity(Identity::Float(f64::NEG_INFINITY));
    LOGADDEXP2 logaddexp2 = binary!(log_add_exp2: FLOATS).identity(Identity::Float(f64::NEG_INFINITY));
    HYPOT hypot = binary!(hypot: FLOATS, method).identity(Identity::Integer(0));
    ARCTAN2 arctan2 = binary!(arctan2: FLOATS, method);
    SIN sin = unary!(sin: INEXACT, method);
    COS cos = unary!(cos: INEXACT, method);
    TAN tan = unary!(tan: INEXACT, method);
    ARCSIN arcsin = unary!(arcsin: INEXACT, method);
    ARCCOS arccos = unary!(arccos: INEXACT, method);
    ARCTAN arctan = unary!(arctan: INEXACT, method);
    SINH sinh = unary!(sinh: INEXACT, method);
    COSH cosh = unary!(cosh: INEXACT, method);
    TANH tanh = unary!(tanh: INEXACT, method);
    ARCSINH arcsinh = unary!(arcsinh: INEXACT, method);
    ARCCOSH arccosh = unary!(arccosh: INEXACT, method);
    ARCTANH arctanh = unary!(arctanh: INEXACT, method);
);

#[members(CORE)]
impl Aliases {
    #[constant]
    fn conj(vm: &mut Vm) -> PyResult<Value> {
        CONJUGATE.object(vm)
    }

    #[constant]
    #[name("mod")]
    fn modulo(vm: &mut Vm) -> PyResult<Value> {
        REMAINDER.object(vm)
    }

    #[constant]
    fn true_divide(vm: &mut Vm) -> PyResult<Value> {
        DIVIDE.object(vm)
    }
}
