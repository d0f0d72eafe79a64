//! The layered score.

use crate::model::{LAYER_NAMES, Level, Outcome, Score, Status, Test};

const LAYER_WEIGHTS: [f64; 4] = [0.40, 0.25, 0.20, 0.15];

pub fn credit(outcome: &Outcome) -> f64 {
    match outcome.status {
        Status::Passed => 1.0,
        _ if outcome.is_partial => 0.5,
        _ => 0.0,
    }
}

/// The rows of `cases` split their criterion's weight, so that a long table does not outvote the rest.
pub fn row_weight(level: Level, stated: Option<f64>, rows: usize) -> f64 {
    let by_level = match level {
        Level::Must => 1.0,
        Level::Should => 0.7,
        Level::Could => 0.3,
        Level::Pitfall => return 0.0,
    };
    stated.unwrap_or(by_level) / rows.max(1) as f64
}

pub fn weight(test: &Test) -> f64 {
    row_weight(test.criterion.level(), test.criterion.options.weight, test.criterion.cases.len())
}

/// The score of tests, each with its credit from 0 to 1.
pub fn score<'a>(credits: impl Iterator<Item = (&'a Test, f64)>) -> Score {
    weighted(credits.map(|(test, credit)| (test, credit, weight(test))))
}

/// The score of tests, each with its credit and its weight.
pub fn weighted<'a>(credits: impl Iterator<Item = (&'a Test, f64, f64)>) -> Score {
    let mut sums = [(0.0, 0.0); 4];
    for (test, credit, weight) in credits {
        if let Some(layer) = LAYER_NAMES.iter().position(|name| test.criterion.layer() == Some(name)) {
            sums[layer] = (sums[layer].0 + credit * weight, sums[layer].1 + weight);
        }
    }
    let round = |number: f64| (number * 1000.0).round() / 1000.0;
    let scored = || (0..4).filter(|layer| sums[*layer].1 > 0.0).map(|layer| (layer, sums[layer].0 / sums[layer].1));
    let weights: f64 = scored().map(|(layer, _)| LAYER_WEIGHTS[layer]).sum();
    Score {
        total: (weights > 0.0)
            .then(|| round(scored().map(|(layer, share)| share * LAYER_WEIGHTS[layer]).sum::<f64>() / weights)),
        layers: scored().map(|(layer, share)| (LAYER_NAMES[layer], round(share))).collect(),
    }
}
