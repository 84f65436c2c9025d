//! Builds an [`Ontology`] from the terms of a release.

use cokin_collections::JaggedArray;

use crate::{GoId, Namespace, Ontology, Relation, Term, TermIndex, TermResolution};

/// The maximum number of ancestors of one term. Every GO term has fewer than 200.
pub const MAX_ANCESTOR_COUNT: usize = 1000;
/// The maximum length of a `replaced_by` chain, which also terminates circular chains.
const MAX_REPLACEMENT_DEPTH: usize = 16;

/// The reason why a list of terms is not a valid ontology.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OntologyError {
    /// Two terms have the same accession.
    #[error("duplicate term {0}: the id is defined twice")]
    DuplicateTerm(GoId),
    /// A term has no GO namespace, and no `is_a` parent to inherit one from.
    #[error("term {0} has no GO `namespace` and inherits none through `is_a`")]
    MissingNamespace(GoId),
    /// The edges of a cycle, each as a term and its relation to the next term.
    #[error("the ontology has a cycle: {}", format_cycle(.0))]
    Cycle(Vec<(GoId, Relation)>),
    /// A term has more than [`MAX_ANCESTOR_COUNT`] ancestors.
    #[error("the term {0} has more than {MAX_ANCESTOR_COUNT} ancestors")]
    TooManyAncestors(GoId),
}

impl OntologyError {
    /// Returns the accession of the term that caused the error.
    pub fn get_term_id(&self) -> GoId {
        match self {
            Self::DuplicateTerm(id) | Self::MissingNamespace(id) | Self::TooManyAncestors(id) => {
                *id
            }
            Self::Cycle(edges) => edges[0].0,
        }
    }
}

fn format_cycle(edges: &[(GoId, Relation)]) -> String {
    const MAX_DISPLAYED_EDGES: usize = 12;
    let format_edge = |&(id, relation): &(GoId, Relation)| {
        format!("{id} {} ", ["is_a", "part_of", "regulates"][relation as usize])
    };
    let edge_text: String = edges.iter().take(MAX_DISPLAYED_EDGES).map(format_edge).collect();
    format!(
        "{edge_text}{}{}",
        if edges.len() > MAX_DISPLAYED_EDGES { "... " } else { "" },
        edges[0].0
    )
}

impl Ontology {
    /// Links `terms` by `is_a` and the other `relations`. An edge to another namespace, or to an
    /// obsolete or unknown term, is dropped.
    pub fn new(
        mut terms: Vec<Term>,
        relations: &[Relation],
        release: Option<String>,
    ) -> Result<Self, OntologyError> {
        terms.sort_by_key(|term| term.id);
        if let Some(pair) = terms.windows(2).find(|pair| pair[0].id == pair[1].id) {
            return Err(OntologyError::DuplicateTerm(pair[0].id));
        }
        let obsolete_terms: Vec<_> = terms.extract_if(.., |term| term.is_obsolete).collect();
        let mut ontology =
            Self { release, ids: terms.iter().map(|term| term.id).collect(), ..Self::default() };
        ontology.add_former_ids(&terms, &obsolete_terms);
        ontology.namespaces = ontology.resolve_namespaces(&terms)?;
        ontology.add_edges(&terms, relations);
        ontology.sort_topologically()?;
        ontology.add_ancestors()?;
        ontology.is_too_general = terms.iter().map(|term| term.is_too_general).collect();
        ontology.names = terms.into_iter().map(|term| term.name).collect();
        Ok(ontology)
    }

    /// Builds an ontology for examples and tests from `(child, parent)` accession numbers.
    pub fn from_is_a(namespace: Namespace, edges: &[(u32, u32)]) -> Result<Self, OntologyError> {
        let mut numbers: Vec<_> = edges.iter().flat_map(|edge| [edge.0, edge.1]).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let make_term = |number| Term {
            name: format!("term {number}"),
            namespace: Some(namespace),
            parents: (edges.iter().filter(|edge| edge.0 == number))
                .map(|edge| (Relation::IsA, GoId::new(edge.1)))
                .collect(),
            ..Term::new(GoId::new(number))
        };
        Self::new(numbers.into_iter().map(make_term).collect(), Relation::DEFAULT_RELATIONS, None)
    }

