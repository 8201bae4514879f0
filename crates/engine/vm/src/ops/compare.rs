//! Rich comparison.

use std::cmp::Ordering;

use super::{CompareOp, is_plain_method};
use crate::builtins::bytes::Bytes;
use crate::builtins::str::{order_text, same_text};
use crate::heap::{WEAK_REFERENCE, Weak};
use crate::native::{Def, Native};
use crate::object::{Kind, Provider};
use crate::prelude::*;

/// What a comparison operator makes of an ordering.
pub trait Ordered {
    /// `None` stands for unordered operands, such as a NaN.
    fn holds(self, ordering: Option<Ordering>) -> bool;
}

impl Ordered for CompareOp {
    #[inline(always)]
    fn holds(self, ordering: Option<Ordering>) -> bool {
        match self {
            Self::Lt => ordering.is_some_and(Ordering::is_lt),
            Self::Le => ordering.is_some_and(Ordering::is_le),
            Self::Eq => ordering.is_some_and(Ordering::is_eq),
            Self::Ne => ordering.is_none_or(Ordering::is_ne),
            Self::Gt => ordering.is_some_and(Ordering::is_gt),
            Self::Ge => ordering.is_some_and(Ordering::is_ge),
        }
    }
}

/// Text or a tuple longer than this is compared by its own method, which charges for it.
const QUICK_BYTES: usize = 4096;
const QUICK_ITEMS: usize = 16;
const QUICK_NESTED_ITEMS: usize = 64;

#[inline(always)]
pub(crate) fn relate<T: PartialOrd>(op: CompareOp, a: T, b: T) -> bool {
    match op {
        CompareOp::Lt => a < b,
        CompareOp::Le => a <= b,
        CompareOp::Eq => a == b,
        CompareOp::Ne => a != b,
        CompareOp::Gt => a > b,
        CompareOp::Ge => a >= b,
    }
}

/// Compares inline ints and floats.
#[inline(always)]
pub(crate) fn compare_numbers(op: CompareOp, left: &Value, right: &Value) -> Option<bool> {
    if left.bits() & right.bits() & 1 == 1 {
        return Some(relate(op, left.bits() as i64, right.bits() as i64));
    }
    if let (Some(a), Some(b)) = (left.as_inline_float(), right.as_inline_float()) {
        return Some(relate(op, a, b));
    }
    if left.header().is_some() {
        return None;
    }
    std::hint::cold_path();
    Some(relate(op, as_exact_float(left)?, as_exact_float(right)?))
}

/// An inline float, or an int that a float can stand for.
#[inline(always)]
pub(crate) fn as_exact_float(value: &Value) -> Option<f64> {
    value.as_inline_float().or_else(|| value.as_small_int().filter(|int| int.abs() <= 1 << 53).map(|int| int as f64))
}

/// `left op right`, when that runs no Python code and takes little time.
#[inline(always)]
pub fn quick_compare(op: CompareOp, left: &Value, right: &Value) -> Option<bool> {
    if let (Some(a), Some(b)) = (left.exact::<Str>(), right.exact::<Str>()) {
        return match op {
            _ if a.byte_len().min(b.byte_len()) > QUICK_BYTES => None,
            CompareOp::Eq | CompareOp::Ne => Some(a.equals(b) == (op == CompareOp::Eq)),
            _ => Some(op.holds(Some(order_text(a.as_bytes(), b.as_bytes())))),
        };
    }
    if let Some(holds) = compare_numbers(op, left, right) {
        return Some(holds);
    }
    match op {
        CompareOp::Eq | CompareOp::Ne => differently_built_eq(left, right).map(|equal| equal == (op == CompareOp::Eq)),
        _ if matches!(left.kind(), Kind::Tuple | Kind::List) => {
            order_sequences(left, right).map(|it| op.holds(Some(it)))
        }
        _ => None,
    }
}

