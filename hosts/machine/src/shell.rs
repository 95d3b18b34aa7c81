//! Quoting for the shells that pawl writes command lines for.

use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shell {
    Posix,
    PowerShell,
}

/// It needs no quotes in PowerShell, and none in `cmd` or Git Bash either.
fn is_plain(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c))
}

impl Shell {
    /// The one that this system's users type in.
    pub const LOCAL: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    /// A text as one argument.
    pub fn word(self, text: &str) -> String {
        match self {
            Self::Posix => shlex::try_quote(text).unwrap_or_default().into_owned(),
            Self::PowerShell if is_plain(text) => text.to_owned(),
            Self::PowerShell => {
                // PowerShell takes curly quotes for straight ones.
                let escape = |c| "`$\"“”„".contains(c).then_some('`').into_iter().chain([c]);
                format!("\"{}\"", text.chars().flat_map(escape).collect::<String>())
            }
        }
    }

    /// The start of a command that runs a program. PowerShell takes a quoted word for a text, unless `&` comes first.
    pub fn program(self, path: &Path) -> String {
        let path = path.to_string_lossy();
        match self {
            Self::Posix => self.word(&path),
            Self::PowerShell => {
                let path = path.replace('\\', "/");
                format!("{}{}", if is_plain(&path) { "" } else { "& " }, self.word(&path))
            }
        }
    }
}
