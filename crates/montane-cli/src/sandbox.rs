//! A session in this process, driven to the end of each piece of source.

use std::ops::ControlFlow;

use montane_bundle::{BundleError, Packages};
use montane_compiler::{CompileError, Mode, Options, compile, decode_source};
use montane_driver::{Answerers, Driver, Mounts};
use montane_types::{Feed, MontyException, MontyObject, Packed, SessionConfig, Workspace};
use montane_vm::Session;
use montane_worker::{TypeChecker, Verdict};

use crate::arguments::Arguments;
use crate::console::Console;
use crate::streams::Streams;

pub struct Sandbox {
    pub console: Console,
    session: Session,
    checker: TypeChecker,
}

/// Bundles that were named are checked in full, as a pool checks them.
fn packages(arguments: &Arguments) -> Result<Packages, BundleError> {
    let packages = Packages::open(arguments.packages.as_deref())?;
    arguments.packages.iter().try_for_each(|_| packages.check()).map(|()| packages)
}

impl Sandbox {
    /// Mounts and their overlays last as long as the process does.
    pub fn new(arguments: &Arguments) -> Result<Self, MontyException> {
        let mut driver = Driver::new(arguments.config.limits);
        let mut feed = Feed { cwd: arguments.cwd.clone(), ..Feed::default() };
        driver.set_answerers(Answerers::NONE);
        driver.begin_feed(&mut feed, Mounts::new(arguments.mounts.clone())?)?;
        driver.keep_mounts();
        let config = SessionConfig { workspace: Some(Workspace::scratch()), ..arguments.config.clone() };
        let mut session = Session::with_packages(
            config,
            packages(arguments).map_err(|error| MontyException::new("ValueError", error.0))?,
        );
        session.grant(feed.grants.unwrap_or_default());
        let mut this = Self {
            console: Console::new(driver, Streams::new(arguments.interactive)),
            session,
            checker: TypeChecker::default(),
        };
        feed.cwd.or(feed.initial_cwd).map(|cwd| this.session.set_cwd(&cwd)).transpose()?;
        if !arguments.argv.is_empty() {
            let argv = MontyObject::List(arguments.argv.iter().map(|argument| argument.as_str().into()).collect());
            let inputs = MontyObject::Dict(vec![("argv".into(), argv)]).pack();
            this.execute(b"__import__('sys').argv += argv; del argv", "<argv>", Mode::Script, &inputs)?;
        }
        this.checker.open(arguments.type_check.clone());
        Ok(this)
    }

    pub fn run(&mut self, source: &[u8], filename: &str, mode: Mode) -> Result<(), MontyException> {
        self.execute(source, filename, mode, &Packed::default())
    }

    fn check(&mut self, source: &str, filename: &str, mode: Mode) -> Result<(), MontyException> {
        // The prompt keeps its last result among the builtins.
        let host_names = Vec::from_iter((mode == Mode::Single).then(|| "_".to_owned()));
        let feed = Feed { host_names, ..Feed::new(source) };
        let mut verdict = self.checker.admit(feed, Some(filename), &mut self.session, &mut self.console);
        loop {
            verdict = match verdict {
                Verdict::Run(..) => return Ok(()),
                Verdict::Fail(error) => return Err(error),
                Verdict::Ask(request) => {
                    let answer = self.console.answer(&request);
                    self.checker.resume(answer, &mut self.session, &mut self.console)
                }
            }
        }
    }

    fn execute(&mut self, source: &[u8], filename: &str, mode: Mode, inputs: &Packed) -> Result<(), MontyException> {
        let options = Options { top_level_await: true, ..Options::new(mode) };
        let compiled: Result<_, CompileError> =
            decode_source(source, filename).and_then(|text| compile(&text, filename, options));
        let unit = compiled.map_err(|error| self.session.describe(error, &mut self.console))?;
        self.check(&unit.source.text, filename, mode)?;
        let mut progress = self.session.run(&unit, inputs, &mut self.console);
        loop {
            self.checker.observe(&progress);
            match self.console.attend(progress) {
                ControlFlow::Break(outcome) => return self.console.flush().and(outcome).map(drop),
                ControlFlow::Continue(answer) => progress = self.session.resume(answer, &mut self.console),
            }
        }
    }

    /// Waits for threads, then runs exit functions and finalizers. The heap is left for the operating system to free.
    pub fn shut_down(mut self) {
        for (module, function) in [("threading", "_shutdown"), ("atexit", "_run_exitfuncs")] {
            if self.session.has_imported(module) {
                self.checker.open(None);
                let (call, filename) = (format!("__import__('{module}').{function}()"), format!("<{module}>"));
                _ = self.run(call.as_bytes(), &filename, Mode::Script).inspect_err(|error| _ = report(error));
            }
        }
        self.session.shutdown(&mut self.console);
        _ = self.console.flush();
        std::mem::forget(self);
    }
}

/// Shows an uncaught exception as CPython does, and gives the exit status.
pub fn report(error: &MontyException) -> u8 {
    if error.base != "SystemExit" {
        eprintln!("{error}");
        return if error.base == "KeyboardInterrupt" { 130 } else { 1 };
    }
    let args = error.args.to_object().unwrap_or_default();
    match args.as_items() {
        Some([MontyObject::Int(status)]) => *status as u8,
        Some([MontyObject::Bool(status)]) => u8::from(*status),
        Some([] | [MontyObject::None]) => 0,
        None if error.message.is_empty() => 0,
        _ => {
            eprintln!("{}", error.message);
            1
        }
    }
}
