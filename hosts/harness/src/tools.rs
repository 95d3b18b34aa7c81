//! The kinds of a harness's built-in tools.

use pawl_protocol::{ToolKind, ToolKinds};

/// The text of a harness's `tools.json`, which the npm package is built from too.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tools(pub &'static str);

impl Tools {
    pub fn kinds(self) -> ToolKinds {
        serde_json::from_str(self.0).unwrap_or_default()
    }

    /// None for a tool that is not built in, whose kind the component guesses.
    pub fn kind_of(self, tool: &str) -> Option<ToolKind> {
        self.kinds().remove(tool)
    }
}
