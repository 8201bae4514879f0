//! Arrays to and from files and text: `loadtxt`, `fromstring`, `fromfile` and `tofile`.

mod cells;
mod rows;

use crate::overrides::Like;
use crate::prelude::*;
use crate::{in_python, python};

in_python!(functions of CORE, Loading, "_numpy_loadtxt": _load_from_filelike);
in_python!(methods of NDARRAY, Saving, "_numpy_files": tofile);

/// Calls a function of `_numpy_files`, unless its `like` argument wants to make the result.
fn start_reader(vm: &mut Vm, name: &Ref<Str>, args: Args<'_>) -> Step {
    let like = args.keywords().get("like").map_or(Like::NONE, Like::of);
    if !like.is_given() {
        return python::start(vm, "_numpy_files", name, args);
    }
    let named: Vec<_> = args.keywords().iter().filter(|(name, _)| name.as_bytes() != b"like").collect();
    let named: Vec<_> = named.into_iter().map(|(name, value)| (name, Some(value.clone()))).collect();
    like.start_with(vm, name, args.positional(), &named)
}

#[members(CORE)]
impl Readers {
    fn fromfile(vm: &mut Vm, args: Args<'_>) -> Step {
        start_reader(vm, s!("fromfile"), args)
    }

    fn fromstring(vm: &mut Vm, args: Args<'_>) -> Step {
        start_reader(vm, s!("fromstring"), args)
    }
}
