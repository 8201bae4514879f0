//! Unary and binary operators on any objects.

use super::{BinaryOp, UnaryOp, quick_binary, quick_unary};
use crate::builtins::{float, int};
use crate::object::Kind;
use crate::prelude::*;

struct Spelling {
    symbol: &'static str,
    forward: &'static Ref<Str>,
    reflected: &'static Ref<Str>,
    in_place: &'static Ref<Str>,
}

#[inline(always)]
fn spelling(op: BinaryOp) -> Spelling {
    macro_rules! spellings {
        ($($op:ident $symbol:literal $name:literal),*) => {
            match op {$(
                BinaryOp::$op => Spelling {
                    symbol: $symbol,
                    forward: s!(concat!("__", $name, "__")),
                    reflected: s!(concat!("__r", $name, "__")),
                    in_place: s!(concat!("__i", $name, "__")),
                },
            )*}
        };
    }
    spellings!(
        Add "+" "add", Sub "-" "sub", Mul "*" "mul", TrueDiv "/" "truediv", FloorDiv "//" "floordiv", Mod "%" "mod",
        Pow "**" "pow", LShift "<<" "lshift", RShift ">>" "rshift", And "&" "and", Or "|" "or", Xor "^" "xor",
        MatMul "@" "matmul"
    )
}

/// The builtin sequence that a value is. The messages for their `+` and `*` are ours to give.
fn sequence_name(value: &Value) -> Option<&'static str> {
    let name = value.class().payload_class().def()?.name;
    matches!(name, "str" | "list" | "tuple" | "bytes" | "bytearray" | "collections.deque" | "array.array")
        .then(|| name.trim_start_matches("collections."))
}

/// Whether the method repeats a builtin sequence. That raises its own error for a count that is no integer.
#[inline]
pub(crate) fn is_repetition(op: BinaryOp, method: &Value, this: &Value) -> bool {
    op == BinaryOp::Mul && method.kind() == Kind::Native && sequence_name(this).is_some()
}

/// For `*=` on one of these, CPython does not try to repeat the other operand.
fn may_be_sequence(value: &Value) -> bool {
    value.class().heap().is_some() || value.class().lookup(s!("__len__")).is_some()
}

#[cold]
fn unsupported(op: BinaryOp, in_place: bool, left: &Value, right: &Value) -> PyErr {
    let (a, b) = (left.type_name(), right.type_name());
    match (op, sequence_name(left), sequence_name(right)) {
        (BinaryOp::Add, Some("bytes" | "bytearray"), _) => type_error!("can't concat {b} to {a}"),
        (BinaryOp::Add, Some(name), _) => type_error!("can only concatenate {name} (not \"{b}\") to {name}"),
        (BinaryOp::Mul, Some(_), _) => type_error!("can't multiply sequence by non-int of type '{b}'"),
        (BinaryOp::Mul, _, Some(_)) if !(in_place && may_be_sequence(left)) => {
            type_error!("can't multiply sequence by non-int of type '{a}'")
        }
        (BinaryOp::Pow, ..) if !in_place => type_error!("unsupported operand type(s) for ** or pow(): '{a}' and '{b}'"),
        _ => {
            let (symbol, assign) = (spelling(op).symbol, if in_place { "=" } else { "" });
            type_error!("unsupported operand type(s) for {symbol}{assign}: '{a}' and '{b}'")
        }
    }
}

/// Whether `right` is sure not to get to go first, as a subclass does, and any class against a builtin sequence.
#[inline(always)]
pub(crate) fn defers(op: BinaryOp, left: &Value, right: &Value) -> bool {
    let joins = matches!(op, BinaryOp::Add | BinaryOp::Mul);
    let may_lead = || right.is_instance(&left.class()) || joins && sequence_name(left).is_some();
    !right.is_counted() || right.kind().is_core() || left.has_class_of(right) || !may_lead()
}

/// How an operator's three attempts go.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    ForwardFirst,
    ReflectedFirst,
    /// The in-place method is not tried at the start, and comes after the reflected one.
    InPlaceLast,
}

/// For operands of which `right` does not [`defer`](defers).
#[cold]
fn order_of(op: BinaryOp, in_place: bool, left: &Value, right: &Value) -> Order {
    let (names, class) = (spelling(op), left.class());
    let Some(reflected) = right.class().lookup(names.reflected) else { return Order::ForwardFirst };
    let is_builtin = |name| class.lookup(name).is_some_and(|method| method.kind() == Kind::Native);
    if right.is_instance(&class) && class.lookup(names.reflected).is_none_or(|inherited| !inherited.is(&reflected)) {
        let extends = in_place && class.heap().is_none() && sequence_name(left).is_some() && is_builtin(names.in_place);
        return if extends && reflected.kind() != Kind::Native { Order::InPlaceLast } else { Order::ReflectedFirst };
    }
    // In CPython, concatenation and repetition are no arithmetic, and come after it. A subclass's `+=` is both.
    match op {
        _ if sequence_name(left).is_none() || !is_builtin(names.forward) => Order::ForwardFirst,
        _ if reflected.kind() == Kind::Native && sequence_name(right).is_some() => Order::ForwardFirst,
        BinaryOp::Add | BinaryOp::Mul if !in_place || !is_builtin(names.in_place) => Order::ReflectedFirst,
        BinaryOp::Add if class.heap().is_some() => Order::ReflectedFirst,
        BinaryOp::Add | BinaryOp::Mul => Order::InPlaceLast,
        _ => Order::ForwardFirst,
    }
}

