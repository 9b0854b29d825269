//! Loading with constants that are given from outside the source, as by `-D`.

use std::path::Path;

use crate::{Assembly, LoadError, Loader, SourceMap, rvm, text};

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

    /// Defines the first 500 constants of a `source`, so that it can [evaluate](Self::evaluate) them.
    ///
    /// # Panics
    /// If the `map` is not of that source.
    #[must_use]
    pub fn with_constants_of(mut self, source: &[u8], map: &SourceMap) -> Self {
        // Each definition copies those before it.
        const MOST: usize = 500;
        let source = text::normalize(source);
        for (name, place) in map.constants.iter().take(MOST) {
            let defined = self
                .clone()
                .define(name, &text::decode(&source[place.clone()]));
            self = defined.unwrap_or(self);
        }
        self
    }

    /// Fails sooner, since it does not look for other rules that would suit a source. Use it where
    /// nobody will read the errors.
    #[must_use]
    pub fn without_hints(mut self) -> Self {
        if let Loader::Mars(assembler) = self.loader {
            self.loader = Loader::Mars(assembler.without_hints());
        }
        self
    }

    /// The value of an expression, which may use the constants that are defined.
    ///
    /// ```
    /// use ferromars_asm::{DefiningLoader, Loader, mars};
    ///
    /// let redcode = Loader::Mars(mars::Assembler::new(mars::Rules::preset("nano")?));
    /// assert_eq!(DefiningLoader::from(redcode).evaluate("-2 * CORESIZE")?, -160);
    /// let dcorewars = DefiningLoader::from(Loader::Rvm).define("GAP", "3")?;
    /// assert_eq!(dcorewars.evaluate("1 - GAP")?, -2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the text is not one expression of this language, or uses a name that is not defined.
    pub fn evaluate(&self, expression: &str) -> Result<i64, LoadError> {
        let is_one_line = !expression.contains(char::is_control);
        if !is_one_line || expression.trim().is_empty() {
            return Err(LoadError::new("expected an expression"));
        }
        match &self.loader {
            Loader::Mars(assembler) => assembler.evaluate(expression),
            Loader::Rvm => self.dcorewars.evaluate(expression),
        }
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
