//! `re.RegexFlag`: an int that acts as a member of an `IntFlag` does, without the cost of loading `enum`.

use montane_regex::flags::{ASCII, DEBUG, DOTALL, IGNORECASE, LOCALE, MULTILINE, UNICODE, VERBOSE};
use montane_vm::prelude::mapping::hash_int;
use montane_vm::prelude::*;

use super::{Engine, RE};

class!(FLAG(INT): Int = ClassDef::new("re.RegexFlag"));

/// In the order in which a flag shows them.
const NAMES: [(&str, u32); 8] = [
    ("ASCII", ASCII),
    ("IGNORECASE", IGNORECASE),
    ("LOCALE", LOCALE),
    ("UNICODE", UNICODE),
    ("MULTILINE", MULTILINE),
    ("DOTALL", DOTALL),
    ("VERBOSE", VERBOSE),
    ("DEBUG", DEBUG),
];
const KNOWN: i64 = 0x1fe;

/// The `flags` argument of a function.
#[inline]
pub fn bits(flags: Given<&Value>) -> PyResult<u32> {
    let Some(flags) = flags.0 else { return Ok(0) };
    match flags.as_i64().map(i32::try_from) {
        Some(Ok(bits)) => Ok(bits as u32),
        _ if flags.is_int() => Err(overflow_error!("Python int too large to convert to C int")),
        _ => Err(type_error!("unsupported operand type(s) for &: '{}' and 'int'", flags.type_name())),
    }
}

/// `re.IGNORECASE|re.DOTALL|0x1000`, as a pattern shows its flags.
pub fn describe(bits: u32) -> String {
    let mut names = NAMES;
    names.sort_unstable_by_key(|&(_, bit)| bit);
    spell(&names, bits.into(), "re.")
}

fn spell(names: &[(&str, u32)], bits: i64, prefix: &str) -> String {
    let known = names.iter().filter(|&&(_, bit)| bits & i64::from(bit) != 0).map(|(name, _)| format!("{prefix}{name}"));
    let unknown = (bits & !KNOWN != 0).then(|| format!("{:#x}", bits & !KNOWN));
    known.chain(unknown).collect::<Vec<_>>().join("|")
}

/// The session's one flag with these bits.
fn flag(vm: &mut Vm, mut bits: i64) -> PyResult<Value> {
    if bits < 0 {
        // A negative value counts down from the first power of two that covers it and every name.
        bits = bits.wrapping_add(bits.unsigned_abs().max(KNOWN as u64).next_power_of_two() as i64) & i64::MAX;
    }
    let (engine, key, hash) = (vm.state::<Engine>(), Value::int(bits), hash_int(bits));
    let mut flags = engine.flags.borrow_mut();
    if let Some(known) = flags.quick_find(&key, hash).flatten().and_then(|position| flags.value_at(position)) {
        return Ok(known.clone());
    }
    let flag = Value::from(Ref::with_class(&FLAG, Int::new(bits.into()))?);
    flags.put(None, &key, hash, flag.clone()).map(|()| flag)
}

fn bits_of(this: &Ref<Int>) -> i64 {
    this.as_value().as_i64().unwrap_or_default()
}

fn combine(vm: &mut Vm, this: &Ref<Int>, other: &Value, operation: fn(i64, i64) -> i64) -> PyResult<Value> {
    other.as_i64().map_or(Ok(Value::not_implemented()), |other| flag(vm, operation(bits_of(this), other)))
}

#[members(FLAG)]
impl FlagMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, #[named] value: &Value) -> PyResult<Value> {
        match value.as_i64() {
            Some(bits) => flag(vm, bits),
            None => Err(value_error!("{} is not a valid RegexFlag", vm.repr(value)?)),
        }
    }

    #[alias("__ror__")]
    fn __or__(vm: &mut Vm, this: &Ref<Int>, other: &Value) -> PyResult<Value> {
        combine(vm, this, other, |a, b| a | b)
    }

    #[alias("__rand__")]
    fn __and__(vm: &mut Vm, this: &Ref<Int>, other: &Value) -> PyResult<Value> {
        combine(vm, this, other, |a, b| a & b)
    }

    #[alias("__rxor__")]
    fn __xor__(vm: &mut Vm, this: &Ref<Int>, other: &Value) -> PyResult<Value> {
        combine(vm, this, other, |a, b| a ^ b)
    }

    fn __invert__(vm: &mut Vm, this: &Ref<Int>) -> PyResult<Value> {
        flag(vm, !bits_of(this))
    }

    fn __contains__(this: &Ref<Int>, other: &Value) -> PyResult<bool> {
        match other.as_i64().filter(|_| other.has_class(&FLAG)) {
            Some(bits) => Ok(bits_of(this) & bits == bits),
            None => Err(type_error!("unsupported operand type(s) for 'in': '{}' and 'RegexFlag'", other.type_name())),
        }
    }

    fn __iter__(vm: &mut Vm, this: &Ref<Int>) -> Step {
        let set = NAMES.into_iter().map(|(_, bit)| i64::from(bit)).filter(|bit| bits_of(this) & bit != 0);
        let members = set.map(|bit| flag(vm, bit)).collect::<PyResult<Vec<_>>>()?;
        vm.start_iter(&members.into())
    }

    fn __len__(this: &Ref<Int>) -> u32 {
        bits_of(this).count_ones()
    }

    #[alias("__str__")]
    fn __repr__(this: &Ref<Int>) -> String {
        match bits_of(this) {
            0 => "re.NOFLAG".to_owned(),
            bits if bits & KNOWN == 0 => format!("re.RegexFlag({bits})"),
            bits => spell(&NAMES, bits, "re."),
        }
    }

    fn __reduce_ex__(this: &Ref<Int>, _protocol: &Value) -> (&'static Class, (i64,)) {
        (&FLAG, (bits_of(this),))
    }

    #[getter]
    fn name(this: &Ref<Int>) -> Option<String> {
        match bits_of(this) {
            0 => Some("NOFLAG".to_owned()),
            bits => (bits & KNOWN != 0).then(|| spell(&NAMES, bits, "")),
        }
    }

    #[getter]
    fn value(this: &Ref<Int>) -> i64 {
        bits_of(this)
    }
}

/// Declares each flag in the module and in the class.
macro_rules! constants {
    ($($function:ident: $name:literal $(or $alias:literal)? = $bits:expr;)*) => {
        constants!(@in RE, ModuleFlags; $($function: $name $(or $alias)? = $bits;)*);
        constants!(@in FLAG, ClassFlags; $($function: $name $(or $alias)? = $bits;)*);
    };
    (@in $owner:ident, $block:ident; $($function:ident: $name:literal $(or $alias:literal)? = $bits:expr;)*) => {
        #[members($owner)]
        impl $block {$(
            #[constant]
            #[name($name)]
            $(#[alias($alias)])?
            fn $function(vm: &mut Vm) -> PyResult<Value> {
                flag(vm, $bits.into())
            }
        )*}
    };
}

constants! {
    no_flag: "NOFLAG" = 0u32;
    ascii: "ASCII" or "A" = ASCII;
    ignore_case: "IGNORECASE" or "I" = IGNORECASE;
    locale: "LOCALE" or "L" = LOCALE;
    unicode: "UNICODE" or "U" = UNICODE;
    multiline: "MULTILINE" or "M" = MULTILINE;
    dot_all: "DOTALL" or "S" = DOTALL;
    verbose: "VERBOSE" or "X" = VERBOSE;
    debug: "DEBUG" = DEBUG;
}
