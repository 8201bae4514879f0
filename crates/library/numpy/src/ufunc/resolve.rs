//! Choosing a loop, and the dtypes that the operands have in it.

use std::sync::atomic::{AtomicU8, Ordering};

use smallvec::SmallVec;

use super::arguments::{Fixed, parse_signature};
use super::catalog::{ISNAT, LOGICAL_NOT, NEGATIVE, SUBTRACT};
use super::definition::{Loop, Promotion};
use super::{Body, Callee, Definition, reduce, time};
use crate::arguments::numpy_error;
use crate::cast::{self, Operand};
use crate::prelude::*;

/// What is known when a loop is chosen.
pub struct Request<'a> {
    pub definition: &'static Definition,
    pub inputs: &'a [Operand],
    /// The dtype of each output that was given.
    pub outputs: &'a [Option<DType>],
    /// For each operand, the kind that `dtype=` or `signature=` asks for.
    pub fixed: &'a [Option<Kind>],
}

pub struct Plan {
    /// Of the inputs, and then of the outputs.
    pub dtypes: SmallVec<[DType; 3]>,
    pub body: Body,
}

impl Plan {
    pub fn new(dtypes: impl IntoIterator<Item = DType>, body: Body) -> Self {
        Self { dtypes: dtypes.into_iter().collect(), body }
    }
}

/// All that the choice of a loop needs to know about an input.
#[derive(Clone, Copy)]
pub(super) struct Sort {
    pub kind: Kind,
    pub is_weak: bool,
}

impl Sort {
    pub fn of(operand: &Operand) -> Self {
        match operand {
            Operand::Strong(dtype) => Self { kind: dtype.kind(), is_weak: false },
            Operand::Weak(kind) => Self { kind: *kind, is_weak: true },
        }
    }
}

/// The dtype that an operand would have on its own.
pub fn own_dtype(operand: &Operand) -> DType {
    match operand {
        Operand::Strong(dtype) => dtype.clone(),
        Operand::Weak(kind) => (*kind).into(),
    }
}

/// The kind that a Python number takes beside an operand of the kind `other`.
pub(super) fn weak_beside(weak: Kind, other: Kind) -> Kind {
    match (weak.family(), other.family()) {
        (b'i', b'i' | b'u' | b'f' | b'c') | (b'f', b'f' | b'c') | (b'c', b'c') => other,
        (b'c', b'f') => cast::promote_kinds(other, Kind::Complex64).unwrap_or(weak),
        _ => weak,
    }
}

fn common_kind(kinds: impl Iterator<Item = Kind>) -> Option<Kind> {
    kinds.map(Some).reduce(|a, b| cast::promote_kinds(a?, b?))?
}

/// The kinds that the inputs count as.
fn effective_kinds(promotion: Promotion, sorts: &[Sort], fixed: &[Option<Kind>]) -> SmallVec<[Kind; 4]> {
    let strong = sorts.iter().zip(fixed).filter_map(|(sort, fixed)| fixed.or((!sort.is_weak).then_some(sort.kind)));
    let strong = common_kind(strong);
    let kind = |(index, sort): (usize, &Sort)| match (promotion, strong) {
        _ if let Some(kind) = fixed[index] => kind,
        (Promotion::Scaling, Some(other))
            if other != Kind::Bool && sort.is_weak && index == 0 && sort.kind == Kind::Int64 =>
        {
            Kind::Float16
        }
        (Promotion::Scaling, _) | (_, None) => sort.kind,
        (_, Some(strong)) if sort.is_weak => weak_beside(sort.kind, strong),
        _ => sort.kind,
    };
    let mut kinds: SmallVec<[Kind; 4]> = sorts.iter().enumerate().map(kind).collect();
    let is_whole = |kind: &Kind| kind.is_integer() || *kind == Kind::Bool;
    match promotion {
        Promotion::Division if kinds.iter().all(is_whole) && fixed.iter().all(Option::is_none) => {
            kinds.fill(Kind::Float64);
        }
        Promotion::Logical if !kinds.contains(&Kind::Object) => kinds.fill(Kind::Bool),
        Promotion::Uniform if let Some(common) = common_kind(kinds.iter().copied()) => kinds.fill(common),
        _ => {}
    }
    kinds
}

