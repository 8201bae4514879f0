//! The [`Agent`]s of a page, in an instance of this module that runs on the page's own thread and has no session.

use super::imports;
use crate::agent::Agent;
use std::cell::RefCell;
use std::collections::BTreeMap;

thread_local! {
    static AGENTS: RefCell<BTreeMap<u32, Agent>> = const { RefCell::new(BTreeMap::new()) };
}

/// Gives the request that is waiting to the agent of this number, which is made on first use, and emits its answer.
#[expect(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn ask_agent(number: u32, size: usize) {
    imports::emit(&AGENTS.with_borrow_mut(|agents| agents.entry(number).or_default().answer(imports::order(size))));
}

#[expect(unsafe_code)]
#[unsafe(no_mangle)]
extern "C" fn close_agent(number: u32) {
    AGENTS.with_borrow_mut(|agents| agents.remove(&number));
}
