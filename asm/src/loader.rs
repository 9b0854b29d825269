//! From a file's bytes, source or image, to a warrior.

use std::path::Path;

use crate::{Diagnostic, Language, LoadError, SourceMap, Warrior, limits, mars, misfit, rvm, text};

/// A warrior, and what was learnt while loading it.
#[derive(Clone, Debug)]
pub struct Assembly {
    /// The warrior.
    pub warrior: Warrior,
    /// What its author may not have meant.
    pub warnings: Vec<Diagnostic>,
    /// The places that pMARS would refuse or read otherwise, so that a hill would not get this
    /// warrior.
    pub departures: Vec<Diagnostic>,
    /// The way back to its source.
    pub map: SourceMap,
}

impl From<Warrior> for Assembly {
    fn from(warrior: Warrior) -> Self {
        Self {
            warrior,
            warnings: Vec::new(),
            departures: Vec::new(),
            map: SourceMap::default(),
        }
    }
}

/// Loads warriors for one machine.
#[derive(Clone, Debug)]
pub enum Loader {
    /// Redcode, whose meaning depends on the rules.
    Mars(mars::Assembler),
    /// DCoreWars, which means the same under any rules.
    Rvm(rvm::Assembler),
}

impl Loader {
    /// The loader for DCoreWars.
    pub fn rvm() -> Self {
        Self::Rvm(rvm::Assembler::default())
    }

    /// The machine that it loads for.
    pub fn language(&self) -> Language {
        match self {
            Self::Mars(_) => Language::Mars,
            Self::Rvm(_) => Language::Rvm,
        }
    }

    /// Loads for the seat numbered `seat`, from 0, in a match of `warriors`. Only Redcode can tell.
    #[must_use]
    pub fn seated(self, seat: usize, warriors: usize) -> Self {
        match self {
            Self::Mars(assembler) => Self::Mars(assembler.seated(seat, warriors)),
            rvm => rvm,
        }
    }

    /// Fails sooner, since it does not look for other rules that would suit a source, nor for what
    /// pMARS would make of it. Use it where nobody will read the diagnostics.
    #[must_use]
    pub fn without_hints(self) -> Self {
        match self {
            Self::Mars(assembler) => Self::Mars(assembler.without_hints()),
            rvm => rvm,
        }
    }

    /// Defines a constant, whose text takes the place of any of that name in the source.
    ///
    /// ```
    /// let loader = ferromars_asm::Loader::rvm().define("GAP", "2 + 3")?;
    /// assert_eq!(loader.assemble(b".equ GAP, 1\n.space GAP")?.warrior.length(), 5);
    /// # Ok::<(), ferromars_asm::LoadError>(())
    /// ```
    ///
    /// # Errors
    /// If no constant can have that name, or in DCoreWars if the text is no expression.
    pub fn define(self, name: &str, text: &str) -> Result<Self, LoadError> {
        match self {
            Self::Mars(assembler) => assembler.define(name, text).map(Self::Mars),
            Self::Rvm(assembler) => assembler.define(name, text).map(Self::Rvm),
        }
    }

    /// The name and the text of each constant that has been [defined](Self::define).
    pub fn definitions(&self) -> &[(String, String)] {
        match self {
            Self::Mars(assembler) => &assembler.definitions,
            Self::Rvm(assembler) => &assembler.definitions,
        }
    }

    /// The same loader with no constant defined.
    #[must_use]
    pub fn without_definitions(self) -> Self {
        match self {
            Self::Mars(mut assembler) => {
                assembler.definitions.clear();
                Self::Mars(assembler)
            }
            Self::Rvm(_) => Self::rvm(),
        }
    }

    /// Defines the first 500 constants of a `source`, so that it can [evaluate](Self::evaluate) them.
    /// Those that it has already keep their text.
    ///
    /// # Panics
    /// If the `map` is not of that source.
    #[must_use]
    pub fn with_constants_of(mut self, source: &[u8], map: &SourceMap) -> Self {
        // Each definition copies those before it.
        const MOST: usize = 500;
        let source = text::normalize(source);
        for (name, place) in map.constants.iter().take(MOST) {
            if self.definitions().iter().all(|(known, _)| known != name) {
                let text = text::decode(&source[place.clone()]);
                self = self.clone().define(name, &text).unwrap_or(self);
            }
        }
        self
    }

