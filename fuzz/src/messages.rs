//! What a worker could send, as its host takes it: decoded, shown, and answered from a mount. Each value is also
//! given to a session, as a worker takes one.

use std::sync::LazyLock;
use std::time::Duration;

use montane::types::{Answer, Feed, Packed, Progress, Request, RequestKind};
use montane::{MountMode, MountSpec, Session};
use montane_driver::protocol::Reply;
use montane_driver::{Driver, Mounts, Move};
use tempfile::TempDir;

use super::{Target, config, quiet};

pub const TARGET: Target = Target { name: "messages", run, seeds };

/// It is only ever mounted beneath an overlay, so it stays as it is.
static DIRECTORY: LazyLock<TempDir> = LazyLock::new(|| {
    let directory = tempfile::tempdir().unwrap();
    std::fs::create_dir(directory.path().join("sub")).unwrap();
    std::fs::write(directory.path().join("sub/a.py"), "value = 1\n").unwrap();
    directory
});

fn driver() -> Driver {
    let mut driver = Driver::new(config().limits);
    let mount = MountSpec::new(DIRECTORY.path(), "/data", MountMode::Overlay).unwrap();
    driver.begin_feed(&mut Feed::default(), Mounts::new(vec![mount]).unwrap()).unwrap();
    driver
}

/// No sleep is slept, and each question is declined.
fn answer(driver: &mut Driver, request: &Request) -> Answer {
    driver.take(Progress::Paused(request.clone()));
    loop {
        let outcome = match driver.next_move().unwrap() {
            Move::Resume(answer) => return answer,
            Move::Ask(_) | Move::Show(_) => Answer::NotFound,
            Move::Sleep(_) => Answer::Continue,
        };
        driver.reply(outcome).unwrap();
    }
}

fn take(value: &Packed) {
    drop(value.to_object());
    let mut session = Session::new(config());
    session.feed(Feed::new("value = given()\nrepr(value)\nvalue"), &mut quiet());
    session.resume(Answer::Return(value.clone()), &mut quiet());
}

/// The data is a run of replies.
fn run(mut data: &[u8]) -> bool {
    let (mut driver, mut decoded) = (driver(), false);
    while let Ok((reply, rest)) = postcard::take_from_bytes(data) {
        (data, decoded) = (rest, true);
        match reply {
            Reply::Progress(Progress::Complete(value), ..) => take(&value),
            Reply::Progress(Progress::Failed(exception), ..) | Reply::Refused(exception) => {
                drop(exception.to_string());
                let mut session = Session::new(config());
                session.feed(Feed::new("fail()"), &mut quiet());
                session.resume(Answer::Raise(exception), &mut quiet());
            }
            Reply::Progress(Progress::Paused(request), ..) => {
                if let RequestKind::Function(call) = &request.kind {
                    [&call.args, &call.kwargs].into_iter().for_each(take);
                }
                answer(&mut driver, &request);
            }
            _ => {}
        }
    }
    driver.save();
    decoded
}

const PROGRAMS: [&str; 8] = [
    "a = [1, -2**70, 1.5, 2j, 'é', b'b', bytearray(1), None, ..., {1: (2,)}, {3}, frozenset()]\na.append(a)\nf(a, k=a)",
    "from datetime import *\nimport decimal, zoneinfo\ndecimal.Decimal('1.5'), date.min, time(1, tzinfo=UTC), \
     timedelta(1), datetime(2020, 1, 2, tzinfo=zoneinfo.ZoneInfo('Asia/Tokyo'))",
    "import collections, dataclasses\n@dataclasses.dataclass\nclass A: x: int\n\
     A(1), collections.namedtuple('P', 'x')(1), range(3), KeyError(1), len, int, A, iter([])",
    "def f():\n    try: 1 / 0\n    except Exception as e: raise ExceptionGroup('g', [e]) from e\nf()",
    "with open('/data/b', 'w') as f: f.write('b')\nopen('/data/b', 'ab').write(b'c')\nopen('/data/b').read()",
    "import os\nos.mkdir('/data/c')\nos.rename('/data/sub', '/data/c/d')\nos.stat('/data/c')\nlist(os.walk('/data'))\n\
     os.truncate('/data/c/d/a.py', 3)\nos.chmod('/data/c', 0o700)\nos.remove('/data/c/d/a.py')\nos.rmdir('/data/c/d')",
    "import sys\nsys.path.append('/data')\nimport sub.a, missing",
    "from pathlib import Path\nlist(Path('/data').rglob('*.py')), Path('/data/sub/..').resolve(), unknown",
];

/// All that a worker would send for each program.
fn seeds() -> Vec<Vec<u8>> {
    let transcript = |program: &str| {
        let (mut session, mut driver, mut sent) = (Session::new(Default::default()), driver(), Vec::new());
        let mut progress = session.feed(Feed::new(program), &mut quiet());
        loop {
            sent = postcard::to_extend(&Reply::Progress(progress.clone(), Duration::ZERO, false), sent).unwrap();
            let Progress::Paused(request) = progress else { return sent };
            progress = session.resume(answer(&mut driver, &request), &mut quiet());
        }
    };
    PROGRAMS.map(transcript).into()
}
