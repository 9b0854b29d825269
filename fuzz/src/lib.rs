//! What the fuzz targets share.

use ferromars_asm::mars::{Assembler, Rules};
use ferromars_asm::{Assembly, LoadError, Loader};

pub fn redcode() -> Loader {
    Loader::Mars(Assembler::new(Rules::default()))
}

/// Whatever loads must round-trip, and whatever is said of it must be safe to print.
pub fn check(loader: &Loader, loaded: Result<Assembly, LoadError>) {
    for diagnostic in loaded
        .as_ref()
        .map_or_else(LoadError::diagnostics, |assembly| &assembly.warnings)
    {
        let shown = diagnostic.render("file", false);
        assert!(
            !shown.contains(|character: char| character.is_control() && character != '\n'),
            "{shown:?}"
        );
    }
    if let Ok(assembly) = loaded {
        loader.check_round_trip(&assembly.warrior).unwrap();
        let labelled = loader.assemble(&assembly.warrior.to_labelled_source());
        assert_eq!(
            labelled.unwrap().warrior.digest(),
            assembly.warrior.digest()
        );
    }
}
