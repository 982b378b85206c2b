//! What a job is: a mapper, a reducer and perhaps a combiner.

use std::borrow::Borrow;
use std::hash::Hash;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

/// A computation in two steps: inputs to pairs of a key and a value, then each key's values to
/// one output.
pub trait Job {
    /// One piece of work. Threads take turns to fetch these, so make each worth the wait: a block
    /// of text or a range of numbers, not one word or number.
    type Input;
    /// What values are grouped by.
    type Key: Hash + Ord;
    /// What the mapper has to say about a key.
    type Value: Ord;
    /// What the reducer makes of a key's values.
    type Output;

    /// Emits any number of pairs for one input.
    fn map(&self, input: Self::Input, out: &mut Emitter<'_, Self>);

    /// Folds `next` into the value that this thread last kept for the same key, and returns whether
    /// it did. By default every value is kept until the reducer runs.
    ///
    /// Which values meet here depends on the threads, so folding must not change the reducer's
    /// answer. Adding counts and dropping repeats are safe.
    fn combine(&self, last: &mut Self::Value, next: &Self::Value) -> bool {
        let _ = (last, next);
        false
    }

    /// Sums up one key. There is at least one value, and they are sorted, so their order does not
    /// depend on the threads.
    fn reduce(&self, key: &Self::Key, values: Vec<Self::Value>) -> Self::Output;
}

/// Collects the pairs of one thread's mappers, combining them as they come.
pub struct Emitter<'a, J: Job + ?Sized> {
    job: &'a J,
    groups: HashMap<J::Key, Group<J::Value>>,
}

impl<'a, J: Job + ?Sized> Emitter<'a, J> {
    pub(super) fn new(job: &'a J) -> Self {
        Self { job, groups: HashMap::new() }
    }

    /// Adds a pair.
    pub fn emit(&mut self, key: J::Key, value: J::Value) {
        match self.groups.entry(key) {
            Entry::Occupied(group) => group.into_mut().add(self.job, value),
            Entry::Vacant(place) => drop(place.insert(Group::of(value))),
        }
    }

    /// Adds a pair whose key is borrowed, such as a `&str` for a `String`. Only a new key is copied.
    #[inline]
    pub(crate) fn emit_ref<'k, K>(&mut self, key: &'k K, value: J::Value)
    where
        K: Hash + Eq + ?Sized,
        J::Key: Borrow<K> + From<&'k K>,
    {
        match self.groups.get_mut(key) {
            Some(group) => group.add(self.job, value),
            None => self.emit(key.into(), value),
        }
    }

    pub(super) fn into_groups(self) -> impl Iterator<Item = (J::Key, Vec<J::Value>)> {
        self.groups.into_iter().map(|(key, Group { last, mut earlier })| {
            earlier.reserve_exact(1);
            earlier.push(last);
            (key, earlier)
        })
    }
}

/// One key's values. The last is kept apart, so that combining into it follows no pointer.
struct Group<V> {
    last: V,
    earlier: Vec<V>,
}

impl<V> Group<V> {
    fn of(value: V) -> Self {
        Self { last: value, earlier: Vec::new() }
    }

    fn add<J: Job<Value = V> + ?Sized>(&mut self, job: &J, value: V) {
        if !job.combine(&mut self.last, &value) {
            self.earlier.push(std::mem::replace(&mut self.last, value));
        }
    }
}
