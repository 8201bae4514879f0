//! `np.errstate`: what is done about floating-point faults.

use std::cell::Cell;

use montane_vm::prelude::objects::Variable;

use super::Faults;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, State)]
#[state(name = "numpy.FaultMode")]
enum Mode {
    Ignore,
    Warn,
    Raise,
    Call,
    Print,
    Log,
}

const MODES: [(Mode, &str); 6] = [
    (Mode::Ignore, "ignore"),
    (Mode::Warn, "warn"),
    (Mode::Raise, "raise"),
    (Mode::Call, "call"),
    (Mode::Print, "print"),
    (Mode::Log, "log"),
];

impl FromValue<'_> for Mode {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        let text = value.downcast::<Str>().map(|text| text.as_bytes());
        match MODES.iter().find(|(_, name)| text == Some(name.as_bytes())) {
            Some(&(mode, _)) => Ok(mode),
            None if text.is_none() => Err(type_error!("error mode must be a string, not {}", value.type_name())),
            None => Err(value_error!("invalid error mode {}", vm.repr(value)?)),
        }
    }
}

pub(super) const BUFFER_SIZE: usize = 8192;

/// The value of the context variable.
#[derive(Clone, State)]
#[state(name = "numpy.FaultSettings")]
struct Settings {
    divide: Mode,
    over: Mode,
    under: Mode,
    invalid: Mode,
    handler: Value,
    buffer_size: usize,
}

class!(SETTINGS: Settings = ClassDef::new("numpy._FaultSettings").hidden());

#[derive(State)]
#[state(name = "numpy.FaultWatch")]
struct Watch {
    variable: Ref<Variable>,
    /// Whether any settings were ever made that heed underflow. Until then, no loop needs to read the variable.
    may_heed_underflow: Cell<bool>,
}

class!(WATCH: Watch = ClassDef::new("numpy._FaultWatch").hidden());

impl Default for Watch {
    fn default() -> Self {
        Self { variable: Variable::new(s!("numpy.ufunc.extobj").clone()), may_heed_underflow: Cell::new(false) }
    }
}

impl Settings {
    fn current(vm: &mut Vm) -> PyResult<Self> {
        let watch = vm.state::<Watch>();
        let (warn, under, handler) = (Mode::Warn, Mode::Ignore, Value::none());
        let default = Self { divide: warn, over: warn, under, invalid: warn, handler, buffer_size: BUFFER_SIZE };
        let value = Variable::get(vm, &watch.variable)?;
        Ok(value.and_then(|value| Some(Self::clone(value.downcast::<Self>()?))).unwrap_or(default))
    }

    fn handle(&self, vm: &mut Vm, mode: Mode, fault: &str, name: &str, all: Faults) -> PyResult<()> {
        let message = || format!("{fault} encountered in {name}");
        match mode {
            Mode::Ignore => Ok(()),
            Mode::Warn => vm.warn(&exc::RUNTIME_WARNING, &message()),
            Mode::Raise => Err(error!(exc::FLOATING_POINT_ERROR, "{}", message())),
            Mode::Call if self.handler.is_none() => Err(error!(
                exc::NAME_ERROR,
                "python callback specified for {fault} (in  {name}) but no function found."
            )),
            Mode::Call => vm.call(&self.handler, &[fault.into(), i64::from(all.0).into()]).map(drop),
            Mode::Log if self.handler.is_none() => Err(error!(
                exc::NAME_ERROR,
                "log specified for {fault} (in {name}) but no object with write method found."
            )),
            Mode::Log | Mode::Print => {
                let file = if mode == Mode::Log { self.handler.clone() } else { vm.import_attr("sys", s!("stderr"))? };
                vm.call_method(&file, s!("write"), &[format!("Warning: {}\n", message()).into()]).map(drop)
            }
        }
    }
}

/// Whether loops must look for underflow.
#[inline]
pub(super) fn heeds_underflow(vm: &mut Vm) -> PyResult<bool> {
    Ok(vm.state::<Watch>().may_heed_underflow.get() && Settings::current(vm)?.under != Mode::Ignore)
}

/// Warns, raises or does nothing, as `np.errstate` says. `name` is that of the operation.
#[inline]
pub fn report(vm: &mut Vm, faults: Faults, name: &str) -> PyResult<()> {
    if faults.is_empty() { Ok(()) } else { report_some(vm, faults, name) }
}

