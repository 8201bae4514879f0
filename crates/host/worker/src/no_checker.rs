//! Stands in for `checker.rs` in a build without the feature `typecheck`, and refuses what would need it.

use crate::verdict::Verdict;
use montane_driver::type_state;
use montane_types::{Answer, Feed, Host, MontyException, Progress, Request, TypeCheck};
use montane_vm::Session;
use std::time::Duration;

fn refusal() -> MontyException {
    MontyException::new("RuntimeError", "this build has no type checker, which needs the cargo feature `typecheck`")
}

pub enum State {}

#[derive(Default)]
pub struct TypeChecker {
    is_wanted: bool,
}

impl TypeChecker {
    pub fn open(&mut self, options: Option<TypeCheck>) {
        self.is_wanted = options.is_some();
    }

    pub fn is_worn(&self) -> bool {
        false
    }

    pub fn pending_request(&self) -> Option<&Request> {
        None
    }

    pub fn wrap(&self, dump: Vec<u8>) -> Vec<u8> {
        dump
    }

    pub fn split(dump: &[u8]) -> Result<(Option<State>, &[u8]), MontyException> {
        if type_state::is_in(dump) { Err(refusal()) } else { Ok((None, dump)) }
    }

    pub fn restore(&mut self, _: Option<State>) {}

    pub fn observe(&mut self, _: &Progress) {}

    pub fn admit(&mut self, feed: Feed, _: Option<&str>, _: &mut Session, _: &mut dyn Host) -> Verdict {
        if self.is_wanted && !feed.skip_type_check {
            Verdict::Fail(refusal())
        } else {
            Verdict::Run(feed, Duration::ZERO)
        }
    }

    pub fn resume(&mut self, _: Answer, _: &mut Session, _: &mut dyn Host) -> Verdict {
        Verdict::Fail(refusal())
    }
}
