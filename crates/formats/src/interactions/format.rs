//! Detects the format of an interaction file, and dispatches to its reader.

use cokin_table::{Result, Source};

use super::record::RecordSink;
use super::{biogrid, lists, mitab, sif};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Mitab,
    Biogrid,
    Sif,
    /// STRING, HINT, or any other table that starts with two proteins.
    List,
}

impl Format {
    pub fn from_source(source: &Source) -> Result<Self> {
        let head = source.read_head()?;
        if head.trim_start().starts_with("<?xml") {
            let hint = "download the same data as MITAB (PSI-MI TAB)";
            return Err(source
                .build_error("the file is XML, not a table of interactions")
                .with_hint(hint));
        }
        Ok(match () {
            () if !source.get_column_names().is_empty() => Self::List,
            () if biogrid::matches_format(&head) => Self::Biogrid,
            () if mitab::matches_format(&head) => Self::Mitab,
            () if sif::matches_format(source, &head)? => Self::Sif,
            () => Self::List,
        })
    }

    pub fn read_records(self, source: &Source, sink: RecordSink) -> Result<()> {
        match self {
            Self::Mitab => mitab::read_mitab(source, sink),
            Self::Biogrid => biogrid::read_biogrid(source, sink),
            Self::Sif => sif::read_sif(source, sink),
            Self::List => lists::read_list_records(source, sink),
        }
    }
}

/// Returns the members of an archive except its README, or else `file` itself.
pub fn list_data_files(file: &Source) -> Result<Vec<Source>> {
    let mut members = file.list_members()?;
    members.retain(|member| !get_member_name(file, member).contains("readme"));
    Ok(members)
}

/// Returns the lower-case name of `member` within `file`, or `""` if `file` is not an archive.
pub fn get_member_name(file: &Source, member: &Source) -> String {
    member.get_name()[file.get_name().len()..].to_lowercase()
}
