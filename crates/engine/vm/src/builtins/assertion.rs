//! Failed assertions. The program sees CPython's message, and the host sees the operands too.

use super::INTRINSICS;
use crate::prelude::*;

/// The member of an `AssertionError` that holds the operator and operands.
const OPERANDS: usize = 0;

#[members(INTRINSICS)]
impl Assertions {
    fn assert_failed(
        vm: &mut Vm,
        operator: &Value,
        left: &Value,
        right: &Value,
        #[rest] message: &[Value],
    ) -> PyResult<()> {
        let error = PyErr::with_args(&exc::ASSERTION_ERROR, Tuple::from_slice(message)?);
        let says_nothing = operator.is_none() && left.as_bool().is_some();
        if says_nothing || vm.config().assert_repr_limit.is_none() {
            return Err(error);
        }
        Err(error.with_member(OPERANDS, (operator, left, right)))
    }
}

/// The `message` of an exception, followed by the operands if an `assert` raised it.
pub fn annotated_message(vm: &mut Vm, exception: &Value, message: String) -> String {
    let operands = exception.has_class(&exc::ASSERTION_ERROR).then(|| exception.member(OPERANDS)).flatten();
    let Some([operator, left, right]) = operands.as_ref().and_then(Value::exact::<Tuple>).map(|it| &it[..]) else {
        return message;
    };
    let mut test = format!("assert {}", shown(vm, left));
    if let Some(operator) = operator.downcast::<Str>() {
        test += &format!(" {operator} {}", shown(vm, right));
    }
    if message.is_empty() { test } else { format!("{message}\n{test}") }
}

fn shown(vm: &mut Vm, operand: &Value) -> String {
    let limit = vm.config().assert_repr_limit.unwrap_or(0) as usize;
    match vm.repr(operand) {
        Ok(text) if text.len() > limit => format!("{}…", text.slice(0..limit)),
        Ok(text) => text.to_string(),
        Err(_) => format!("<{}>", operand.type_name()),
    }
}
