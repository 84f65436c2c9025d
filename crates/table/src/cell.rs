//! Formats values as table cells.

use std::io::Write;

/// A value that is formatted as one cell.
pub trait Cell {
    /// Appends the cell's text to `output`.
    fn write_cell(&self, output: &mut Vec<u8>);

    /// Returns the unrounded value of a numeric cell.
    fn to_number(&self) -> Option<f64> {
        None
    }
}

/// The values of one row: a tuple, array, slice or vector of cells.
pub trait Cells {
    /// Appends each cell to `output`, followed by a tab.
    fn write_cells(&self, output: &mut Vec<u8>);
}

/// A number and its decimal precision. A non-finite number is written as an empty cell.
#[derive(Clone, Copy, Debug)]
pub struct FixedPoint(pub f64, pub u8);

/// A number and its precision, formatted as `1.23e-5`. The cell is empty if it is not finite.
#[derive(Clone, Copy, Debug)]
pub struct Scientific(pub f64, pub u8);

/// Multiple strings in one cell, joined by `|`.
#[derive(Clone, Copy, Debug)]
pub struct Joined<I>(pub I);

/// Returns whether a spreadsheet would evaluate `text` as a formula, or a reader skip it as a
/// comment.
fn needs_escape(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['=', '@', '#', '!'])
        || text.starts_with(['+', '-']) && text.len() > 1 && text.parse::<f64>().is_err()
}

/// Strips the leading apostrophe that escapes a formula or comment prefix.
pub(crate) fn strip_escape_prefix(text: &str) -> &str {
    text.strip_prefix('\'').filter(|text| needs_escape(text)).unwrap_or(text)
}

impl Cell for str {
    #[inline]
    fn write_cell(&self, output: &mut Vec<u8>) {
        let has_alphanumeric_start = self.as_bytes().first().is_none_or(u8::is_ascii_alphanumeric);
        if has_alphanumeric_start
            && !self.bytes().fold(false, |has_control_byte, byte| has_control_byte | (byte < b' '))
        {
            return output.extend_from_slice(self.as_bytes());
        }
        let text = self.replace(|character| character < ' ', " ");
        let text = text.trim();
        let _ = match text {
            _ if needs_escape(text) => write!(output, "'{text}"),
            _ if text.starts_with('"') => {
                let padding = if needs_escape(text.trim_start_matches('"')) { " " } else { "" };
                write!(output, "\"{padding}{}\"", text.replace('"', "\"\""))
            }
            _ => write!(output, "{text}"),
        };
    }
}

impl Cell for String {
    fn write_cell(&self, output: &mut Vec<u8>) {
        self.as_str().write_cell(output);
    }
}

impl<T: Cell + ?Sized> Cell for &T {
    fn to_number(&self) -> Option<f64> {
        (**self).to_number()
    }

    #[inline]
    fn write_cell(&self, output: &mut Vec<u8>) {
        (**self).write_cell(output);
    }
}

/// Writes `None` as an empty cell.
impl<T: Cell> Cell for Option<T> {
    fn to_number(&self) -> Option<f64> {
        self.as_ref()?.to_number()
    }

    fn write_cell(&self, output: &mut Vec<u8>) {
        if let Some(value) = self {
            value.write_cell(output);
        }
    }
}

impl Cell for bool {
    fn write_cell(&self, output: &mut Vec<u8>) {
        output.extend_from_slice(if *self { b"yes" } else { b"no" });
    }
}

macro_rules! integer_cells {
    ($($integer:ty)*) => {$(
        impl Cell for $integer {
            fn to_number(&self) -> Option<f64> {
                Some(*self as f64)
            }

            #[inline]
            fn write_cell(&self, output: &mut Vec<u8>) {
                output.extend_from_slice(itoa::Buffer::new().format(*self).as_bytes());
            }
        }
    )*};
}
integer_cells!(u8 u16 u32 u64 usize i32 i64);

/// Writes the shortest representation that parses to the same number.
impl Cell for f64 {
    fn to_number(&self) -> Option<f64> {
        Some(*self)
    }

    fn write_cell(&self, output: &mut Vec<u8>) {
        if self.is_finite() {
            let _ = write!(output, "{self}");
        }
    }
}

impl Cell for FixedPoint {
    fn to_number(&self) -> Option<f64> {
        Some(self.0)
    }

    #[inline]
    fn write_cell(&self, output: &mut Vec<u8>) {
        let Self(value, precision) = *self;
        let precision = usize::from(precision);
        let scaled = value.abs() * 10f64.powi(precision as i32);
        let integer_part = scaled as u64;
        let fraction = scaled - integer_part as f64;
        // `scaled` is inexact, so values near a rounding tie use the exact, slower formatter.
        if !(scaled < 1e12 && precision < 12 && (fraction - 0.5).abs() > 1e-3) {
            if value.is_finite() {
                let _ = write!(output, "{value:.precision$}");
            }
            return;
        }
        let mut scaled_integer = integer_part + u64::from(fraction > 0.5);
        if value < 0.0 && scaled_integer > 0 {
            output.push(b'-');
        }
        let mut digits = [0; 16];
        let mut start = digits.len();
        for digit_index in 0.. {
            if digit_index == precision && precision > 0 {
                start -= 1;
                digits[start] = b'.';
            }
            start -= 1;
            digits[start] = b'0' + (scaled_integer % 10) as u8;
            scaled_integer /= 10;
            if scaled_integer == 0 && digit_index >= precision {
                break;
            }
        }
        output.extend_from_slice(&digits[start..]);
    }
}

impl Cell for Scientific {
    fn to_number(&self) -> Option<f64> {
        Some(self.0)
    }

    fn write_cell(&self, output: &mut Vec<u8>) {
        if self.0.is_finite() {
            let _ = write!(output, "{:.*e}", usize::from(self.1), self.0);
        }
    }
}

impl<I: IntoIterator<Item: AsRef<str>> + Clone> Cell for Joined<I> {
    fn write_cell(&self, output: &mut Vec<u8>) {
        let mut text = String::new();
        for (index, item) in self.0.clone().into_iter().enumerate() {
            text.extend([if index > 0 { "|" } else { "" }, item.as_ref()]);
        }
        text.write_cell(output);
    }
}

impl<T: Cell> Cells for [T] {
    fn write_cells(&self, output: &mut Vec<u8>) {
        for cell in self {
            cell.write_cell(output);
            output.push(b'\t');
        }
    }
}

impl<T: Cell, const N: usize> Cells for [T; N] {
    fn write_cells(&self, output: &mut Vec<u8>) {
        self[..].write_cells(output);
    }
}

impl<T: Cell> Cells for Vec<T> {
    fn write_cells(&self, output: &mut Vec<u8>) {
        self[..].write_cells(output);
    }
}

impl<T: Cells + ?Sized> Cells for &T {
    fn write_cells(&self, output: &mut Vec<u8>) {
        (**self).write_cells(output);
    }
}

macro_rules! tuple_cells {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: Cell, $($rest: Cell),*> Cells for ($first, $($rest,)*) {
            #[inline]
            #[expect(non_snake_case, reason = "the type parameters also name the values")]
            fn write_cells(&self, output: &mut Vec<u8>) {
                let ($first, $($rest,)*) = self;
                $first.write_cell(output);
                output.push(b'\t');
                $($rest.write_cell(output); output.push(b'\t');)*
            }
        }
        tuple_cells!($($rest)*);
    };
}
tuple_cells!(A B C D E F G H I J K L M N O P);
