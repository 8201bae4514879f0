use std::path::Path;

use montane_fs::{Conditions, MountMode, MountSpec, MountTable, SessionFiles};
use montane_types::{Answer, Call, MontyException, MontyObject, OsFunction};

/// What answers OS calls.
pub trait Files {
    fn answer_call(&mut self, call: &Call) -> Option<Answer>;
}

impl Files for MountTable {
    fn answer_call(&mut self, call: &Call) -> Option<Answer> {
        self.handle_os_call(call)
    }
}

impl Files for SessionFiles {
    fn answer_call(&mut self, call: &Call) -> Option<Answer> {
        self.prepare(Conditions { now: Some(1e9), free: 1 << 20 });
        self.answer(OsFunction::from_name(&call.name)?, call).ok()
    }
}

pub fn mounted(root: &Path, mode: MountMode) -> MountTable {
    MountTable::new(vec![MountSpec::new(root, "/workspace", mode).unwrap()]).unwrap()
}

pub fn path(relative: &str) -> MontyObject {
    MontyObject::Path(format!("/workspace/{relative}"))
}

pub fn ask_with(
    table: &mut impl Files,
    name: &str,
    args: Vec<MontyObject>,
    kwargs: Vec<(&str, MontyObject)>,
) -> Result<MontyObject, MontyException> {
    let kwargs = MontyObject::Dict(kwargs.into_iter().map(|(key, value)| (key.into(), value)).collect()).pack();
    match table.answer_call(&Call { kwargs, ..Call::new(name, MontyObject::Tuple(args).pack()) }) {
        Some(Answer::Return(value)) => Ok(value.to_object()?),
        Some(Answer::Raise(error)) => Err(error),
        other => panic!("{name} was answered with {other:?}"),
    }
}

pub fn ask(table: &mut impl Files, name: &str, args: Vec<MontyObject>) -> Result<MontyObject, MontyException> {
    ask_with(table, name, args, Vec::new())
}
