//! The Rust pool, on real workers.

use montane_pool::{
    Callbacks, CheckoutOptions, DumpKind, Event, MountMode, MountSpec, Patience, Pauses, Pool, PoolConfig, PoolError,
    Question,
};
use montane_types::{Answer, Feed, MontyException, MontyObject, Packed, Stream, TypeCheck};
use std::time::Duration;

fn config() -> PoolConfig {
    PoolConfig { max_processes: 1, ..PoolConfig::new(env!("CARGO_BIN_EXE_montane")) }
}

#[derive(Default)]
struct Doubler {
    output: String,
}

impl Callbacks for Doubler {
    fn print(&mut self, _: Stream, text: &str) -> Result<(), MontyException> {
        self.output.push_str(text);
        Ok(())
    }

    fn answer(&mut self, question: Question) -> Answer {
        let Question::Function { call, .. } = question else { return Answer::NotFound };
        Answer::Return(Packed::from(2 * call.args.to_object().unwrap().as_items().unwrap()[0].as_int().unwrap()))
    }
}

#[test]
fn a_feed_prints_calls_the_host_and_reads_a_mount() {
    let mut session = Pool::new(config()).unwrap().checkout(CheckoutOptions::default()).unwrap();
    let mount = MountSpec::new(env!("CARGO_MANIFEST_DIR"), "/crate", MountMode::ReadOnly).unwrap();
    let (feed, mut host) = (Feed::new("print(open('Cargo.toml').read(9))\ndouble(21)"), Doubler::default());
    assert_eq!(session.feed(feed, vec![mount], &mut host).unwrap().to_object(), Ok(MontyObject::Int(42)));
    assert_eq!(host.output, "[package]\n");
}

#[test]
fn a_paused_feed_moves_to_another_session() {
    let pool = Pool::new(config()).unwrap();
    let mut first = pool.checkout(CheckoutOptions::default()).unwrap();
    first.start(Feed::new("1 + double(3)"), Vec::new(), Pauses::Shown).unwrap();
    let Ok(Event::Paused(request)) = first.next(Patience::Endless) else { panic!("the feed did not pause") };
    let dump = first.dump().unwrap();
    assert!(matches!(pool.checkout_within(CheckoutOptions::default(), Duration::ZERO), Err(PoolError::Exhausted)));
    drop(first);

    let mut second = pool.checkout(CheckoutOptions::default()).unwrap();
    second.load(&dump, DumpKind::Paused, Vec::new()).unwrap();
    assert!(matches!(second.next(Patience::Endless), Ok(Event::Paused(again)) if again == request));
    second.resume(Answer::Return(6.into())).unwrap();
    assert!(matches!(second.next(Patience::Endless), Ok(Event::Complete(value)) if value == 7.into()));
}

#[test]
fn a_feed_is_checked_or_refused_but_never_just_run() {
    let options = CheckoutOptions { type_check: Some(TypeCheck::default()), ..CheckoutOptions::default() };
    let mut session = Pool::new(config()).unwrap().checkout(options).unwrap();
    let feed = Feed::new("count: int = 'three'\ncount");
    let Err(PoolError::Exception(error)) = session.feed(feed.clone(), Vec::new(), &mut ()) else { panic!("it ran") };
    assert_eq!(error.from_type_checker, cfg!(feature = "typecheck"));
    assert!(error.message.contains(if error.from_type_checker { "invalid-assignment" } else { "no type checker" }));
    let value = session.feed(Feed { skip_type_check: true, ..feed }, Vec::new(), &mut ()).unwrap();
    assert_eq!(value.to_object(), Ok("three".into()));
}

#[test]
fn a_stuck_worker_is_killed_and_replaced() {
    let pool = Pool::new(PoolConfig { request_timeout: Some(Duration::from_secs(1)), ..config() }).unwrap();
    let run = |code| pool.checkout(CheckoutOptions::default())?.feed(Feed::new(code), Vec::new(), &mut ());
    assert!(matches!(run("while True: pass"), Err(PoolError::Crashed(crash)) if crash.timed_out));
    assert_eq!(run("2 + 2").unwrap(), 4.into());
}
