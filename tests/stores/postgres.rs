//! The store contract on a real server, and what is particular to a team. `scripts/postgres.sh with` names the server.

mod calls;
mod contract;

use std::sync::LazyLock;
use std::time::Duration;

use pawl_host::store::{Access, Store, StoreError, dump};
use pawl_host::{Options, Pawl, Project, Runtime, Turn};
use pawl_postgres::PostgresStore;
use serde_json::{Value, json};

use self::calls::*;

const BRIEF: Duration = Duration::from_millis(50);

fn runtime() -> &'static Runtime {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new(Options::default()).unwrap());
    &RUNTIME
}

/// An empty database of one test's own, since advisory locks reach across schemas.
struct Database(String);

impl Database {
    fn new() -> Self {
        let server = std::env::var("PAWL_TEST_POSTGRES").expect("run this with `./x e2e`");
        let name = format!("test_{}", fastrand::u64(..));
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let (client, driver) = tokio_postgres::connect(&server, tokio_postgres::NoTls).await.unwrap();
            tokio::spawn(driver);
            client.batch_execute(&format!("CREATE DATABASE {name}")).await.unwrap();
        });
        Self(format!("{server}?dbname={name}"))
    }

    /// A member who waits as long as a command does.
    fn open(&self, member: &str) -> PostgresStore {
        PostgresStore::open(&self.0, member, Duration::from_secs(60)).unwrap()
    }
}

fn with_each_store(test: impl Fn(Box<dyn Store>)) {
    test(Box::new(Database::new().open("ada")));
}

fn get(store: &mut dyn Store, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
    Ok(store.get_many(&[key.to_owned()])?.remove(0))
}

#[test]
fn members_share_projects_and_keep_the_rest() {
    let database = Database::new();
    let (mut ada, mut bo) = (database.open("ada"), database.open("bo"));
    commit(&mut ada, &[put("p/1/a", b"ada"), put("u/settings", b"ada"), put("u/only", b""), put("z", b"")]);
    commit(&mut bo, &[put("u/settings", b"bo"), ("u/only".to_owned(), None)]);
    let seen = |store: &mut dyn Store| {
        let entries = dump(store).unwrap().into_iter();
        entries.map(|(key, value)| format!("{key}={}", String::from_utf8(value).unwrap())).collect::<Vec<_>>()
    };
    assert_eq!(seen(&mut ada), ["p/1/a=ada", "u/only=", "u/settings=ada", "z="]);
    assert_eq!(seen(&mut bo), ["p/1/a=ada", "u/settings=bo", "z="]);
}

#[test]
fn a_writer_holds_up_only_writers_to_its_own_project() {
    let database = Database::new();
    let (mut slow, mut other) = (database.open("ada"), PostgresStore::open(&database.0, "ada", BRIEF).unwrap());
    slow.begin(Access::Write).unwrap();
    slow.get_many(&["u/settings".to_owned(), "p/1/a".to_owned()]).unwrap();

    commit(&mut other, &[put("p/2/a", b""), put("u/session/2", b"")]);
    other.begin(Access::Read).unwrap();
    assert_eq!(get(&mut other, "p/1/a"), Ok(None));
    other.rollback();
    other.begin(Access::Write).unwrap();
    assert_eq!(get(&mut other, "p/1/b"), Err(StoreError::Busy));

    slow.write(&[put("p/1/a", b"")]).unwrap();
    slow.commit().unwrap();
}

#[test]
fn a_personal_record_that_changed_meanwhile_is_a_conflict() {
    let database = Database::new();
    let (mut first, mut second) = (database.open("ada"), database.open("ada"));
    let reads: [fn(&mut dyn Store); 2] =
        [|store| drop(get(store, "u/job/0")), |store| drop(store.scan("u/job/", None, 9))];
    for (number, read) in reads.into_iter().enumerate() {
        first.begin(Access::Write).unwrap();
        read(&mut first);
        commit(&mut second, &[put(&format!("u/job/{number}"), b"")]);
        assert_eq!(first.write(&[put("p/1/a", b"")]), Err(StoreError::Busy));
        first.rollback();
    }
}

#[test]
fn writers_that_conflict_try_again_and_lose_nothing() {
    let (database, turns) = (&Database::new(), &turns());
    std::thread::scope(|scope| {
        for writer in 0..8 {
            scope.spawn(move || {
                let mut pawl = Pawl::new(runtime(), database.open("ada"));
                for number in 0..10 {
                    let (id, project) = (format!("{writer}-{number}"), Project::named(format!("shop{}", number % 2)));
                    pawl.evaluate_turn(&Turn { id: id.clone(), project, ..turns[number % 3].clone() }, NOW).unwrap();
                    // Every writer reads and rewrites the one record of settings.
                    let change = json!({ "op": "settings.set", "model": id, "values": { "guard.mode": "watch" } });
                    pawl.command(&change.to_string(), NOW).unwrap();
                }
            });
        }
    });
    let mut pawl = Pawl::new(runtime(), database.open("ada"));
    let mut query = |request: Value| pawl.query(&request.to_string(), NOW).unwrap().parse::<Value>().unwrap();
    assert_eq!(query(json!({ "op": "settings.list" }))["models"].as_object().unwrap().len(), 80);
    assert_eq!(query(json!({ "op": "stats" }))["turns"], 80);
    for name in ["shop0", "shop1"] {
        assert_eq!(query(json!({ "op": "store.check", "project": { "name": name } }))["problems"], json!([]));
    }
}
