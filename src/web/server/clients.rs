//! What each connection costs, and which must go.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

/// For a request to arrive and its answer to leave, from the connection's start or last answer.
const TIME_LIMIT: Duration = Duration::from_secs(30);
/// For all connections together. Buffers grow by doubling, so the memory may be a few times this.
const BUDGET: usize = 16 << 20;
/// The buffers of a connection that has sent nothing.
const BASE_COST: usize = 8 << 10;
/// A request is read this far even while a crowd keeps memory short.
const SMALL_REQUEST: usize = 16 << 10;
/// An answer counts for no more, so that one which is larger than the budget can still be read.
const LARGEST_ANSWER: usize = BUDGET / 16;

/// How a client's request is read just now.
#[derive(Debug, PartialEq)]
pub enum Intake {
    Full,
    Slow,
    Paused,
}

#[derive(Default)]
pub struct Clients {
    /// Those that have not been told to go.
    staying: RefCell<HashMap<u64, Weak<Client>>>,
    next_id: Cell<u64>,
    /// Of every connection that is still open.
    cost: Cell<usize>,
    /// The part of `cost` that is about to be freed.
    leaving_cost: Cell<usize>,
}

pub struct Client {
    id: u64,
    clients: Rc<Clients>,
    since: Cell<Instant>,
    /// Bytes of the present request.
    received: Cell<usize>,
    /// It never falls, since a connection's buffers do not shrink.
    cost: Cell<usize>,
    is_leaving: Cell<bool>,
    told_to_go: Notify,
}

impl Clients {
    pub fn admit(self: &Rc<Self>) -> Rc<Client> {
        let id = self.next_id.replace(self.next_id.get() + 1);
        let client = Rc::new(Client {
            id,
            clients: self.clone(),
            since: Cell::new(Instant::now()),
            received: Cell::new(0),
            cost: Cell::new(0),
            is_leaving: Cell::new(false),
            told_to_go: Notify::new(),
        });
        self.staying.borrow_mut().insert(id, Rc::downgrade(&client));
        client.holds(0);
        client
    }

    /// Those that have held the most for the longest go first, so a prompt client is served
    /// however many others stall.
    fn make_room(&self) {
        while self.cost.get() - self.leaving_cost.get() > BUDGET {
            let now = Instant::now();
            let mut staying = self.staying.borrow_mut();
            let all = || staying.values().filter_map(Weak::upgrade);
            // A small client that is merely slow must not pay for newcomers that take megabytes.
            let of_large: usize = all()
                .filter(|it| it.is_large())
                .map(|it| it.cost.get())
                .sum();
            let at_fault = all().filter(|it| it.is_large() || of_large <= BUDGET / 2);
            let Some(client) = at_fault.max_by_key(|client| client.burden(now)) else {
                return;
            };
            staying.remove(&client.id);
            self.leaving_cost.update(|cost| cost + client.cost.get());
            client.is_leaving.set(true);
            client.told_to_go.notify_one();
        }
    }
}

impl Client {
    /// Memory is short until those that were told to go have freed theirs.
    pub fn intake(&self) -> Intake {
        if self.clients.cost.get() <= BUDGET {
            Intake::Full
        } else if self.received.get() < SMALL_REQUEST {
            Intake::Slow
        } else {
            Intake::Paused
        }
    }

    pub fn sent(&self, bytes: usize) {
        self.received.update(|received| received + bytes);
        self.holds(0);
    }

    /// `unsent` bytes of an answer wait for the client to read them.
    pub fn holds(&self, unsent: usize) {
        let cost = BASE_COST + self.received.get() + unsent.min(LARGEST_ANSWER);
        if cost > self.cost.get() && !self.is_leaving.get() {
            let growth = cost - self.cost.replace(cost);
            self.clients.cost.update(|all| all + growth);
            self.clients.make_room();
        }
    }

    pub fn was_answered(&self) {
        self.received.set(0);
        self.since.set(Instant::now());
    }

    pub async fn must_go(&self) {
        let deadline = || self.since.get() + TIME_LIMIT;
        while Instant::now() < deadline() {
            if timeout_at(deadline(), self.told_to_go.notified())
                .await
                .is_ok()
            {
                return;
            }
        }
    }

    fn burden(&self, now: Instant) -> u128 {
        let waited = now.duration_since(self.since.get()).as_micros();
        self.cost.get() as u128 * (waited + 1)
    }

    fn is_large(&self) -> bool {
        self.cost.get() > BASE_COST + SMALL_REQUEST
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let clients = &self.clients;
        clients.staying.borrow_mut().remove(&self.id);
        clients.cost.update(|all| all - self.cost.get());
        if self.is_leaving.get() {
            clients.leaving_cost.update(|all| all - self.cost.get());
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use tokio::time::{advance, sleep};

    use super::*;

    fn must_go(client: &Client) -> bool {
        let waiting = tokio::task::unconstrained(client.must_go());
        waiting.now_or_never().is_some()
    }

    #[tokio::test(start_paused = true)]
    async fn only_an_answer_buys_more_time() {
        let started = Instant::now();
        let client = Rc::new(Clients::default()).admit();
        let activity = async {
            sleep(Duration::from_secs(20)).await;
            client.was_answered();
            loop {
                client.sent(1);
                sleep(Duration::from_secs(1)).await;
            }
        };
        tokio::select! { () = client.must_go() => {}, () = activity => {} }
        assert_eq!(started.elapsed(), Duration::from_secs(20) + TIME_LIMIT);
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_larger_than_the_budget_may_be_read() {
        let client = Rc::new(Clients::default()).admit();
        client.holds(2 * BUDGET);
        assert!(!must_go(&client));
    }

    #[tokio::test(start_paused = true)]
    async fn stalled_clients_make_room_for_a_small_one_and_for_a_new_one() {
        let clients = Rc::new(Clients::default());
        let small = clients.admit();
        small.sent(2_000);
        let mut stalled = Vec::new();
        for number in 0..800 {
            advance(Duration::from_millis(1)).await;
            let client = clients.admit();
            if number % 2 == 0 {
                client.sent(500_000);
            } else {
                client.holds(500_000);
            }
            stalled.push(client);
        }
        let new = clients.admit();
        new.sent(1_000_000);
        assert!(!must_go(&small) && !must_go(&new));
        assert_eq!(small.intake(), Intake::Slow);
        assert_eq!(new.intake(), Intake::Paused);

        stalled.retain(|client| !must_go(client));
        assert_eq!(new.intake(), Intake::Full);
        assert!((25..35).contains(&stalled.len()), "{}", stalled.len());
        drop((small, new, stalled));
        assert_eq!((clients.cost.get(), clients.leaving_cost.get()), (0, 0));
    }

    #[tokio::test(start_paused = true)]
    async fn a_newcomer_that_floods_goes_before_a_small_client_that_has_waited() {
        let clients = Rc::new(Clients::default());
        let patient = clients.admit();
        tokio::time::sleep(TIME_LIMIT / 2).await;
        let flooder = clients.admit();
        flooder.sent(BUDGET);
        assert!(flooder.is_leaving.get() && !patient.is_leaving.get());
    }
}
