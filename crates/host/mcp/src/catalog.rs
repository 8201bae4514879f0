//! The tools of all the other servers, as they are at one moment.

use crate::results;
use crate::servers::{Approval, Server};
use crate::upstream::{Listing, Upstream};
use montane_agent::{Tool, Toolbox, Wire};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, timeout_at};

/// How long the first requests wait for servers that are still starting. Later ones join when they are up.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Clone)]
pub struct Entry {
    pub upstream: Arc<Upstream>,
    pub listed: rmcp::model::Tool,
    pub tool: Tool,
}

pub struct Catalog {
    pub toolbox: Toolbox,
    /// By [`Tool::key`].
    pub entries: HashMap<String, Entry>,
}

/// `None` until each server has started or failed to.
pub type Catalogs = watch::Receiver<Option<Arc<Catalog>>>;

fn toolbox<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Result<Toolbox, montane_agent::Refusal> {
    Toolbox::new(entries.into_iter().map(|entry| entry.tool.clone()).collect(), Wire::Json)
}

/// If the configuration names a tool that is not there, the one that it means may be, so all need approval.
fn approval<'a>(server: &'a Server, listed: &[rmcp::model::Tool]) -> &'a Approval {
    if let Approval::Named(names) = &server.needs_approval
        && let Some(name) = names.iter().find(|name| listed.iter().all(|tool| tool.name != **name))
        && !listed.is_empty()
    {
        server.report(format_args!("needsApproval names {name:?}, which it lacks, so all its tools need approval"));
        return &Approval::All(true);
    }
    &server.needs_approval
}

/// A tool that cannot be a function is left out, and the others stay.
fn entries(upstream: &Arc<Upstream>, listed: Vec<rmcp::model::Tool>) -> Vec<Entry> {
    let approval = approval(&upstream.server, &listed);
    let entry = |listed: rmcp::model::Tool| {
        let tool = Tool {
            name: listed.name.to_string(),
            module: Some(upstream.server.module.clone()),
            description: listed.description.as_deref().unwrap_or_default().to_owned(),
            parameters: listed.schema_as_json_value(),
            returns: results::schema(listed.output_schema.as_deref()),
            is_async: true,
            needs_approval: match approval {
                Approval::All(all) => *all,
                Approval::Named(names) => names.iter().any(|name| *name == listed.name),
            },
            ..Tool::default()
        };
        Entry { upstream: upstream.clone(), listed, tool }
    };
    let mut entries: Vec<_> = listed.into_iter().map(entry).collect();
    if toolbox(&entries).is_err() {
        let mut names = std::collections::HashSet::new();
        entries.retain(|entry| match toolbox([entry]) {
            Ok(_) if names.insert(montane_agent::identifier(&entry.tool.name)) => true,
            outcome => {
                let why = outcome.map_or_else(|refusal| refusal.to_string(), |_| "another has its name".to_owned());
                upstream.server.report(format_args!("its tool {:?} is left out: {why}", entry.tool.name));
                false
            }
        });
    }
    toolbox(&entries).inspect_err(|refusal| upstream.server.report(refusal)).map_or(Vec::new(), |_| entries)
}

/// Publishes a new catalog whenever a server's tools have changed.
pub async fn keep(
    upstreams: Vec<Arc<Upstream>>,
    mut listings: mpsc::UnboundedReceiver<Listing>,
    catalogs: watch::Sender<Option<Arc<Catalog>>>,
) {
    let (mut known, deadline) = (vec![None::<Vec<Entry>>; upstreams.len()], Instant::now() + PATIENCE);
    while known.iter().any(Option::is_none)
        && let Ok(Some((number, listed))) = timeout_at(deadline, listings.recv()).await
    {
        known[number] = Some(entries(&upstreams[number], listed));
    }
    loop {
        let all = || known.iter().flatten().flatten();
        let toolbox = toolbox(all()).expect("each module was accepted by itself");
        let catalog = Catalog { toolbox, entries: all().map(|entry| (entry.tool.key(), entry.clone())).collect() };
        catalogs.send_if_modified(|current| {
            let earlier = current.replace(Arc::new(catalog));
            let definitions = |it: &Option<Arc<Catalog>>| it.as_ref().map(|it| it.toolbox.definitions().to_owned());
            definitions(&earlier) != definitions(current)
        });
        let Some((number, listed)) = listings.recv().await else { return };
        known[number] = Some(entries(&upstreams[number], listed));
    }
}
