//! `np.ndarray`. Each area of the crate adds its own methods to the class.

mod attributes;
mod contents;
mod flags;
mod protocols;
mod retype;
mod shape;

use std::cell::{self, Cell, RefCell};

pub use contents::to_list;

use crate::prelude::*;
use crate::scalar;

/// The payload of `np.ndarray`.
#[derive(State)]
#[state(name = "numpy.NdArray", check = Self::is_valid)]
pub struct NdArray {
    /// Python code can change the shape, the dtype and even the memory.
    array: RefCell<Array>,
    /// The object that the memory belongs to, unless it is this one.
    base: Slot<Option<Value>>,
    marks: Cell<Marks>,
}

/// The flags that a program has set, beside whether the array is writeable.
#[derive(Clone, Copy, Default, State)]
#[state(name = "numpy.Marks")]
struct Marks {
    misaligned: bool,
    warns_on_write: bool,
}

class!(pub NDARRAY: NdArray = ClassDef::new("numpy.ndarray").subclassable().weak().sequence());

impl NdArray {
    fn is_valid(&self) -> bool {
        self.borrow().is_valid()
    }

    /// A plain ndarray that owns its memory.
    #[inline]
    pub fn new(array: Array) -> Ref<Self> {
        Ref::new(Self { array: RefCell::new(array), base: Slot::new(None), marks: Cell::default() })
    }

    /// A plain ndarray over the memory of `base`.
    pub fn based_on(base: Value, array: Array) -> Ref<Self> {
        Ref::new(Self { array: RefCell::new(array), base: Slot::new(Some(base)), marks: Cell::default() })
    }

    /// Warns of the first write to what `broadcast_arrays` gave.
    #[inline]
    pub fn warn_of_write(vm: &mut Vm, this: &Self) -> PyResult<()> {
        if !this.marks.get().warns_on_write {
            return Ok(());
        }
        this.marks.set(Marks { warns_on_write: false, ..this.marks.get() });
        vm.warn(
            &exc::DEPRECATION_WARNING,
            "Numpy has detected that you (may be) writing to an array with\noverlapping memory from \
             np.broadcast_arrays. If this is intentional\nset the WRITEABLE flag True or make a copy immediately \
             before writing.",
        )
    }

    /// An instance of any subclass, whose `__array_finalize__` is then called with `parent`.
    #[inline]
    pub fn with_class(
        vm: &mut Vm,
        class: &Ref<Type>,
        array: Array,
        base: Option<Value>,
        parent: &Value,
    ) -> PyResult<Ref<Self>> {
        let this = Self { array: RefCell::new(array), base: Slot::new(base), marks: Cell::default() };
        if class.is(&NDARRAY) {
            return Ok(Ref::new(this));
        }
        let this = Ref::with_class(class, this)?;
        vm.call_special(this.as_value(), s!("__array_finalize__"), std::slice::from_ref(parent))?;
        Ok(this)
    }

    /// The result of an operation on `parent`, of the same class: a view of it if they share memory.
    #[inline]
    pub fn derived(vm: &mut Vm, parent: &Ref<Self>, array: Array) -> PyResult<Ref<Self>> {
        Self::derived_as(vm, &parent.as_value().class(), parent, array)
    }

    /// As [`Self::derived`], of any class.
    #[inline]
    pub fn derived_as(vm: &mut Vm, class: &Ref<Type>, parent: &Ref<Self>, array: Array) -> PyResult<Ref<Self>> {
        let is_view = array.memory().is(parent.borrow().memory());
        Self::with_class(vm, class, array, is_view.then(|| Self::base_for(class, parent)), parent.as_value())
    }

    /// A view of a view has the first one's base, as long as that is an array of its own class.
    #[inline]
    fn base_for(class: &Ref<Type>, parent: &Ref<Self>) -> Value {
        parent.base.get().filter(|base| base.has_class(class)).unwrap_or_else(|| parent.to_value())
    }

    /// The array as it is now.
    #[inline(always)]
    pub fn get(&self) -> Array {
        self.borrow().clone()
    }

    /// As [`Self::get`], without the clone. Let go of it before any Python code can run.
    #[inline]
    pub fn borrow(&self) -> cell::Ref<'_, Array> {
        self.array.borrow()
    }

    /// Changes what this object shows.
    pub fn replace(&self, array: Array) -> PyResult<()> {
        let place = self.array.try_borrow_mut();
        place.map(|mut place| *place = array).map_err(|_| runtime_error!("cannot change an array while it is in use"))
    }

    #[inline]
    pub fn base(&self) -> Option<Value> {
        self.base.get()
    }

    /// Whether it is as a new array is: it has memory that nothing else has, and no flag has been set.
    #[inline]
    pub fn is_plain_owner(&self) -> bool {
        let (array, Marks { misaligned, warns_on_write }) = (self.borrow(), self.marks.get());
        let is_marked = misaligned || warns_on_write || !array.is_writeable() || array.dtype().descriptor().is_some();
        !is_marked && self.base().is_none() && array.memory().holder().is_unique()
    }

    /// What a function returns: the scalar if the array has no dimensions, and otherwise the array.
    #[inline]
    pub fn or_scalar(vm: &mut Vm, this: Ref<Self>) -> PyResult<Value> {
        if this.borrow().ndim() > 0 {
            return Ok(this.into());
        }
        let array = this.get();
        scalar::get(vm, &array, array.offset(), Some(&this))
    }
}

impl Array {
    /// As [`NdArray::or_scalar`], for a new array.
    #[inline]
    pub fn or_scalar(self, vm: &mut Vm) -> PyResult<Value> {
        if self.ndim() > 0 { Ok(self.into()) } else { scalar::get(vm, &self, self.offset(), None) }
    }
}

/// A plain ndarray that owns its memory. For a view, use [`NdArray::derived`].
impl From<Array> for Value {
    #[inline]
    fn from(array: Array) -> Self {
        NdArray::new(array).into()
    }
}

#[members(CORE)]
impl NdArrayClass {
    #[constant]
    fn ndarray() -> Value {
        NDARRAY.to_value()
    }
}
