//! The command line of `montane serve`.

use std::error::Error;
use std::time::Duration;

use lexopt::prelude::*;
use montane_server::{ServerConfig, TlsFiles};

use crate::arguments::{interpreter_limit, seconds, size};
use crate::listening::{read_tokens, token_of_environment};

const HELP: &str = "\
Serves sandbox workers over gRPC. On SIGTERM or SIGINT it hands each session back to its client.

Usage: montane serve [OPTIONS]

Options:
      --listen ADDRESS:PORT         Default: 127.0.0.1:7411. Any address but loopback needs a token
      --token-file PATH             Bearer tokens, one on each line; MONTANE_TOKEN gives one too
      --tls-cert PATH               Serve TLS with this certificate chain, in PEM
      --tls-key PATH                Its private key, in PEM
      --packages BUNDLE             Packages to import; repeat it for more (default: standard, if that is installed)
      --no-packages
      --no-lock-down                Run workers without seccomp and Landlock, where the system forbids them
      --max-sessions N              Default: 256
      --max-sessions-per-worker N   Sessions after which a process is replaced (default: 1)
      --max-message-size SIZE       Of a client's message, in bytes, KB, MB or GB (default: 256MB)
      --idle-timeout S              Hand a silent client its session back (default: 300)
      --drain-timeout S             Seconds for handing all sessions back (default: 20)
  -h, --help

Caps on the limits of each session:
      --max-feed-duration S         Default: 60
      --max-turn-duration S
      --max-memory SIZE             Default: 1GB
      --max-recursion-depth N
      --max-steps N";

fn timeout(text: &str) -> Result<Duration, &'static str> {
    Ok(seconds(text)?.unwrap_or(Duration::MAX))
}

pub fn run() -> Result<(), Box<dyn Error>> {
    let mut config = ServerConfig::new(std::env::current_exe()?);
    config.tokens.extend(token_of_environment());
    let (mut parser, mut certificate, mut key) = (lexopt::Parser::from_args(std::env::args_os().skip(2)), None, None);
    while let Some(argument) = parser.next()? {
        match argument {
            Long("listen") => config.listen = parser.value()?.parse()?,
            Long("token-file") => config.tokens.extend(read_tokens(parser.value()?.into())?),
            Long("tls-cert") => certificate = Some(parser.value()?.into()),
            Long("tls-key") => key = Some(parser.value()?.into()),
            Long("packages") => config.packages.get_or_insert_default().push(parser.value()?.into()),
            Long("no-lock-down") => config.lock_down = false,
            Long("no-packages") => config.packages = Some(Vec::new()),
            Long("max-sessions") => config.max_sessions = parser.value()?.parse()?,
            Long("max-sessions-per-worker") => config.max_sessions_per_worker = parser.value()?.parse()?,
            Long("max-message-size") => config.max_message_size = parser.value()?.parse_with(size)?.try_into()?,
            Long("idle-timeout") => config.idle_timeout = parser.value()?.parse_with(timeout)?,
            Long("drain-timeout") => config.drain_timeout = parser.value()?.parse_with(timeout)?,
            Long(name) if let Some(set) = interpreter_limit(name) => set(&mut config.limits, parser.value()?)?,
            Short('h') | Long("help") => {
                println!("{HELP}");
                return Ok(());
            }
            unknown => return Err(unknown.unexpected().into()),
        }
    }
    config.tls = match (certificate, key) {
        (Some(certificate_chain), Some(private_key)) => Some(TlsFiles { certificate_chain, private_key }),
        (None, None) => None,
        _ => return Err("--tls-cert and --tls-key go together".into()),
    };
    montane_server::serve(config)
}
