//! Reading, cleaning, importing and exporting tables.
