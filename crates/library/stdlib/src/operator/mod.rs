//! `operator`

mod getters;

use montane_vm::prelude::*;

module!(OPERATOR = ModuleDef::new("operator").doc("Python's operators as functions."));
module!(ACCELERATOR = ModuleDef::new("_operator").doc("Python's operators as functions."));

#[members(ACCELERATOR)]
impl Accelerator {
    fn __getattr__(vm: &mut Vm, name: &Ref<Str>) -> PyResult<Value> {
        if **name == *"_compare_digest" {
            return vm.import_attr("_hashlib", s!("compare_digest"));
        }
        OPERATOR.resolve(vm, name)?.ok_or_else(|| attribute_error!("module '_operator' has no attribute '{name}'"))
    }
}

macro_rules! functions {
    ($block:ident, $start:ident, $ops:ident, $params:tt: $($name:ident $dunder:literal $op:ident),*) => {
        functions!(@expand $block, $start, $ops, $($name $dunder $op $params),*);
    };
    (@expand $block:ident, $start:ident, $ops:ident, $($name:ident $dunder:literal $op:ident ($($param:ident),*)),*) => {
        #[members(OPERATOR)]
        impl $block {$(
            #[alias($dunder)]
            fn $name(vm: &mut Vm, $($param: &Value),*) -> Step {
                vm.$start($ops::$op, $($param),*)
            }
        )*}
    };
}

functions!(Comparisons, start_compare, CompareOp, (a, b):
    lt "__lt__" Lt, le "__le__" Le, eq "__eq__" Eq, ne "__ne__" Ne, gt "__gt__" Gt, ge "__ge__" Ge);
functions!(Unary, start_unary, UnaryOp, (a):
    neg "__neg__" Neg, pos "__pos__" Pos, not_ "__not__" Not, inv "__inv__" Invert, invert "__invert__" Invert);
functions!(Binary, start_binary, BinaryOp, (a, b):
    add "__add__" Add, sub "__sub__" Sub, mul "__mul__" Mul, truediv "__truediv__" TrueDiv,
    floordiv "__floordiv__" FloorDiv, r#mod "__mod__" Mod, pow "__pow__" Pow, lshift "__lshift__" LShift,
    rshift "__rshift__" RShift, and_ "__and__" And, or_ "__or__" Or, xor "__xor__" Xor, matmul "__matmul__" MatMul);
functions!(InPlace, start_in_place, BinaryOp, (a, b):
    iadd "__iadd__" Add, isub "__isub__" Sub, imul "__imul__" Mul, itruediv "__itruediv__" TrueDiv,
    ifloordiv "__ifloordiv__" FloorDiv, imod "__imod__" Mod, ipow "__ipow__" Pow, ilshift "__ilshift__" LShift,
    irshift "__irshift__" RShift, iand "__iand__" And, ior "__ior__" Or, ixor "__ixor__" Xor,
    imatmul "__imatmul__" MatMul);

fn expect_sequence(value: &Value) -> PyResult<()> {
    if value.downcast::<Dict>().is_none() && value.class().lookup(s!("__getitem__")).is_some() {
        return Ok(());
    }
    Err(type_error!("'{}' object can't be concatenated", value.type_name()))
}

#[members(OPERATOR)]
impl Others {
    #[constant]
    fn __all__() -> Vec<&'static str> {
        let mut names: Vec<_> = OPERATOR.names().filter(|name| !name.starts_with('_')).collect();
        names.sort_unstable();
        names
    }

    #[alias("__abs__")]
    fn abs(vm: &mut Vm, a: Value) -> Step {
        let abs = BUILTINS.resolve(vm, s!("abs"))?.unwrap_or_default();
        vm.start_call(&abs, &[a])
    }

    #[alias("__index__")]
    fn index(vm: &mut Vm, a: &Value) -> PyResult<Value> {
        vm.index(a)
    }

    fn truth(vm: &mut Vm, a: &Value) -> Step {
        vm.start_truth(a)
    }

    fn is_(a: &Value, b: &Value) -> bool {
        a.is(b)
    }

    fn is_not(a: &Value, b: &Value) -> bool {
        !a.is(b)
    }

    fn is_none(a: &Value) -> bool {
        a.is_none()
    }

    fn is_not_none(a: &Value) -> bool {
        !a.is_none()
    }

    #[alias("__concat__")]
    fn concat(vm: &mut Vm, a: &Value, b: &Value) -> Step {
        expect_sequence(a)?;
        vm.start_binary(BinaryOp::Add, a, b)
    }

    #[alias("__iconcat__")]
    fn iconcat(vm: &mut Vm, a: &Value, b: &Value) -> Step {
        expect_sequence(a)?;
        vm.start_in_place(BinaryOp::Add, a, b)
    }

    #[alias("__contains__")]
    fn contains(vm: &mut Vm, a: &Value, b: &Value) -> Step {
        vm.start_contains(a, b)
    }

    fn countOf(vm: &mut Vm, a: &Value, b: &Value) -> Step {
        vm.start_count_of(a, b)
    }

    fn indexOf(vm: &mut Vm, a: &Value, b: &Value) -> Step {
        vm.start_index_of(a, b)
    }

    #[alias("__getitem__")]
    fn getitem(vm: &mut Vm, a: &Value, b: &Value) -> Step {
        vm.start_get_item(a, b)
    }

    #[alias("__setitem__")]
    fn setitem(vm: &mut Vm, a: &Value, b: &Value, c: Value) -> Step {
        let step = vm.start_set_item(a, b, c);
        vm.then_give(step, ())
    }

    #[alias("__delitem__")]
    fn delitem(vm: &mut Vm, a: &Value, b: &Value) -> Step {
        let step = vm.start_delete_item(a, b);
        vm.then_give(step, ())
    }

    #[alias("__call__")]
    fn call(vm: &mut Vm, args: Args<'_>) -> Step {
        let (callee, args) =
            args.split_first().ok_or_else(|| type_error!("call expected at least 1 argument, got 0"))?;
        vm.start_call_with(callee, args)
    }

    /// The length of an object, or its own estimate of it, or the default.
    fn length_hint(vm: &mut Vm, obj: &Value, #[default(0)] default: i64) -> PyResult<i64> {
        match vm.exact_len(obj) {
            Err(error) if error.is(&exc::TYPE_ERROR) => {}
            len => return len,
        }
        let hint = match vm.call_special(obj, s!("__length_hint__"), &[]) {
            Err(error) if error.is(&exc::TYPE_ERROR) => None,
            hint => hint?.filter(|hint| !hint.is_not_implemented()),
        };
        let Some(hint) = hint else { return Ok(default) };
        if !hint.is_int() {
            return Err(type_error!("__length_hint__ must be an integer, not {}", hint.type_name()));
        }
        Some(vm.to_i64(&hint)?)
            .filter(|&hint| hint >= 0)
            .ok_or_else(|| value_error!("__length_hint__() should return >= 0"))
    }
}
