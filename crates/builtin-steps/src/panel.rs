//! The step `panel`.

use std::collections::BTreeSet;

use cokin_formats::assemblies;
use cokin_phylogeny::{Assembly, RANKS, Rank, select_panel};
use cokin_report_model::Section;
use cokin_results::panel::PanelTable;
use cokin_step_api::{
    Input, InputShape, InputType, OutputSpec, Result, Step, StepContext, StepError, StepResult,
    read_file,
};
use cokin_system_steps::UrlTableInput;
use cokin_text::{find_closest_match, format_quantity};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::inputs::attributes::GenomeTableInput;
use crate::inputs::tree::TreeInput;
use crate::key_requirements::check_key_requirements;

struct AssemblySummary;

impl InputType for AssemblySummary {
    const NAME: &str = "an assembly summary";
    const SHAPE: InputShape = InputShape::File;
}

struct Taxonomy;

impl InputType for Taxonomy {
    const NAME: &str = "ranked lineages";
    const SHAPE: InputShape = InputShape::File;
}

/// Selects a taxonomically balanced panel of NCBI genomes, for `download` to fetch.
///
/// Within a genus, a complete genome comes before a draft, then NCBI's reference genome, then the oldest accession.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Panel {
    /// NCBI's `assembly_summary.txt`.
    assemblies: Input<AssemblySummary>,
    /// NCBI's `rankedlineage.dmp`. Without it, only genus and species are known, from the organisms' names.
    taxonomy: Option<Input<Taxonomy>>,
    /// The name or NCBI id of a taxon of one of the main ranks. If omitted, all taxa are used.
    taxon: Option<String>,
    /// The rank at which the panel is balanced.
    #[schemars(extend("default" = "genus"))]
    rank: Rank,
    /// The number of genomes to select per taxon of that rank.
    #[schemars(range(min = 1), extend("default" = 1))]
    per_rank: usize,
    /// The maximum number of genomes. Sister taxa are sampled in rotation, from the phyla down.
    #[schemars(range(min = 1))]
    max_genomes: Option<usize>,
    /// Includes draft genomes. A gene that is absent from a draft may only be unassembled.
    drafts: bool,
}

impl Step for Panel {
    const KIND: &str = "panel";
    const OUTPUTS: &[OutputSpec] = &[OutputSpec::from_schema(PanelTable::SCHEMA)
        .with_input_types(&[UrlTableInput::NAME, GenomeTableInput::NAME, TreeInput::NAME])];
    const EXAMPLE: &str =
        "--assemblies assembly_summary.txt --taxonomy rankedlineage.dmp --taxon Bacillota";

    fn validate_keys(&self) -> Result<()> {
        let lacks_taxonomy = self.rank < Rank::Genus && self.taxonomy.is_none();
        check_key_requirements(&[("rank", lacks_taxonomy, "`taxonomy`")])
    }

    fn run_step(&self, context: &StepContext) -> Result<()> {
        let (notes, mut candidates) = (context.notes, self.read_taxon_assemblies(context)?);
        let draft_count =
            candidates.extract_if(.., |genome| !genome.is_complete && !self.drafts).count();
        notes.add_count("draft genomes excluded", draft_count);
        if candidates.is_empty() {
            let message =
                format!("none of the {} is complete", format_quantity(draft_count, "genome"));
            let hint = "set `drafts` to include draft genomes, or choose a broader `taxon`";
            return Err(StepError::new(message).with_hint(hint));
        }
        let unranked_count = candidates.iter().filter(|genome| !genome.has_rank(self.rank)).count();
        notes.add_count(
            format!("genomes of no known {}", RANKS[self.rank as usize]),
            unranked_count,
        );
        let max_count = self.max_genomes.unwrap_or(usize::MAX);
        let panel = select_panel(&candidates, self.rank, self.per_rank, max_count);
        let candidate_count = format_quantity(candidates.len(), "genome");
        notes.add_finding(format!("Picked {} of {candidate_count}.", panel.len()));
        context.write_table(PanelTable {}, panel)
    }

    fn build_section(result: &StepResult) -> Result<Section> {
        cokin_report_sections::panel::build_section(result)
    }
}

impl Panel {
    fn read_taxon_assemblies(&self, context: &StepContext) -> Result<Vec<Assembly>> {
        let mut records =
            read_file(self.assemblies.get_file(), context.notes, assemblies::read_assemblies)?;
        let taxon = self.taxon.as_deref().unwrap_or_default().trim();
        let add_lineages = |taxonomy: &Input<Taxonomy>| {
            read_file(taxonomy.get_file(), context.notes, |source| {
                assemblies::add_lineages(source, &mut records, taxon)
            })
        };
        let taxon_name = self.taxonomy.as_ref().map(add_lineages).transpose()?.flatten();
        let is_in_taxon = |assembly: &Assembly| {
            taxon.is_empty()
                || taxon_name
                    .as_deref()
                    .into_iter()
                    .chain([taxon])
                    .any(|name| assembly.is_in_taxon(name))
        };
        if taxon.is_empty() || records.iter().any(is_in_taxon) {
            records.retain(is_in_taxon);
            return Ok(records);
        }
        let names: BTreeSet<_> = records.iter().flat_map(|assembly| &*assembly.lineage).collect();
        let hint = match find_closest_match(taxon, names.into_iter().map(String::as_str)) {
            _ if self.taxonomy.is_none() => "for a taxon above genus rank, set `taxonomy`".into(),
            Some(suggestion) => format!("did you mean `{suggestion}`?"),
            None => "use NCBI's current name, as in Pseudomonadota for Proteobacteria".into(),
        };
        let error = StepError::new(format!("no assembly matches `taxon` = `{taxon}`"));
        Err(error.with_hint(hint).with_key("taxon"))
    }
}
