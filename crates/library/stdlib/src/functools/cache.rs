//! `lru_cache` and `cache`

use std::cell::Cell;

use montane_vm::prelude::mapping::quick_hash_of_items;
use montane_vm::prelude::sequence::from_end;
use montane_vm::prelude::*;

use super::partial::bind;
use super::{FUNCTOOLS, update_wrapper};
use crate::collections::named_tuple;

const DEFAULT_SIZE: usize = 128;

#[derive(Clone, Copy, State)]
struct Parameters {
    max_size: Option<usize>,
    typed: bool,
}

#[derive(State)]
struct Cached {
    function: Value,
    parameters: Parameters,
    /// From the least recently used on.
    results: Ref<Dict>,
    hits: Cell<u64>,
    misses: Cell<u64>,
    /// What `cache_info` makes, if not `CacheInfo`.
    info_class: Option<Value>,
}

class!(CACHED: Cached = ClassDef::new("functools._lru_cache_wrapper").dict().weak());
class!(DECORATOR: Parameters = ClassDef::new("functools._lru_cache_decorator").hidden());

#[inline(always)]
fn is_own_key(argument: &Value) -> bool {
    argument.as_small_int().is_some() || argument.exact::<Str>().is_some() || argument.exact::<Int>().is_some()
}

impl Cached {
    /// Where the result for these positional arguments is, if that can be told without making their key.
    #[inline(always)]
    fn quick_position(&self, args: &[Value]) -> Option<usize> {
        let table = self.results.table();
        match args {
            [only] if is_own_key(only) => table.quick_find(only, quick_hash(only)?)?,
            _ => table.find_where(quick_hash_of_items(args)?, |key| {
                let key = key.exact::<Tuple>().filter(|key| key.len() == args.len())?;
                key.iter().zip(args).all(|(a, b)| quick_eq(a, b) == Some(true)).then_some(true)
            })?,
        }
    }

    #[inline(always)]
    fn hit(&self, position: usize) -> Step {
        self.hits.update(|hits| hits.wrapping_add(1));
        let mut table = self.results.table_mut();
        let result = table.value_at(position).cloned();
        if self.parameters.max_size.is_some() {
            table.move_to_end(position)?;
        }
        Ok(Flow::ready(result))
    }
}

impl Parameters {
    fn new(vm: &mut Vm, max_size: Option<&Value>, typed: bool) -> PyResult<Self> {
        Ok(Self { max_size: max_size.map(|size| vm.to_i64(size)).transpose()?.map(|size| from_end(size, 0)), typed })
    }

    fn wrap(self, vm: &mut Vm, function: &Value, info_class: Option<Value>) -> PyResult<Value> {
        if !vm.is_callable(function) {
            return Err(type_error!("the first argument must be callable"));
        }
        let (function, (hits, misses)) = (function.clone(), Default::default());
        Ok(Ref::new(Cached { function, parameters: self, results: Dict::empty(), hits, misses, info_class }).into())
    }

    fn decorate(self, vm: &mut Vm, function: &Value) -> PyResult<Value> {
        let wrapper = self.wrap(vm, function, None)?;
        update_wrapper(vm, &wrapper, function, None, None).map(|()| wrapper)
    }

    #[inline]
    fn key(self, args: Args<'_>) -> PyResult<Value> {
        match args.values() {
            _ if self.typed || args.has_keywords() => self.long_key(args),
            [only] if is_own_key(only) => Ok(only.clone()),
            all => Tuple::from_slice(all).map(Value::from),
        }
    }

    fn long_key(self, args: Args<'_>) -> PyResult<Value> {
        let mut parts = HeapVec::new();
        parts.add_all(args.values())?;
        if args.has_keywords() {
            // A mark that no call would pass by chance.
            parts.add((&DECORATOR).into())?;
            parts.add_all(Ref::as_values(args.keyword_names()))?;
        }
        args.values().iter().filter(|_| self.typed).try_for_each(|value| parts.add(value.class().into()))?;
        Tuple::from_items(parts).map(Value::from)
    }
}

#[derive(State)]
struct Remember {
    cached: Ref<Cached>,
    key: Value,
    hash: i64,
}

resumable!(Remember, "functools.remember");

impl Sequel for Remember {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let (result, results, max_size) = (outcome?.value(), &self.cached.results, self.cached.parameters.max_size);
        // The call itself may have added the key.
        let position = results.find(vm, &self.key, self.hash)?;
        let mut table = results.table_mut();
        if position.is_none() && max_size.is_some_and(|size| table.len() >= size) {
            table.pop_first();
        }
        if position.is_none() || max_size.is_none() {
            table.put(position, &self.key, self.hash, result.clone())?;
        }
        Ok(Flow::ready(result))
    }
}

