//! The `gene-context` step.

use cokin_gene_context::{
    ContextError, GeneLookup, GeneOrder, OrthologFinder, PanelGenome, find_best_partners,
    find_links,
};
use cokin_genome::Genome;
use cokin_report_model::Section;
use cokin_results::gene_context::{
    ContextEdgeTable, ContextPanelTable, ContextPartnerTable, ContextSummaryTable,
};
use cokin_step_api::{
    Input, InputType, OutputSpec, ResourceClass, Result, Step, StepContext, StepError, StepResult,
    get_file_stem,
};
use cokin_text::{format_count, format_quantity};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::inputs::hits::{HitsInput, stream_alignments};
use crate::inputs::network::NetworkInput;
use crate::inputs::proteomes::{GenomesInput, get_unique_genome_names, map_genomes};

const SEARCH_HINT: &str = "`hits` must be a `search` with `genome` as `queries` and `panel` as `proteomes`, with one table for each genome";

/// Links a bacterium's proteins by operons, conserved neighbours and co-conservation.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct GeneContext {
    /// The genome: GenBank, GFF3 with its sequences, or protein FASTA. Operons need coordinates.
    genome: Input<GenomesInput>,
    /// Other genomes, in the same formats. About 80 of diverse genera work well.
    panel: Input<GenomesInput>,
    /// A `search` of `genome` against `panel`, or BLAST tables, each named after a genome of `panel`.
    hits: Input<HitsInput>,
    /// Keeps the links whose probability is at least this.
    #[schemars(range(min = 0, max = 1), extend("default" = 0.2))]
    min_score: f64,
}

impl Step for GeneContext {
    const KIND: &str = "gene-context";
    const OUTPUTS: &[OutputSpec] = &[
        OutputSpec::from_schema(ContextEdgeTable::SCHEMA).with_input_types(&[NetworkInput::NAME]),
        OutputSpec::from_schema(ContextPartnerTable::SCHEMA),
        OutputSpec::from_schema(ContextPanelTable::SCHEMA),
        OutputSpec::from_schema(ContextSummaryTable::SCHEMA).with_summary_flag(),
        OutputSpec::SUMMARY_JSON,
    ];
    const EXAMPLE: &str = "--genome mine.gbff --panel genomes/ --hits hits/";
    const RESOURCE_CLASS: ResourceClass = ResourceClass::Heavy;

    fn run_step(&self, context: &StepContext) -> Result<()> {
        let (queries, notes) = (context.load_input(&self.genome)?, context.notes);
        let [genome] = &queries[..] else {
            let names = queries.iter().map(|genome| &genome.name).take(3).join("`, `");
            let message = format!("`genome` has {} genomes, such as `{names}`", queries.len());
            return Err(StepError::new(message).with_hint("give one").with_key("genome"));
        };
        let (names, panel) = self.load_panel(context, genome)?;
        let links = find_links(&GeneOrder::new(genome), &panel, self.min_score, context.progress)
            .map_err(|error| match error {
            ContextError::Cancelled => StepError::new_interrupted(),
            _ => StepError::from(error).with_hint("raise `min-score`").with_key("min-score"),
        })?;
        let partners = find_best_partners(&links);

        let named_panel = names.iter().map(String::as_str).zip(&panel);
        let warn_of_genomes = |is_affected: fn(&PanelGenome) -> bool, consequence: &str| {
            let mut affected = named_panel.clone().filter(|(_, genome)| is_affected(genome));
            if let Some((name, _)) = affected.next() {
                let genomes = format_quantity(1 + affected.count(), "genome");
                notes.add_warning(format!("{genomes} of `panel`, such as `{name}`: {consequence}"));
            }
        };
        warn_of_genomes(
            |genome| genome.is_own_species,
            "excluded, as the query's own species is not independent evidence",
        );
        warn_of_genomes(
            |genome| !genome.has_coordinates,
            "no coordinates, so no evidence on neighbours",
        );
        warn_of_genomes(
            |genome| genome.count_orthologs() == 0,
            "no ortholog; check that the search completed",
        );
        if !genome.has_coordinates() {
            notes.add_warning("`genome` has no coordinates, so its own operons are unknown and only the panel's evidence is used; give GenBank or GFF3 to link more proteins");
        }
        notes.add_finding(format!(
            "Gene context joins {} of {} by {}.",
            format_count(partners.len()),
            format_quantity(genome.genes.len(), "protein"),
            format_quantity(links.len(), "link"),
        ));
        context.write_table_parallel(ContextEdgeTable { genome }, links.len(), |i| [&links[i]])?;
        context.write_table(ContextPartnerTable { genome }, &partners)?;
        context.write_table(ContextPanelTable {}, named_panel)?;
        let counts = (links.len(), partners.len());
        context.write_summary(ContextSummaryTable { genome, panel: &panel }, counts)
    }

    fn build_section(result: &StepResult) -> Result<Section> {
        cokin_report_sections::gene_context::build_section(result)
    }
}

impl GeneContext {
    /// Returns the name of each genome in `panel`, and the gene context evidence from that genome
    /// for the genes of `query`.
    fn load_panel(
        &self,
        context: &StepContext,
        query: &Genome,
    ) -> Result<(Vec<String>, Vec<PanelGenome>)> {
        let add_hint = |error: StepError| error.with_hint(SEARCH_HINT).with_key("hits");
        let (files, query_lookup) = (self.hits.get_files(), GeneLookup::new(query));
        let file_names = get_unique_genome_names(files, get_file_stem)?;
        let compare_genome = |genome: Genome| {
            let Some(index) = file_names.iter().position(|name| *name == genome.name) else {
                let message =
                    format!("`hits` has no table for genome `{}` of `panel`", genome.name);
                return Err(add_hint(StepError::new(message)));
            };
            let lookup = GeneLookup::new(&genome);
            let mut finder = OrthologFinder::new(&query_lookup, &lookup);
            stream_alignments(&files[index], context.notes, |row| finder.add_alignment(row))?;
            let unknown_count = finder.count_unknown_rows().map_err(|error| {
                add_hint(StepError::from(error).with_context(&files[index].display_path))
            })?;
            let evidence = PanelGenome::new(&GeneOrder::new(&genome), &finder.into_orthologs());
            Ok((genome.name, evidence, unknown_count))
        };
        let results = map_genomes(self.panel.get_files(), context.notes, compare_genome)?;
        let (names, panel, unknown_counts): (Vec<_>, Vec<_>, Vec<_>) =
            results.into_iter().collect::<Result<_>>()?;
        let unknown_count: usize = unknown_counts.iter().sum();
        context
            .notes
            .add_count("hits skipped, as they name no protein of the genomes", unknown_count);
        context.notes.add_count(
            "tables of `hits` that match no genome of `panel`",
            files.len() - names.len(),
        );
        Ok((names, panel))
    }
}