    fn add_former_ids(&mut self, current_terms: &[Term], obsolete_terms: &[Term]) {
        let merged_ids = current_terms.iter().zip(self.iter_terms()).flat_map(|(term, index)| {
            term.alt_ids.iter().map(move |&id| (id, TermResolution::Merged(index)))
        });
        self.former_ids = merged_ids.collect();
        self.former_ids.sort_by_key(|entry| entry.0);

        let mut obsolete_ids = Vec::new();
        for term in obsolete_terms {
            let resolution = self
                .find_replacement(term, obsolete_terms)
                .map_or(TermResolution::Obsolete, TermResolution::Replaced);
            obsolete_ids.extend([term.id].iter().chain(&term.alt_ids).map(|&id| (id, resolution)));
        }
        // The sort is stable, so an id that is both merged and obsolete counts as merged.
        self.former_ids.extend(obsolete_ids);
        self.former_ids.sort_by_key(|entry| entry.0);
        self.former_ids.dedup_by_key(|entry| entry.0);
    }

    fn find_replacement<'a>(
        &self,
        mut term: &'a Term,
        obsolete_terms: &'a [Term],
    ) -> Option<TermIndex> {
        for _ in 0..MAX_REPLACEMENT_DEPTH {
            let [replacement_id] = term.replaced_by[..] else {
                return None;
            };
            if let Some(current_term) = self.find_term(replacement_id) {
                return Some(current_term);
            }
            term = &obsolete_terms
                [obsolete_terms.binary_search_by_key(&replacement_id, |term| term.id).ok()?];
        }
        None
    }

    fn resolve_namespaces<'a>(&self, terms: &'a [Term]) -> Result<Vec<Namespace>, OntologyError> {
        let find_is_a_parent = |term: &&'a Term| {
            let mut is_a_edges = term.parents.iter().filter(|edge| edge.0 == Relation::IsA);
            is_a_edges
                .find_map(|edge| self.find_term(edge.1))
                .map(|parent| &terms[parent.to_usize()])
        };
        let resolve_namespace = |term: &'a Term| {
            let mut lineage =
                std::iter::successors(Some(term), find_is_a_parent).take(MAX_ANCESTOR_COUNT);
            lineage.find_map(|term| term.namespace).ok_or(OntologyError::MissingNamespace(term.id))
        };
        terms.iter().map(resolve_namespace).collect()
    }

    fn add_edges(&mut self, terms: &[Term], relations: &[Relation]) {
        let mut edges = Vec::new();
        for (term, index) in terms.iter().zip(self.iter_terms()) {
            edges.extend(term.parents.iter().filter_map(|&(relation, id)| {
                let parent = self.find_term(id)?;
                let is_selected = relation == Relation::IsA || relations.contains(&relation);
                (is_selected && self.get_namespace(parent) == self.get_namespace(index))
                    .then_some((parent, relation))
            }));
            edges.sort_unstable();
            edges.dedup_by_key(|edge| edge.0);
            self.relations.extend(edges.iter().map(|edge| edge.1));
            self.parents.push(edges.drain(..).map(|edge| edge.0));
        }
    }

    /// Sorts the terms topologically, parents first, and computes their depths.
    fn sort_topologically(&mut self) -> Result<(), OntologyError> {
        let child_edges = (self.iter_terms()).flat_map(|child| {
            self.get_parents(child).iter().map(move |parent| (parent.to_usize(), child))
        });
        let children = JaggedArray::from_indexed_items(self.len(), child_edges);
        let mut pending_parent_counts: Vec<_> = self.parents.iter().map(<[_]>::len).collect();
        self.topological_order =
            self.iter_terms().filter(|term| pending_parent_counts[term.to_usize()] == 0).collect();
        (self.ranks, self.depths) = (vec![0; self.len()], vec![0; self.len()]);
        let mut rank = 0;
        while let Some(&term) = self.topological_order.get(rank) {
            let min_depth =
                self.get_parents(term).iter().map(|&parent| self.get_depth(parent) + 1).min();
            (self.ranks[term.to_usize()], self.depths[term.to_usize()]) =
                (rank as u32, min_depth.unwrap_or(0));
            for &child in &children[term.to_usize()] {
                pending_parent_counts[child.to_usize()] -= 1;
                if pending_parent_counts[child.to_usize()] == 0 {
                    self.topological_order.push(child);
                }
            }
            rank += 1;
        }
        match pending_parent_counts.iter().position(|&parent_count| parent_count > 0) {
            Some(unsorted_index) => {
                Err(self
                    .find_ancestor_cycle(TermIndex::new(unsorted_index), &pending_parent_counts))
            }
            None => Ok(()),
        }
    }

    /// Every unsorted term has an unsorted parent, so following those parents reaches a cycle.
    fn find_ancestor_cycle(
        &self,
        mut term: TermIndex,
        pending_parent_counts: &[usize],
    ) -> OntologyError {
        let (mut path, mut path_indices) = (Vec::new(), vec![None; self.len()]);
        while path_indices[term.to_usize()].is_none()
            && let Some((relation, parent)) = self
                .iter_parent_edges(term)
                .find(|edge| pending_parent_counts[edge.1.to_usize()] > 0)
        {
            path_indices[term.to_usize()] = Some(path.len());
            path.push((self.get_id(term), relation));
            term = parent;
        }
        OntologyError::Cycle(path.split_off(path_indices[term.to_usize()].unwrap_or(0)))
    }

    fn add_ancestors(&mut self) -> Result<(), OntologyError> {
        let mut ancestors = Vec::new();
        for &term in &self.topological_order {
            for &parent in self.get_parents(term) {
                ancestors.extend_from_slice(self.get_ancestors(parent));
            }
            if self.get_parents(term).len() > 1 {
                ancestors.sort_unstable();
                ancestors.dedup();
            }
            if ancestors.len() > MAX_ANCESTOR_COUNT {
                return Err(OntologyError::TooManyAncestors(self.get_id(term)));
            }
            ancestors.insert(ancestors.partition_point(|&ancestor| ancestor < term), term);
            self.ancestors.push(ancestors.drain(..));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn make_term(number: u32, parents: &[(Relation, u32)]) -> Term {
        Term {
            namespace: Some(Namespace::Bp),
            parents: parents.iter().map(|&(relation, id)| (relation, GoId::new(id))).collect(),
            ..Term::new(GoId::new(number))
        }
    }

    #[test]
    fn depth_is_shortest_path_to_root() {
        let ontology =
            Ontology::from_is_a(Namespace::Bp, &[(2, 1), (3, 2), (4, 3), (4, 1)]).unwrap();
        assert_eq!(
            ontology.iter_terms().map(|term| ontology.get_depth(term)).collect::<Vec<_>>(),
            [0, 1, 2, 1]
        );
        assert_eq!(ontology.get_ancestors(TermIndex(3)), [0, 1, 2, 3].map(TermIndex));
        assert_eq!(ontology.select_most_specific(&[0, 1, 2].map(TermIndex)), [TermIndex(2)]);
    }

    #[test]
    fn cycle_error_omits_descendants() {
        let error = Ontology::from_is_a(Namespace::Bp, &[(1, 2), (2, 3), (3, 2)]).unwrap_err();
        let message = "the ontology has a cycle: GO:0000002 is_a GO:0000003 is_a GO:0000002";
        assert_eq!(error.to_string(), message);
    }

    #[test]
    fn ignores_cycle_in_unselected_relation() {
        let terms =
            vec![make_term(1, &[(Relation::Regulates, 2)]), make_term(2, &[(Relation::IsA, 1)])];
        assert!(Ontology::new(terms.clone(), Relation::DEFAULT_RELATIONS, None).is_ok());
        assert!(Ontology::new(terms, &[Relation::Regulates], None).is_err());
    }

    #[test]
    fn ignores_cross_namespace_edge() {
        let function_term =
            Term { namespace: Some(Namespace::Mf), ..make_term(2, &[(Relation::PartOf, 1)]) };
        let ontology = Ontology::new(
            vec![make_term(1, &[]), function_term],
            Relation::DEFAULT_RELATIONS,
            None,
        )
        .unwrap();
        assert_eq!(ontology.get_ancestors(TermIndex(1)), [TermIndex(1)]);
    }

    #[test]
    fn resolves_obsolete_term_to_unique_replacement() {
        let make_obsolete_term = |number, replacement_numbers: &[u32]| Term {
            is_obsolete: true,
            replaced_by: replacement_numbers.iter().map(|&id| GoId::new(id)).collect(),
            ..make_term(number, &[])
        };
        let current_term = Term { alt_ids: vec![GoId::new(2)], ..make_term(1, &[]) };
        let terms = vec![
            current_term,
            make_obsolete_term(3, &[2]),
            make_obsolete_term(4, &[3]),
            make_obsolete_term(5, &[1, 2]),
            make_obsolete_term(6, &[6]),
        ];
        let ontology = Ontology::new(terms, Relation::DEFAULT_RELATIONS, None).unwrap();
        use TermResolution::*;
        let root = TermIndex(0);
        assert_eq!(
            [1, 2, 3, 4, 5, 6, 7].map(|number| ontology.resolve_id(GoId::new(number))),
            [
                Current(root),
                Merged(root),
                Replaced(root),
                Replaced(root),
                Obsolete,
                Obsolete,
                Unknown
            ]
        );
    }

    #[test]
    fn rejects_ancestor_count_above_limit() {
        let chain: Vec<_> = (1..1100).map(|number| (number + 1, number)).collect();
        let error = Ontology::from_is_a(Namespace::Bp, &chain).unwrap_err();
        assert_eq!(error, OntologyError::TooManyAncestors(GoId::new(1002)));
    }
}
