//! Between sets of signals and the classes that stand for them.

use montane_decimal::Signals;
use montane_vm::prelude::*;

/// In the order that decides which of several is raised.
const SIGNALS: [(&str, Signals); 9] = [
    ("InvalidOperation", Signals::ANY_INVALID),
    ("FloatOperation", Signals::FLOAT_OPERATION),
    ("DivisionByZero", Signals::DIVISION_BY_ZERO),
    ("Overflow", Signals::OVERFLOW),
    ("Underflow", Signals::UNDERFLOW),
    ("Subnormal", Signals::SUBNORMAL),
    ("Inexact", Signals::INEXACT),
    ("Rounded", Signals::ROUNDED),
    ("Clamped", Signals::CLAMPED),
];

/// The kinds of invalid operation.
const CONDITIONS: [(&str, Signals); 4] = [
    ("InvalidOperation", Signals::INVALID_OPERATION),
    ("ConversionSyntax", Signals::CONVERSION_SYNTAX),
    ("DivisionImpossible", Signals::DIVISION_IMPOSSIBLE),
    ("DivisionUndefined", Signals::DIVISION_UNDEFINED),
];

pub(super) fn class_named(vm: &mut Vm, name: &str) -> PyResult<Ref<Type>> {
    let class = vm.import_attr("_decimal_signals", &Str::new(name))?;
    class.into_ref().map_err(|_| type_error!("decimal.{name} is not a class"))
}

fn classes_in(vm: &mut Vm, table: &[(&str, Signals)], set: Signals) -> PyResult<Vec<Ref<Type>>> {
    table.iter().filter(|(_, signal)| set.intersects(*signal)).map(|(name, _)| class_named(vm, name)).collect()
}

pub(super) fn classes(vm: &mut Vm, set: Signals) -> PyResult<Vec<Ref<Type>>> {
    classes_in(vm, &SIGNALS, set)
}

/// The exception for signals that are trapped. Its argument lists them all.
#[cold]
pub(super) fn exception(vm: &mut Vm, trapped: Signals) -> PyResult<PyErr> {
    let mut listed = classes_in(vm, &CONDITIONS, trapped)?;
    listed.extend(classes_in(vm, &SIGNALS[1..], trapped)?);
    let first = classes(vm, trapped)?.into_iter().next();
    Ok(PyErr::new(first.as_ref().unwrap_or(&exc::ARITHMETIC_ERROR), listed))
}

/// `[InvalidOperation, Overflow]`, in the order of their lowest bits.
pub(super) fn listing(set: Signals) -> String {
    let mut present: Vec<_> = SIGNALS.iter().filter(|(_, signal)| set.intersects(*signal)).collect();
    present.sort_by_key(|(_, signal)| (set & *signal).0.trailing_zeros());
    format!("[{}]", present.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", "))
}

fn not_a_signal() -> PyErr {
    error!(
        exc::KEY_ERROR,
        "valid values for signals are:\n  [InvalidOperation, FloatOperation, DivisionByZero,\n   \
         Overflow, Underflow, Subnormal, Inexact, Rounded,\n   Clamped]"
    )
}

pub(super) fn of_class(vm: &mut Vm, class: &Value) -> PyResult<Signals> {
    let name = class.downcast::<Type>().map(|class| class.name()).ok_or_else(not_a_signal)?;
    let (name, signal) = SIGNALS.iter().find(|(known, _)| *name == **known).ok_or_else(not_a_signal)?;
    if class_named(vm, name)?.as_value().is(class) { Ok(*signal) } else { Err(not_a_signal()) }
}

/// From a dict with an entry for every signal, or from another context's `flags` or `traps`.
pub(super) fn of_dict(vm: &mut Vm, dict: &Value) -> PyResult<Signals> {
    if dict.downcast::<Dict>().is_none() && dict.type_name() != "SignalDict" {
        return Err(type_error!("argument must be a signal dict"));
    }
    let invalid = || error!(exc::KEY_ERROR, "invalid signal dict");
    if vm.len(dict)? != SIGNALS.len() {
        return Err(invalid());
    }
    SIGNALS.iter().try_fold(Signals::NONE, |set, (name, signal)| {
        let class = Value::from(class_named(vm, name)?);
        let entry = if vm.contains(dict, &class)? { vm.get_item(dict, &class)? } else { return Err(invalid()) };
        Ok(if vm.truth(&entry)? { set | *signal } else { set })
    })
}

/// A constructor also takes a list of the signals.
pub(super) fn of_argument(vm: &mut Vm, argument: &Value) -> PyResult<Signals> {
    if argument.downcast::<List>().is_none() {
        return of_dict(vm, argument);
    }
    vm.collect(argument)?.iter().try_fold(Signals::NONE, |set, class| Ok(set | of_class(vm, class)?))
}
