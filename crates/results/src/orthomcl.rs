//! The output table schemas of the `orthomcl` step.

use cokin_homology::Groups;
use cokin_ids::Proteins;
use cokin_orthology::{GroupStatistics, HomologPair, HomologPairs, Relation, SpeciesCounts};
use cokin_table::{FixedPoint, define_table};

define_table! {
    /// The orthologs, in-paralogs and co-orthologs, with the weights that were clustered.
    pub struct HomologPairTable<'a> { proteins: &'a Proteins }
    "pairs.tsv" for pair: HomologPair {
        /// The first protein of the pair.
        protein_a: Protein = proteins.get_label(pair.endpoints.0),
        /// The homolog of `protein_a`.
        protein_b: Protein = proteins.get_label(pair.endpoints.1),
        /// The strength of the hits between the two proteins, relative to other hits of the same
        /// two species.
        weight: Real = FixedPoint(pair.weight, 3),
        /// Whether the two proteins are orthologs, in-paralogs or co-orthologs.
        relation: Text = pair.relation.get_name(),
    }
}

define_table! {
    /// The number of proteins of each species that are in an ortholog group.
    pub struct GroupedSpeciesTable {}
    "species.tsv" for counts: &'r SpeciesCounts<'r> {
        /// The species.
        species: Text = counts.species,
        /// The number of proteins of the species.
        proteins: Integer = counts.protein_count,
        /// The number of proteins of the species that are in an ortholog group.
        in_groups: Integer = counts.grouped_count,
    }
}

define_table! {
    /// The number of ortholog groups of each size.
    pub struct GroupSizeTable {}
    "sizes.tsv" for (size, group_count): (&'r usize, &'r usize) {
        /// The number of proteins in an ortholog group.
        size: Integer = size,
        /// The number of ortholog groups with `size` proteins.
        groups: Integer = group_count,
    }
}

define_table! {
    /// The numbers of pairs and groups, as one row.
    pub struct OrthomclSummaryTable<'a> { groups: &'a Groups, pairs: &'a HomologPairs<'a> }
    "summary.tsv" for statistics: &'r GroupStatistics<'r> {
        /// The number of species.
        species: Integer = statistics.species.len(),
        /// The number of proteins of all species.
        proteins: Integer =
            statistics.species.iter().map(|counts| counts.protein_count).sum::<usize>(),
        /// The number of proteins that are in a group.
        proteins_in_groups: Integer = groups.get_proteins().len(),
        /// The number of groups.
        groups: Integer = groups.len(),
        /// The number of groups with a protein of every species.
        groups_with_all_species: Integer = statistics.core_count,
        /// The number of groups with exactly one protein of every species.
        single_copy_groups: Integer = statistics.single_copy_count,
        /// The number of pairs of orthologs.
        orthologs: Integer = pairs.count_pairs(Relation::Ortholog),
        /// The number of pairs of in-paralogs.
        in_paralogs: Integer = pairs.count_pairs(Relation::InParalog),
        /// The number of pairs of co-orthologs.
        co_orthologs: Integer = pairs.count_pairs(Relation::CoOrtholog),
    }
}
