//! Maps values to positions along an axis, and selects round tick values.

use cokin_report_model::Axis;
use cokin_text::format_count;

/// The value range and ticks of an axis.
#[derive(Clone, Debug)]
pub struct Scale {
    low: f64,
    high: f64,
    is_log: bool,
    /// The tick values and their labels.
    pub ticks: Vec<(f64, String)>,
}

impl Scale {
    /// Creates a scale with `categories` at 0, 1, 2 and so on.
    pub fn from_categories(categories: &[&str]) -> Self {
        let ticks = categories
            .iter()
            .zip(0..)
            .map(|(&category, index)| (f64::from(index), category.to_owned()));
        Self {
            low: -0.6,
            high: categories.len() as f64 - 0.4,
            is_log: false,
            ticks: ticks.collect(),
        }
    }

    /// Creates a scale with round bounds that covers `axis.range` if set, and otherwise `values`.
    pub fn from_values(axis: &Axis, values: impl Iterator<Item = f64> + Clone) -> Self {
        let values = values.filter(|&value| !axis.is_log || value > 0.0);
        let are_integers = axis.range.is_none() && values.clone().all(|value| value.fract() == 0.0);
        let (low, high) = axis.range.or_else(|| compute_extent(values)).unwrap_or((1.0, 1.0));
        match axis.is_log && low > 0.0 {
            true => Self::new_logarithmic(low, high),
            false => Self::new_linear(low, high, are_integers && high > 1.0),
        }
    }

    fn new_linear(low: f64, high: f64, are_integers: bool) -> Self {
        let (low, high) = if high > low { (low, high) } else { (low.min(0.0), high.max(1.0)) };
        let step = round_step((high - low) / 6.0).max(if are_integers { 1.0 } else { 0.0 });
        let (first_multiple, last_multiple) =
            ((low / step + 1e-9).floor(), (high / step - 1e-9).ceil());
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let ticks = (0..=((last_multiple - first_multiple) as usize).min(12))
            .map(|i| (first_multiple + i as f64) * step);
        let ticks = ticks.map(|tick| (tick, format_tick_label(tick, decimals))).collect();
        Self { low: first_multiple * step, high: last_multiple * step, is_log: false, ticks }
    }

    fn new_logarithmic(low: f64, high: f64) -> Self {
        // The margin keeps the lowest bar visible, and symbols off the axis.
        let (low, high) = (low.log10() - 0.15, high.log10() + 0.15);
        let multiples: &[f64] = if high - low < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = (low.floor() as i32..=high as i32)
            .step_by(((high - low) / 7.0).ceil().max(1.0) as usize);
        let ticks = powers
            .flat_map(|power| {
                multiples.iter().map(move |multiplier| (multiplier * 10f64.powi(power), power))
            })
            .filter(|(tick, _)| (low..=high).contains(&tick.log10()))
            .map(|(tick, power)| (tick, format_tick_label(tick, (-power).max(0) as usize)));
        Self { low, high, is_log: true, ticks: ticks.collect() }
    }

    /// Returns the position of `value` as a fraction of the axis length, from 0 to 1.
    pub fn normalize_value(&self, value: f64) -> f64 {
        let value = if self.is_log { value.max(f64::MIN_POSITIVE).log10() } else { value };
        let fraction = (value - self.low) / (self.high - self.low);
        // Values at the limits of `f64` can make the range zero or infinite.
        if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) }
    }

    /// Returns the lower and upper bounds, as base-10 logarithms on a logarithmic axis.
    pub fn get_bounds(&self) -> (f64, f64) {
        (self.low, self.high)
    }
}

/// Returns the minimum and maximum of `values`.
pub fn compute_extent(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// Rounds `min_step` up to 1, 2 or 5 times a power of ten.
pub fn round_step(min_step: f64) -> f64 {
    let power = 10f64.powf(min_step.log10().floor());
    let is_large_enough = |step: &f64| *step >= min_step * (1.0 - 1e-9);
    [1.0, 2.0, 5.0]
        .map(|multiplier| multiplier * power)
        .into_iter()
        .find(is_large_enough)
        .unwrap_or(10.0 * power)
}

fn format_tick_label(tick: f64, decimals: usize) -> String {
    match tick.abs() {
        0.0 => "0".to_owned(),
        magnitude if !(1e-4..1e7).contains(&magnitude) => {
            format!("{tick:.2e}").replace(".00e", "e")
        }
        magnitude if decimals == 0 => {
            format!(
                "{}{}",
                if tick < 0.0 { "−" } else { "" },
                format_count(magnitude.round() as u64)
            )
        }
        _ => format!("{tick:.decimals$}").replace('-', "−"),
    }
}

/// Formats `value` with about three significant digits.
pub fn format_compact_number(value: f64) -> String {
    match value.abs() {
        magnitude if magnitude.fract() == 0.0 && magnitude < 1e15 => format!("{value:.0}"),
        magnitude if !(1e-3..1e15).contains(&magnitude) => format!("{value:.1e}"),
        ..10.0 => format!("{value:.3}").trim_end_matches('0').trim_end_matches('.').to_owned(),
        _ => format!("{value:.1}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn format_tick_labels(is_log: bool, values: &[f64]) -> String {
        let scale = Scale::from_values(&Axis { is_log, ..Axis::default() }, values.iter().copied());
        scale.ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn round_ticks_cover_value_range() {
        assert_eq!(format_tick_labels(false, &[0.0, 0.93]), "0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(
            format_tick_labels(false, &[-300.0, 4100.0]),
            "−1,000 0 1,000 2,000 3,000 4,000 5,000"
        );
        assert_eq!(format_tick_labels(true, &[0.0, 1.0, 3000.0]), "1 10 100 1,000");
    }

    #[test]
    fn integer_values_produce_integer_ticks() {
        assert_eq!(format_tick_labels(false, &[0.0, 2.0]), "0 1 2");
    }

    #[test]
    fn builds_axis_from_single_value() {
        assert_eq!(format_tick_labels(false, &[3.0]), "0 1 2 3");
        assert_eq!(format_tick_labels(true, &[10.0]), "10");
    }
}
