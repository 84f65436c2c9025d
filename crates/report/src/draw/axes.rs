//! The frame of a panel: its margins, axes, grid and labels.

use cokin_report_model::Chart;

use super::scale::Scale;
use super::svg::{
    Drawing, FOREGROUND_COLOUR, GRID_COLOUR, Point, Text, build_polyline_path, estimate_max_width,
    estimate_text_width, truncate_to_width,
};

const PLOT_WIDTH: f64 = 370.0;
const PLOT_HEIGHT: f64 = 220.0;
const MAX_LABEL_WIDTH: f64 = 270.0;

/// Layout settings shared by the panels of a figure.
#[derive(Clone, Copy)]
pub struct PanelFormat {
    /// Whether `x` is categorical rather than numeric.
    pub is_categorical: bool,
    /// Whether `x` is the vertical axis, which long category labels require.
    pub is_horizontal: bool,
    /// The maximum number of series in one category.
    pub grouped_series_count: usize,
    /// The panel size as a fraction of the default size.
    pub size_factor: f64,
}

impl PanelFormat {
    /// Returns whether `labels` would overlap on a horizontal axis.
    pub fn are_labels_too_wide(size_factor: f64, labels: &[&str]) -> bool {
        (estimate_max_width(labels.iter().copied()) + 5.0) * labels.len() as f64
            > PLOT_WIDTH * size_factor
    }
}

/// The mapping from a panel's data coordinates to pixels.
pub struct Axes {
    /// The scale of the first axis.
    pub x: Scale,
    /// The scale of the second axis.
    pub y: Scale,
    is_horizontal: bool,
    origin: Point,
    plot_size: Point,
}

impl Axes {
    /// Lays out a panel and draws its title, axes, grid and labels.
    pub fn draw_panel(
        chart: &Chart,
        title: &str,
        x: Scale,
        y: Scale,
        format: PanelFormat,
    ) -> (Self, Drawing) {
        let PanelFormat {
            is_categorical: has_names,
            is_horizontal: lies_down,
            grouped_series_count: abreast,
            size_factor: size,
        } = format;
        let left_scale = if lies_down { &x } else { &y };
        let label_width = estimate_max_width(left_scale.ticks.iter().map(|tick| tick.1.as_str()))
            .min(MAX_LABEL_WIDTH);
        let left = label_width.max(22.0) + 34.0;
        let top = if title.is_empty() { 10.0 } else { 28.0 };
        let plot_size = match lies_down {
            true => (
                (PLOT_WIDTH * size + 60.0 - left).max(200.0),
                (x.ticks.len() as f64 * (8.0 * abreast as f64 + 4.0).max(19.0)).max(100.0),
            ),
            false => (PLOT_WIDTH * size + 60.0 - left, PLOT_HEIGHT * size.max(0.85)),
        };
        let axes =
            Self { x, y, is_horizontal: lies_down, origin: (left, top + plot_size.1), plot_size };
        let mut panel = Drawing::new(left + plot_size.0 + 20.0, top + plot_size.1 + 46.0);
        let title_x = left.min(panel.width - 1.1 * estimate_text_width(title)).max(0.0);
        panel.add_text(
            Text::new(&truncate_to_width(title, panel.width / 1.08)).with_bold_font(),
            (title_x, 11.0),
        );
        axes.draw_bottom_axis(&mut panel, !has_names || lies_down);
        axes.draw_left_axis(&mut panel, !lies_down);

        let (bottom_axis, left_axis) =
            if lies_down { (&chart.y, &chart.x) } else { (&chart.x, &chart.y) };
        let half_label_width = estimate_text_width(&bottom_axis.label) / 2.0;
        let centre = (left + plot_size.0 / 2.0).min(panel.width - half_label_width);
        panel.add_text(
            Text::new(&bottom_axis.label).with_middle_anchor(),
            (centre, panel.height - 10.0),
        );
        let centre = (top + plot_size.1 / 2.0).max(estimate_text_width(&left_axis.label) / 2.0);
        panel.add_text(
            Text::new(&left_axis.label).with_middle_anchor().with_rotation(),
            (9.0, centre),
        );
        (axes, panel)
    }

    /// Converts a point in data coordinates to pixels.
    pub fn to_pixel(&self, (x, y): Point) -> Point {
        self.fractions_to_pixel((self.x.normalize_value(x), self.y.normalize_value(y)))
    }

    /// Converts fractions of the axis lengths, from 0 to 1, to pixels.
    pub fn fractions_to_pixel(&self, (x, y): Point) -> Point {
        let (horizontal_fraction, vertical_fraction) =
            if self.is_horizontal { (y, 1.0 - x) } else { (x, y) };
        (
            self.origin.0 + horizontal_fraction * self.plot_size.0,
            self.origin.1 - vertical_fraction * self.plot_size.1,
        )
    }

    fn draw_bottom_axis(&self, panel: &mut Drawing, has_grid: bool) {
        let ((left, bottom), scale) =
            (self.origin, if self.is_horizontal { &self.y } else { &self.x });
        let label_width = estimate_max_width(scale.ticks.iter().map(|tick| tick.1.as_str())) + 4.0;
        let tick_stride = (label_width * scale.ticks.len() as f64
            / (self.plot_size.0 + label_width / 2.0))
            .ceil()
            .max(1.0);
        for (value, label) in scale.ticks.iter().step_by(tick_stride as usize) {
            let x = left + scale.normalize_value(*value) * self.plot_size.0;
            if has_grid {
                panel.add_stroke(
                    &build_polyline_path([(x, bottom), (x, bottom - self.plot_size.1)]),
                    GRID_COLOUR,
                );
            }
            panel.add_stroke(
                &build_polyline_path([(x, bottom), (x, bottom + 4.0)]),
                FOREGROUND_COLOUR,
            );
            panel.add_text(Text::new(label).with_middle_anchor(), (x, bottom + 14.0));
        }
    }

    fn draw_left_axis(&self, panel: &mut Drawing, has_grid: bool) {
        let ((left, bottom), scale) =
            (self.origin, if self.is_horizontal { &self.x } else { &self.y });
        for (value, label) in &scale.ticks {
            let (_, y) = self.to_pixel((*value, *value));
            if has_grid {
                panel.add_stroke(
                    &build_polyline_path([(left, y), (left + self.plot_size.0, y)]),
                    GRID_COLOUR,
                );
            }
            panel.add_stroke(&build_polyline_path([(left - 4.0, y), (left, y)]), FOREGROUND_COLOUR);
            panel.add_text(
                Text::new(&truncate_to_width(label, MAX_LABEL_WIDTH)).with_end_anchor(),
                (left - 7.0, y),
            );
        }
        let axis_points =
            [(left, bottom - self.plot_size.1), self.origin, (left + self.plot_size.0, bottom)];
        panel.add_stroke(&build_polyline_path(axis_points), FOREGROUND_COLOUR);
    }
}
