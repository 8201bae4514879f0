//! The methods of arrays that reduce or accumulate. numpy writes most of them in Python, which the common calls skip.

use super::catalog::*;
use super::reduce::Reduction;
use super::{Definition, accumulate, reduce, totals};
use crate::arguments::{self, axis_mask};
use crate::prelude::*;

pub(super) fn in_python(vm: &mut Vm, function: &Ref<Str>, this: &Ref<NdArray>, args: Args<'_>) -> Step {
    let function = vm.import_attr("numpy._core._methods", function)?;
    vm.start_call_bound(&function, this.as_value(), args)
}

/// A call on a plain array with no more than `axis`, `keepdims` and `ddof`.
pub(super) struct Simple<'a> {
    pub axis: Option<&'a Value>,
    pub keepdims: bool,
    pub ddof: Option<i64>,
}

impl<'a> Simple<'a> {
    #[inline]
    pub fn of(this: &Ref<NdArray>, args: Args<'a>) -> Option<Self> {
        let (mut axis, mut keepdims, mut ddof) = (args.positional().first(), false, None);
        for (name, value) in args.keywords().iter() {
            match name.as_bytes() {
                b"axis" if axis.is_none() => axis = Some(value),
                b"keepdims" => keepdims = value.as_bool()?,
                b"ddof" => ddof = Some(value.as_small_int()?),
                b"out" if value.is_none() => {}
                _ => return None,
            }
        }
        let is_simple = this.as_value().has_class(&NDARRAY) && args.positional().len() < 2;
        is_simple.then(|| Self { axis: axis.filter(|axis| !axis.is_none()), keepdims, ddof })
    }
}

fn reduce_by(
    vm: &mut Vm,
    definition: &'static Definition,
    function: &Ref<Str>,
    this: &Ref<NdArray>,
    args: Args<'_>,
) -> Step {
    let Some(Simple { axis, keepdims, ddof: None }) = Simple::of(this, args) else {
        return in_python(vm, function, this, args);
    };
    if axis.is_none()
        && !keepdims
        && let Some(total) = totals::of_all(vm, definition, this)?
    {
        return total.value(vm).map(Flow::ready);
    }
    let (array, kind) = (this.get(), (definition.is(&LOGICAL_AND) || definition.is(&LOGICAL_OR)).then_some(Kind::Bool));
    let axes = axis_mask(vm, axis, array.ndim())?;
    let reduction = Reduction { callee: definition.into(), axes: &axes, kind, keepdims, initial: None, mask: None };
    reduction.run(vm, array, None)?.or_scalar(vm).map(Flow::ready)
}

/// The array and the axis to work along. Without an axis, or without dimensions, it is flattened.
pub(super) fn along(vm: &mut Vm, this: &Ref<NdArray>, axis: Option<&Value>) -> PyResult<(Array, usize)> {
    let array = this.get();
    let number = axis.map(|axis| arguments::integer(vm, axis)).transpose()?;
    let array = if number.is_none() || array.ndim() == 0 { array.flattened(vm)? } else { array };
    arguments::axis(vm, number.unwrap_or(0), array.ndim()).map(|axis| (array, axis))
}

