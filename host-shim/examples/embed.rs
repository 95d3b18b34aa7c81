//! Cuts a loop, learns a turn and recalls its lesson.

use pawl_host::store::MemoryStore;
use pawl_host::{Channel, Guard, Options, Pawl, Project, Query, Runtime, Step, Turn};

fn main() -> pawl_host::Result<()> {
    let runtime = Runtime::new(Options::default())?;

    let mut guard = Guard::new(&runtime);
    let mut watch = guard.watch("{}")?;
    let mut verdict = None;
    while verdict.is_none() {
        verdict = watch.feed_chunk(Channel::Reasoning, "Let me check that once more. ")?;
    }

    let mut pawl = Pawl::new(&runtime, MemoryStore::default());
    let (project, now) = (Project::named("shop"), 1_800_000_000_000);
    let bash = |input: &str, ok, output: &str| Step {
        tool: "bash".into(),
        input: input.into(),
        ok: Some(ok),
        output: output.into(),
    };
    let steps = vec![
        bash("pytest", false, "No module named 'yaml'"),
        bash("pip install pyyaml", true, ""),
        bash("pytest", true, "3 passed"),
    ];
    pawl.evaluate_turn(
        &Turn {
            id: "1".into(),
            project: project.clone(),
            task: "Fix the config loader".into(),
            steps,
            ..Turn::default()
        },
        now,
    )?;

    let selection = pawl.select_experiences(&Query::task(project, "The config loader ignores comments"), now)?;
    assert!(selection.text.contains("pip install pyyaml"));
    Ok(())
}
