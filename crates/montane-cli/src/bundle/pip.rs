//! Having pip resolve requirements and fetch their wheels.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Outcome;

/// Some packages, such as PyYAML, have only wheels with an optional extension. Taking those of one platform on every
/// machine gives a lock the same hashes everywhere.
const TARGET: [&str; 7] = [
    "--only-binary=:all:",
    "--python-version=3.14",
    "--implementation=cp",
    "--platform=manylinux_2_34_x86_64",
    "--platform=manylinux_2_28_x86_64",
    "--platform=manylinux_2_17_x86_64",
    "--platform=manylinux2014_x86_64",
];

fn find() -> Outcome<Command> {
    let pythons = std::env::var_os("PYTHON").into_iter().chain(["python3".into(), "python".into()]);
    // With -P, a `pip.py` in the working directory is not run.
    let mut ways = pythons.map(|python| (python, ["-P", "-m", "pip"])).chain([("uv".into(), ["tool", "run", "pip"])]);
    let command = |(program, arguments): &(OsString, [&str; 3])| {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::null());
        command
    };
    let works = ways.find(|way| command(way).arg("--version").output().is_ok_and(|it| it.status.success()));
    Ok(command(&works.ok_or("`montane bundle` needs pip: set PYTHON to a Python of 3.11 or later that has it")?))
}

/// The wheels, in order of their names. pip shows its progress, and checks any hashes that the requirements give.
pub fn download(requirements: &[OsString], folder: &Path) -> Outcome<Vec<PathBuf>> {
    let mut pip = find()?;
    pip.args(["download", "--disable-pip-version-check", "--dest"]).arg(folder).args(requirements).args(TARGET);
    if !pip.stdout(std::io::stderr()).status()?.success() {
        return Err(
            "pip did not get the wheels, and has said why above. Each package needs a wheel for Python 3.14".into()
        );
    }
    let mut wheels = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    wheels.retain(|path| path.extension().is_some_and(|extension| extension == "whl"));
    wheels.sort();
    if wheels.is_empty() { Err("the requirements name no wheel".into()) } else { Ok(wheels) }
}
