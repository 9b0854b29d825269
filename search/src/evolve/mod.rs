//! Evolving Redcode. A candidate has one of three forms.
//!
//! | Form | What it is | Where it is used |
//! |---|---|---|
//! | `Code` | Instructions, which change in any way | Tight rules, random code, and many founders |
//! | `Design` | The source of some parts, such as a quickscan, a stone and a paper | Rules with room for those |
//! | `Revision` | An author's source, with a few lines changed | One founder that has a source |

mod chance;
mod code;
mod evolver;
mod genome;
mod likeness;

mod stock;
mod text;
mod written;

pub use evolver::Evolver;
pub use genome::Genome;
pub use stock::Start;
pub use text::Region;
