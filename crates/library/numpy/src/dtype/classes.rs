//! The classes of `numpy.dtypes`: one for each kind, under abstract ones for the families of numbers.

use super::{DTYPE, Descriptor, MAX_SIZE};
use crate::prelude::*;

macro_rules! classes {
    ($($name:ident($base:ident) $text:literal),* $(,)?) => {$(
        class!(pub $name($base): Descriptor = ClassDef::new(concat!("numpy.dtypes.", $text)).metaclass(&DTYPE_META).keyed());
    )*};
}

classes!(
    NUMBER(DTYPE) "NumberAbstractDType",
    INTEGER(NUMBER) "IntegerAbstractDType",
    SIGNED(INTEGER) "SignedIntegerAbstractDType",
    UNSIGNED(INTEGER) "UnsignedIntegerAbstractDType",
    INEXACT(NUMBER) "InexactAbstractDType",
    FLOATING(INEXACT) "FloatingAbstractDType",
    COMPLEX_FLOATING(INEXACT) "ComplexFloatingAbstractDType",
);

classes!(PYTHON_INT(INTEGER) "_PyLongDType", PYTHON_FLOAT(FLOATING) "_PyFloatDType", PYTHON_COMPLEX(COMPLEX_FLOATING) "_PyComplexDType");

pub static ABSTRACT: [&Class; 7] = [&NUMBER, &INTEGER, &SIGNED, &UNSIGNED, &INEXACT, &FLOATING, &COMPLEX_FLOATING];

macro_rules! concrete {
    ($($kind:ident: $name:ident($base:ident) $text:literal),* $(,)?) => {
        classes!($($name($base) $text),*);

        /// `type(dtype)`
        pub fn class_of(kind: Kind) -> &'static Ref<Type> {
            match kind {
                $(Kind::$kind => &$name),*
            }
        }
    };
}

concrete!(
    Bool: BOOL_DTYPE(DTYPE) "BoolDType",
    Int8: INT8(SIGNED) "Int8DType",
    UInt8: UINT8(UNSIGNED) "UInt8DType",
    Int16: INT16(SIGNED) "Int16DType",
    UInt16: UINT16(UNSIGNED) "UInt16DType",
    Int32: INT32(SIGNED) "Int32DType",
    UInt32: UINT32(UNSIGNED) "UInt32DType",
    Int64: INT64(SIGNED) "Int64DType",
    UInt64: UINT64(UNSIGNED) "UInt64DType",
    LongLong: LONG_LONG(SIGNED) "LongLongDType",
    ULongLong: ULONG_LONG(UNSIGNED) "ULongLongDType",
    Float16: FLOAT16(FLOATING) "Float16DType",
    Float32: FLOAT32(FLOATING) "Float32DType",
    Float64: FLOAT64(FLOATING) "Float64DType",
    LongDouble: LONG_DOUBLE(FLOATING) "LongDoubleDType",
    Complex64: COMPLEX64(COMPLEX_FLOATING) "Complex64DType",
    Complex128: COMPLEX128(COMPLEX_FLOATING) "Complex128DType",
    CLongDouble: CLONG_DOUBLE(COMPLEX_FLOATING) "CLongDoubleDType",
    Object: OBJECT_DTYPE(DTYPE) "ObjectDType",
    Bytes: BYTES_DTYPE(DTYPE) "BytesDType",
    Unicode: STR_DTYPE(DTYPE) "StrDType",
    Void: VOID(DTYPE) "VoidDType",
    Datetime: DATETIME(DTYPE) "DateTime64DType",
    Timedelta: TIMEDELTA(DTYPE) "TimeDelta64DType",
    String: STRING(DTYPE) "StringDType",
);

/// The kind whose dtypes are instances of `class`, if it is one of the concrete DType classes.
pub fn kind_of_class(class: &Value) -> Option<Kind> {
    let class = class.downcast::<Type>().filter(|class| class.is_subclass(&DTYPE))?;
    Kind::ALL.into_iter().find(|kind| class_of(*kind).is(class))
}

/// Whether its dtypes differ in more than their byte order.
fn is_parametric(kind: Kind) -> bool {
    !kind.is_number() && kind != Kind::Object
}

/// Calls a class other than `np.dtype` and `StringDType`.
pub(super) fn instantiate(vm: &mut Vm, class: &Ref<Type>, args: Args<'_>) -> PyResult<DType> {
    let name = class.message_name();
    match (kind_of_class(class.as_value()), args.values()) {
        (None, _) => Err(type_error!("cannot create '{name}' instances")),
        (Some(kind @ (Kind::Bytes | Kind::Unicode)), [width]) if !args.has_keywords() => match vm.to_i64(width)? {
            width @ ..0 => Err(value_error!("Strings cannot have a negative size but a size of {width} was given")),
            width if width as u64 > (MAX_SIZE / kind.alignment()) as u64 => {
                Err(type_error!("Strings too large to store inside array."))
            }
            width => DType::text_of(kind, width as usize),
        },
        (Some(Kind::Bytes | Kind::Unicode), _) => {
            Err(type_error!("function takes exactly 1 positional argument ({} given)", args.positional().len()))
        }
        (Some(kind), _) if is_parametric(kind) => Err(type_error!(
            "Preliminary-API: Flexible/Parametric legacy DType '<class '{name}'>' can only be instantiated using \
             `np.dtype(...)`"
        )),
        (Some(kind), []) => Ok(kind.into()),
        _ => Err(type_error!("currently only the no-argument instantiation is supported; use `np.dtype` instead.")),
    }
}

class!(pub DTYPE_META(TYPE): Type = ClassDef::new("numpy._DTypeMeta").hidden());

#[members(DTYPE_META)]
impl MetaMembers {
    fn __new__(_cls: &Ref<Type>, _args: Args<'_>) -> PyResult<()> {
        Err(type_error!("cannot create 'numpy._DTypeMeta' instances"))
    }

    #[getter]
    #[name("type")]
    fn scalar_type(this: &Ref<Type>) -> Option<Value> {
        kind_of_class(this.as_value()).map(|kind| crate::scalar::class_of(kind).into())
    }

    #[getter]
    fn _abstract(this: &Ref<Type>) -> bool {
        kind_of_class(this.as_value()).is_none()
    }

    #[getter]
    fn _legacy(this: &Ref<Type>) -> bool {
        kind_of_class(this.as_value()).is_some_and(|kind| kind != Kind::String)
    }

    #[getter]
    fn _parametric(this: &Ref<Type>) -> bool {
        kind_of_class(this.as_value()).is_some_and(is_parametric)
    }

    #[getter]
    fn _is_numeric(this: &Ref<Type>) -> bool {
        kind_of_class(this.as_value()).is_some_and(Kind::is_number)
    }
}
