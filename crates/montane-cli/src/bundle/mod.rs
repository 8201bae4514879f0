//! `montane bundle`: compiles wheels into a bundle.

mod extensions;
mod hosted;
mod pip;
mod wheel;

use std::error::Error;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use montane_bundle::{Bundle, BundleWriter, Bytes, Packages, standard};

use wheel::Contents;

type Outcome<T> = Result<T, Box<dyn Error>>;

const HELP: &str = "\
Makes packages from PyPI ready for the sandbox. Only wheels are taken, and nothing in them runs outside it.

Usage: montane bundle OUT REQUIREMENT...
       montane bundle --standard [OUT]

A REQUIREMENT is whatever `pip download` takes: a name, name==version, a wheel's file, -r FILE, or an option such as
--index-url. With --standard it installs the standard packages beside this executable, where every pool finds them.

It needs pip, which it looks for in $PYTHON, python3, python and uv.";

pub fn run() -> Outcome<()> {
    let arguments: Vec<_> = std::env::args_os().skip(2).collect();
    let downloads = tempfile::tempdir()?;
    let (out, requirements, contents) = match &arguments[..] {
        [first, ..] if first == "-h" || first == "--help" => {
            println!("{HELP}");
            return Ok(());
        }
        [first, out @ ..] if first == "--standard" && out.len() < 2 => {
            let lock = downloads.path().join("standard.txt");
            std::fs::write(&lock, standard::LOCK)?;
            let beside = std::env::current_exe()?.with_file_name(standard::FILE_NAME);
            let requirements = vec!["--no-deps".into(), "-r".into(), OsString::from(lock)];
            (out.first().map_or(beside, PathBuf::from), requirements, Contents::Trimmed)
        }
        [out, requirements @ ..] if !requirements.is_empty() && !out.to_string_lossy().starts_with('-') => {
            (out.into(), requirements.to_vec(), Contents::Whole)
        }
        _ => return Err("give the bundle's file and at least one requirement: see `montane bundle --help`".into()),
    };
    let mut file = new_file_beside(&out)?;
    let bundle = build(&fetch(&requirements, downloads.path())?, contents)?;
    file.write_all(&bundle)?;
    // Workers that have mapped an earlier bundle of this name keep it.
    file.persist(&out).map_err(|error| format!("cannot write {}: {}", out.display(), error.error))?;
    eprintln!("Wrote {} ({:.1} MB)", out.display(), bundle.len() as f64 / 1e6);
    Ok(())
}

fn new_file_beside(out: &Path) -> Outcome<tempfile::NamedTempFile> {
    // A name that was meant as a requirement must not replace a wheel or a list of requirements.
    if out.extension().is_some_and(|extension| extension == "whl" || extension == "txt") {
        return Err(
            format!("the first argument is the bundle to write, and {} is no name for one", out.display()).into()
        );
    }
    let builder = &mut tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let folder = std::path::absolute(out)?.with_file_name("");
    Ok(builder.tempfile_in(folder).map_err(|error| format!("cannot write {}: {error}", out.display()))?)
}

fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// If pip picks a version of a hosted package that cannot run, it gets one more try with those that can.
fn fetch(requirements: &[OsString], folder: &Path) -> Outcome<Vec<PathBuf>> {
    let wheels = pip::download(requirements, &folder.join("latest"))?;
    let releases = wheels.iter().filter_map(|path| wheel::name_and_version(&file_name(path)));
    let refusals: Vec<_> = releases.filter_map(|(name, version)| hosted::refusal(&name, &version)).collect();
    if refusals.is_empty() {
        return Ok(wheels);
    }
    let constraints = folder.join("constraints.txt");
    std::fs::write(&constraints, hosted::constraints())?;
    let constrained = [requirements, &["-c".into(), constraints.into()]].concat();
    pip::download(&constrained, &folder.join("constrained")).map_err(|_| refusals.join("\n").into())
}

fn build(wheels: &[PathBuf], contents: Contents) -> Outcome<Bytes> {
    let (mut writer, mut summaries) = (BundleWriter::default(), Vec::new());
    for (done, path) in wheels.iter().enumerate() {
        let name = file_name(path);
        eprintln!("[{}/{}] Compiling {name}", done + 1, wheels.len());
        let summary = wheel::add(path, &name, contents, &mut writer);
        summaries.push(summary.map_err(|error| format!("cannot read {name}: {error}"))?);
    }
    let bytes = Bytes::from(writer.finish());
    let packages = Packages::new(vec![Bundle::new("being built", bytes.clone())]);
    let refusals: Vec<_> = summaries.iter().filter_map(|wheel| extensions::refusal(wheel, &packages)).collect();
    if refusals.is_empty() { Ok(bytes) } else { Err(refusals.join("\n").into()) }
}
