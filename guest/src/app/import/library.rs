//! Skills and memory files, from pawl's export or from an agent-self-evolution folder. Nothing that is
//! already in the library is overwritten.

use pawl_protocol::jobs::FileOp;
use pawl_protocol::library::{File, Folder, LESSONS, LOG, MAX_FILE_BYTES, SkillState, USER};
use serde_json::Value;

use super::Taken;
use crate::base::error::{Error, Result};
use crate::base::redact::{Source, excerpt, redact_as};
use crate::base::text::{self, comparable};
use crate::base::typed::Typing;
use crate::base::{hash, time};
use crate::skills::change::{Change, row_month};
use crate::skills::library::{self, Index, Record};
use crate::skills::notes;
use crate::store::Tx;

pub fn skill(tx: &mut Tx, typing: &mut Typing, Folder { mut state, name, files }: Folder) -> Taken {
    let is_safe = library::is_safe_path(&name)
        && !name.contains('/')
        && !name.starts_with('.')
        && files.iter().all(|file| library::is_safe_path(&file.path));
    if !is_safe {
        return Err(Error::invalid(format!(
            "the skill {} has a path that leads out of its folder",
            text::quote(&name, 80)
        )));
    }
    let main = files.iter().find(|file| file.path == "SKILL.md" && !file.base64 && file.text.len() <= MAX_FILE_BYTES);
    let main = text::clean_file(
        &main
            .ok_or_else(|| Error::invalid(format!("the skill `{name}` has no SKILL.md that is text of at most 1 MiB")))?
            .text,
    );
    let redacted = |text: &str| redact_as(Source::Skill, text);
    let rejected = Record::load(tx, &name)?
        .and_then(|record| record.rejected)
        .map(|folder| library::read(tx, &format!("{folder}/SKILL.md")))
        .transpose()?
        .flatten();
    let known = library::find(tx, &name, &SkillState::ALL)?.map(|(_, text)| text);
    if known.iter().chain(&rejected).any(|text| redacted(text) == redacted(&main)) {
        return Ok(false);
    }
    let was_rejected = |file: &File| file.path == "meta.md" && file.text.contains("candidate-verdict: rejected");
    if state == SkillState::Candidate && files.iter().any(was_rejected) {
        return Err(Error::invalid(format!("the candidate `{name}` was rejected already")));
    }
    // The original's own review skill answers to the same word as pawl's.
    if name == "self-evolve" {
        state = SkillState::Archived;
    }
    // One that a harness has from elsewhere, as after a move from the original, waits as a candidate.
    if state == SkillState::Enabled && Index::load(tx)?.foreign.contains(&name) {
        state = SkillState::Candidate;
    }
    if library::find(tx, &name, &[state])?.is_some() {
        return Err(Error::invalid(format!("{} already holds another text", state.folder(&name))));
    }
    Record::of(tx, &name)?.save(tx);
    let mut change = Change::new(tx);
    for File { path, text, base64, executable } in files {
        let mut text = if path == "SKILL.md" { main.clone() } else { text };
        if !base64 {
            text =
                typing.screen(&text::quote(&format!("{name}/{path}"), 120), Source::of_library_file(&path), &text, "");
        }
        change.apply(FileOp::Write { path: format!("{}/{path}", state.folder(&name)), text, base64, executable })?;
    }
    if state == SkillState::Enabled {
        change.apply(FileOp::Link { name: name.clone(), path: state.folder(&name) })?;
    }
    change.undo_by_setting_aside(&name, &state.folder(&name))?;
    change.commit("import", &name, &format!("imported {}", state.folder(&name))).map(|_| true)
}

pub fn file(tx: &mut Tx, typing: &mut Typing, File { path, text, base64, .. }: File) -> Taken {
    if base64 || text.len() > MAX_FILE_BYTES {
        return Err(Error::invalid(format!("{} is not UTF-8 text of at most 1 MiB", text::quote(&path, 80))));
    }
    let text = redact_file(typing, &path, &text::clean_file(&text))?;
    let is_log = text::starts_with_any(&path, &["logs/archive/", "logs/session-summaries/"])
        && path.ends_with(".md")
        && library::is_safe_path(&path);
    match path.as_str() {
        USER | LESSONS | LOG => join(tx, &path, &text),
        "usage.json" | "state.json" => {
            let counts = serde_json::from_str(&text).unwrap_or_default();
            Ok(is_first_time(tx, &path, &text)?
                && if path == "usage.json" { usage(tx, &counts) } else { totals(tx, &counts) }?)
        }
        _ if is_log && is_first_time(tx, &path, &text)? => {
            let mut change = Change::new(tx);
            change.apply(FileOp::Append { path: path.clone(), text })?;
            change.commit("import", &path, &format!("imported {path}")).map(|_| true)
        }
        _ if is_log => Ok(false),
        _ => Err(Error::invalid(format!("{} is no file of the library", text::quote(&path, 80)))),
    }
}

