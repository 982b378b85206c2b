//! Runs a few large pieces of work on the current thread pool.
//!
//! A rayon iterator compiles its whole scheduler again for each closure and type, and joins and jobs
//! come in many types. Here the pieces are boxed, so the scheduler is compiled once.

use rayon::prelude::*;

type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

/// What `work` makes of each item, in the items' order. Each item may go to a thread of its own.
pub(crate) fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut slots: Vec<_> = items.into_iter().map(|item| (Some(item), None)).collect();
    let work = &work;
    let tasks = slots
        .iter_mut()
        .map(|(item, result)| Box::new(move || *result = item.take().map(work)) as Task<'_>);
    run(tasks.collect());
    slots.into_iter().filter_map(|(_, result)| result).collect()
}

fn run(tasks: Vec<Task<'_>>) {
    tasks.into_par_iter().with_max_len(1).for_each(|task| task());
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    #[test]
    fn items_run_side_by_side_and_keep_their_order() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let all_have_begun = Barrier::new(3);
        let double = |number| {
            all_have_begun.wait();
            2 * number
        };
        assert_eq!(pool.install(|| super::map([3, 1, 2], double)), [6, 2, 4]);
    }
}
