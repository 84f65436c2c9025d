//! Converts the features of a contig to the syntax of the output format.
//!
//! A feature that is already in the output syntax is unchanged. A converted feature retains all its
//! qualifiers, with the keys mapped to NCBI's keys for the output format.

use std::borrow::Cow;

use cokin_genome::{
    Contig, Feature, FeatureSyntax, Gene, Genome, Location, Locus, Qualifier, Strand,
};
use rustc_hash::FxHashMap;

use super::insdc_location::format_location;
use super::predictions::{PredictedTerm, add_predictions, remove_predictions};
use super::qualifiers::{find_text, parse_phase, unwrap_text};

/// Maps GenBank feature keys to Sequence Ontology types where the names differ.
const FEATURE_KINDS: &[(&str, &str)] = &[
    ("source", "region"),
    ("misc_feature", "sequence_feature"),
    ("misc_RNA", "transcript"),
    ("precursor_RNA", "primary_transcript"),
    ("mobile_element", "mobile_genetic_element"),
    ("rep_origin", "origin_of_replication"),
    ("regulatory", "regulatory_region"),
    ("assembly_gap", "gap"),
    ("sig_peptide", "signal_peptide"),
    ("mat_peptide", "mature_protein_region"),
    ("protein_bind", "protein_binding_site"),
    ("misc_binding", "binding_site"),
    ("variation", "sequence_alteration"),
    ("5'UTR", "five_prime_UTR"),
    ("3'UTR", "three_prime_UTR"),
];

/// The Sequence Ontology types that are also GenBank feature keys.
const SHARED_KINDS: &[&str] = &[
    "gene",
    "CDS",
    "mRNA",
    "tRNA",
    "rRNA",
    "ncRNA",
    "tmRNA",
    "exon",
    "intron",
    "repeat_region",
    "operon",
    "oriT",
];

/// Maps GenBank qualifier keys to GFF3 attribute keys where they differ by more than the case of
/// the first letter.
const QUALIFIER_KEYS: &[(&str, &str)] = &[
    ("db_xref", "Dbxref"),
    ("note", "Note"),
    ("alias", "Alias"),
    ("EC_number", "ec_number"),
    ("GO_function", "go_function"),
    ("GO_process", "go_process"),
    ("GO_component", "go_component"),
];

/// A gene, one of its loci, and the predicted GO terms to add.
#[derive(Clone, Copy)]
pub struct PlacedGene<'a> {
    gene: &'a Gene,
    locus: &'a Locus,
    predictions: &'a [PredictedTerm<'a>],
}

/// A contig with its genes.
pub struct ContigView<'a> {
    pub contig: &'a Contig,
    genes: Vec<PlacedGene<'a>>,
    /// Whether predictions from a previous run are replaced.
    has_predictions: bool,
}

/// Returns the non-empty contigs of `genome`. `predictions` is indexed by gene.
pub fn list_contigs<'a>(
    genome: &'a Genome,
    predictions: &'a [Vec<PredictedTerm>],
) -> Vec<ContigView<'a>> {
    let has_predictions = !predictions.is_empty();
    let mut views: Vec<_> = (genome.contigs.iter())
        .map(|contig| ContigView { contig, genes: Vec::new(), has_predictions })
        .collect();
    for (index, locus) in genome.list_loci_in_order() {
        let predictions = predictions.get(index.to_usize()).map_or(&[][..], Vec::as_slice);
        views[locus.contig.to_usize()].genes.push(PlacedGene {
            gene: genome.get_gene(index),
            locus,
            predictions,
        });
    }
    views.retain(|ContigView { contig, genes, .. }| {
        !genes.is_empty() || !contig.features.is_empty() || contig.length.is_some()
    });
    views
}

