//! Prints the whole protocol as one JSON document, from which `./x generate` writes the other languages' types.

use pawl_protocol::console::{self, Command, Operation, Query, Request, Visitor};
use pawl_protocol::jobs::{Job, JobResult, Worker};
use pawl_protocol::library::{self, SkillState};
use pawl_protocol::session::{Effect, Event, ModelRequest, Plan};
use pawl_protocol::{TurnDetails, limits, settings, tools};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

/// A field that a request may leave out is always there in an answer, so each direction has its own definitions.
struct Catalogue {
    requests: SchemaGenerator,
    answers: SchemaGenerator,
    /// `query` or `command`.
    call: &'static str,
    operations: Vec<Value>,
}

impl Visitor for Catalogue {
    fn visit<O: Operation<Answer: JsonSchema> + JsonSchema>(&mut self) {
        self.operations.push(json!({
        "op": O::NAME,
        "call": self.call,
        "needsSync": console::needs_sync(O::NAME),
        "request": O::json_schema(&mut self.requests),
        "answer": self.answers.subschema_for::<O::Answer>(),
        }));
    }
}

#[derive(JsonSchema)]
struct NoOperation {}

fn main() {
    let mut catalogue = Catalogue {
        requests: SchemaSettings::default().for_deserialize().into_generator(),
        answers: SchemaSettings::default().for_serialize().into_generator(),
        call: "query",
        operations: Vec::new(),
    };
    Query::each(&mut catalogue);
    catalogue.call = "command";
    Command::each(&mut catalogue);

    let Catalogue { mut requests, mut answers, operations, .. } = catalogue;
    let calls = json!([
    { "call": "evaluate-turn", "request": requests.subschema_for::<TurnDetails>() },
    { "call": "handle", "request": requests.subschema_for::<Event>(), "answer": answers.subschema_for::<Vec<Effect>>() },
    { "call": "plan", "request": requests.subschema_for::<ModelRequest>(), "answer": answers.subschema_for::<Plan>() },
    { "call": "next-job", "request": requests.subschema_for::<Worker>(), "answer": answers.subschema_for::<Job>() },
    { "call": "complete-job", "request": requests.subschema_for::<JobResult>() },
    ]);
    let constants = json!({
    "SETTING_VARIABLES": Vec::from_iter(settings::variables()),
    "SUMMED": console::SUMMED,
    "LIBRARY_NOTES": library::NOTES,
    "LIBRARY_SHELVES": SkillState::ALL.map(SkillState::shelf),
    "SKILL_FILE": library::SKILL_FILE,
    "LIBRARY_FILE_BYTES": library::MAX_FILE_BYTES,
    "TEXT_BYTES": limits::TEXT_BYTES,
    "TURN_BYTES": limits::TURN_BYTES,
    });
    let document = json!({
    "calls": calls,
    "consoleRequest": Request::<NoOperation>::json_schema(&mut requests),
    "operations": operations,
    "requestTypes": requests.definitions(),
    "answerTypes": answers.definitions(),
    "constants": constants,
    "agentTools": tools::all(),
    "settings": Vec::from_iter(settings::ALL.iter().map(|setting| setting.describe())),
    });
    println!("{document:#}");
}
