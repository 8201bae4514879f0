//! Functions of many numbers.

use montane_num::summation::{DotProduct, ExactSum, norm};
use montane_vm::prelude::*;

use super::MATH;

#[derive(State)]
struct Sum {
    iterator: Value,
    #[state(serde)]
    sum: ExactSum,
}

resumable!(Sum, "math.fsum");

impl Routine for Sum {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        cx.each(vm, &self.iterator, |vm, term| Ok(self.sum.add(vm.to_f64(&term)?)?))?;
        Ok(self.sum.total().map_err(PyErr::from)?.into())
    }
}

#[derive(State)]
struct Product {
    iterator: Value,
    product: Value,
    factor: Option<Value>,
}

resumable!(Product, "math.prod");

impl Routine for Product {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        loop {
            if self.factor.is_none() {
                self.factor = cx.next(vm, &self.iterator)?;
            }
            let Some(factor) = &self.factor else { return Ok(self.product.clone()) };
            self.product = cx.wait(vm, |vm| vm.start_binary(BinaryOp::Mul, &self.product, factor))?;
            self.factor = None;
        }
    }
}

/// Two operands of which at least one is a float, and the other a float or an int that converts.
fn float_pair(vm: &mut Vm, a: &Value, b: &Value) -> Option<(f64, f64)> {
    let plain = |value: &Value| value.has_class(&FLOAT) || value.as_small_int().is_some() || value.as_bool().is_some();
    if plain(a) && plain(b) && !(a.is_int() && b.is_int()) { vm.to_f64(a).ok().zip(vm.to_f64(b).ok()) } else { None }
}

#[members(MATH)]
impl Sums {
    /// Return an accurate floating-point sum of the values in the iterable.
    fn fsum(vm: &mut Vm, seq: &Value) -> Step {
        let iterator = vm.iter(seq)?;
        vm.run(Sum { iterator, sum: ExactSum::default() })
    }

    /// Return the product of all the elements in the iterable.
    fn prod(
        vm: &mut Vm,
        iterable: &Value,
        #[keyword]
        #[default(Value::int(1))]
        start: Value,
    ) -> Step {
        let iterator = vm.iter(iterable)?;
        vm.run(Product { iterator, product: start, factor: None })
    }

    /// Return the sum of products of values from two iterables of the same length.
    fn sumprod(vm: &mut Vm, p: Items, q: Items) -> PyResult<Value> {
        if p.0.len() != q.0.len() {
            return Err(value_error!("Inputs are not the same length"));
        }
        vm.charge(p.0.len())?;
        let mut pairs = p.0.iter().zip(q.0.iter()).peekable();
        let mut total = Value::int(0);
        let add_product = |vm: &mut Vm, total: Value, (a, b)| {
            let product = vm.binary(BinaryOp::Mul, a, b)?;
            vm.binary(BinaryOp::Add, &total, &product)
        };
        // As in CPython, only the first run of floats, which may follow ints, gets extra precision.
        while let Some(pair) = pairs.next_if(|(a, b)| a.as_small_int().and(b.as_small_int()).is_some()) {
            total = add_product(vm, total, pair)?;
        }
        let mut floats = None::<DotProduct>;
        while let Some(sum) = pairs
            .peek()
            .and_then(|(a, b)| float_pair(vm, a, b))
            .and_then(|(a, b)| floats.unwrap_or_default().plus(a, b))
        {
            floats = Some(sum);
            pairs.next();
        }
        if let Some(floats) = floats {
            total = vm.binary(BinaryOp::Add, &total, &floats.total().into())?;
        }
        pairs.try_fold(total, |total, pair| add_product(vm, total, pair))
    }

    /// Return the Euclidean distance from the origin to a point.
    fn hypot(vm: &mut Vm, #[rest] coordinates: &[Value]) -> PyResult<f64> {
        if let [x, y] = coordinates {
            return Ok(norm(&[vm.to_f64(x)?, vm.to_f64(y)?]));
        }
        vm.charge(coordinates.len())?;
        Ok(norm(&coordinates.iter().map(|x| vm.to_f64(x)).collect::<PyResult<Vec<_>>>()?))
    }

    /// Return the Euclidean distance between two points.
    fn dist(vm: &mut Vm, p: Items, q: Items) -> PyResult<f64> {
        if p.0.len() != q.0.len() {
            return Err(value_error!("both points must have the same number of dimensions"));
        }
        vm.charge(p.0.len())?;
        let differences = p.0.iter().zip(q.0.iter()).map(|(a, b)| Ok(vm.to_f64(a)? - vm.to_f64(b)?));
        Ok(norm(&differences.collect::<PyResult<Vec<_>>>()?))
    }
}
