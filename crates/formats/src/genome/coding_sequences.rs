//! Converts each GenBank or GFF3 CDS to a gene.

use cokin_genome::{
    Contig, ContigIndex, Feature, FeatureSyntax, Gene, Genome, Location, Locus, ReadingFrame,
    Strand,
};
use cokin_ontology::Evidence;
use cokin_table::{Result, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use super::insdc_location::parse_location;
use super::predictions::iter_predicted_terms;
use super::qualifiers::{
    add_list_fields, find_text, parse_genetic_code, parse_phase, parse_recoded_codons,
};
use crate::fasta;

/// The maximum number of ancestor features that a CDS inherits from: its transcript and its gene,
/// plus a safety margin.
const MAX_ANCESTOR_COUNT: usize = 3;

/// The CDS features that encode one protein, and their ancestor features.
struct CodingSequence<'a> {
    contig: &'a Contig,
    /// The indices of the CDS features. GFF3 has one feature per segment.
    feature_indices: Vec<usize>,
    /// The parent transcript and gene features, if present.
    ancestors: Vec<&'a Feature>,
}

/// Extracts genes with unique ids from the features of `genome`, and counts the pseudogenes.
pub fn extract_genes(genome: &Genome, source: &Source) -> Result<Vec<Gene>> {
    let is_bakta = genome.gff3_comments.iter().take(10).any(|comment| comment.contains("Bakta"));
    let (mut genes, mut candidate_ids) = (Vec::new(), Vec::new());
    for (contig_index, contig) in genome.contigs.iter().enumerate() {
        for (cds_index, cds) in list_coding_sequences(contig).into_iter().enumerate() {
            if cds.is_pseudogene(is_bakta) {
                source.add_count("pseudogenes, skipped", 1);
                continue;
            }
            let mut ids = cds.list_candidate_ids();
            if ids.iter().all(String::is_empty) {
                ids[2] = format!("{}_{}", contig.name, cds_index + 1);
            }
            let gene =
                cds.build_gene(ContigIndex::new(contig_index), source).map_err(|message| {
                    let id = ids.iter().find(|id| !id.is_empty()).unwrap_or(&ids[2]);
                    source
                        .build_error(format!("the CDS `{id}` {message}"))
                        .with_hint("correct or remove that qualifier")
                })?;
            genes.push(gene);
            candidate_ids.push(ids);
        }
    }
    assign_ids(&mut genes, &candidate_ids, source);
    Ok(genes)
}

/// Groups the CDS features of `contig` by protein.
fn list_coding_sequences(contig: &Contig) -> Vec<CodingSequence<'_>> {
    let (mut features_by_id, mut genes_by_tag) = (FxHashMap::default(), FxHashMap::default());
    for feature in contig.features.iter().filter(|feature| !feature.is_cds()) {
        features_by_id.extend(feature.find_value("ID").map(|id| (id, feature)));
        if feature.kind == "gene" {
            genes_by_tag.extend(feature.find_value("locus_tag").map(|tag| (tag, feature)));
        }
    }
    let find_parent =
        |feature: &&Feature| features_by_id.get(feature.find_value("Parent")?).copied();
    let (mut sequences, mut sequence_indices) =
        (Vec::<CodingSequence>::new(), FxHashMap::default());
    for (index, feature) in
        contig.features.iter().enumerate().filter(|(_, feature)| feature.is_cds())
    {
        let locus_tag = feature.find_value("locus_tag");
        // One row may be a segment of several isoforms.
        let mut parents: Vec<_> = (feature.iter_values("Parent"))
            .filter_map(|id| features_by_id.get(id.trim()).map(|&parent| Some(parent)))
            .collect();
        if parents.is_empty() {
            parents.push(locus_tag.and_then(|tag| genes_by_tag.get(tag).copied()));
        }
        for parent in parents {
            let mut sequence_index = sequences.len();
            if let FeatureSyntax::Gff3 { .. } = feature.syntax
                && let Some(id) = find_protein_key(feature, parent)
            {
                let key = (
                    id,
                    locus_tag,
                    feature.find_value("protein_id"),
                    feature.find_value("product"),
                );
                sequence_index = *sequence_indices.entry(key).or_insert(sequence_index);
            }
            if sequence_index == sequences.len() {
                let ancestors = std::iter::successors(parent, find_parent).take(MAX_ANCESTOR_COUNT);
                sequences.push(CodingSequence {
                    contig,
                    feature_indices: vec![],
                    ancestors: ancestors.collect(),
                });
            }
            sequences[sequence_index].feature_indices.push(index);
        }
    }
    sequences
}

