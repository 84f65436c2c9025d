//! The domain-independent step kinds: `command` runs a shell script, and `download` fetches files.

mod command;
mod download;

pub use command::Command;
pub use download::{Download, UrlTableInput};
