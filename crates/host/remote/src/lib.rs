//! Sessions in the workers of `montane serve`, behind the [`Checkout`](montane_pool::Checkout) of a local pool.

pub mod access;
#[cfg(feature = "client")]
mod client;
pub mod protocol;

#[cfg(feature = "client")]
pub use client::{RemoteConfig, RemotePool};