fn redact_file(typing: &mut Typing, path: &str, text: &str) -> Result<String> {
    if !path.ends_with(".json") {
        return Ok(typing.screen(&text::quote(path, 120), Source::Typed, text, ""));
    }
    let mut value: Value = serde_json::from_str(text)
        .map_err(|error| Error::invalid(format!("{} is not JSON: {error}", excerpt(path, 80))))?;
    crate::base::redact::json(&mut value);
    Ok(value.to_string())
}

fn is_first_time(tx: &mut Tx, path: &str, text: &str) -> Result<bool> {
    let (mut index, digest) = (Index::load(tx)?, hash::key(&[path, text]));
    let is_new = !index.imported.contains(&digest);
    text::push_new(&mut index.imported, digest, usize::MAX);
    text::keep_last(&mut index.imported, 2000);
    index.save(tx);
    Ok(is_new)
}

/// Adds the lines, entries or rows that the library's own file lacks.
fn join(tx: &mut Tx, path: &str, new: &str) -> Taken {
    // Rows move on to the archive, so there the file itself cannot tell what it has had.
    if path == LOG && !is_first_time(tx, path, new)? {
        return Ok(false);
    }
    let parts = |file: &str| match path {
        USER => notes::user_lines(file).iter().map(|line| format!("- {line}")).collect(),
        LESSONS => notes::lesson_entries(file).iter().map(|entry| format!("\n{entry}")).collect(),
        _ => file.lines().filter(|line| row_month(line).is_some()).map(str::to_owned).collect::<Vec<_>>(),
    };
    let joined = match library::read(tx, path)? {
        None => new.to_owned(),
        Some(old) => {
            let known: Vec<String> = [parts(&redact_as(Source::Typed, &old)), parts(&old)]
                .concat()
                .iter()
                .map(|part| comparable(part))
                .collect();
            let added: Vec<String> = parts(new).into_iter().filter(|part| !known.contains(&comparable(part))).collect();
            if added.is_empty() {
                return Ok(false);
            }
            notes::appended(path, &old, &added.join("\n"))
        }
    };
    let mut change = Change::new(tx);
    change.write(path, &joined)?;
    change.commit("import", path, &format!("imported {path}")).map(|_| true)
}

fn usage(tx: &mut Tx, usage: &Value) -> Taken {
    for (name, used) in
        usage["skills"].as_object().into_iter().flatten().filter(|(name, _)| library::is_safe_path(name)).take(5000)
    {
        let count = |value: &Value| value.as_i64().unwrap_or_default().clamp(0, i32::MAX.into());
        let reasons = used["failReasons"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .map(|reason| excerpt(reason, 200))
            .take(3);
        let known = Record::of(tx, name)?;
        Record {
            uses: known.uses.max(count(&used["count"])),
            successes: known.successes.max(count(&used["outcomes"]["success"])),
            failures: known.failures.max(count(&used["outcomes"]["failure"])),
            last_used: known.last_used.max(used["lastUsedAt"].as_str().and_then(time::parse)),
            weak: used["signal"] == "weak",
            fail_reasons: reasons.collect(),
            ..known
        }
        .save(tx);
    }
    Ok(true)
}

/// The original's counters are kept. Its cursors mean nothing here.
fn totals(tx: &mut Tx, state: &Value) -> Taken {
    let mut index = Index::load(tx)?;
    let counters = state["stats"].as_object().into_iter().flatten().take(50);
    index.totals.extend(
        counters.filter_map(|(name, count)| Some((format!("imported/{}", excerpt(name, 40)), count.as_u64()?))),
    );
    index.last_review = index.last_review.max(state["lastEvolutionAt"].as_str().and_then(time::parse));
    index.save(tx);
    Ok(true)
}