#[members(CACHED)]
impl CachedMethods {
    fn __new__(
        vm: &mut Vm,
        _cls: &Ref<Type>,
        #[named] user_function: &Value,
        #[named] maxsize: &Value,
        #[named] typed: bool,
        #[named] cache_info_type: Value,
    ) -> PyResult<Value> {
        if !maxsize.is_none() && !vm.has_index(maxsize) {
            return Err(type_error!("maxsize should be integer or None"));
        }
        Parameters::new(vm, Some(maxsize).filter(|size| !size.is_none()), typed)?.wrap(
            vm,
            user_function,
            Some(cache_info_type),
        )
    }

    fn __call__(vm: &mut Vm, this: &Ref<Cached>, args: Args<'_>) -> Step {
        if this.parameters.max_size == Some(0) {
            this.misses.update(|misses| misses.wrapping_add(1));
            return vm.start_call_with(&this.function, args);
        }
        if !this.parameters.typed
            && !args.has_keywords()
            && let Some(position) = this.quick_position(args.values())
        {
            return this.hit(position);
        }
        let key = this.parameters.key(args)?;
        let hash = vm.hash(&key)?;
        let Some(position) = this.results.find(vm, &key, hash)? else {
            this.misses.update(|misses| misses.wrapping_add(1));
            let step = vm.start_call_with(&this.function, args);
            return vm.then(step, Remember { cached: this.clone(), key, hash });
        };
        this.hit(position)
    }

    fn __get__(this: Value, instance: Option<Value>, _owner: Option<&Value>) -> Value {
        bind(this, instance)
    }

    /// The hits, the misses, the greatest size and the current size.
    fn cache_info(vm: &mut Vm, this: &Ref<Cached>) -> Step {
        let class =
            this.info_class.clone().map_or_else(|| FUNCTOOLS.resolve(vm, s!("_CacheInfo")).map(Value::from), Ok)?;
        let info = tuple![this.hits.get(), this.misses.get(), this.parameters.max_size, this.results.len()];
        vm.start_call(&class, &info)
    }

    /// Forget the results and the statistics.
    fn cache_clear(this: &Ref<Cached>) {
        this.results.table_mut().clear();
        this.hits.set(0);
        this.misses.set(0);
    }

    /// The arguments that `lru_cache` was given.
    fn cache_parameters(this: &Ref<Cached>) -> PyResult<Ref<Dict>> {
        let parameters = Dict::empty();
        parameters.set_name(s!("maxsize"), this.parameters.max_size)?;
        parameters.set_name(s!("typed"), this.parameters.typed).map(|()| parameters)
    }

    fn __reduce__(vm: &mut Vm, this: &Value) -> Step {
        vm.start_get_attr(this, s!("__qualname__"))
    }

    fn __copy__(this: Value) -> Value {
        this
    }

    fn __deepcopy__(this: Value, _memo: &Value) -> Value {
        this
    }
}

#[members(DECORATOR)]
impl DecoratorMethods {
    fn __call__(vm: &mut Vm, this: &Ref<Parameters>, #[named] user_function: &Value) -> PyResult<Value> {
        this.decorate(vm, user_function)
    }
}

#[members(FUNCTOOLS)]
impl Decorators {
    #[constant]
    fn _CacheInfo(vm: &mut Vm) -> PyResult<Ref<Type>> {
        let fields = tuple!["hits", "misses", "maxsize", "currsize"];
        named_tuple::new_class(vm, s!("CacheInfo"), &fields, None, Some("functools".into()))
    }

    /// A decorator that remembers the results of the latest calls, or with `maxsize=None` of all.
    fn lru_cache(vm: &mut Vm, #[named] maxsize: Given<&Value>, #[named] typed: Given<&Value>) -> PyResult<Value> {
        let is_typed = typed.0.map_or(Ok(false), |typed| vm.truth(typed))?;
        let default = Parameters { max_size: Some(DEFAULT_SIZE), typed: is_typed };
        let parameters = match maxsize.0 {
            None => default,
            Some(size) if size.is_none() || size.is_int() => {
                Parameters::new(vm, Some(size).filter(|it| it.is_int()), is_typed)?
            }
            Some(function) if vm.is_callable(function) && typed.0.is_none_or(|typed| typed.as_bool().is_some()) => {
                return default.decorate(vm, function);
            }
            Some(_) => return Err(type_error!("Expected first argument to be an integer, a callable, or None")),
        };
        Ok(Ref::new(parameters).into())
    }

    /// A decorator that remembers the result of every call.
    fn cache(vm: &mut Vm, user_function: &Value) -> PyResult<Value> {
        Parameters { max_size: None, typed: false }.decorate(vm, user_function)
    }
}
