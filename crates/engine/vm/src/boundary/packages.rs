//! The values of numpy and pandas. Each package has an embedded module that takes them apart and builds them.

use montane_types::Kind;

use crate::import::Linked;
use crate::prelude::*;

/// `export(value)` gives the name of a kind and its fields, or `None`. `restore(kind, fields)` gives the value.
const CONVERTERS: [(&str, &str); 2] = [("numpy", "_numpy_crossing"), ("pandas", "_pandas_crossing")];

fn converter_of(class: &Ref<Type>) -> Option<&'static str> {
    let find = |module: &[u8]| {
        let top = module.split(|&byte| byte == b'.').next()?;
        CONVERTERS.iter().find(|(package, _)| package.as_bytes() == top).map(|(_, converter)| *converter)
    };
    match class.def() {
        Some(def) => find(def.name.as_bytes()),
        None => find(class.own(s!("__module__"))?.downcast::<Str>()?.as_bytes()),
    }
}

/// Whether this instance of a subclass of `float` or `complex` is numpy's.
#[cold]
pub(super) fn is_numpy_number(value: &Value) -> bool {
    let class = value.class();
    class.def().is_some() && converter_of(&class).is_some()
}

pub(super) fn export(vm: &mut Vm, value: &Value) -> PyResult<Option<(Kind, Vec<Value>)>> {
    let modules = vm.modules();
    let converter = modules.get_name(s!("numpy")).and_then(|_| value.class().mro().iter().find_map(converter_of));
    let Some(converter) = converter.filter(|converter| Linked::named(converter).is_some()) else { return Ok(None) };
    let export = vm.import_attr(converter, s!("export"))?;
    let record = vm.call(&export, std::slice::from_ref(value))?;
    let read = || {
        let [kind, fields] = &record.exact::<Tuple>()?[..] else { return None };
        let (kind, fields) = (Kind::from_name(kind.downcast::<Str>()?.as_str()?)?, fields.exact::<Tuple>()?);
        (fields.len() == kind.fields().len()).then(|| (kind, fields.to_vec()))
    };
    Ok(read())
}

/// `None` for a kind that is neither package's.
pub(super) fn import(vm: &mut Vm, kind: Kind, fields: &[Value]) -> PyResult<Option<Value>> {
    let (package, converter) = match kind {
        Kind::Array | Kind::NumpyScalar => CONVERTERS[0],
        Kind::Column | Kind::Index | Kind::Series | Kind::DataFrame | Kind::PandasScalar => CONVERTERS[1],
        _ => return Ok(None),
    };
    // If the package is absent, this says how the host can get it.
    vm.import_module(package)?;
    let restore = vm.import_attr(converter, s!("restore"))?;
    vm.call(&restore, &[kind.name().into(), Tuple::from_slice(fields)?.into()]).map(Some)
}
