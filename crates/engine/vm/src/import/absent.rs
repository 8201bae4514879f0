//! The error for a module that is not found, which says so if no sandbox could have it.

use super::import_error;
use super::load::{Search, split_last};
use crate::prelude::*;

/// What the sandbox lacks, and the modules that need it.
const LACKS: [(&str, &[&str]); 6] = [
    (
        "network",
        &[
            "socket",
            "socketserver",
            "ssl",
            "select",
            "selectors",
            "urllib.request",
            "http.client",
            "http.server",
            "smtplib",
            "ftplib",
            "imaplib",
            "poplib",
            "xmlrpc",
            "webbrowser",
        ],
    ),
    ("processes", &["subprocess", "multiprocessing", "concurrent.futures.process", "signal", "resource", "pty"]),
    ("threads", &["concurrent.futures.thread"]),
    ("native code", &["ctypes", "mmap", "fcntl"]),
    ("database engine", &["sqlite3", "dbm"]),
    ("terminal or display", &["curses", "termios", "tty", "readline", "tkinter", "turtle"]),
];

#[cold]
pub fn not_found(vm: &mut Vm, search: &Search) -> PyErr {
    let name = &search.name;
    let mut message = format!("No module named '{name}'");
    let is_package =
        |parent: &Value| parent.downcast::<Module>().is_none_or(|it| it.dict.get_name(s!("__path__")).is_some());
    if let Some((lacking, _)) = LACKS.iter().find(|(_, modules)| modules.iter().any(|module| **name == **module)) {
        message += &format!(": the sandbox has no {lacking}; ask the host for a function");
    } else if let Some(advice) = super::packaged::advice(name) {
        message += &format!(": {advice}");
    } else if !search.parent.as_ref().is_none_or(is_package) {
        message += &format!("; '{}' is not a package", split_last(name).0);
    }
    import_error(vm, &exc::MODULE_NOT_FOUND_ERROR, message, name)
}
