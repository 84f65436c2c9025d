//! A type-erased step kind, so that the orchestrator can handle all kinds uniformly.

use std::sync::OnceLock;

use cokin_report_model::Section;
use cokin_text::find_closest_match;
use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::key::get_description;
use crate::step::ErasedStep;
use crate::{
    AnyStep, KeySpec, OutputSpec, Params, ResourceClass, Result, Step, StepError, StepResult, Task,
};

/// The metadata and constructors derived from one [`Step`] implementation.
pub struct StepKind {
    /// [`Step::KIND`].
    pub name: &'static str,
    /// [`Step::OUTPUTS`].
    pub outputs: &'static [OutputSpec],
    /// [`Step::EXAMPLE`].
    pub example: &'static str,
    /// [`Step::RESOURCE_CLASS`].
    pub resource_class: ResourceClass,
    /// [`Step::build_section`].
    pub build_section: fn(&StepResult) -> Result<Section>,
    /// Generates the JSON Schema of the step's keys.
    pub generate_schema: fn() -> Value,
    add_defaults: fn(&mut Params),
    deserialize_step: fn(Value) -> Result<Box<dyn AnyStep>>,
    /// The description and keys, computed lazily on first use.
    metadata: OnceLock<(String, Vec<KeySpec>)>,
}

impl StepKind {
    /// Creates the kind that `S` defines.
    pub fn from_step<S: Step>() -> Self {
        Self {
            name: S::KIND,
            outputs: S::OUTPUTS,
            example: S::EXAMPLE,
            resource_class: S::RESOURCE_CLASS,
            build_section: S::build_section,
            generate_schema: || {
                let settings = SchemaSettings::draft07().with(|settings| {
                    settings.inline_subschemas = true;
                    settings.meta_schema = None;
                });
                settings.into_generator().into_root_schema_for::<S>().to_value()
            },
            add_defaults: S::add_defaults,
            deserialize_step: |keys| match serde_path_to_error::deserialize::<_, S>(keys) {
                Ok(step) => Ok(Box::new(ErasedStep(step))),
                Err(error) => {
                    let key = error.path().iter().next().map(ToString::to_string);
                    Err(StepError { key, ..StepError::new(&error) })
                }
            },
            metadata: OnceLock::new(),
        }
    }

    fn get_metadata(&self) -> &(String, Vec<KeySpec>) {
        self.metadata.get_or_init(|| {
            let schema = (self.generate_schema)();
            let is_required = |name: &str| {
                schema["required"]
                    .as_array()
                    .is_some_and(|required_keys| required_keys.iter().any(|key| key == name))
            };
            let keys = schema["properties"].as_object().into_iter().flatten();
            (
                get_description(&schema),
                keys.map(|(name, key)| KeySpec::new(name, key, is_required(name))).collect(),
            )
        })
    }

    /// Returns the step's description. The first paragraph is a one-line summary.
    pub fn get_doc(&self) -> &str {
        &self.get_metadata().0
    }

    /// Returns the keys in field declaration order.
    pub fn get_keys(&self) -> &[KeySpec] {
        &self.get_metadata().1
    }

    /// Returns the key `name`, or an error with a suggestion if it is unknown.
    pub fn get_key(&self, name: &str) -> Result<&KeySpec> {
        self.get_keys().iter().find(|key| key.name == name).ok_or_else(|| {
            let key_names = self.get_keys().iter().map(|key| key.name.as_str());
            let hint = match find_closest_match(name, key_names.clone()) {
                Some(closest_match) => format!("did you mean `{closest_match}`?"),
                None => format!("valid keys are: {}", key_names.collect::<Vec<_>>().join(", ")),
            };
            StepError::new(format!("`{}` has no key `{name}`", self.name))
                .with_hint(hint)
                .with_key(name)
        })
    }

    /// Returns the first output that matches `file_name`.
    pub fn find_output(&self, file_name: &str) -> Option<&'static OutputSpec> {
        self.outputs.iter().find(|output| output.matches_name(file_name))
    }

    /// Returns whether the output file `file_name` is a log.
    pub fn is_log(&self, file_name: &str) -> bool {
        self.find_output(file_name).is_some_and(|output| output.is_log)
    }

    /// Validates `user_params` and returns the non-input keys, with defaults applied.
    pub fn resolve_params(&self, user_params: &Params) -> Result<Params, Vec<StepError>> {
        let mut errors: Vec<_> =
            user_params.keys().filter_map(|name| self.get_key(name).err()).collect();
        let has_unknown_keys = !errors.is_empty();
        let mut params = Params::new();
        for key in self.get_keys() {
            match user_params
                .get(&key.name)
                .or(key.default.as_ref())
                .map(|value| key.coerce_value(value))
            {
                Some(Ok(value))
                    if key
                        .as_input()
                        .is_none_or(|input| input.accepts_names && value.is_string()) =>
                {
                    _ = params.insert(key.name.clone(), value)
                }
                Some(Err(error)) => errors.push(error),
                None if key.is_required && !has_unknown_keys => {
                    let error =
                        StepError::new(format!("`{}` requires the key `{}`", self.name, key.name));
                    errors.push(error.with_hint(format!(
                        "`{}` expects {}. {}",
                        key.name, key.value_type, key.doc
                    )));
                }
                _ => {}
            }
        }
        if !errors.is_empty() {
            return Err(errors);
        }
        (self.add_defaults)(&mut params);
        Ok(params)
    }

    /// Deserializes the step from the params and inputs of `task`.
    pub fn build_step(&self, task: &Task) -> Result<Box<dyn AnyStep>> {
        let mut keys = task.params.clone();
        for key in self.get_keys() {
            match (task.inputs.get(&key.name), key.as_input()) {
                (Some(bound_inputs), _) => {
                    _ = keys.insert(key.name.clone(), serde_json::to_value(bound_inputs)?)
                }
                (None, Some(input))
                    if input.is_labeled || input.shape == crate::InputShape::Results =>
                {
                    keys.insert(key.name.clone(), Value::Array(Vec::new()));
                }
                _ => {}
            }
        }
        (self.deserialize_step)(keys.into())
    }
}
