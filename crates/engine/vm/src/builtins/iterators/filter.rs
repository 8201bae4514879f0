//! `filter`

use crate::builtins::int::BOOL;
use crate::prelude::*;

/// Also the payload of `itertools.filterfalse`.
#[derive(State)]
pub struct Filter {
    predicate: Option<Value>,
    iterator: Value,
}

impl Filter {
    /// A filter over `iterator`. If `function` is `None`, the truth of each item decides.
    pub fn new(function: Value, iterator: Value) -> Self {
        Self { predicate: Some(function).filter(|it| !it.is_none()), iterator }
    }
}

class!(FILTER: Filter = ClassDef::new("filter").doc("The items of an iterable for which a function is true.").subclassable());
crate::iterator_with_function!(FILTER, FilterConstructor, Filter::new);

#[derive(State)]
struct FilterNext {
    filter: Ref<Filter>,
    wanted: bool,
    candidate: Option<Value>,
}

resumable!(FilterNext, "filter.next");

impl Routine for FilterNext {
    type Output = Option<Value>;

    #[inline(always)]
    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let predicate = self.filter.predicate.as_ref().filter(|predicate| !predicate.is(BOOL.as_value()));
        while let Some((item, verdict)) = cx.next_with(vm, &self.filter.iterator, predicate, &mut self.candidate)? {
            if vm.truth(&verdict)? == self.wanted {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
}

/// The next item whose verdict is the one wanted.
#[inline]
pub fn start_filter(vm: &mut Vm, filter: &Ref<Filter>, wanted: bool) -> Step {
    vm.run(FilterNext { filter: filter.clone(), wanted, candidate: None })
}

#[members(FILTER)]
impl FilterMethods {
    fn __next__(vm: &mut Vm, this: &Ref<Filter>) -> Step {
        start_filter(vm, this, true)
    }

    fn __reduce__(this: &Ref<Filter>) -> Ref<Tuple> {
        tuple![this.as_value().class(), (this.predicate.clone(), &this.iterator)]
    }
}
