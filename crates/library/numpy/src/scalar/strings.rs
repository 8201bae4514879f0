//! `np.str_` and `np.bytes_`

use super::read::without_padding;
use super::{BYTES_, STR_, construct, generic};
use crate::prelude::*;
use crate::printing::shows_types;

/// What Python's class makes of the arguments, or else what an array does.
fn new(vm: &mut Vm, cls: &Ref<Type>, base: &Ref<Type>, kind: Kind, args: Args<'_>) -> PyResult<Value> {
    let inherited = vm.get_attr(base.as_value(), s!("__new__"))?;
    let only = match (args.with_first(cls.as_value(), |all| vm.call_with(&inherited, all)), args.values()) {
        (Err(_), [only]) if !args.has_keywords() && !vm.is_aborting() => only,
        (outcome, _) => return outcome,
    };
    let made = construct::by_array(vm, kind, only)?;
    if made.is_instance(base) { vm.call(&inherited, &[cls.into(), made]) } else { Ok(made) }
}

fn repr(vm: &mut Vm, name: &str, plain: &Value) -> PyResult<Ref<Str>> {
    let literal = vm.repr(plain)?;
    if shows_types(vm)? { Ok(Str::new(&format!("np.{name}({literal})"))) } else { Ok(literal) }
}

#[members(STR_)]
impl StrMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, args: Args<'_>) -> PyResult<Value> {
        new(vm, cls, &STR, Kind::Unicode, args)
    }

    fn __str__(this: &Ref<Str>) -> PyResult<Ref<Str>> {
        new_str(without_padding(this.as_bytes()))
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Str>) -> PyResult<Ref<Str>> {
        repr(vm, "str_", Self::__str__(this)?.as_value())
    }

    fn __buffer__(vm: &mut Vm, this: &Value, flags: i32) -> PyResult<Ref<MemoryView>> {
        generic::buffer(vm, this, flags)
    }
}

#[members(BYTES_)]
impl BytesMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, args: Args<'_>) -> PyResult<Value> {
        new(vm, cls, &BYTES, Kind::Bytes, args)
    }

    fn __str__(vm: &mut Vm, this: &Ref<Bytes>) -> PyResult<Ref<Str>> {
        vm.repr(Bytes::new(without_padding(this))?.as_value())
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Bytes>) -> PyResult<Ref<Str>> {
        repr(vm, "bytes_", Bytes::new(without_padding(this))?.as_value())
    }
}