/// Returns the grouping key for the CDS rows of one protein: the transcript id, falling back to the
/// id of `row`.
fn find_protein_key<'a>(row: &'a Feature, parent: Option<&'a Feature>) -> Option<&'a str> {
    let is_transcript =
        |parent: &&Feature| parent.kind.ends_with("RNA") || parent.kind.ends_with("transcript");
    let transcript_id =
        parent.filter(is_transcript).and_then(|transcript| transcript.find_value("ID"));
    transcript_id.or_else(|| row.find_value("ID")).or_else(|| row.find_value("Parent"))
}

impl<'a> CodingSequence<'a> {
    fn iter_rows(&self) -> impl Iterator<Item = &'a Feature> + Clone {
        self.feature_indices.iter().map(|&index| &self.contig.features[index])
    }

    fn get_first_row(&self) -> &'a Feature {
        &self.contig.features[self.feature_indices[0]]
    }

    /// Iterates over the CDS rows, followed by the transcript and gene features.
    fn iter_features(&self) -> impl Iterator<Item = &'a Feature> + Clone {
        self.iter_rows().chain(self.ancestors.iter().copied())
    }

    fn get_program(&self) -> &'a str {
        match &self.get_first_row().syntax {
            FeatureSyntax::Gff3 { program, .. } => program,
            FeatureSyntax::GenBank { .. } => "",
        }
    }

    fn has_pseudo_flag(&self) -> bool {
        self.iter_features().any(|feature| {
            feature.has_qualifier("pseudo")
                && !feature
                    .find_value("pseudo")
                    .is_some_and(|flag| flag.eq_ignore_ascii_case("false"))
        })
    }

    /// Bakta sets `pseudo` on a gene truncated at a contig boundary, and `pseudogene` on a
    /// pseudogene. NCBI sets `pseudo` on a pseudogene and omits its translation.
    fn is_pseudogene(&self, is_bakta: bool) -> bool {
        let is_marked = |feature: &Feature| {
            feature.has_qualifier("pseudogene") || feature.kind.starts_with("pseudogen")
        };
        let is_truncated = || {
            self.get_first_row().has_qualifier("translation")
                || is_bakta
                || self.get_program().contains("rodigal")
        };
        self.iter_features().any(is_marked) || self.has_pseudo_flag() && !is_truncated()
    }

    /// Returns the locus tag, the accession and the feature id, in order of preference.
    fn list_candidate_ids(&self) -> [String; 3] {
        let row = self.get_first_row();
        let feature_id = match find_protein_key(row, self.ancestors.first().copied()) {
            // Prodigal's `ID=2_7` is `contig_7` in its FASTA file.
            Some(id)
                if self.get_program().starts_with("Prodigal_v")
                    || self.get_program().starts_with("pyrodigal_v") =>
            {
                format!("{}_{}", self.contig.name, id.rsplit('_').next().unwrap_or(id))
            }
            Some(id) => id.to_owned(),
            None if row.has_qualifier("locus_tag") || row.has_qualifier("protein_id") => {
                String::new()
            }
            None => row.find_value("gene").unwrap_or_default().to_owned(),
        };
        let locus_tag = self.iter_features().find_map(|feature| feature.find_value("locus_tag"));
        [
            locus_tag.unwrap_or_default(),
            row.find_value("protein_id").unwrap_or_default(),
            &feature_id,
        ]
        .map(|id| id.replace('\n', "").replace(char::is_whitespace, "_"))
    }

    /// Builds the `Gene` without assigning its ids.
    fn build_gene(&self, contig_index: ContigIndex, source: &Source) -> Result<Gene, String> {
        let find_name = |feature: &Feature| {
            let other_key = if feature.kind == "gene" { "Name" } else { "em_Preferred_name" };
            find_text(feature, "gene").or_else(|| find_text(feature, other_key))
        };
        let find_product =
            |feature| find_text(feature, "product").or_else(|| find_text(feature, "description"));
        let mut gene = Gene::new(
            "",
            &self.iter_features().find_map(find_name).unwrap_or_default(),
            &self.iter_features().find_map(find_product).unwrap_or_default(),
        );
        self.ancestors.iter().for_each(|ancestor| add_list_fields(&mut gene, ancestor));
        // Clears the inherited aliases, because the gene feature lists the accessions of all its
        // isoforms.
        gene.aliases.clear();
        self.iter_rows().for_each(|row| add_list_fields(&mut gene, row));
        for term in self.iter_features().flat_map(iter_predicted_terms) {
            let codes = [Evidence::NONE, Evidence::IEA];
            let removed_count = codes.map(|code| gene.terms.remove(&(term, code))).contains(&true);
            source.add_count(
                "GO terms that cokin predicted, not read as annotations",
                removed_count.into(),
            );
        }

        let row = self.get_first_row();
        if let Some(translation) = row.find_value("translation") {
            gene.sequence = fasta::normalize_protein(translation)
                .ok_or("has a `translation` with a character that is not an amino acid code")?;
        }
        // Translating only the segments on this contig would produce an incorrect protein sequence.
        let has_remote_parts = matches!(&row.syntax, FeatureSyntax::GenBank { location_text: Some(text) }
            if parse_location(text).is_none_or(|parsed| parsed.has_remote_parts));
        let (location, phase) = self.build_location();
        if !location.segments.is_empty() && !(has_remote_parts && gene.sequence.is_empty()) {
            let genetic_code = parse_genetic_code(row)
                .map_err(|text| format!("has the unknown `transl_table` {text}"))?;
            let frame =
                ReadingFrame { phase, genetic_code, recoded_codons: parse_recoded_codons(row) };
            let feature_indices = self.feature_indices.clone();
            gene.loci.push(Locus { contig: contig_index, location, frame, feature_indices });
        }
        Ok(gene)
    }

    /// Returns the location, and the phase at its 5' end.
    fn build_location(&self) -> (Location, u8) {
        let first_row = self.get_first_row();
        if let FeatureSyntax::GenBank { .. } = first_row.syntax {
            return (first_row.location.clone(), parse_phase(first_row));
        }
        let rows = self.sort_rows();
        let mut location = Location::new(rows.iter().map(|row| row.location.segments[0]).collect());
        let has_attribute = |key| rows.iter().any(|row| row.has_qualifier(key));
        let span = location.get_span();
        location.set_partial_ends(match first_row.find_value("partial").map(str::as_bytes) {
            Some(&[lower @ (b'0' | b'1'), upper @ (b'0' | b'1')]) => [lower == b'1', upper == b'1'],
            // Bakta does not specify the truncated end, so it is inferred to be the end at the
            // contig boundary.
            _ if self.has_pseudo_flag() && !has_attribute("partial") => {
                let is_at_end = |length| span.end + 3 > u64::from(length);
                [span.start < 3, self.contig.length.map_or(span.start >= 3, is_at_end)]
            }
            _ => ["start_range", "end_range"].map(has_attribute),
        });
        let FeatureSyntax::Gff3 { phase, .. } = rows[0].syntax else { return (location, 0) };
        (location, phase.unwrap_or(0))
    }

    /// Returns the CDS rows in 5' to 3' order.
    fn sort_rows(&self) -> Vec<&'a Feature> {
        let mut rows: Vec<_> = self.iter_rows().collect();
        let get_segment = |row: &Feature| row.location.segments[0];
        let strand = get_segment(rows[0]).strand;
        // The rows of a trans-spliced gene are listed in transcript order.
        if rows.iter().any(|row| get_segment(row).strand != strand || row.has_qualifier("part")) {
            return rows;
        }
        rows.sort_by_key(|row| get_segment(row).start);
        rows.dedup_by_key(|row| get_segment(row));
        let (first, last) = (get_segment(rows[0]), get_segment(rows[rows.len() - 1]));
        if self.contig.is_circular && first.start == 0 && Some(last.end) == self.contig.length {
            let get_gap = |&index: &usize| {
                get_segment(rows[index]).start.saturating_sub(get_segment(rows[index - 1]).end)
            };
            let start_index = (1..rows.len()).max_by_key(get_gap).unwrap_or(0);
            rows.rotate_left(start_index);
        }
        if strand == Strand::Reverse {
            rows.reverse();
        }
        rows
    }
}

