//! pMARS's listings, to the last trailing space.

use std::io::{self, Write};

use ferromars_asm::mars::Program;

pub fn write(out: &mut dyn Write, program: &Program, icws88: bool) -> io::Result<()> {
    let length = format!("\" (length {}) by \"", program.code().len());
    out.write_all(
        &[
            b"Program \"",
            program.name(),
            length.as_bytes(),
            program.author(),
            b"\"\n\n",
        ]
        .concat(),
    )?;
    if starts_inside(program) && !icws88 {
        writeln!(out, "       ORG      START")?;
    }
    write_code(out, program, icws88, "START")?;
    writeln!(out)
}

/// The listing of `-A`.
pub fn write_load_file(out: &mut dyn Write, program: &Program, icws88: bool) -> io::Result<()> {
    writeln!(out, "       ORG     {:6}", program.start())?;
    write_code(out, program, icws88, "")?;
    if let Some(pin) = program.pin() {
        writeln!(out, "       PIN     {pin:6}")?;
    }
    writeln!(out, "       END")
}

fn starts_inside(program: &Program) -> bool {
    (program.start() as usize) < program.code().len()
}

fn write_code(
    out: &mut dyn Write,
    program: &Program,
    icws88: bool,
    start_tag: &str,
) -> io::Result<()> {
    for (offset, instruction) in (0..).zip(program.code()) {
        let tag = if offset == program.start() {
            start_tag
        } else {
            ""
        };
        let modifier = if icws88 {
            String::new()
        } else {
            format!(".{}", instruction.modifier)
        };
        let [a, b] = instruction.signed_fields(program.core_size());
        writeln!(
            out,
            "{tag:7}{}{modifier:3} {}{a:6}, {}{b:6}     ",
            instruction.opcode, instruction.a_mode, instruction.b_mode
        )?;
    }
    if starts_inside(program) && icws88 {
        writeln!(out, "       END      START")?;
    }
    Ok(())
}
