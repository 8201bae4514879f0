//! The options that both servers have.

use std::path::{Path, PathBuf};

pub fn token_of_environment() -> Option<String> {
    std::env::var_os("MONTANE_TOKEN").map(|token| token.to_string_lossy().trim().to_owned())
}

pub fn read_text(path: &Path) -> Result<String, String> {
    std::fs::read_to_string(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

pub fn read_tokens(path: PathBuf) -> Result<Vec<String>, String> {
    let text = read_text(&path)?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let tokens: Vec<_> = lines.filter(|line| !line.is_empty()).map(str::to_owned).collect();
    if tokens.is_empty() { Err(format!("{} holds no token", path.display())) } else { Ok(tokens) }
}
