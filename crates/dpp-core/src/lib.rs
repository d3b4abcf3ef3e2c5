//! Pick or sample diverse subsets with determinantal point processes.
