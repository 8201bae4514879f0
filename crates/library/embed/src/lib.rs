//! Compiles the Python of a library crate, from its build script:
//!
//! ```no_run
//! montane_embed::build();
//! ```
//!
//! `modules.txt`, beside `Cargo.toml`, says how each module is made, and `embedded_python!();` in the crate registers
//! the result. `docs/extending.md` is the guide.

mod declarations;
pub mod patch;
mod table;

use std::path::{Path, PathBuf};

type Result<T = ()> = std::result::Result<T, String>;

/// Builds the modules of the crate whose build script is running. A mistake in them fails the build.
pub fn build() {
    println!("cargo::rerun-if-changed=modules.txt\ncargo::rerun-if-changed=src");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo names the folder for a build script's output"));
    if let Err(problem) = declarations::modules(Path::new(".")).and_then(|modules| table::write(&modules, &out)) {
        println!("cargo::error={}", problem.replace('\n', "\ncargo::error="));
    }
}

/// The text of a file, the same whichever line ends the checkout has, and whether or not it has symbolic links.
fn read(path: &Path) -> Result<String> {
    let text = std::fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    // On Windows, git by default writes a link as a file that holds its target.
    if text.starts_with("../") {
        return read(&path.with_file_name(text));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}
