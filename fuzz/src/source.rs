//! Any text, compiled and run. The session that is left must dump and load.

use montane::Session;
use montane::types::{Feed, Progress};

use super::{Target, config, dumps, files, quiet};

pub const TARGET: Target = Target { name: "source", run, seeds };

fn run(data: &[u8]) -> bool {
    let mut session = Session::new(config());
    let progress = session.feed(Feed::new(String::from_utf8_lossy(data)), &mut quiet());
    let mut session = Session::load(&session.dump(), config()).expect("a session's own dump loads");
    dumps::finish(&mut session);
    !matches!(progress, Progress::Failed(error) if error.at_compile_time)
}

/// The paragraphs of the script tests, each after its script's imports.
fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for script in files("tests/scripts", "py") {
        let script = String::from_utf8_lossy(&script);
        for paragraph in script.split("\n\n\n").filter(|paragraph| paragraph.len() < 1500) {
            let is_used = |line: &&str| line.strip_prefix("import ").is_some_and(|name| paragraph.contains(name));
            seeds.push(script.lines().filter(is_used).chain([paragraph]).collect::<Vec<_>>().join("\n").into());
        }
    }
    seeds
}