/// Calls `reduce` or `accumulate` with the keywords that an override would get from numpy's own methods.
fn along_axis(
    dtype: Option<Value>,
    out: Option<Value>,
    array: Value,
    axis: i64,
    start: impl FnOnce(Args<'_>) -> Step,
) -> Step {
    let mut args = OwnedArgs::spread(&[array], None)?;
    args.add_keyword(s!("axis"), axis.into())?;
    dtype.map_or(Ok(()), |dtype| args.add_keyword(s!("dtype"), dtype))?;
    out.map_or(Ok(()), |out| args.add_keyword(s!("out"), out))?;
    start(args.args())
}

fn accumulate_by(
    vm: &mut Vm,
    definition: &'static Definition,
    this: &Ref<NdArray>,
    axis: Option<&Value>,
    dtype: Option<DType>,
    out: Option<Value>,
) -> Step {
    let (array, axis) = along(vm, this, axis)?;
    if out.is_none() && this.as_value().has_class(&NDARRAY) {
        return accumulate::along(vm, definition, array, axis, dtype.map(|dtype| dtype.kind())).map(Flow::ready);
    }
    let array = if array.ndim() == this.borrow().ndim() { this.clone() } else { NdArray::derived(vm, this, array)? };
    let dtype = dtype.map(|dtype| DType::plain(dtype.kind()).object(vm).map(Value::from)).transpose()?;
    along_axis(dtype, out, array.into(), axis as i64, |args| accumulate::start(vm, definition.into(), args))
}

macro_rules! reducing_methods {
    ($($(#[$doc:meta])* $name:ident $definition:ident $function:literal),+) => {
        #[members(NDARRAY)]
        impl ReducingMethods {$(
            $(#[$doc])*
            fn $name(vm: &mut Vm, this: &Ref<NdArray>, args: Args<'_>) -> Step {
                reduce_by(vm, &$definition, s!($function), this, args)
            }
        )+}
    };
}

reducing_methods!(
    sum ADD "_sum", prod MULTIPLY "_prod", max MAXIMUM "_amax", min MINIMUM "_amin", any LOGICAL_OR "_any",
    all LOGICAL_AND "_all"
);

#[members(NDARRAY)]
impl Methods {
    fn clip(vm: &mut Vm, this: &Ref<NdArray>, args: Args<'_>) -> Step {
        // numpy's Python drops a bound that is missing, or that an integer array cannot hold.
        let kind = this.borrow().kind();
        let is_held = |bound: &Value| {
            bound.as_float().is_some()
                || bound
                    .as_small_int()
                    .is_some_and(|it| kind == Kind::Int64 || kind.is_float() || (1..127).contains(&it))
        };
        match args.positional() {
            [low, high]
                if args.keywords().iter().all(|(name, value)| name.as_bytes() == b"out" && value.is_none())
                    && this.as_value().has_class(&NDARRAY)
                    && is_held(low)
                    && is_held(high) =>
            {
                CLIP.start(vm, Args::new(&[this.to_value(), low.clone(), high.clone()]))
            }
            _ => in_python(vm, s!("_clip"), this, args),
        }
    }

    fn cumsum(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] axis: Option<&Value>,
        #[named] dtype: Option<DType>,
        #[named] out: Option<Value>,
    ) -> Step {
        accumulate_by(vm, &ADD, this, axis, dtype, out)
    }

    fn cumprod(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] axis: Option<&Value>,
        #[named] dtype: Option<DType>,
        #[named] out: Option<Value>,
    ) -> Step {
        accumulate_by(vm, &MULTIPLY, this, axis, dtype, out)
    }

    fn trace(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named]
        #[default(0)]
        offset: i64,
        #[named]
        #[default(0)]
        axis1: i64,
        #[named]
        #[default(1)]
        axis2: i64,
        #[named] dtype: Option<Value>,
        #[named] out: Option<Value>,
    ) -> Step {
        let method = vm.get_attr(NDARRAY.as_value(), s!("diagonal"))?;
        let diagonal = vm.call(&method, &[this.to_value(), offset.into(), axis1.into(), axis2.into()])?;
        along_axis(dtype, out, diagonal, -1, |args| reduce::start(vm, (&ADD).into(), args))
    }

    #[alias("conj")]
    fn conjugate(vm: &mut Vm, this: &Ref<NdArray>, out: Option<&Ref<NdArray>>) -> Step {
        let kind = this.borrow().kind();
        if kind.is_complex() || kind == Kind::Object {
            let args: Vec<Value> = [this].into_iter().chain(out).map(Ref::to_value).collect();
            return CONJUGATE.start(vm, Args::new(&args));
        } else if !kind.is_number() {
            return Err(type_error!("cannot conjugate non-numeric dtype"));
        }
        out.map_or(Ok(()), |out| out.get().assign(vm, &this.get()))?;
        Ok(Flow::ready(out.unwrap_or(this).to_value()))
    }
}
