//! Asks the component what to do. Calls on the store block, so a few threads make them for all streams.

use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use pawl_client::pending::Courier;
use pawl_client::{Client, Patience, held_back, open_store, runtime};
use pawl_host::{Guard, Runtime};
use pawl_machine::home::Home;
use pawl_protocol::session::{Effect, Event, ModelRequest, Plan};
use tokio::sync::oneshot;

/// Enough that a write which waits for the lock does not hold up every read.
const THREADS: usize = 3;

/// How long a store that failed is left alone, so that requests do not queue up behind its timeouts.
const RESPITE: Duration = Duration::from_secs(1);

/// A connection is renewed this often, in case the store was repaired or replaced.
const CONNECTION_AGE: Duration = Duration::from_secs(60);

/// How often a cut that the store missed is offered again. Much later, it would count against the wrong turn.
const LATE_TRIES: u32 = 5;

type Work = Box<dyn FnOnce(&mut Asker) + Send>;

/// What one thread works with.
struct Asker {
    home: Home,
    runtime: Runtime,
    connection: Option<(Client, Instant)>,
    unreachable_since: Option<Instant>,
}

impl Asker {
    fn with_store<T>(&mut self, call: impl FnOnce(&mut Client) -> Result<T>) -> Result<T> {
        let (mut client, opened) = match self.connection.take().filter(|(_, opened)| opened.elapsed() < CONNECTION_AGE)
        {
            Some(connection) => connection,
            None => (self.connect()?, Instant::now()),
        };
        let answer = call(&mut client)?;
        self.connection = Some((client, opened));
        Ok(answer)
    }

    fn connect(&mut self) -> Result<Client> {
        ensure!(self.unreachable_since.is_none_or(|since| since.elapsed() >= RESPITE), "the store could not be opened");
        let store = open_store(&self.home, Patience::Hook);
        self.unreachable_since = store.is_err().then(Instant::now);
        Ok(Client::new(&self.runtime, store?))
    }

    /// A cut that finds the store locked is kept like a hook's event, and so counts as stored.
    fn cut(&mut self, event: &Event) -> Option<(Vec<Effect>, bool)> {
        let mut courier = Courier::new(&self.home, &event.caller);
        match self.with_store(|client| courier.send(client, event)) {
            Ok(effects) => Some((effects, true)),
            Err(error) => Some((self.without_store(&error, |client| client.handle(event))?, false)),
        }
    }

    fn without_store<T>(&self, error: &anyhow::Error, call: impl Fn(&mut Client) -> Result<T>) -> Option<T> {
        self.home.record_fault("proxy", error);
        call(&mut Client::without_store(&self.runtime)).ok()
    }

    fn plan(&mut self, request: &ModelRequest) -> Option<Plan> {
        let plan = |client: &mut Client| client.plan(request);
        match self.with_store(plan) {
            Ok(plan) => {
                held_back::note(&self.home, &plan);
                Some(plan)
            }
            Err(error) => self.without_store(&error, plan).filter(|_| !held_back::is_noted(&self.home)),
        }
    }
}

#[derive(Clone)]
pub struct Advisor {
    home: Home,
    runtime: Runtime,
    queue: mpsc::Sender<Work>,
}

impl Advisor {
    pub fn start(home: &Home) -> Result<Self> {
        let runtime = runtime()?;
        let (queue, waiting) = mpsc::channel::<Work>();
        let waiting = Arc::new(Mutex::new(waiting));
        for _ in 0..THREADS {
            let waiting = Arc::clone(&waiting);
            let next = move || waiting.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
            let mut asker =
                Asker { home: home.clone(), runtime: runtime.clone(), connection: None, unreachable_since: None };
            std::thread::Builder::new().spawn(move || std::iter::from_fn(next).for_each(|work| work(&mut asker)))?;
        }
        Ok(Self { home: home.clone(), runtime, queue })
    }

    pub fn guard(&self) -> Guard {
        Guard::new(&self.runtime)
    }

    pub fn record_fault(&self, error: impl Into<anyhow::Error>) {
        self.home.record_fault("proxy", &error.into());
    }

    /// After a fault, the plan is to watch nothing.
    pub async fn plan(&self, request: ModelRequest) -> Plan {
        self.on_thread(move |asker| asker.plan(&request)).await.unwrap_or_default()
    }

    /// After a fault there are no effects, and so the stream goes on.
    pub async fn cut(&self, event: Event) -> Vec<Effect> {
        let asked = event.clone();
        let answer = self.on_thread(move |asker| asker.cut(&asked)).await;
        let Some((effects, is_stored)) = answer else { return Vec::new() };
        if !is_stored {
            tokio::spawn(self.clone().store_late(event));
        }
        effects
    }

    async fn store_late(self, event: Event) {
        for _ in 0..LATE_TRIES {
            tokio::time::sleep(RESPITE).await;
            let event = event.clone();
            if self.on_thread(move |asker| asker.with_store(|client| client.handle(&event)).ok()).await.is_some() {
                return;
            }
        }
    }

    async fn on_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Asker) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.queue.send(Box::new(move |asker: &mut Asker| drop(reply.send(work(asker))))).ok()?;
        answer.await.ok()?
    }
}
