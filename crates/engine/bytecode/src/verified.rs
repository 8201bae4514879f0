//! The proof that code has passed the verifier.

use std::ops::Deref;

use serde::Serialize;

use crate::{InvalidCode, Unit, verify, verify_code};

/// A unit that the VM can run without checking its operands. It cannot be changed.
///
/// ```compile_fail,E0423
/// fn forge(unit: montane_bytecode::Unit) -> montane_bytecode::Verified {
///     montane_bytecode::Verified(unit)
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Verified(Unit);

impl Verified {
    /// Checks the code of a module or a function, and all the code inside it.
    pub fn new(unit: Unit) -> Result<Self, InvalidCode> {
        verify_code(&unit.code, &unit.source).map(|()| Self(unit))
    }

    /// As [`Self::new`], for code that must be a module's.
    pub fn module(unit: Unit) -> Result<Self, InvalidCode> {
        verify(&unit).map(|()| Self(unit))
    }

    /// For what the compiler has made. Only a debug build checks it.
    ///
    /// # Safety
    /// [`Self::new`] would accept `unit`.
    #[allow(unsafe_code)]
    pub unsafe fn unchecked(unit: Unit) -> Self {
        debug_assert_eq!(verify_code(&unit.code, &unit.source), Ok(()));
        Self(unit)
    }

    /// The functions and classes directly inside, which were checked with it.
    pub fn children(&self) -> impl Iterator<Item = Self> {
        self.code.children.iter().map(|code| Self(Unit { source: self.source.clone(), code: code.clone() }))
    }

    /// The unit, to change. It has to be verified again afterwards.
    pub fn into_unit(self) -> Unit {
        self.0
    }
}

impl Deref for Verified {
    type Target = Unit;

    fn deref(&self) -> &Unit {
        &self.0
    }
}