/// The index of the first loop that has the fixed kinds, and can safely take the other inputs.
pub(super) fn search(definition: &Definition, sorts: &[Sort], fixed: &[Option<Kind>]) -> Option<usize> {
    let (kinds, loops) = (effective_kinds(definition.promotion, sorts, fixed), &definition.table().loops);
    let takes_truths = definition.promotion == Promotion::Logical && !kinds.contains(&Kind::Object);
    let is_free = |index: usize| fixed[index].is_none() || takes_truths;
    let obeys = |found: &Loop, same: fn(Kind, Kind) -> bool| {
        let mut places = found.kinds.iter().zip(fixed).enumerate();
        places.all(|(index, (&kind, fixed))| {
            index < kinds.len() && is_free(index) || fixed.is_none_or(|it| same(it, kind))
        })
    };
    let exact = loops.iter().position(|found| found.kinds.starts_with(&kinds) && obeys(found, |a, b| a == b));
    if exact.is_some() || definition.promotion == Promotion::Uniform && fixed.iter().all(Option::is_none) {
        return exact;
    }
    let takes = |(&from, &to): (&Kind, &Kind)| match to {
        Kind::Object => kinds.contains(&Kind::Object),
        _ => from == to && from.is_number() || cast::is_safe_kind(from, to),
    };
    let fits = |found: &Loop, same| kinds.iter().zip(&found.kinds).all(takes) && obeys(found, same);
    let strictly = loops.iter().position(|found| fits(found, |a, b| a == b));
    strictly.or_else(|| loops.iter().position(|found| fits(found, |a, b| a.canonical() == b.canonical())))
}

/// The count of kinds, with the three that can be weak counted again.
const SORTS: usize = Kind::ALL.len() + 3;
const UNKNOWN: u8 = u8::MAX;

pub(super) fn no_choices() -> Box<[AtomicU8]> {
    (0..SORTS * SORTS).map(|_| AtomicU8::new(UNKNOWN)).collect()
}

