//! What a running program calls without pausing.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use montane_types::{Answer, Host, MontyException, Request, Stream};

type PrintCallback<'a> = &'a mut dyn FnMut(Stream, &str) -> Result<(), MontyException>;

/// Where `print` goes.
#[derive(Default)]
pub enum PrintWriter<'a> {
    /// To the standard output and error of this process.
    #[default]
    Stdout,
    /// Discards it.
    Disabled,
    /// Both streams are appended, without limit.
    Collect(&'a mut String),
    /// An error ends the run, and the program cannot catch it.
    Callback(PrintCallback<'a>),
}

/// A [`PrintWriter`], and what else a run may call.
#[derive(Default)]
pub struct Hooks<'a> {
    /// Where the program's output goes.
    pub print: PrintWriter<'a>,
    /// Answers a request from inside a hook such as `__hash__`, where the program cannot pause.
    /// Without it, such a request raises a `RuntimeError` that names the hook.
    pub blocking: Option<&'a mut dyn FnMut(&Request) -> Answer>,
}

impl<'a> From<PrintWriter<'a>> for Hooks<'a> {
    fn from(print: PrintWriter<'a>) -> Self {
        Self { print, blocking: None }
    }
}

impl Host for Hooks<'_> {
    fn print(&mut self, stream: Stream, text: &str) -> Result<(), MontyException> {
        match &mut self.print {
            PrintWriter::Stdout => return stream.write_to_process(text),
            PrintWriter::Callback(callback) => return callback(stream, text),
            PrintWriter::Collect(output) => output.push_str(text),
            PrintWriter::Disabled => {}
        }
        Ok(())
    }

    fn answer_in_place(&mut self, request: &Request, _hook: &str) -> Option<Answer> {
        self.blocking.as_mut().map(|answer| answer(request))
    }

    fn monotonic(&mut self) -> Duration {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        EPOCH.elapsed()
    }

    fn wall_clock(&mut self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn entropy(&mut self, buffer: &mut [u8]) {
        getrandom::fill(buffer).expect("the system has a source of entropy");
    }
}
