//! What TypeScript asks of a session. `lib/protocol.ts` gives the shape of each order.

use crate::options::Options;
use montane_driver::Answerers;
use montane_types::{Answer, ExceptionInfo, Feed, MontyException, MontyObject, Packed};
use std::mem::take;

pub enum Order {
    Open(Options),
    /// With `shown`, each request of the program is a pause for the host.
    Start {
        feed: Feed,
        shown: bool,
        answerers: Answerers,
    },
    Next,
    /// Answers a question of the driver.
    Reply(Answer),
    /// Answers a pause.
    Resume(Answer),
    ResumeAuto,
    PauseAgain,
    Dump,
    Load {
        dump: Vec<u8>,
        paused: bool,
        answerers: Answerers,
    },
    Variables,
    PendingCalls,
    /// A request of `WorkspaceFiles`.
    Files(Packed),
    TakeChangedFiles,
}

pub const MALFORMED: &str = "the TypeScript and the compiled part of this package are of different releases";

impl Order {
    pub fn parse(bytes: Vec<u8>) -> Option<Self> {
        use MontyObject::{Bool, Bytes, List, String};
        let mut order = Packed::from_bytes(bytes).to_object().ok()?;
        Some(match split(&mut order)? {
            ("open", [options]) => Self::Open(Options(take(options))),
            ("start", [String(code), Bytes(inputs), cwd, Bool(shown), Bool(skip), List(names), given]) => {
                let (inputs, cwd) = (Packed::from_bytes(take(inputs)), cwd.as_str().map(str::to_owned));
                let host_names = names.iter().filter_map(MontyObject::as_str).map(str::to_owned).collect();
                let feed =
                    Feed { code: take(code), inputs, cwd, skip_type_check: *skip, host_names, ..Feed::default() };
                Self::Start { feed, shown: *shown, answerers: answerers(given)? }
            }
            ("next", []) => Self::Next,
            ("reply", [given]) => Self::Reply(answer(given)?),
            ("resume", [given]) => Self::Resume(answer(given)?),
            ("resumeAuto", []) => Self::ResumeAuto,
            ("pauseAgain", []) => Self::PauseAgain,
            ("dump", []) => Self::Dump,
            ("load", [Bytes(dump), Bool(paused), given]) => {
                Self::Load { dump: take(dump), paused: *paused, answerers: answerers(given)? }
            }
            ("variables", []) => Self::Variables,
            ("pendingCalls", []) => Self::PendingCalls,
            ("files", request) => Self::Files(MontyObject::Tuple(request.iter_mut().map(take).collect()).pack()),
            ("takeChangedFiles", []) => Self::TakeChangedFiles,
            _ => return None,
        })
    }
}

fn answerers(given: &MontyObject) -> Option<Answerers> {
    let [handler, modules, images] = given.as_items()? else { return None };
    Some(Answerers { handler: handler.as_bool()?, modules: modules.as_bool()?, images: images.as_bool()? })
}

/// The tag that a list starts with, and the rest of it.
pub fn split(tagged: &mut MontyObject) -> Option<(&str, &mut [MontyObject])> {
    let MontyObject::List(items) = tagged else { return None };
    let (tag, fields) = items.split_first_mut()?;
    Some((tag.as_str()?, fields))
}

fn outcome(given: &mut MontyObject) -> Option<Result<Packed, MontyException>> {
    use MontyObject::{Bytes, Int, String};
    match split(given)? {
        ("return", [Bytes(value)]) => Some(Ok(Packed::from_bytes(take(value)))),
        ("raise", [String(type_name), String(base), String(message), Int(id)]) => {
            let (type_name, base, message, host_id) = (take(type_name), take(base), take(message), Some(*id as u64));
            Some(Err(ExceptionInfo { type_name, base, message, host_id, ..ExceptionInfo::default() }.into()))
        }
        _ => None,
    }
}

fn answer(given: &mut MontyObject) -> Option<Answer> {
    Some(match split(given)? {
        ("future", []) => Answer::Future,
        ("started", []) => Answer::Started,
        ("notFound", []) => Answer::NotFound,
        ("continue", []) => Answer::Continue,
        ("awaited", [result]) => Answer::Awaited(outcome(result)?),
        ("settled", [MontyObject::List(ids), MontyObject::List(results)]) => {
            let settle = |(id, result): (&MontyObject, _)| Some((id.as_int()? as u64, outcome(result)?));
            Answer::Settled(ids.iter().zip(results).map(settle).collect::<Option<_>>()?)
        }
        _ => outcome(given)?.into(),
    })
}
