//! Finds the project's Playwright, and keeps the driver script in `script/` running for a run's journeys.

mod browsers;
mod driver;
mod installation;
mod reply;
mod session;

pub use browsers::Browsers;
pub use session::BrowserSession;
