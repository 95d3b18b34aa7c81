//! The component's effects as a hook's output. It has only the keys that all harnesses of this format take.

use pawl_protocol::limits;
use pawl_protocol::session::Effect;
use serde_json::{Map, Value};

use super::Event;

/// Codex cuts context at about 10,000 bytes, and Claude Code replaces it with a stub at 10,000 characters.
const CONTEXT_BYTES: usize = 9900;

pub const STOP_REASON: &str = "pawl stopped the turn.";

/// What a hook has to say, in no harness's format.
#[derive(Default)]
pub struct Said {
    /// For the model.
    pub context: Option<String>,
    pub denial: Option<String>,
    /// For the user.
    pub notice: Option<String>,
}

impl Said {
    pub fn of(event: &Event, effects: &[Effect]) -> Self {
        let (mut context, mut notices, mut said) = (Vec::new(), Vec::new(), Self::default());
        for effect in effects {
            match effect {
                Effect::Inject { text, notice, .. } => {
                    context.push(text.as_str());
                    notices.extend(notice.as_deref());
                }
                Effect::Notify { text, .. } => notices.push(text.as_str()),
                Effect::Deny { text, .. } if matches!(event, Event::ToolCall { .. }) => {
                    said.denial = Some(limits::cut(text, CONTEXT_BYTES).into_owned());
                }
                _ => {}
            }
        }
        // At the end of a turn, context would make the harness send another request.
        if !context.is_empty() && !matches!(event, Event::TurnEnd { .. } | Event::SessionEnd { .. }) {
            // Each text is cut by itself, and in the middle, so that it keeps the line that closes it.
            let share = CONTEXT_BYTES / context.len();
            said.context = Some(context.iter().map(|text| limits::cut(text, share)).collect::<Vec<_>>().join("\n\n"));
        }
        if !notices.is_empty() && !matches!(event, Event::SessionEnd { .. }) {
            said.notice = Some(limits::cut(&notices.join("\n"), CONTEXT_BYTES).into_owned());
        }
        said
    }
}

/// Whether a denial is to end the turn too.
pub fn ends_turn(effects: &[Effect]) -> bool {
    effects.iter().any(|effect| matches!(effect, Effect::Deny { ends_turn: true, .. }))
}

/// For a harness that can be stopped before a call. The notice says why, since a run without a screen shows no reason.
pub fn ending_turn(mut reply: Value) -> Value {
    reply["continue"] = false.into();
    reply["stopReason"] = STOP_REASON.into();
    reply
}

/// For a harness that cannot: the user is asked to, in place of being told that it was done.
pub fn asking_to_end(notice: Option<String>, effects: &[Effect]) -> Option<String> {
    const PLEA: &str =
        "The model keeps making a call that pawl has denied, and pawl cannot end the turn here. Please stop it.";
    notice.map(|notice| if ends_turn(effects) { PLEA.to_owned() } else { notice })
}

pub fn of(event_name: &str, event: &Event, effects: &[Effect]) -> Option<Value> {
    written(event_name, Said::of(event, effects))
}

pub fn written(event_name: &str, Said { context, denial, notice }: Said) -> Option<Value> {
    let mut specific = Map::new();
    if let Some(context) = context {
        specific.insert("additionalContext".to_owned(), context.into());
    }
    if let Some(reason) = denial {
        specific.insert("permissionDecision".to_owned(), "deny".into());
        specific.insert("permissionDecisionReason".to_owned(), reason.into());
    }
    let mut reply = Map::new();
    if !specific.is_empty() {
        specific.insert("hookEventName".to_owned(), event_name.into());
        reply.insert("hookSpecificOutput".to_owned(), specific.into());
    }
    reply.extend(notice.map(|notice| ("systemMessage".to_owned(), notice.into())));
    (!reply.is_empty()).then(|| reply.into())
}

#[cfg(test)]
mod tests {
    use pawl_protocol::session::Slot;

    use super::*;

    fn recall(text: String) -> Effect {
        Effect::Inject { slot: Slot::Recall, text, files: Vec::new(), root: None, notice: None }
    }

    #[test]
    fn long_context_fits_the_limit_and_keeps_its_wrapper() {
        let text = format!("<open>\n{}</open>", "很长的一行经验\n".repeat(2000));
        let reply = of("UserPromptSubmit", &Event::Prompt { text: None }, &[recall(text)]).unwrap();
        let context = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        assert!(context.len() < 9990 && context.starts_with("<open>\n") && context.ends_with("\n</open>"));
    }

    #[test]
    fn the_end_of_a_turn_adds_no_context() {
        let end = Event::TurnEnd { end: "completed", answer: None, log_may_lag: false };
        assert_eq!(of("Stop", &end, &[recall("more".to_owned())]), None);
    }
}
