//! Stands in for `playwright/` without the feature `http`, where no browser is started.

use super::options::Options;
use crate::model::Test;
use std::sync::Arc;

pub struct Browsers;

impl Browsers {
    pub fn new(_: &Options) -> Self {
        Self
    }

    pub fn close(&self) {}
}

pub struct BrowserSession;

impl BrowserSession {
    pub fn new(_: &Arc<Browsers>, _: &Test) -> Self {
        Self
    }

    pub fn add_storage_of(&mut self, _: &Self) {}

    pub fn close(&self) {}
}