impl ContigView<'_> {
    /// Returns the contig length, falling back to the end coordinate of the last feature.
    pub fn get_length(&self) -> u32 {
        let locations = (self.contig.features.iter().map(|feature| &feature.location))
            .chain(self.genes.iter().map(|placed| &placed.locus.location));
        let ends = locations.flat_map(|location| &location.segments).map(|segment| segment.end);
        self.contig.length.or_else(|| ends.max()).unwrap_or(0)
    }

    /// Returns the features in GenBank's syntax.
    pub fn list_genbank_features(&self) -> Vec<Feature> {
        let mut features = Vec::new();
        self.visit_features(|feature, index, genes| match feature.syntax {
            FeatureSyntax::GenBank { .. } => features.push(add_terms(feature, genes)),
            FeatureSyntax::Gff3 { .. } if genes.is_empty() => {
                features.push(self.convert_row(feature))
            }
            // The CDS rows of one protein are merged into one feature at the position of the first
            // row.
            FeatureSyntax::Gff3 { .. } => {
                for placed in genes.iter().filter(|placed| placed.locus.feature_indices[0] == index)
                {
                    let mut cds = self.convert_row(feature.clone());
                    cds.location = placed.locus.location.clone();
                    describe_gene(&mut cds, placed);
                    features.push(add_terms(cds, &[*placed]));
                }
            }
        });
        features
    }

    /// Returns the features as GFF3 rows. `id_counts` is used to generate ids that are unique
    /// within the file.
    pub fn list_gff3_rows(&self, id_counts: &mut FxHashMap<String, usize>) -> Vec<Feature> {
        let (mut rows, mut gene_ids) = (Vec::new(), FxHashMap::default());
        self.visit_features(|feature, _, genes| match feature.syntax {
            FeatureSyntax::Gff3 { .. } => rows.push(add_terms(feature, genes)),
            FeatureSyntax::GenBank { .. } => {
                let links = link_feature(&feature, id_counts, &mut gene_ids);
                rows.extend(self.split_feature(feature, links).map(|row| add_terms(row, genes)));
            }
        });
        rows
    }

    /// Calls `visit_feature` with a copy of each feature, its index and the genes that it encodes.
    /// A CDS feature is generated for each gene parsed from a FASTA header.
    fn visit_features(&self, mut visit_feature: impl FnMut(Feature, usize, &[PlacedGene])) {
        let mut genes_by_feature = vec![Vec::new(); self.contig.features.len()];
        for &placed in &self.genes {
            placed
                .locus
                .feature_indices
                .iter()
                .for_each(|&index| genes_by_feature[index].push(placed));
        }
        for (index, (feature, genes)) in
            self.contig.features.iter().zip(&genes_by_feature).enumerate()
        {
            let mut feature = feature.clone();
            if self.has_predictions {
                remove_predictions(&mut feature);
            }
            visit_feature(feature, index, genes);
        }
        for placed in self.genes.iter().filter(|placed| placed.locus.feature_indices.is_empty()) {
            let mut cds = Feature {
                kind: "CDS".into(),
                location: placed.locus.location.clone(),
                qualifiers: placed
                    .gene
                    .aliases
                    .iter()
                    .map(|alias| build_qualifier("alias", alias))
                    .collect(),
                syntax: FeatureSyntax::GenBank { location_text: None },
            };
            describe_gene(&mut cds, placed);
            visit_feature(cds, usize::MAX, &[*placed]);
        }
    }

    /// Converts a GFF3 row to a GenBank feature.
    fn convert_row(&self, mut row: Feature) -> Feature {
        let product = find_text(&row, "product");
        let (mut qualifiers, mut location) = (Vec::new(), std::mem::take(&mut row.location));
        location.set_partial_ends(["start_range", "end_range"].map(|key| row.has_qualifier(key)));
        if let Some(length) = self.contig.length.filter(|_| self.contig.is_circular) {
            location.wrap_origin(length);
        }
        let mapped_kind =
            FEATURE_KINDS.iter().find(|entry| entry.1 == row.kind).map(|entry| entry.0);
        let covers_contig = location.get_span() == (0..self.get_length().into());
        let kind = match mapped_kind
            .or(SHARED_KINDS.iter().copied().find(|kind| kind.eq_ignore_ascii_case(&row.kind)))
        {
            Some(kind) if kind != "source" || covers_contig => kind,
            _ if row.kind == "pseudogene" => {
                qualifiers
                    .extend((!row.has_qualifier("pseudo")).then_some(("pseudo".into(), None)));
                "gene"
            }
            _ => {
                qualifiers.push(build_qualifier("standard_name", &row.kind));
                "misc_feature"
            }
        };
        qualifiers.extend(product.map(|product| build_qualifier("product", &product)));
        for (key, value) in row.qualifiers.into_iter().filter(|(key, _)| key != "product") {
            let mapped_key = QUALIFIER_KEYS.iter().find(|entry| entry.1.eq_ignore_ascii_case(&key));
            qualifiers.push(match &*key {
                "Ontology_term" => ("db_xref".into(), value),
                "pseudo"
                    if !value.as_ref().is_some_and(|flag| flag.eq_ignore_ascii_case("false")) =>
                {
                    (key, None)
                }
                _ => (mapped_key.map_or(key, |entry| entry.0.into()), value),
            });
        }
        Feature {
            kind: kind.into(),
            location,
            qualifiers,
            syntax: FeatureSyntax::GenBank { location_text: None },
        }
    }

    /// Converts a GenBank feature to one GFF3 row per segment. Each row contains `links` and all
    /// qualifiers.
    fn split_feature(
        &self,
        feature: Feature,
        links: Vec<Qualifier>,
    ) -> impl Iterator<Item = Feature> {
        let (location, mut attributes) = (&feature.location, links);
        let span = location.get_span();
        let [is_lower_partial, is_upper_partial] = location.get_partial_ends();
        let is_new = |key| !feature.has_qualifier(key);
        if is_lower_partial && is_new("start_range") {
            attributes.extend(
                [".".to_owned(), (span.start + 1).to_string()]
                    .map(|value| build_qualifier("start_range", &value)),
            );
        }
        if is_upper_partial && is_new("end_range") {
            attributes.extend(
                [span.end.to_string(), ".".to_owned()]
                    .map(|value| build_qualifier("end_range", &value)),
            );
        }
        if let FeatureSyntax::GenBank { location_text: Some(text) } = &feature.syntax
            && *text != format_location(location)
        {
            attributes.push(build_qualifier("genbank_location", text));
        }
        let is_identifier = |key: &str| ["ID", "Parent", "Is_circular"].contains(&key);
        let qualifiers = feature.qualifiers.iter().filter(|(key, _)| !is_identifier(key));
        attributes.extend(qualifiers.map(|(key, value)| {
            let value = value.as_deref().map_or("true".into(), unwrap_text);
            (convert_key(key), Some(value.into_owned()))
        }));

        let mut segments = if self.contig.is_circular {
            location.unwrap_origin()
        } else {
            location.segments.clone()
        };
        if segments.is_empty() {
            segments.push(cokin_genome::Segment::new(0, 1, Strand::Forward));
        }
        let kind = FEATURE_KINDS
            .iter()
            .find(|entry| entry.0 == feature.kind)
            .map_or(feature.kind.clone(), |entry| entry.1.into());
        let mut phase = feature.is_cds().then(|| parse_phase(&feature));
        // The reader sorts rows by coordinate unless they have part numbers.
        let is_sorted = segments.is_sorted_by(|left, right| {
            (left.start < right.start) == (left.strand == Strand::Forward)
        });
        segments.into_iter().enumerate().map(move |(index, segment)| {
            let strand = if segment.strand == Strand::Forward { '+' } else { '-' };
            let syntax =
                FeatureSyntax::Gff3 { program: ".".into(), score: ".".into(), strand, phase };
            phase = phase.map(|phase| (phase + 3 - ((segment.end - segment.start) % 3) as u8) % 3);
            let mut qualifiers = attributes.clone();
            qualifiers
                .extend((!is_sorted).then(|| build_qualifier("part", &(index + 1).to_string())));
            Feature {
                kind: kind.clone(),
                location: Location::new(vec![segment]),
                qualifiers,
                syntax,
            }
        })
    }
}

