//! Result table schemas, from which the writer, the reader and the documentation are generated. See
//! [`define_table!`](crate::define_table).

mod declaration;
mod define;
mod read;

pub use declaration::{
    CellSink, ColumnSchema, ColumnType, FormatRow, Occurrence, ResultTable, TableSchema,
};
pub use read::ResultRow;
