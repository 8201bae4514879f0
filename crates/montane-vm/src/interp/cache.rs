#[derive(Default)]
pub(crate) struct AttrCache;
#[derive(Clone, Copy)]
pub(crate) struct Op(u64, u64);
#[derive(Default)]
pub(crate) struct Specialised {
    pub ops: Box<[std::cell::Cell<Op>]>,
}
impl Specialised {
    pub fn new(_: &super::code::Body, _: bool) -> Self {
        Self::default()
    }
}
impl crate::Vm {
    pub(super) fn dispatch(&mut self) -> crate::Step {
        Err(crate::error!(crate::exc::SYSTEM_ERROR, "no interpreter"))
    }
    pub(super) fn complete(&mut self, _: crate::Flow) -> crate::Step {
        self.dispatch()
    }
}
