//! `gc`. The collector has one generation, and paces itself by memory rather than by thresholds.

use std::cell::Cell;

use montane_vm::prelude::*;

module!(GC = ModuleDef::new("gc"));

/// What a program has set, and can read back.
#[derive(State)]
struct Settings {
    thresholds: Cell<(i32, i32, i32)>,
    debug: Cell<i32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { thresholds: Cell::new((2000, 10, 10)), debug: Cell::new(0) }
    }
}

class!(SETTINGS: Settings = ClassDef::new("@gc.settings").hidden());

#[members(GC)]
impl Functions {
    /// Run the garbage collector.
    fn collect(
        vm: &mut Vm,
        #[named]
        #[default(2)]
        generation: i32,
    ) -> PyResult<usize> {
        if (0..=2).contains(&generation) { vm.collect_garbage() } else { Err(value_error!("invalid generation")) }
    }

    /// Enable automatic garbage collection.
    fn enable(vm: &mut Vm) {
        vm.gc_enabled().set(true);
    }

    /// Disable automatic garbage collection.
    fn disable(vm: &mut Vm) {
        vm.gc_enabled().set(false);
    }

    /// Returns true if automatic garbage collection is enabled.
    fn isenabled(vm: &mut Vm) -> bool {
        vm.gc_enabled().get()
    }

    fn get_threshold(vm: &mut Vm) -> (i32, i32, i32) {
        vm.state::<Settings>().thresholds.get()
    }

    fn set_threshold(vm: &mut Vm, threshold0: i32, threshold1: Option<i32>, threshold2: Option<i32>) {
        let (_, second, third) = Self::get_threshold(vm);
        vm.state::<Settings>().thresholds.set((threshold0, threshold1.unwrap_or(second), threshold2.unwrap_or(third)));
    }

    fn get_debug(vm: &mut Vm) -> i32 {
        vm.state::<Settings>().debug.get()
    }

    fn set_debug(vm: &mut Vm, flags: i32) {
        vm.state::<Settings>().debug.set(flags);
    }

    /// Returns true if the object is tracked by the garbage collector.
    fn is_tracked(obj: &Value) -> bool {
        obj.is_tracked()
    }

    #[alias("get_referrers")]
    #[alias("get_referents")]
    #[alias("get_count")]
    #[alias("get_stats")]
    #[alias("get_freeze_count")]
    #[alias("is_finalized")]
    #[alias("freeze")]
    #[alias("unfreeze")]
    fn get_objects(_args: Args<'_>) -> PyResult<()> {
        Err(error!(exc::NOT_IMPLEMENTED_ERROR, "the heap cannot be inspected in this sandbox"))
    }

    /// Every cycle can be freed, so this stays empty.
    #[constant]
    fn garbage() -> Ref<List> {
        List::empty()
    }
}
