//! Good steps for bombing, scanning and imps, by arithmetic alone.
//!
//! By the three-gap theorem, bombs that fall at an even step leave gaps of few lengths. Each bomb splits a
//! longest gap into the shorter length and the rest, so the lengths follow Euclid's algorithm.

use serde::Serialize;

/// A step, and how evenly its bombs fall. Its negative is just as good.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Step {
    /// The cells from one bomb to the next.
    pub step: u32,
    /// The optima measure: the mean distance from a bomb to the nearest earlier one. More is better.
    pub optima: f64,
    /// The mean number of bombs until one hits a target, which counts as hit by the last of a lap.
    pub find: f64,
}

/// The step of a ring of imps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Ring {
    /// How many imps it has.
    pub points: u32,
    /// So many steps make one cell, modulo the core size.
    pub step: u32,
}

/// Bombs that fall on one cell in `modulus`.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// The cells of the core.
    pub core_size: u32,
    /// The cells for each bomb of a lap. If it does not divide the core size, the gaps are only that on average.
    pub modulus: u32,
    /// The length of what is looked for.
    pub target: u32,
}

pub(crate) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Pattern {
    /// Every step that gives it, up to half the core size.
    pub fn steps(self) -> impl Iterator<Item = Step> {
        let Self {
            core_size, modulus, ..
        } = self;
        let gives_it = move |&step: &u32| match gcd(step.into(), core_size.into()) as u32 {
            own if core_size.is_multiple_of(modulus) => own == modulus,
            own => own < modulus,
        };
        (1..=core_size / 2)
            .filter(gives_it)
            .map(move |step| self.measure(step))
    }

    fn measure(self, step: u32) -> Step {
        let size = f64::from(self.core_size);
        let lap = self.core_size.div_ceil(self.modulus).max(2);
        // The starts within a gap at which the target is missed.
        let misses = |gap: u32| f64::from(gap.saturating_sub(self.target));
        // The two lengths of gap, and how many there are of each, once two bombs have fallen.
        let (mut long, mut short) = ((self.core_size - step, 1), (step, 1));
        let mut thrown = 2;
        let mut distances = f64::from(step);
        let mut missed = misses(long.0) + misses(short.0);
        let mut waits = size + misses(self.core_size);
        while thrown < lap {
            let bombs = long.1.min(lap - thrown);
            let rest = long.0 - short.0;
            let gain = misses(long.0) - misses(short.0) - misses(rest);
            distances += f64::from(bombs) * f64::from(short.0.min(rest));
            waits += f64::from(bombs) * (missed - gain * f64::from(bombs - 1) / 2.0);
            missed -= f64::from(bombs) * gain;
            thrown += bombs;
            (long, short) = ((rest, long.1), (short.0, short.1 + long.1));
            if long.0 < short.0 {
                (long, short) = (short, long);
            }
        }
        Step {
            step,
            optima: distances / f64::from(lap - 1),
            find: waits / size,
        }
    }
}

/// The rings that a core allows, from the fewest imps up.
pub fn rings(core_size: u32) -> impl Iterator<Item = Ring> {
    let size = u64::from(core_size);
    (2..core_size).filter_map(move |points| {
        let mut laps = (1..u64::from(points)).map(|laps| laps * size + 1);
        let cells = laps.find(|cells| cells.is_multiple_of(points.into()))?;
        Some(Ring {
            points,
            step: (cells / u64::from(points)) as u32,
        })
    })
}

#[test]
fn both_measures_are_those_of_throwing_every_bomb() {
    for (core_size, modulus, target) in [(80, 1, 5), (80, 4, 5), (80, 3, 2), (91, 7, 3), (2, 1, 1)]
    {
        let pattern = Pattern {
            core_size,
            modulus,
            target,
        };
        let lap = core_size.div_ceil(modulus);
        for measured in pattern.steps() {
            let bombs: Vec<_> = (0..lap)
                .map(|bomb| bomb * measured.step % core_size)
                .collect();
            let apart = |a: u32, b: u32| a.abs_diff(b).min(core_size - a.abs_diff(b));
            let nearest = |bomb: usize| {
                bombs[..bomb]
                    .iter()
                    .map(|&old| apart(old, bombs[bomb]))
                    .min()
            };
            let distances: u32 = (1..bombs.len()).filter_map(nearest).sum();
            let wait = |start: u32| {
                let hits = |bomb: &u32| (bomb + core_size - start) % core_size < target;
                bombs
                    .iter()
                    .position(hits)
                    .map_or(lap, |index| index as u32 + 1)
            };
            let waits: u32 = (0..core_size).map(wait).sum();
            assert_eq!(measured.optima, f64::from(distances) / f64::from(lap - 1));
            assert_eq!(measured.find, f64::from(waits) / f64::from(core_size));
        }
    }
}

/// The steps that bring the two imp rings of the fewest points back to the cell after their first.
pub(crate) fn imp_steps(core_size: u32) -> [u64; 2] {
    let core_size = u64::from(core_size);
    let step = |points: u64| {
        let mut ends = (1..points).map(|laps| laps * core_size + 1);
        Some(ends.find(|end| end.is_multiple_of(points))? / points)
    };
    let mut steps = (3..).filter_map(step);
    [(); 2].map(|()| {
        steps
            .next()
            .expect("many numbers have no factor in common with the core size")
    })
}

#[test]
fn imp_steps_are_the_known_ones() {
    assert_eq!(imp_steps(8000), [2667, 1143]);
    let smallest = [8192, 800, 55_440].map(|size| imp_steps(size)[0]);
    assert_eq!(smallest, [2731, 267, 34_117]);
}
