//! What the model is told. The same inputs give the same text, so that prompts cache.

use montane_types::ResourceLimits;
use serde_json::Value as Json;

use crate::{Toolbox, Transcript};

const MOST_FILES: usize = 50;

/// What a sandbox has besides its tools.
#[derive(Clone, Debug)]
pub struct Surroundings {
    /// The files of the workspace, by their relative paths.
    pub files: Vec<String>,
    /// The virtual path of each mount, and whether it can be written.
    pub mounts: Vec<(String, bool)>,
    /// The packages that can be imported besides the standard library.
    pub packages: Vec<String>,
    /// The session's limits.
    pub limits: ResourceLimits,
    /// The most characters of a run's text.
    pub max_text: usize,
    /// With a name, modules are only listed, and the model is told to get their stubs from the tool of that name.
    pub search_tool: Option<String>,
}

impl Default for Surroundings {
    fn default() -> Self {
        let (files, mounts, packages, limits, search_tool) = Default::default();
        Self { files, mounts, packages, limits, max_text: Transcript::DEFAULT_LIMIT, search_tool }
    }
}

/// A fence that the code cannot close.
fn fenced(code: &str) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}python\n{code}{fence}")
}

fn quoted(name: &str) -> String {
    Json::from(name).to_string()
}

impl Surroundings {
    fn usage(&self) -> String {
        let mut packages = self.packages.clone();
        packages.sort();
        let packages = if packages.is_empty() { String::new() } else { format!(", and {}", packages.join(", ")) };
        format!(
            "You can run Python 3.14 in a sandbox. Variables, imports and files last from one run to the next, and `await` \
             works at the top level. You see what the code prints and the value of its last expression, up to {} \
             characters, so filter and summarise in code.\n\n\
             You can import the standard library{packages}. There is no network, no subprocess and no pip.",
            self.max_text
        )
    }

    fn places(&self) -> String {
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort();
        let mut listed: Vec<_> = files.iter().take(MOST_FILES).map(|name| quoted(name)).collect();
        listed.extend((files.len() > MOST_FILES).then(|| format!("and {} more", files.len() - MOST_FILES)));
        let mut text = "The working directory is /workspace. Write there what the user should get.".to_owned();
        if !listed.is_empty() {
            text += &format!(" It holds {}.", listed.join(", "));
        }
        for (path, is_writable) in &self.mounts {
            text +=
                &format!(" You can also {} the folder {}.", if *is_writable { "use" } else { "read" }, quoted(path));
        }
        text
    }

    fn bounds(&self) -> Option<String> {
        let limits = &self.limits;
        let each = [
            limits.max_feed_duration.map(|time| format!("{} seconds of computing", time.as_secs_f64())),
            limits.max_memory.map(|bytes| format!("{} MiB of memory", bytes >> 20)),
            limits.max_feed_suspensions.map(|calls| format!("{calls} tool calls")),
        ];
        let each: Vec<_> = each.into_iter().flatten().collect();
        (!each.is_empty()).then(|| format!("Limits for each run: {}.", each.join(", ")))
    }
}

impl Toolbox {
    /// How to use the sandbox, with its tools, packages, files and limits.
    pub fn instructions(&self, surroundings: &Surroundings) -> String {
        let mut parts = vec![surroundings.usage(), surroundings.places()];
        parts.extend(surroundings.bounds());
        let globals = self.stubs(None);
        if !globals.is_empty() {
            parts.push(format!("These tools and their types are already defined:\n\n{}", fenced(&globals)));
        }
        let modules: Vec<_> = self.modules().collect();
        if let Some(search) = surroundings.search_tool.as_ref().filter(|_| !modules.is_empty()) {
            let each: Vec<_> = modules.iter().map(|(name, tools)| format!("`{name}` ({tools})")).collect();
            parts.push(format!(
                "Import these modules of tools: {}. Use {search} to see their functions.",
                each.join(", ")
            ));
        } else {
            let shown = |name| format!("`import {name}` gives these tools:\n\n{}", fenced(&self.stubs(Some(name))));
            parts.extend(modules.iter().map(|(name, _)| shown(name)));
        }
        if self.namespaces.iter().flat_map(|it| &it.functions).any(|function| function.is_async) {
            parts.push("Await each async tool. To make several calls at once, use `asyncio.gather`.".to_owned());
        }
        parts.join("\n\n") + "\n"
    }
}
