//! `Context`, and which one is current.

use std::cell::Cell;
use std::convert::identity;

use montane_decimal::{Calculator, Context as Settings, MAX_EMAX, MAX_PREC, MIN_EMIN, Rounding, Signals};
use montane_vm::prelude::objects::Variable;
use montane_vm::prelude::*;

use super::{MODULE, signals};

pub(super) const IEEE_MAX_BITS: i64 = 512;

#[derive(Clone, State)]
#[state(check = Self::is_valid)]
pub struct Context {
    #[state(serde)]
    pub(super) settings: Cell<Settings>,
    pub(super) capitals: Cell<bool>,
    #[state(serde)]
    pub(super) traps: Cell<Signals>,
    #[state(serde)]
    pub(super) flags: Cell<Signals>,
}

class!(pub CONTEXT: Context = ClassDef::new("decimal.Context").subclassable().doc("Precision, rounding, limits, traps and flags."));

#[derive(State)]
struct Session {
    /// Each asyncio task has its own current context.
    variable: Ref<Variable>,
    /// `DefaultContext`, which new contexts start from; `BasicContext`; `ExtendedContext`.
    templates: (Ref<Context>, Ref<Context>, Ref<Context>),
}

class!(SESSION: Session = ClassDef::new("@decimal.session").hidden());

impl Default for Session {
    fn default() -> Self {
        let usual = Signals::ANY_INVALID | Signals::DIVISION_BY_ZERO | Signals::OVERFLOW;
        let short = Settings { precision: 9, ..Settings::DEFAULT };
        let basic = Context::new(
            Settings { rounding: Rounding::HalfUp, ..short },
            usual | Signals::UNDERFLOW | Signals::CLAMPED,
        );
        Self {
            variable: Variable::new(s!("current_context").clone()),
            templates: (Context::new(Settings::DEFAULT, usual), basic, Context::new(short, Signals::NONE)),
        }
    }
}

impl Context {
    fn new(settings: Settings, traps: Signals) -> Ref<Self> {
        Ref::new(Self { settings: settings.into(), capitals: true.into(), traps: traps.into(), flags: Cell::default() })
    }

    fn is_valid(&self) -> bool {
        self.settings.get().is_valid()
    }

    fn without_flags(&self) -> Ref<Self> {
        Ref::new(Self { flags: Cell::default(), ..self.clone() })
    }

    #[inline]
    pub(super) fn current(vm: &mut Vm) -> PyResult<Ref<Self>> {
        let known = vm.find_state::<Session>().and_then(|session| Variable::get_quickly(vm, &session.variable));
        known.and_then(|current| current.into_ref().ok()).map_or_else(|| Self::find_current(vm), Ok)
    }

    #[cold]
    fn find_current(vm: &mut Vm) -> PyResult<Ref<Self>> {
        let session = vm.state::<Session>();
        if let Some(current) = Variable::get(vm, &session.variable)?.and_then(|current| current.into_ref().ok()) {
            return Ok(current);
        }
        let fresh = session.templates.0.without_flags();
        Variable::set(vm, &session.variable, fresh.to_value()).map(|_| fresh)
    }

    fn make_current(vm: &mut Vm, context: &Ref<Self>) -> PyResult<()> {
        let session = vm.state::<Session>();
        let (default, basic, extended) = &session.templates;
        let is_template = [default, basic, extended].iter().any(|template| template.is(context));
        let context = if is_template { context.without_flags() } else { context.clone() };
        Variable::set(vm, &session.variable, context.into()).map(drop)
    }

    /// Sets flags, and raises if any of them is trapped.
    #[inline]
    pub(super) fn signal(&self, vm: &mut Vm, raised: Signals) -> PyResult<()> {
        self.flags.set(self.flags.get() | raised);
        match raised & self.traps.get() {
            Signals::NONE => Ok(()),
            trapped => Err(signals::exception(vm, trapped)?),
        }
    }

    /// Runs an operation in this context.
    #[inline(always)]
    pub(super) fn run<T>(
        &self,
        vm: &mut Vm,
        operation: impl FnOnce(&mut Calculator) -> montane_num::Result<T>,
    ) -> PyResult<T> {
        let (result, raised) = vm.metered(|budget| {
            let mut calculator = Calculator::new(self.settings.get(), budget);
            Ok((operation(&mut calculator)?, calculator.signals))
        })?;
        self.signal(vm, raised).map(|()| result)
    }

