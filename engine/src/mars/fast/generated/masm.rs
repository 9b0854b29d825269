//! The operations that the generator is written in. Each processor has a back end that assembles them.

use dynasmrt::relocations::Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, VecAssembler};

use super::target::{Frame, Role, Target};
use crate::mars::fast::queues::Mark;

pub(super) type Label = DynamicLabel;

/// Hot code starts at a multiple of this many bytes, as the processor fetches it.
pub(super) const ALIGNMENT: usize = 64;

/// A register, by what it is for. All but [`Reg::Next`] hold values of 32 bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reg {
    /// By [index](Role::index), the process that a role runs next.
    Pc(usize),
    /// By index, the tag of that process's cell, or the address of its handler. It is free for the
    /// handler to use.
    Next(usize),
    /// The address of the source.
    From,
    /// The address of the target.
    To,
    /// The address of the target for writing. Only a match with limits has this register.
    Written,
    /// Three for the fields of operands.
    Field(usize),
    /// For short use. Some operations say that they change it.
    Temp,
    /// The back end's own, which any operation may change.
    Scratch,
}

#[derive(Clone, Copy)]
pub(super) enum Condition {
    Equal,
    NotEqual,
    AtLeast,
}

/// The code so far.
pub(super) struct Buffer<R: Relocation> {
    pub code: VecAssembler<R>,
    cold_paths: Vec<ColdPath>,
}

/// The rare side of a branch, laid out of the way. It sets `register` to `base + offset`.
struct ColdPath {
    start: Label,
    back: Label,
    register: Reg,
    base: Reg,
    offset: i32,
}

impl<R: Relocation> Buffer<R> {
    /// Has room for about this many handlers and tests.
    pub fn new(nodes: usize) -> Self {
        Self {
            code: VecAssembler::new_with_capacity(0, 128 * nodes, 0, 0, 4 * nodes, 0, 6 * nodes),
            cold_paths: Vec::new(),
        }
    }
}

/// Arithmetic is modulo the core size, on values below it, unless it says otherwise.
pub(super) trait MacroAssembler: Sized {
    type Relocation: Relocation;

    fn new(target: Target, buffer: Buffer<Self::Relocation>) -> Self;
    fn buffer(&mut self) -> &mut Buffer<Self::Relocation>;

    // Entry and exit.

    /// Calls code that starts with [`Self::enter`].
    ///
    /// # Safety
    /// That code must be executable, and the frame must suit it.
    unsafe fn call(code: *const u8, frame: &Frame) -> usize;
    /// Starts a function that takes a frame. It loads each [`Reg::Pc`], and [`Reg::Temp`] with the role.
    fn enter(&mut self);
    /// Returns the head.
    fn leave(&mut self);

    // Control.

    /// Marks where an indirect jump may land.
    fn landing_pad(&mut self);
    fn bind(&mut self, label: Label);
    fn jump(&mut self, label: Label);
    fn jump_to_handler(&mut self, role: Role);
    /// Compares with a constant below 4096.
    fn compare_constant(&mut self, register: Reg, constant: u32);
    /// Compares the two of a pair. Of several pairs it tells only whether all are equal, and may change
    /// the first of each.
    fn compare(&mut self, pairs: &[(Reg, Reg)]);
    /// Jumps by the last comparison.
    fn jump_if(&mut self, condition: Condition, label: Label);

    // Arithmetic.

    fn copy(&mut self, to: Reg, from: Reg);
    /// A plain sum, which leaves the last comparison as it was.
    fn add_constant(&mut self, sum: Reg, base: Reg, offset: i32);
    fn add(&mut self, register: Reg, other: Reg);
    fn subtract(&mut self, register: Reg, other: Reg);
    fn decrement(&mut self, register: Reg);
    /// Adds `to - from` to each of the `fields`, as when they are copied that far. It changes `Temp`.
    fn rebase(&mut self, fields: &[Reg], from: Reg, to: Reg);
    /// It changes `Temp`.
    fn multiply(&mut self, register: Reg, other: Reg);
    /// Leaves the quotient or the remainder, by a divisor that is not 0. It changes `Temp`.
    fn divide(&mut self, register: Reg, divisor: Reg, wants_remainder: bool);
    /// Brings an address into the `width` cells around `pc`, which must divide the core evenly.
    ///
    /// With c = width - 1 - width / 2 and q = (address - pc + c + size) / width, that is
    /// address + size - q * width, wrapped.
    fn fold(&mut self, folded: Reg, address: Reg, pc: Reg, width: u32);

