//! One warrior's results against each opponent.

use ferromars_engine::Tally;
use maud::{Markup, html};

/// A table of each opponent, the results against it, and the address of a battle to watch. The worst
/// few are marked, if they are worse than the best.
pub fn match_ups(rows: Vec<(Markup, Tally, Option<String>)>) -> Markup {
    const MOST_MARKED: usize = 3;
    let mut scores: Vec<_> = rows.iter().map(|(_, results, _)| results.score()).collect();
    scores.sort_by(f64::total_cmp);
    let Some(&best) = scores.last() else {
        return html! { p { "It has met nobody yet." } };
    };
    let marked = scores.len().div_ceil(4).min(MOST_MARKED);
    let is_worst = |score: f64| score <= scores[marked - 1] && score < best;
    let has_links = rows.iter().any(|(_, _, link)| link.is_some());
    html! { table.sortable.fitted.match-ups {
        thead { tr {
            th { button { "Against" } }
            @for heading in ["Score", "Won", "Tied", "Lost"] { th.number { button { (heading) } } }
            @if has_links { th {} }
        } }
        tbody { @for (opponent, results, link) in &rows {
            @let is_worst = is_worst(results.score());
            tr.worst[is_worst] {
                td.name { (opponent) @if is_worst { " " small { "worst" } } }
                td.number { (format!("{:.1}", results.score())) }
                @for count in [results.wins, results.ties, results.losses] { td.number { (count) } }
                @if has_links { td.number { @if let Some(link) = link { a href=(link) { "Watch" } } } }
            }
        } }
    } }
}
