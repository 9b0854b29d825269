//! A score, a ranking, or which of a few warriors is better.

use ferromars_asm::text;
use ferromars_engine::job::{Driver, Run};
use ferromars_engine::scoring::{Aim, Score, Tournament, Verdict};
use ferromars_engine::{Sharing, Tally};
use serde::Serialize;
use tsify::Tsify;

use super::{Field, Findings, Work};
use crate::Result;

#[derive(Serialize, Tsify)]
pub struct Standing {
    /// The warrior's index in the scene.
    index: usize,
    name: String,
    /// With its margin.
    score: String,
    wins: u64,
    ties: u64,
    losses: u64,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Scorecard {
    candidate: Standing,
    /// Each opponent, worst first, with the candidate's results against it and the first rounds lost.
    match_ups: Vec<(Standing, Vec<u32>)>,
}

#[derive(Serialize, Tsify)]
pub struct Ranking {
    standings: Vec<Standing>,
    /// Whether the best is really better, if that was asked.
    verdict: Option<String>,
}

/// A score and its margin, without the blanks that line them up in a terminal.
pub fn shown(score: Score) -> String {
    let margin = score.margin.map(Score::rounded_margin);
    let margin = margin.map(|margin| format!(" ± {margin:.1}"));
    format!("{:.1}{}", score.mean, margin.unwrap_or_default())
}

pub fn new(field: &Field, margin: Option<f64>) -> Result<Box<dyn Tournament>> {
    tournament(
        field,
        Aim {
            margin,
            ..Aim::default()
        },
    )
}

pub fn until_decided(field: &Field) -> Result<Box<dyn Tournament>> {
    tournament(
        field,
        Aim {
            until_decided: true,
            ..Aim::default()
        },
    )
}

fn tournament(field: &Field, aim: Aim) -> Result<Box<dyn Tournament>> {
    field.check_has_an_opponent()?;
    let sharing = match (field.contest.sharing(), field.own) {
        (Sharing::Shared, _) if !aim.is_sampled() => Sharing::Shared,
        (_, 0) => Sharing::PerMatch,
        _ => Sharing::PerOpponent,
    };
    let warriors = Vec::from_iter(field.assemblies.iter().map(|it| &it.warrior));
    Ok(field
        .contest_with(sharing)?
        .tournament(&warriors, field.own, aim)?)
}

impl Work for Box<dyn Tournament> {
    fn job(&mut self) -> &mut dyn Run {
        &mut **self
    }

    fn findings(&mut self, field: &Field, _: &Driver) -> Result<(Findings, String)> {
        let played = match self.sampling() {
            None => format!("Played {}", text::counted(self.duels().count(), "match")),
            Some(sampling) if sampling.exact => "Played every placement".into(),
            Some(sampling) => format!("Sampled from {} rounds", sampling.rounds_played),
        };
        let findings = match field.own {
            1 => Findings::Score(scorecard(&mut **self, field)),
            _ => Findings::Rank(ranking(&**self, field)),
        };
        Ok((findings, played))
    }
}

/// Sampled rounds have no numbers, so none of those is listed.
fn scorecard(tournament: &mut dyn Tournament, field: &Field) -> Scorecard {
    const MOST_LOSSES_LISTED: usize = 3;
    let mut losses = Vec::new();
    for outcomes in tournament.as_matches().iter().flat_map(|it| it.outcomes()) {
        let lost = (1..=outcomes.rounds()).filter(|&round| !outcomes.scored(round - 1, 0));
        losses.push(Vec::from_iter(lost.take(MOST_LOSSES_LISTED)));
    }
    losses.resize(field.indices.len(), Vec::new());
    let mut rows = Vec::from_iter((1..).zip(tournament.scores_by_opponent(0)).zip(losses));
    rows.sort_by(|((_, first), _), ((_, second), _)| first.mean.total_cmp(&second.mean));
    let row = |((opponent, score), lost)| (standing(field, opponent, score), lost);
    Scorecard {
        candidate: standing(field, 0, tournament.score(0)),
        match_ups: rows.into_iter().map(row).collect(),
    }
}

fn ranking(tournament: &(dyn Tournament + 'static), field: &Field) -> Ranking {
    let ranking = tournament.ranking();
    let in_words = |verdict| {
        let [best, next] = [ranking[0].0, ranking[1].0];
        let lead = shown(tournament.lead(best, next));
        let judgement = match verdict {
            Verdict::Better => "it is really better",
            Verdict::Level => "they are too close to tell apart",
            Verdict::Undecided => "it is too soon to say",
        };
        format!(
            "{} leads {} by {lead}: {judgement}.",
            field.name(best),
            field.name(next)
        )
    };
    Ranking {
        verdict: tournament.verdict().map(in_words),
        standings: ranking
            .iter()
            .map(|&(index, score)| standing(field, index, score))
            .collect(),
    }
}

fn standing(field: &Field, index: usize, score: Score) -> Standing {
    let Tally {
        wins, ties, losses, ..
    } = score.results();
    Standing {
        index: field.indices[index],
        name: field.name(index),
        score: shown(score),
        wins,
        ties,
        losses,
    }
}
