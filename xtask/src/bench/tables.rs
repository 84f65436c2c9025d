//! Writes and decompresses inputs, and reads output tables.
//!
//! Large files are streamed, because on Linux a child inherits its parent's peak RSS.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};

use anyhow::{Context, Result};

use super::BenchmarkHarness;

/// The cells of one row, keyed by column name.
pub type Row = BTreeMap<String, String>;

impl BenchmarkHarness {
    /// Decompresses the data file `path` to `name` in the working directory.
    pub fn decompress_file(&self, path: &str, name: &str) -> Result<()> {
        let mut decoder = flate2::read::MultiGzDecoder::new(File::open(self.get_data_path(path)?)?);
        io::copy(&mut decoder, &mut File::create(self.get_path(name))?)?;
        Ok(())
    }

    /// Writes `row_count` rows to `name` in the working directory.
    pub fn write_rows(
        &self,
        name: &str,
        row_count: u32,
        mut write_row: impl FnMut(&mut BufWriter<File>, u32) -> io::Result<()>,
    ) -> Result<()> {
        let mut writer = BufWriter::new(File::create(self.get_path(name))?);
        (0..row_count).try_for_each(|row_index| write_row(&mut writer, row_index))?;
        Ok(writer.flush()?)
    }

    /// Reads the TSV file `name` in the working directory.
    pub fn read_rows(&self, name: &str) -> Result<Vec<Row>> {
        let text = fs::read_to_string(self.get_path(name))?;
        let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
        let header = lines.next().with_context(|| format!("{name} is empty"))?;
        Ok(lines.map(|cells| header.clone().zip(cells).collect()).collect())
    }
}
