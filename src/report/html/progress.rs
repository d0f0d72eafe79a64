//! The figures at the top of the page: how many requirements and statements are verified, failing and unchecked.

use super::matrix::badge_of;
use super::tone::Badge;
use crate::model::{Kind, Report, Standing};
use crate::report::verified;
use serde_json::{Value as Json, json};

/// The pieces of a bar, each as wide as its share.
pub fn shares(numbers: &[(Badge, usize)]) -> Json {
    let (total, mut before) = (numbers.iter().map(|(_, number)| number).sum::<usize>() as f64, 0.0);
    let share = |(badge, number): &(Badge, usize)| {
        let width = 100.0 * *number as f64 / total;
        before += width;
        json!({"badge": badge.json(), "number": number, "start": before - width, "width": width})
    };
    numbers.iter().filter(|(_, number)| *number > 0).map(share).collect()
}

pub fn meters(report: &Report) -> Json {
    let requirements = report.ids.iter().filter(|id| id.kind == Kind::Requirement).map(|id| id.standing).collect();
    let statements = report.statements.iter().map(|entry| entry.standing).collect();
    let both: [Vec<Standing>; 2] = [requirements, statements];
    let meter = |((noun, tally), all): (_, &Vec<Standing>)| {
        let number = |standing| (badge_of(standing), all.iter().filter(|each| **each == standing).count());
        json!({"title": verified::phrase(noun, tally), "shares": shares(&Standing::ALL.map(number))})
    };
    verified::tallies(report).into_iter().zip(both.iter().filter(|all| !all.is_empty())).map(meter).collect()
}
