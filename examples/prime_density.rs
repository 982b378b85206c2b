//! How many primes and twin primes there are among 100,000 numbers from each start, and how much
//! sooner all cores count them than one does.
//!
//! `cargo run --release --example prime_density [START...]`

use std::ops::Range;
use std::time::Instant;

use crawlite::mapreduce::{self, Emitter, Job};

const SPAN: u64 = 100_000;
/// Each span is mapped in blocks of this many numbers, so that even one keeps all cores busy.
const BLOCK: u64 = 1000;
const STARTS: [u64; 8] = [
    12_345_678, 23_456_789, 34_567_890, 45_678_901, 56_789_012, 67_890_123, 78_901_234, 89_012_345,
];

pub(crate) struct PrimeDensity;

impl Job for PrimeDensity {
    /// A span's start, and a block of its numbers.
    type Input = (u64, Range<u64>);
    type Key = u64;
    /// How many primes, and how many of them have another prime two above.
    type Value = (usize, usize);
    type Output = (usize, usize);

    fn map(&self, (start, block): Self::Input, out: &mut Emitter<'_, Self>) {
        let primes: Vec<u64> = block.filter(|&number| is_prime(number)).collect();
        let twins = primes.iter().filter(|&&prime| is_prime(prime + 2)).count();
        out.emit(start, (primes.len(), twins));
    }

    fn reduce(&self, _start: &u64, counts: Vec<(usize, usize)>) -> (usize, usize) {
        counts.iter().fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1))
    }
}

fn is_prime(number: u64) -> bool {
    number > 1 && (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor))
}

pub(crate) fn blocks(starts: &[u64]) -> impl Iterator<Item = (u64, Range<u64>)> {
    starts.iter().flat_map(|&start| {
        (0..SPAN / BLOCK).map(move |at| (start, start + at * BLOCK..start + (at + 1) * BLOCK))
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let given: Result<std::collections::BTreeSet<u64>, _> =
        std::env::args().skip(1).map(|it| it.parse()).collect();
    let given = Vec::from_iter(given.map_err(|_| "give whole numbers, such as 12345678")?);
    let starts = if given.is_empty() { &STARTS[..] } else { &given };

    let clock = Instant::now();
    mapreduce::sequential(&PrimeDensity, blocks(starts));
    let one_core = clock.elapsed();
    let results = mapreduce::parallel(&PrimeDensity, blocks(starts), 0)?.results;
    let all_cores = clock.elapsed() - one_core;

    for (start, (primes, twins)) in results {
        let density = 100.0 * primes as f64 / SPAN as f64;
        println!("from {start}: {primes} primes ({density:.2}%), {twins} twin pairs");
    }
    let speed_up = one_core.div_duration_f64(all_cores);
    println!("one core {one_core:.2?}, all cores {all_cores:.2?}: {speed_up:.2} times as fast");
    Ok(())
}
