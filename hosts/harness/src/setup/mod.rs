//! What installing into any harness, and checking that, is made of.

pub mod findings;
pub mod mcp;
pub mod neighbours;
pub mod own_file;
pub mod package;
pub mod program;
pub mod settings;

use anyhow::{Context, Result};
use pawl_machine::home::Home;

use self::package::Package;

/// What there is to install.
pub struct Installer<'a> {
    pub home: &'a Home,
    /// The npm package, which only a build by `./x dist` holds.
    pub package: Option<Package>,
}

impl Installer<'_> {
    pub fn require_package(&self) -> Result<Package> {
        self.package.context(
            "this build of pawl does not carry the plugin; use a released binary, or run `./x dist` in pawl's source \
             (it needs Node) and then `dist/pawl install`",
        )
    }
}

/// A change is planned first and made later, so that the user sees all of them before any is made.
pub struct Change {
    pub summary: String,
    make: Box<dyn FnOnce() -> Result<()>>,
}

impl Change {
    pub fn new(summary: String, make: impl FnOnce() -> Result<()> + 'static) -> Self {
        Self { summary, make: Box::new(make) }
    }

    pub fn make(self) -> Result<()> {
        (self.make)()
    }
}
