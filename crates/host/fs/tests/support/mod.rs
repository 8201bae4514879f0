use std::path::Path;

use montane_fs::{MountMode, MountSpec, MountTable};
use montane_types::{Answer, Call, MontyException, MontyObject};

pub fn mounted(root: &Path, mode: MountMode) -> MountTable {
    MountTable::new(vec![MountSpec::new(root, "/data", mode).unwrap()]).unwrap()
}

pub fn path(relative: &str) -> MontyObject {
    MontyObject::Path(format!("/data/{relative}"))
}

pub fn ask_with(
    table: &mut MountTable,
    name: &str,
    args: Vec<MontyObject>,
    kwargs: Vec<(&str, MontyObject)>,
) -> Result<MontyObject, MontyException> {
    let kwargs = MontyObject::Dict(kwargs.into_iter().map(|(key, value)| (key.into(), value)).collect()).pack();
    match table.handle_os_call(&Call { kwargs, ..Call::new(name, MontyObject::Tuple(args).pack()) }) {
        Some(Answer::Return(value)) => Ok(value.to_object()?),
        Some(Answer::Raise(error)) => Err(error),
        other => panic!("{name} was answered with {other:?}"),
    }
}

pub fn ask(table: &mut MountTable, name: &str, args: Vec<MontyObject>) -> Result<MontyObject, MontyException> {
    ask_with(table, name, args, Vec::new())
}