/// Assigns each gene the first unique id in its `candidate_ids`, and stores the remaining
/// candidates as aliases. Genes without a unique candidate get a numeric suffix.
fn assign_ids(genes: &mut [Gene], candidate_ids: &[[String; 3]], source: &Source) {
    let mut owner_counts = FxHashMap::<&str, usize>::default();
    for ids in candidate_ids {
        let distinct_ids = (0..3).filter(|&index| !ids[..index].contains(&ids[index]));
        distinct_ids.for_each(|index| *owner_counts.entry(&ids[index]).or_default() += 1);
    }
    let (mut copy_counts, mut numbered_ids) =
        (FxHashMap::<&str, usize>::default(), FxHashSet::default());
    for (gene, ids @ [locus_tag, accession, feature_id]) in genes.iter_mut().zip(candidate_ids) {
        let present_ids = || ids.iter().filter(|id| !id.is_empty());
        let is_unique = |id: &str| owner_counts[id] == 1;
        if let Some(id) = present_ids().find(|id| is_unique(id)) {
            gene.id.clone_from(id);
        } else if let Some(shared_id) = present_ids().next() {
            let copy_count = copy_counts.entry(shared_id).or_default();
            while gene.id.is_empty() {
                *copy_count += 1;
                let id = if *copy_count == 1 {
                    shared_id.clone()
                } else {
                    format!("{shared_id}_{copy_count}")
                };
                if (*copy_count == 1 || !owner_counts.contains_key(id.as_str()))
                    && numbered_ids.insert(id.clone())
                {
                    gene.id = id;
                }
            }
            if numbered_ids.len() == 1 {
                source.add_warning(format!(
                    "different genes have the same id, such as `{shared_id}`; the later ones are numbered, as in `{shared_id}_2`"
                ));
            }
        }
        // A locus tag shared by isoforms is ambiguous. Identical genes share an accession, which
        // maps them to the same FASTA record.
        if !locus_tag.is_empty() && !is_unique(locus_tag) && *locus_tag != gene.id {
            gene.synonyms.insert(locus_tag.clone());
            gene.shared_locus_tag.clone_from(locus_tag);
        } else {
            gene.add_alias(locus_tag);
        }
        gene.add_alias(accession);
        // NCBI and Ensembl feature ids are internal to the file.
        let is_internal = ["cds-", "rna-", "gene-", "CDS:", "transcript:"]
            .iter()
            .any(|prefix| feature_id.starts_with(prefix));
        let is_redundant = is_internal && !accession.is_empty()
            || feature_id.strip_prefix("cds-") == Some(locus_tag.as_str());
        if !feature_id.is_empty() && is_unique(feature_id) && !is_redundant {
            gene.add_alias(feature_id);
        }
        // An unnamed gene has its locus tag as its name.
        if gene.name == *locus_tag {
            gene.name.clear();
        }
    }
}
