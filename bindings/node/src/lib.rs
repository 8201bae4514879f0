//! What the TypeScript in `lib/` drives: worker processes through a Node addon, or an interpreter in WebAssembly.
//!
//! Both take an [`order`] and answer with a [`step`]. Each is one packed tuple, so no JavaScript value is touched here.

mod agent;
#[cfg(not(target_family = "wasm"))]
pub mod native;
mod options;
mod order;
mod step;
#[cfg(target_family = "wasm")]
mod wasm;
