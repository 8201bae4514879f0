//! Choosing items by position or by mask.

mod blocks;
mod masked;
mod nonzero;
mod rows;
mod take;

pub use blocks::{Positions, Shifts, move_blocks};
pub use masked::{assign_where, operand_for};
pub use nonzero::{count_true, nonzero, true_positions};
pub use rows::{put_rows, take_rows};
pub use take::{Mode, take};

use crate::in_python;
use crate::prelude::*;

in_python!(methods of NDARRAY, Methods, "_numpy_choosing": choose, compress);
in_python!(functions of CORE, Functions, "_numpy_choosing": _place);
