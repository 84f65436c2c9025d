//! The information content of a term.

/// Returns `ln(annotated_count / term_count)`, in nats, where `term_count` of the `annotated_count`
/// proteins have the term or a descendant. A count of 0 is treated as 1.
///
/// ```
/// assert_eq!(cokin_ontology::compute_information_content(8, 1), 8f64.ln());
/// assert_eq!(cokin_ontology::compute_information_content(8, 8), 0.0);
/// ```
#[inline]
pub fn compute_information_content(annotated_count: u32, term_count: u32) -> f64 {
    f64::from(annotated_count.max(1)).ln() - f64::from(term_count.max(1)).ln()
}
