//! Files of any type, which a step forwards without parsing.

use cokin_step_api::{InputShape, InputType, OutputSpec};

pub struct AnyFilesInput;

impl InputType for AnyFilesInput {
    const NAME: &str = OutputSpec::ANY;
    const SHAPE: InputShape = InputShape::NamedFiles;
}
