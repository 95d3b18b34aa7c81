//! What dsh-reasoning-loop-guard and dsh-self-improving stored: journal lines, experiences
//! (exported, or rows of their database), facts and `preferences.md`.

use pawl_protocol::Rating;
use serde_json::Value;

use super::{Taken, add_experience, add_journal_entry, own, require_included};
use crate::app::Context;
use crate::base::error::{Error, Result};
use crate::base::redact::Source;
use crate::base::typed::{self, Typing};
use crate::base::{hash, text};
use crate::guard::journal::Entry;
use crate::guard::pardon;
use crate::memory::lessons::reflection::read_lesson;
use crate::memory::profile::facts::{Claim, Fact};
use crate::memory::profile::preferences::{LONGEST_TYPED, Preference, Profile};
use crate::memory::records::experience::Experience;
use crate::memory::search::terms;
use crate::store::Tx;
use crate::turn::outcome::Outcome;

pub fn item(tx: &mut Tx, context: &Context, changes: &mut Vec<String>, item: Value) -> Taken {
    let has = |field: &str| item.get(field).is_some();
    if has("outcomeScore") || has("outcome_score") || has("toolsUsed") {
        let project = context.project_or_global(tx)?;
        add_experience(tx, project, experience(&item)?)
    } else if has("rule") && has("at") {
        let project = context.place.as_ref().map(|_| context.project(tx)).transpose()?;
        add_journal_entry(tx, &fire(project.map(|project| (project.id, project.name)), &item)?)
    } else if has("predicate") && has("object") {
        fact(tx, context, changes, &item)
    } else {
        Err(Error::invalid("it is nothing that pawl or the tools it replaces export"))
    }
}

/// `project` is an id and a name.
fn fire(project: Option<(String, String)>, line: &Value) -> Result<Entry> {
    let words = |field: &str| line[field].as_str().map(str::to_owned);
    let number = |field: &str| line[field].as_u64().map_or(0, |number| number as u32);
    let evidence = words("previewRaw").or_else(|| words("preview")).unwrap_or_default();
    const MOVED: &str = "v at iso rule atChars period preview previewRaw sessionId provider model cwd thresholds";
    let details = line.as_object().into_iter().flatten().filter(|(name, _)| !text::among(name, MOVED));
    let (project, project_name) = project.unzip();
    let mut entry = Entry {
        at: line["at"].as_u64().ok_or_else(|| Error::invalid("`at` must be a time in milliseconds"))?,
        rule: words("rule").unwrap_or_default(),
        channel: "reasoning".to_owned(),
        reason: "Cut by dsh-reasoning-loop-guard.".to_owned(),
        offset: number("atChars"),
        onset: number("atChars").saturating_sub(number("period").saturating_mul(number("units").saturating_sub(1))),
        period: number("period"),
        pattern: pardon::pattern_of(&evidence),
        evidence,
        project,
        project_name,
        harness: Some("dsh".to_owned()),
        session: words("sessionId"),
        model: words("model"),
        provider: words("provider"),
        preset: Some("baseline".to_owned()),
        thresholds: line["thresholds"].as_object().cloned().into_iter().flatten().collect(),
        details: details.map(|(name, value)| (name.clone(), value.clone())).collect(),
        ..Entry::default()
    };
    entry.name(&[&line.to_string()]);
    Ok(entry)
}

/// A field by its name in the export or in the database.
fn field<'a>(item: &'a Value, camel: &str) -> &'a Value {
    let snake: String =
        camel.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase())).collect();
    item.get(camel).unwrap_or(&item[&snake])
}

/// JSON that is kept inside a string. Anything else stays as it is.
fn embedded(value: &Value) -> Value {
    value.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| value.clone())
}

