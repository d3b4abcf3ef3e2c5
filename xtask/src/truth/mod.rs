//! What results are judged by. None of it shares code with the libraries.

pub(crate) mod chi_square;
pub(crate) mod kneser_ney;
pub(crate) mod oracle;
