//! The bytecode of a code object, which for a package's function is decoded on first use.

use std::cell::OnceCell;
use std::ops::Deref;
use std::sync::Arc;

use montane_bundle::Function;
use montane_bytecode::Code;

/// Dereferences to verified bytecode. In that of a package, the children are only stand-ins.
pub struct Bytecode {
    decoded: OnceCell<Arc<Code>>,
    packaged: Option<Function>,
}

impl Bytecode {
    pub(super) fn of(code: &Arc<Code>) -> Self {
        Self { decoded: code.clone().into(), packaged: None }
    }

    pub(super) fn of_package(function: Function) -> Self {
        Self { decoded: OnceCell::new(), packaged: Some(function) }
    }

    /// Its place in a bundle, if it has one.
    pub(crate) fn packaged(&self) -> Option<&Function> {
        self.packaged.as_ref()
    }

    /// Damage is reported when the code is prepared to run.
    #[cold]
    fn decode(&self) -> &Arc<Code> {
        let function = self.packaged.as_ref().expect("other code is decoded from the start");
        self.decoded.get_or_init(|| function.code_or_stand_in())
    }
}

impl Deref for Bytecode {
    type Target = Arc<Code>;

    #[inline]
    fn deref(&self) -> &Arc<Code> {
        self.decoded.get().unwrap_or_else(|| self.decode())
    }
}