    fn change(&self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings.get();
        change(&mut settings);
        self.settings.set(settings);
    }

    /// Applies the arguments that `Context` and `localcontext` share, in their order.
    fn configure(vm: &mut Vm, this: &Ref<Self>, options: [Option<&Value>; 8]) -> PyResult<()> {
        type Setter = fn(&mut Vm, &Ref<Context>, &Value) -> PyResult<()>;
        let setters: [Setter; 8] = [
            Numbers::set_prec,
            |_, this, rounding| Attributes::set_rounding(this, rounding),
            Numbers::set_Emin,
            Numbers::set_Emax,
            Attributes::set_capitals,
            Numbers::set_clamp,
            |vm, this, flags| signals::of_argument(vm, flags).map(|flags| this.flags.set(flags)),
            |vm, this, traps| signals::of_argument(vm, traps).map(|traps| this.traps.set(traps)),
        ];
        setters.iter().zip(options).try_for_each(|(set, option)| option.map_or(Ok(()), |value| set(vm, this, value)))
    }

    fn signal_set(&self, of_traps: bool) -> &Cell<Signals> {
        if of_traps { &self.traps } else { &self.flags }
    }
}

/// The optional `context` argument of a method, which stands for the current context if it is omitted or `None`.
pub(super) struct Chosen(pub Ref<Context>);

impl FromValue<'_> for Chosen {
    fn from_value(_: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        value.downcast().cloned().map(Self).ok_or_else(|| type_error!("optional argument must be a context"))
    }
}

#[inline]
pub(super) fn chosen(vm: &mut Vm, argument: Option<Chosen>) -> PyResult<Ref<Context>> {
    argument.map_or_else(|| Context::current(vm), |chosen| Ok(chosen.0))
}

pub(super) fn rounding_name(rounding: Rounding) -> Value {
    let names = [
        s!(Rounding::ALL[0].name()),
        s!(Rounding::ALL[1].name()),
        s!(Rounding::ALL[2].name()),
        s!(Rounding::ALL[3].name()),
        s!(Rounding::ALL[4].name()),
        s!(Rounding::ALL[5].name()),
        s!(Rounding::ALL[6].name()),
        s!(Rounding::ALL[7].name()),
    ];
    names[rounding as usize].into()
}

pub(super) fn rounding_named(name: &Value) -> PyResult<Rounding> {
    let known = name.downcast::<Str>().and_then(|name| Rounding::ALL.into_iter().find(|mode| **name == *mode.name()));
    known.ok_or_else(|| {
        type_error!(
            "valid values for rounding are:\n  [ROUND_CEILING, ROUND_FLOOR, ROUND_UP, ROUND_DOWN,\n   \
             ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN,\n   ROUND_05UP]"
        )
    })
}

fn within(vm: &mut Vm, value: &Value, range: std::ops::RangeInclusive<i64>, complaint: &str) -> PyResult<i64> {
    if !value.is_int() {
        return Err(type_error!("an integer is required"));
    }
    Some(vm.to_i64(value)?).filter(|number| range.contains(number)).ok_or_else(|| value_error!("{complaint}"))
}

/// A live view of a context's flags or traps.
fn signal_dict(vm: &mut Vm, context: &Value, of_traps: bool) -> Step {
    let class = vm.import_attr("_decimal_collections", s!("SignalDict"))?;
    vm.start_call(&class, &[context.clone(), of_traps.into()])
}

/// Declares the attributes that are ints within a range, each with the field of the settings that holds it.
macro_rules! numeric_settings {
    ($($name:ident $setter:ident: $field:ident = $store:expr, $range:expr, $complaint:literal;)*) => {
        #[members(CONTEXT)]
        impl Numbers {$(
            #[getter]
            fn $name(this: &Ref<Context>) -> Value {
                Value::int(i64::from(this.settings.get().$field))
            }

            #[setter]
            fn $setter(vm: &mut Vm, this: &Ref<Context>, value: &Value) -> PyResult<()> {
                let number = within(vm, value, $range, $complaint)?;
                this.change(|settings| settings.$field = $store(number));
                Ok(())
            }
        )*}
    };
}

