//! `np.frompyfunc`: a ufunc that calls a Python function, in which the program can pause.

use smallvec::SmallVec;

use super::class::Ufunc;
use super::elementwise::Destination;
use super::objects::distribute;
use super::{Body, Definition, Plan, Request};
use crate::prelude::*;

const MAX_OPERANDS: usize = 64;

/// Stands for all of them. Each knows its own name and counts.
pub(super) static VECTORIZED: Definition = Definition::new(0, 0).resolver(resolve);

fn resolve(_: &mut Vm, request: &Request<'_>) -> PyResult<Option<Plan>> {
    if request.fixed.iter().flatten().any(|&kind| kind != Kind::Object) {
        return Err(type_error!(
            "No loop matching the specified signature and casting was found for a vectorized ufunc"
        ));
    }
    Ok(Some(Plan::new(request.fixed.iter().map(|_| Kind::Object.into()), Body::Function)))
}

#[derive(State)]
#[state(name = "numpy.Vectorized")]
pub(super) struct Vectorized {
    pub function: Value,
    pub nin: usize,
    pub nout: usize,
    /// If it was given, even as `None`, a reduction may take the items in any order.
    pub identity: Option<Value>,
}

impl Vectorized {
    pub fn is_valid(&self) -> bool {
        self.nin.saturating_add(self.nout) <= MAX_OPERANDS
    }
}

#[derive(State)]
#[state(name = "numpy.Mapping", check = Self::is_valid)]
struct Mapping {
    function: Value,
    /// The items of each input, or its one item if it repeats that.
    inputs: Vec<HeapVec<Value>>,
    outputs: Vec<HeapVec<Value>>,
    done: usize,
    len: usize,
    destination: Destination,
}

resumable!(Mapping, "numpy.ufunc.mapping");

impl Mapping {
    fn is_valid(&self) -> bool {
        self.destination.is_valid()
    }
}

impl Routine for Mapping {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while self.done < self.len {
            let items = self.inputs.iter().filter_map(|items| items.get(self.done).or(items.first()).cloned());
            let result = cx.call(vm, &self.function, &items.collect::<SmallVec<[Value; 4]>>())?;
            distribute(result, &mut self.outputs)?;
            self.done += 1;
        }
        Ok(self.destination.deliver(vm, self.outputs.drain(..).map(Array::from_objects))?)
    }
}

/// The inputs are objects, and each has `len` of them.
pub(super) fn start(
    vm: &mut Vm,
    vectorized: &Vectorized,
    inputs: &[Array],
    len: usize,
    destination: Destination,
) -> Step {
    let items = |input: &Array| match input.strides().iter().all(|&stride| stride == 0) && len > 0 {
        true => input.at_offset(input.offset())?.objects(vm),
        false => input.objects(vm),
    };
    let inputs = inputs.iter().map(items).collect::<PyResult<_>>()?;
    let outputs = (0..vectorized.nout).map(|_| HeapVec::new()).collect();
    vm.run(Mapping { function: vectorized.function.clone(), inputs, outputs, done: 0, len, destination })
}

#[members(CORE)]
impl Functions {
    /// A ufunc that calls `func` on objects, with `nin` arguments and `nout` results.
    fn frompyfunc(
        vm: &mut Vm,
        func: Value,
        #[named] nin: i64,
        #[named] nout: i64,
        #[keyword] identity: Given<Value>,
    ) -> PyResult<Ref<Ufunc>> {
        if !vm.is_callable(&func) {
            return Err(type_error!("function must be callable"));
        }
        let name = vm.find_attr(&func, s!("__name__"))?.and_then(|name| name.into_ref::<Str>().ok());
        let name = vm.str(&format!("{} (vectorized)", name.as_ref().unwrap_or(s!("?"))).into())?;
        let count = |count: i64| usize::try_from(count).unwrap_or(usize::MAX);
        let vectorized = Vectorized { function: func, nin: count(nin), nout: count(nout), identity: identity.0 };
        if !vectorized.is_valid() {
            return Err(value_error!(
                "Cannot construct a ufunc with more than {MAX_OPERANDS} operands (requested number were: inputs = {nin} \
                 and outputs = {nout})"
            ));
        }
        Ok(Ufunc::calling(name, vectorized))
    }
}
