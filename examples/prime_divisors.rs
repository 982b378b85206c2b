//! For each prime, the given numbers that it divides.
//!
//! `cargo run --example prime_divisors 24 15 35 60`

use crawlite::mapreduce::{self, Emitter, Job};

pub(crate) struct PrimeDivisors;

impl Job for PrimeDivisors {
    type Input = u64;
    type Key = u64;
    type Value = u64;
    type Output = Vec<u64>;

    fn map(&self, number: u64, out: &mut Emitter<'_, Self>) {
        let (mut rest, mut divisor) = (number, 2);
        while rest > 1 {
            // What has no divisor up to its square root is itself prime.
            divisor = (divisor..=rest.isqrt()).find(|&it| rest.is_multiple_of(it)).unwrap_or(rest);
            out.emit(divisor, number);
            rest /= divisor;
        }
    }

    fn reduce(&self, _prime: &u64, mut numbers: Vec<u64>) -> Vec<u64> {
        numbers.dedup();
        numbers
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|it| it.parse()).collect();
    let numbers = numbers.map_err(|_| "give whole numbers, such as 24 15 35 60")?;
    for (prime, multiples) in mapreduce::parallel(&PrimeDivisors, numbers, 0)?.results {
        println!("{prime}: {multiples:?}");
    }
    Ok(())
}
