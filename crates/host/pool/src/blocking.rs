//! Running a feed to its end on the calling thread.

use crate::{Answerers, Checkout, Event, MountSpec, Patience, Pauses, PoolError, Question};
use montane_types::{Answer, Feed, MontyException, Packed, Stream};

/// The host's code for one feed. `()` prints to the host's streams and declines every question.
pub trait Callbacks {
    /// An error ends the feed.
    fn print(&mut self, stream: Stream, text: &str) -> Result<(), MontyException> {
        stream.write_to_process(text)
    }

    fn answer(&mut self, _question: Question) -> Answer {
        Answer::NotFound
    }

    /// What [`answer`](Self::answer) may answer. A workspace works without asking for the rest.
    fn answerers(&self) -> Answerers {
        Answerers::ALL
    }
}

impl Callbacks for () {
    fn answerers(&self) -> Answerers {
        Answerers::NONE
    }
}

impl Checkout {
    /// Runs a feed, and returns the value of its last expression.
    pub fn feed(&mut self, feed: Feed, mounts: Vec<MountSpec>, host: &mut dyn Callbacks) -> Result<Packed, PoolError> {
        self.set_answerers(host.answerers());
        self.start(feed, mounts, Pauses::Automatic)?;
        loop {
            match self.next(Patience::Endless)? {
                Event::Complete(value) => return Ok(value),
                Event::Print(stream, text) => host.print(stream, &text).unwrap_or_else(|error| self.fail_print(error)),
                Event::Ask(question) => self.reply(host.answer(question))?,
                Event::Paused(_) => self.resume_auto()?,
                Event::Pending => {}
            }
        }
    }
}
