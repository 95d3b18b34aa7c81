//! How a model request is to be sent and watched. It only reads, so a locked store never delays a request.

use pawl_protocol::Channel;
use pawl_protocol::session::{ModelRequest, Plan};
use pawl_protocol::settings::{EFFORT_LEVEL, EFFORT_WHEN, ENABLED, GUARD, MEMORY, STRIP_WHEN, Setting};

use super::state::State;
use crate::base::error::Result;
use crate::guard::policy::{Mode, Policy};
use crate::memory::strategy;
use crate::project::Project;
use crate::settings::Layers;
use crate::store::Tx;

pub fn plan(tx: &mut Tx, request: &ModelRequest) -> Result<Plan> {
    let state = State::of(tx, &request.caller)?;
    let project = Project::resolve(tx, &state.place)?;
    let layers = Layers::load(tx)?;
    let (settings, is_held_back) = (layers.resolve(Some(&project.id), state.model.as_deref()), is_held_back(&layers));
    if state.off || !settings.flag(ENABLED) {
        return Ok(Plan { is_held_back, ..Plan::default() });
    }
    let applies = |when: &Setting| {
        settings.on(GUARD)
            && (settings.text(when) == "always" || (settings.text(when) == "retry" && request.attempt > 0))
    };
    let is_watched = Channel::ALL.iter().any(|&channel| Policy::of_channel(&settings, channel).mode != Mode::Off);
    let is_deepseek = [&request.caller.provider, &state.model]
        .into_iter()
        .flatten()
        .any(|name| name.to_lowercase().contains("deepseek"));
    let (pattern, ended) = state.open.map(|open| (open.pattern, open.ended)).unwrap_or_default();
    let pattern = pattern.filter(|_| settings.on(MEMORY));
    let (model, reason) = pattern.and_then(|pattern| strategy::model(&project, &settings, &pattern)).unzip();
    Ok(Plan {
        watch: is_watched.then(|| {
            settings.subset(&[
                "guard.preset",
                "guard.mode",
                "guard.reasoning.",
                "guard.text.",
                "guard.tool.",
                "baseline.",
            ])
        }),
        effort: applies(EFFORT_WHEN).then(|| lower_effort(request, &settings.text(EFFORT_LEVEL))).flatten(),
        strip_before: end_of_plain_turns(&request.roles).filter(|_| is_deepseek && applies(STRIP_WHEN)),
        model,
        reason,
        ended: ended.filter(|_| Policy::of_calls(&settings).mode == Mode::Cut),
        is_held_back,
    })
}

fn is_held_back(layers: &Layers) -> bool {
    let for_models = layers.models.keys().map(|model| layers.resolve(None, Some(model)));
    let for_projects = layers.projects.keys().map(|project| layers.resolve(Some(project), None));
    let mut all = for_models.chain(for_projects).chain([layers.resolve(None, None)]);
    all.any(|settings| Channel::ALL.iter().any(|&channel| Policy::of_channel(&settings, channel).mode != Mode::Cut))
}

/// Where the first turn begins that called a tool or is in progress. DeepSeek refuses a request that lacks the
/// reasoning of either.
fn end_of_plain_turns(roles: &[String]) -> Option<usize> {
    let first_result = roles.iter().position(|role| role == "tool").unwrap_or(roles.len());
    roles[..first_result].iter().rposition(|role| role == "user").filter(|&start| start > 0)
}

fn effort_rank(effort: &str) -> Option<usize> {
    let effort = if effort == "none" { "off" } else { effort };
    ["off", "minimal", "low", "medium", "high", "xhigh", "max"].iter().position(|known| *known == effort)
}

/// The accepted effort nearest to the target, if it is below the current one. An unknown effort may be the lowest already.
fn lower_effort(request: &ModelRequest, target: &str) -> Option<String> {
    let (current, wanted) = (effort_rank(request.effort.as_deref()?)?, effort_rank(target)?);
    let accepted = if request.efforts.is_empty() { &[target.to_owned()][..] } else { &request.efforts };
    let lower = accepted
        .iter()
        .filter_map(|effort| Some((effort_rank(effort)?, effort)))
        .filter(|(rank, _)| *rank < current && wanted < current);
    lower.min_by_key(|(rank, _)| (rank.abs_diff(wanted), *rank < wanted)).map(|(_, effort)| effort.clone())
}
