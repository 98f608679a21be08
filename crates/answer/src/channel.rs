//! The way by which a request came, which decides how a step is spelt.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Cli,
    Mcp,
}
