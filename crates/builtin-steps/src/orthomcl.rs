//! The step `orthomcl`.

use cokin_orthology::{
    AlignmentError, Cutoffs, GroupStatistics, HomologPairs, Relation, Sequences, Similarities,
    SimilarityCollector,
};
use cokin_report_model::Section;
use cokin_results::orthomcl::{
    GroupSizeTable, GroupedSpeciesTable, HomologPairTable, OrthomclSummaryTable,
};
use cokin_step_api::{
    Input, InputType, Notes, OutputSpec, ResourceClass, Result, Step, StepContext, StepError,
    StepResult, get_file_stem, process_in_parallel, require_completion,
};
use cokin_text::{format_count, format_quantity};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::inputs::groups::OrthologGroupsInput;
use crate::inputs::hits::{self, HitsInput};
use crate::inputs::network::NetworkInput;
use crate::inputs::proteomes::ProteomesInput;

/// Groups the proteins of several species into orthologs, as OrthoMCL 2 does.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Orthomcl {
    /// An all-against-all `search` of the proteomes, or equivalent BLAST tables.
    hits: Input<HitsInput>,
    /// The FASTA files that were searched. Each is a species, and gives its proteins' lengths.
    proteomes: Input<ProteomesInput>,
    /// The MCL inflation. Higher values give smaller groups.
    #[schemars(range(min = 1.01, max = 30), extend("default" = 1.5))]
    inflation: f64,
    /// The largest exponent of a hit's E-value. With -5, an E-value of 9.9e-5 still counts.
    #[schemars(range(min = -400, max = -2), extend("default" = -5))]
    max_exponent: i32,
    /// The minimum fraction of the shorter protein that a hit's alignments cover.
    #[schemars(range(min = 0, max = 1), extend("default" = 0.5))]
    min_coverage: f64,
}

impl Step for Orthomcl {
    const KIND: &str = "orthomcl";
    const OUTPUTS: &[OutputSpec] = &[
        OutputSpec::new("groups.txt", "A group a line, as `OG_1: species|id species|id`.")
            .with_input_types(&[OrthologGroupsInput::NAME]),
        OutputSpec::from_schema(HomologPairTable::SCHEMA).with_input_types(&[NetworkInput::NAME]),
        OutputSpec::from_schema(GroupedSpeciesTable::SCHEMA),
        OutputSpec::from_schema(GroupSizeTable::SCHEMA),
        OutputSpec::from_schema(OrthomclSummaryTable::SCHEMA).with_summary_flag(),
        OutputSpec::SUMMARY_JSON,
    ];
    const EXAMPLE: &str = "--hits hits/ --proteomes proteomes/";
    const RESOURCE_CLASS: ResourceClass = ResourceClass::Heavy;

    fn run_step(&self, context: &StepContext) -> Result<()> {
        let proteomes = context.load_input(&self.proteomes)?;
        let sequences = Sequences::new(
            proteomes.iter().map(|(name, proteome)| (name.as_str(), &proteome.sequences[..])),
        );
        let pairs =
            HomologPairs::new(&sequences, self.collect_similarities(context.notes, &sequences)?);
        if pairs.as_slice().is_empty() {
            let error = StepError::new(format!(
                "no reciprocal hits pass `max-exponent` = {} and `min-coverage` = {}",
                self.max_exponent, self.min_coverage
            ));
            return Err(error
                .with_hint("search every proteome against every other, in both directions")
                .with_key("hits"));
        }
        let groups =
            require_completion(pairs.cluster_into_groups(self.inflation, context.progress))?;
        cokin_formats::groups::write_groups(&groups, context.create_output_file("groups.txt")?)?;
        let (proteins, statistics) =
            (sequences.get_proteins(), GroupStatistics::new(&sequences, &groups));
        context.write_table_parallel(
            HomologPairTable { proteins },
            pairs.as_slice().len(),
            |index| [pairs.as_slice()[index]],
        )?;
        context.write_table(GroupSizeTable {}, &statistics.size_counts)?;
        context.write_table(GroupedSpeciesTable {}, &statistics.species)?;

        for counts in statistics.species.iter().filter(|counts| counts.grouped_count == 0) {
            context.notes.add_warning(format!(
                "no protein of `{}` is in a group; was it searched both as query and as subject?",
                counts.species
            ));
        }
        if pairs.count_pairs(Relation::Ortholog) == 0 {
            context.notes.add_warning("there are no orthologs, only paralogs; that needs two proteomes or more, each searched against the others");
        }
        context.notes.add_finding(format!(
            "{} of {} fall into {}, {} of which have every species.",
            format_count(groups.get_proteins().len()),
            format_quantity(proteins.len(), "protein"),
            format_quantity(groups.len(), "ortholog group"),
            format_count(statistics.core_count),
        ));
        context.write_summary(OrthomclSummaryTable { groups: &groups, pairs: &pairs }, &statistics)
    }

    fn build_section(result: &StepResult) -> Result<Section> {
        cokin_report_sections::orthomcl::build_section(result)
    }
}

impl Orthomcl {
    fn collect_similarities(&self, notes: &Notes, sequences: &Sequences) -> Result<Similarities> {
        let cutoffs = Cutoffs { max_exponent: self.max_exponent, min_coverage: self.min_coverage };
        // Each file's records are merged immediately, so that only one copy is in memory.
        let similarities = Mutex::new(Similarities::default());
        process_in_parallel(self.hits.get_files(), |file| {
            let species = Some(get_file_stem(&file.name));
            let (mut collector, mut first_error) =
                (SimilarityCollector::new(sequences, cutoffs, species), None);
            hits::stream_alignments(file, notes, |row| {
                if let Err(error) = collector.add_alignment(row) {
                    first_error.get_or_insert(error);
                }
            })?;
            first_error.map_or(Ok(()), |error| Err(add_hint(&error, &file.display_path)))?;
            similarities.lock().merge_records(collector.into_similarities());
            Ok(())
        })?;
        let similarities = similarities.into_inner();
        similarities.check_match_rate(sequences).map_err(|error| {
            let hint = "set `proteomes` to the FASTA files that were searched";
            StepError::new(error).with_hint(hint).with_key("proteomes")
        })?;
        if let Some(id) = &similarities.unknown_id {
            let cause =
                format!("hits excluded for a protein id missing from `proteomes`, such as `{id}`");
            notes.add_count(cause, similarities.unknown_row_count);
        }
        Ok(similarities)
    }
}

fn add_hint(error: &AlignmentError, display_path: &str) -> StepError {
    let hint = match error {
        AlignmentError::AmbiguousId(_) => "write such ids as `species|id`, as `cokin search` does",
        _ => "add the columns qstart, qend, sstart and send, or set `min-coverage` to 0",
    };
    StepError::new(format!("{error}\n  --> {display_path}")).with_hint(hint).with_key("hits")
}
