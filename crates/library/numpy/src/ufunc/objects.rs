//! The loops for Python objects.

use smallvec::SmallVec;

use super::elementwise::Arrays;
use super::{Body, Callee, Plan};
use crate::prelude::*;

/// What a loop for objects gives for one item of each input.
pub(super) fn apply(vm: &mut Vm, callee: Callee<'_>, body: Body, args: &[Value]) -> PyResult<Value> {
    vm.charge(2)?;
    match (body, callee.vectorized()) {
        (Body::Objects(function), _) => function(vm, args),
        (_, Some(vectorized)) => vm.call(&vectorized.function, args),
        _ => method(vm, callee.definition.name, args),
    }
}

fn method(vm: &mut Vm, name: &str, args: &[Value]) -> PyResult<Value> {
    let found = vm.str(&name.into()).and_then(|name| vm.get_attr(&args[0], &name));
    match found {
        Ok(method) if args.len() > 1 || vm.is_callable(&method) => vm.call(&method, &args[1..]),
        Err(error) if args.len() > 1 || vm.is_aborting() => Err(error),
        found => {
            let class = args[0].type_name();
            let error = type_error!(
                "loop of ufunc does not support argument 0 of type {class} which has no callable {name} method"
            );
            Err(match found {
                Err(cause) => error.caused_by(cause),
                Ok(_) => error,
            })
        }
    }
}

/// Adds one result to each of `outputs`. Several come as a tuple.
pub(super) fn distribute(result: Value, outputs: &mut [HeapVec<Value>]) -> PyResult<()> {
    if let [only] = outputs {
        return only.add(result);
    }
    let parts = result.downcast::<Tuple>().filter(|parts| parts.len() == outputs.len());
    outputs
        .iter_mut()
        .enumerate()
        .try_for_each(|(index, output)| output.add(parts.map(|parts| parts[index].clone()).into()))
}

/// The results for inputs that are objects, and have `shape`.
pub(super) fn map(vm: &mut Vm, callee: Callee<'_>, plan: &Plan, inputs: &[Array], shape: &[usize]) -> PyResult<Arrays> {
    let dtypes = &plan.dtypes[inputs.len()..];
    let mut cursors: SmallVec<[Cursor; 2]> = inputs.iter().map(Array::cursor).collect();
    let mut outputs: Vec<HeapVec<Value>> = dtypes.iter().map(|_| HeapVec::new()).collect();
    let mut args = SmallVec::<[Value; 3]>::new();
    for _ in 0..shape.iter().product() {
        args.clear();
        for (input, cursor) in inputs.iter().zip(&mut cursors) {
            args.push(input.object_at(cursor.next().unwrap_or_default())?);
        }
        distribute(apply(vm, callee, plan.body, &args)?, &mut outputs)?;
    }
    let finish = |(objects, dtype)| Array::from_objects(objects).into_dtype(vm, dtype)?.reshaped(vm, shape);
    outputs.into_iter().zip(dtypes).map(finish).collect()
}

pub(super) fn unary(vm: &mut Vm, op: UnaryOp, args: &[Value]) -> PyResult<Value> {
    let step = vm.start_unary(op, &args[0]);
    vm.finish(step)
}

pub(super) fn compare(vm: &mut Vm, op: CompareOp, args: &[Value]) -> PyResult<Value> {
    let step = vm.start_compare(op, &args[0], &args[1]);
    vm.finish(step)
}

pub(super) fn test(vm: &mut Vm, op: CompareOp, args: &[Value]) -> PyResult<Value> {
    let result = compare(vm, op, args)?;
    vm.truth(&result).map(Value::from)
}

pub(super) fn math(vm: &mut Vm, name: &Ref<Str>, args: &[Value]) -> PyResult<Value> {
    let function = vm.import_attr("math", name)?;
    vm.call(&function, args)
}

pub(super) fn abs(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    let result = vm.call_special(&args[0], s!("__abs__"), &[])?;
    result.ok_or_else(|| type_error!("bad operand type for abs(): '{}'", args[0].type_name()))
}

pub(super) fn sign(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    for (op, sign) in [(CompareOp::Lt, -1), (CompareOp::Gt, 1), (CompareOp::Eq, 0)] {
        if vm.compare(op, &args[0], &Value::int(0))? {
            return Ok(Value::int(sign));
        }
    }
    Err(type_error!("unorderable types for comparison"))
}

pub(super) fn real(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    Ok(vm.find_attr(&args[0], s!("real"))?.unwrap_or_else(|| args[0].clone()))
}

pub(super) fn imaginary(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    Ok(vm.find_attr(&args[0], s!("imag"))?.unwrap_or(Value::int(0)))
}

pub(super) fn bit_count(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    method(vm, "bit_count", args)
}

pub(super) fn and(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    Ok(args[usize::from(vm.truth(&args[0])?)].clone())
}

pub(super) fn or(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    Ok(args[usize::from(!vm.truth(&args[0])?)].clone())
}

pub(super) fn maximum(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    Ok(args[usize::from(!vm.compare(CompareOp::Ge, &args[0], &args[1])?)].clone())
}

pub(super) fn minimum(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    Ok(args[usize::from(!vm.compare(CompareOp::Le, &args[0], &args[1])?)].clone())
}

pub(super) fn extremes(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    Ok(tuple![minimum(vm, args)?, maximum(vm, args)?].into())
}

pub(super) fn clip(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    let raised = maximum(vm, args)?;
    minimum(vm, &[raised, args[2].clone()])
}

pub(super) fn gcd(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    match math(vm, s!("gcd"), args) {
        Err(error) if error.is(&exc::TYPE_ERROR) => {
            let euclid = vm.import_attr("numpy._core._internal", s!("_gcd"))?;
            let divisor = vm.call(&euclid, args)?;
            abs(vm, &[divisor])
        }
        outcome => outcome,
    }
}

pub(super) fn lcm(vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
    let divisor = gcd(vm, args)?;
    let quotient = vm.binary(BinaryOp::FloorDiv, &args[0], &divisor)?;
    let product = vm.binary(BinaryOp::Mul, &quotient, &args[1])?;
    abs(vm, &[product])
}
