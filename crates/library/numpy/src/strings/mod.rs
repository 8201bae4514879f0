//! The ufuncs behind `np.strings`, for `S`, `U` and `StringDType`.

mod compare;
mod edit;
mod inspect;
mod methods;
mod resolve;
mod rows;

use std::cmp::Ordering;

use montane_text::search::Ends;
use montane_text::unicode;
use resolve::{Output, Recipe};
use rows::Call;

use crate::prelude::*;
use crate::ufunc::{Definition, Plan, Request, own_dtype};
use crate::ufuncs;

/// A recipe for the given operands, whose loop is an expression in `$call`.
macro_rules! recipe {
    ($operands:literal -> $output:expr, $call:ident => $body:expr) => {
        Recipe {
            operands: $operands,
            output: $output,
            body: |vm, inputs, outputs| {
                let $call = Call { vm, inputs, outputs };
                $body
            },
        }
    };
}

/// Declares ufuncs that are only for strings.
macro_rules! string_ufuncs {
    ($call:ident; $($static:ident $name:ident($operands:literal) -> $count:literal $output:expr => $body:expr;)*) => {
        ufuncs!(CORE, StringUfuncs; $(
            $static $name = Definition::new($operands.len(), $count)
                .resolver(|vm, request| recipe!($operands -> $output, $call => $body).plan(vm, request));
        )*);
    };
}

string_ufuncs! {
    call;
    STR_LEN str_len("s") -> 1 Output::Integer => inspect::length(call);
    ISALNUM isalnum("s") -> 1 Output::Truth => inspect::each(call, "isalnum", unicode::is_alnum);
    ISALPHA isalpha("s") -> 1 Output::Truth => inspect::each(call, "isalpha", unicode::is_alpha);
    ISDIGIT isdigit("s") -> 1 Output::Truth => inspect::each(call, "isdigit", unicode::is_digit);
    ISDECIMAL isdecimal("u") -> 1 Output::Truth => inspect::each(call, "isdecimal", unicode::is_decimal);
    ISNUMERIC isnumeric("u") -> 1 Output::Truth => inspect::each(call, "isnumeric", unicode::is_numeric);
    ISSPACE isspace("s") -> 1 Output::Truth => inspect::whole(call, "isspace", inspect::is_space);
    ISLOWER islower("s") -> 1 Output::Truth => inspect::whole(call, "islower", inspect::is_lower);
    ISUPPER isupper("s") -> 1 Output::Truth => inspect::whole(call, "isupper", inspect::is_upper);
    ISTITLE istitle("s") -> 1 Output::Truth => inspect::whole(call, "istitle", inspect::is_title);
    FIND find("ssii") -> 1 Output::Integer => inspect::find(call, "find");
    RFIND rfind("ssii") -> 1 Output::Integer => inspect::find(call, "rfind");
    INDEX index("ssii") -> 1 Output::Integer => inspect::find(call, "index");
    RINDEX rindex("ssii") -> 1 Output::Integer => inspect::find(call, "rindex");
    COUNT count("ssii") -> 1 Output::Integer => inspect::count(call);
    STARTSWITH startswith("ssii") -> 1 Output::Truth => inspect::has_affix(call, "startswith", <[u8]>::starts_with);
    ENDSWITH endswith("ssii") -> 1 Output::Truth => inspect::has_affix(call, "endswith", <[u8]>::ends_with);
    STRIP_WHITESPACE _strip_whitespace("s") -> 1 Output::Part => edit::strip_whitespace(call, Ends::Both);
    LSTRIP_WHITESPACE _lstrip_whitespace("s") -> 1 Output::Part => edit::strip_whitespace(call, Ends::Left);
    RSTRIP_WHITESPACE _rstrip_whitespace("s") -> 1 Output::Part => edit::strip_whitespace(call, Ends::Right);
    STRIP_CHARS _strip_chars("ss") -> 1 Output::Part => edit::strip_characters(call, Ends::Both);
    LSTRIP_CHARS _lstrip_chars("ss") -> 1 Output::Part => edit::strip_characters(call, Ends::Left);
    RSTRIP_CHARS _rstrip_chars("ss") -> 1 Output::Part => edit::strip_characters(call, Ends::Right);
    SLICE_TEXT _slice("siii") -> 1 Output::Part => edit::slice(call);
    REPLACE _replace("sssi") -> 1 Output::Given => edit::replace(call);
    EXPANDTABS _expandtabs("si") -> 1 Output::Given => edit::expand_tabs(call);
    EXPANDTABS_LENGTH _expandtabs_length("si") -> 1 Output::Integer => edit::expanded_length(call);
    CENTER _center("sis") -> 1 Output::Given => edit::pad(call, "_center", |all, width| all / 2 + (all & width & 1));
    LJUST _ljust("sis") -> 1 Output::Given => edit::pad(call, "_ljust", |_, _| 0);
    RJUST _rjust("sis") -> 1 Output::Given => edit::pad(call, "_rjust", |all, _| all);
    ZFILL _zfill("si") -> 1 Output::Given => edit::fill_with_zeros(call);
    PARTITION _partition("ss") -> 3 Output::Given => edit::partition(call, "_partition");
    RPARTITION _rpartition("ss") -> 3 Output::Given => edit::partition(call, "_rpartition");
    PARTITION_INDEX _partition_index("ssi") -> 3 Output::Given => edit::partition(call, "_partition");
    RPARTITION_INDEX _rpartition_index("ssi") -> 3 Output::Given => edit::partition(call, "_rpartition");
}

/// The plan of a ufunc that is not only for strings, when some of its operands are.
pub fn resolve(vm: &mut Vm, request: &Request<'_>) -> PyResult<Option<Plan>> {
    macro_rules! comparison {
        ($op:ident, $name:literal) => {
            recipe!("ss" -> Output::Truth, call => compare::compare(call, CompareOp::$op, $name))
        };
    }
    let kinds = || request.inputs.iter().map(|input| own_dtype(input).kind());
    let recipe = match request.definition.name {
        "equal" => comparison!(Eq, "equal"),
        "not_equal" => comparison!(Ne, "not_equal"),
        "less" => comparison!(Lt, "less"),
        "less_equal" => comparison!(Le, "less_equal"),
        "greater" => comparison!(Gt, "greater"),
        "greater_equal" => comparison!(Ge, "greater_equal"),
        "add" if kinds().all(Kind::is_fixed_text) && kinds().min() != kinds().max() && request.fixed[0].is_none() => {
            return Err(request.mismatch(vm));
        }
        "add" => recipe!("ss" -> Output::Joined, call => edit::add(call)),
        "multiply" if kinds().next().is_some_and(Kind::is_text) => {
            recipe!("sn" -> Output::Given, call => edit::multiply(call))
        }
        "multiply" => recipe!("ns" -> Output::Given, call => edit::multiply(call)),
        "minimum" => recipe!("tt" -> Output::Part, call => compare::extreme(call, Ordering::Less)),
        "maximum" => recipe!("tt" -> Output::Part, call => compare::extreme(call, Ordering::Greater)),
        "isnan" => recipe!("t" -> Output::Truth, call => compare::is_nan(call)),
        _ => return Ok(None),
    };
    recipe.plan(vm, request)
}
