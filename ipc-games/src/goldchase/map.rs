//! Map files, and the board of flags that they become.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

pub const MAX_PLAYERS: usize = 5;
pub const MAX_GOLD: usize = 255;

/// A square's flags. Players 1 to 5 are the five lowest bits.
pub const WALL: u8 = 0x20;
pub const GOLD: u8 = 0x40;
pub const FOOLS_GOLD: u8 = 0x80;

pub const MAX_SIDE: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Left,
    Down,
    Up,
    Right,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Left, Self::Down, Self::Up, Self::Right];
}

/// One byte of flags for each square, row by row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    pub columns: usize,
    pub squares: Vec<u8>,
}

impl Board {
    pub fn rows(&self) -> usize {
        self.squares.len() / self.columns
    }

    /// The next square in a direction, unless that is off the edge.
    pub fn neighbour(&self, square: usize, direction: Direction) -> Option<usize> {
        match direction {
            Direction::Left => (!square.is_multiple_of(self.columns)).then(|| square - 1),
            Direction::Right => (!(square + 1).is_multiple_of(self.columns)).then(|| square + 1),
            Direction::Up => square.checked_sub(self.columns),
            Direction::Down => {
                Some(square + self.columns).filter(|&below| below < self.squares.len())
            }
        }
    }

    pub fn is_wall(&self, square: usize) -> bool {
        self.squares[square] & WALL != 0
    }

    pub fn empty_squares(&self) -> Vec<usize> {
        (0..self.squares.len())
            .filter(|&square| self.squares[square] == 0)
            .collect()
    }

    /// The floor that can be walked to from `start`.
    fn reachable_from(&self, start: usize) -> Vec<bool> {
        let mut reached = vec![false; self.squares.len()];
        let mut frontier = vec![start];
        while let Some(square) = frontier.pop() {
            if self.is_wall(square) || reached[square] {
                continue;
            }
            reached[square] = true;
            for direction in Direction::ALL {
                frontier.extend(self.neighbour(square, direction));
            }
        }
        reached
    }
}

/// A map on which a game can be played and won.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Map {
    /// The pieces of gold, of which one is real.
    pub gold: usize,
    pub walls: Board,
}

impl Default for Map {
    fn default() -> Self {
        Self::parse(include_bytes!("mine.txt")).expect("the built-in map is valid")
    }
}

impl Map {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = ferromars_text::read(path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        Self::parse(&bytes).with_context(|| path.display().to_string())
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = ferromars_text::normalize(bytes);
        let text = ferromars_text::decode(&bytes);
        let mut lines: Vec<_> = text.lines().collect();
        drop_blank_tail(&mut lines);
        let mut lines = lines.into_iter();
        let Ok(gold @ 1..=MAX_GOLD) = lines.next().unwrap_or_default().trim().parse() else {
            bail!("line 1: expected the number of pieces of gold, from 1 to {MAX_GOLD}");
        };
        let mut walls = Board {
            columns: 0,
            squares: Vec::new(),
        };
        for (line, number) in lines.zip(2..) {
            let row = parse_row(line).with_context(|| format!("line {number}"))?;
            ensure!(
                number - 1 <= MAX_SIDE,
                "line {number}: a map has at most {MAX_SIDE} rows"
            );
            if number == 2 {
                walls.columns = row.len();
            }
            ensure!(
                row.len() == walls.columns,
                "line {number}: this row has {} squares, but the first has {} (spaces at the end of a row count)",
                row.len(),
                walls.columns
            );
            walls.squares.extend(row);
        }
        ensure!(
            walls.columns > 0,
            "line 2: expected the first row of the map"
        );
        check_floor(&walls, gold)?;
        Ok(Self { gold, walls })
    }
}

/// Drops the blank lines that editors leave at the end. One as wide as the first row stays, since
/// spaces are floor.
fn drop_blank_tail(lines: &mut Vec<&str>) {
    let width = |line: &str| parse_row(line).map(|row| row.len()).ok();
    let columns = lines.get(1).and_then(|row| width(row));
    while let Some(last) = lines.last()
        && (last.is_empty() || last.trim().is_empty() && width(last) != columns)
    {
        lines.pop();
    }
}

fn parse_row(line: &str) -> Result<Vec<u8>> {
    const TAB_STOP: usize = 8;
    let mut row = Vec::new();
    for (character, column) in line.chars().zip(1..) {
        match character {
            '*' => row.push(WALL),
            ' ' | '\u{a0}' => row.push(0),
            '\t' => row.resize((row.len() + 1).next_multiple_of(TAB_STOP), 0),
            _ => bail!("column {column}: expected `*` or a space, found {character:?}"),
        }
        ensure!(
            row.len() <= MAX_SIDE,
            "a map has at most {MAX_SIDE} columns"
        );
    }
    ensure!(!row.is_empty(), "this row is empty");
    Ok(row)
}

fn check_floor(walls: &Board, gold: usize) -> Result<()> {
    let floor = walls.empty_squares();
    ensure!(
        floor.len() >= gold + MAX_PLAYERS,
        "line 1: {gold} gold and {MAX_PLAYERS} players do not fit on {} floor squares",
        floor.len()
    );
    let is_exit = |&&square: &&usize| {
        Direction::ALL
            .iter()
            .any(|&direction| walls.neighbour(square, direction).is_none())
    };
    let Some(&exit) = floor.iter().find(is_exit) else {
        let last_line = walls.rows() + 1;
        bail!("lines 2 to {last_line}: there is no exit, which is floor on the border");
    };
    let reached = walls.reachable_from(exit);
    match floor.iter().find(|&&square| !reached[square]) {
        Some(square) => bail!(
            "line {}: column {}: this floor is cut off from the rest",
            square / walls.columns + 2,
            square % walls.columns + 1
        ),
        None => Ok(()),
    }
}