fn experience(item: &Value) -> Result<Experience> {
    let wrong = |name: &str, what: &str| Error::invalid(format!("`{name}` must be {what}"));
    let id = item["id"].as_str().filter(|id| !id.is_empty()).ok_or_else(|| wrong("id", "text"))?;
    let score = field(item, "outcomeScore")
        .as_f64()
        .filter(|score| (0.0..=1.0).contains(score))
        .ok_or_else(|| wrong("outcomeScore", "a number from 0 to 1"))?;
    let at = field(item, "createdAt").as_f64().ok_or_else(|| wrong("createdAt", "a time in milliseconds"))? as u64;
    let tools: Option<Vec<String>> = serde_json::from_value(embedded(field(item, "toolsUsed")))
        .map_err(|_| wrong("toolsUsed", "a list of names"))?;
    let (mut tools, actions) = (tools.unwrap_or_default(), embedded(&item["actions"]));
    let calls = actions["tools"].as_array().map_or(&[][..], Vec::as_slice);
    let failed = calls.iter().filter(|call| call["success"] == false || call["ok"] == false).count() as u32;
    let typical_steps = match item["difficulty"].as_str() {
        Some("low") => 2,
        Some("high") => 7,
        _ => 4,
    };
    let outcome = Outcome {
        imported_score: Some(score),
        calls: calls.len().max(tools.len()) as u32,
        failed,
        steps: actions["stepCount"].as_u64().map_or(typical_steps, |steps| steps as u32),
        rating: serde_json::from_value::<Rating>(item.get("user_feedback").unwrap_or(&actions["feedback"]).clone())
            .ok(),
        edited: true,
        ..Outcome::default()
    };
    tools.dedup();
    tools.truncate(24);
    let reflection = read_lesson(&embedded(&item["lesson"]));
    let lesson = reflection
        .as_ref()
        .map(|lesson| format!("{}\n{} {}", lesson.reusable_lesson, lesson.what_worked, lesson.what_failed))
        .unwrap_or_default();
    let words =
        |name: &str| field(item, name).as_str().filter(|text| !text.is_empty()).map(|text| text::clip(text, 200));
    Ok(Experience {
        id: hash::id(&["dsh-self-improving", id]),
        sources: vec![id.to_owned()],
        at,
        touched: field(item, "lastInjectedAt").as_u64().unwrap_or(at),
        origin: words("source").filter(|source| source != "turn").unwrap_or_else(|| "model-inferred".to_owned()),
        session: words("sessionId"),
        goal: words("goalId"),
        pattern: words("taskPattern"),
        outcome,
        tools,
        terms: terms::document(&lesson, &[], "", &[]),
        reflection,
        confidence: item["confidence"].as_f64().unwrap_or(1.0),
        uses: field(item, "reuseCount").as_u64().unwrap_or_default() as u32,
        absorbed: item["merged"] == true || item["merged"] == 1,
        ..Experience::default()
    })
}

fn fact(tx: &mut Tx, context: &Context, changes: &mut Vec<String>, row: &Value) -> Taken {
    let project = context.project_or_global(tx)?;
    require_included(tx, &project)?;
    let words = |name: &str| row[name].as_str().unwrap_or_default().to_owned();
    let at = row["updated_at"].as_u64().or(row["created_at"].as_u64()).unwrap_or(tx.now);
    let claim = Claim {
        object: words("object"),
        source: words("source"),
        confidence: row["confidence"].as_f64().unwrap_or(0.5),
        at,
        experience: None,
        ..Claim::default()
    };
    let fact = Fact { subject: words("subject"), predicate: words("predicate"), claim, ..Fact::default() };
    Ok(row["evicted"] != 1 && own::fact(tx, &project, changes, fact)?)
}

/// The items of a Markdown file's lists, each on one line, and the other lines of text that follow the first item.
fn list_items(file: &str) -> (Vec<String>, Vec<&str>) {
    let (mut items, mut others, mut is_in_item) = (Vec::<String>::new(), Vec::new(), false);
    for written in file.lines() {
        let line = written.trim();
        let (mark, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let is_number = mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u16>().is_ok());
        let is_text = line.contains(char::is_alphanumeric) && !line.starts_with('#') && !line.starts_with("<!--");
        is_in_item = match items.last_mut() {
            _ if !is_text => false,
            _ if is_number || ["-", "*", "+"].contains(&mark) => {
                items.push(rest.trim().to_owned());
                true
            }
            Some(item) if is_in_item || written.starts_with([' ', '\t']) => {
                *item = format!("{item} {line}");
                true
            }
            Some(_) => {
                others.push(line);
                false
            }
            None => false,
        };
    }
    items.retain(|item| !item.is_empty());
    (items, others)
}

/// The user's own lines hold everywhere, as they did. Distilled ones wait for approval.
pub fn preferences(tx: &mut Tx, typing: &mut Typing, file: &str) -> Taken {
    let (mut profile, mut is_new) = (Profile::load(tx)?, false);
    let file = text::clean_file(file);
    // Any Markdown has bullets, and these would reach the agent in every session.
    let title = file.lines().find_map(|line| line.trim().strip_prefix("# ")).map(text::comparable);
    if title.is_none_or(|title| title.trim_end_matches(" (advisory)") != "user preferences") {
        return Err(Error::invalid("it is not JSON, and lacks the title `# User Preferences` of a preferences.md"));
    }
    let file = typing.screen("the file", Source::Typed, &file, "");
    let (lines, others) = list_items(&file);
    let left_out = |line: &&str| format!("this line is in no list, and was left out: {}", text::quote(line, 80));
    typing.warnings.extend(others.iter().map(left_out));
    lines.iter().try_for_each(|line| typed::require_within("a preference", line, LONGEST_TYPED))?;
    for line in lines {
        let distilled = line.get(..6).is_some_and(|mark| mark.eq_ignore_ascii_case("[auto]")).then(|| &line[6..]);
        let text = distilled.unwrap_or(&line).trim().to_owned();
        let new = Preference {
            as_typed: typing.has_kept,
            ..Preference::typed(text, None, "import", distilled.is_none(), tx.now)
        };
        let change = own::in_effect(&new);
        if profile.add(new, false)? {
            typing.warnings.extend(change);
            is_new = true;
        }
    }
    profile.save(tx);
    Ok(is_new)
}
