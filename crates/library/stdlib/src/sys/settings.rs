//! The functions of `sys` that read and change settings of the interpreter.

use montane_vm::prelude::*;

use super::SYS;

/// No limit but zero, which lifts it, can be lower.
const LOWEST_MAX_STR_DIGITS: usize = 640;

#[members(SYS)]
impl LimitFunctions {
    /// Return the most digits that a conversion between int and str may have.
    fn get_int_max_str_digits(vm: &mut Vm) -> usize {
        vm.int_max_str_digits()
    }

    /// Set the most digits that a conversion between int and str may have. Zero lifts the limit.
    fn set_int_max_str_digits(vm: &mut Vm, #[named] maxdigits: i32) -> PyResult<()> {
        let digits = usize::try_from(maxdigits).ok().filter(|&digits| digits == 0 || digits >= LOWEST_MAX_STR_DIGITS);
        let digits =
            digits.ok_or_else(|| value_error!("maxdigits must be >= {LOWEST_MAX_STR_DIGITS} or 0 for unlimited"))?;
        vm.set_int_max_str_digits(digits);
        Ok(())
    }
}

#[members(SYS)]
impl Switching {
    fn getswitchinterval(vm: &mut Vm) -> f64 {
        vm.switch_interval()
    }

    /// Set how long a thread runs before it gives way. A second counts as ten million steps.
    fn setswitchinterval(vm: &mut Vm, interval: f64) -> PyResult<()> {
        if interval.is_nan() || interval <= 0.0 {
            return Err(value_error!("switch interval must be strictly positive"));
        }
        vm.set_switch_interval(interval);
        Ok(())
    }
}

#[members(SYS)]
impl AsyncGeneratorHooks {
    fn get_asyncgen_hooks(vm: &mut Vm) -> Step {
        let (hooks, pair) = (vm.async_generator_hooks(), vm.import_attr("_asyncgen_hooks", s!("asyncgen_hooks"))?);
        vm.start_call(&pair, &hooks)
    }

    fn set_asyncgen_hooks(
        vm: &mut Vm,
        #[named] firstiter: Given<Value>,
        #[named] finalizer: Given<Value>,
    ) -> PyResult<()> {
        for (name, hook) in [("finalizer", &finalizer.0), ("firstiter", &firstiter.0)] {
            if let Some(hook) = hook.as_ref().filter(|hook| !hook.is_none() && !vm.is_callable(hook)) {
                return Err(type_error!("callable {name} expected, got {}", hook.type_name()));
            }
        }
        let [old_first, old_finalizer] = vm.async_generator_hooks();
        vm.set_async_generator_hooks([firstiter.0.unwrap_or(old_first), finalizer.0.unwrap_or(old_finalizer)]);
        Ok(())
    }
}
