//! Loading with constants that are given from outside the source, as by `-D`.

use std::path::Path;

use crate::{Assembly, LoadError, Loader, rvm, text};

/// A [`Loader`] that can define constants, in either language. Make one with [`From`].
///
/// ```
/// use ferromars_asm::{DefiningLoader, Loader};
///
/// let loader = DefiningLoader::from(Loader::Rvm).define("GAP", "2 + 3")?;
/// assert_eq!(loader.assemble(b".equ GAP, 1\n.space GAP")?.warrior.length(), 5);
/// # Ok::<(), ferromars_asm::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct DefiningLoader {
    /// Redcode's assembler is in here, with its constants.
    loader: Loader,
    dcorewars: rvm::Assembler,
}

impl From<Loader> for DefiningLoader {
    fn from(loader: Loader) -> Self {
        Self {
            loader,
            dcorewars: rvm::Assembler::default(),
        }
    }
}

impl DefiningLoader {
    /// Defines a constant, which takes the place of any of that name in the source.
    ///
    /// # Errors
    /// If no constant can have that name, or in DCoreWars if the text is no expression.
    pub fn define(mut self, name: &str, text: &str) -> Result<Self, LoadError> {
        match self.loader {
            Loader::Mars(assembler) => self.loader = Loader::Mars(assembler.define(name, text)?),
            Loader::Rvm => self.dcorewars = self.dcorewars.define(name, text)?,
        }
        Ok(self)
    }

    /// As [`Loader::seated`].
    #[must_use]
    pub fn seated(mut self, seat: usize, warriors: usize) -> Self {
        self.loader = self.loader.seated(seat, warriors);
        self
    }

    /// The loader for all that needs no constants, such as images.
    pub fn for_images(&self) -> &Loader {
        &self.loader
    }

    /// As [`Loader::load`].
    pub fn load(&self, path: &Path) -> Result<Assembly, LoadError> {
        self.load_bytes(path, &text::read(path)?)
    }

    /// As [`Loader::load_bytes`].
    pub fn load_bytes(&self, path: &Path, bytes: &[u8]) -> Result<Assembly, LoadError> {
        self.loader.load_bytes_with(&self.dcorewars, path, bytes)
    }

    /// As [`Loader::assemble`].
    pub fn assemble(&self, source: &[u8]) -> Result<Assembly, LoadError> {
        self.loader.assemble_with(&self.dcorewars, source)
    }
}
