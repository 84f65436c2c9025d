//! The `associate` step.

use cokin_associate::{AssociationError, Phenotype, find_associations};
use cokin_report_model::Section;
use cokin_results::associate::{AssociationSummaryTable, AssociationTable};
use cokin_step_api::{
    Input, InputType, OutputSpec, Result, Step, StepContext, StepError, StepResult,
};
use cokin_text::{format_count, format_quantity};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::inputs::attributes::{GenomeTableInput, require_column};
use crate::inputs::names::NamesKey;
use crate::inputs::profiles::ProfilesInput;
use crate::inputs::tree::TreeInput;

/// Finds the proteins whose presence goes with a trait, corrected for shared ancestry.
#[derive(Deserialize, JsonSchema)]
pub struct Associate {
    /// Which genomes contain each protein: a `profile` step, a matrix of 0 and 1, or the
    /// pangenome of Roary or Panaroo.
    profiles: Input<ProfilesInput>,
    /// A table with a row for each genome, such as Scoary's traits file.
    genomes: Input<GenomeTableInput>,
    /// The column of `genomes` with the trait: yes or no, 1 or 0, and empty or `NA` if unknown.
    #[serde(rename = "trait")]
    trait_column: String,
    /// For a column of categories, such as hosts, the values that count as having the trait.
    value: Vec<String>,
    /// The genomes' tree in Newick or NEXUS, or a table of genomes with their lineages. Without
    /// it, the genomes are clustered by the proteins that they share.
    tree: Option<Input<TreeInput>>,
    #[serde(flatten)]
    names: NamesKey,
}

impl Step for Associate {
    const KIND: &str = "associate";
    const OUTPUTS: &[OutputSpec] = &[
        OutputSpec::from_schema(AssociationTable::SCHEMA),
        OutputSpec::from_schema(AssociationSummaryTable::SCHEMA).with_summary_flag(),
        OutputSpec::SUMMARY_JSON,
        OutputSpec::new("tree.nwk", "Without `tree`: the clustered tree.")
            .with_input_types(&[TreeInput::NAME]),
    ];
    const EXAMPLE: &str =
        "--profiles gene_presence_absence.csv --genomes traits.csv --trait motile --tree core.nwk";

    fn run_step(&self, context: &StepContext) -> Result<()> {
        let (table, notes) = (context.load_input(&self.genomes)?, context.notes);
        let column = require_column(&table, "genomes", &self.trait_column)
            .map_err(|error| error.with_key("trait"))?;
        let tree = context.load_optional_input(&self.tree)?;
        let profiles = context.load_input(&self.profiles)?;
        let (genomes, proteins) = (table.get_keys(), profiles.get_proteins());
        let cells = genomes.iter_indices().map(|row| (genomes.get_label(row), column.get(row)));
        let phenotype = Phenotype::from_cells(profiles.get_genomes(), cells, &self.value)
            .map_err(convert_error)?;
        let names = self.names.load_names(context, proteins, &Default::default())?;
        let result = find_associations(&profiles, &phenotype, tree.as_deref(), context.progress)
            .map_err(convert_error)?;

        let untested_count = proteins.len() - result.ranking.len();
        notes.add_count(
            "genomes excluded, as `genomes` does not list them",
            phenotype.unlisted_count,
        );
        notes.add_count("genomes excluded, as their trait is unknown", phenotype.unknown_count);
        notes.add_count(
            "rows of `genomes` that name no profiled genome",
            phenotype.unmatched_row_count,
        );
        notes.add_count("proteins not tested, as all genomes or none have them", untested_count);
        if result.ranking.is_empty() {
            notes.add_warning("no protein varies among the genomes whose trait is known");
        }
        if let Some(tree) = &result.clustered_tree {
            let mut newick = Vec::new();
            cokin_formats::tree::write_newick(tree, &mut newick)?;
            std::fs::write(context.get_output_path("tree.nwk")?, newick)?;
            notes.add_warning("`tree` is not set, so the genomes were clustered by gene content");
        }
        if result.trait_change_count == 1 {
            notes.add_warning("the trait changed only once on the tree, so no protein can be told from the others that mark the same clade");
        }
        notes.add_finding(format!(
            "`{}` changed {} on the tree, and is significantly associated with {} of {}.",
            column.get_name(),
            format_quantity(result.trait_change_count, "time"),
            format_count(result.count_significant()),
            format_quantity(result.ranking.len(), "protein"),
        ));
        let table = AssociationTable { proteins, has_names: self.names.names.is_some() };
        context.write_table_parallel(table, result.ranking.len(), |index| {
            let row = &result.ranking[index];
            [(row, [names.get_name(row.protein), names.get_product(row.protein)])]
        })?;
        context.write_summary(AssociationSummaryTable { phenotype: &phenotype }, &result)
    }

    fn build_section(result: &StepResult) -> Result<Section> {
        cokin_report_sections::associate::build_section(result)
    }
}

fn convert_error(error: AssociationError) -> StepError {
    use AssociationError::*;
    let (key, hint) = match &error {
        NoCommonGenome { .. } => ("genomes", "put the genome names in its first column".into()),
        NonBooleanValue { value, .. } => (
            "trait",
            format!(
                "to test one category against the others, set `value`, for example to `{value}`"
            ),
        ),
        ConflictingValues(_) => ("genomes", "keep one row for that genome".into()),
        ConstantTrait { values, .. } => {
            ("trait", format!("the column's values are: {}", values.join(", ")))
        }
        MissingGenomes(_) => {
            ("tree", "add those genomes to `tree`, or remove them from `genomes`".into())
        }
        GenomeLimitExceeded { .. } => ("profiles", "set `tree`".into()),
        Cancelled => return StepError::new_interrupted(),
    };
    StepError::from(error).with_hint(hint).with_key(key)
}
