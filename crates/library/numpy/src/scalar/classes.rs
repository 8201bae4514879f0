//! The hierarchy of scalar classes.

use super::number::Number;
use super::time::Time;
use super::void::Void;
use crate::prelude::*;

const fn def(name: &'static str) -> ClassDef {
    ClassDef::new(name).subclassable()
}

class!(pub GENERIC(OBJECT): Object = def("numpy.generic").keyed());
class!(pub NUMBER(GENERIC): Object = def("numpy.number"));
class!(pub INTEGER(NUMBER): Object = def("numpy.integer"));
class!(pub SIGNED_INTEGER(INTEGER): Object = def("numpy.signedinteger"));
class!(pub UNSIGNED_INTEGER(INTEGER): Object = def("numpy.unsignedinteger"));
class!(pub INEXACT(NUMBER): Object = def("numpy.inexact"));
class!(pub FLOATING(INEXACT): Object = def("numpy.floating"));
class!(pub COMPLEX_FLOATING(INEXACT): Object = def("numpy.complexfloating"));
class!(pub FLEXIBLE(GENERIC): Object = def("numpy.flexible"));
class!(pub CHARACTER(FLEXIBLE): Object = def("numpy.character"));

class!(pub BOOL_(GENERIC): Number = def("numpy.bool"));
class!(pub INT8(SIGNED_INTEGER): Number = def("numpy.int8"));
class!(pub INT16(SIGNED_INTEGER): Number = def("numpy.int16"));
class!(pub INT32(SIGNED_INTEGER): Number = def("numpy.int32"));
class!(pub INT64(SIGNED_INTEGER): new Number = def("numpy.int64"));
class!(pub LONG_LONG(SIGNED_INTEGER): Number = def("numpy.longlong"));
class!(pub UINT8(UNSIGNED_INTEGER): Number = def("numpy.uint8"));
class!(pub UINT16(UNSIGNED_INTEGER): Number = def("numpy.uint16"));
class!(pub UINT32(UNSIGNED_INTEGER): Number = def("numpy.uint32"));
class!(pub UINT64(UNSIGNED_INTEGER): Number = def("numpy.uint64"));
class!(pub ULONG_LONG(UNSIGNED_INTEGER): Number = def("numpy.ulonglong"));
class!(pub FLOAT16(FLOATING): Number = def("numpy.float16"));
class!(pub FLOAT32(FLOATING): Number = def("numpy.float32"));
class!(pub FLOAT64(FLOATING): Float = def("numpy.float64").second_base(&FLOAT).matches_self());
class!(pub LONG_DOUBLE(FLOATING): Number = def("numpy.longdouble"));
class!(pub COMPLEX64(COMPLEX_FLOATING): Number = def("numpy.complex64"));
class!(pub COMPLEX128(COMPLEX_FLOATING): Complex = def("numpy.complex128").second_base(&COMPLEX));
class!(pub CLONG_DOUBLE(COMPLEX_FLOATING): Number = def("numpy.clongdouble"));
class!(pub OBJECT_(GENERIC): Object = def("numpy.object_"));
class!(pub BYTES_(BYTES): Bytes = def("numpy.bytes_").second_base(&CHARACTER).matches_self());
class!(pub STR_(STR): Str = def("numpy.str_").second_base(&CHARACTER).matches_self());
class!(pub VOID(FLEXIBLE): new Void = def("numpy.void"));
class!(pub DATETIME64(GENERIC): new Time = def("numpy.datetime64"));
class!(pub TIMEDELTA64(SIGNED_INTEGER): Time = def("numpy.timedelta64"));

macro_rules! concrete {
    ($($kind:ident $class:ident),*) => {
        /// The scalar class of a kind: `np.float64`, `np.str_`, `np.object_`; `str` for `StringDType`.
        #[inline]
        pub fn class_of(kind: Kind) -> &'static Ref<Type> {
            match kind {
                $(Kind::$kind => &$class,)*
                Kind::String => &STR,
            }
        }

        /// The kind of the concrete scalar class that `class` is, or derives from.
        pub fn kind_of_class(class: &Ref<Type>) -> Option<Kind> {
            const KINDS: &[Kind] = &[$(Kind::$kind),*];
            let find = |class: &Ref<Type>| KINDS.iter().copied().find(|&kind| class_of(kind).is(class));
            if class.heap().is_some() { class.mro().iter().find_map(find) } else { find(class) }
        }
    };
}

concrete!(
    Float64 FLOAT64, Int64 INT64, Bool BOOL_, Float32 FLOAT32, Int32 INT32, UInt8 UINT8, Int8 INT8, Int16 INT16,
    UInt16 UINT16, UInt32 UINT32, UInt64 UINT64, LongLong LONG_LONG, ULongLong ULONG_LONG, Float16 FLOAT16,
    LongDouble LONG_DOUBLE, Complex64 COMPLEX64, Complex128 COMPLEX128, CLongDouble CLONG_DOUBLE, Object OBJECT_,
    Bytes BYTES_, Unicode STR_, Void VOID, Datetime DATETIME64, Timedelta TIMEDELTA64
);

macro_rules! export {
    ($($name:ident $class:ident),*) => {
        #[members(CORE)]
        impl AbstractClasses {$(
            #[constant]
            fn $name() -> Value {
                $class.to_value()
            }
        )*}
    };
}

export!(
    generic GENERIC, number NUMBER, integer INTEGER, signedinteger SIGNED_INTEGER, unsignedinteger UNSIGNED_INTEGER,
    inexact INEXACT, floating FLOATING, complexfloating COMPLEX_FLOATING, flexible FLEXIBLE, character CHARACTER
);

/// `cls[item]`, which takes from one to `most` arguments.
fn alias(cls: &Ref<Type>, item: &Value, most: usize) -> PyResult<Value> {
    match objects::arguments_of(item).len() {
        0 => Err(type_error!("Too few arguments for {}", cls.message_name())),
        count if count > most => Err(type_error!("Too many arguments for {}", cls.message_name())),
        _ => Ok(objects::GenericAlias::of(cls.to_value(), item)),
    }
}

#[members(NUMBER)]
impl NumberAlias {
    fn __class_getitem__(cls: &Ref<Type>, item: &Value) -> PyResult<Value> {
        if kind_of_class(cls).is_some_and(|kind| kind != Kind::Timedelta) {
            return Err(type_error!("There are no type variables left in {}", cls.message_name()));
        }
        alias(cls, item, if cls.is(&COMPLEX_FLOATING) { 2 } else { 1 })
    }
}

class_getitem!(BOOL_, BoolAlias);
class_getitem!(DATETIME64, DatetimeAlias);

#[members(OBJECT_)]
impl ObjectAlias {
    fn __class_getitem__(cls: &Ref<Type>, _item: &Value) -> Value {
        cls.to_value()
    }
}
