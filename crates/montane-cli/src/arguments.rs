//! The command line.

use std::error::Error;
use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use lexopt::prelude::*;
use montane_fs::{MountMode, MountSpec};
use montane_types::{ResourceLimits, SessionConfig, SleepPolicy, TypeCheck, TypeCheckFormat};

const HELP: &str = "\
A sandboxed Python 3.14 interpreter.

Usage: montane [OPTIONS] [FILE | -c CODE | -] [ARGS]...
       montane bundle --help
       montane mcp --help
       montane serve --help

With no program, it reads one from standard input, or starts a REPL on a terminal.

Options:
  -c CODE                       Run a string
  -i, --interactive             Start the REPL, after the program if there is one
  -t, --type-check              Check types before running
      --type-check-format F     full (default), concise, azure, json, jsonlines, rdjson, pylint, gitlab or github;
                                implies -t
  -m, --mount HOST::VIRTUAL[::MODE[::WRITE_LIMIT]]
                                Show a directory to the program; MODE is ro (default), rw or overlay
      --packages BUNDLE         Packages to import; repeat it for more (default: standard, if that is installed)
      --no-packages
      --cwd PATH                Working directory (default: the first mount, or /)
      --max-feed-duration S     Seconds of running time (default: no limit)
      --max-turn-duration S     Seconds of running time between two host calls
      --max-memory SIZE         In bytes, KB, MB or GB (default: 1GB)
      --max-recursion-depth N   A cap on sys.setrecursionlimit. Default: none
      --max-steps N             Steps of the interpreter, the same on every run
      --max-suspensions N       Host calls that no mount answers
      --max-total-sleep S       Seconds of sleep in all
      --max-sleep S             Cut each sleep to this (default: no cut)
      --gc-interval N           Allocations between two collections of cycles
  -h, --help
  -V, --version";

type Parsed<T> = Result<T, Box<dyn Error>>;

#[derive(Default)]
pub enum Program {
    File(String),
    Command(String),
    Stdin,
    #[default]
    None,
}

impl Program {
    pub fn filename(&self) -> &str {
        match self {
            Self::File(path) => path,
            Self::Command(_) => "<string>",
            Self::Stdin | Self::None => "<stdin>",
        }
    }

    fn argv0(&self) -> &str {
        match self {
            Self::File(path) => path,
            Self::Command(_) => "-c",
            Self::Stdin => "-",
            Self::None => "",
        }
    }
}

#[derive(Default)]
pub struct Arguments {
    pub program: Program,
    pub argv: Vec<String>,
    pub interactive: bool,
    pub config: SessionConfig,
    pub mounts: Vec<MountSpec>,
    pub packages: Option<Vec<PathBuf>>,
    pub cwd: Option<String>,
    pub type_check: Option<TypeCheck>,
}

impl Arguments {
    /// `None` once help or the version has been shown.
    pub fn parse() -> Parsed<Option<Self>> {
        let (mut this, mut parser) = (Self::default(), lexopt::Parser::from_env());
        let limits = &mut this.config.limits;
        *limits = ResourceLimits { max_memory: limits.max_memory, ..ResourceLimits::UNLIMITED };
        while let Some(argument) = parser.next()? {
            match argument {
                Value(file) if file == "-" => this.program = Program::Stdin,
                Value(file) => this.program = Program::File(file.string()?),
                Short('c') => this.program = Program::Command(parser.value()?.string()?),
                Short('i') | Long("interactive") => this.interactive = true,
                Short('m') | Long("mount") => this.mounts.push(mount(&parser.value()?.string()?)?),
                Long("packages") => this.packages.get_or_insert_default().push(parser.value()?.into()),
                Long("no-packages") => this.packages = Some(Vec::new()),
                Long("cwd") => this.cwd = Some(parser.value()?.string()?),
                Long(name) if let Some(set) = limit(name) => set(&mut this.config, parser.value()?)?,
                Short('t') | Long("type-check" | "type-check-format") if !cfg!(feature = "typecheck") => {
                    return Err("this build has no type checker, which needs the cargo feature `typecheck`".into());
                }
                Short('t') | Long("type-check") => _ = this.type_check.get_or_insert_default(),
                Long("type-check-format") => {
                    this.type_check.get_or_insert_default().format = parser.value()?.parse_with(type_check_format)?;
                }
                Short('h') | Long("help") => {
                    println!("{HELP}");
                    return Ok(None);
                }
                Short('V') | Long("version") => {
                    println!("montane {}", env!("CARGO_PKG_VERSION"));
                    return Ok(None);
                }
                unknown => return Err(unknown.unexpected().into()),
            }
            if !matches!(this.program, Program::None) {
                break;
            }
        }
        if matches!(this.program, Program::None) && !this.interactive {
            this.interactive = std::io::stdin().is_terminal();
            this.program = if this.interactive { Program::None } else { Program::Stdin };
        }
        this.config.script_name = this.program.argv0().into();
        if let Some(options) = &mut this.type_check {
            options.color = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        }
        this.config.assert_repr_limit = None;
        this.argv = parser.raw_args()?.map(|argument| argument.string()).collect::<Result<_, _>>()?;
        Ok(Some(this))
    }
}

