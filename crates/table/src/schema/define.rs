//! The macro that declares a result table.

/// Declares a result table. Each line specifies a column's name, type, documentation and value
/// expression.
///
/// The struct stores the state shared by all rows, and its fields are in scope in every value
/// expression. `for` is followed by the pattern and the type of the item from which each row is
/// computed; the type may borrow with the lifetime `'r`. `let` statements before the columns are
/// evaluated once per row.
///
/// ```
/// use cokin_table::{FixedPoint, ResultTable, Writer, define_table};
///
/// define_table! {
///     /// The degree of each protein.
///     pub struct DegreeTable<'a> { labels: &'a [&'a str], edge_count: Option<u32>, layers: &'a [&'a str] }
///     "degrees.tsv" for (protein_index, degrees): (usize, &'r [u32]) {
///         let total: u32 = degrees.iter().sum();
///         /// The protein's id.
///         protein: Protein = labels[protein_index],
///         /// The number of its edges in each layer.
///         layer: Integer [for layers] = degrees,
///         /// Its fraction of all edges.
///         fraction: Real [if edge_count.is_some()] =
///             edge_count.map(|count| FixedPoint(f64::from(total) / f64::from(count), 2)),
///     }
/// }
///
/// let table = DegreeTable { labels: &["thrA"], edge_count: Some(8), layers: &["in", "out"] };
/// let mut bytes = Vec::new();
/// let mut writer = Writer::new(&mut bytes, table.get_header());
/// writer.write_item(&table, (0, &[1, 3][..]))?;
/// writer.finish_table()?;
/// assert_eq!(bytes, b"protein\tin\tout\tfraction\nthrA\t1\t3\t0.50\n");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// A column with `[if CONDITION]` exists only where the condition holds. One with `[for NAMES]` is
/// repeated for each name, and its value is an iterator of as many cells. Both use only the fields.
#[macro_export]
macro_rules! define_table {
    (
        $(#[doc = $doc:literal])+
        $visibility:vis struct $table:ident $(<$lifetime:lifetime>)? {
            $($field:ident: $field_type:ty),* $(,)?
        }
        $file_name:literal for $item:tt: $item_type:ty {
            $(let $binding:tt $(: $binding_type:ty)? = $definition:expr;)*
            $(
                $(#[doc = $column_doc:literal])+
                $column:ident: $column_type:ident $([$keyword:tt $argument:expr])? = $value:expr
            ),+ $(,)?
        }
    ) => {
        $(#[doc = $doc])+
        #[derive(Clone, Copy)]
        #[allow(missing_docs)]
        $visibility struct $table $(<$lifetime>)? {
            $(pub $field: $field_type),*
        }

        impl $(<$lifetime>)? $table $(<$lifetime>)? {
            /// The table schema.
            pub const SCHEMA: &'static $crate::TableSchema = &$crate::TableSchema {
                file_name: $file_name,
                doc: concat!($($doc),+).trim_ascii(),
                columns: &[$($crate::ColumnSchema {
                    name: stringify!($column),
                    column_type: $crate::ColumnType::$column_type,
                    occurrence: $crate::define_table!(@occurrence $($keyword)?),
                    doc: concat!($($column_doc),+).trim_ascii(),
                }),+],
            };
        }

        impl $(<$lifetime>)? $crate::ResultTable for $table $(<$lifetime>)? {
            const SCHEMA: &'static $crate::TableSchema = Self::SCHEMA;

            #[allow(unused_variables, clippy::vec_init_then_push)]
            fn get_header(&self) -> Vec<String> {
                let Self { $($field),* } = *self;
                let mut header = Vec::new();
                $($crate::define_table!(@name header $column $($keyword $argument)?);)+
                header
            }
        }

        #[allow(clippy::extra_unused_lifetimes)]
        impl<$($lifetime,)? 'r> $crate::FormatRow<$item_type> for $table $(<$lifetime>)? {
            #[inline]
            #[allow(unused_variables)]
            fn format_row(&self, $item: $item_type, sink: &mut impl $crate::CellSink) {
                let Self { $($field),* } = *self;
                $(let $binding $(: $binding_type)? = $definition;)*
                $($crate::define_table!(@cell sink ($value) $($keyword $argument)?);)+
            }
        }
    };
    (@occurrence) => { $crate::Occurrence::Required };
    (@occurrence if) => { $crate::Occurrence::Optional };
    (@occurrence for) => { $crate::Occurrence::Repeated };
    (@name $header:ident $column:ident) => { $header.push(stringify!($column).to_owned()) };
    (@name $header:ident $column:ident if $condition:expr) => {
        $header.extend($condition.then(|| stringify!($column).to_owned()))
    };
    (@name $header:ident $column:ident for $names:expr) => {
        $header.extend(IntoIterator::into_iter($names).map(|name| name.to_string()))
    };
    (@cell $sink:ident ($value:expr)) => { $sink.push_cell(&$value) };
    (@cell $sink:ident ($value:expr) if $condition:expr) => {
        if $condition {
            $sink.push_cell(&$value)
        }
    };
    (@cell $sink:ident ($values:expr) for $names:expr) => {
        IntoIterator::into_iter($values).for_each(|value| $sink.push_cell(&value))
    };
}
