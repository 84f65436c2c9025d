//! Colours that are distinguishable with the common types of colour blindness.

use super::svg::{Drawing, FOREGROUND_COLOUR, Point, build_rectangle_path};

/// The Okabe-Ito palette, with the yellow darkened for contrast on white. Further series cycle
/// through it with a different symbol, dash pattern and shade.
const HUES: [[u8; 3]; 8] = [
    [0x00, 0x72, 0xb2],
    [0xe6, 0x9f, 0x00],
    [0x00, 0x9e, 0x73],
    [0xcc, 0x79, 0xa7],
    [0x56, 0xb4, 0xe9],
    [0xd5, 0x5e, 0x00],
    [0x33, 0x33, 0x33],
    [0xcf, 0xc4, 0x30],
];
/// The number of distinguishable series. Further series are grey.
pub const MAX_SERIES: usize = 3 * HUES.len();

/// The colour, symbol and dash pattern of one series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paint {
    /// The series of this rank.
    Series(usize),
    /// Rows without a label.
    Blank,
}

/// The type of mark that represents a series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkStyle {
    /// A filled area.
    Area,
    /// A line.
    Line,
    /// A symbol.
    Symbol,
    /// A dashed reference line.
    Guide,
}

impl Paint {
    fn get_hue_and_cycle(self) -> ([u8; 3], usize) {
        match self {
            Self::Series(rank @ ..MAX_SERIES) => (HUES[rank % HUES.len()], rank / HUES.len()),
            Self::Series(_) => ([0x8c, 0x93, 0x9b], 0),
            Self::Blank => ([0xd9, 0xdd, 0xe2], 0),
        }
    }

    /// Returns the SVG presentation attributes for `mark_style`.
    pub fn format_attributes(self, mark_style: MarkStyle) -> String {
        let (hue, cycle) = self.get_hue_and_cycle();
        match mark_style {
            MarkStyle::Area => {
                let shade =
                    [hue, mix_colours(hue, [255; 3], 0.55), mix_colours(hue, [0; 3], 0.45)][cycle];
                format!(r#"fill="{}""#, format_hex_colour(shade))
            }
            MarkStyle::Line => format!(
                r#"fill="none" stroke="{}" stroke-width="1.8" stroke-linejoin="round" stroke-dasharray="{}""#,
                format_hex_colour(hue),
                ["none", "6 3", "2 2"][cycle]
            ),
            MarkStyle::Symbol => format!(
                r#"fill="{}" stroke="{}" stroke-width=".6""#,
                format_hex_colour(hue),
                format_hex_colour(mix_colours(hue, [0; 3], 0.35))
            ),
            MarkStyle::Guide => {
                format!(r#"fill="none" stroke="{FOREGROUND_COLOUR}" stroke-dasharray="4 3""#)
            }
        }
    }

    /// Returns the hex colour of lines and symbols.
    pub fn format_colour(self) -> String {
        format_hex_colour(self.get_hue_and_cycle().0)
    }

    /// Returns the path data of the symbol: a circle, a square or a triangle.
    pub fn build_symbol_path(self, (x, y): Point, radius: f64) -> String {
        let (r, d) = (radius, 2.0 * radius);
        match self.get_hue_and_cycle().1 {
            0 => format!("M{:.1} {y:.1}a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0-{d} 0", x - r),
            1 => build_rectangle_path((x - 0.9 * r, y - 0.9 * r), (x + 0.9 * r, y + 0.9 * r)),
            _ => format!("M{x:.1} {:.1}l{:.1} {d}h-{:.1}z", y - 1.2 * r, 1.2 * r, 2.4 * r),
        }
    }
}

/// One entry of a legend.
#[derive(Clone, Debug)]
pub struct LegendEntry {
    /// The series label.
    pub label: String,
    /// The series paint.
    pub paint: Paint,
    /// The type of mark in the swatch.
    pub mark_style: MarkStyle,
}

impl LegendEntry {
    /// Draws the entry's swatch.
    pub fn draw_swatch(&self) -> Drawing {
        let path_data = match self.mark_style {
            MarkStyle::Area => build_rectangle_path((8.0, 1.0), (20.0, 13.0)),
            MarkStyle::Line | MarkStyle::Guide => "M2 7h18".to_owned(),
            MarkStyle::Symbol => self.paint.build_symbol_path((14.0, 7.0), 4.5),
        };
        let mut swatch = Drawing::new(22.0, 14.0);
        swatch.add_path(&path_data, self.paint.format_attributes(self.mark_style), "");
        swatch
    }
}

/// Returns whether `label` is empty or `unclassified`.
pub fn is_blank(label: &str) -> bool {
    matches!(label, "" | "unclassified")
}

/// Returns the paint of each of `labels`. A blank label consumes no palette colour.
pub fn assign_paints(labels: &[&str]) -> Vec<Paint> {
    let mut series_paints = (0..).map(Paint::Series);
    let mut take_next_paint = || series_paints.next().unwrap_or(Paint::Blank);
    labels
        .iter()
        .map(|label| if is_blank(label) { Paint::Blank } else { take_next_paint() })
        .collect()
}

/// Builds the legend entries for `labels`.
pub fn build_legend(labels: &[&str], mark_style: MarkStyle) -> Vec<LegendEntry> {
    let build_entry =
        |label: &str, paint| LegendEntry { label: label.to_owned(), paint, mark_style };
    let entries =
        labels.iter().zip(assign_paints(labels)).filter_map(|(label, paint)| match paint {
            Paint::Series(..MAX_SERIES) => Some(build_entry(label, paint)),
            Paint::Series(MAX_SERIES) => Some(build_entry("other", paint)),
            Paint::Series(_) => None,
            Paint::Blank => {
                Some(build_entry(if label.is_empty() { "no label" } else { label }, paint))
            }
        });
    entries.collect()
}

/// Maps `value` to a colour, from -1 (orange) through 0 (near white) to 1 (dark blue).
pub fn interpolate_colour(value: f64) -> String {
    let stops = match value < 0.0 {
        true => [[0xf4, 0xf6, 0xf9], [0xf0, 0xa8, 0x48], [0x8c, 0x3a, 0x00]],
        false => [[0xf4, 0xf6, 0xf9], [0x56, 0xa4, 0xd9], [0x08, 0x3d, 0x77]],
    };
    let stop_position = 2.0 * value.abs().min(1.0);
    format_hex_colour(if stop_position < 1.0 {
        mix_colours(stops[0], stops[1], stop_position)
    } else {
        mix_colours(stops[1], stops[2], stop_position - 1.0)
    })
}

fn mix_colours(start_colour: [u8; 3], end_colour: [u8; 3], fraction: f64) -> [u8; 3] {
    [0, 1, 2].map(|channel| {
        (f64::from(start_colour[channel]) * (1.0 - fraction)
            + f64::from(end_colour[channel]) * fraction)
            .round() as u8
    })
}

fn format_hex_colour([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
