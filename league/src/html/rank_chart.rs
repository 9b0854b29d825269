//! A member's rank over time.

use maud::{Markup, html};

use super::day_and_minute;
use crate::hill::Event;

/// The rank of the member with this `number` after changes to the hill, and `now`. Rank 1 is at the top.
pub(super) fn rank_chart(history: &[Event], number: u64, now: usize, members: usize) -> Markup {
    const MOST_POINTS: usize = 150;
    const LEFT: f64 = 30.0;
    const TOP: f64 = 12.0;
    const WIDTH: f64 = 316.0;
    const HEIGHT: f64 = 110.0;
    let mut points = Vec::new();
    for event in history {
        let place = event.ranking.iter().position(|&member| member == number);
        points.extend(place.map(|place| (day_and_minute(&event.date), place + 1)));
    }
    let stride = points.len().div_ceil(MOST_POINTS).max(1);
    let mut points: Vec<_> = points.into_iter().step_by(stride).collect();
    points.push(("now".into(), now));

    let last = points
        .iter()
        .map(|&(_, rank)| rank)
        .fold(members.max(2), usize::max);
    let x = |index: usize| LEFT + WIDTH * index as f64 / (points.len() - 1).max(1) as f64;
    let y = |rank: usize| TOP + HEIGHT * (rank - 1) as f64 / (last - 1) as f64;
    let corner =
        |(index, &(_, rank)): (usize, &(String, usize))| format!("{:.1},{:.1} ", x(index), y(rank));
    let line: String = points.iter().enumerate().map(corner).collect();
    let summary = format!("From rank {} to rank {now}", points[0].1);
    html! {
        svg.chart viewBox="0 0 360 146" role="img" aria-label=(summary) {
            @for rank in [1, last] {
                line x1=(LEFT) x2=(LEFT + WIDTH) y1=(y(rank)) y2=(y(rank)) {}
                text x=(LEFT - 7.0) y=(y(rank) + 4.0) text-anchor="end" { (rank) }
            }
            polyline points=(line) {}
            @for (index, (date, rank)) in points.iter().enumerate() {
                circle cx=(format!("{:.1}", x(index))) cy=(format!("{:.1}", y(*rank))) r="2.5" { title { (date) ": rank " (rank) } }
            }
            text x=(LEFT) y="141" { (points[0].0) }
            @if points.len() > 1 { text x=(LEFT + WIDTH) y="141" text-anchor="end" { "now" } }
        }
    }
}
