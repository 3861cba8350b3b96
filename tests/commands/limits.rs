//! Large and awkward input below the stated limits.