/// What [`search`] finds for one or two numbers when nothing is fixed. It is asked only once about each pair.
#[inline(always)]
pub(super) fn remembered(definition: &'static Definition, sorts: &[Sort]) -> Option<&'static Loop> {
    let (&[first @ last] | &[first, last]) = sorts else { return None };
    let slot = |sort: Sort| match sort.kind {
        kind if !sort.is_weak => kind as usize,
        Kind::Int64 => SORTS - 1,
        Kind::Float64 => SORTS - 2,
        _ => SORTS - 3,
    };
    let table = definition.table();
    let known = &table.choices[slot(first) * SORTS + slot(last)];
    if known.load(Ordering::Relaxed) == UNKNOWN {
        known.store(learn(definition, sorts).map_or(UNKNOWN - 1, |index| index as u8), Ordering::Relaxed);
    }
    table.loops.get(usize::from(known.load(Ordering::Relaxed)))
}

#[cold]
fn learn(definition: &Definition, sorts: &[Sort]) -> Option<usize> {
    let is_ordinary = definition.resolver.is_none() && sorts.iter().all(|sort| sort.kind.is_number());
    is_ordinary.then(|| search(definition, sorts, &vec![None; sorts.len() + definition.nout]))?
}

/// If every output has the same fixed kind, the inputs may be forced to it.
fn search_forced(definition: &Definition, sorts: &[Sort], fixed: &[Option<Kind>]) -> Option<usize> {
    let outputs = &fixed[sorts.len()..];
    let kind = outputs.first().copied().filter(|kind| outputs.iter().all(|other| other == kind))??;
    if definition.promotion == Promotion::Logical
        && kind == Kind::Object
        && fixed.iter().flatten().all(|&it| it == kind)
    {
        return definition.table().loops.iter().position(|found| found.kinds[0] == kind);
    }
    search(definition, sorts, &fixed.iter().map(|fixed| fixed.or(Some(kind))).collect::<Fixed>())
}

/// Python's real numbers stay real beside a complex array, if the loops want them so.
fn search_with_real_numbers(definition: &Definition, sorts: &[Sort], fixed: &[Option<Kind>]) -> Option<usize> {
    let least = Sort { kind: Kind::Float16, is_weak: false };
    let real = sorts.iter().map(|&sort| if sort.is_weak && !sort.kind.is_complex() { least } else { sort });
    let has_complex = sorts.iter().any(|sort| sort.kind.is_complex());
    has_complex.then(|| search(definition, &real.collect::<Vec<_>>(), fixed))?
}

pub(super) fn resolve(vm: &mut Vm, request: &Request<'_>) -> PyResult<Plan> {
    let (definition, fixed) = (request.definition, request.fixed);
    let sorts: SmallVec<[Sort; 4]> = request.inputs.iter().map(Sort::of).collect();
    if fixed.iter().all(Option::is_none)
        && let Some(found) = remembered(definition, &sorts)
    {
        return Ok(Plan::new(found.kinds.iter().map(|&kind| kind.into()), found.body));
    }
    let mentions =
        |test: fn(Kind) -> bool| sorts.iter().map(|sort| sort.kind).chain(fixed.iter().flatten().copied()).any(test);
    let is_special = || !mentions(|kind| kind == Kind::Object) && definition.promotion != Promotion::Logical;
    let special = match definition.resolver {
        Some(resolver) => resolver(vm, request)?,
        None if !mentions(|kind| !kind.is_number()) => None,
        None if mentions(Kind::is_text) => crate::strings::resolve(vm, request)?,
        None if mentions(Kind::is_time) && is_special() => time::resolve(vm, request)?,
        None => None,
    };
    if let Some(plan) = special {
        return Ok(plan);
    }
    let is_refused = definition.is(&LOGICAL_NOT) && !sorts[0].kind.is_number() && sorts[0].kind != Kind::Object;
    let index = search(definition, &sorts, fixed).or_else(|| search_forced(definition, &sorts, fixed));
    let index = index.or_else(|| search_with_real_numbers(definition, &sorts, fixed));
    match index.map(|index| &definition.table().loops[index]) {
        Some(found) if !is_refused && !found.kinds.iter().any(|kind| kind.is_time()) => {
            Ok(Plan::new(found.kinds.iter().map(|&kind| kind.into()), found.body))
        }
        _ => Err(request.refusal(vm, &sorts).unwrap_or_else(|error| error)),
    }
}

fn ufunc_error(vm: &mut Vm, callee: Callee<'_>, class: &Ref<Str>, details: &[Value]) -> PyErr {
    match callee.object(vm) {
        Ok(ufunc) => numpy_error(vm, "numpy._core._exceptions", class, &[&[ufunc], details].concat()),
        Err(error) => error,
    }
}

impl Request<'_> {
    fn input_dtypes(&self, vm: &mut Vm) -> PyResult<Vec<Value>> {
        self.inputs.iter().map(|input| own_dtype(input).object(vm).map(Value::from)).collect()
    }

    /// numpy's error for operands that have no loop, which names their classes.
    pub fn no_loop(&self, vm: &mut Vm) -> PyErr {
        let class = |input: &Operand| input.class().to_value();
        let outputs =
            self.fixed[self.inputs.len()..].iter().map(|kind| kind.map(|kind| class(&Operand::Strong(kind.into()))));
        let types: Vec<Value> = self.inputs.iter().map(class).chain(outputs.map(Value::from)).collect();
        ufunc_error(vm, self.definition.into(), s!("_UFuncNoLoopError"), &[types.into()])
    }

    /// As [`Self::no_loop`], naming the dtypes themselves.
    pub(super) fn no_loop_for_dtypes(&self, vm: &mut Vm) -> PyResult<PyErr> {
        let mut types = self.input_dtypes(vm)?;
        for kind in &self.fixed[self.inputs.len()..] {
            types.push(kind.map(|kind| DType::plain(kind).object(vm)).transpose()?.into());
        }
        Ok(ufunc_error(vm, self.definition.into(), s!("_UFuncNoLoopError"), &[types.into()]))
    }

    /// numpy's error for two operands that do not go together.
    pub fn mismatch(&self, vm: &mut Vm) -> PyErr {
        match self.input_dtypes(vm) {
            Ok(dtypes) => ufunc_error(vm, self.definition.into(), s!("_UFuncBinaryResolutionError"), &[dtypes.into()]),
            Err(error) => error,
        }
    }

    #[cold]
    fn refusal(&self, vm: &mut Vm, sorts: &[Sort]) -> PyResult<PyErr> {
        let (definition, name) = (self.definition, self.definition.name);
        let are_truths = sorts.iter().all(|sort| sort.kind == Kind::Bool);
        Ok(match definition.promotion {
            _ if definition.table().loops.is_empty() => self.no_loop(vm),
            _ if self.fixed.iter().any(Option::is_some) => self.no_loop_for_dtypes(vm)?,
            _ if definition.is(&ISNAT) => {
                type_error!("ufunc 'isnat' is only defined for np.datetime64 and np.timedelta64.")
            }
            _ if are_truths && definition.is(&SUBTRACT) => type_error!(
                "numpy boolean subtract, the `-` operator, is not supported, use the bitwise_xor, the `^` operator, \
                 or the logical_xor function instead."
            ),
            _ if are_truths && definition.is(&NEGATIVE) => type_error!(
                "The numpy boolean negative, the `-` operator, is not supported, use the `~` operator or the \
                 logical_not function instead."
            ),
            Promotion::Uniform if sorts.len() > 1 && sorts.iter().any(|sort| sort.kind.is_flexible()) => {
                self.no_loop_for_dtypes(vm)?
            }
            Promotion::Uniform | Promotion::Comparison => self.no_loop(vm),
            _ => type_error!(
                "ufunc '{name}' not supported for the input types, and the inputs could not be safely coerced to any \
                 supported types according to the casting rule ''safe''"
            ),
        })
    }
}

