//! The iterators that arrange the items of pools: each steps a vector of indices in dictionary order.

use std::cell::{Cell, RefCell};

use montane_vm::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, State)]
enum Scheme {
    Product,
    Permutations,
    Combinations,
    WithReplacement,
}

#[derive(Clone, Copy, PartialEq, Eq, State)]
enum Progress {
    Fresh,
    Running,
    Ended,
}

#[derive(State)]
struct Arrangements {
    scheme: Scheme,
    /// Places take their pools from here in turn.
    pools: HeapVec<Ref<Tuple>>,
    places: usize,
    /// One for each place. For permutations, the unused indices follow in ascending order.
    indices: RefCell<HeapVec<usize>>,
    progress: Cell<Progress>,
}

iterator_class!(PRODUCT: Arrangements = "product", ProductItself, Arrangements::bulk);
class!(PERMUTATIONS(OBJECT): Arrangements = ClassDef::new("itertools.permutations").bulk(Arrangements::bulk).subclassable());
class!(COMBINATIONS(OBJECT): Arrangements = ClassDef::new("itertools.combinations").bulk(Arrangements::bulk).subclassable());
class!(WITH_REPLACEMENT(OBJECT): Arrangements = ClassDef::new("itertools.combinations_with_replacement").bulk(Arrangements::bulk).subclassable());
iterator!(PERMUTATIONS, PermutationsItself);
iterator!(COMBINATIONS, CombinationsItself);
iterator!(WITH_REPLACEMENT, WithReplacementItself);

impl Arrangements {
    fn new(
        vm: &mut Vm,
        class: &Ref<Type>,
        scheme: Scheme,
        pools: HeapVec<Ref<Tuple>>,
        places: usize,
    ) -> PyResult<Ref<Self>> {
        let (least, repeats) =
            (pools.iter().map(|pool| pool.len()).min(), matches!(scheme, Scheme::Product | Scheme::WithReplacement));
        let is_possible = least.is_none_or(|least| least >= if repeats { places.min(1) } else { places });
        let count = if scheme == Scheme::Permutations { least.unwrap_or(0) } else { places * usize::from(is_possible) };
        let mut indices = HeapVec::new();
        indices.grow(count)?;
        vm.charge_items(count)?;
        indices.extend((0..count).map(|index| if repeats { 0 } else { index }));
        let progress = Cell::new(if is_possible { Progress::Fresh } else { Progress::Ended });
        Ref::with_class(class, Self { scheme, pools, places, indices: RefCell::new(indices), progress })
    }

    fn of_one(vm: &mut Vm, class: &Ref<Type>, scheme: Scheme, pool: Items, places: i64) -> PyResult<Ref<Self>> {
        let places = places.try_into().map_err(|_| value_error!("r must be non-negative"))?;
        Self::new(vm, class, scheme, std::iter::once(Tuple::from_items(pool.0)?).collect(), places)
    }

    #[inline]
    fn pool(&self, place: usize) -> &[Value] {
        let pool = match &self.pools[..] {
            [only] => Some(only),
            pools => pools.get(place).or_else(|| pools.get(place.checked_rem(pools.len())?)),
        };
        pool.map_or(&[], |pool| pool)
    }

    /// Moves to the next arrangement, if there is one.
    #[inline]
    fn step(&self, indices: &mut [usize]) -> Option<()> {
        if self.scheme == Scheme::Permutations {
            return step_permutation(indices, self.places);
        }
        let (len, gap) = (indices.len(), usize::from(self.scheme == Scheme::Combinations));
        let limit = |place: usize| self.pool(place).len().saturating_sub(1 + gap * (len - 1 - place));
        let place = (0..len).rfind(|&place| indices[place] < limit(place))?;
        indices[place] += 1;
        for later in place + 1..len {
            indices[later] = if self.scheme == Scheme::Product { 0 } else { indices[later - 1] + gap };
        }
        Some(())
    }

    fn bulk(vm: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.downcast::<Self>() else { return Ok(()) };
        for _ in 0..limit {
            out.grow(1)?;
            let Some(arrangement) = this.next(vm)? else { break };
            out.push(arrangement.into());
        }
        Ok(())
    }

