//! Dumps that are changed and given a valid checksum again. Each is refused, or runs within its limits.

use montane::types::{Answer, Feed, Packed};
use montane::{MontyRun, Session};
use montane_vm::envelope::reseal;

use super::{Target, config, files, quiet};

pub const TARGET: Target = Target { name: "dumps", run, seeds };

/// Answers a few pauses, and then looks at all that is left.
pub(super) fn finish(session: &mut Session) {
    for _ in 0..8 {
        let one = || Packed::build(|out| out.int(1));
        let settled = session.pending_calls().into_iter().map(|(id, _)| (id, Ok(one()))).collect::<Vec<_>>();
        session.resume(if settled.is_empty() { Answer::Return(one()) } else { Answer::Settled(settled) }, &mut quiet());
    }
    session.variables();
    session.dump();
}

fn run(data: &[u8]) -> bool {
    let mut dump = data.to_vec();
    reseal(&mut dump);
    if let Ok(program) = MontyRun::load(&dump) {
        drop(program.run(vec![20.into()], config(), quiet()));
        return true;
    }
    let Ok(mut session) = Session::load(&dump, config()) else { return false };
    if session.is_idle() {
        session.feed(Feed::new("report()"), &mut quiet());
    }
    finish(&mut session);
    session.shutdown(&mut quiet());
    true
}

fn seeds() -> Vec<Vec<u8>> {
    files("tests/dumps", "dump")
}
