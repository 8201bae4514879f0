//! Hashing, grouping, joining and windows over columns.
