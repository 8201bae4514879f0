//! Random streams and distributions that give numpy's numbers, bit for bit.
//!
//! The order of the draws and of each floating-point operation is part of a seeded stream, so neither may change.

mod binomial;
mod continuous;
mod discrete;
mod hypergeometric;
mod integers;
mod law;
mod sampler;
pub mod seeding;
mod stream;
mod ziggurat;

pub use integers::Bounded;
pub use law::{Law, Parameters};
pub use sampler::Sampler;
pub use stream::Stream;
pub use ziggurat::Real;
