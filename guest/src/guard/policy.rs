//! The preset and mode in force for each thing that is watched.

use pawl_protocol::settings::*;
use pawl_protocol::{Channel, Values};

use super::{calls, stream};
use crate::settings::Settings;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Cut,
    Watch,
    Off,
}

#[derive(Debug, Clone)]
pub struct Policy {
    pub preset: String,
    pub mode: Mode,
}

impl Policy {
    pub fn of_channel(settings: &Settings, channel: Channel) -> Self {
        match channel {
            Channel::Reasoning => Self::new(settings, REASONING_PRESET, REASONING_MODE),
            Channel::Text => Self::new(settings, TEXT_PRESET, TEXT_MODE),
            Channel::Tool => Self::new(settings, TOOL_PRESET, TOOL_MODE),
        }
    }

    pub fn of_calls(settings: &Settings) -> Self {
        Self::new(settings, CALLS_PRESET, CALLS_MODE)
    }

    fn new(settings: &Settings, own_preset: &Setting, own_mode: &Setting) -> Self {
        let inherit = |own, general| {
            Some(settings.text(own)).filter(|value| value != "inherit").unwrap_or_else(|| settings.text(general))
        };
        let mode = match inherit(own_mode, MODE).as_str() {
            "cut" if settings.on(GUARD) => Mode::Cut,
            "watch" if settings.on(GUARD) => Mode::Watch,
            _ => Mode::Off,
        };
        Self { preset: inherit(own_preset, PRESET), mode }
    }

    /// The limits in force for a stream's channel or, without one, for calls.
    pub fn thresholds(&self, settings: &Settings, channel: Option<Channel>) -> Values {
        let named = |(name, limit): (&str, i32)| (name.to_owned(), limit.into());
        match channel {
            Some(_) if self.preset == "baseline" => {
                let own = ALL.iter().filter_map(|setting| Some((setting.key.strip_prefix("baseline.")?, setting)));
                own.map(|(name, setting)| (name.to_owned(), settings.value(setting))).collect()
            }
            Some(channel) => stream::limits(channel, self.patience()).map(named).into(),
            None => calls::limits(self.patience()).map(named).into(),
        }
    }

    /// Every limit is scaled by this, in per cent.
    pub fn patience(&self) -> i32 {
        match self.preset.as_str() {
            "eager" => 70,
            "patient" => 150,
            _ => 100,
        }
    }
}
