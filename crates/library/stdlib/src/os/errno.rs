//! `errno`

use montane_types::Errno;
use montane_vm::prelude::*;

module!(ERRNO = ModuleDef::new("errno").doc("Linux's error numbers, on every host."));

const ALIASES: [(&str, Errno); 3] = [("EWOULDBLOCK", Errno::EAGAIN), ("EDEADLK", Errno(35)), ("EOPNOTSUPP", Errno(95))];

pub(super) fn describe(code: i32) -> String {
    Errno(code)
        .message()
        .map_or_else(|| if code == 0 { "Success".into() } else { format!("Unknown error {code}") }, Into::into)
}

fn named() -> impl Iterator<Item = &'static (&'static str, Errno)> {
    Errno::ALL.iter().chain(&ALIASES)
}

#[members(ERRNO)]
impl ErrnoMembers {
    fn __getattr__(name: &Ref<Str>) -> PyResult<i32> {
        let found = named().find(|(known, _)| **name == **known);
        found.map(|(_, errno)| errno.0).ok_or_else(|| attribute_error!("module 'errno' has no attribute '{name}'"))
    }

    #[constant]
    fn __all__() -> Vec<&'static str> {
        named().map(|&(name, _)| name).chain(["errorcode"]).collect()
    }

    fn __dir__() -> Vec<&'static str> {
        Self::__all__()
    }

    #[constant]
    fn errorcode(vm: &mut Vm) -> PyResult<Ref<Dict>> {
        let names = Dict::empty();
        Errno::ALL.iter().try_for_each(|&(name, errno)| names.set(vm, &errno.0.into(), name.into()))?;
        Ok(names)
    }
}
