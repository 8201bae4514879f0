//! The host of the golden programs. It keeps nothing between pauses, so it can take over at any of them.

use montane::types::{Answer, Call, ClockPolicy, Feed, Kind, Packed, Progress, RandomStart, Request, RequestKind};
use montane::{
    Hooks, LoadError, MontyObject, MountMode, MountSpec, Packages, PrintWriter, ResourceLimits, Session, SessionConfig,
};
use montane_driver::{Driver, Mounts};

pub fn config() -> SessionConfig {
    let mut config = SessionConfig { limits: ResourceLimits::UNLIMITED, ..SessionConfig::default() };
    config.os_policy.clock = ClockPolicy::CallHost;
    config.os_policy.random_start = RandomStart::CallHost;
    config
}

/// A bundle that an earlier release made, which every later one must read.
pub fn packages() -> Packages {
    Packages::open(Some(&[crate::directory().join("orchard.bundle")])).unwrap()
}

pub fn load(dump: &[u8]) -> Result<Session, LoadError> {
    Session::load_with_packages(dump, config(), packages())
}

fn arguments(call: &Call) -> Vec<MontyObject> {
    call.args.to_object().unwrap().as_items().unwrap_or_default().to_vec()
}

/// `record(kind, *fields)` makes a value as a host would. Any other function gives its first argument.
fn result(call: &Call) -> Packed {
    match &arguments(call)[..] {
        [kind, fields @ ..] if call.name == "record" => {
            MontyObject::Record(Kind::from_name(kind.as_str().unwrap()).unwrap(), fields.to_vec()).pack()
        }
        arguments => arguments.first().map_or(Packed::NONE, MontyObject::pack),
    }
}

pub struct Script {
    session: Session,
    driver: Driver,
    printed: String,
}

impl Script {
    pub fn new(mut session: Session) -> Self {
        let mut driver = Driver::new(session.config().limits);
        let files = MountSpec::new(crate::directory().join("files"), "/files", MountMode::ReadOnly).unwrap();
        let mut feed = Feed::default();
        driver.begin_feed(&mut feed, Mounts::new(vec![files]).unwrap()).unwrap();
        session.grant(feed.grants.unwrap());
        Self { session, driver, printed: String::new() }
    }

    pub fn printed(self) -> String {
        self.printed
    }

    fn turn(&mut self, run: impl FnOnce(&mut Session, &mut Hooks) -> Progress) {
        let blocking = &mut |request: &Request| self.driver.answer_alone(request);
        let hooks = &mut Hooks { print: PrintWriter::Collect(&mut self.printed), blocking: Some(blocking) };
        if let Progress::Failed(error) = run(&mut self.session, hooks) {
            panic!("{error}");
        }
    }

    pub fn start(&mut self, source: &str, slice: Option<u64>) {
        self.session.set_slice_steps(slice);
        self.turn(|session, hooks| session.feed(Feed::new(source), hooks));
    }

    /// Shows each pause to `paused`. A session that is idle from the start is fed `report()`.
    pub fn finish(&mut self, mut paused: impl FnMut(&mut Session)) {
        if self.session.is_idle() {
            paused(&mut self.session);
            self.start("report()", None);
        }
        while !self.session.is_idle() {
            paused(&mut self.session);
            let request = self.session.pending_request().cloned();
            let answer = request.map_or(Answer::Continue, |request| self.answer(&request));
            self.turn(|session, hooks| session.resume(answer, hooks));
        }
    }

    fn answer(&mut self, request: &Request) -> Answer {
        let value = |object: MontyObject| Answer::Return(object.pack());
        match &request.kind {
            RequestKind::Function(call) if call.name == "later" => Answer::Future,
            RequestKind::Function(call) if call.name == "started" => Answer::Started,
            RequestKind::Function(call) => Answer::Return(result(call)),
            RequestKind::Lookup { name, .. } => value(name.as_str().into()),
            RequestKind::Futures { .. } => {
                Answer::Settled(self.session.pending_calls().iter().map(|(id, call)| (*id, Ok(result(call)))).collect())
            }
            RequestKind::Os(call) => match call.name.as_str() {
                "time.time" => value(MontyObject::Float(1e9)),
                "date.today" => value(MontyObject::Record(Kind::Date, vec![2001.into(), 9.into(), 9.into()])),
                "os.urandom" => value(MontyObject::Bytes(vec![7; arguments(call)[0].as_int().unwrap() as usize])),
                "system.async_sleep" => Answer::Future,
                _ => self.driver.answer_alone(request),
            },
        }
    }
}