numeric_settings! {
    prec set_prec: precision = identity, 1..=MAX_PREC, "valid range for prec is [1, MAX_PREC]";
    Emin set_Emin: emin = identity, MIN_EMIN..=0, "valid range for Emin is [MIN_EMIN, 0]";
    Emax set_Emax: emax = identity, 0..=MAX_EMAX, "valid range for Emax is [0, MAX_EMAX]";
    clamp set_clamp: clamp = i64::is_positive, 0..=1, "valid values for clamp are 0 or 1";
}

#[members(CONTEXT)]
impl Attributes {
    #[getter]
    fn rounding(this: &Ref<Context>) -> Value {
        rounding_name(this.settings.get().rounding)
    }

    #[setter]
    fn set_rounding(this: &Ref<Context>, value: &Value) -> PyResult<()> {
        rounding_named(value).map(|rounding| this.change(|settings| settings.rounding = rounding))
    }

    #[getter]
    fn capitals(this: &Ref<Context>) -> i64 {
        this.capitals.get().into()
    }

    #[setter]
    fn set_capitals(vm: &mut Vm, this: &Ref<Context>, value: &Value) -> PyResult<()> {
        within(vm, value, 0..=1, "valid values for capitals are 0 or 1")
            .map(|capitals| this.capitals.set(capitals == 1))
    }

    #[getter]
    fn flags(vm: &mut Vm, this: &Value) -> Step {
        signal_dict(vm, this, false)
    }

    #[setter]
    fn set_flags(vm: &mut Vm, this: &Ref<Context>, value: &Value) -> PyResult<()> {
        signals::of_dict(vm, value).map(|flags| this.flags.set(flags))
    }

    #[getter]
    fn traps(vm: &mut Vm, this: &Value) -> Step {
        signal_dict(vm, this, true)
    }

    #[setter]
    fn set_traps(vm: &mut Vm, this: &Ref<Context>, value: &Value) -> PyResult<()> {
        signals::of_dict(vm, value).map(|traps| this.traps.set(traps))
    }

    fn __delattr__(_this: &Value, _name: &Value) -> PyResult<()> {
        Err(attribute_error!("context attributes cannot be deleted"))
    }

    /// What a `SignalDict` reads.
    fn _has_signal(vm: &mut Vm, this: &Ref<Context>, of_traps: bool, signal: &Value) -> PyResult<bool> {
        Ok(signals::of_class(vm, signal)?.intersects(this.signal_set(of_traps).get()))
    }

    /// What a `SignalDict` writes.
    fn _set_signal(vm: &mut Vm, this: &Ref<Context>, of_traps: bool, signal: &Value, on: bool) -> PyResult<()> {
        let (signal, set) = (signals::of_class(vm, signal)?, this.signal_set(of_traps));
        set.set(if on { set.get() | signal } else { set.get().without(signal) });
        Ok(())
    }
}

#[members(CONTEXT)]
#[expect(clippy::too_many_arguments)]
impl ContextMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Context>> {
        Ref::with_class(cls, Context::clone(&vm.state::<Session>().templates.0))
    }

    fn __init__(
        vm: &mut Vm,
        this: &Ref<Context>,
        #[named] prec: Option<&Value>,
        #[named] rounding: Option<&Value>,
        #[named] Emin: Option<&Value>,
        #[named] Emax: Option<&Value>,
        #[named] capitals: Option<&Value>,
        #[named] clamp: Option<&Value>,
        #[named] flags: Option<&Value>,
        #[named] traps: Option<&Value>,
    ) -> PyResult<()> {
        Context::configure(vm, this, [prec, rounding, Emin, Emax, capitals, clamp, flags, traps])
    }

    /// Return a duplicate of the context.
    #[alias("__copy__")]
    fn copy(this: &Ref<Context>) -> Ref<Context> {
        Ref::new(Context::clone(this))
    }

    /// Reset all flags to False.
    fn clear_flags(this: &Ref<Context>) {
        this.flags.take();
    }

    /// Set all traps to False.
    fn clear_traps(this: &Ref<Context>) {
        this.traps.take();
    }

    /// Return the smallest exponent of a subnormal result.
    fn Etiny(this: &Ref<Context>) -> i64 {
        this.settings.get().etiny()
    }

    /// Return the largest exponent when clamping.
    fn Etop(this: &Ref<Context>) -> i64 {
        this.settings.get().etop()
    }

    fn __repr__(this: &Ref<Context>) -> String {
        let Settings { precision, emin, emax, rounding, clamp } = this.settings.get();
        let (rounding, capitals, clamp) = (rounding.name(), u8::from(this.capitals.get()), u8::from(clamp));
        let (flags, traps) = (signals::listing(this.flags.get()), signals::listing(this.traps.get()));
        format!(
            "Context(prec={precision}, rounding={rounding}, Emin={emin}, Emax={emax}, capitals={capitals}, \
             clamp={clamp}, flags={flags}, traps={traps})"
        )
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Context>) -> PyResult<(Ref<Type>, Ref<Tuple>)> {
        let Settings { precision, emin, emax, rounding, .. } = this.settings.get();
        let (flags, traps) = (signals::classes(vm, this.flags.get())?, signals::classes(vm, this.traps.get())?);
        let (capitals, clamp) = (Attributes::capitals(this), Numbers::clamp(this));
        Ok((this.as_value().class(), tuple![precision, rounding.name(), emin, emax, capitals, clamp, flags, traps]))
    }
}

