//! Writes gene sets as GMT, with their background list, for enrichment tools.

use std::io::{self, BufWriter, Write};

/// Writes one line for each of `sets`, which are `(name, description, members)`.
pub fn write_gmt<Members: IntoIterator<Item: AsRef<str>>>(
    sets: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>, Members)>,
    output: impl Write,
) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    for (name, description, members) in sets {
        write!(output, "{}\t{}", format_field(name), format_field(description))?;
        members.into_iter().try_for_each(|member| write!(output, "\t{}", format_field(member)))?;
        writeln!(output)?;
    }
    output.flush()
}

/// Writes the background gene list `ids`, one id per line.
pub fn write_background(
    ids: impl IntoIterator<Item: AsRef<str>>,
    output: impl Write,
) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    ids.into_iter().try_for_each(|id| writeln!(output, "{}", format_field(id)))?;
    output.flush()
}

/// Replaces delimiters in `text` with spaces, because GMT does not support quoting.
fn format_field(text: impl AsRef<str>) -> String {
    text.as_ref().replace(['\t', '\r', '\n'], " ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn writes_one_line_per_set() {
        let sets = [("1", "flagellar\thook", vec!["flgE", "flgK"]), ("2", "", vec!["thrA"])];
        let mut output = Vec::new();
        super::write_gmt(sets, &mut output).unwrap();
        assert_eq!(output, b"1\tflagellar hook\tflgE\tflgK\n2\t\tthrA\n");
    }
}
