//! The named values of an address or of a posted form.

use std::collections::BTreeMap;

#[derive(Debug, Default)]
pub struct Fields(BTreeMap<String, String>);

impl Fields {
    /// Blank values are left out, since a form sends its empty fields too.
    pub fn parse(encoded: &[u8]) -> Self {
        let pairs = form_urlencoded::parse(encoded).into_owned();
        Self(pairs.filter(|(_, value)| !value.trim().is_empty()).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// A hash that is equal for the same values, in whatever order and encoding they came.
    pub fn fingerprint(&self) -> u128 {
        let encoded = form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.0).finish();
        twox_hash::XxHash3_128::oneshot(encoded.as_bytes())
    }
}