    // The core.

    fn load(&mut self, value: Reg, address: Reg, field: usize);
    /// A wide cell is always stored whole, so that any load of it can take its value from that store.
    fn store(&mut self, address: Reg, field: usize, value: Reg);
    /// Stores one more than the `value`.
    fn store_successor(&mut self, address: Reg, field: usize, value: Reg);
    /// Loads a cell's first tag, which tells kinds apart.
    fn load_kind(&mut self, kind: Reg, address: Reg);
    /// Gives the cell at `to` these fields, and the kind of the one at `from`. It changes the fields and
    /// `Temp`.
    fn replace(&mut self, to: Reg, fields: [Reg; 2], from: Reg);
    /// Whether it can [pick up](Self::pick_up) cells.
    fn has_vectors(&self) -> bool;
    /// Loads a whole cell into a vector register.
    fn pick_up(&mut self, from: Reg);
    /// Rebases that cell, and stores it. Of a sum and its two neighbours a core apart, the least is the
    /// one in range. It changes `Temp`.
    fn put_down(&mut self, from: Reg, to: Reg);

    // What is a warrior's own.

    /// Replaces the number of a p-space cell with its value. It changes `Temp`.
    fn load_pspace(&mut self, role: Role, register: Reg);
    /// It changes the `number` and `Temp`.
    fn store_pspace(&mut self, role: Role, number: Reg, value: Reg);
    fn mark(&mut self, role: Role, mark: Mark, address: Reg);

    // The queues.

    fn queue(&mut self, role: Role, address: Reg);
    /// Queues two processes. The `child` is written in any case, but the reach stops at the process
    /// limit. It changes `Temp`, which may be the `parent`.
    fn split(&mut self, role: Role, parent: Reg, child: Reg);
    /// Ends a process, and goes to `dead` if it was the warrior's last.
    fn die(&mut self, role: Role, dead: Label);
    /// Loads the role's [`Reg::Pc`] with the process of its next turn, and moves the head on.
    fn fetch_process(&mut self, role: Role);
    /// Loads the role's [`Reg::Next`] with the first or the second tag of that process's cell. It must
    /// follow every change to the `Pc`.
    fn fetch_tag(&mut self, role: Role, tag: usize);
    /// Turns that tag, which is a handler's place, into its address.
    fn find_handler(&mut self, role: Role);
    /// Goes on to the lane that moves next in a melee.
    fn next_lane(&mut self);
    /// The slots by which the head is behind during a role's turn, if it moves only once for each pair.
    fn lag(role: Role) -> usize;
    /// Moves the head by so many slots. It goes back only by a lag.
    fn advance(&mut self, slots: i8);
    /// Compares the head with the stop.
    fn compare_head(&mut self);

    fn label(&mut self) -> Label {
        self.buffer().code.new_dynamic_label()
    }

    fn offset(&mut self) -> usize {
        self.buffer().code.offset().0
    }

    /// Fills up to an `offset` with bytes that are never executed.
    fn pad_to(&mut self, offset: usize) {
        let gap = offset - self.offset();
        self.buffer().code.extend(std::iter::repeat_n(0, gap));
    }

    /// Jumps by the last comparison, seldom, to set `register` to `base + offset` and come back.
    fn set_rarely(&mut self, condition: Condition, register: Reg, base: Reg, offset: i32) {
        let (start, back) = self.cold_path(register, base, offset);
        self.jump_if(condition, start);
        self.bind(back);
    }

    /// Gives the label of a new [`ColdPath`], and the one to which it comes back.
    fn cold_path(&mut self, register: Reg, base: Reg, offset: i32) -> (Label, Label) {
        let (start, back) = (self.label(), self.label());
        self.buffer().cold_paths.push(ColdPath {
            start,
            back,
            register,
            base,
            offset,
        });
        (start, back)
    }

    /// Adds the cold paths, and gives the code unless a branch in it is too long.
    fn finish(mut self) -> Option<Vec<u8>> {
        for path in std::mem::take(&mut self.buffer().cold_paths) {
            self.bind(path.start);
            self.add_constant(path.register, path.base, path.offset);
            self.jump(path.back);
        }
        self.buffer().code.take().ok()
    }
}
