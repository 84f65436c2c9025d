//! The output table schemas of the `associate` step.

use cokin_associate::{Association, Associations, Phenotype};
use cokin_ids::Proteins;
use cokin_table::{FixedPoint, Scientific, define_table};

use crate::format_decimal;

define_table! {
    /// Each protein that some but not all of the genomes have, best first.
    pub struct AssociationTable<'a> { proteins: &'a Proteins, has_names: bool }
    "associations.tsv" for (row, [name, product]): (&'r Association, [&'r str; 2]) {
        /// The protein, or the gene family of a pangenome.
        protein: Protein = proteins.get_label(row.protein),
        /// The strength of the evidence in either direction: minus the base-10 logarithm of
        /// `p_value`.
        score: Real = FixedPoint(row.p_value.log10().abs(), 4),
        /// `p_value`, corrected for the number of proteins by the method of Benjamini and Hochberg.
        /// Below 0.05 is significant.
        p_adjusted: Real = Scientific(row.p_adjusted, 3),
        /// The two-sided p-value, corrected for the tree.
        p_value: Real = Scientific(row.p_value, 3),
        /// The correlation with the trait among close relatives. Negative for a protein that is
        /// associated with the absence of the trait.
        correlation: Real = format_decimal(row.correlation),
        /// The number of genomes with the trait that have the protein.
        with_trait: Integer = row.with_trait_count,
        /// The number of genomes without the trait that have the protein.
        without_trait: Integer = row.without_trait_count,
        /// The number of branches on which the protein was gained or lost together with the trait.
        same_changes: Integer = row.same_change_count,
        /// The number of branches on which the protein was gained and the trait lost, or the
        /// reverse.
        opposite_changes: Integer = row.opposite_change_count,
        /// The gene's name.
        name: Text [if has_names] = name,
        /// The product of the gene.
        product: Text [if has_names] = product,
    }
}

define_table! {
    /// The statistics of the test, as one row.
    pub struct AssociationSummaryTable<'a> { phenotype: &'a Phenotype }
    "summary.tsv" for result: &'r Associations {
        /// The number of genomes with the trait.
        with_trait: Integer = phenotype.count_genomes(true),
        /// The number of genomes without the trait.
        without_trait: Integer = phenotype.count_genomes(false),
        /// The minimum number of gains and losses of the trait on the tree.
        trait_changes: Integer = result.trait_change_count,
        /// The number of proteins tested.
        tested: Integer = result.ranking.len(),
        /// The number of proteins whose `p_adjusted` is below 0.05.
        significant: Integer = result.count_significant(),
    }
}
