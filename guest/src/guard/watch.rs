//! The WIT's `watch`: a detector for each channel of one model response.

use pawl_protocol::{Channel, Verdict};

use super::baseline::Baseline;
use super::policy::{Mode, Policy};
use super::stream::Detector;
use crate::base::error::{Result, parse};
use crate::settings::Settings;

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
