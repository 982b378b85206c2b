//! Times each algorithm on growing samples, and draws the times on log-log axes.
//!
//! There time = c × N^k is a straight line whose slope is k.

use std::time::Duration;

use plotters::prelude::*;

use super::compare::{MAX_ROWS, best_time, sqlite_table};
use super::key::{Encoded, Key, KeyColumn, Keys};
use super::resolve::Resolved;
use super::sqlite::Sqlite;
use super::{Algorithm, Error, Join, Kind};
use crate::counts::grouped;
use crate::sort::IndirectSort;
use crate::table::Table;

const MOST_SIZES: usize = 11;
const FEWEST_ROWS: usize = 4;
/// An algorithm that takes this long is not tried on a larger sample.
const PATIENCE: Duration = Duration::from_secs(1);
/// Smaller samples time mostly fixed costs, and are fitted only for want of larger ones.
const FITTED_ROWS: f64 = 1000.0;

/// Colours that stay apart for colour-blind readers.
const CONTESTANTS: [(Algorithm, RGBColor); 4] = [
    (Algorithm::NestedLoop, RGBColor(213, 94, 0)),
    (Algorithm::Sqlite, RGBColor(110, 110, 110)),
    (Algorithm::SortMerge, RGBColor(0, 158, 115)),
    (Algorithm::Hash, RGBColor(0, 114, 178)),
];

/// For each contestant, the rows of both inputs and the milliseconds that they took.
pub(crate) struct Growth([Vec<(f64, f64)>; 4]);

impl Growth {
    pub(crate) fn measure(join: &Join, left: &Table, right: &Table) -> Result<Self, Error> {
        let mut curves: [Vec<(f64, f64)>; 4] = Default::default();
        let mut steps: Vec<_> = (0..MOST_SIZES).map(|halvings| 1 << halvings).collect();
        steps.retain(|&step| step == 1 || left.len().max(right.len()) / step >= FEWEST_ROWS);
        let serial = Join { partitioning: None, ..join.clone() };
        let [left_keys, right_keys] = match join.kind {
            Kind::Lateral => Default::default(),
            _ => Resolved::new(&serial, left, right, MAX_ROWS)?.key_columns().map(|it| codes(&it)),
        };
        for step in steps.into_iter().rev() {
            let (left, right) = (sample(left, &left_keys, step), sample(right, &right_keys, step));
            for (curve, (algorithm, _)) in curves.iter_mut().zip(CONTESTANTS) {
                if curve.last().is_some_and(|&(_, millis)| millis > PATIENCE.as_secs_f64() * 1e3) {
                    continue;
                }
                let join = serial.clone().algorithm(algorithm);
                let (time, _) = if algorithm == Algorithm::Sqlite {
                    let sqlite = Sqlite::load(&Resolved::new(&join, &left, &right, MAX_ROWS)?)?;
                    sqlite.create_index()?;
                    best_time(|| sqlite_table(&sqlite))?
                } else {
                    best_time(|| join.run(&left, &right))?
                };
                curve.push(((left.len() + right.len()).max(1) as f64, time.as_secs_f64() * 1e3));
            }
        }
        Ok(Self(curves))
    }

    pub(crate) fn to_svg(&self) -> Result<String, Box<dyn std::error::Error + Send + Sync>> {
        let decades = |pick: fn(&(f64, f64)) -> f64| {
            let values = self.0.iter().flatten().map(pick);
            let (low, high) = (values.clone().fold(f64::MAX, f64::min), values.fold(0.0, f64::max));
            (10f64.powf(low.log10().floor())..high * 2.0).log_scale()
        };
        let mut svg = String::new();
        let area = SVGBackend::with_string(&mut svg, (760, 480)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption("Join time against input size", ("sans-serif", 22))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(72)
            .build_cartesian_2d(decades(|point| point.0), decades(|point| point.1))?;
        let label = |&value: &f64| match value < 0.999 {
            true => format!("{}", value as f32),
            false => grouped(value.round()),
        };
        chart
            .configure_mesh()
            .x_desc("N, the rows in both inputs")
            .y_desc("Milliseconds")
            .x_label_formatter(&label)
            .y_label_formatter(&label)
            .label_style(("sans-serif", 16))
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.12))
            .draw()?;
        for (curve, (algorithm, colour)) in self.0.iter().zip(CONTESTANTS) {
            let index = if algorithm == Algorithm::Sqlite { ", index" } else { "" };
            let growth = exponent(curve).map(|k| format!(": N^{k:.2}")).unwrap_or_default();
            let line = LineSeries::new(curve.iter().copied(), colour.filled().stroke_width(2));
            chart
                .draw_series(line.point_size(3))?
                .label(format!("{algorithm}{index}{growth}"))
                .legend(move |(x, y)| {
                    PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(3))
                });
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font(("sans-serif", 18))
            .background_style(WHITE.mix(0.85))
            .draw()?;
        area.present()?;
        drop((chart, area));
        Ok(svg)
    }
}

/// The hash of each row's key.
fn codes(columns: &[KeyColumn<'_>]) -> Vec<u64> {
    let keys = &Encoded::new(columns);
    (0..keys.rows())
        .map(|row| keys.key(row).map_or((row as i64).code(), |key| key.code()))
        .collect()
}

/// One row in `step`, those with the lowest codes. Both sides then keep the same keys; sampled
/// apart, few rows would keep their partners, and the result would grow as N².
fn sample(table: &Table, codes: &[u64], step: usize) -> Table {
    let mut rows: Vec<_> = (0..table.len()).collect();
    rows.indirect_sort_by_key(|&row| codes.get(row).copied());
    rows.truncate(table.len().div_ceil(step));
    rows.sort_unstable();
    table.take(rows.into_iter())
}

/// The slope of the least-squares line through the logarithms of the last points.
fn exponent(curve: &[(f64, f64)]) -> Option<f64> {
    let large = curve.iter().filter(|&&(rows, _)| rows >= FITTED_ROWS).count();
    let last = curve.iter().rev().take(large.max(3));
    let logs: Vec<_> = last.map(|(rows, time)| (rows.ln(), time.ln())).collect();
    let mean = logs.iter().map(|(x, _)| x).sum::<f64>() / logs.len() as f64;
    let spread: f64 = logs.iter().map(|(x, _)| (x - mean).powi(2)).sum();
    (spread > 0.0).then(|| logs.iter().map(|(x, y)| (x - mean) * y).sum::<f64>() / spread)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_exponent_of_a_square_is_two() {
        let square = [10.0, 20.0, 40.0, 80.0].map(|rows: f64| (rows, 3.0 * rows * rows));
        assert!((super::exponent(&square).unwrap() - 2.0).abs() < 1e-9);
        assert_eq!(super::exponent(&square[..1]), None);
    }
}