/// As [`quick_compare`], for a loop that orders many items, which are often tuples.
#[inline(always)]
pub fn quick_less(left: &Value, right: &Value) -> Option<bool> {
    match (Tuple::items_if_counted(left), Tuple::items_if_counted(right)) {
        (Some([a, ..]), Some([b, ..])) if a.bits() & b.bits() & 1 == 1 && !a.is(b) => {
            Some((a.bits() as i64) < b.bits() as i64)
        }
        (Some(left), Some(right)) => order_items::<true>(left, right).map(Ordering::is_lt),
        _ => quick_compare(CompareOp::Lt, left, right),
    }
}

#[inline(never)]
fn order_sequences(left: &Value, right: &Value) -> Option<Ordering> {
    match Tuple::items_if_counted(left) {
        Some(left) => order_items::<true>(left, Tuple::items_if_counted(right)?),
        None => order_lists(left.exact()?, right.exact()?),
    }
}

#[inline(never)]
fn order_lists(left: &Ref<List>, right: &Ref<List>) -> Option<Ordering> {
    order_items::<true>(&left.try_items()?, &right.try_items()?)
}

/// The order of two sequences that inline numbers, short strings or flat tuples of those decide.
#[inline(always)]
fn order_items<const MAY_NEST: bool>(left: &[Value], right: &[Value]) -> Option<Ordering> {
    #[inline(never)]
    fn order_flat(left: &[Value], right: &Value) -> Option<Ordering> {
        order_items::<false>(left, Tuple::items_if_counted(right)?)
    }
    for (a, b) in left.iter().zip(&right[..right.len().min(QUICK_ITEMS)]) {
        if a.is(b) {
            continue;
        }
        let order = if a.bits() & b.bits() & 1 == 1 {
            (a.bits() as i64).cmp(&(b.bits() as i64))
        } else if let (Some(a), Some(b)) = (a.exact::<Str>(), b.exact::<Str>()) {
            (a.byte_len() <= QUICK_BYTES).then(|| order_text(a.as_bytes(), b.as_bytes()))?
        } else if let Some(a) = Tuple::items_if_counted(a).filter(|_| MAY_NEST) {
            order_flat(a, b)?
        } else {
            as_exact_float(a)?.partial_cmp(&as_exact_float(b)?)?
        };
        if order.is_ne() {
            return Some(order);
        }
    }
    (left.len().min(right.len()) <= QUICK_ITEMS).then(|| left.len().cmp(&right.len()))
}

/// The equality of two short sequences. Tuples within them may have `spare` items in all.
#[inline(always)]
fn items_eq(left: &[Value], right: &[Value], spare: &mut usize) -> Option<bool> {
    #[inline(never)]
    fn nested_eq(left: &Value, right: &Value, spare: &mut usize) -> Option<bool> {
        #[inline(always)]
        fn plain(value: &Value) -> Option<&[Value]> {
            let inherited =
                || Some(&***value.downcast::<Tuple>().filter(|_| value.hooks().equality == Provider::Tuple)?);
            Tuple::items_if_counted(value).or_else(inherited)
        }
        let (a, b) = (plain(left)?, plain(right)?);
        *spare = spare.checked_sub(1 + a.len())?;
        items_eq(a, b, spare)
    }
    (left.len().min(right.len()) <= QUICK_ITEMS).then_some(())?;
    for (a, b) in left.iter().zip(right).filter(|(a, b)| !a.is(b)) {
        let equal = match a.kind() {
            Kind::List => None,
            Kind::Tuple | Kind::Other if a.downcast::<Tuple>().is_some() => nested_eq(a, b, spare),
            _ => quick_eq(a, b),
        };
        if !equal? {
            return Some(false);
        }
    }
    Some(left.len() == right.len())
}

