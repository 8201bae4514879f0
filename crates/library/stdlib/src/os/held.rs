//! How the embedded Python of open files holds writes back.

use montane_vm::prelude::*;

use super::host::HOST_OS;

#[members(HELD_WRITE)]
impl HeldWriteMethods {
    /// Where it goes in the file; `None` if it is appended.
    #[getter]
    fn offset(this: &Ref<HeldWrite>) -> Option<u64> {
        this.offset()
    }

    /// The position after it; `None` if it is appended.
    fn end(this: &Ref<HeldWrite>) -> Option<u64> {
        this.end()
    }

    /// As `end`, and it takes no more.
    fn seal(this: &Ref<HeldWrite>) -> Option<u64> {
        this.seal();
        this.end()
    }

    /// The bytes of one that was made without a path.
    fn take(vm: &mut Vm, this: &Ref<HeldWrite>) -> PyResult<Ref<Bytes>> {
        let data = this.take();
        vm.charge_bytes(data.len()).and_then(|()| Bytes::new(&data))
    }
}

#[members(HOST_OS)]
impl HeldWrites {
    /// Begins a write of at most `size` bytes: at an offset, after an earlier write, or with `None` at the end of the
    /// file. One without a path is the caller's to make.
    fn hold_write(
        vm: &mut Vm,
        path: Option<&Ref<Str>>,
        start: &Value,
        data: &Ref<Bytes>,
        size: i64,
    ) -> PyResult<Ref<HeldWrite>> {
        let offset = match start.exact::<HeldWrite>() {
            Some(earlier) => Some(earlier).inspect(|earlier| earlier.seal()).and_then(|earlier| earlier.end()),
            None if start.is_none() => None,
            None => Some(vm.to_i64(start)?.max(0) as u64),
        };
        vm.charge_bytes(data.len())?;
        let write = HeldWrite::new(offset, data, size.try_into().unwrap_or(0))?;
        path.map_or(Ok(()), |path| vm.hold_write(path, &write)).map(|()| write)
    }

    fn flush_writes(vm: &mut Vm, path: &Ref<Str>) -> Step {
        vm.start_flush(path)
    }

    /// Raises the error of a held write that was refused.
    fn check_writes(vm: &mut Vm, path: &Ref<Str>) -> PyResult<()> {
        vm.check_held_writes(path)
    }

    fn file_epoch(vm: &mut Vm) -> u64 {
        vm.file_epoch()
    }

    /// The session's `max_memory`, or `None`.
    fn memory_limit(vm: &mut Vm) -> Option<u64> {
        vm.config().limits.max_memory
    }
}