/// What `localcontext` returns.
#[derive(State)]
struct Manager {
    local: Ref<Context>,
    outer: Ref<Context>,
}

class!(MANAGER: Manager = ClassDef::new("decimal.ContextManager").hidden());

#[members(MANAGER)]
impl ManagerMethods {
    fn __enter__(vm: &mut Vm, this: &Ref<Manager>) -> PyResult<Ref<Context>> {
        Context::make_current(vm, &this.local).map(|()| this.local.clone())
    }

    fn __exit__(vm: &mut Vm, this: &Ref<Manager>, _args: Args<'_>) -> PyResult<()> {
        Context::make_current(vm, &this.outer)
    }
}

#[members(MODULE)]
#[expect(clippy::too_many_arguments)]
impl Functions {
    /// Return the current context.
    fn getcontext(vm: &mut Vm) -> PyResult<Ref<Context>> {
        Context::current(vm)
    }

    /// Make a context the current one.
    fn setcontext(vm: &mut Vm, context: &Value) -> PyResult<()> {
        Context::make_current(vm, context.downcast().ok_or_else(|| type_error!("argument must be a context"))?)
    }

    /// Return a context manager under which a changed copy of a context is the current one.
    fn localcontext(
        vm: &mut Vm,
        #[named] ctx: Option<Chosen>,
        #[named] prec: Option<&Value>,
        #[named] rounding: Option<&Value>,
        #[named] Emin: Option<&Value>,
        #[named] Emax: Option<&Value>,
        #[named] capitals: Option<&Value>,
        #[named] clamp: Option<&Value>,
        #[named] flags: Option<&Value>,
        #[named] traps: Option<&Value>,
    ) -> PyResult<Ref<Manager>> {
        let local = ContextMethods::copy(&chosen(vm, ctx)?);
        Context::configure(vm, &local, [prec, rounding, Emin, Emax, capitals, clamp, flags, traps])?;
        Ok(Ref::new(Manager { local, outer: Context::current(vm)? }))
    }

    /// Return a context for the IEEE 754 decimal interchange format of this many bits.
    fn IEEEContext(bits: i64) -> PyResult<Ref<Context>> {
        if !(1..=IEEE_MAX_BITS).contains(&bits) || bits % 32 != 0 {
            return Err(value_error!("argument must be a multiple of 32, with a maximum of {IEEE_MAX_BITS}"));
        }
        let (precision, emax) = (9 * (bits / 32) - 2, 3 << (bits / 16 + 3));
        Ok(Context::new(Settings { precision, emin: 1 - emax, emax, clamp: true, ..Settings::DEFAULT }, Signals::NONE))
    }

    #[constant]
    fn DefaultContext(vm: &mut Vm) -> Ref<Context> {
        vm.state::<Session>().templates.0.clone()
    }

    #[constant]
    fn BasicContext(vm: &mut Vm) -> Ref<Context> {
        vm.state::<Session>().templates.1.clone()
    }

    #[constant]
    fn ExtendedContext(vm: &mut Vm) -> Ref<Context> {
        vm.state::<Session>().templates.2.clone()
    }
}
