//! The warriors of a job.

use ferromars_asm::{Assembly, Warrior, text};
use ferromars_debugger::{Scene, SourceFile};
use ferromars_engine::{Contest, Sharing};

use crate::Result;
use crate::scenes::{self, blame, refuse};

/// Those of a scene's warriors that can play duels, in their order.
pub struct Field {
    pub contest: Contest,
    /// How many of the first are the user's. The rest are their opponents.
    pub own: usize,
    pub assemblies: Vec<Assembly>,
    /// Each one's index in the scene.
    pub indices: Vec<usize>,
    pub skipped: Vec<String>,
    scene: Scene,
}

impl Field {
    /// An opponent that cannot play is skipped.
    pub fn new(scene: Scene, own: usize) -> Result<Self> {
        const MOST_WARRIORS: usize = 1000;
        if scene.warriors.len() > MOST_WARRIORS {
            return refuse(format!("the page plays at most {MOST_WARRIORS} warriors"));
        }
        let contest = scenes::contest(&scene, 2)?;
        let loader = contest.loader();
        let admit = |file: &SourceFile| {
            let assembly = scenes::assemble(&loader, file).map_err(|error| blame(file, error))?;
            match contest.admit_to_duels(&assembly.warrior) {
                Err(error) => Err(blame(file, error)),
                Ok(()) if assembly.warrior.length() == 0 => {
                    Err(blame(file, "it has no instructions"))
                }
                Ok(()) => Ok(assembly),
            }
        };
        let (mut assemblies, mut indices, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for (index, file) in scene.warriors.iter().enumerate() {
            match admit(file) {
                Ok(assembly) => {
                    assemblies.push(assembly);
                    indices.push(index);
                }
                Err(reason) if index < own => return refuse(reason),
                Err(reason) => skipped.push(reason),
            }
        }
        Ok(Self {
            contest,
            own,
            assemblies,
            indices,
            skipped,
            scene,
        })
    }

    pub fn check_has_an_opponent(&self) -> Result<()> {
        match self.assemblies.len() > self.own.max(1) {
            true => Ok(()),
            false => refuse("there is no opponent that suits these rules".into()),
        }
    }

    /// Its contest, with placements that are dealt in this way whatever the scene says.
    pub fn contest_with(&self, sharing: Sharing) -> Result<Contest> {
        Ok(self.contest.clone().with_sharing(sharing)?)
    }

    pub fn opponents(&self) -> Vec<Warrior> {
        let theirs = self.assemblies[self.own..].iter();
        theirs.map(|assembly| assembly.warrior.clone()).collect()
    }

    /// The file of the user's first warrior.
    pub fn subject(&self) -> &SourceFile {
        &self.scene.warriors[0]
    }

    /// A warrior's name, with its file's if a different one has the same.
    pub fn name(&self, index: usize) -> String {
        let warrior = &self.assemblies[index].warrior;
        let shown = text::clipped(&text::printable(warrior.name()));
        let mut all = self.assemblies.iter().map(|it| &it.warrior);
        if all.any(|other| other.name() == warrior.name() && other != warrior) {
            return blame(&self.scene.warriors[self.indices[index]], shown);
        }
        shown
    }
}
