//! The tool calls of one run.

use crate::catalog::{Catalog, Entry};
use crate::results::{self, Failure};
use montane_agent::{json_error, json_value};
use montane_types::{Answer, Call, CallId, MontyObject, Packed, Settled};
use rmcp::model::{CallToolRequestParams, ElicitRequestParams, ElicitationAction, ElicitationSchema, JsonObject};
use rmcp::service::ElicitationMode;
use rmcp::{Peer, RoleServer};
use serde_json::Value as Json;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Mutex;
use tokio::task::{AbortHandle, JoinSet};

const APPROVAL_TIMEOUT: Duration = Duration::from_secs(600);

/// Dropping it cancels those that are still under way.
pub struct Calls {
    pub catalog: Arc<Catalog>,
    /// Locked while its user is asked, who gets one question at a time.
    client: Arc<Mutex<Peer<RoleServer>>>,
    tasks: JoinSet<Settled>,
    running: HashMap<CallId, AbortHandle>,
}

impl Calls {
    pub fn new(catalog: Arc<Catalog>, client: Peer<RoleServer>) -> Self {
        Self { catalog, client: Arc::new(Mutex::new(client)), tasks: JoinSet::new(), running: HashMap::new() }
    }

    /// `call` is of [`CALL`](montane_agent::CALL), which a program can also make itself, with any arguments.
    pub fn start(&mut self, id: CallId, call: &Call) -> Answer {
        let (request, client) = (self.request(call), self.client.clone());
        let task = async move {
            let answer = match async { make(request?, &client).await }.await {
                Ok(value) => json_value(&value),
                Err(Failure { class, message }) => json_error(class, class, &message),
            };
            (id, Ok(MontyObject::from(answer).pack()))
        };
        self.running.insert(id, self.tasks.spawn(task));
        Answer::Started
    }

    fn request(&self, call: &Call) -> Result<(Entry, JsonObject), Failure> {
        let [key, arguments] = two_texts(&call.args).ok_or(Failure::new("TypeError", "that is no call of a tool"))?;
        let gone = || Failure::new("RuntimeError", format!("the tool {key} is no longer offered"));
        let entry = self.catalog.entries.get(&key).ok_or_else(gone)?;
        let unsendable = |error| Failure::new("ValueError", format!("the arguments of {key} are not JSON: {error}"));
        Ok((entry.clone(), serde_json::from_str(&arguments).map_err(unsendable)?))
    }

    /// Cancels the calls that are not `pending`, and gives the results that are there once the first is.
    pub async fn settle(&mut self, pending: &[CallId]) -> Vec<Settled> {
        let pending: HashSet<_> = pending.iter().collect();
        self.running.extract_if(|id, _| !pending.contains(id)).for_each(|(_, task)| task.abort());
        let mut settled = Vec::new();
        while let Some(joined) =
            if settled.is_empty() { self.tasks.join_next().await } else { self.tasks.try_join_next() }
        {
            settled.extend(joined.ok().filter(|(id, _)| self.running.remove(id).is_some()));
        }
        settled
    }
}

fn two_texts(arguments: &Packed) -> Option<[String; 2]> {
    let arguments = arguments.to_object().ok()?;
    let [first, second] = arguments.as_items()? else { return None };
    Some([first.as_str()?.to_owned(), second.as_str()?.to_owned()])
}

async fn make((entry, arguments): (Entry, JsonObject), client: &Mutex<Peer<RoleServer>>) -> Result<Json, Failure> {
    if entry.tool.needs_approval {
        let refused = |why| Failure::new("PermissionError", format!("{} needs approval, {why}", entry.tool.key()));
        approve(&*client.lock().await, &entry, &arguments).await.map_err(refused)?;
    }
    let request = CallToolRequestParams::new(entry.listed.name).with_arguments(arguments);
    let result = entry.upstream.clone().call(request).await;
    let value = result.and_then(|result| results::value(result, entry.listed.output_schema.as_deref()));
    value.map_err(|failure| Failure { message: entry.upstream.server.censor(&failure.message), ..failure })
}

async fn approve(client: &Peer<RoleServer>, entry: &Entry, arguments: &JsonObject) -> Result<(), &'static str> {
    if !client.supported_elicitation_modes().contains(&ElicitationMode::Form) {
        return Err("and this client cannot ask its user for it");
    }
    let message = format!("Allow the call of {} with {:#}?", entry.tool.key(), Json::from(arguments.clone()));
    let requested_schema = ElicitationSchema::new(Default::default());
    let question = ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema };
    match client.create_elicitation_with_timeout(question, Some(APPROVAL_TIMEOUT)).await {
        Ok(reply) if reply.action == ElicitationAction::Accept => Ok(()),
        Ok(_) => Err("and the user refused it"),
        Err(_) => Err("and the user did not answer"),
    }
}
