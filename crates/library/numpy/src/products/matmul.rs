//! The products that are generalised ufuncs.

use montane_arrays::ops::Faults;

use super::{conjugated, stacks};
use crate::prelude::*;
use crate::ufunc::{Definition, Loops};

const CODES: &str = "?bBhHiIlLqQefdgFDGO";

crate::ufuncs! {
    CORE, Products;
    MATMUL matmul = Definition::new(2, 1).signature("(n?,k),(k,m?)->(n?,m?)").loops(&[Loops::whole(CODES, "TT->T", matmul)]);
    VECDOT vecdot = Definition::new(2, 1).signature("(n),(n)->()").loops(&[Loops::whole(CODES, "TT->T", vecdot)]);
    MATVEC matvec = Definition::new(2, 1).signature("(m,n),(n)->(m)").loops(&[Loops::whole(CODES, "TT->T", matvec)]);
    VECMAT vecmat = Definition::new(2, 1).signature("(n),(n,m)->(m)").loops(&[Loops::whole(CODES, "TT->T", vecmat)]);
}

/// The commonest call of `matmul`, without the machinery of ufuncs: plain vectors or matrices of one type, which fit.
#[inline]
pub fn direct_matmul(vm: &mut Vm, definition: &Definition, args: &[Value]) -> PyResult<Option<Value>> {
    let ([a, b], true) = (args, std::ptr::eq(definition, &MATMUL)) else { return Ok(None) };
    if let Some(sum) = stacks::multiply_vectors(vm, a, b)? {
        return Ok(Some(sum));
    }
    let is_plain =
        |it: &Array| matches!(it.ndim(), 1 | 2) && it.kind().is_number() && it.dtype().descriptor().is_none();
    let plain = |value: &Value| value.exact::<NdArray>().map(|it| it.get()).filter(is_plain);
    match plain(a).zip(plain(b)) {
        Some((a, b)) if a.kind() == b.kind() && a.shape().last() == b.shape().first() => {
            let result = super::dot::contracted(vm, &a, &b)?;
            let faults = stacks::faults(vm, &a, &b, &result)?;
            crate::ufunc::report(vm, faults, "matmul")?;
            result.or_scalar(vm).map(Some)
        }
        _ => Ok(None),
    }
}

fn product(vm: &mut Vm, a: &Array, b: &Array, out: &Array) -> PyResult<Faults> {
    stacks::multiply(vm, a, b, out)?;
    stacks::faults(vm, a, b, out)
}

fn as_conjugate_rows(vm: &mut Vm, vectors: &Array) -> PyResult<Array> {
    conjugated(vm, vectors.clone())?.with_new_axis(vectors.ndim() - 1)
}

fn as_columns(vectors: &Array) -> PyResult<Array> {
    vectors.clone().with_new_axis(vectors.ndim())
}

fn matmul(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    product(vm, &inputs[0], &inputs[1], &outputs[0])
}

fn vecdot(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    let rows = as_conjugate_rows(vm, &inputs[0])?;
    product(vm, &rows, &as_columns(&inputs[1])?, &outputs[0])
}

fn matvec(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    product(vm, &inputs[0], &as_columns(&inputs[1])?, &outputs[0])
}

fn vecmat(vm: &mut Vm, inputs: &[Array], outputs: &[Array]) -> PyResult<Faults> {
    let rows = as_conjugate_rows(vm, &inputs[0])?;
    product(vm, &rows, &inputs[1], &outputs[0])
}
