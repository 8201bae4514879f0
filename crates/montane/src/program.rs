//! A compiled program.

use std::sync::Arc;

use montane_bytecode::{Unit, Verified};
use montane_compiler::{Mode, Options, compile};
use montane_types::{MontyException, MontyObject, Packed, Progress, ResourceLimits, SessionConfig};
use montane_vm::{Session, envelope};
use serde::{Deserialize, Serialize};

use crate::options::invalid;
use crate::progress::{advance, run_unattended};
use crate::{Hooks, LoadError, PrintWriter, RunOptions, RunProgress};

/// Starts the body of a program's dump, and never that of a session.
const PROGRAM: &[u8] = b"\xffprogram";

/// A program that is compiled once and can run many times, from many threads. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct MontyRun(Arc<Compiled>);

#[derive(Debug, Serialize, Deserialize)]
struct Compiled<U = Verified> {
    unit: U,
    inputs: Vec<String>,
    functions: Vec<String>,
}

crate::serde_as_dump!(MontyRun);

impl MontyRun {
    /// Each run gives values to `input_names`. Calling one of `external_function_names` pauses the run; so
    /// does any name that is not defined.
    pub fn new(
        code: impl AsRef<str>,
        script_name: &str,
        input_names: impl IntoIterator<Item: Into<String>>,
        external_function_names: impl IntoIterator<Item: Into<String>>,
    ) -> Result<Self, MontyException> {
        let unit = compile(code.as_ref(), script_name, Options::new(Mode::Feed))
            .map_err(|error| Session::new(SessionConfig::default()).describe(error, &mut Hooks::default()))?;
        let inputs = input_names.into_iter().map(Into::into).collect();
        let functions = external_function_names.into_iter().map(Into::into).collect();
        Ok(Self(Arc::new(Compiled { unit, inputs, functions })))
    }

    /// Runs to the end, and gives the value of the last expression. Sleeps are waited for, and whatever
    /// else the program asks of the host is declined.
    pub fn run<'a>(
        &self,
        inputs: Vec<MontyObject>,
        options: impl Into<RunOptions>,
        hooks: impl Into<Hooks<'a>>,
    ) -> Result<MontyObject, MontyException> {
        let hooks = &mut hooks.into();
        let (mut session, progress) = self.begin(&inputs, options.into(), hooks)?;
        run_unattended(&mut session, progress, hooks)
    }

    /// [`run`](Self::run) with only the recursion limit, printing to this process's output.
    pub fn run_no_limits(&self, inputs: Vec<MontyObject>) -> Result<MontyObject, MontyException> {
        self.run(inputs, ResourceLimits::UNLIMITED, PrintWriter::Stdout)
    }

    /// Runs to the first pause, under the default limits, printing to this process's output.
    pub fn start(&self, inputs: Vec<MontyObject>) -> Result<RunProgress, MontyException> {
        self.start_with(inputs, RunOptions::default(), PrintWriter::Stdout)
    }

    /// As [`start`](Self::start), with the given limits and hooks.
    pub fn start_with<'a>(
        &self,
        inputs: Vec<MontyObject>,
        options: impl Into<RunOptions>,
        hooks: impl Into<Hooks<'a>>,
    ) -> Result<RunProgress, MontyException> {
        let hooks = &mut hooks.into();
        let (session, progress) = self.begin(&inputs, options.into(), hooks)?;
        advance(session, Some(progress), hooks)
    }

    fn begin(
        &self,
        values: &[MontyObject],
        mut options: RunOptions,
        hooks: &mut Hooks,
    ) -> Result<(Session, Progress), MontyException> {
        let Compiled { unit, inputs, functions } = &*self.0;
        if values.len() != inputs.len() {
            return Err(MontyException::new(
                "TypeError",
                format!("expected {} inputs, got {}", inputs.len(), values.len()),
            ));
        }
        let stand_ins: Vec<_> = functions.iter().map(|name| MontyObject::host_function(name)).collect();
        let named = inputs.iter().zip(values).chain(functions.iter().zip(&stand_ins));
        let globals = pack_globals(named.map(|(name, value)| (name.as_str(), value)));
        unit.source.filename.as_ref().clone_into(&mut options.config.script_name);
        let mut session = options.new_session()?;
        let progress = session.run(unit, &globals, hooks);
        Ok((session, progress))
    }

    /// The compiled program, which [`load`](Self::load) restores without parsing.
    pub fn dump(&self) -> Vec<u8> {
        let mut bytes = envelope::unsealed();
        bytes.extend(PROGRAM);
        envelope::seal(postcard::to_extend(&*self.0, bytes).expect("a vector takes any bytes"))
    }

    /// The bytes need not be trusted.
    pub fn load(bytes: &[u8]) -> Result<Self, LoadError> {
        let body =
            envelope::open(bytes)?.strip_prefix(PROGRAM).ok_or_else(|| invalid("it holds no compiled program"))?;
        let Compiled::<Unit> { unit, inputs, functions } = postcard::from_bytes(body).map_err(invalid)?;
        Ok(Self(Arc::new(Compiled { unit: Verified::module(unit).map_err(invalid)?, inputs, functions })))
    }
}

pub(crate) fn pack_globals<'a>(globals: impl Iterator<Item = (&'a str, &'a MontyObject)> + Clone) -> Packed {
    match globals.clone().count() {
        0 => Packed::NONE,
        len => Packed::build(|out| {
            out.dict(len);
            for (name, value) in globals {
                out.str(name);
                value.write(out);
            }
        }),
    }
}
