//! What pawl knows of each harness. A harness is one folder here and one line in the [`registry`]; the other
//! modules are what harnesses have in common. `docs/internals/adding-a-harness.md` tells how to add one.

pub mod claude_code;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod dsh;
pub mod gemini_cli;
pub mod opencode;
pub mod pi;
pub mod qwen_code;

mod harness;
pub mod hooks;
mod instructions;
pub mod launch;
pub mod logs;
pub mod model;
pub mod registry;
pub mod setup;
mod tools;

pub use harness::{Facts, Harness, SkillFolder};
pub use instructions::Instructions;
pub use tools::Tools;
