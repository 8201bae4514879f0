//! Where a call finds its callee, so that each kind of call is written once for all of them.

use super::attributes::expected;
use super::prelude::*;
use super::variables::{find_global, global};
use super::{calls, methods};

pub(super) trait Target {
    /// The callee gets a receiver before the operands.
    const IS_BOUND: bool = false;
    /// The operation is the load of the callee, and the call is the one after it.
    const IS_FUSED: bool = false;

    /// `None` if the operation's guess is wrong.
    unsafe fn callee<'a>(at: At, vm: &Vm) -> Option<&'a Value>;

    /// The callee, if it is the static object that the handler was chosen for: `y`.
    #[inline(always)]
    unsafe fn chosen<'a>(at: At, vm: &Vm) -> Option<&'a Value> {
        Self::callee(at, vm).filter(|callee| callee.bits() == at.op().y)
    }

    unsafe fn remember(at: At, callee: &Value) {
        at.op_mut().y = callee.bits();
    }

    /// Comes before any operand is taken, since a dump may give them one register.
    unsafe fn take_callee(at: At, callee: &Value) -> Value;

    /// Lets go of a static callee.
    #[inline(always)]
    unsafe fn forget_callee(at: At, callee: &Value) {
        if !Self::IS_FUSED {
            std::mem::forget(Self::take_callee(at, callee));
        }
    }

    #[inline(always)]
    unsafe fn receiver<'a>(_: At) -> Option<&'a Value> {
        None
    }

    #[inline(always)]
    unsafe fn take_receiver(_: At) -> Option<Value> {
        None
    }

    /// What has to be dropped now that the receiver has been lent.
    #[inline(always)]
    unsafe fn spend_receiver(at: At) -> Value {
        Self::take_receiver(at).unwrap_or_default()
    }

    /// A heavy handler for when the chosen one cannot make the call.
    unsafe fn miss(at: At, vm: &mut Vm) -> At;

    #[inline(always)]
    unsafe fn call(at: At) -> At {
        at.skip(Self::IS_FUSED.into())
    }
}

/// The source `b` of a `Call`.
pub(super) struct Direct<const CALLEE: u8>;

impl<const CALLEE: u8> Target for Direct<CALLEE> {
    #[inline(always)]
    unsafe fn callee<'a>(at: At, _: &Vm) -> Option<&'a Value> {
        Some(at.source::<CALLEE>(B))
    }

    #[inline(always)]
    unsafe fn take_callee(at: At, _: &Value) -> Value {
        at.owned::<CALLEE>(B)
    }

    #[inline(always)]
    unsafe fn miss(at: At, vm: &mut Vm) -> At {
        calls::adapt(at, vm)
    }
}

/// The pair of registers from `b` on, which a `LoadMethod` filled.
pub(super) struct Pair<const BOUND: bool>;

impl<const BOUND: bool> Target for Pair<BOUND> {
    const IS_BOUND: bool = BOUND;

    #[inline(always)]
    unsafe fn callee<'a>(at: At, _: &Vm) -> Option<&'a Value> {
        (at.register(at.op().b + 1).is_empty() != BOUND).then(|| at.source::<TAKE>(B))
    }

    #[inline(always)]
    unsafe fn take_callee(at: At, _: &Value) -> Value {
        at.owned::<TAKE>(B)
    }

    #[inline(always)]
    unsafe fn receiver<'a>(at: At) -> Option<&'a Value> {
        BOUND.then(|| &*at.register(at.op().b + 1))
    }

    #[inline(always)]
    unsafe fn take_receiver(at: At) -> Option<Value> {
        BOUND.then(|| at.register(at.op().b + 1).vacate())
    }

    #[inline(always)]
    unsafe fn miss(at: At, vm: &mut Vm) -> At {
        calls::adapt_method(at, vm)
    }
}

/// A `LoadGlobal`.
pub(super) struct Global;

impl Target for Global {
    const IS_FUSED: bool = true;

    #[inline(always)]
    unsafe fn callee<'a>(at: At, vm: &Vm) -> Option<&'a Value> {
        Some(global(at, vm)?)
    }

    #[inline(always)]
    unsafe fn take_callee(_: At, callee: &Value) -> Value {
        callee.clone()
    }

    #[inline(always)]
    unsafe fn miss(at: At, vm: &mut Vm) -> At {
        find_global(at, vm)
    }
}

/// A `LoadMethod` that meets one class.
pub(super) struct Looked<const OBJECT: u8>;

impl<const OBJECT: u8> Target for Looked<OBJECT> {
    const IS_BOUND: bool = true;
    const IS_FUSED: bool = true;

    #[inline(always)]
    unsafe fn callee<'a>(at: At, _: &Vm) -> Option<&'a Value> {
        expected(at, at.source::<OBJECT>(B)).map(|_| at.site().value())
    }

    /// The class decides the method.
    #[inline(always)]
    unsafe fn chosen<'a>(at: At, vm: &Vm) -> Option<&'a Value> {
        Self::callee(at, vm)
    }

    unsafe fn remember(_: At, _: &Value) {}

    #[inline(always)]
    unsafe fn take_callee(_: At, callee: &Value) -> Value {
        callee.clone()
    }

    #[inline(always)]
    unsafe fn receiver<'a>(at: At) -> Option<&'a Value> {
        Some(at.source::<OBJECT>(B))
    }

    #[inline(always)]
    unsafe fn take_receiver(at: At) -> Option<Value> {
        Some(at.owned::<OBJECT>(B))
    }

    #[inline(always)]
    unsafe fn spend_receiver(at: At) -> Value {
        at.spend::<OBJECT>(B)
    }

    #[inline(always)]
    unsafe fn miss(at: At, vm: &mut Vm) -> At {
        methods::load_alone(at, vm)
    }
}
