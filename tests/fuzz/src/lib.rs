//! What the fuzz targets share.

pub mod component;
mod mutator;