fn build_qualifier(key: &'static str, value: &str) -> Qualifier {
    (key.into(), Some(value.to_owned()))
}

/// Returns the GFF3 attribute key for the GenBank qualifier `key`. GFF3 reserves keys that start
/// with an uppercase letter.
fn convert_key(key: &str) -> Cow<'static, str> {
    match QUALIFIER_KEYS.iter().find(|entry| entry.0 == key) {
        Some(entry) => entry.1.into(),
        None if key.starts_with(char::is_uppercase) && key != "Name" => key.to_lowercase().into(),
        None => key.to_owned().into(),
    }
}

fn add_terms(mut feature: Feature, genes: &[PlacedGene]) -> Feature {
    genes.iter().for_each(|placed| add_predictions(&mut feature, placed.gene, placed.predictions));
    feature
}

/// Adds the identifier and translation qualifiers of `gene` to `cds`, unless they are already
/// present.
fn describe_gene(cds: &mut Feature, PlacedGene { gene, locus, .. }: &PlacedGene) {
    let has_id =
        ["locus_tag", "protein_id"].iter().any(|key| cds.find_value(key) == Some(&gene.id));
    let id_key = if has_id || cds.has_qualifier("locus_tag") { "protein_id" } else { "locus_tag" };
    let genetic_code = locus.frame.genetic_code.map(|code| code.get_number().to_string());
    for (key, value) in [
        (id_key, if has_id { "" } else { &gene.id }),
        ("gene", &gene.name),
        ("product", &gene.product),
        ("codon_start", &(locus.frame.phase + 1).to_string()),
        ("transl_table", &genetic_code.unwrap_or_default()),
        ("translation", &gene.sequence),
    ] {
        if !value.is_empty() && !cds.has_qualifier(key) {
            cds.qualifiers.push(build_qualifier(key, value));
        }
    }
}

