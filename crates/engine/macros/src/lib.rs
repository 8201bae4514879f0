//! The macros that declare builtins. `docs/extending.md` shows how to use them.

mod members;
mod params;
mod state;

use proc_macro::TokenStream;
use syn::{Error, parse_macro_input};

/// Derives how a type is traced by the collector, saved in a dump and loaded from one.
///
/// Fields and variants are saved by position. On a field, `#[state(serde)]` saves plain data through
/// serde, `#[state(skip)]` leaves out data that holds no values, and `#[state(cache)]` leaves out data
/// that does; the last two load as their `Default`. On a payload, `#[state(check = path)]` names a
/// `fn(&Self) -> bool` that a loaded object must pass, and `#[state(refuse = path)]` a `fn(&Self) -> Option<&str>`
/// that gives a reason why it cannot be dumped now.
///
/// To change the fields, give the type a new `#[state(version = N)]`, and mark them with `since`, `default`, `was` or
/// `until`, as `docs/dump-format.md` describes. `#[state(name = "…")]` is what dumps and the schema call the type.
#[proc_macro_derive(State, attributes(state))]
pub fn derive_state(input: TokenStream) -> TokenStream {
    state::derive(&parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// Makes each function of `impl Name { … }` a member of the given class or module, and declares `Name`.
#[proc_macro_attribute]
pub fn members(owner: TokenStream, block: TokenStream) -> TokenStream {
    members::expand(&parse_macro_input!(owner), parse_macro_input!(block))
        .unwrap_or_else(Error::into_compile_error)
        .into()
}
