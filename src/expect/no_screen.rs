//! Takes the place of `screen.rs` in a build without the feature `tty`, where no screen can be made.

use crate::model::TerminalSize;

pub struct Screen(std::convert::Infallible);

impl Screen {
    pub fn new(_: TerminalSize) -> Option<Self> {
        None
    }

    pub fn feed(&mut self, _: &[u8]) -> (String, String) {
        match self.0 {}
    }

    pub fn is_alternate(&self) -> bool {
        match self.0 {}
    }

    pub fn visible(&self) -> String {
        match self.0 {}
    }

    pub fn take(&mut self) -> String {
        match self.0 {}
    }
}