type SetLimit = fn(&mut ResourceLimits, OsString) -> Result<(), lexopt::Error>;

/// The option of this name, if it sets a limit that the interpreter itself enforces.
pub fn interpreter_limit(name: &str) -> Option<SetLimit> {
    Some(match name {
        "max-feed-duration" => |limits, text| text.parse_with(seconds).map(|it| limits.max_feed_duration = it),
        "max-turn-duration" => |limits, text| text.parse_with(seconds).map(|it| limits.max_turn_duration = it),
        "max-memory" => |limits, text| text.parse_with(size).map(|it| limits.max_memory = Some(it)),
        "max-recursion-depth" => |limits, text| text.parse().map(|it| limits.max_recursion_depth = it),
        "max-steps" => |limits, text| text.parse().map(|it| limits.max_feed_steps = Some(it)),
        _ => return None,
    })
}

type Configure = Box<dyn FnOnce(&mut SessionConfig, OsString) -> Result<(), lexopt::Error>>;

/// The option of this name, if it sets any limit of a session.
pub fn limit(name: &str) -> Option<Configure> {
    let set: SetLimit = match name {
        "max-sleep" => {
            return Some(Box::new(|config, text| {
                text.parse_with(seconds).map(|max| config.os_policy.sleep = SleepPolicy::System { max })
            }));
        }
        "max-total-sleep" => |limits, text| {
            text.parse_with(seconds).map(|it| (limits.max_total_sleep, limits.max_feed_sleep) = (it, None))
        },
        "max-suspensions" => |limits, text| {
            text.parse().map(|it| (limits.max_suspensions, limits.max_feed_suspensions) = (Some(it), None))
        },
        "gc-interval" => |limits, text| text.parse().map(|it| limits.gc_interval = Some(it)),
        _ => interpreter_limit(name)?,
    };
    Some(Box::new(move |config, text| set(&mut config.limits, text)))
}

/// `None` for `inf`.
pub fn seconds(text: &str) -> Result<Option<Duration>, &'static str> {
    match text.parse() {
        Ok(f64::INFINITY) => Ok(None),
        other => other.ok().and_then(|it| Duration::try_from_secs_f64(it).ok()).map(Some).ok_or("expected seconds"),
    }
}

pub fn size(text: &str) -> Result<u64, &'static str> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = ["B", "KB", "MB", "GB"].iter().position(|unit| unit.eq_ignore_ascii_case(&text[digits.len()..]));
    let unit = unit.or((digits == text).then_some(0));
    let count = digits.trim().parse::<f64>().ok().filter(|count| *count >= 0.0);
    let bytes = count.zip(unit).map(|(count, unit)| (count * 1024f64.powi(unit as i32)) as u64);
    bytes.ok_or("expected a size such as 500KB, 10MB or 1GB")
}

fn type_check_format(text: &str) -> Result<TypeCheckFormat, String> {
    TypeCheckFormat::from_name(text)
        .ok_or_else(|| format!("expected one of {}", TypeCheckFormat::NAMED.map(|(name, _)| name).join(", ")))
}

pub fn mount(text: &str) -> Parsed<MountSpec> {
    let parts: Vec<_> = text.split("::").collect();
    let ([host, path], extras @ ([] | [_] | [_, _])) = parts.split_at(2.min(parts.len())) else {
        return Err(format!("invalid mount '{text}': expected HOST::VIRTUAL[::MODE[::WRITE_LIMIT]]").into());
    };
    let mode = match extras.first().copied() {
        None | Some("ro") => MountMode::ReadOnly,
        Some("rw") => MountMode::ReadWrite,
        Some("overlay") => MountMode::Overlay,
        Some(other) => return Err(format!("invalid mount mode '{other}': expected ro, rw or overlay").into()),
    };
    let mut spec = MountSpec::new(host, path, mode)?;
    spec.write_bytes_limit = extras.get(1).map(|limit| size(limit)).transpose()?;
    Ok(spec)
}
