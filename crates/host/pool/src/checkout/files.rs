//! The files of the session's workspace.

use super::Checkout;
use crate::PoolError;
use montane_driver::protocol::{Command, Reply};
use montane_types::{Packed, WorkspaceFiles, changed_files_request};

impl WorkspaceFiles for Checkout {
    type Error = PoolError;

    fn ask_workspace(&mut self, request: Packed) -> Result<Packed, PoolError> {
        self.check_size(request.as_bytes().len())?;
        match self.ask(Command::Files(request))? {
            Reply::Files(reply) => Ok(reply),
            _ => Err(self.connection.fail_for_nonsense()),
        }
    }

    fn take_changed(&mut self) -> Result<Packed, PoolError> {
        if !self.may_have_changed_files {
            return self.require_rest().map(|()| Packed::build(|writer| writer.dict(0)));
        }
        self.ask_workspace(changed_files_request()).inspect(|_| self.may_have_changed_files = false)
    }
}
