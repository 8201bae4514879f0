//! `np.array` and its relatives, `frombuffer` and `fromiter`.

use crate::arguments::{CopyMode, MAX_DIMENSIONS, check_device};
use crate::coerce::{self, Request};
use crate::overrides::Like;
use crate::prelude::*;
use crate::{cast, scalar};

/// The options of `np.array`, of which the other functions fix some.
#[derive(Clone, Copy)]
struct Options<'a> {
    dtype: Option<&'a Value>,
    copy: Option<bool>,
    order: Option<Order>,
    subok: bool,
    ndmin: usize,
    ndmax: usize,
}

impl Options<'_> {
    const DEFAULT: Self = Self { dtype: None, copy: None, order: None, subok: false, ndmin: 0, ndmax: MAX_DIMENSIONS };

    #[inline]
    fn convert(self, vm: &mut Vm, object: &Value) -> Step {
        let Self { dtype, copy, order, subok, ndmin, ndmax } = self;
        if dtype.is_none() && copy.is_none() && order.is_none() && ndmin == 0 && object.has_class(&NDARRAY) {
            return Ok(Flow::ready(object));
        }
        let dtype = dtype.map(|dtype| DType::requested(vm, dtype)).transpose()?;
        let plain = |vm: &mut Vm, this: &Ref<NdArray>| match subok || this.as_value().has_class(&NDARRAY) {
            true => Ok(this.clone()),
            false => NdArray::derived_as(vm, &NDARRAY, this, this.get()),
        };
        let given = object.downcast().map(|this| plain(vm, this).map(Value::from)).transpose()?;
        let request =
            Request { dtype: dtype.as_ref(), copy, order: order.unwrap_or(Order::Keep), max_dimensions: ndmax };
        let this = request.convert(vm, given.as_ref().unwrap_or(object))?;
        let this = plain(vm, &this)?;
        if this.borrow().ndim() >= ndmin {
            return Ok(Flow::ready(this));
        }
        let array = this.get();
        let whole = if array.is_contiguous() { array.len() * array.item_size() } else { array.item_size() };
        let added = ndmin - array.ndim();
        let shape = std::iter::repeat_n(1, added).chain(array.shape().iter().copied()).collect();
        let strides = std::iter::repeat_n(whole as isize, added).chain(array.strides().iter().copied()).collect();
        NdArray::derived(vm, &this, array.viewed(array.dtype().clone(), array.offset(), shape, strides)?)
            .map(Flow::ready)
    }

    fn convert_like(self, vm: &mut Vm, name: &Ref<Str>, object: &Value, like: Like<'_>) -> Step {
        if like.is_given() {
            like.start(vm, name, object, &[(s!("dtype"), self.dtype.cloned())])
        } else {
            self.convert(vm, object)
        }
    }
}

macro_rules! conversions {
    ($($name:ident: subok = $subok:literal),*; $($ordered:ident: $order:ident),*) => {
        #[members(CORE)]
        impl Conversions {
            $(fn $name(
                vm: &mut Vm,
                #[named] a: &Value,
                #[named] dtype: Option<&Value>,
                #[named] order: Option<Order>,
                #[keyword] device: Option<&Value>,
                #[keyword] copy: Option<CopyMode>,
                #[keyword] #[default(Like::NONE)] like: Like<'_>,
            ) -> Step {
                check_device(vm, device)?;
                let options = Options { dtype, order, copy: copy.and_then(|copy| copy.0), subok: $subok, ..Options::DEFAULT };
                options.convert_like(vm, s!(stringify!($name)), a, like)
            })*

            $(fn $ordered(vm: &mut Vm, #[named] a: &Value, #[named] dtype: Option<&Value>, #[keyword] #[default(Like::NONE)] like: Like<'_>) -> Step {
                let options = Options { dtype, order: Some(Order::$order), ndmin: 1, ..Options::DEFAULT };
                options.convert_like(vm, s!(stringify!($ordered)), a, like)
            })*
        }
    };
}

conversions!(asarray: subok = false, asanyarray: subok = true; ascontiguousarray: C, asfortranarray: Fortran);

#[derive(State)]
#[state(name = "numpy.FromIterator")]
struct FromIterator {
    iterator: Value,
    dtype: Value,
    count: Option<usize>,
    items: HeapVec<Value>,
}

resumable!(FromIterator, "numpy.fromiter");

