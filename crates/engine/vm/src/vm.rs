//! The state of one session.

use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use montane_types::{Answer, CallId, Host, Request, SessionConfig};
use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::builtins::BUILTINS;
use crate::heap::{Heap, heap};
use crate::interp::{AttrCache, Pause, Sink, Stack};
use crate::native::Native;
use crate::object::Payload;
use crate::prelude::*;

/// What a dump starts from.
#[derive(State)]
pub(crate) struct Roots {
    pub main: Ref<Module>,
    pub builtins: Ref<Module>,
    pub modules: Ref<Dict>,
    /// One object for each type that [`Vm::state`] was asked for.
    states: HeapVec<Value>,
    /// Each `#[constant]` that is an object, with its value.
    constants: HeapVec<(Value, Value)>,
    pub feed: crate::FeedState,
    pub calls_made: u64,
    pub recursion_limit: u32,
}

impl Roots {
    pub fn new(recursion_limit: u32) -> PyResult<Self> {
        let (main, builtins, modules) = (Module::named(s!("__main__"))?, Module::native(&BUILTINS)?, Dict::empty());
        modules.set_name(s!("builtins"), &builtins)?;
        modules.set_name(s!("__main__"), &main)?;
        Ok(Self {
            main,
            builtins,
            modules,
            states: HeapVec::new(),
            constants: HeapVec::new(),
            feed: crate::FeedState::default(),
            calls_made: 0,
            recursion_limit,
        })
    }
}

/// The interpreter, as builtins see it. Its protocols are in [`crate::ops`].
#[repr(C)]
pub struct Vm {
    pub(crate) stack: Stack,
    /// The session's, without a look at the thread-local.
    heap: NonNull<Heap>,
    /// What `dispatch` returns, from the moment when a handler stops it.
    pub(crate) outcome: MaybeUninit<Step>,
    /// Of the innermost builtin that is draining a generator.
    pub(crate) sink: Option<NonNull<Sink<'static>>>,
    pub(crate) attr_cache: AttrCache,
    pub(crate) budget: Budget,
    pub(crate) roots: Roots,
    /// Where each type's state was found last, by a hash of the type.
    state_hints: [Cell<u8>; 32],
    /// The state of that name, without a search for it.
    pub(crate) threads: Option<Ref<crate::tasks::Threads>>,
    pub(crate) config: SessionConfig,
    pub(crate) packages: crate::Packages,
    /// Set for as long as a call into the session lasts.
    pub(crate) host: Option<NonNull<dyn Host>>,
    /// Why the flow that is on its way out is paused.
    pub(crate) pause: Option<Pause>,
    /// What the iterator that has just ended returned.
    pub(crate) returned: Value,
    pub(crate) answer: Option<(CallId, Answer)>,
    pub(crate) spare_request: Option<Box<Request>>,
    /// The exception on its way has an entry for the running frame already.
    pub(crate) reraising: bool,
    pub(crate) fast_paths: bool,
    /// See [`Self::file_epoch`].
    pub(crate) file_epoch_offset: u64,
    pub(crate) being_shown: FxHashSet<u64>,
    /// For short text that is written and used with no other code between.
    pub(crate) scratch: Vec<u8>,
    /// What undefined names that were called stand for, in a place where inline caches can point. No dump holds it.
    pub(crate) host_functions: RefCell<Table>,
}

impl Vm {
    pub(crate) fn new(config: SessionConfig, roots: Roots) -> Self {
        Self {
            stack: Stack::new(roots.recursion_limit, config.limits.max_recursion_depth),
            heap: heap().into(),
            outcome: MaybeUninit::uninit(),
            sink: None,
            attr_cache: AttrCache::default(),
            budget: Budget::default(),
            threads: roots.states.iter().find_map(Value::exact).cloned(),
            state_hints: Default::default(),
            roots,
            config,
            packages: crate::Packages::default(),
            host: None,
            pause: None,
            returned: Value::none(),
            answer: None,
            spare_request: None,
            reraising: false,
            fast_paths: true,
            file_epoch_offset: 0,
            being_shown: FxHashSet::default(),
            scratch: Vec::new(),
            host_functions: RefCell::default(),
        }
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn heap(&self) -> &Heap {
        // SAFETY: an interpreter is made and dropped with its heap entered.
        unsafe { self.heap.as_ref() }
    }

    /// The session's limits and policies.
    pub fn config(&self) -> &SessionConfig {
        &self.config
    }

    /// The host of the running feed: its clocks, its entropy and its output.
    #[allow(unsafe_code)]
    pub fn host(&mut self) -> &mut dyn Host {
        // SAFETY: `Session` sets the pointer from a borrow that outlasts all code that it runs.
        unsafe { self.host.expect("code runs only while there is a host").as_mut() }
    }

    /// `sys.modules`
    pub fn modules(&self) -> Ref<Dict> {
        self.roots.modules.clone()
    }

    pub(crate) fn builtins_module(&self) -> Ref<Module> {
        self.roots.builtins.clone()
    }

    /// The session's one `T`, made on first use and kept in dumps: where a native module keeps its state.
    #[inline]
    pub fn state<T: Payload + Default>(&mut self) -> Ref<T> {
        self.existing_state().unwrap_or_else(|| self.add_state(Ref::new(T::default())))
    }

    pub(crate) fn add_state<T: Payload>(&mut self, state: Ref<T>) -> Ref<T> {
        self.roots.states.push(state.to_value());
        state
    }

    /// For state of which each thread has its own.
    pub(crate) fn replace_state<T: Payload>(&mut self, state: Option<Ref<T>>) -> Option<Ref<T>> {
        let position = self.roots.states.iter().position(|known| known.exact::<T>().is_some());
        let old = position.and_then(|position| self.roots.states.remove(position).into_ref().ok());
        state.map(|state| self.add_state(state));
        old
    }

    /// The session's one `T`, if it has been made.
    #[inline]
    pub fn existing_state<T: Payload>(&self) -> Option<Ref<T>> {
        self.find_state().cloned()
    }

    /// As [`Self::existing_state`], borrowed. It changes no count, so the heap need not be entered.
    #[inline]
    pub fn find_state<T: Payload>(&self) -> Option<&Ref<T>> {
        let scattered = (std::ptr::from_ref(T::layout()).addr() as u32).wrapping_mul(0x9e37_79b9);
        let hint = &self.state_hints[(scattered >> 27) as usize];
        self.roots.states.get(usize::from(hint.get())).and_then(Value::exact).or_else(|| {
            let position = self.roots.states.iter().position(|state| state.exact::<T>().is_some())?;
            hint.set(position as u8);
            self.roots.states[position].exact()
        })
    }

    /// The value of a `#[constant]`, which is the same object throughout a session.
    pub fn constant(&mut self, member: &Ref<Native>) -> PyResult<Value> {
        if let Some((_, value)) = self.roots.constants.iter().find(|(known, _)| known.is(member.as_value())) {
            return Ok(value.clone());
        }
        let value = self.call(member.as_value(), &[])?;
        if value.is_counted() {
            self.roots.constants.push((member.into(), value.clone()));
        }
        Ok(value)
    }

    /// The session's one string with this text, so that comparing names is comparing pointers.
    pub fn intern(&mut self, text: Ref<Str>) -> Ref<Str> {
        self.heap().intern(text)
    }
}