/// Equality of what is neither two inline numbers nor two strings.
fn differently_built_eq(left: &Value, right: &Value) -> Option<bool> {
    if left.header().is_some_and(|header| matches!(header.kind, Kind::Instance | Kind::Other)) {
        return inherited_eq(left, right);
    }
    if let (Some(a), Some(b)) = (left.exact::<Tuple>(), right.exact::<Tuple>()) {
        return items_eq(a, b, &mut { QUICK_NESTED_ITEMS });
    }
    if let (Some(a), Some(b)) = (left.exact::<List>(), right.exact::<List>()) {
        let (a, b) = (a.try_items()?, b.try_items()?);
        return if a.len() == b.len() { items_eq(&a, &b, &mut { QUICK_NESTED_ITEMS }) } else { Some(false) };
    }
    // Builtin types of different families are never equal.
    let family = |value: &Value| match value.kind() {
        Kind::Str | Kind::Tuple | Kind::List | Kind::Dict => Some(value.kind()),
        _ if value.is_none() => Some(Kind::Free),
        _ => (value.header().is_none() && !value.is_empty()).then_some(Kind::Int),
    };
    let (Some(first), Some(second)) = (family(left), family(right)) else { return inherited_eq(left, right) };
    match (first, second) {
        (Kind::Free, Kind::Free) => Some(true),
        (a, b) if a != b => Some(false),
        _ => Some(left.as_bool()? == right.as_bool()?),
    }
}

/// Equality of objects, such as the members of enums and named tuples, whose classes leave it to a builtin.
#[inline(always)]
fn inherited_eq(left: &Value, right: &Value) -> Option<bool> {
    if left.is_empty() || right.is_empty() {
        return None;
    }
    match (left.hooks().equality, right.hooks().equality) {
        (Provider::Custom, _) | (_, Provider::Custom) => None,
        (Provider::Int, Provider::Int) => Some(left.as_i64()? == right.as_i64()?),
        (Provider::Str, Provider::Str) => {
            let (a, b) = (left.downcast::<Str>()?, right.downcast::<Str>()?);
            (a.byte_len().min(b.byte_len()) <= QUICK_BYTES).then(|| a.as_bytes() == b.as_bytes())
        }
        (Provider::Bytes, Provider::Bytes) => {
            let (a, b) = (left.downcast::<Bytes>()?, right.downcast::<Bytes>()?);
            (a.len().min(b.len()) <= QUICK_BYTES).then(|| same_text(a, b))
        }
        (Provider::Tuple, Provider::Tuple) => {
            items_eq(left.downcast::<Tuple>()?, right.downcast::<Tuple>()?, &mut { QUICK_NESTED_ITEMS })
        }
        (Provider::Weak, Provider::Weak) => weak_eq(left, right),
        _ => Some(left.is(right)),
    }
}

/// For references to objects that are equal only to themselves.
#[inline(never)]
fn weak_eq(left: &Value, right: &Value) -> Option<bool> {
    let target = |weak: &Value| {
        let target = weak.downcast::<Weak>().filter(|_| weak.is_instance(&WEAK_REFERENCE))?.get();
        target.filter(|target| target.hooks().equality == Provider::Object)
    };
    Some(target(left)?.is(&target(right)?))
}

/// `left is right or left == right`, when that runs no Python code and takes little time.
#[inline(always)]
pub fn quick_eq(left: &Value, right: &Value) -> Option<bool> {
    #[inline(never)]
    fn distinct_eq(left: &Value, right: &Value) -> Option<bool> {
        // Equal keys are the common case, and tuples of identical items the commonest of those.
        if let (Some(a), Some(b)) = (Tuple::items_if_counted(left), Tuple::items_if_counted(right))
            && a.len() == b.len()
            && a.len() <= QUICK_ITEMS
            && a.iter().zip(b).all(|(x, y)| x.is(y))
        {
            return Some(true);
        }
        quick_compare(CompareOp::Eq, left, right)
    }
    let are_ints = left.bits() & right.bits() & 1 == 1;
    if left.is(right) || are_ints { Some(left.is(right)) } else { distinct_eq(left, right) }
}

#[inline(always)]
fn spelling(op: CompareOp) -> (&'static str, &'static Ref<Str>, CompareOp) {
    match op {
        CompareOp::Lt => ("<", s!("__lt__"), CompareOp::Gt),
        CompareOp::Le => ("<=", s!("__le__"), CompareOp::Ge),
        CompareOp::Eq => ("==", s!("__eq__"), CompareOp::Eq),
        CompareOp::Ne => ("!=", s!("__ne__"), CompareOp::Ne),
        CompareOp::Gt => (">", s!("__gt__"), CompareOp::Lt),
        CompareOp::Ge => (">=", s!("__ge__"), CompareOp::Le),
    }
}

