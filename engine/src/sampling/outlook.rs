//! The variance and the cost that a plan expects of some play.

use super::forecast::Forecast;
use super::legs::{Cutoff, LEGS, Legs};

/// What some couples of one pairing are expected to bring.
#[derive(Clone, Copy, Default)]
pub(super) struct Outlook {
    /// By seat, the variance of their mean points about the forecast.
    pub variances: [f64; 2],
    /// In steps.
    pub cost: f64,
}

impl Outlook {
    /// For `couples` that are not cut off.
    pub fn whole(forecast: &Forecast, couples: f64) -> Self {
        Self {
            variances: forecast
                .variances
                .map(|variance| f64::from(variance) / couples + f64::from(forecast.doubt)),
            cost: couples * f64::from(forecast.cost),
        }
    }
}

/// Some couples of one pairing's matches with p-space, which are played in [legs](super::legs).
pub(super) struct Matches<'a> {
    pub forecast: &'a Forecast,
    pub legs: &'a Legs,
    pub couples: f64,
}

impl Matches<'_> {
    /// For playing them all to the end of one `leg`, and no further.
    pub fn up_to(&self, leg: usize) -> Outlook {
        let share = f64::from(self.legs.ends[leg]) / f64::from(self.legs.rounds());
        Outlook::whole(self.forecast, self.couples * share)
    }

    /// For playing one later `leg` of them all, and its echo.
    pub fn with_echo(&self, leg: usize) -> Outlook {
        let share = self.legs.rounds_of(leg).len() as f64 / f64::from(self.legs.rounds());
        let variance = f64::from(self.forecast.corrections[leg]) / (2.0 * self.couples);
        Outlook {
            variances: [variance; 2],
            cost: 2.0 * share * self.couples * f64::from(self.forecast.cost),
        }
    }

    /// For playing them as far as `cutoff` says.
    pub fn cut_off(&self, cutoff: &Cutoff) -> Outlook {
        let mut sum = self.up_to(0);
        for leg in 1..LEGS {
            let chance = cutoff.chances[leg];
            let [before, after] = [leg - 1, leg].map(|leg| self.up_to(leg));
            let echoed = self.with_echo(leg);
            for seat in 0..2 {
                // A match that goes on has less luck, but its correction brings some back.
                sum.variances[seat] -= chance * (before.variances[seat] - after.variances[seat]);
                sum.variances[seat] += echoed.variances[seat] * (chance.recip() - 1.0);
            }
        }
        let share = cutoff.expected_rounds(self.legs) / f64::from(self.legs.rounds());
        sum.cost = Outlook::whole(self.forecast, self.couples * share).cost;
        sum
    }
}
