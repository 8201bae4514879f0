//! The OS calls that database files are made of. SQLite's stack lies beneath them, so they are answered in place.

use montane_types::OsFunction;
use montane_vm::prelude::*;

/// The reply, or `None` if nobody answers.
fn ask(vm: &mut Vm, function: OsFunction, args: &[Value]) -> PyResult<Option<Value>> {
    let step = vm.start_os_call(function, Args::new(args));
    Ok(vm.finish_flow(step)?.item().filter(|reply| !reply.is(&Value::ellipsis())))
}

fn require(vm: &mut Vm, function: OsFunction, args: &[Value]) -> PyResult<Value> {
    ask(vm, function, args)?.ok_or_else(|| {
        error!(exc::PERMISSION_ERROR, "the sandbox has no files here: use ':memory:', a mount or a workspace")
    })
}

fn bytes(reply: Value) -> PyResult<Ref<Bytes>> {
    reply.into_ref().map_err(|reply| error!(exc::OS_ERROR, "the host gave {} for a file's bytes", reply.type_name()))
}

/// An absolute path in the sandbox.
#[derive(Clone, Default, PartialEq)]
pub struct Path(pub Vec<u8>);

impl Path {
    fn value(&self, vm: &mut Vm) -> PyResult<Value> {
        match std::str::from_utf8(&self.0) {
            Ok(text) => Ok(text.into()),
            Err(_) => vm.call_method(&Bytes::new(&self.0)?.into(), s!("decode"), &tuple!["utf-8", "surrogateescape"]),
        }
    }

    fn call(&self, vm: &mut Vm, function: OsFunction, rest: &[Value]) -> PyResult<Value> {
        let args = [&[self.value(vm)?], rest].concat();
        require(vm, function, &args)
    }

    pub fn with_suffix(&self, suffix: &str) -> Self {
        Self([&self.0, suffix.as_bytes()].concat())
    }

    /// Checks that it can be read (`r`), or creates it unless it exists (`a`).
    pub fn open(&self, vm: &mut Vm, mode: &str) -> PyResult<()> {
        self.call(vm, OsFunction::Open, &[mode.into()]).map(drop)
    }

    pub fn exists(&self, vm: &mut Vm) -> PyResult<bool> {
        let path = self.value(vm)?;
        Ok(ask(vm, OsFunction::Exists, &[path])?.is_some_and(|reply| reply.as_bool() == Some(true)))
    }

    /// The size, and the time of the last write.
    pub fn stat(&self, vm: &mut Vm) -> PyResult<(u64, f64)> {
        let reply = self.call(vm, OsFunction::Stat, &[])?;
        let (size, modified) = (vm.get_item(&reply, &6.into())?, vm.get_item(&reply, &8.into())?);
        Ok((vm.to_i64(&size)?.max(0) as u64, vm.to_f64(&modified)?))
    }

    pub fn read(&self, vm: &mut Vm) -> PyResult<Ref<Bytes>> {
        self.call(vm, OsFunction::ReadBytes, &[]).and_then(bytes)
    }

    /// `None` if the file is a handler's, which gives only whole files.
    pub fn read_range(&self, vm: &mut Vm, offset: u64, len: usize) -> PyResult<Option<Ref<Bytes>>> {
        let args = [self.value(vm)?, offset.into(), len.into()];
        ask(vm, OsFunction::ReadRange, &args)?.map(bytes).transpose()
    }

    pub fn write(&self, vm: &mut Vm, data: &[u8]) -> PyResult<()> {
        self.call(vm, OsFunction::WriteBytes, &[Bytes::new(data)?.into()]).map(drop)
    }

    pub fn write_at(&self, vm: &mut Vm, offset: u64, data: &[u8]) -> PyResult<()> {
        self.call(vm, OsFunction::WriteBytesAt, &[offset.into(), Bytes::new(data)?.into()]).map(drop)
    }

    pub fn truncate(&self, vm: &mut Vm, len: u64) -> PyResult<()> {
        self.call(vm, OsFunction::Truncate, &[len.into()]).map(drop)
    }

    pub fn unlink(&self, vm: &mut Vm) -> PyResult<()> {
        self.call(vm, OsFunction::Unlink, &[]).map(drop)
    }
}
