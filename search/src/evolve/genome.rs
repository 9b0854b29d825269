//! A candidate, in any of its forms.

use serde::{Deserialize, Serialize};

use super::code::{Code, CodeV1};
use super::text::{Design, Revision};

/// A Redcode warrior as an [`Evolver`](super::Evolver) holds it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Genome(pub(super) Form);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Form {
    Code(Code),
    Design(Design),
    Revision(Revision),
}

impl From<Code> for Genome {
    fn from(code: Code) -> Self {
        Self(Form::Code(code))
    }
}

impl From<CodeV1> for Genome {
    fn from(code: CodeV1) -> Self {
        Code::from(code).into()
    }
}

impl From<Design> for Genome {
    fn from(design: Design) -> Self {
        Self(Form::Design(design))
    }
}

impl From<Revision> for Genome {
    fn from(revision: Revision) -> Self {
        Self(Form::Revision(revision))
    }
}
