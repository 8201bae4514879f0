//! How an array answers Python's protocols, and numpy's own.

use crate::arguments::CopyMode;
use crate::coerce::Request;
use crate::prelude::objects::GenericAlias;
use crate::prelude::*;
use crate::{in_python, python, scalar};

/// `class(item)`, for an array of no dimensions.
fn convert(vm: &mut Vm, this: &NdArray, class: &Ref<Type>) -> PyResult<Value> {
    let array = this.get();
    if array.ndim() > 0 {
        return Err(type_error!("only 0-dimensional arrays can be converted to Python scalars"));
    }
    let item = scalar::item(vm, &array, array.offset())?;
    vm.guard_stack(|vm| vm.call(class.as_value(), &[item]))
}

fn shown(vm: &mut Vm, this: &Value, how: &Ref<Str>) -> Step {
    python::start(vm, "numpy._core.arrayprint", how, Args::new(std::slice::from_ref(this)))
}

in_python!(methods of NDARRAY, Exchange, "_numpy_protocols": __dlpack__, __dlpack_device__, __array_namespace__, to_device);
in_python!(functions of CORE, Imports, "_numpy_protocols": from_dlpack);
in_python!(methods of NDARRAY, Copies, "_numpy_copying": __reduce__, __reduce_ex__, __setstate__, __deepcopy__, byteswap);
in_python!(functions of CORE, Sharing, "_numpy_sharing": shares_memory);

#[members(CORE)]
impl Functions {
    fn may_share_memory(vm: &mut Vm, a: Array, b: Array, #[named] max_work: Option<Value>) -> Step {
        match max_work {
            None => Ok(Flow::ready(a.may_overlap(&b))),
            Some(work) => {
                python::start(vm, "_numpy_sharing", s!("may_share_memory"), Args::new(&[a.into(), b.into(), work]))
            }
        }
    }
}

#[members(NDARRAY)]
impl Methods {
    #[constant]
    fn __hash__() {}

    fn __repr__(vm: &mut Vm, this: &Value) -> Step {
        shown(vm, this, s!("_default_array_repr"))
    }

    fn __str__(vm: &mut Vm, this: &Value) -> Step {
        shown(vm, this, s!("_default_array_str"))
    }

    fn __format__(vm: &mut Vm, this: &Ref<NdArray>, spec: &Ref<Str>) -> Step {
        match this.get() {
            array if array.ndim() == 0 => {
                let item = array.or_scalar(vm)?;
                vm.start_call_method(&item, s!("__format__"), &[spec.into()])
            }
            _ if spec.is_empty() => vm.start_str(this.as_value()),
            _ => Err(type_error!("unsupported format string passed to {}.__format__", this.as_value().type_name())),
        }
    }

    fn __bool__(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<bool> {
        let array = this.get();
        match array.len() {
            1 if array.kind() == Kind::Bool => array.read_at(array.offset()).map(Bool::get),
            1 => vm.guard_stack(|vm| crate::select::count_true(vm, &array)).map(|count| count > 0),
            0 => Err(value_error!(
                "The truth value of an empty array is ambiguous. Use `array.size > 0` to check that an array is not empty."
            )),
            _ => Err(value_error!(
                "The truth value of an array with more than one element is ambiguous. Use a.any() or a.all()"
            )),
        }
    }

    fn __int__(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Value> {
        convert(vm, this, &INT)
    }

    fn __float__(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Value> {
        convert(vm, this, &FLOAT)
    }

    fn __complex__(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Value> {
        let array = this.get();
        if array.ndim() == 0 && !array.kind().is_number() && array.kind() != Kind::Object {
            return Err(type_error!("Unable to convert {} to complex", array.dtype().repr(vm)?));
        }
        convert(vm, this, &COMPLEX)
    }

    fn __index__(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Value> {
        let array = this.get();
        if array.ndim() > 0 || !array.kind().is_integer() {
            return Err(type_error!("only integer scalar arrays can be converted to a scalar index"));
        }
        scalar::item(vm, &array, array.offset())
    }

    fn __buffer__(vm: &mut Vm, this: &Ref<NdArray>, flags: i32) -> PyResult<Ref<MemoryView>> {
        let array = this.get();
        if array.dtype().has_objects() {
            return Err(value_error!("cannot include dtype '{}' in a buffer", char::from(array.kind().code())));
        }
        let items = Strided {
            memory: array.memory().holder().clone(),
            format: array.dtype().buffer_format(vm)?,
            item_size: array.item_size(),
            offset: array.offset(),
            shape: array.shape().into(),
            strides: array.strides().iter().map(|&stride| stride as i64).collect(),
            readonly: !array.is_writeable(),
        };
        MemoryView::strided(this.as_value(), items)?.check_request(flags)
    }

    fn __array__(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] dtype: Option<DType>,
        #[keyword] copy: Option<CopyMode>,
    ) -> PyResult<Ref<NdArray>> {
        let is_plain = this.as_value().has_class(&NDARRAY);
        let plain = if is_plain { this.clone() } else { NdArray::derived_as(vm, &NDARRAY, this, this.get())? };
        Request { dtype: dtype.as_ref(), copy: copy.and_then(|copy| copy.0), ..Request::ANY }
            .convert(vm, plain.as_value())
    }

    fn __array_finalize__(_this: &Ref<NdArray>, _parent: &Value) {}

    fn __array_wrap__(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        array: &Ref<NdArray>,
        _context: Option<&Value>,
        return_scalar: Option<bool>,
    ) -> PyResult<Value> {
        let class = this.as_value().class();
        if return_scalar == Some(true) && class.is(&NDARRAY) && array.borrow().ndim() == 0 {
            return NdArray::or_scalar(vm, array.clone());
        }
        if array.as_value().has_class(&class) {
            return Ok(array.into());
        }
        NdArray::with_class(vm, &class, array.get(), Some(array.into()), this.as_value()).map(Value::from)
    }

    fn __class_getitem__(cls: Value, item: &Value) -> PyResult<Value> {
        match item.downcast::<Tuple>().map_or(1, |items| items.len()) {
            1 | 2 => Ok(GenericAlias::of(cls, item)),
            count => {
                let name = cls.downcast::<Type>().map(|class| class.message_name()).unwrap_or_default();
                Err(type_error!("Too {} arguments for {name}", if count == 0 { "few" } else { "many" }))
            }
        }
    }

    fn dumps(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
        args.with_first(this, |args| python::start(vm, "numpy._core._methods", s!("_dumps"), args))
    }

    fn dump(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
        args.with_first(this, |args| python::start(vm, "numpy._core._methods", s!("_dump"), args))
    }
}
