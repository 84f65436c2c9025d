//! Redacts secrets from parameters before they are stored or reported.

use std::borrow::Cow;

use cokin_step_api::Params;
use cokin_text::{REDACTED, is_secret_name, redact_urls};
use serde_json::Value;

/// Returns `params` with URL passwords and the values of sensitive keys, such as `password`,
/// redacted.
pub fn redact_params(mut params: Params) -> Params {
    redact_fields(&mut params);
    params
}

/// Returns `value` with the rules of [`redact_params`] applied recursively.
pub fn redact_json(mut value: Value) -> Value {
    redact_value(&mut value);
    value
}

fn redact_fields(fields: &mut Params) {
    for (name, value) in fields {
        let is_text = value.is_string() || value[0].is_string();
        if is_text && is_secret_name(name) { *value = REDACTED.into() } else { redact_value(value) }
    }
}

fn redact_value(value: &mut Value) {
    match value {
        Value::String(text) if let Cow::Owned(redacted_text) = redact_urls(text) => {
            *value = redacted_text.into();
        }
        Value::Array(items) => items.iter_mut().for_each(redact_value),
        Value::Object(fields) => redact_fields(fields),
        _ => {}
    }
}