#[derive(State)]
struct Comparison {
    #[state(serde)]
    op: CompareOp,
    left: Value,
    right: Value,
    attempt: u8,
}

resumable!(Comparison, "comparison");

impl Sequel for Comparison {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        match outcome?.value() {
            result if result.is_not_implemented() => {
                vm.try_compare(self.op, &self.left, &self.right, self.attempt.saturating_add(1))
            }
            result => Ok(Flow::ready(result)),
        }
    }
}

impl Vm {
    /// `left is right or left == right`, as containers compare their items.
    #[inline]
    pub fn eq(&mut self, left: &Value, right: &Value) -> PyResult<bool> {
        if left.is(right) { Ok(true) } else { self.compare(CompareOp::Eq, left, right) }
    }

    /// `bool(left op right)`
    #[inline(always)]
    pub fn compare(&mut self, op: CompareOp, left: &Value, right: &Value) -> PyResult<bool> {
        match quick_compare(op, left, right) {
            Some(holds) => Ok(holds),
            None => self.compare_by_calling(op, left, right),
        }
    }

    #[inline(never)]
    fn compare_by_calling(&mut self, op: CompareOp, left: &Value, right: &Value) -> PyResult<bool> {
        let step = self.try_compare(op, left, right, 0);
        let result = self.finish(step)?;
        self.truth(&result)
    }

    /// `left op right`, which can be any object.
    pub fn start_compare(&mut self, op: CompareOp, left: &Value, right: &Value) -> Step {
        quick_compare(op, left, right).map_or_else(|| self.try_compare(op, left, right, 0), |it| Ok(Flow::ready(it)))
    }

    /// The builtin method that compares two objects of one builtin class, if that class has its own.
    pub(crate) fn builtin_comparison(&mut self, op: CompareOp, left: &Value, right: &Value) -> Option<&'static Def> {
        let def = self.lookup_special(left, spelling(op).1).filter(is_plain_method)?.exact::<Native>()?.def;
        def.is_of_class_of([left, right]).then_some(def)
    }

    /// Goes on from what the method of an `attempt` gave.
    #[inline(always)]
    pub(crate) fn conclude_comparison(
        &mut self,
        flow: Flow,
        op: CompareOp,
        [left, right]: [&Value; 2],
        attempt: u8,
    ) -> Step {
        if flow.is_paused() {
            return self.suspend(Comparison { op, left: left.clone(), right: right.clone(), attempt });
        }
        if flow.is_not_implemented() { self.attempt_comparison(op, left, right, attempt + 1) } else { Ok(flow) }
    }

    #[inline(always)]
    pub(crate) fn try_compare(&mut self, op: CompareOp, left: &Value, right: &Value, first_attempt: u8) -> Step {
        self.charge(1)?;
        self.attempt_comparison(op, left, right, first_attempt)
    }

    #[inline(never)]
    fn attempt_comparison(&mut self, op: CompareOp, left: &Value, right: &Value, first_attempt: u8) -> Step {
        let (symbol, forward, mirrored) = spelling(op);
        let reflected_first = !left.has_class_of(right) && right.is_instance(&left.class());
        for attempt in first_attempt..2 {
            let (name, this, other) = if (attempt == 0) != reflected_first {
                (forward, left, right)
            } else {
                (spelling(mirrored).1, right, left)
            };
            let Some(method) = self.lookup_special(this, name) else { continue };
            let flow = self.start_class_function(method, this, Args::new(std::slice::from_ref(other)))?;
            if !flow.is_not_implemented() {
                return self.conclude_comparison(flow, op, [left, right], attempt);
            }
        }
        match op {
            CompareOp::Eq | CompareOp::Ne => Ok(Flow::ready(left.is(right) == (op == CompareOp::Eq))),
            _ => Err(type_error!(
                "'{symbol}' not supported between instances of '{}' and '{}'",
                left.type_name(),
                right.type_name()
            )),
        }
    }
}
