//! The standard set: the packages that a host gets with no option, once it has installed them.

/// The word that stands for the set in a list of bundles.
pub const WORD: &str = "standard";

/// What its bundle is called.
pub const FILE_NAME: &str = "standard.bundle";

/// Its wheels, as requirements for pip.
pub const LOCK: &str = include_str!("../standard.txt");

/// How a host gets it.
pub const REMEDY: &str = "the host can install the standard packages with `montane bundle --standard`";

/// The modules that it is there for. It also has what they need.
pub const MODULES: [&str; 14] = [
    "bs4",
    "dateutil",
    "jinja2",
    "markdown",
    "networkx",
    "openpyxl",
    "pypdf",
    "pytest",
    "pytz",
    "sympy",
    "tabulate",
    "typing_extensions",
    "xlsxwriter",
    "yaml",
];
