//! The WIT's `watch`: a detector for each channel of one model response.

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::policy::{Mode, Policy};
use super::stream::Detector;
use crate::base::error::{Result, parse};
use crate::settings::Settings;

/// The part of a model's output that a text belongs to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    /// The model's reasoning.
    #[default]
    Reasoning,
    /// The answer that the user reads.
    Text,
    /// The arguments of tool calls.
    Tool,
}

impl Channel {
    pub(crate) const ALL: [Self; 3] = [Self::Reasoning, Self::Text, Self::Tool];

    pub(crate) fn name(self) -> &'static str {
        ["reasoning", "text", "tool"][self as usize]
    }
}

/// The WIT's `verdict`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Verdict {
    /// The shape of the loop.
    pub rule: String,
    /// Where it was found.
    pub channel: Channel,
    /// Code points read when the rule fired.
    pub offset: u32,
    /// Where the text began to repeat itself.
    pub onset: u32,
    /// The distance between repeats, or 0.
    pub period: u32,
    /// A sample of the repeated text.
    pub evidence: String,
    /// The text just before the onset.
    pub lead: String,
    /// One sentence that explains the verdict.
    pub reason: String,
}

enum Lane {
    /// Switched off, or it has given its verdict.
    Silent,
    Stream(Box<Detector>),
    Baseline(Box<Baseline>),
}

/// Watches one model response.
pub struct Watch([Lane; 3]);

impl Watch {
    /// `settings` is a JSON object of setting names and values.
    pub fn open(settings: &str) -> Result<Self> {
        let settings = Settings::default().with(&parse("settings", settings)?)?;
        Ok(Self(Channel::ALL.map(|channel| match Policy::of_channel(&settings, channel) {
            Policy { mode: Mode::Off, .. } => Lane::Silent,
            Policy { preset, .. } if preset == "baseline" => Lane::Baseline(Box::new(Baseline::new(&settings))),
            policy => Lane::Stream(Box::new(Detector::new(channel, policy.patience()))),
        })))
    }

    /// Reads the next piece of a channel.
    #[inline]
    pub fn feed_chunk(&mut self, channel: Channel, text: &str) -> Option<Verdict> {
        let lane = &mut self.0[channel as usize];
        let verdict = match lane {
            Lane::Silent => return None,
            Lane::Stream(detector) => detector.feed(text.as_bytes())?,
            Lane::Baseline(baseline) => baseline.feed(text)?,
        };
        *lane = Lane::Silent;
        Some(Verdict { channel, ..*verdict })
    }
}
