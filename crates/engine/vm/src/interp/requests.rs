//! Asking the host, and taking its answer.
//!
//! A request that has been answered is filled in again for the next one, so a loop of host calls allocates nothing.

use montane_types::{Answer, Call, CallId, Request, RequestKind, SourceRange};

use super::Pause;
use crate::prelude::*;

/// A request that holds more than this is not kept, since no limit counts it.
const MAX_SPARE_BYTES: usize = 4096;

impl Code {
    /// Says where an instruction is in the source.
    fn locate(&self, position: u32, range: &mut SourceRange) {
        let span = self.span(position);
        if *range.filename != *self.source.filename {
            range.filename = (*self.source.filename).into();
        }
        (range.start, range.end) = (span.start, span.start.saturating_add(span.len));
    }
}

impl Vm {
    /// A request to fill in, which may hold an earlier one.
    pub(crate) fn spare_request(&mut self) -> Box<Request> {
        let blank =
            || Request { call_id: 0, position: SourceRange::default(), kind: RequestKind::Function(Call::default()) };
        self.spare_request.take().unwrap_or_else(|| Box::new(blank()))
    }

    /// Pauses for the host. Whatever waits for this step must call [`Self::take_answer`] at once.
    pub fn ask_host(&mut self, kind: RequestKind) -> Step {
        let mut request = self.spare_request();
        request.kind = kind;
        self.send_request(request)
    }

    /// As [`Self::ask_host`], on behalf of code that is not running.
    pub(crate) fn ask_host_at(&mut self, kind: RequestKind, code: &Code, position: u32) -> Step {
        let mut request = self.spare_request();
        request.kind = kind;
        code.locate(position, &mut request.position);
        self.pause_with(request)
    }

    /// As [`Self::ask_host`], for a spare request whose kind is filled in.
    pub(crate) fn send_request(&mut self, mut request: Box<Request>) -> Step {
        let is_shown = |code: &Code| !code.source.hidden && !code.source.text.is_empty();
        let mut frames = self.stack.frames.iter().rev();
        match frames
            .find_map(|frame| Some((frame.body().map(|body| body.code()).filter(|code| is_shown(code))?, frame)))
        {
            Some((code, frame)) => code.locate(frame.position() as u32, &mut request.position),
            None => request.position = SourceRange::default(),
        }
        self.pause_with(request)
    }

    fn pause_with(&mut self, mut request: Box<Request>) -> Step {
        self.roots.calls_made = self.roots.calls_made.wrapping_add(1);
        request.call_id = self.roots.calls_made;
        self.pause_for(Pause::Host(request))
    }

    /// The host's answer, never `Abort`, and the id of the request that it answers.
    #[inline]
    pub fn take_answer(&mut self) -> (CallId, Answer) {
        self.answer.take().unwrap_or((0, Answer::NotFound))
    }

    /// The outcome of the step that `ask_host` returned.
    #[inline]
    pub(crate) fn answered(&mut self, mut request: Box<Request>, answer: Answer) -> Step {
        if let Answer::Abort(exception) = answer {
            return Err(self.abort(exception));
        }
        self.answer = Some((request.call_id, answer));
        self.give_way_after_host_call();
        if let RequestKind::Function(call) | RequestKind::Os(call) = &mut request.kind
            && call.name.capacity() + call.args.bytes_mut().capacity() + call.kwargs.bytes_mut().capacity()
                <= MAX_SPARE_BYTES
        {
            self.spare_request = Some(request);
        }
        Ok(Flow::ready(()))
    }
}
