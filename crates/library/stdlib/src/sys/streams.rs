//! The standard streams, which `io` implements.

use montane_vm::prelude::*;

use super::SYS;
use crate::io::Channel;

#[members(SYS)]
impl StandardStreams {
    #[constant]
    #[alias("__stdin__")]
    fn stdin(vm: &mut Vm) -> PyResult<Value> {
        Channel::Stdin.original(vm)
    }

    #[constant]
    #[alias("__stdout__")]
    fn stdout(vm: &mut Vm) -> PyResult<Value> {
        Channel::Stdout.original(vm)
    }

    #[constant]
    #[alias("__stderr__")]
    fn stderr(vm: &mut Vm) -> PyResult<Value> {
        Channel::Stderr.original(vm)
    }
}
