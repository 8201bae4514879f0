//! The classes of `None`, `...` and `NotImplemented`.

use super::BUILTINS;
use super::object::{OBJECT, Object};
use crate::prelude::*;

class!(
    /// The class `NoneType`.
    pub NONE_TYPE(OBJECT): Object = ClassDef::new("NoneType").hidden()
);
class!(
    /// The class `ellipsis`.
    pub ELLIPSIS_TYPE(OBJECT): Object = ClassDef::new("ellipsis").hidden()
);
class!(
    /// The class `NotImplementedType`.
    pub NOT_IMPLEMENTED_TYPE(OBJECT): Object = ClassDef::new("NotImplementedType").hidden()
);

#[members(NONE_TYPE)]
impl NoneMethods {
    fn __new__(_cls: &Value) {}

    fn __repr__(_this: &Value) -> &'static str {
        "None"
    }

    fn __bool__(_this: &Value) -> bool {
        false
    }
}

#[members(ELLIPSIS_TYPE)]
impl EllipsisMethods {
    fn __new__(_cls: &Value) -> Value {
        Value::ellipsis()
    }

    #[alias("__reduce__")]
    fn __repr__(_this: &Value) -> &'static str {
        "Ellipsis"
    }
}

#[members(NOT_IMPLEMENTED_TYPE)]
impl NotImplementedMethods {
    fn __new__(_cls: &Value) -> Value {
        Value::not_implemented()
    }

    #[alias("__reduce__")]
    fn __repr__(_this: &Value) -> &'static str {
        "NotImplemented"
    }

    fn __bool__(_this: &Value) -> PyResult<bool> {
        Err(type_error!("NotImplemented should not be used in a boolean context"))
    }
}

#[members(BUILTINS)]
impl Singletons {
    #[constant]
    fn Ellipsis() -> Value {
        Value::ellipsis()
    }

    #[constant]
    fn NotImplemented() -> Value {
        Value::not_implemented()
    }

    #[constant]
    fn None() {}

    #[constant]
    fn True() -> bool {
        true
    }

    #[constant]
    fn False() -> bool {
        false
    }
}
