//! Counts a log's requests by virtual host, to tell the user what `--host` could pick.

use std::cmp::Reverse;

use hashbrown::HashMap;

use crate::counts::grouped;
use crate::sort::IndirectSort;
use crate::textfile::access_log::{Request, host_name};

/// A client can send any host name, so only this many different ones are counted.
const MAX_HOSTS: usize = 1000;
const HOSTS_SHOWN: usize = 4;

/// How many requests name each host.
#[derive(Default)]
pub(crate) struct HostCounts(HashMap<String, u64>);

impl HostCounts {
    pub(super) fn add(&mut self, request: &Request<'_>) {
        let Some(host) = request.host.as_deref().map(host_name) else { return };
        if let Some(count) = self.0.get_mut(host) {
            *count += 1;
        } else if self.0.len() < MAX_HOSTS && !host.is_empty() {
            *self.0.entry(host.to_ascii_lowercase()).or_default() += 1;
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Lists the busiest hosts with their counts, as in `example.org (1,200), www.example.org (7)`.
    pub(crate) fn busiest(&self) -> String {
        let mut hosts = Vec::from_iter(&self.0);
        hosts.indirect_sort_by_key(|&(host, count)| (Reverse(count), host));
        let shown = hosts
            .iter()
            .take(HOSTS_SHOWN)
            .map(|(host, count)| format!("{host} ({})", grouped(count)));
        let more = (hosts.len() > HOSTS_SHOWN).then(|| "...".to_owned());
        shown.chain(more).collect::<Vec<_>>().join(", ")
    }
}
