//! The packages whose compiled modules are part of montane.

use montane_bundle::WheelId;
use montane_bundle::standard::{HOSTED, Hosted};

use super::Outcome;

/// The files of those packages that are changed before they are compiled, each with its patch from `patches/`.
const PATCHES: &[(&str, &str)] = &[
    ("numpy/ctypeslib/_ctypeslib.py", include_str!("patches/numpy/_ctypeslib.patch")),
    ("pandas/core/common.py", include_str!("patches/pandas/common.patch")),
    ("matplotlib/__init__.py", include_str!("patches/matplotlib/__init__.patch")),
    ("matplotlib/artist.py", include_str!("patches/matplotlib/artist.patch")),
    ("matplotlib/backend_bases.py", include_str!("patches/matplotlib/backend_bases.patch")),
    ("matplotlib/font_manager.py", include_str!("patches/matplotlib/font_manager.patch")),
    ("matplotlib/pyplot.py", include_str!("patches/matplotlib/pyplot.patch")),
    ("matplotlib/texmanager.py", include_str!("patches/matplotlib/texmanager.patch")),
    ("PIL/ImageShow.py", include_str!("patches/PIL/ImageShow.patch")),
    ("PIL/PdfParser.py", include_str!("patches/PIL/PdfParser.patch")),
];

pub fn find(wheel: &WheelId) -> Option<&'static Hosted> {
    HOSTED.iter().find(|hosted| hosted.distribution == wheel.name)
}

/// Their versions, as constraints for pip.
pub fn constraints() -> String {
    HOSTED.iter().map(|hosted| format!("{}=={}\n", hosted.distribution, hosted.version())).collect()
}

/// Why the wheel of this name and version cannot be used, if it is another version of such a package.
pub fn refusal(name: &str, version: &str) -> Option<String> {
    let wanted = HOSTED.iter().find(|hosted| hosted.distribution == name)?.version();
    (version != wanted).then(|| {
        format!(
            "{name}=={version} cannot run, since montane's own compiled modules fit one version: use {name}=={wanted}"
        )
    })
}

pub fn patched(path: &str, content: Vec<u8>) -> Outcome<Vec<u8>> {
    let Some((_, patch)) = PATCHES.iter().find(|(file, _)| *file == path) else { return Ok(content) };
    let text = montane_embed::patch::apply(&patch.replace("\r\n", "\n"), String::from_utf8(content)?);
    Ok(text.map_err(|problem| format!("the patch of {path} does not fit: {problem}"))?.into_bytes())
}
