//! Answers that were loaded a moment ago, so that many requests cost what one does.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, Shared};

/// Past this many keys, an answer is loaded for each request.
const MOST_KEYS: usize = 256;

type Entries<V> = RefCell<HashMap<String, Shared<LocalBoxFuture<'static, V>>>>;

pub struct Recent<V> {
    life: Duration,
    entries: Rc<Entries<V>>,
}

impl<V: Clone + 'static> Recent<V> {
    pub fn new(life: Duration) -> Self {
        Self {
            life,
            entries: Rc::default(),
        }
    }

    pub fn clear(&self) {
        self.entries.borrow_mut().clear();
    }

    /// `load` runs only if nobody is loading this key, or has just done so. A failure is an answer
    /// like any other, so that requests do not queue for a database that is away.
    pub async fn get(&self, key: &str, load: impl Future<Output = V> + 'static) -> V {
        let known = self.entries.borrow().get(key).cloned();
        if let Some(answer) = known {
            return answer.await;
        }
        if self.entries.borrow().len() >= MOST_KEYS {
            return load.await;
        }
        let answer = load.boxed_local().shared();
        self.entries
            .borrow_mut()
            .insert(key.to_owned(), answer.clone());
        // A task of its own, so that a load ends even if its request does not.
        let loading = actix_rt::spawn(answer.clone());
        let (entries, key, life) = (self.entries.clone(), key.to_owned(), self.life);
        actix_rt::spawn(async move {
            drop(loading.await);
            tokio::time::sleep(life).await;
            entries.borrow_mut().remove(&key);
        });
        answer.await
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use futures_util::future::join_all;
    use tokio::time::sleep;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_thousand_requests_make_one_load_and_a_later_one_makes_another() {
        let second = Duration::from_secs(1);
        let recent = Recent::new(second);
        let loads = Rc::new(Cell::new(0));
        let get = || {
            let loads = loads.clone();
            recent.get("key", async move {
                sleep(second).await;
                loads.update(|count| count + 1);
                loads.get()
            })
        };
        let requests = async {
            assert_eq!(join_all((0..1000).map(|_| get())).await, [1; 1000]);
            sleep(second / 2).await;
            assert_eq!(get().await, 1);
            sleep(second).await;
            assert_eq!(get().await, 2);
        };
        tokio::task::LocalSet::new().run_until(requests).await;
    }
}