    /// The value of an expression, which may use the constants that are defined.
    ///
    /// ```
    /// use ferromars_asm::{Loader, mars};
    ///
    /// let redcode = Loader::Mars(mars::Assembler::new(mars::Rules::preset("nano")?));
    /// assert_eq!(redcode.evaluate("-2 * CORESIZE")?, -160);
    /// assert_eq!(Loader::rvm().define("GAP", "3")?.evaluate("1 - GAP")?, -2);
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
        match self {
            Self::Mars(assembler) => assembler.evaluate(expression),
            Self::Rvm(assembler) => assembler.evaluate(expression),
        }
    }

    /// Loads a source file or an image.
    pub fn load(&self, path: &Path) -> Result<Assembly, LoadError> {
        self.load_bytes(path, &text::read(path)?)
    }

    /// Loads `bytes` as if they were the file at `path`, whose name tells an image from a source.
    pub fn load_bytes(&self, path: &Path, bytes: &[u8]) -> Result<Assembly, LoadError> {
        let extension = self.language().image_extension();
        let is_image = path
            .extension()
            .is_some_and(|found| found.eq_ignore_ascii_case(extension))
            || matches!(self, Self::Mars(_)) && bytes.starts_with(mars::IMAGE_MAGIC);
        let mut assembly = if is_image {
            self.read_image(bytes)
        } else {
            self.assemble(bytes)
        }?;
        if let Warrior::Rvm(program) = &mut assembly.warrior {
            program.name_if_nameless(path.file_stem().unwrap_or_default().as_encoded_bytes());
        }
        Ok(assembly)
    }

    /// Assembles source text.
    pub fn assemble(&self, source: &[u8]) -> Result<Assembly, LoadError> {
        if source.len() > limits::FILE_SIZE {
            let limit = limits::FILE_SIZE >> 20;
            return Err(LoadError::new(format!(
                "the source is larger than the limit of {limit} MiB"
            )));
        }
        if let Some(error) = misfit::of_known_binary(source) {
            return Err(error);
        }
        let assembled = match self {
            Self::Mars(assembler) => assembler.assemble(source),
            Self::Rvm(assembler) => assembler.assemble(source),
        };
        if assembled
            .as_ref()
            .is_ok_and(|assembly| assembly.warrior.length() > 0)
        {
            return assembled;
        }
        misfit::explain(source, self.language(), assembled.as_ref().err()).map_or(assembled, Err)
    }

    /// Reads an image, and holds it to the same rules as a source.
    pub fn read_image(&self, image: &[u8]) -> Result<Assembly, LoadError> {
        if self.language() == Language::Rvm && mars::Program::from_image(image).is_ok() {
            return Err(misfit::redcode_image());
        }
        let warrior = Warrior::from_image(self.language(), image)?;
        if let (Self::Mars(assembler), Warrior::Mars(program)) = (self, &warrior) {
            assembler.rules().admit(program)?;
        }
        Ok(warrior.into())
    }

    /// Checks that a warrior comes back unchanged from its image, and from that image's source.
    pub fn check_round_trip(&self, warrior: &Warrior) -> Result<(), LoadError> {
        let failed = |stage: &str, cause: LoadError| {
            LoadError::new(format!("its {stage} does not load: {cause}"))
        };
        let image = warrior.to_image();
        let read = self
            .read_image(&image)
            .map_err(|cause| failed("image", cause))?
            .warrior;
        let again = self
            .assemble(&read.to_source())
            .map_err(|cause| failed("disassembly", cause))?
            .warrior;
        if read.digest() != warrior.digest() || again.to_image() != image {
            return Err(LoadError::new("its disassembly assembles to another image"));
        }
        Ok(())
    }
}
