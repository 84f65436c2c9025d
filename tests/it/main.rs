//! Integration tests of the executable, in one binary so that it is linked once.

mod annotations;
mod caching;
mod cafa;
mod categories;
mod cli;
mod coconserve;
mod command;
mod diagnostics;
mod download;
mod ecoli_study;
mod faults;
mod init;
mod interactions;
mod orthology;
mod output_directory;
mod predict;
mod profiles;
mod proteins;
mod report;
mod repository;
mod search;
mod similarity;
mod slurm;
mod subgraphs;
mod sweeps;
mod topology;
