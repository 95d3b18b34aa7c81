//! Records and search results, as people read them.

use pawl_machine::json::plain;
use pawl_machine::words::{local_day, local_time};
use pawl_protocol::console::answer::{Author, ExperienceDetails, FoundExperience};
use serde_json::{Value, json};

use crate::commands::cell;

pub fn found(found: &FoundExperience) -> String {
    let item = &found.item;
    let author = (item.lesson_by == Author::Agent).then(|| "an agent's note".to_owned());
    let source = [local_day(item.at), item.project_name.clone()].into_iter().chain(item.harness.clone()).chain(author);
    let mut lines = vec![format!("{}  {}  {}", item.id, source.collect::<Vec<_>>().join(", "), cell(&item.title))];
    lines.push(format!("  {}: {}", cell(&found.part), found.passage));
    lines.extend(found.answer.iter().map(|answer| format!("  answer: {answer}")));
    lines.extend(found.log.iter().map(|log| format!("  log: {log}")));
    lines.join("\n") + "\n"
}

pub fn experience(shown: &ExperienceDetails) -> String {
    let item = &shown.item;
    let mut lines =
        vec![format!("{} in {}, learned {}\n\n{}\n", item.id, item.project_name, local_time(item.at), item.text)];
    let mut add = |label: &str, value: Value| {
        let value = plain(&value);
        if !value.is_empty() {
            lines.push(format!("{label:<11} {value}"));
        }
    };
    add("task", json!(shown.task));
    add("answer", json!(shown.answer));
    add("harness", json!(item.harness));
    add("log", json!(shown.log));
    add("verdict", json!(item.verdict));
    add("correction", json!(shown.outcome.correction));
    add("score", json!(item.score));
    add("estimate", json!(item.estimate));
    add("confidence", json!(item.confidence));
    add("uses", json!(item.uses));
    add("pinned", json!(item.pinned));
    add("generation", json!(item.generation));
    add("lessonBy", json!(item.lesson_by));
    add("lastReason", json!(shown.last_reason));
    for file in &shown.files {
        add(if file.edited { "edited" } else { "read" }, json!(file.path));
    }
    for obstacle in &shown.obstacles {
        let withheld = obstacle.withheld.as_ref().map(|why| format!("withheld, as {why}"));
        add("error", json!(obstacle.error));
        add("  fix", json!(obstacle.fix.as_deref().or(withheld.as_deref()).unwrap_or("none was found")));
    }
    for turn in &item.sources {
        add("turn", json!(turn));
    }
    lines.join("\n")
}