/// Returns the `ID` and `Parent` attributes for a GenBank feature. The parent is the preceding gene
/// with the same locus tag.
fn link_feature(
    feature: &Feature,
    id_counts: &mut FxHashMap<String, usize>,
    gene_ids: &mut FxHashMap<String, (String, std::ops::Range<u64>)>,
) -> Vec<Qualifier> {
    let (locus_tag, span) = (feature.find_value("locus_tag"), feature.location.get_span());
    let label = locus_tag
        .or_else(|| feature.find_value("protein_id"))
        .or_else(|| feature.find_value("gene"));
    // The reader uses `ID` as the gene id of a CDS that has no label.
    let mut id = match (locus_tag, feature.find_value("ID")) {
        (_, Some(id)) => id.to_owned(),
        (None, None) if feature.is_cds() && !feature.has_qualifier("protein_id") => {
            label.unwrap_or("cds").to_owned()
        }
        _ => format!("{}-{}", feature.kind.to_lowercase(), label.unwrap_or("feature")),
    };
    while let count @ 2.. =
        *id_counts.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1)
    {
        id = format!("{id}-{count}");
    }
    let mut links = vec![build_qualifier("ID", &id)];
    match locus_tag {
        // A gene that spans multiple rows cannot be a `Parent`.
        Some(tag) if feature.kind == "gene" && feature.location.segments.len() == 1 => {
            _ = gene_ids.insert(tag.to_owned(), (id, span))
        }
        Some(tag) if feature.kind != "gene" => {
            let parent = gene_ids.get(tag).filter(|(_, gene_span)| {
                gene_span.start <= span.start && span.end <= gene_span.end
            });
            links.extend(parent.map(|(parent_id, _)| build_qualifier("Parent", parent_id)));
        }
        _ => {}
    }
    links
}
