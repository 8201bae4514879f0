//! The file that names the other servers.

use hyper::header::{HeaderName, HeaderValue};
use montane_agent::identifier;
use serde::Deserialize;
use serde_json::Value as Json;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Duration;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// Other programs keep these in the same file. Any other unknown key is refused: it may be a mistyped `needsApproval`.
const KEYS_OF_OTHERS: [&str; 4] = ["alwaysAllow", "autoApprove", "description", "name"];

/// A shorter value is no secret, and would be found all over a text.
const SHORTEST_SECRET: usize = 8;

/// Another MCP server, whose tools a program can call.
pub struct Server {
    pub(crate) module: String,
    pub(crate) address: Address,
    pub(crate) timeout: Duration,
    pub(crate) needs_approval: Approval,
    /// The longest first.
    secrets: Vec<String>,
}

pub(crate) enum Address {
    Command { program: String, args: Vec<String>, env: BTreeMap<String, String>, cwd: Option<PathBuf> },
    Url { url: String, headers: HashMap<HeaderName, HeaderValue> },
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "needsApproval must be true, false or a list of the names of tools")]
pub(crate) enum Approval {
    All(bool),
    Named(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Entry {
    #[serde(alias = "transport")]
    r#type: Option<String>,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<PathBuf>,
    url: Option<String>,
    headers: BTreeMap<String, String>,
    disabled: bool,
    timeout: Option<f64>,
    #[serde(alias = "needs_approval")]
    needs_approval: Option<Approval>,
}

/// Reads `{"mcpServers": {NAME: …}}`. A server whose name `is_taken` by a module of the library gets a longer one.
pub fn read_servers(text: &str, is_taken: fn(&str) -> bool) -> Result<Vec<Server>, String> {
    let mut file: Json = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|it| it.to_string())?;
    let entries = file.get_mut("mcpServers").and_then(Json::as_object_mut).ok_or("it has no object \"mcpServers\"")?;
    let mut servers = Vec::<Server>::new();
    for (name, mut entry) in std::mem::take(entries) {
        entry.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| !KEYS_OF_OTHERS.contains(&&**key)));
        let about = |problem: String| format!("the server {name:?}: {problem}");
        let entry = Entry::deserialize(entry).map_err(|error| about(error.to_string()))?;
        if entry.disabled {
            continue;
        }
        let module = identifier(&name);
        let module = if is_taken(&module) { module + "_tools" } else { module };
        if servers.iter().any(|other| other.module == module) {
            return Err(about(format!("another would be the module {module} too; rename one")));
        }
        servers.push(entry.into_server(module).map_err(about)?);
    }
    Ok(servers)
}

/// Puts the variable in place of each `${NAME}`, and adds its value to `used`.
fn expand(text: &mut String, used: &mut Vec<String>) -> Result<(), String> {
    let (mut expanded, mut rest) = (String::new(), text.as_str());
    while let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        let value = std::env::var(name).map_err(|_| format!("the environment has no variable {name}"))?;
        expanded.extend([before, used.push_mut(value)]);
        rest = after;
    }
    *text = expanded + rest;
    Ok(())
}

fn header((name, value): (&String, &String)) -> Result<(HeaderName, HeaderValue), String> {
    name.parse().ok().zip(value.parse().ok()).ok_or_else(|| format!("the header {name:?} cannot be sent"))
}

impl Entry {
    fn into_server(mut self, module: String) -> Result<Server, String> {
        let mut secrets = Vec::new();
        let texts = self.command.iter_mut().chain(&mut self.args).chain(&mut self.url);
        let mut texts = texts.chain(self.env.values_mut()).chain(self.headers.values_mut());
        texts.try_for_each(|text| expand(text, &mut secrets))?;
        secrets.extend(self.env.values().chain(&self.url).cloned());
        secrets.extend(self.headers.values().filter_map(|value| value.rsplit(' ').next()).map(str::to_owned));
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let timeout = self.timeout.map_or(Ok(DEFAULT_TIMEOUT), Duration::try_from_secs_f64).ok();
        let timeout = timeout.filter(|it| !it.is_zero()).ok_or("its timeout must be a number of seconds above zero")?;
        let needs_approval = self.needs_approval.take().unwrap_or(Approval::All(false));
        Ok(Server { module, address: self.into_address()?, timeout, needs_approval, secrets })
    }

    fn into_address(self) -> Result<Address, String> {
        match (self.command, self.url) {
            _ if self.r#type.as_deref() == Some("sse") => {
                Err("the old transport \"sse\" is not supported; give the URL of its streamable HTTP".to_owned())
            }
            (Some(program), None) => Ok(Address::Command { program, args: self.args, env: self.env, cwd: self.cwd }),
            (None, Some(url)) if url.starts_with("http://") || url.starts_with("https://") => {
                Ok(Address::Url { url, headers: self.headers.iter().map(header).collect::<Result<_, _>>()? })
            }
            _ => Err("it needs either a \"command\", or a \"url\" that starts with http:// or https://".to_owned()),
        }
    }
}

impl Server {
    /// An error message without the values that this server was configured with, which such messages like to quote.
    pub(crate) fn censor(&self, message: &str) -> String {
        self.secrets.iter().fold(message.to_owned(), |message, secret| message.replace(secret, "[hidden]"))
    }

    /// Tells whoever runs `montane mcp`, and never a client.
    pub(crate) fn report(&self, problem: impl std::fmt::Display) {
        eprintln!("montane mcp: the server {}: {}", self.module, self.censor(&problem.to_string()));
    }
}
