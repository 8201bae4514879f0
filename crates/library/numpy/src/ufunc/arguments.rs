//! The arguments of a call.

use smallvec::SmallVec;

use super::{Callee, overrides};
use crate::arguments::option_text;
use crate::coerce;
use crate::prelude::*;

/// For each output, what was given for it, or `None`.
pub(super) type Outs = SmallVec<[Value; 2]>;

/// For each operand, the kind that its loop must have.
pub(super) type Fixed = SmallVec<[Option<Kind>; 4]>;

/// A call whose arguments are sorted, but not yet converted: an override gets them as they are.
pub(super) struct Call<'a> {
    callee: Callee<'a>,
    pub inputs: &'a [Value],
    outs: Outs,
    keywords: Keywords<'a>,
}

pub(super) struct Options {
    pub outs: Vec<Option<Ref<NdArray>>>,
    /// `out=...` asks for arrays even where they have no dimensions.
    pub keeps_arrays: bool,
    pub mask: Option<Array>,
    pub fixed: Fixed,
    pub casting: Casting,
    pub order: Order,
    pub subok: bool,
    pub axes: Option<Value>,
    pub axis: Option<Value>,
    pub keepdims: Option<bool>,
}

pub(super) fn is_ellipsis(value: &Value) -> bool {
    value.has_class(&objects::ELLIPSIS_TYPE)
}

/// The `out=` keyword.
pub(super) fn parse_outs(out: &Value, nout: usize) -> PyResult<Outs> {
    match out.exact::<Tuple>() {
        Some(outs) if outs.len() != nout => {
            Err(value_error!("The 'out' tuple must have exactly one entry per ufunc output"))
        }
        Some(outs) if outs.iter().any(is_ellipsis) => {
            Err(type_error!("must use `...` as `out=...` and not per-operand/in a tuple"))
        }
        Some(outs) => Ok(outs.iter().cloned().collect()),
        None if is_ellipsis(out) => Ok(Outs::from_elem(Value::none(), nout)),
        None if nout == 1 => Ok(Outs::from_elem(out.clone(), 1)),
        None => Err(type_error!("'out' must be a tuple of arrays")),
    }
}

pub(super) fn out_array(out: &Value) -> PyResult<Option<Ref<NdArray>>> {
    if out.is_none() {
        return Ok(None);
    }
    let array = out.downcast::<NdArray>().ok_or_else(|| type_error!("return arrays must be of ArrayType"))?;
    array.borrow().check_writeable("output array")?;
    Ok(Some(array.clone()))
}

/// The `where=` keyword, unless it selects everything.
pub(super) fn parse_mask(vm: &mut Vm, mask: Option<&Value>) -> PyResult<Option<Array>> {
    let mask = mask.filter(|mask| mask.as_bool() != Some(true));
    mask.map(|mask| coerce::array_as(vm, mask, &Kind::Bool.into(), Casting::Safe)).transpose()
}

/// The `dtype=` keyword, or an entry of a signature.
pub(super) fn parse_kind(vm: &mut Vm, dtype: &Value) -> PyResult<Option<Kind>> {
    if dtype.is_none() {
        return Ok(None);
    }
    let dtype = DType::requested(vm, dtype)?;
    if dtype.kind() != Kind::String && !dtype.same_as(&dtype.kind().into()) {
        return Err(type_error!(
            "The `dtype` and `signature` arguments to ufuncs only select the general DType and not details such as \
             the byte order or time unit. You can avoid this error by using the scalar types `np.float64` or the \
             dtype string notation."
        ));
    }
    Ok(Some(dtype.kind()))
}

pub(super) fn parse_signature(vm: &mut Vm, callee: Callee<'_>, signature: &Value) -> PyResult<Fixed> {
    let (nin, nargs) = (callee.nin(), callee.nargs());
    let too_short = || type_error!("Use `dtype` or  fill the tuple with more than one 'None'.");
    if let Some(entries) = signature.downcast::<Tuple>() {
        return match entries.len() {
            len if len == nargs => entries.iter().map(|entry| parse_kind(vm, entry)).collect(),
            1 if entries[0].is_none() => Err(type_error!("a single item type tuple cannot contain None.")),
            1 => Err(too_short()),
            _ => Err(value_error!("a type-tuple must be specified of length {nargs} for ufunc '{}'", callee.name())),
        };
    }
    let text = option_text("signature", signature)
        .map_err(|_| type_error!("the signature object to ufunc must be a string or a tuple."))?;
    if signature.downcast::<Bytes>().is_some() {
        vm.call_method(signature, s!("decode"), &[])?;
    }
    if text.len() == 1 {
        return Err(too_short());
    } else if text.len() != nargs + 2 || &text[nin..nin + 2] != b"->" {
        let (name, nout) = (callee.name(), callee.nout());
        return Err(value_error!("a type-string for {name}, {nin} typecode(s) before and {nout} after the -> sign"));
    }
    let kind = |&code| Kind::from_code(code).map(Some).ok_or_else(|| value_error!("Invalid data-type for array"));
    text[..nin].iter().chain(&text[nin + 2..]).map(kind).collect()
}