impl Routine for FromIterator {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while self.count != Some(self.items.len()) {
            let Some(item) = cx.next(vm, &self.iterator)? else { break };
            self.items.add(item)?;
        }
        let len = self.items.len();
        if let Some(count) = self.count.filter(|&count| count != len) {
            return Err(value_error!("iterator too short: Expected {count} but iterator had only {len} items.").into());
        }
        let array = Array::zeros(&[len], DType::parse(vm, &self.dtype)?)?;
        for (index, item) in self.items.iter().enumerate() {
            vm.charge(1)?;
            match array.ndim() {
                1 => scalar::set(vm, &array, index * array.item_size(), item)?,
                _ => coerce::assign(vm, &array.clone().indexed(0, index), item)?,
            }
        }
        Ok(array.into())
    }
}

#[members(CORE)]
impl Functions {
    fn array(
        vm: &mut Vm,
        #[named] object: &Value,
        #[named] dtype: Option<&Value>,
        #[keyword] copy: Given<CopyMode>,
        #[keyword] order: Option<Order>,
        #[keyword]
        #[default(false)]
        subok: bool,
        #[keyword]
        #[default(0)]
        ndmin: i32,
        #[keyword]
        #[default(64)]
        ndmax: i32,
        #[keyword]
        #[default(Like::NONE)]
        like: Like<'_>,
    ) -> Step {
        if !(0..=64).contains(&ndmax) {
            return Err(value_error!("ndmax must be in the range [0, NPY_MAXDIMS (64)] "));
        }
        if ndmin > ndmax {
            return Err(value_error!("ndmin must be <= ndmax ({ndmax})"));
        }
        let (copy, ndmin, ndmax) = (copy.0.map_or(Some(true), |copy| copy.0), ndmin.max(0) as usize, ndmax as usize);
        Options { dtype, copy, order, subok, ndmin, ndmax }.convert_like(vm, s!("array"), object, like)
    }

    fn frombuffer(
        vm: &mut Vm,
        #[named] buffer: &Value,
        #[named] dtype: Option<&Value>,
        #[named]
        #[default(-1)]
        count: i64,
        #[named]
        #[default(0)]
        offset: i64,
        #[keyword]
        #[default(Like::NONE)]
        like: Like<'_>,
    ) -> Step {
        if like.is_given() {
            let (count, offset) = ((count != -1).then(|| count.into()), (offset != 0).then(|| offset.into()));
            return like.start(
                vm,
                s!("frombuffer"),
                buffer,
                &[(s!("dtype"), dtype.cloned()), (s!("count"), count), (s!("offset"), offset)],
            );
        }
        let dtype = dtype.map_or(Ok(Kind::Float64.into()), |dtype| DType::parse(vm, dtype))?;
        if dtype.has_objects() {
            return Err(value_error!("cannot create an OBJECT array from memory buffer"));
        }
        if dtype.is_unsized() {
            return Err(value_error!("itemsize cannot be zero in type"));
        }
        let ((bytes, base), size) = (coerce::from_buffer(vm, buffer)?, dtype.size());
        let Some(left) = usize::try_from(offset).ok().and_then(|offset| bytes.len().checked_sub(offset)) else {
            return Err(value_error!(
                "offset must be non-negative and no greater than buffer length ({})",
                bytes.len()
            ));
        };
        let count = match usize::try_from(count) {
            Ok(count) if count.saturating_mul(size) > left => {
                Err(value_error!("buffer is smaller than requested size"))
            }
            Ok(count) => Ok(count),
            Err(_) if size == 0 => Err(value_error!("cannot determine count if itemsize is 0")),
            Err(_) if left % size != 0 => Err(value_error!("buffer size must be a multiple of element size")),
            Err(_) => Ok(left / size),
        }?;
        let (shape, strides) = (Shape::from_slice(&[count]), Strides::from_slice(&[size as isize]));
        Ok(Flow::ready(NdArray::based_on(base, bytes.viewed(dtype, bytes.offset() + offset as usize, shape, strides)?)))
    }

    fn fromiter(
        vm: &mut Vm,
        #[named] iter: &Value,
        #[named] dtype: Value,
        #[named]
        #[default(-1)]
        count: i64,
        #[keyword]
        #[default(Like::NONE)]
        like: Like<'_>,
    ) -> Step {
        if like.is_given() {
            let count = (count != -1).then(|| count.into());
            return like.start(vm, s!("fromiter"), iter, &[(s!("dtype"), Some(dtype)), (s!("count"), count)]);
        }
        let parsed = DType::parse(vm, &dtype)?;
        if parsed.kind().is_flexible() && cast::is_incomplete(&parsed) {
            return Err(value_error!("Must specify length when using variable-size data-type."));
        }
        let iterator = vm.iter(iter)?;
        vm.run(FromIterator { iterator, dtype, count: count.try_into().ok(), items: HeapVec::new() })
    }
}
