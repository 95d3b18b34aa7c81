//! Optional uses of a project's history: choosing a model, and denying a call that keeps failing.

use pawl_protocol::console::answer::TurnVerdict;
use pawl_protocol::settings::{SELECT_MODEL, STANDARD_MODEL, STRONG_MODEL, TOOL_GUARD, TOOL_GUARD_AT};
use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::base::text;
use crate::base::time::DAY;
use crate::project::Project;
use crate::settings::Settings;
use crate::store::tables::Table;
use crate::store::{Tx, Unknown};
use crate::trace::call::Call;
use crate::trace::fingerprint;
use crate::trace::shell::Purpose;
use crate::turn::reading::Reading;

const KEY: &str = Table::FailingCalls.prefix();
const KEPT: usize = 200;

/// The model for a kind of task, and why, if history calls for one.
pub fn model(project: &Project, settings: &Settings, pattern: &str) -> Option<(String, String)> {
    let total = |name: &str| project.sum(&format!("{name}/{pattern}")) + project.sum(&format!("{name}/none"));
    let count = total("scored");
    if !settings.flag(SELECT_MODEL) || settings.text(STRONG_MODEL).is_empty() || count < 5.0 {
        return None;
    }
    let average = total("score") / 10_000.0 / count;
    let model = match average {
        0.8.. => settings.text(STANDARD_MODEL),
        ..0.5 => settings.text(STRONG_MODEL),
        _ => return None,
    };
    (!model.is_empty()).then(|| (model, format!("{count} earlier {pattern} tasks scored {average:.2} on average")))
}

/// One call that failed in one bad turn. The call counts, not its tool, so that the shell is never banned.
#[derive(Serialize, Deserialize)]
struct Strike {
    call: u64,
    at: u64,
    #[serde(flatten)]
    unknown: Unknown,
}

fn strikes(tx: &mut Tx, project: &Project) -> Result<Vec<Strike>> {
    let mut strikes: Vec<Strike> = tx.get_or_default(&project.key(KEY))?;
    strikes.retain(|strike| strike.at + DAY > tx.now);
    Ok(strikes)
}

pub fn note_calls(tx: &mut Tx, project: &Project, settings: &Settings, turn: &Reading) -> Result<()> {
    if !settings.flag(TOOL_GUARD) {
        return Ok(());
    }
    let mut strikes = strikes(tx, project)?;
    let (worked, failed): (Vec<&Call>, Vec<&Call>) = turn.calls.iter().partition(|call| !call.failed);
    if turn.outcome.verdict() == TurnVerdict::Fail || turn.outcome.score() <= 0.3 {
        // A test suite that fails is doing its job.
        let failed = failed.into_iter().filter(|call| !call.does(Purpose::Suite));
        let failed = crate::base::hash::set(failed.map(fingerprint::exact));
        strikes.extend(failed.into_iter().map(|call| Strike { call, at: tx.now, unknown: Unknown::new() }));
    }
    let worked = crate::base::hash::set(worked.into_iter().map(fingerprint::exact));
    strikes.retain(|strike| worked.binary_search(&strike.call).is_err());
    text::keep_last(&mut strikes, KEPT);
    tx.put(project.key(KEY), &strikes);
    Ok(())
}

/// In how many bad turns this call failed, if that is enough to deny it.
pub fn bad_record(tx: &mut Tx, project: &Project, settings: &Settings, call: &Call) -> Result<Option<usize>> {
    let threshold = settings.number(TOOL_GUARD_AT);
    if !settings.flag(TOOL_GUARD) || threshold == 0 {
        return Ok(None);
    }
    let call = fingerprint::exact(call);
    Ok(Some(strikes(tx, project)?.iter().filter(|strike| strike.call == call).count())
        .filter(|&count| count >= threshold))
}
