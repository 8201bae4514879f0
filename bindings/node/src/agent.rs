//! The part of one `Sandbox` that every binding shares, from `montane-agent`. `lib/sandbox/agent.ts` gives the shape of
//! each request. It runs no program, so it answers at once, on the thread that asks.

use crate::options::Options;
use crate::order::{MALFORMED, split};
use crate::step::{self, Field, write_list};
use montane_agent::{CALL, Ledger, Surroundings, Toolbox, Transcript, Waiting, Wire};
use montane_driver::DumpKey;
use montane_types::{CallId, MontyObject, Packed, Writer};
use std::cell::RefCell;
use std::mem::{replace, take};
use std::rc::Rc;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

thread_local! {
    /// Most hosts give each conversation the same tools.
    static LAST_TOOLS: RefCell<Option<(String, Rc<Toolbox>)>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub struct Agent(Option<Conversation>);

struct Conversation {
    toolbox: Rc<Toolbox>,
    surroundings: Surroundings,
    dump_key: DumpKey,
    ledger: Ledger,
    transcript: Transcript,
}

impl Agent {
    /// Gives the step `done`, or `misuse` with the reason for a refusal.
    pub fn answer(&mut self, request: Vec<u8>) -> Packed {
        self.try_answer(request).unwrap_or_else(|refusal| step::misuse(&refusal.to_string()))
    }

    fn try_answer(&mut self, request: Vec<u8>) -> Outcome<Packed> {
        let mut request = Packed::from_bytes(request).to_object()?;
        match (split(&mut request).ok_or(MALFORMED)?, &mut self.0) {
            (("open", [MontyObject::String(tools), options]), opened) => {
                Ok(opened.insert(Conversation::new(take(tools), &Options(take(options)))?).setup())
            }
            (("instructions", [files, mounts, packages]), Some(opened)) => {
                opened.surroundings.packages = texts(packages);
                Ok(step::done(opened.instructions(files, mounts)))
            }
            (("print", [MontyObject::String(text)]), Some(opened)) => {
                opened.transcript.push(text);
                Ok(step::done(true))
            }
            (("finish", [ending]), Some(opened)) => Ok(step::done(opened.finish(ending.as_str()))),
            ((tag, fields), Some(opened)) => opened.keep_ledger(tag, fields),
            _ => Err(MALFORMED.into()),
        }
    }
}

fn toolbox(tools: String) -> Outcome<Rc<Toolbox>> {
    LAST_TOOLS.with_borrow_mut(|last| match last {
        Some((known, toolbox)) if *known == tools => Ok(toolbox.clone()),
        _ => {
            let toolbox = Rc::new(Toolbox::new(serde_json::from_str(&tools)?, Wire::Json)?);
            Ok(last.insert((tools, toolbox)).1.clone())
        }
    })
}

fn items(list: &MontyObject) -> impl Iterator<Item = &MontyObject> {
    list.as_items().unwrap_or_default().iter()
}

fn texts(list: &MontyObject) -> Vec<String> {
    items(list).filter_map(MontyObject::as_str).map(str::to_owned).collect()
}

impl Conversation {
    fn new(tools: String, options: &Options) -> Outcome<Self> {
        let max_text = options.0.get("maxText").and_then(|limit| usize::try_from(limit.as_int()?).ok());
        let max_text = max_text.unwrap_or(Transcript::DEFAULT_LIMIT);
        Ok(Self {
            toolbox: toolbox(tools)?,
            surroundings: Surroundings { limits: options.session()?.limits, max_text, ..Surroundings::default() },
            dump_key: options.dump_key(),
            ledger: Ledger::default(),
            transcript: Transcript::new(max_text),
        })
    }

    fn setup(&self) -> Packed {
        let (toolbox, stubs) = (&self.toolbox, self.toolbox.stubs(None));
        step::done(Packed::build(|out| {
            write_list!(out, Toolbox::SETUP_CODE, CALL, toolbox.definitions(), stubs, toolbox.names());
        }))
    }

    fn instructions(&mut self, files: &MontyObject, mounts: &MontyObject) -> String {
        let mount = |pair: &MontyObject| {
            let [path, is_writable] = pair.as_items()? else { return None };
            Some((path.as_str()?.to_owned(), is_writable.as_bool()?))
        };
        (self.surroundings.files, self.surroundings.mounts) = (texts(files), items(mounts).filter_map(mount).collect());
        self.toolbox.instructions(&self.surroundings)
    }

    /// Without an ending, the text ends with the calls that wait.
    fn finish(&mut self, ending: Option<&str>) -> String {
        let transcript = replace(&mut self.transcript, Transcript::new(self.surroundings.max_text));
        transcript.finish(&ending.map_or_else(|| self.ledger.describe(), str::to_owned))
    }

    fn keep_ledger(&mut self, tag: &str, fields: &mut [MontyObject]) -> Outcome<Packed> {
        use MontyObject::{Bool, Bytes, Int, String};
        let (ledger, definitions) = (&mut self.ledger, self.toolbox.definitions());
        match (tag, fields) {
            ("hasInstalled", []) => return Ok(step::done(ledger.has_installed(definitions))),
            ("waiting", []) => return Ok(step::done(ledger.waiting().to_vec())),
            ("decide", [ids]) => return Ok(step::done(ledger.decide(&texts(ids))?)),
            ("takeAnswers", []) => return Ok(step::done(ledger.take_answers())),
            ("save", [Bytes(dump)]) => return Ok(step::done(&ledger.save(dump, &self.dump_key)[..])),
            ("load", [Bytes(saved)]) => {
                let (loaded, dump) = Ledger::load(saved, &self.dump_key)?;
                *ledger = loaded;
                return Ok(step::done(dump));
            }
            ("setInstalled", []) => ledger.set_installed(definitions),
            ("hold", [Int(id), String(tool), Bool(is_async), String(given), String(shown), String(summary)]) => {
                let (given, shown) = (take(given).into_bytes(), take(shown).into_bytes());
                let (call_id, tool, is_async, summary) = (*id as CallId, take(tool), *is_async, take(summary));
                ledger.hold(Waiting { call_id, tool, is_async, given, shown, summary });
            }
            ("keep", [pending]) => ledger.keep(&Vec::from_iter(items(pending).filter_map(crate::options::count))),
            ("keepAnswer", [Int(id), String(answer)]) => ledger.keep_answer(*id as CallId, take(answer).into_bytes()),
            ("endFeed", []) => ledger.end_feed(),
            _ => return Err(MALFORMED.into()),
        }
        Ok(step::done(ledger.waiting().len() as u64))
    }
}

impl Field for Waiting {
    fn write(&self, out: &mut Writer) {
        let [given, shown] = [&self.given, &self.shown].map(|json| String::from_utf8_lossy(json));
        write_list!(out, self.id(), self.call_id, self.tool, self.is_async, &*given, &*shown);
    }
}

impl Field for (CallId, Vec<u8>) {
    fn write(&self, out: &mut Writer) {
        let answer = String::from_utf8_lossy(&self.1);
        write_list!(out, self.0, &*answer);
    }
}
