//! `__array_ufunc__`: an operand can take a call over.

use super::Callee;
use crate::prelude::*;
use crate::scalar;

/// Whether it is of one of the common classes that have no hooks.
#[inline]
pub(super) fn is_plain(value: &Value) -> bool {
    value.is_inline()
        || value.has_class(&NDARRAY)
        || value.class().heap().is_none() && (scalar::is_scalar(value) || is_builtin(value))
}

fn is_builtin(value: &Value) -> bool {
    [&INT, &FLOAT, &COMPLEX, &LIST, &TUPLE, &STR, &BYTES].into_iter().any(|class| value.has_class(class))
}

/// Its class's `__array_ufunc__`, unless that is ndarray's own.
fn hook_of(value: &Value) -> Option<Value> {
    if is_plain(value) {
        return None;
    }
    let hook = value.class().lookup(s!("__array_ufunc__"))?;
    (!objects::Native::is_member(&hook, &NDARRAY, "__array_ufunc__")).then_some(hook)
}

/// Offers the call to each operand in turn.
#[derive(State)]
#[state(name = "numpy.Offer")]
struct Offer {
    /// Each operand that is still to be asked, with its hook. The next is last.
    left: Vec<(Value, Value)>,
    /// The ufunc, the name of its method, the inputs and the keywords.
    args: OwnedArgs,
}

resumable!(Offer, "numpy.ufunc.offer");

impl Routine for Offer {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some((operand, hook)) = self.left.last() {
            let result = cx.wait(vm, |vm| vm.start_call_bound(hook, operand, self.args.args()))?;
            if !result.is_not_implemented() {
                return Ok(result);
            }
            self.left.pop();
        }
        let explain = vm.import_attr("numpy._core._internal", s!("array_ufunc_errmsg_formatter"))?;
        let message = self.args.args().with_first(&Value::none(), |args| vm.call_with(&explain, args))?;
        Err(PyErr::new(&exc::TYPE_ERROR, message).into())
    }
}

/// One operand of each class that has a hook: subclasses before their bases, and otherwise from left to right.
fn candidates<'a>(operands: impl Iterator<Item = &'a Value>) -> PyResult<Vec<(Value, Value)>> {
    let mut found: Vec<(Value, Value)> = Vec::new();
    for operand in operands {
        let Some(hook) = hook_of(operand) else { continue };
        if hook.is_none() {
            return Err(type_error!(
                "operand '{}' does not support ufuncs (__array_ufunc__=None)",
                operand.type_name()
            ));
        }
        if !found.iter().any(|(known, _)| operand.has_class(&known.class())) {
            found.push((operand.clone(), hook));
        }
    }
    let mut ordered = Vec::new();
    while !found.is_empty() {
        let has_subclass = |at: usize| found[at + 1..].iter().any(|(later, _)| later.is_instance(&found[at].0.class()));
        let next = (0..found.len()).find(|&at| !has_subclass(at)).unwrap_or(0);
        ordered.insert(0, found.remove(next));
    }
    Ok(ordered)
}

/// Starts the override, if an input, an output or the mask has one. `keywords` may include `out`, which is left out.
pub(super) fn start<'a>(
    vm: &mut Vm,
    callee: Callee<'_>,
    method: &Ref<Str>,
    inputs: &[Value],
    outs: &[Value],
    keywords: &mut dyn Iterator<Item = (&'a Ref<Str>, &'a Value)>,
    mask: Option<&Value>,
) -> Option<Step> {
    let left = match candidates(inputs.iter().chain(outs).chain(mask)) {
        Ok(left) if left.is_empty() => return None,
        Ok(left) => left,
        Err(error) => return Some(Err(error)),
    };
    let mut arguments = || {
        let mut args = OwnedArgs::spread(&[&[callee.object(vm)?, method.to_value()], inputs].concat(), None)?;
        for (name, value) in (&mut *keywords).filter(|(name, _)| name.as_bytes() != b"out") {
            args.add_keyword(if name.as_bytes() == b"sig" { s!("signature") } else { name }, value.clone())?;
        }
        if !outs.iter().all(Value::is_none) {
            args.add_keyword(s!("out"), Tuple::from_slice(outs)?.into())?;
        }
        PyResult::Ok(args)
    };
    Some(arguments().and_then(|args| vm.run(Offer { left, args })))
}

#[members(NDARRAY)]
impl DefaultHook {
    /// Does the operation, unless another operand has a hook of its own.
    fn __array_ufunc__(vm: &mut Vm, _this: &Ref<NdArray>, args: Args<'_>) -> Step {
        let [ufunc, method, inputs @ ..] = args.positional() else {
            return Err(type_error!("__array_ufunc__ requires at least 2 arguments"));
        };
        let keywords = args.keywords();
        let outs =
            keywords.get("out").map(|out| out.exact::<Tuple>().map_or(std::slice::from_ref(out), |all| &all[..]));
        if inputs.iter().chain(outs.unwrap_or_default()).chain(keywords.get("where")).any(|it| hook_of(it).is_some()) {
            return sequence::declined();
        }
        let method = vm.get_attr(ufunc, attribute_name(method)?)?;
        vm.start_call_with(&method, Args::with_keywords(&args.values()[2..], args.keyword_names()))
    }
}
