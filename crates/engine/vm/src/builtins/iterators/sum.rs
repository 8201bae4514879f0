//! `sum`

use crate::builtins::BUILTINS;
use crate::builtins::bytearray::BYTEARRAY;
use crate::builtins::bytes::BYTES;
use crate::builtins::complex::Complex;
use crate::builtins::float::FLOAT;
use crate::builtins::int::INT;
use crate::prelude::*;

/// Neumaier's summation, which keeps what each addition rounds away.
#[derive(Clone, Copy, State)]
struct Compensated {
    sum: f64,
    error: f64,
}

impl Compensated {
    fn new(sum: f64) -> Self {
        Self { sum, error: 0.0 }
    }

    #[inline(always)]
    fn add(&mut self, term: f64) {
        let sum = self.sum + term;
        self.error += if self.sum.abs() >= term.abs() { (self.sum - sum) + term } else { (term - sum) + self.sum };
        self.sum = sum;
    }

    fn value(self) -> f64 {
        if self.error != 0.0 && self.error.is_finite() { self.sum + self.error } else { self.sum }
    }
}

/// As in CPython, a total only ever moves down this list.
#[derive(State)]
enum Total {
    Int(i64),
    Float(Compensated),
    Complex(Compensated, Compensated),
    Object(Value),
}

impl Total {
    fn of(value: Value, after: Option<&Self>) -> Self {
        match (after, value.as_i64(), value.as_float(), value.exact::<Complex>()) {
            (None, Some(int), ..) if value.has_class(&INT) => Self::Int(int),
            (None | Some(Self::Int(_)), _, Some(float), _) if value.has_class(&FLOAT) => {
                Self::Float(Compensated::new(float))
            }
            (None | Some(Self::Int(_) | Self::Float(_)), .., Some(complex)) => {
                Self::Complex(Compensated::new(complex.re), Compensated::new(complex.im))
            }
            _ => Self::Object(value),
        }
    }

    fn value(&self) -> Value {
        match self {
            Self::Int(int) => Value::int(*int),
            Self::Float(float) => Value::float(float.value()),
            Self::Complex(re, im) => Complex::value_of(re.value(), im.value()),
            Self::Object(object) => object.clone(),
        }
    }

    /// Adds an inline number; false for anything else.
    #[inline(always)]
    fn add_inline(&mut self, term: &Value) -> bool {
        let int = || term.as_small_int().or_else(|| term.as_bool().map(i64::from));
        match self {
            Self::Int(total) => int().and_then(|int| total.checked_add(int)).map(|sum| *total = sum).is_some(),
            Self::Float(total) | Self::Complex(total, _) => {
                term.as_inline_float().or_else(|| int().map(|int| int as f64)).map(|term| total.add(term)).is_some()
            }
            Self::Object(_) => false,
        }
    }

    /// Adds a number that has an object of its own; false if `+` has to.
    fn add_boxed(&mut self, vm: &mut Vm, term: &Value) -> PyResult<bool> {
        match (self, term.exact::<Complex>()) {
            (Self::Complex(re, im), Some(complex)) => {
                re.add(complex.re);
                im.add(complex.im);
            }
            (Self::Float(total) | Self::Complex(total, _), _) if term.is_int() || term.has_class(&FLOAT) => {
                // An int counts by its value, whatever a subclass converts to.
                total.add(vm.to_f64(&term.to_big_int().map_or_else(|| term.clone(), Value::from))?);
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}

#[derive(State)]
struct Sum {
    iterator: Value,
    total: Total,
    /// The term that is being added with `+`.
    term: Option<Value>,
}

resumable!(Sum, "sum");

impl Routine for Sum {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        loop {
            if let Some(term) = &self.term {
                let sum = cx.wait(vm, |vm| vm.start_binary(BinaryOp::Add, &self.total.value(), term))?;
                (self.total, self.term) = (Total::of(sum, Some(&self.total)), None);
            }
            let term = cx.next_refused(vm, &self.iterator, |term| (!self.total.add_inline(&term)).then_some(term))?;
            let Some(term) = term else { return Ok(self.total.value()) };
            if !self.total.add_boxed(vm, &term)? {
                self.term = Some(term);
            }
        }
    }
}

#[members(BUILTINS)]
impl Summation {
    /// `start` plus all the items.
    fn sum(vm: &mut Vm, iterable: &Value, #[named] start: Given<Value>) -> Step {
        let iterator = vm.iter(iterable)?;
        let mut total = match start.0 {
            None => Total::Int(0),
            Some(text) if text.downcast::<Str>().is_some() => {
                return Err(type_error!("sum() can't sum strings [use ''.join(seq) instead]"));
            }
            Some(start) => match [&BYTES, &BYTEARRAY].into_iter().find(|class| start.is_instance(class)) {
                Some(class) => return Err(type_error!("sum() can't sum {} [use b''.join(seq) instead]", class.name())),
                None => Total::of(start, None),
            },
        };
        if let (Some(list), Some(rest)) =
            (iterable.exact::<List>(), iterator.exact::<crate::builtins::list::ListIter>())
        {
            rest.index.set(list.items().iter().take_while(|term| total.add_inline(term)).count());
            vm.charge_items(rest.index.get())?;
        }
        vm.run(Sum { iterator, total, term: None })
    }
}
