//! Where a call finds its callee, so that each kind of call is written once for all of them.

use super::attributes::expected;
use super::prelude::*;
use super::variables::{find_global, global};
use super::{calls, methods};
use crate::interp::views::{Attribute, Call, Expected, Global};

/// The view of an operation that can make a call.
pub(super) trait Caller: View {
    /// The operation is the load of the callee, and the call is the one after it.
    const IS_FUSED: bool;

    /// Notes the callee that the handler is being chosen for.
    fn remember(&mut self, callee: &Value);
    fn remembers(self, callee: &Value) -> bool;
}

impl Caller for Call {
    const IS_FUSED: bool = false;

    fn remember(&mut self, callee: &Value) {
        self.expected = Expected::object(callee);
    }

    #[inline(always)]
    fn remembers(self, callee: &Value) -> bool {
        Expected::object(callee) == { self.expected }
    }
}

impl Caller for Global {
    const IS_FUSED: bool = true;

    fn remember(&mut self, callee: &Value) {
        self.callee = callee.bits();
    }

    #[inline(always)]
    fn remembers(self, callee: &Value) -> bool {
        self.callee == callee.bits()
    }
}

/// The class decides the method.
impl Caller for Attribute {
    const IS_FUSED: bool = true;

    fn remember(&mut self, _: &Value) {}

    #[inline(always)]
    fn remembers(self, _: &Value) -> bool {
        true
    }
}

/// # Safety
/// Each method needs an operation of the kind that its type describes. A fused one is `is_called`.
pub(super) trait Target {
    type View: Caller;
    /// The callee gets a receiver before the operands.
    const IS_BOUND: bool = false;

    /// `None` if the operation's guess is wrong.
    unsafe fn callee<'a>(at: At<Self::View>, vm: &Vm) -> Option<&'a Value>;

    /// The callee, if it is the static object that the handler was chosen for.
    #[inline(always)]
    unsafe fn chosen<'a>(at: At<Self::View>, vm: &Vm) -> Option<&'a Value> {
        Self::callee(at, vm).filter(|callee| at.view().remembers(callee))
    }

    /// # Safety
    /// [`Self::callee`] has just found it. No operand has been taken, since a dump may give them one register.
    unsafe fn take_callee(at: At<Self::View>) -> Value;

    /// Lets go of the callee.
    ///
    /// # Safety
    /// As for [`Self::take_callee`], and the callee is static.
    #[inline(always)]
    unsafe fn forget_callee(at: At<Self::View>) {
        if !Self::View::IS_FUSED {
            std::mem::forget(Self::take_callee(at));
        }
    }

    #[inline(always)]
    unsafe fn receiver<'a>(_: At<Self::View>) -> Option<&'a Value> {
        None
    }

    #[inline(always)]
    unsafe fn take_receiver(_: At<Self::View>) -> Option<Value> {
        None
    }

    /// What has to be dropped now that the receiver has been lent.
    #[inline(always)]
    unsafe fn spend_receiver(at: At<Self::View>) -> Value {
        Self::take_receiver(at).unwrap_or_default()
    }

    /// For when the chosen handler cannot make the call.
    unsafe fn miss(at: At<Self::View>, vm: &mut Vm) -> Heavy;

    #[inline(always)]
    unsafe fn call(at: At<Self::View>) -> At<Call> {
        at.skip(Self::View::IS_FUSED.into()).cast()
    }
}

/// The source `b` of a `Call`, whose mode is `CALLEE`.
pub(super) struct Direct<const CALLEE: u8>;

impl<const CALLEE: u8> Target for Direct<CALLEE> {
    type View = Call;

    #[inline(always)]
    unsafe fn callee<'a>(at: At<Call>, _: &Vm) -> Option<&'a Value> {
        Some(at.source::<CALLEE>(B))
    }

    #[inline(always)]
    unsafe fn take_callee(at: At<Call>) -> Value {
        at.owned::<CALLEE>(B)
    }

    #[inline(always)]
    unsafe fn miss(at: At<Call>, vm: &mut Vm) -> Heavy {
        calls::adapt(at, vm)
    }
}

/// The pair of registers from `b` on, which a `LoadMethod` filled.
pub(super) struct Pair<const BOUND: bool>;

impl<const BOUND: bool> Target for Pair<BOUND> {
    type View = Call;
    const IS_BOUND: bool = BOUND;

    #[inline(always)]
    unsafe fn callee<'a>(at: At<Call>, _: &Vm) -> Option<&'a Value> {
        (at.register(at.view().b + 1).is_empty() != BOUND).then(|| at.source::<TAKE>(B))
    }

    #[inline(always)]
    unsafe fn take_callee(at: At<Call>) -> Value {
        at.owned::<TAKE>(B)
    }

    #[inline(always)]
    unsafe fn receiver<'a>(at: At<Call>) -> Option<&'a Value> {
        BOUND.then(|| &*at.register(at.view().b + 1))
    }

    #[inline(always)]
    unsafe fn take_receiver(at: At<Call>) -> Option<Value> {
        BOUND.then(|| at.register(at.view().b + 1).vacate())
    }

    #[inline(always)]
    unsafe fn miss(at: At<Call>, vm: &mut Vm) -> Heavy {
        calls::adapt_method(at, vm)
    }
}

/// What a `LoadGlobal` loads.
pub(super) struct Loaded;

impl Target for Loaded {
    type View = Global;

    #[inline(always)]
    unsafe fn callee<'a>(at: At<Global>, vm: &Vm) -> Option<&'a Value> {
        Some(global(at, vm)?)
    }

    #[inline(always)]
    unsafe fn take_callee(at: At<Global>) -> Value {
        (*at.view().place).clone()
    }

    #[inline(always)]
    unsafe fn miss(at: At<Global>, vm: &mut Vm) -> Heavy {
        find_global(at, vm)
    }
}

/// What a `LoadMethod` finds while it meets one class. The mode of its object is `OBJECT`.
pub(super) struct Looked<const OBJECT: u8>;

impl<const OBJECT: u8> Target for Looked<OBJECT> {
    type View = Attribute;
    const IS_BOUND: bool = true;

    #[inline(always)]
    unsafe fn callee<'a>(at: At<Attribute>, _: &Vm) -> Option<&'a Value> {
        expected(at, at.source::<OBJECT>(B)).map(|_| at.site().value())
    }

    #[inline(always)]
    unsafe fn take_callee(at: At<Attribute>) -> Value {
        at.site().value().clone()
    }

    #[inline(always)]
    unsafe fn receiver<'a>(at: At<Attribute>) -> Option<&'a Value> {
        Some(at.source::<OBJECT>(B))
    }

    #[inline(always)]
    unsafe fn take_receiver(at: At<Attribute>) -> Option<Value> {
        Some(at.owned::<OBJECT>(B))
    }

    #[inline(always)]
    unsafe fn spend_receiver(at: At<Attribute>) -> Value {
        at.spend::<OBJECT>(B)
    }

    #[inline(always)]
    unsafe fn miss(at: At<Attribute>, vm: &mut Vm) -> Heavy {
        methods::load_alone(at, vm)
    }
}
