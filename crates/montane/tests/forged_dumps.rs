//! Dumps that are changed and given a valid checksum again: each is refused or runs, and none panics.

use montane::types::{Answer, Feed, Packed, Progress};
use montane::{Hooks, ResourceLimits, Session, SessionConfig};
use montane_vm::dump::reseal;

const PROGRAMS: [&str; 3] = [
    "
class Base:
    __slots__ = ('kept', '__weakref__')
class Text(str): pass
class Node(Base):
    def __init__(self, n):
        self.kept, self.n = Text('é' * n), pause(n)
    @property
    def size(self): return self.n + len(self.kept)
def nodes(count):
    try:
        for n in range(count):
            yield from [Node(n)]
    finally:
        table.clear()
table = {(1, 2.5): {3, 'x'}, 'big': 10 ** 30, 'bytes': bytearray(b'ab')}
sum(node.size for node in sorted(nodes(3), key=lambda node: pause(-node.n)))
",
    "
import collections, functools, itertools, json, re
counts = collections.Counter('abca')
queue = collections.deque(itertools.chain('ab', zip('cd', itertools.count())), 3)
twice = functools.lru_cache(lambda n: pause(n))
json.dumps([{1}, counts], default=lambda item: re.sub('a', lambda match: str(twice(1)), 'aba'))
",
    "
import asyncio, datetime, decimal
async def job(n):
    await asyncio.sleep(0)
    return pause(n) * decimal.Decimal('1.5'), datetime.date(2020, 1, n)
await asyncio.gather(job(1), job(2))
",
];

fn config() -> SessionConfig {
    let limits =
        ResourceLimits { max_feed_steps: Some(20_000), max_memory: Some(8 << 20), ..ResourceLimits::default() };
    SessionConfig { limits, ..SessionConfig::default() }
}

fn finish(session: &mut Session) {
    for _ in 0..20 {
        session.resume(Answer::Return(Packed::build(|out| out.int(1))), &mut Hooks::default());
    }
    session.variables();
    session.dump();
}

#[test]
fn forged_dumps_are_refused_or_run() {
    let rounds = std::env::var("FORGERIES").map_or(1500, |rounds| rounds.parse().unwrap());
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut random = |below: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % below
    };
    for program in PROGRAMS {
        let mut session = Session::new(config());
        assert!(matches!(session.feed(Feed::new(program), &mut Hooks::default()), Progress::Paused(_)));
        let (dump, mut loaded) = (session.dump(), 0);
        for _ in 0..rounds {
            let mut forged = dump.clone();
            for _ in 0..=random(2) {
                let at = random(forged.len());
                forged[at] = match random(3) {
                    0 => forged[at].wrapping_add(1),
                    1 => forged[random(dump.len())],
                    _ => random(256) as u8,
                };
            }
            reseal(&mut forged);
            if let Ok(mut session) = Session::load(&forged, config()) {
                loaded += 1;
                finish(&mut session);
            }
        }
        assert!(loaded > rounds / 20 && loaded < rounds, "{loaded} of {rounds} loaded");
    }
}