fn input_fits(vm: &mut Vm, input: &Operand, to: &DType, rule: Casting) -> PyResult<bool> {
    match *input {
        Operand::Strong(ref from) => Ok(from.same_as(to) || cast::can_cast(vm, from, to, rule)?),
        Operand::Weak(_) if to.kind() == Kind::Object => Ok(true),
        Operand::Weak(kind) if kind != to.kind() && rule < Casting::Safe => {
            let name = if kind.is_integer() {
                "int"
            } else if kind.is_float() {
                "float"
            } else {
                "complex"
            };
            Err(type_error!("cannot cast Python {name} to {} under the casting rule '{}'", to.text(vm)?, rule.name()))
        }
        Operand::Weak(kind) => {
            Ok(weak_beside(kind, to.kind()) == to.kind() || cast::can_cast(vm, &kind.into(), to, rule)?)
        }
    }
}

/// Whether `rule` allows each operand to be cast to or from the plan's dtype.
pub(super) fn check_casts(
    vm: &mut Vm,
    callee: Callee<'_>,
    request: &Request<'_>,
    plan: &Plan,
    rule: Casting,
) -> PyResult<()> {
    let refuse = |vm: &mut Vm, class: &Ref<Str>, from: &DType, to: &DType, index: usize| {
        let details = [rule.name().into(), from.object(vm)?.into(), to.object(vm)?.into(), index.into()];
        Err(ufunc_error(vm, callee, class, &details))
    };
    let (inputs, outputs) = plan.dtypes.split_at(request.inputs.len());
    let takes_anything = |to: &DType| request.definition.promotion == Promotion::Logical && to.kind() == Kind::Bool;
    for (index, (input, to)) in request.inputs.iter().zip(inputs).enumerate() {
        if !takes_anything(to) && !input_fits(vm, input, to, rule)? {
            return refuse(vm, s!("_UFuncInputCastingError"), &own_dtype(input), to, index);
        }
    }
    for (index, (from, to)) in outputs.iter().zip(request.outputs).enumerate() {
        if let Some(to) = to.as_ref().filter(|to| !from.same_as(to))
            && !cast::can_cast(vm, from, to, rule)?
        {
            return refuse(vm, s!("_UFuncOutputCastingError"), from, to, inputs.len() + index);
        }
    }
    Ok(())
}

