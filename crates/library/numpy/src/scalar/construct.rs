//! Calling the scalar classes, and unpickling their instances.

use super::*;
use crate::coerce;

/// The positional arguments of a class that takes up to `most` and no others.
pub(super) fn positional<'a>(args: Args<'a>, most: usize) -> PyResult<&'a [Value]> {
    if let Some(name) = args.keyword_names().first() {
        return Err(type_error!("this function got an unexpected keyword argument '{name}'"));
    }
    match (args.values().len(), if most == 1 { "" } else { "s" }) {
        (given, s) if given > most => Err(type_error!("function takes at most {most} argument{s} ({given} given)")),
        _ => Ok(args.values()),
    }
}

/// `np.array(value, kind)[()]`
pub(super) fn by_array(vm: &mut Vm, kind: Kind, value: &Value) -> PyResult<Value> {
    let array = match to_array(vm, value)? {
        Some(array) => NdArray::new(array.cast(vm, kind.into(), Order::C)?),
        None => coerce::any_array(vm, value, Some(&kind.into()))?,
    };
    NdArray::or_scalar(vm, array)
}

fn is_python_scalar(value: &Value) -> bool {
    value.is_inline() || value.exact::<Str>().is_some() || value.has_class(&INT) || value.has_class(&FLOAT)
}

fn of_parts(vm: &mut Vm, kind: Kind, re: &Value, im: &Value) -> PyResult<Number> {
    let is_python = |part: &Value| part.is_int() || part.as_float().is_some();
    let is_real = |vm: &mut Vm, part: &Value| match (kind_of(part), part.downcast::<NdArray>()) {
        (Some(own), _) => own.is_number() && (!own.is_complex() || kind != Kind::CLongDouble),
        (_, Some(array)) => {
            array.borrow().ndim() == 0 && matches!(array.borrow().kind().family(), b'b' | b'i' | b'u' | b'f')
        }
        _ => is_python(part) || vm.is_real_number(part),
    };
    if !is_real(vm, re) || !is_real(vm, im) {
        let given = vm.repr(&(re, im).into())?;
        return Err(type_error!("Could not convert arguments into a complex scalar. '{given}' given."));
    }
    let complex = vm.call(COMPLEX.as_value(), &[re.clone(), im.clone()])?;
    Number::of_object(vm, kind, &complex)
}

fn new_number(vm: &mut Vm, cls: &Ref<Type>, kind: Kind, args: Args<'_>) -> PyResult<Value> {
    let number = match positional(args, if kind.is_complex() { 2 } else { 1 })? {
        [] => Number::with_kind(kind, 0u8),
        [value] if let Some(number) = Number::as_it_stands(kind, value) => number,
        [value] if is_python_scalar(value) => Number::of_object(vm, kind, value)?,
        [value] => {
            let made = by_array(vm, kind, value)?;
            let Some(number) = Number::of(&made) else { return Ok(made) };
            number.widened(kind)
        }
        [re, im, ..] => of_parts(vm, kind, re, im)?,
    };
    if kind == Kind::Bool { number.value(vm) } else { number.instance_of(cls) }
}

macro_rules! constructors {
    ($($class:ident $kind:ident),*) => {$(
        const _: () = {
            #[members($class)]
            impl Constructor {
                fn __new__(vm: &mut Vm, cls: &Ref<Type>, args: Args<'_>) -> PyResult<Value> {
                    new_number(vm, cls, Kind::$kind, args)
                }
            }
        };
    )*};
}

constructors!(
    BOOL_ Bool, INT8 Int8, INT16 Int16, INT32 Int32, INT64 Int64, LONG_LONG LongLong, UINT8 UInt8, UINT16 UInt16,
    UINT32 UInt32, UINT64 UInt64, ULONG_LONG ULongLong, FLOAT16 Float16, FLOAT32 Float32, FLOAT64 Float64,
    LONG_DOUBLE LongDouble, COMPLEX64 Complex64, COMPLEX128 Complex128, CLONG_DOUBLE CLongDouble
);

#[members(OBJECT_)]
impl ObjectConstructor {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, args: Args<'_>) -> PyResult<Value> {
        positional(args, 1)?.first().map_or(Ok(Value::none()), |value| by_array(vm, Kind::Object, value))
    }
}

#[members(CORE)]
impl Unpickling {
    /// Return a new scalar of the given dtype, from its bytes.
    fn scalar(vm: &mut Vm, #[named] dtype: DType, #[named] obj: Given<&Value>) -> PyResult<Value> {
        if dtype.kind().is_boxed() {
            return Err(type_error!("Cannot unpickle a scalar with object dtype."));
        }
        if dtype.has_objects() {
            let owner = obj.0.and_then(Value::downcast::<NdArray>);
            let owner = owner.filter(|it| it.borrow().ndim() == 0 && it.borrow().dtype().same_as(&dtype));
            let cause = "Unpickling NPY_LIST_PICKLE (structured void) scalar requires an array.";
            let owner = owner.ok_or_else(|| runtime_error!("{cause}  The pickle file may be corrupted?"))?;
            return NdArray::or_scalar(vm, owner.clone());
        }
        let size = dtype.size();
        let array = Array::zeros_of_size(&[], dtype, None)?;
        if let Some(state) = obj.0 {
            // Python 2 pickled bytes as `str`.
            let encoded = state.downcast::<Str>().map(|it| text::encode(vm, it, Some("latin-1"), None)).transpose()?;
            let bytes = encoded.as_ref().or(state.downcast());
            let bytes = bytes.ok_or_else(|| type_error!("initializing object must be a bytes object"))?;
            let bytes = bytes.get(..size).ok_or_else(|| value_error!("initialization string is too small"))?;
            vm.charge_bytes(size)?;
            array.write_bytes(|place| place.copy_from_slice(bytes))?;
        }
        array.or_scalar(vm)
    }
}