    #[inline(always)]
    fn next(&self, vm: &mut Vm) -> PyResult<Option<Ref<Tuple>>> {
        let mut indices = self.indices.borrow_mut();
        match self.progress.replace(Progress::Ended) {
            Progress::Fresh => {}
            Progress::Running if self.step(&mut indices).is_some() => {}
            _ => return Ok(None),
        }
        self.progress.set(Progress::Running);
        vm.charge_items(indices.len())?;
        let item = |place: usize, index: usize| self.pool(place).get(index).cloned().unwrap_or_default();
        match indices[..self.places.min(indices.len())] {
            [first, second] => Ok(Some(tuple![item(0, first), item(1, second)])),
            ref chosen => Tuple::from_fn(chosen.len(), |place| item(place, chosen[place])).map(Some),
        }
    }
}

/// With the unused indices in descending order, the next permutation of all is the next one of the first few.
fn step_permutation(indices: &mut [usize], places: usize) -> Option<()> {
    // Mostly the last place just takes the next of the unused indices, which leaves them in order.
    let (chosen, unused) = indices.split_at_mut_checked(places)?;
    let (last, earlier) = chosen.split_last_mut()?;
    let unused_below = last.saturating_sub(earlier.iter().filter(|&&index| index < *last).count());
    if let Some(successor) = unused.get_mut(unused_below) {
        std::mem::swap(last, successor);
        return Some(());
    }
    unused.reverse();
    let pivot = (1..indices.len()).rfind(|&place| indices[place - 1] < indices[place])? - 1;
    let successor = indices.iter().rposition(|&index| index > indices[pivot])?;
    indices.swap(pivot, successor);
    indices[pivot + 1..].reverse();
    Some(())
}

#[derive(State)]
struct GatherPools {
    class: Ref<Type>,
    iterables: Ref<Tuple>,
    pools: HeapVec<Ref<Tuple>>,
    places: usize,
}

resumable!(GatherPools, "itertools.product.pools");

impl Routine for GatherPools {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some(iterable) = self.iterables.get(self.pools.len()) {
            let pool = cx.wait(vm, |vm| Tuple::start_new(vm, &TUPLE, iterable))?;
            self.pools.add(pool.into_ref().unwrap_or_else(|_| Tuple::empty()))?;
        }
        Ok(Arrangements::new(vm, &self.class, Scheme::Product, std::mem::take(&mut self.pools), self.places)?.into())
    }
}

#[members(PRODUCT)]
impl ProductMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[rest] iterables: &[Value],
        #[keyword]
        #[default(1)]
        repeat: i64,
    ) -> Step {
        let repeat = usize::try_from(repeat).map_err(|_| value_error!("repeat argument cannot be negative"))?;
        let places = iterables.len().checked_mul(repeat).filter(|&places| places <= isize::MAX as usize / 8);
        let places = places.ok_or_else(|| overflow_error!("repeat argument too large"))?;
        let iterables = Tuple::from_slice(if repeat == 0 { &[] } else { iterables })?;
        vm.run(GatherPools { class: cls.clone(), iterables, pools: HeapVec::new(), places })
    }

    fn __next__(vm: &mut Vm, this: &Ref<Arrangements>) -> PyResult<Option<Ref<Tuple>>> {
        this.next(vm)
    }
}

#[members(PERMUTATIONS)]
impl PermutationsMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] iterable: Items,
        #[named] r: Option<&Value>,
    ) -> PyResult<Ref<Arrangements>> {
        let places = match r {
            Some(r) if !r.is_int() => return Err(type_error!("Expected int as r")),
            r => r.map_or(Ok(iterable.0.len() as i64), |r| vm.to_i64(r))?,
        };
        Arrangements::of_one(vm, cls, Scheme::Permutations, iterable, places)
    }

    fn __next__(vm: &mut Vm, this: &Ref<Arrangements>) -> PyResult<Option<Ref<Tuple>>> {
        this.next(vm)
    }
}

macro_rules! combinations {
    ($($class:ident $block:ident $scheme:ident),*) => {$(
        #[members($class)]
        impl $block {
            fn __new__(vm: &mut Vm, cls: &Ref<Type>, #[named] iterable: Items, #[named] r: i64) -> PyResult<Ref<Arrangements>> {
                Arrangements::of_one(vm, cls, Scheme::$scheme, iterable, r)
            }

            fn __next__(vm: &mut Vm, this: &Ref<Arrangements>) -> PyResult<Option<Ref<Tuple>>> {
                this.next(vm)
            }
        }
    )*};
}

combinations!(COMBINATIONS CombinationsMethods Combinations, WITH_REPLACEMENT WithReplacementMethods WithReplacement);
