//! Writes each protein's GO terms on one line, the association format of goatools and topGO.

use std::io::{self, Write};

use cokin_ontology::GoId;
use cokin_table::Writer;

/// Writes `id<TAB>term;term` for each of `proteins`. The format has no header.
pub fn write_gene2go<'a>(
    proteins: impl IntoIterator<Item = (&'a str, impl IntoIterator<Item = GoId>)>,
    output: impl Write,
) -> io::Result<()> {
    let mut writer = Writer::without_header(output);
    for (id, terms) in proteins {
        let accessions: Vec<_> = terms.into_iter().map(|term| term.to_string()).collect();
        writer.write_row((id, accessions.join(";")))?;
    }
    writer.finish_table()
}
