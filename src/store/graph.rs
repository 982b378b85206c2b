//! Depth and PageRank, over the hyperlinks between pages.

use std::collections::VecDeque;

use rusqlite::Connection;

use super::UrlId;

const DAMPING: f64 = 0.85;
/// Iteration stops when the ranks move by less than this in sum.
const TOLERANCE: f64 = 1e-11;
/// Ranks are rounded to this, so that pages in like positions tie whatever the order of addition.
const PRECISION: f64 = 1e14;

pub(super) struct Score {
    pub(super) page: UrlId,
    pub(super) depth: Option<u32>,
    pub(super) pagerank: f64,
}

pub(super) fn scores(connection: &Connection, starts: &[UrlId]) -> rusqlite::Result<Vec<Score>> {
    let mut statement = connection.prepare("SELECT id FROM _pages ORDER BY id")?;
    let pages: Vec<UrlId> = statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let graph = Graph::load(connection, &pages)?;
    let depths = graph.depths(starts.iter().filter_map(|start| pages.binary_search(start).ok()));
    let scores = pages.into_iter().zip(depths).zip(graph.pageranks());
    Ok(scores.map(|((page, depth), pagerank)| Score { page, depth, pagerank }).collect())
}

/// Pages numbered from 0. Page `n` links to `targets[offsets[n]..offsets[n + 1]]`.
struct Graph {
    offsets: Vec<usize>,
    targets: Vec<u32>,
}

impl Graph {
    fn load(connection: &Connection, pages: &[UrlId]) -> rusqlite::Result<Self> {
        let mut numbers = vec![None; pages.iter().max().map_or(0, |id| id.index() + 1)];
        for (number, id) in (0..).zip(pages) {
            numbers[id.index()] = Some(number);
        }
        let mut graph = Self { offsets: vec![0], targets: Vec::new() };
        let mut statement =
            connection.prepare("SELECT target FROM _links WHERE page = ? AND counted")?;
        for page in pages {
            for target in statement.query_map([page], |row| row.get::<_, UrlId>(0))? {
                graph.targets.extend(numbers.get(target?.index()).copied().flatten());
            }
            graph.offsets.push(graph.targets.len());
        }
        Ok(graph)
    }

    fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    fn links(&self, page: usize) -> impl ExactSizeIterator<Item = usize> {
        self.targets[self.offsets[page]..self.offsets[page + 1]].iter().map(|&it| it as usize)
    }

    /// Breadth-first search.
    fn depths(&self, starts: impl Iterator<Item = usize>) -> Vec<Option<u32>> {
        let mut depths = vec![None; self.len()];
        let mut queue: VecDeque<_> = starts.map(|page| (page, 0)).collect();
        queue.iter().for_each(|&(page, _)| depths[page] = Some(0));
        while let Some((page, depth)) = queue.pop_front() {
            for next in self.links(page) {
                if depths[next].is_none() {
                    depths[next] = Some(depth + 1);
                    queue.push_back((next, depth + 1));
                }
            }
        }
        depths
    }

    /// Power iteration. A page without links shares its rank among all pages.
    fn pageranks(&self) -> Vec<f64> {
        let count = self.len() as f64;
        let mut ranks = vec![1.0 / count; self.len()];
        let mut received = vec![0.0; self.len()];
        loop {
            let mut dangling = 0.0;
            for (page, rank) in ranks.iter().enumerate() {
                match self.links(page).len() {
                    0 => dangling += rank,
                    links => {
                        let share = rank / links as f64;
                        self.links(page).for_each(|next| received[next] += share);
                    }
                }
            }
            let everyones = (1.0 - DAMPING + DAMPING * dangling) / count;
            let mut moved = 0.0;
            for (rank, received) in ranks.iter_mut().zip(&mut received) {
                let new = everyones + DAMPING * std::mem::take(received);
                moved += (new - std::mem::replace(rank, new)).abs();
            }
            if moved < TOLERANCE {
                return ranks.iter().map(|rank| (rank * PRECISION).round() / PRECISION).collect();
            }
        }
    }
}