fn described_operand(entry: &Value) -> PyResult<Option<Operand>> {
    let weak = [(&INT, Kind::Int64), (&FLOAT, Kind::Float64), (&COMPLEX, Kind::Complex128)];
    let weak = weak.into_iter().find(|(class, _)| entry.is(class.as_value())).map(|(_, kind)| Operand::Weak(kind));
    match weak.or_else(|| DType::of_object(entry).map(Operand::Strong)) {
        None if !entry.is_none() => {
            Err(type_error!("Provided dtype must be a valid NumPy dtype, int, float, complex, or None."))
        }
        operand => Ok(operand),
    }
}

/// `ufunc.resolve_dtypes`
pub(super) fn for_dtypes(
    vm: &mut Vm,
    callee: Callee<'_>,
    dtypes: &Value,
    signature: Option<&Value>,
    casting: Option<Casting>,
    is_reduction: bool,
) -> PyResult<Ref<Tuple>> {
    let entries = dtypes.exact::<Tuple>().filter(|entries| entries.len() == callee.nargs());
    let entries =
        entries.ok_or_else(|| type_error!("resolve_dtypes: The dtypes must be a tuple of `ufunc.nargs` length."))?;
    let operands = entries.iter().map(described_operand).collect::<PyResult<Vec<_>>>()?;
    let unfixed = Fixed::from_elem(None, callee.nargs());
    let fixed = signature.map_or(Ok(unfixed), |signature| parse_signature(vm, callee, signature))?;
    let missing = || type_error!("All input dtypes must be provided (except the first one in reductions)");
    let plan = match &operands[..] {
        [out, array, result] if is_reduction && callee.nin() == 2 => {
            if result.is_some() || fixed[2].is_some() {
                return Err(type_error!(
                    "Output dtype must not be passed for reductions, pass the first input instead."
                ));
            }
            let (out, array) = (out.as_ref().map(own_dtype), own_dtype(array.as_ref().ok_or_else(missing)?));
            reduce::plan(vm, callee, "resolve_dtypes", &array, out, fixed[0], casting.unwrap_or(Casting::Unsafe))?
        }
        _ if is_reduction => return Err(value_error!("ufunc is not compatible with reduction operations.")),
        _ => {
            let (inputs, outputs) = operands.split_at(callee.nin());
            let inputs: Vec<Operand> = inputs.iter().cloned().collect::<Option<_>>().ok_or_else(missing)?;
            if outputs.iter().any(|output| matches!(output, Some(Operand::Weak(_)))) {
                return Err(type_error!("Output descriptors must be NumPy dtypes or None."));
            }
            let outputs: Vec<_> = outputs.iter().map(|output| output.as_ref().map(own_dtype)).collect();
            let request = Request { definition: callee.definition, inputs: &inputs, outputs: &outputs, fixed: &fixed };
            let plan = resolve(vm, &request)?;
            check_casts(vm, callee, &request, &plan, casting.unwrap_or(Casting::SameKind)).map(|()| plan)?
        }
    };
    let objects = plan.dtypes.iter().map(|dtype| dtype.object(vm).map(Value::from)).collect::<PyResult<Vec<_>>>()?;
    Tuple::from_slice(&objects)
}
