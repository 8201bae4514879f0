//! Choosing the dtypes of a string ufunc's operands.

use crate::cast;
use crate::prelude::*;
use crate::ufunc::{Body, Plan, Request, WholeLoop, own_dtype};

/// The dtype of the results. Those that are strings have the inputs' common one, if that is a `StringDType`.
#[derive(Clone, Copy)]
pub enum Output {
    Truth,
    Integer,
    /// As wide as the first input.
    Part,
    /// As wide as both inputs together.
    Joined,
    /// As wide as the `out` that numpy's Python has sized.
    Given,
}

pub struct Recipe {
    /// For each input: `s` for any string, `u` for one that is not bytes, `t` for a `StringDType`, `n` for an integer,
    /// or `i` for what is to be cast to one.
    pub operands: &'static str,
    pub output: Output,
    pub body: WholeLoop,
}

fn is_string(role: u8) -> bool {
    !matches!(role, b'i' | b'n')
}

impl Recipe {
    /// The kind that all the strings are to have, if the operands suit the recipe.
    fn string_kind(&self, request: &Request<'_>) -> Option<Kind> {
        let (fixed, results) = request.fixed.split_at(request.inputs.len());
        let result = results[0].filter(|kind| kind.is_text());
        let mut common = result;
        for ((role, input), fixed) in self.operands.bytes().zip(request.inputs).zip(fixed) {
            let kind = fixed.unwrap_or(own_dtype(input).kind());
            common = match (role, common.unwrap_or(kind), kind) {
                (b'i', ..) => common,
                (b'n', ..) if kind.is_integer() => common,
                (b'n', ..) => return None,
                (_, Kind::String, Kind::Unicode) | (_, Kind::Unicode, Kind::String) => Some(Kind::String),
                (_, known, _) => Some(Some(known).filter(|known| *known == kind && kind.is_text())?),
            };
        }
        let suits = |kind: &Kind| {
            self.operands.bytes().zip(fixed).all(|(role, fixed)| match role {
                b'u' => *kind != Kind::Bytes,
                b't' => *kind == Kind::String,
                _ => !is_string(role) || fixed.is_none_or(|fixed| fixed == *kind),
            })
        };
        common.filter(suits)
    }

    pub fn plan(&self, vm: &mut Vm, request: &Request<'_>) -> PyResult<Option<Plan>> {
        let Some(kind) = self.string_kind(request) else { return Ok(None) };
        let mut variable = DType::plain(Kind::String);
        for dtype in request.inputs.iter().map(own_dtype).filter(|dtype| dtype.kind() == Kind::String) {
            variable = cast::promote(vm, &variable, &dtype)?;
        }
        let mut dtypes = Vec::new();
        for (role, own) in self.operands.bytes().zip(request.inputs.iter().map(own_dtype)) {
            dtypes.push(match kind {
                _ if !is_string(role) => if own.kind().family() == b'u' { Kind::UInt64 } else { Kind::Int64 }.into(),
                Kind::String => variable.clone(),
                _ if own.kind() == kind => own.native()?,
                _ => cast::completed(vm, &own, &kind.into())?,
            });
        }
        for index in 0..request.definition.nout {
            dtypes.push(match self.output {
                Output::Truth => Kind::Bool.into(),
                Output::Integer => Kind::Int64.into(),
                _ if kind == Kind::String => variable.clone(),
                Output::Part => dtypes[0].clone(),
                Output::Joined => DType::text_of(kind, dtypes[0].width() + dtypes[1].width())?,
                Output::Given => match request.outputs.get(index).cloned().flatten() {
                    Some(out) => cast::completed(vm, &out, &kind.into())?,
                    None => return Err(needs_out(request.definition.name)),
                },
            });
        }
        let mut kinds = dtypes.iter().zip(request.fixed).skip(request.inputs.len());
        let obeys = kinds.all(|(dtype, fixed)| fixed.is_none_or(|fixed| fixed == dtype.kind()));
        Ok(obeys.then(|| Plan::new(dtypes, Body::Whole(self.body))))
    }
}

fn needs_out(name: &str) -> PyErr {
    match name.trim_start_matches('_') {
        "multiply" => type_error!(
            "The 'out' kwarg is necessary when using the string multiply ufunc directly. Use numpy.strings.multiply to \
             multiply strings without specifying 'out'."
        ),
        "replace" => value_error!("out kwarg should be given"),
        name @ ("zfill" | "expandtabs") => {
            type_error!("The 'out' kwarg is necessary. Use numpy.strings.{name} without it.")
        }
        _ => type_error!("The 'out' kwarg is necessary. Use the version in numpy.strings without it."),
    }
}
