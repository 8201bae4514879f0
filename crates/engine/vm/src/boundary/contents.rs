//! The library's containers, views and buffers, which cross as the plain value that they hold.

use super::records::own_call;
use crate::builtins::dict::DICT;
use crate::prelude::*;

/// What `value` holds, if `class`, which is called `name` and is one of its classes, is such a container.
pub(super) fn contents(vm: &mut Vm, name: &str, class: &Ref<Type>, value: &Value) -> PyResult<Option<Value>> {
    let plain = match name {
        "collections.deque"
        | "dict_keys"
        | "dict_values"
        | "dict_items"
        | "odict_keys"
        | "odict_values"
        | "odict_items"
        | "collections.abc.KeysView"
        | "collections.abc.ValuesView"
        | "collections.abc.ItemsView" => {
            own_call(vm, class, value, "__iter__").and_then(|iterator| vm.collect(&iterator)).map(Value::from)
        }
        "mappingproxy" | "collections.abc.Mapping" => vm.call(DICT.as_value(), std::slice::from_ref(value)),
        "collections.UserDict" | "collections.UserList" | "collections.UserString" => vm.get_attr(value, s!("data")),
        "sqlite3.Row" => columns(vm, value),
        "array.array" => own_call(vm, class, value, "tolist"),
        "_io.BytesIO" | "_io.StringIO" => return unless_closed(own_call(vm, class, value, "getvalue")),
        "memoryview" => return unless_closed(viewed(vm, class, value)),
        _ => return Ok(None),
    };
    plain.map(Some)
}

/// A dict by column name, or a list if two columns share one.
fn columns(vm: &mut Vm, row: &Value) -> PyResult<Value> {
    let named = vm.call(DICT.as_value(), std::slice::from_ref(row))?;
    if vm.len(&named)? == vm.len(row)? { Ok(named) } else { vm.collect(row).map(Value::from) }
}

fn unless_closed(contents: PyResult<Value>) -> PyResult<Option<Value>> {
    match contents {
        Err(error) if error.is(&exc::VALUE_ERROR) => Ok(None),
        contents => contents.map(Some),
    }
}

/// Bytes, or a list if the view has been cast to anything else.
fn viewed(vm: &mut Vm, class: &Ref<Type>, view: &Value) -> PyResult<Value> {
    let (format, dimensions) = (vm.get_attr(view, s!("format"))?, vm.get_attr(view, s!("ndim"))?);
    let is_bytes = vm.eq(&format, s!("B").as_value())? && dimensions.as_small_int() == Some(1);
    own_call(vm, class, view, if is_bytes { "tobytes" } else { "tolist" })
}