fn flag(name: &str, value: &Value) -> PyResult<bool> {
    value.as_bool().ok_or_else(|| type_error!("'{name}' must be a boolean"))
}

impl<'a> Call<'a> {
    pub fn parse(callee: Callee<'a>, args: Args<'a>) -> PyResult<Self> {
        let (nin, nargs, given) = (callee.nin(), callee.nargs(), args.positional().len());
        if given < nin || given > nargs {
            let (name, verb) = (callee.name(), if given == 1 { "was" } else { "were" });
            return Err(type_error!(
                "{name}() takes from {nin} to {nargs} positional arguments but {given} {verb} given"
            ));
        }
        let ((inputs, positional), keywords) = (args.positional().split_at(nin), args.keywords());
        if positional.iter().any(is_ellipsis) {
            return Err(type_error!("out=... is only allowed as a keyword argument."));
        }
        let mut outs: Outs = positional.iter().cloned().collect();
        outs.resize(callee.nout(), Value::none());
        let mut call = Self { callee, inputs, outs, keywords };
        if args.has_keywords() {
            call.check_keywords(!positional.is_empty())?;
        }
        Ok(call)
    }

    fn check_keywords(&mut self, has_outs: bool) -> PyResult<()> {
        let is_general = self.callee.definition.signature.is_some();
        for (name, value) in self.keywords.iter() {
            match name.as_bytes() {
                b"out" if has_outs => {
                    return Err(type_error!("cannot specify 'out' as both a positional and keyword argument"));
                }
                b"out" => self.outs = parse_outs(value, self.callee.nout())?,
                b"casting" | b"order" | b"dtype" | b"subok" | b"signature" | b"sig" => {}
                b"where" if !is_general => {}
                b"axes" | b"axis" | b"keepdims" if is_general => {}
                _ => return Err(type_error!("{}() got an unexpected keyword argument '{name}'", self.callee.name())),
            }
        }
        let has = |name| self.keywords.get(name).is_some();
        let pairs = [("sig", "signature"), ("signature", "dtype"), ("sig", "dtype"), ("axis", "axes")];
        match pairs.into_iter().find(|&(first, second)| has(first) && has(second)) {
            Some((first, second)) => Err(type_error!("cannot specify both '{first}' and '{second}'")),
            None => Ok(()),
        }
    }

    pub fn start_override(&self, vm: &mut Vm, method: &Ref<Str>) -> Option<Step> {
        overrides::start(
            vm,
            self.callee,
            method,
            self.inputs,
            &self.outs,
            &mut self.keywords.iter(),
            self.keywords.get("where"),
        )
    }

    pub fn options(&self, vm: &mut Vm) -> PyResult<Options> {
        let mut options = Options::new(self.callee);
        for (place, out) in options.outs.iter_mut().zip(&self.outs) {
            *place = out_array(out)?;
        }
        for (name, value) in self.keywords.iter() {
            match name.as_bytes() {
                b"out" => options.keeps_arrays = is_ellipsis(value),
                b"where" => options.mask = parse_mask(vm, Some(value))?,
                b"dtype" => options.fixed[self.callee.nin()..].fill(parse_kind(vm, value)?),
                b"signature" | b"sig" => options.fixed = parse_signature(vm, self.callee, value)?,
                b"casting" => options.casting = Casting::parse(vm, value)?,
                b"order" if !value.is_none() => options.order = Order::parse(vm, value)?,
                b"subok" => options.subok = flag("subok", value)?,
                b"keepdims" => options.keepdims = Some(flag("keepdims", value)?),
                b"axes" => options.axes = Some(value.clone()),
                b"axis" => options.axis = Some(value.clone()),
                _ => {}
            }
        }
        if options.mask.is_some() && self.keywords.get("out").is_none() && self.outs.iter().all(Value::is_none) {
            let message = "'where' used without 'out', expect uninitialized memory in output. If this is intentional, use out=None.";
            vm.warn(&exc::USER_WARNING, message)?;
        }
        Ok(options)
    }
}

impl Options {
    pub fn new(callee: Callee<'_>) -> Self {
        Self {
            outs: vec![None; callee.nout()],
            keeps_arrays: false,
            mask: None,
            fixed: Fixed::from_elem(None, callee.nargs()),
            casting: Casting::SameKind,
            order: Order::Keep,
            subok: true,
            axes: None,
            axis: None,
            keepdims: None,
        }
    }
}
