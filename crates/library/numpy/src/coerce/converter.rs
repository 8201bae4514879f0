//! `_array_converter`. numpy documents it at import, and warns unless it is native; `converter.py` does the work.

use crate::prelude::*;

#[derive(State)]
#[state(name = "numpy.Converter")]
struct Converter(Value);

class!(CONVERTER: Converter = ClassDef::new("numpy._core._multiarray_umath._array_converter"));

macro_rules! forward {
    ($($name:ident),+) => {
        #[members(CONVERTER)]
        impl Forwarded {$(
            fn $name(vm: &mut Vm, this: &Ref<Converter>, args: Args<'_>) -> Step {
                let method = vm.get_attr(&this.0, s!(stringify!($name)))?;
                vm.start_call_with(&method, args)
            }
        )+}
    };
}

forward!(__len__, __getitem__, as_arrays, result_type, wrap);

#[members(CONVERTER)]
impl Methods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, #[rest] operands: &[Value]) -> PyResult<Ref<Converter>> {
        let class = vm.import_attr("_numpy_converter", s!("Converter"))?;
        vm.call(&class, operands).map(|inner| Ref::new(Converter(inner)))
    }

    #[getter]
    fn scalar_input(vm: &mut Vm, this: &Ref<Converter>) -> PyResult<Value> {
        vm.get_attr(&this.0, s!("scalar_input"))
    }

    #[getter]
    fn has_pyscalars(vm: &mut Vm, this: &Ref<Converter>) -> PyResult<Value> {
        vm.get_attr(&this.0, s!("has_pyscalars"))
    }
}
