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
pub const MODULES: [&str; 20] = [
    "PIL",
    "bs4",
    "dateutil",
    "jinja2",
    "markdown",
    "matplotlib",
    "mpl_toolkits",
    "networkx",
    "numpy",
    "openpyxl",
    "pandas",
    "pypdf",
    "pytest",
    "pytz",
    "seaborn",
    "sympy",
    "tabulate",
    "typing_extensions",
    "xlsxwriter",
    "yaml",
];

/// A package whose compiled modules are part of montane. They fit one version of its Python.
pub struct Hosted {
    /// As in the name of its wheel.
    pub distribution: &'static str,
    /// What a program imports.
    pub package: &'static str,
    /// The cargo feature that builds those modules.
    pub feature: &'static str,
}

/// Every such package.
pub const HOSTED: [Hosted; 6] = [
    Hosted { distribution: "contourpy", package: "contourpy", feature: "charts" },
    Hosted { distribution: "kiwisolver", package: "kiwisolver", feature: "charts" },
    Hosted { distribution: "matplotlib", package: "matplotlib", feature: "charts" },
    Hosted { distribution: "numpy", package: "numpy", feature: "numpy" },
    Hosted { distribution: "pandas", package: "pandas", feature: "pandas" },
    Hosted { distribution: "pillow", package: "PIL", feature: "charts" },
];

impl Hosted {
    /// The one version that works, which is the lock's.
    pub fn version(&self) -> &'static str {
        let pin = LOCK.lines().find_map(|line| line.strip_prefix(self.distribution)?.strip_prefix("=="));
        pin.and_then(|rest| rest.split(' ').next()).expect("the lock has every hosted package")
    }
}