/// Tries the in-place method, then the forward and the reflected one in their order.
#[derive(State)]
struct Binary {
    #[state(serde)]
    op: BinaryOp,
    in_place: bool,
    left: Value,
    right: Value,
    attempt: u8,
}

resumable!(Binary, "binary_operator");

impl Sequel for Binary {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        match outcome?.value() {
            result if result.is_not_implemented() => {
                vm.try_binary(self.op, self.in_place, &self.left, &self.right, self.attempt.saturating_add(1))
            }
            result => Ok(Flow::ready(result)),
        }
    }
}

impl Vm {
    /// `left + right` and its like, trying the reflected method as Python does.
    #[inline]
    pub fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
        let step = self.start_binary(op, left, right);
        self.finish(step)
    }

    /// The pausable form of [`Self::binary`].
    #[inline]
    pub fn start_binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Step {
        quick_binary(op, left, right)
            .map_or_else(|| self.start_operator(op, false, left, right), |it| Ok(Flow::ready(it)))
    }

    /// `left op= right`
    pub fn start_in_place(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Step {
        quick_binary(op, left, right)
            .map_or_else(|| self.start_operator(op, true, left, right), |it| Ok(Flow::ready(it)))
    }

    /// For operands that are known not to be inline numbers.
    #[inline(always)]
    pub(crate) fn start_operator(&mut self, op: BinaryOp, in_place: bool, left: &Value, right: &Value) -> Step {
        match (op, left.kind(), right.kind()) {
            (BinaryOp::Add, Kind::List, Kind::List) if !in_place => List::concat(self, left, right),
            (BinaryOp::Add, Kind::Tuple, Kind::Tuple) => Tuple::concat(self, left, right),
            _ => self.try_binary(op, in_place, left, right, u8::from(!in_place)),
        }
    }

    /// The method that an operator tries first if `right` [`defers`], and whether that is the in-place one.
    pub(crate) fn operator_method(&mut self, op: BinaryOp, in_place: bool, left: &Value) -> Option<(Value, bool)> {
        let names = spelling(op);
        let own = in_place.then(|| self.lookup_special(left, names.in_place)).flatten().map(|method| (method, true));
        own.or_else(|| Some((self.lookup_special(left, names.forward)?, false)))
    }

    /// Goes on from what the method of an `attempt` gave.
    #[inline(always)]
    pub(crate) fn conclude_operator(
        &mut self,
        flow: Flow,
        op: BinaryOp,
        in_place: bool,
        [left, right]: [&Value; 2],
        attempt: u8,
    ) -> Step {
        if flow.is_paused() {
            return self.suspend(Binary { op, in_place, left: left.clone(), right: right.clone(), attempt });
        }
        if flow.is_not_implemented() { self.try_binary(op, in_place, left, right, attempt + 1) } else { Ok(flow) }
    }

    #[inline(never)]
    fn try_binary(&mut self, op: BinaryOp, in_place: bool, left: &Value, right: &Value, first_attempt: u8) -> Step {
        // Exact numbers need no search for methods.
        let kind = |value: &Value| match value.kind() {
            _ if value.as_small_int().is_some() => Kind::Int,
            _ if value.as_inline_float().is_some() => Kind::Float,
            boxed => boxed,
        };
        match (kind(left), kind(right), op) {
            (_, _, BinaryOp::MatMul) => {}
            (Kind::Int, Kind::Int, _) => return int::operate(self, op, left, right).map(Flow::ready),
            (Kind::Int | Kind::Float, Kind::Int | Kind::Float, BinaryOp::FloorDiv | BinaryOp::Mod) => {
                return float::operate(self, op, left, right).map(Flow::ready);
            }
            _ => {}
        }
        let (names, is_same_class) = (spelling(op), left.has_class_of(right));
        let order = if defers(op, left, right) { Order::ForwardFirst } else { order_of(op, in_place, left, right) };
        // An inline value declines every object that has no payload.
        let first_attempt =
            if left.is_inline() && right.kind() == Kind::Instance { first_attempt.max(2) } else { first_attempt };
        for attempt in first_attempt..3 {
            let (name, this, other) = match (attempt, order) {
                (0, Order::InPlaceLast) => continue,
                (0, _) | (2, Order::InPlaceLast) => (names.in_place, left, right),
                (1, Order::ForwardFirst) | (2, Order::ReflectedFirst) => (names.forward, left, right),
                _ if is_same_class => continue,
                _ => (names.reflected, right, left),
            };
            let Some(method) = self.lookup_special(this, name) else { continue };
            if other.as_small_int().is_none() && is_repetition(op, &method, this) && !self.has_index(other) {
                continue;
            }
            let flow = self.start_class_function(method, this, Args::new(std::slice::from_ref(other)))?;
            if !flow.is_not_implemented() {
                return self.conclude_operator(flow, op, in_place, [left, right], attempt);
            }
        }
        Err(unsupported(op, in_place, left, right))
    }

    /// `-operand`, `+operand`, `~operand` or `not operand`.
    pub fn start_unary(&mut self, op: UnaryOp, operand: &Value) -> Step {
        if let Some(result) = quick_unary(op, operand) {
            return Ok(Flow::ready(result));
        }
        let (symbol, name) = match op {
            UnaryOp::Neg => ('-', s!("__neg__")),
            UnaryOp::Pos => ('+', s!("__pos__")),
            UnaryOp::Invert => ('~', s!("__invert__")),
            UnaryOp::Not => {
                let step = self.start_truth(operand);
                return self.then_truth(step, true);
            }
        };
        let step = self.start_special(operand, name, &[]);
        step.unwrap_or_else(|| Err(type_error!("bad operand type for unary {symbol}: '{}'", operand.type_name())))
    }
}
