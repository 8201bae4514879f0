//! `filter`

use crate::builtins::sequence::refuse_keywords;
use crate::prelude::*;

/// Also the payload of `itertools.filterfalse`.
#[derive(State)]
pub struct Filter {
    pub predicate: Option<Value>,
    pub iterator: Value,
}

class!(FILTER: Filter = ClassDef::new("filter").doc("The items of an iterable for which a function is true.").subclassable());
crate::iterator!(FILTER, FilterItself);

#[derive(State)]
struct FilterNext {
    filter: Ref<Filter>,
    wanted: bool,
    candidate: Option<Value>,
}

resumable!(FilterNext, "filter.next");

impl Routine for FilterNext {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        loop {
            if self.candidate.is_none() {
                self.candidate = cx.next(vm, &self.filter.iterator)?;
            }
            let Some(item) = &self.candidate else { return Ok(None) };
            let verdict = match &self.filter.predicate {
                Some(predicate) => cx.call(vm, predicate, std::slice::from_ref(item))?,
                None => item.clone(),
            };
            let item = self.candidate.take();
            if vm.truth(&verdict)? == self.wanted {
                return Ok(item);
            }
        }
    }
}

/// The next item whose verdict is the one wanted.
#[inline]
pub fn start_filter(vm: &mut Vm, filter: &Ref<Filter>, wanted: bool) -> Step {
    vm.run(FilterNext { filter: filter.clone(), wanted, candidate: None })
}

#[members(FILTER)]
impl FilterMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        function: Value,
        iterable: &Value,
        #[kwargs] kwargs: Keywords<'_>,
    ) -> PyResult<Ref<Filter>> {
        refuse_keywords(cls, &FILTER, s!("__init__"), kwargs)?;
        Ref::with_class(
            cls,
            Filter { predicate: Some(function).filter(|it| !it.is_none()), iterator: vm.iter(iterable)? },
        )
    }

    fn __next__(vm: &mut Vm, this: &Ref<Filter>) -> Step {
        start_filter(vm, this, true)
    }

    fn __reduce__(this: &Ref<Filter>) -> Ref<Tuple> {
        tuple![this.as_value().class(), (this.predicate.clone(), &this.iterator)]
    }
}
