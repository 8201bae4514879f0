//! One client's session in a worker. All of it blocks.

use crate::McpConfig;
use crate::calls::Calls;
use crate::resources::{MAX_IMAGE_BYTES, MAX_IMAGES};
use montane_agent::{CALL, Transcript};
use montane_pool::{
    Answerers, Checkout, CheckoutOptions, Event, MountSpec, Patience, Pauses, Pool, PoolError, Question,
};
use montane_types::{Answer, Feed, MontyException, Packed, SessionConfig, Workspace};
use std::time::{Duration, Instant};
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

/// How soon a program that computes or sleeps is stopped, once its client has cancelled the run.
const CANCEL_INTERVAL: Duration = Duration::from_millis(50);

pub struct Sandbox {
    pub checkout: Checkout,
    mounts: Vec<MountSpec>,
    first_cwd: Option<String>,
    /// Of the tools that the session has.
    definitions: String,
}

/// What a program has to do with while it runs.
pub struct Run {
    pub calls: Calls,
    pub transcript: Transcript,
    pub images: Vec<Vec<u8>>,
    pub cancelled: CancellationToken,
}

impl Sandbox {
    pub fn open(pool: &Pool, config: &McpConfig) -> Result<Self, PoolError> {
        let mut workspace = Workspace::new();
        workspace.keep_overlays = true;
        let session = SessionConfig { workspace: Some(workspace), ..config.session.clone() };
        let mut checkout = pool.checkout(CheckoutOptions { session, ..CheckoutOptions::default() })?;
        checkout.set_answerers(Answerers { images: true, ..Answerers::NONE });
        Ok(Self {
            checkout,
            mounts: config.mounts.clone(),
            first_cwd: Some(config.cwd.clone()),
            definitions: String::new(),
        })
    }

    /// Gives the `repr` of the last value, or nothing for `None`.
    pub fn run(&mut self, code: &str, run: &mut Run) -> Result<String, PoolError> {
        let catalog = run.calls.catalog.clone();
        if self.definitions != catalog.toolbox.definitions() {
            self.feed(catalog.toolbox.setup(), run)?;
            catalog.toolbox.definitions().clone_into(&mut self.definitions);
        }
        let value = self.feed(Feed::new(code), run)?.to_object().unwrap_or_default();
        Ok(value.as_items().and_then(|items| items.first()?.as_str()).unwrap_or_default().to_owned())
    }

    fn feed(&mut self, mut feed: Feed, run: &mut Run) -> Result<Packed, PoolError> {
        let interrupted = || Err(MontyException::new("KeyboardInterrupt", "").into());
        if run.cancelled.is_cancelled() {
            return interrupted();
        }
        feed.cwd = self.first_cwd.take();
        self.checkout.start(feed, self.mounts.clone(), Pauses::Automatic)?;
        while !run.cancelled.is_cancelled() {
            match self.checkout.next(Patience::Until(Instant::now() + CANCEL_INTERVAL))? {
                Event::Complete(value) => return Ok(value),
                Event::Print(_, text) => run.transcript.push(&text),
                Event::Ask(question) => self.checkout.reply(run.answer(question))?,
                Event::Paused(_) => self.checkout.resume_auto()?,
                Event::Pending => {}
            }
        }
        self.checkout.abandon();
        interrupted()
    }
}

impl Run {
    fn answer(&mut self, question: Question) -> Answer {
        match question {
            Question::Function { call_id, call } if call.name == CALL => self.calls.start(call_id, &call),
            Question::Futures { pending, timeout } => {
                let settled = self.cancelled.run_until_cancelled(self.calls.settle(&pending));
                let settled =
                    Handle::current().block_on(tokio::time::timeout(timeout.unwrap_or(Duration::MAX), settled));
                Answer::Settled(settled.ok().flatten().unwrap_or_default())
            }
            Question::Image(image) => {
                self.show(image.data);
                Answer::Return(Packed::NONE)
            }
            _ => Answer::NotFound,
        }
    }

    fn show(&mut self, image: Vec<u8>) {
        if self.images.len() < MAX_IMAGES && image.len() <= MAX_IMAGE_BYTES {
            return self.images.push(image);
        }
        let limit = format!("{MAX_IMAGES} images of {} MiB each", MAX_IMAGE_BYTES >> 20);
        self.transcript.push(&format!("[An image was left out: a run can show {limit}.]\n"));
    }
}
