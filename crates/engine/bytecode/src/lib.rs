//! Portable bytecode: what the compiler emits, the VM runs and a dump stores.
//!
//! Dumps outlive releases, so every enum here only grows at its end, and no field changes meaning.

mod code;
mod instr;
pub mod intrinsics;
mod operand;
mod verified;
mod verify;

pub use code::*;
pub use instr::*;
pub use operand::*;
pub use verified::Verified;
pub use verify::*;