#[cold]
fn report_some(vm: &mut Vm, faults: Faults, name: &str) -> PyResult<()> {
    if faults.contains(Faults::NEGATIVE_POWER) {
        return Err(value_error!("Integers to negative integer powers are not allowed."));
    }
    let settings = Settings::current(vm)?;
    let kinds = [
        (Faults::DIVIDE, settings.divide, "divide by zero"),
        (Faults::OVERFLOW, settings.over, "overflow"),
        (Faults::UNDERFLOW, settings.under, "underflow"),
        (Faults::INVALID, settings.invalid, "invalid value"),
    ];
    let mut raised = kinds.into_iter().filter(|&(fault, ..)| faults.contains(fault));
    raised.try_for_each(|(_, mode, fault)| settings.handle(vm, mode, fault, name, faults))
}

fn buffer_size(size: i64) -> PyResult<usize> {
    match size {
        10_000_001.. => Err(value_error!("Buffer size, {size}, is too big")),
        ..5 => Err(value_error!("Buffer size, {size}, is too small")),
        _ if size % 16 != 0 => Err(value_error!("Buffer size, {size}, is not a multiple of 16")),
        _ => Ok(size as usize),
    }
}

#[members(CORE)]
impl Functions {
    #[constant]
    fn _extobj_contextvar(vm: &mut Vm) -> Value {
        vm.state::<Watch>().variable.to_value()
    }

    /// The current settings, with some changes.
    fn _make_extobj(
        vm: &mut Vm,
        #[keyword] all: Option<Mode>,
        #[keyword] divide: Option<Mode>,
        #[keyword] over: Option<Mode>,
        #[keyword] under: Option<Mode>,
        #[keyword] invalid: Option<Mode>,
        #[keyword] bufsize: Option<i64>,
        #[keyword] call: Given<Value>,
    ) -> PyResult<Ref<Settings>> {
        let old = Settings::current(vm)?;
        if let Some(handler) = call.0.as_ref().filter(|handler| !handler.is_none() && !vm.is_callable(handler))
            && !vm.find_attr(handler, s!("write"))?.is_some_and(|write| vm.is_callable(&write))
        {
            return Err(type_error!("python object must be callable or have a callable write method"));
        }
        let settings = Settings {
            divide: divide.or(all).unwrap_or(old.divide),
            over: over.or(all).unwrap_or(old.over),
            under: under.or(all).unwrap_or(old.under),
            invalid: invalid.or(all).unwrap_or(old.invalid),
            buffer_size: bufsize.map_or(Ok(old.buffer_size), buffer_size)?,
            handler: call.0.unwrap_or(old.handler),
        };
        if settings.under != Mode::Ignore {
            vm.state::<Watch>().may_heed_underflow.set(true);
        }
        Ok(Ref::new(settings))
    }

    fn _get_extobj_dict(vm: &mut Vm) -> PyResult<Ref<Dict>> {
        let (Settings { divide, over, under, invalid, handler, buffer_size }, all) =
            (Settings::current(vm)?, Dict::empty());
        for (name, mode) in [(s!("divide"), divide), (s!("over"), over), (s!("under"), under), (s!("invalid"), invalid)]
        {
            all.set_name(name, MODES[mode as usize].1)?;
        }
        all.set_name(s!("call"), handler)?;
        all.set_name(s!("bufsize"), buffer_size).map(|()| all)
    }
}

macro_rules! constants {
    ($($name:ident = $value:expr),+) => {
        #[members(CORE)]
        impl Constants {$(
            #[constant]
            #[allow(non_snake_case)]
            fn $name() -> Value {
                Value::from($value)
            }
        )+}
    };
}

constants!(
    FPE_DIVIDEBYZERO = i64::from(Faults::DIVIDE.0),
    FPE_OVERFLOW = i64::from(Faults::OVERFLOW.0),
    FPE_UNDERFLOW = i64::from(Faults::UNDERFLOW.0),
    FPE_INVALID = i64::from(Faults::INVALID.0),
    FLOATING_POINT_SUPPORT = 1,
    UFUNC_BUFSIZE_DEFAULT = BUFFER_SIZE,
    UFUNC_PYVALS_NAME = "UFUNC_PYVALS",
    NAN = f64::NAN,
    PINF = f64::INFINITY,
    NINF = f64::NEG_INFINITY,
    PZERO = 0.0,
    NZERO = -0.0
);
