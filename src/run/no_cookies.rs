//! Stands in for `cookies.rs` without the feature `http`, where nothing sets a cookie.

#[derive(Default)]
pub struct Cookies {}

impl Cookies {
    pub fn add_all(&mut self, _: &Self) {}
}
